"""Writing a run folder."""

import codecs
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from mlcore.data.dataset import Dataset
from mlcore.data.spreadsheet import spreadsheet_csv
from mlcore.experiments.data_copies import LIST, copy_files, listed_copies
from mlcore.experiments.experiment_file import HEADER
from mlcore.experiments.own_estimator import module_name
from mlcore.experiments.own_modules import Modules
from mlcore.experiments.results import Results
from mlcore.experiments.run_folder import EXPERIMENT_FILE, folder_files
from mlcore.files import write_files
from mlcore.reports.detail_tables import row_scores
from mlcore.reports.export import REPORT_FILE, export_files, exported_paths
from mlcore.reports.write_up import BIBTEX_FILE, LATEX_FILE, TEXT_FILE

TIMES_FILE, SCORES_FILE = "times.csv", "scores-{}.csv"


def check_folder(folder: str | Path, modules: Modules) -> Path:
    """A folder in which a run destroys nothing of the user's. It is made if need be."""
    if not isinstance(folder, str | Path) or Path(folder).expanduser().is_file():
        raise ValueError(f"{folder} is not a folder. Give the path of one, new or not.")
    folder = Path(folder).expanduser()
    copy = folder / EXPERIMENT_FILE
    if copy.exists() and HEADER.strip().encode() not in copy.read_bytes():
        raise ValueError(f"The run would overwrite your own {copy}. Choose another folder.")
    for name in (TEXT_FILE, LATEX_FILE, BIBTEX_FILE):
        if (folder / name).exists() and not (copy.exists() and (folder / TEXT_FILE).exists()):
            raise ValueError(
                f"The run would overwrite your own {folder / name}. Choose another folder."
            )
    for path, source in modules.items():
        if (
            not copy.exists()
            and (folder / path).is_file()
            and (folder / path).read_bytes() != source
        ):
            raise ValueError(
                f"The run would overwrite your own {folder / path}. Choose another folder."
            )
    folder.mkdir(parents=True, exist_ok=True)
    return folder


def save_folder(
    results: Results,
    folder: Path,
    more: Mapping[str, bytes] | None = None,
    datasets: Sequence[Dataset] = (),
) -> None:
    """``more`` are further files by their paths within the folder.

    Those of the ``datasets`` that came from a file are copied into it.
    """
    results, report = _with_modules_in(folder, results), folder / REPORT_FILE
    earlier = report.read_text("utf-8", errors="replace") if report.is_file() else ""
    files = {**(more or {}), **folder_files(results, folder)}
    stale = {REPORT_FILE, *exported_paths(earlier), *_earlier_extras(folder, results)}
    try:
        files |= export_files(results, folder)
        files |= copy_files(results.experiment, datasets, folder) if datasets else {}
    # Nothing in drawing the numbers may lose them.
    finally:
        _write(folder, files)
        # A table of an earlier run must not pass for one of this run.
        for path in stale - set(files):
            (folder / path).unlink(missing_ok=True)


def scores_files(results: Results) -> dict[str, bytes]:
    """Each test row's scores, in a file for each data set."""
    assert results.evidence
    methods = list(results.everything.titles)
    return {
        SCORES_FILE.format(number): spreadsheet_csv(row_scores(results.evidence, name, methods))
        for number, name in enumerate(results.planned.index, 1)
    }


def _earlier_extras(folder: Path, results: Results) -> list[str]:
    """The times, scores and copies of data of an earlier run, unless this one reads them."""
    names = []
    for path in [*folder.glob(TIMES_FILE), *folder.glob(SCORES_FILE.format("*"))]:
        with path.open("rb") as file:
            start = file.read(40).removeprefix(codecs.BOM_UTF8)
        if start.startswith((b"dataset,method,fit seconds,", b"dataset,method,split,row")):
            names.append(path.name)
    in_use = {entry.path.resolve() for entry in results.experiment.datasets if entry.path}
    if copies := [entry.path for entry in listed_copies(folder) if entry.path]:
        names += [LIST, *(f"data/{path.name}" for path in copies if path.resolve() not in in_use)]
    return names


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
