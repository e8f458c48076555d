"""The three files that hold a run's results. The experiment file's version covers them all."""

import io
from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np
import pandas as pd

from mlcore.data import limits
from mlcore.data.errors import listing
from mlcore.data.formats.source import Source
from mlcore.data.spreadsheet import spreadsheet_csv, unguard
from mlcore.experiments.experiment_file import experiment_text, parse_experiment
from mlcore.experiments.results import KEY_COLUMNS, STATISTICS, Results

EXPERIMENT_FILE, VALUES_FILE, DATASETS_FILE = FILES = (
    "experiment.toml",
    "results.csv",
    "datasets.csv",
)
_SIZE = limits.Limit(20, "MB for a file of results", "Open its report.html instead.")
# Every pair of methods is tested on every metric.
_METHODS = limits.Limit(60, "methods or settings", "Open its report.html instead.")
_DATASETS = limits.Limit(200, "data sets", "Open its report.html instead.")


def folder_files(results: Results, folder: Path = Path()) -> dict[str, bytes]:
    """``FILES``, as they are written to ``folder``."""
    return {
        EXPERIMENT_FILE: results.written or experiment_text(results.experiment, folder).encode(),
        VALUES_FILE: spreadsheet_csv(results.values),
        DATASETS_FILE: spreadsheet_csv(results.datasets),
    }


def read_folder(folder: Path) -> Results:
    return _read({name: (folder / name).read_bytes() for name in FILES})


def read_uploaded(uploads: Sequence[tuple[str, bytes]]) -> Results:
    """Results from a folder's files, given with their paths, or from a zip of the folder."""
    found: list[tuple[str, Source]] = []
    for path, content in uploads:
        source = Source.from_bytes(path, content)
        if source.is_zip():
            found += [(member.filename, source.member(member)) for member in source.members()]
        else:
            found.append((path, source))
    by_path = {path.replace("\\", "/"): source for path, source in found}
    marks = [path for path in by_path if path.rpartition("/")[2] == EXPERIMENT_FILE]
    if len(marks) > 1:
        raise ValueError(f"There are several runs here: {listing(marks)}. Choose one.")
    root = marks[0].removesuffix(EXPERIMENT_FILE) if marks else ""
    if missing := [name for name in FILES if root + name not in by_path]:
        lacking = listing(missing if marks else [EXPERIMENT_FILE])
        raise ValueError(f"The folder lacks {lacking}. Choose one that mlcore run wrote.")
    files = {name: by_path[root + name].head(_SIZE.most * limits.MEGABYTE + 1) for name in FILES}
    for name, content in files.items():
        _SIZE.check(len(content) / limits.MEGABYTE, name)
    return _read(files)


def _read(files: Mapping[str, bytes]) -> Results:
    """Nothing that the files name is opened or imported."""
    try:
        experiment = parse_experiment(files[EXPERIMENT_FILE])
    except ValueError as error:
        raise ValueError(f"{EXPERIMENT_FILE}, {error}") from error
    values = _read_csv(files, VALUES_FILE, KEY_COLUMNS, ["value"])
    datasets = _read_csv(files, DATASETS_FILE, ["dataset"], list(STATISTICS))
    values = values[values["metric"].isin(experiment.metrics)].reset_index(drop=True)
    strangers = set(values["dataset"]) - set(datasets["dataset"])
    if values.empty or strangers or len(datasets) != len(experiment.datasets):
        raise ValueError(f"{listing(FILES)} are not of the same run. Run the experiment again.")
    _DATASETS.check(len(datasets), DATASETS_FILE)
    names = {*values["method"], *(column.name for column in experiment.variants())}
    _METHODS.check(len(names), VALUES_FILE)
    return Results(experiment, values, datasets, files[EXPERIMENT_FILE])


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
