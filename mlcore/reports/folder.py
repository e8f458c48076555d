"""Writing a run folder."""

from collections.abc import Mapping
from pathlib import Path

from mlcore.experiments.experiment_file import HEADER
from mlcore.experiments.results import Results
from mlcore.experiments.run_folder import EXPERIMENT_FILE, folder_files
from mlcore.files import write_files
from mlcore.reports.export import REPORT_FILE, export_files, exported_paths


def check_folder(folder: str | Path) -> Path:
    """A folder in which a run destroys nothing of the user's. It is made if need be."""
    if not isinstance(folder, str | Path) or Path(folder).expanduser().is_file():
        raise ValueError(f"{folder} is not a folder. Give the path of one, new or not.")
    folder = Path(folder).expanduser()
    copy = folder / EXPERIMENT_FILE
    if copy.exists() and HEADER.strip().encode() not in copy.read_bytes():
        raise ValueError(f"The run would overwrite your own {copy}. Choose another folder.")
    folder.mkdir(parents=True, exist_ok=True)
    return folder


def save_folder(results: Results, folder: Path, more: Mapping[str, bytes] | None = None) -> None:
    """``more`` are further files that a replay needs, by their paths within the folder."""
    # The numbers go first, so that nothing in drawing them can lose them.
    _write(folder, {**(more or {}), **folder_files(results, folder)})
    report = folder / REPORT_FILE
    if report.is_file():
        # A table of an earlier run must not pass for one of this run.
        for path in exported_paths(report.read_text("utf-8", errors="replace")):
            (folder / path).unlink(missing_ok=True)
    _write(folder, export_files(results, folder))


def _write(folder: Path, files: Mapping[str, bytes]) -> None:
    for name in files:
        (folder / name).parent.mkdir(exist_ok=True)
    write_files({folder / name: content for name, content in files.items()})
