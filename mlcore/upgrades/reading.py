"""Options for ``load_dataset`` that were stored without what was left to its guesses.

Uploads up to version 3 and experiment files up to version 4 hold such options. Their data files are
read again each time, so the guesses of that time are written out here.
"""

import codecs
from collections.abc import Iterable, Mapping
from typing import Any

import charset_normalizer

# How many of a file's first bytes its encoding was guessed from.
SAMPLE_BYTES = 32 * 2**20

_ENCODINGS = ["utf_8", "utf_16", "cp1252", "gb18030"]
_LATER_RULES = ["blanks", "header", "partial", "repeats", "tags", "test-tags"]


def old_reading(options: Mapping[str, Any], samples: Iterable[bytes] = ()) -> dict[str, Any]:
    """The options that give the rows, labels and features which ``options`` stood for.

    ``samples`` are the first bytes of the unpacked data files. With them, even an encoding that was
    guessed wrongly is kept, as stored column names may be spelled in it.
    """
    upgraded = {**options, "sheet": 1, "skip_rules": list(_LATER_RULES), "simple_columns": True}
    if not options.get("encoding"):
        found = {encoding for encoding in map(_guessed_encoding, samples) if encoding}
        upgraded["encoding"] = found.pop() if len(found) == 1 else list(_ENCODINGS)
    return upgraded


def _guessed_encoding(sample: bytes) -> str | None:
    """None for a file that is not text, such as a workbook."""
    if b"\0" in sample and not sample.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        return None
    if len(sample) == SAMPLE_BYTES:
        sample = sample.rpartition(b"\n")[0]
    matches = charset_normalizer.from_bytes(sample, cp_isolation=_ENCODINGS, threshold=99)
    match = min(matches, key=lambda match: match.encoding != "utf_8", default=None)
    return match.encoding if match else None
