"""The files that hold a run's results: the three ``FILES``, and their record."""

import codecs
import hashlib
import io
import json
import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd

from mlcore.data import limits
from mlcore.data.formats.formulas import unguard
from mlcore.data.formats.source import Source
from mlcore.data.writing import spreadsheet_csv
from mlcore.experiments.experiment_file import experiment_text, parse_experiment
from mlcore.experiments.results import KEY_COLUMNS, STATISTICS, Notes, Results
from mlcore.upgrades.run import VERSION, Read, first_record, upgraded_record
from mlcore.wording import listing

EXPERIMENT_FILE, VALUES_FILE, DATASETS_FILE = FILES = (
    "experiment.toml",
    "results.csv",
    "datasets.csv",
)
# The run's notes, and the checksum of every file that it wrote.
RECORD_FILE = "record.json"
_HAS_RECORD = f"# The run's notes and checksums are in {RECORD_FILE}.\n"
_MAY_BE_CUT = f"Where results are lacking, the run failed or stopped, or {VALUES_FILE} was cut."
_SIZE = limits.Limit(20, "MB for a file of results", "Open its report.html instead.")
# Every pair of methods is tested on every metric.
_METHODS = limits.Limit(60, "methods or settings", "Open its report.html instead.")
_DATASETS = limits.Limit(200, "data sets", "Open its report.html instead.")


class Record(NamedTuple):
    """``sha256`` is by each file's path in the folder, and None where the run did not take it."""

    notes: Notes
    sha256: Mapping[str, str | None]

    def holds(self, path: str, content: bytes) -> bool:
        """Whether the run wrote this content there, as far as can be told."""
        return path in self.sha256 and self.sha256[path] in (None, _checksum(content))

    def check(self, files: Mapping[str, bytes]) -> None:
        changed = [path for path, content in files.items() if not self.holds(path, content)]
        if changed:
            raise ValueError(
                f"{listing(changed)} and {RECORD_FILE} are not of the same run: a file was cut, "
                "edited or replaced. Use the files as they were written, or run the experiment "
                "again into a new folder."
            )


def folder_files(
    results: Results, folder: Path = Path(), more: Mapping[str, bytes] | None = None
) -> dict[str, bytes]:
    """``FILES`` and the researcher's own modules, any ``more``, and the record of them all."""
    written = (
        results.written or (_HAS_RECORD + experiment_text(results.experiment, folder)).encode()
    )
    files = {
        **results.modules,
        **(more or {}),
        EXPERIMENT_FILE: written,
        VALUES_FILE: spreadsheet_csv(results.values),
        DATASETS_FILE: spreadsheet_csv(results.datasets),
    }
    files.pop(RECORD_FILE, None)
    return files | {RECORD_FILE: _record_file(results.notes, files)}


def folder_record(folder: Path) -> Record:
    return _open_record(
        lambda name: (folder / name).read_bytes() if (folder / name).is_file() else b""
    )


def read_folder(folder: Path) -> Results:
    names = [name for name in (*FILES, RECORD_FILE) if (folder / name).is_file()]
    return read_files({name: (folder / name).read_bytes() for name in names})


def run_files(uploads: Sequence[tuple[str, bytes]]) -> dict[str, bytes]:
    """A run's files, as far as they are among these, given with their paths, or in their zips."""
    found: list[tuple[str, Source]] = []
    for path, content in uploads:
        source = Source(path, content)
        found += source.members.items() or [(path, source)]
    # A browser saves a second download as "results (1).csv".
    by_path = {re.sub(r" ?\(\d+\)(?=\.\w+$)", "", path.replace("\\", "/")): s for path, s in found}
    marks = [path for path in by_path if path.rpartition("/")[2] == EXPERIMENT_FILE]
    if len(marks) > 1:
        raise ValueError(f"There are several runs here: {listing(marks)}. Choose one.")
    root = marks[0].removesuffix(EXPERIMENT_FILE) if marks else ""
    names = [name for name in (*FILES, RECORD_FILE) if root + name in by_path]
    files = {name: by_path[root + name].head(_SIZE.most * limits.MEGABYTE + 1) for name in names}
    for name, content in files.items():
        _SIZE.check(len(content) / limits.MEGABYTE, name)
    return files


