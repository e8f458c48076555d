"""A run folder's copies of the data that its experiment names by a path.

The experiment file keeps the user's own paths. ``LIST`` is one too, with the copies in their place.
"""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from mlcore.data.dataset import Dataset
from mlcore.data.saving import mulan_zip, saved_roles
from mlcore.engine.recipe import Recipe
from mlcore.experiments.experiment import DataEntry, Experiment
from mlcore.experiments.experiment_file import experiment_text, parse_experiment
from mlcore.experiments.own_scores import file_stem

LIST = "data/copies.toml"


def copy_files(
    experiment: Experiment, datasets: Sequence[Dataset], folder: Path
) -> dict[str, bytes]:
    """Of the rows and columns that were used, unless their file lies in the folder's ``data``."""
    files, entries = {}, []
    for number, (entry, data) in enumerate(zip(experiment.datasets, datasets, strict=True), 1):
        if entry.path and entry.path.resolve().parent != (folder / "data").resolve():
            path = f"data/{file_stem(number, data)}.zip"
            files[path] = mulan_zip(data)
            roles, sha256 = saved_roles(data), data.fingerprint
            entries.append(DataEntry(data.name, folder / path, columns=roles, sha256=sha256))
    listed = Experiment(entries, [Recipe("majority")], title="Copies of the data")
    return files and files | {LIST: experiment_text(listed, folder / "data").encode()}


def with_copies(experiment: Experiment, folder: Path, *, always: bool) -> Experiment:
    """Reading the folder's copies: ``always``, or only of files that are no longer there."""
    try:
        listed = parse_experiment((folder / LIST).read_bytes(), folder / "data").datasets
    except (OSError, ValueError):
        return experiment
    copies = [copy for copy in listed if copy.path and copy.path.parent == folder / "data"]
    entries = list(experiment.datasets)
    for at, entry in enumerate(experiment.datasets):
        copy = next((copy for copy in copies if copy.sha256 == entry.sha256), None)
        if copy and entry.path:
            copies.remove(copy)
            if always or not entry.path.exists():
                entries[at] = replace(copy, splits=entry.splits)
    return replace(experiment, datasets=entries)
