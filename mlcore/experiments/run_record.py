"""``record.json``: a run's notes, and checksums that tie its other files together."""

import codecs
import hashlib
import json
from collections.abc import Mapping

from mlcore.data.errors import listing
from mlcore.experiments.results import Notes

RECORD_FILE = "record.json"
FORMAT_VERSION = 1


def record_file(notes: Notes, files: Mapping[str, bytes]) -> bytes:
    record = {
        "version": FORMAT_VERSION,
        "notes": {kind: list(sentences) for kind, sentences in notes.items() if sentences},
        "sha256": {name: _checksum(content) for name, content in files.items()},
    }
    return json.dumps(record | {"seal": _seal(record)}, indent=2).encode() + b"\n"


def read_record(content: bytes, files: Mapping[str, bytes]) -> Notes:
    """The notes, if each of ``files`` is as it was written."""
    try:
        record = json.loads(content)
        if record["version"] > FORMAT_VERSION:
            problem = f"has format {record['version']}. Upgrade Multi-Label Lab."
        elif record.pop("seal") != _seal(record):
            raise ValueError
        else:
            problem = ""
            notes = {kind: list(map(str, texts)) for kind, texts in record["notes"].items()}
            changed = [name for name in files if record["sha256"][name] != _checksum(files[name])]
    except (ValueError, KeyError, TypeError, AttributeError, RecursionError):
        problem = "is cut or damaged. Use a whole copy, or run the experiment again."
    if problem:
        raise ValueError(f"{RECORD_FILE} {problem}")
    if changed:
        raise ValueError(
            f"{listing(changed)} and {RECORD_FILE} are not of the same run: a file was cut, "
            "edited or replaced. Use the files as they were written, or run the experiment again."
        )
    return notes


def _checksum(content: bytes) -> str:
    """Git and editors change line ends and byte order marks, and no number with them."""
    lines = content.removeprefix(codecs.BOM_UTF8).rstrip().splitlines()
    return hashlib.sha256(b"\n".join(lines)).hexdigest()


def _seal(record: object) -> str:
    return _checksum(json.dumps(record, sort_keys=True).encode())