def read_files(files: Mapping[str, bytes]) -> Results:
    """Nothing that the files name is opened or imported."""
    missing = [name for name in FILES if name not in files]
    if missing:
        raise ValueError(f"The folder lacks {listing(missing)}, which mlcore run wrote into it.")
    record = _open_record(lambda name: files.get(name, b""))
    record.check({name: files[name] for name in FILES})
    results, notes = _read(files), dict(record.notes)
    # Without a checksum, only the files themselves can tell that they were cut.
    if not record.sha256.get(VALUES_FILE):
        for name in (VALUES_FILE, DATASETS_FILE):
            if not files[name].rstrip(b" ").endswith((b"\n", b"\r")):
                raise ValueError(f"{name} ends within a line, so it was cut. Run it again.")
        if results.finished.lt(results.planned, axis=0).any(axis=None):
            notes["origin"] = [*notes.get("origin", ()), _MAY_BE_CUT]
    return replace(results, notes=notes)


def _read(files: Mapping[str, bytes]) -> Results:
    try:
        experiment = parse_experiment(files[EXPERIMENT_FILE])
    except ValueError as error:
        raise ValueError(f"{EXPERIMENT_FILE}, {error}") from error
    values = _read_csv(files, VALUES_FILE, KEY_COLUMNS, ["value"])
    datasets = _read_csv(files, DATASETS_FILE, ["dataset"], list(STATISTICS))
    values = values[values["metric"].isin(experiment.metrics)].reset_index(drop=True)
    strangers = set(values["dataset"]) - set(datasets["dataset"])
    is_planned = values["split"].between(0, experiment.protocol.n_splits - 1).all()
    if values.empty or strangers or not is_planned or len(datasets) != len(experiment.datasets):
        raise ValueError(f"{listing(FILES)} are not of the same run. Run the experiment again.")
    _DATASETS.check(len(datasets), DATASETS_FILE)
    names = {*values["method"], *(recipe.column for recipe in experiment.columns())}
    _METHODS.check(len(names), VALUES_FILE)
    return Results(experiment, values, datasets, written=files[EXPERIMENT_FILE])


def _read_csv(
    files: Mapping[str, bytes], name: str, keys: list[str], numbers: list[str]
) -> pd.DataFrame:
    try:
        frame = pd.read_csv(io.BytesIO(files[name]), dtype=str, keep_default_na=False)
        frame = frame[keys + numbers]
        frame[numbers] = frame[numbers].replace("", "nan").astype(float)
        frame[keys] = frame[keys].map(unguard)
        if "split" in keys:
            frame["split"] = frame["split"].astype(int)
    except (ValueError, KeyError, OverflowError) as error:
        raise ValueError(
            f"{name} is not as mlcore run wrote it, with commas and the columns "
            f"{', '.join(keys + numbers)} ({str(error).strip()[:120]}). Run the experiment again."
        ) from error
    if frame.empty or frame.duplicated(keys).any() or np.isinf(frame[numbers]).any(axis=None):
        raise ValueError(f"{name} has no rows, a repeated row or an infinite number.")
    return frame


def _record_file(notes: Notes, files: Mapping[str, bytes]) -> bytes:
    record = {
        "version": VERSION,
        "notes": {kind: list(sentences) for kind, sentences in notes.items() if sentences},
        "sha256": {name: _checksum(content) for name, content in files.items()},
    }
    return json.dumps(record | {"seal": _seal(record)}, indent=2).encode() + b"\n"


def _open_record(read: Read) -> Record:
    """Of the folder whose files ``read`` gives."""
    content = read(RECORD_FILE)
    record = _unsealed(content) if content else first_record(read)
    if record is None:
        raise ValueError(f"The folder lacks “{RECORD_FILE}”, which mlcore run wrote into it.")
    record = upgraded_record(record, read)
    return Record(record["notes"], record["sha256"])


def _unsealed(content: bytes) -> dict:
    try:
        record = json.loads(content)
        is_newer = record["version"] > VERSION
        if not is_newer and record.pop("seal") == _seal(record):
            notes = {kind: list(map(str, texts)) for kind, texts in record["notes"].items()}
            return record | {"notes": notes, "sha256": dict(record["sha256"])}
    except (ValueError, KeyError, TypeError, AttributeError, RecursionError):
        is_newer = False
    if is_newer:
        raise ValueError(f"{RECORD_FILE} has format {record['version']}. Upgrade Multi-Label Lab.")
    raise ValueError(
        f"{RECORD_FILE} is cut or damaged. Use a whole copy, or run the experiment again into a "
        "new folder."
    )


def _checksum(content: bytes) -> str:
    """Git and editors change line ends and byte order marks, and no number with them."""
    lines = content.removeprefix(codecs.BOM_UTF8).rstrip().splitlines()
    return hashlib.sha256(b"\n".join(lines)).hexdigest()


def _seal(record: object) -> str:
    return _checksum(json.dumps(record, sort_keys=True).encode())
