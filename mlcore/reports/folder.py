"""Writing a run folder, and each row's scores for it."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path

import pandas as pd

from mlcore.data.dataset import Dataset
from mlcore.data.writing import spreadsheet_csv
from mlcore.experiments.data_copies import copy_files
from mlcore.experiments.experiment_file import HEADER
from mlcore.experiments.own_estimator import module_name
from mlcore.experiments.own_modules import Modules
from mlcore.experiments.results import Results
from mlcore.experiments.run_folder import (
    EXPERIMENT_FILE,
    FILES,
    RECORD_FILE,
    folder_files,
    folder_record,
)
from mlcore.files import write_files
from mlcore.models.table import label_lists, prediction_table
from mlcore.reports.export import REPORT_FILE, export_files
from mlcore.reports.write_up import BIBTEX_FILE, LATEX_FILE, TEXT_FILE

TIMES_FILE, SCORES_FILE = "times.csv", "scores-{}.csv"


def check_folder(folder: str | Path, modules: Modules) -> Path:
    """A folder in which a run's main files replace nothing of the user's. It is made if need be."""
    if not isinstance(folder, str | Path) or Path(folder).expanduser().is_file():
        raise ValueError(f"{folder} is not a folder. Give the path of one, new or not.")
    folder = Path(folder).expanduser()
    main = (*FILES, RECORD_FILE, REPORT_FILE, TEXT_FILE, LATEX_FILE, BIBTEX_FILE)
    _check_places(folder, dict.fromkeys(main) | modules, _earlier_files(folder))
    folder.mkdir(parents=True, exist_ok=True)
    return folder


def save_folder(
    results: Results,
    folder: Path,
    more: Mapping[str, bytes] | None = None,
    datasets: Sequence[Dataset] = (),
) -> None:
    """Replace what an earlier run wrote there, and nothing else.

    ``more`` are further files by their paths within the folder. Those of the ``datasets`` that
    came from a file are copied into it.
    """
    results, earlier = _with_modules_in(folder, results), _earlier_files(folder)
    # A module that is there without a run having put it there stays the user's.
    copied = {
        path: source
        for path, source in results.modules.items()
        if path in earlier or not (folder / path).exists()
    }
    results, files = replace(results, modules=copied), dict(more or {})
    # What this run reads or imports stays, whoever wrote it.
    inputs = {file.resolve() for entry in results.experiment.datasets for file in entry.files}
    earlier -= {path for path in earlier if (folder / path).resolve() in inputs} - files.keys()
    try:
        files |= export_files(results, folder)
        files |= copy_files(results.experiment, datasets, folder) if datasets else {}
    # Nothing in drawing the numbers may lose them.
    finally:
        files = folder_files(results, folder, files)
        _check_places(folder, files, earlier)
        _write(folder, files)
        # A table of an earlier run must not pass for one of this run.
        for path in earlier - files.keys():
            if not path.endswith(".py"):
                (folder / path).unlink()


def scores_files(results: Results) -> dict[str, bytes]:
    """Each test row's scores, in a file for each data set."""
    return {
        SCORES_FILE.format(number): spreadsheet_csv(row_scores(results, name))
        for number, name in enumerate(results.planned.index, 1)
    }


def row_scores(results: Results, dataset: str) -> pd.DataFrame:
    """A row for each method, split and test row. ``row`` counts from 0 within the data set."""
    assert results.evidence
    frames = []
    for method in results.everything.titles:
        for trial, predicted, scores in results.evidence.answers(dataset, method):
            data, test = trial.data, trial.split.test
            place = {"dataset": dataset, "method": method, "split": trial.tags["split"]}
            carried = {
                f"{name} (input)" if name in (*place, "row") else name: values[test]
                for name, values in data.identifiers.items()
                if name not in data.texts
            }
            truth = label_lists(data.Y[test], data.label_names)
            table = prediction_table(scores, predicted, data.label_names, carried, truth, test)
            frames.append(pd.concat([pd.DataFrame(place, table.index), table], axis=1))
    if not frames:
        return pd.DataFrame(columns=["dataset", "method", "split", "row"])
    return pd.concat(frames, ignore_index=True)


def _earlier_files(folder: Path) -> set[str]:
    """The files that a run wrote there, and that nobody has changed since.

    Its experiment file may be edited to run it again.
    """
    file = folder / EXPERIMENT_FILE
    if not file.is_file() or HEADER.strip().encode() not in file.read_bytes():
        return set()
    try:
        record = folder_record(folder)
    except ValueError:
        return {EXPERIMENT_FILE}
    unchanged = {
        path
        for path in record.sha256
        # The record may have come from anywhere.
        if (folder / path).resolve().is_relative_to(folder.resolve())
        and (folder / path).is_file()
        and record.holds(path, (folder / path).read_bytes())
    }
    return unchanged | {EXPERIMENT_FILE, RECORD_FILE}


def _check_places(folder: Path, files: Mapping[str, bytes | None], earlier: set[str]) -> None:
    taken = [
        str(folder / path)
        for path, content in files.items()
        if path not in earlier
        and (folder / path).is_file()
        and (folder / path).read_bytes() != content
    ]
    if taken:
        raise ValueError(
            f"The run would overwrite your own {', '.join(taken)}: no run wrote that as it stands. "
            "Move it away, or choose another folder."
        )


def _with_modules_in(folder: Path, results: Results) -> Results:
    """A replay then takes the estimators from the folder's own copies."""

    def is_kept(estimator: str) -> bool:
        stem = module_name(estimator).replace(".", "/")
        return not results.modules.keys().isdisjoint([f"{stem}.py", f"{stem}/__init__.py"])

    methods = [
        replace(entry, folder=folder) if entry.estimator and is_kept(entry.estimator) else entry
        for entry in results.experiment.methods
    ]
    return replace(results, experiment=replace(results.experiment, methods=methods))


def _write(folder: Path, files: Mapping[str, bytes]) -> None:
    for name in files:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
    write_files({folder / name: content for name, content in files.items()})
