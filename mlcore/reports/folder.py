"""Writing a run folder."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path

from mlcore.experiments.experiment_file import HEADER
from mlcore.experiments.own_estimator import module_name
from mlcore.experiments.own_modules import Modules
from mlcore.experiments.results import Results
from mlcore.experiments.run_folder import EXPERIMENT_FILE, folder_files
from mlcore.files import write_files
from mlcore.reports.export import REPORT_FILE, export_files, exported_paths


def check_folder(folder: str | Path, modules: Modules) -> Path:
    """A folder in which a run destroys nothing of the user's. It is made if need be."""
    if not isinstance(folder, str | Path) or Path(folder).expanduser().is_file():
        raise ValueError(f"{folder} is not a folder. Give the path of one, new or not.")
    folder = Path(folder).expanduser()
    copy = folder / EXPERIMENT_FILE
    if copy.exists() and HEADER.strip().encode() not in copy.read_bytes():
        raise ValueError(f"The run would overwrite your own {copy}. Choose another folder.")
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


def save_folder(results: Results, folder: Path, more: Mapping[str, bytes] | None = None) -> None:
    """``more`` are further files that a replay needs, by their paths within the folder."""
    results, report = _with_modules_in(folder, results), folder / REPORT_FILE
    earlier = report.read_text("utf-8", errors="replace") if report.is_file() else ""
    files = {**(more or {}), **folder_files(results, folder)}
    try:
        files |= export_files(results, folder)
    # Nothing in drawing the numbers may lose them.
    finally:
        _write(folder, files)
        # A table of an earlier run must not pass for one of this run.
        for path in {REPORT_FILE, *exported_paths(earlier)} - set(files):
            (folder / path).unlink(missing_ok=True)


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
