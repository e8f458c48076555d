"""Data sets that go by a name: the samples, those in MLCORE_DATA, and the catalogue's."""

import os
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Literal

from mlcore.data.assembly import load_bundle
from mlcore.data.dataset import Dataset
from mlcore.data.errors import DatasetError
from mlcore.data.formats.bundle import (
    Bundle,
    bundle_at,
    data_files,
    find_pair,
    is_label_list,
    set_name,
    single_file,
)
from mlcore.data.formats.labelled_lines import is_fasttext, is_libsvm
from mlcore.data.formats.source import Source, stem
from mlcore.data.options import ReadingOptions
from mlcore.data.sources import catalogue
from mlcore.locations import app_root
from mlcore.wording import listing, quoted

_SAMPLES = {
    "photos.arff": "Generated data: made-up holiday photos, tagged with what they show.",
    "songs.arff": "Generated data: made-up songs and their playlists, on which settings matter.",
    "digits.arff": "Real handwritten digits of 8 × 8 pixels, labelled even, prime, has a loop and "
    "more.",
    "tickets.csv": "Generated data: made-up support tickets, each with a customer, a date, text "
    "and tags.",
    "feedback.csv": "Generated data: made-up comments of hotel guests, a fifth of them tagged.",
}
# What a sample's file cannot say for itself.
_SAMPLE_OPTIONS: dict[str, dict[str, Any]] = {
    "tickets": {"labels": "tags"},
    "feedback": {"labels": "themes", "label_values": {"": "unknown"}},
}


@dataclass(frozen=True)
class ListedSet:
    """``paths`` has its one file, or a training file and a test file."""

    name: str
    origin: Literal["sample", "folder", "catalogue"]
    paths: list[Path]

    @property
    def description(self) -> str:
        if self.origin == "sample":
            return _SAMPLES[self.paths[0].name]
        entry = catalogue.entries().get(self.name)
        return f"{entry.subject} Credit: {entry.credit}." if entry else "From the data folder."


def listed_sets() -> list[ListedSet]:
    """Every set that needs no download. One in MLCORE_DATA takes the place of its namesake."""
    samples, folder = app_root() / "sample_data", os.environ.get("MLCORE_DATA")
    found = [ListedSet(stem(file), "sample", [samples / file]) for file in _SAMPLES]
    for entry in catalogue.entries().values():
        if all((entry.folder / name).is_file() for name in entry.files):
            names = data_files(list(entry.files))
            paths = [entry.folder / name for name in find_pair(names) or names]
            found.append(ListedSet(entry.name, "catalogue", paths))
    if folder:
        found += _sets_in(Path(folder).expanduser())
    return list({listed.name: listed for listed in found}.values())


def known_names() -> list[str]:
    return list(dict.fromkeys([*(listed.name for listed in listed_sets()), *catalogue.entries()]))


def named_files(name: str, given: ReadingOptions) -> tuple[Bundle, ReadingOptions]:
    """A known set's files, downloaded if need be, and ``given`` with what they cannot say."""
    if name not in known_names():
        raise DatasetError(
            f"No data set is called {quoted(name)}. Try {listing(known_names(), 30)}."
        )
    if name not in {listed.name for listed in listed_sets()}:
        catalogue.download(catalogue.entries()[name])
    found = next(listed for listed in listed_sets() if listed.name == name)
    bundle = bundle_at(found.paths[0], given.encoding, find_list=True)
    if len(found.paths) > 1:
        bundle = replace(bundle, test=single_file(Source.from_path(found.paths[1]), given.encoding))
    own = _SAMPLE_OPTIONS.get(name, {}) if found.origin == "sample" else {}
    return bundle, ReadingOptions(**own | given.given())


def load_named(name: str) -> Dataset:
    """A set by its name. Unlike ``load_dataset``, this never takes a visitor's word for a path."""
    return replace(load_bundle(*named_files(name, ReadingOptions())), name=name)


def _sets_in(root: Path) -> list[ListedSet]:
    """The only set in a subfolder takes the folder's name."""
    found = {path.stem: [path] for path in sorted(root.glob("[!.]*.zip")) if _is_data(path)}
    found |= _paths_by_set(root, all_kinds=True)
    for folder in sorted(root.glob("[!.]*/")):
        sets = _paths_by_set(folder, all_kinds=False)
        for name, paths in sets.items():
            found[folder.name if len(sets) == 1 else f"{folder.name}/{name}"] = paths
    return [ListedSet(name, "folder", paths) for name, paths in found.items()]


def _paths_by_set(folder: Path, *, all_kinds: bool) -> dict[str, list[Path]]:
    """Each pair or lone data file in a folder is a set."""
    groups: dict[str, list[str]] = {}
    for file in data_files([file.name for file in sorted(folder.glob("*"))], all_kinds=all_kinds):
        if ".txt" not in file.lower() or _is_data(folder / file):
            groups.setdefault(set_name(file), []).append(file)
    sets = {}
    for name, files in groups.items():
        pair = find_pair(files)
        if pair:
            sets[name or f"{stem(pair[0])} + test"] = [folder / file for file in pair]
        else:
            sets |= {stem(file): [folder / file] for file in files}
    return sets


def _is_data(path: Path) -> bool:
    """Most archives and text files are no data set. The Data page's zip has an XML list."""
    with suppress(DatasetError):
        source = Source.from_path(path)
        if path.suffix == ".zip":
            return any(is_label_list(member) for member in source.members)
        lines = source.head(2**16).decode(errors="replace").splitlines()[:20]
        return is_fasttext(lines) or is_libsvm(lines)
    return False
