"""The files that hold a run's results. The experiment file's version covers the three ``FILES``.

Beside them lies their record, which folders of the first release lack.
"""

import io
import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

from mlcore.data import limits
from mlcore.data.errors import listing
from mlcore.data.formats.source import Source
from mlcore.data.spreadsheet import spreadsheet_csv, unguard
from mlcore.experiments.experiment_file import experiment_text, parse_experiment
from mlcore.experiments.results import KEY_COLUMNS, STATISTICS, Results
from mlcore.experiments.run_record import RECORD_FILE, read_record, record_file

EXPERIMENT_FILE, VALUES_FILE, DATASETS_FILE = FILES = (
    "experiment.toml",
    "results.csv",
    "datasets.csv",
)
_HAS_RECORD = f"# The run's notes and checksums are in {RECORD_FILE}.\n"
_NO_NOTES = "This run kept no notes."
_MAY_POOL = "Any set's own test file is pooled with its training rows."
_MAY_BE_CUT = f"Where results are lacking, the run failed or stopped, or {VALUES_FILE} was cut."
_SIZE = limits.Limit(20, "MB for a file of results", "Open its report.html instead.")
# Every pair of methods is tested on every metric.
_METHODS = limits.Limit(60, "methods or settings", "Open its report.html instead.")
_DATASETS = limits.Limit(200, "data sets", "Open its report.html instead.")


def folder_files(results: Results, folder: Path = Path()) -> dict[str, bytes]:
    """``FILES``, their record and the researcher's own modules, as they go into ``folder``."""
    written = (
        results.written or (_HAS_RECORD + experiment_text(results.experiment, folder)).encode()
    )
    files = {
        EXPERIMENT_FILE: written,
        VALUES_FILE: spreadsheet_csv(results.values),
        DATASETS_FILE: spreadsheet_csv(results.datasets),
    }
    return results.modules | files | {RECORD_FILE: record_file(results.notes, files)}


def read_folder(folder: Path, *, checked: bool = True) -> Results:
    """Unless ``checked``, edited files are read as they stand, to be compared with a replay."""
    names = [name for name in (*FILES, RECORD_FILE) if (folder / name).is_file()]
    return read_files({name: (folder / name).read_bytes() for name in names}, checked=checked)


def read_uploaded(uploads: Sequence[tuple[str, bytes]]) -> Results:
    return read_files(run_files(uploads))


def run_files(uploads: Sequence[tuple[str, bytes]]) -> dict[str, bytes]:
    """A run's files, as far as they are among these, given with their paths, or in their zips."""
    found: list[tuple[str, Source]] = []
    for path, content in uploads:
        source = Source.from_bytes(path, content)
        if source.is_zip():
            found += [(member.filename, source.member(member)) for member in source.members()]
        else:
            found.append((path, source))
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


def read_files(files: Mapping[str, bytes], *, checked: bool = True) -> Results:
    """Nothing that the files name is opened or imported."""
    has_record = _HAS_RECORD.strip().encode() in files.get(EXPERIMENT_FILE, b"")
    if missing := [name for name in (*FILES, *[RECORD_FILE] * has_record) if name not in files]:
        raise ValueError(f"The folder lacks {listing(missing)}, which mlcore run wrote into it.")
    if RECORD_FILE in files:
        sealed = {name: files[name] for name in FILES if checked}
        notes = read_record(files[RECORD_FILE], sealed)
        return replace(_read(files), notes=notes)
    results = _read(files)
    for name in (VALUES_FILE, DATASETS_FILE):
        if checked and not files[name].rstrip(b" ").endswith((b"\n", b"\r")):
            raise ValueError(f"{name} ends within a line, so it was cut. Run the experiment again.")
    origin = [_NO_NOTES, *[_MAY_POOL] * (results.experiment.protocol.kind != "given")]
    if results.finished.lt(results.planned, axis=0).any(axis=None):
        origin.append(_MAY_BE_CUT)
    return replace(results, notes={"origin": origin})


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
    names = {*values["method"], *(column.name for column in experiment.variants())}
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
