"""Data sets that go by a name: the samples, those in MLCORE_DATA, and the catalogue's."""

import os
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Literal

from mlcore.data import catalogue
from mlcore.data.bundle import DATA_FILE, find_pair
from mlcore.data.dataset import Dataset
from mlcore.data.errors import DatasetError, listing, quoted
from mlcore.data.loading import load_dataset
from mlcore.data.sources import stem
from mlcore.locations import app_root

Origin = Literal["sample", "folder", "catalogue"]

_SAMPLES = {
    "photos": "Generated data: made-up holiday photos, tagged with what they show.",
    "digits": "Real handwritten digits of 8 × 8 pixels, labelled even, prime, has a loop and more.",
}


@dataclass(frozen=True)
class ListedSet:
    name: str
    origin: Origin
    description: str
    path: Path
    test: Path | None = None


def listed_sets() -> list[ListedSet]:
    """Every set that can be loaded without a download. No data file is opened."""
    samples = app_root() / "sample_data"
    found = [ListedSet(n, "sample", text, samples / f"{n}.arff") for n, text in _SAMPLES.items()]
    if folder := os.environ.get("MLCORE_DATA"):
        found += _sets_in(Path(folder).expanduser())
    found += [_downloaded(entry) for entry in catalogue.entries().values() if entry.is_downloaded]
    by_name: dict[str, ListedSet] = {}
    for listed in found:
        by_name.setdefault(listed.name, listed)
    return list(by_name.values())


def load_named(name: str) -> Dataset:
    """A listed set, or else a catalogue set after downloading it."""
    listed = {listed.name: listed for listed in listed_sets()}
    if name not in listed:
        if name not in catalogue.entries():
            known = dict.fromkeys([*listed, *catalogue.entries()])
            raise DatasetError(f"No data set is called {quoted(name)}. Try {listing(known, 30)}.")
        catalogue.download(catalogue.entries()[name])
        listed[name] = _downloaded(catalogue.entries()[name])
    return replace(load_dataset(listed[name].path, test=listed[name].test), name=name)


def _downloaded(entry: catalogue.Entry) -> ListedSet:
    names = [name for name in entry.files if DATA_FILE.fullmatch(name)]
    paths = [entry.folder / name for name in find_pair(names) or names]
    return ListedSet(entry.name, "catalogue", entry.description, *paths)


def _sets_in(root: Path) -> list[ListedSet]:
    """A subfolder with one data file or one pair is a set. Any other data file is its own."""
    found: dict[str, list[Path]] = {}
    for folder in [root, *sorted(root.glob("[!.]*/"))]:
        files = [p.name for p in sorted(folder.glob("*")) if DATA_FILE.fullmatch(p.name)]
        pair = find_pair(files)
        if files and (pair or (folder != root and len(files) == 1)):
            if folder != root:
                found[folder.name] = [folder / name for name in pair or files]
                continue
        prefix = "" if folder == root else f"{folder.name}/"
        for name in files:
            found.setdefault(prefix + stem(name), [folder / name])
    return [ListedSet(name, "folder", _describe(name), *paths) for name, paths in found.items()]


def _describe(name: str) -> str:
    entry = catalogue.entries().get(name)
    return entry.description if entry else "From the local data folder."
