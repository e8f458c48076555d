"""Data sets that go by a name: the samples, those in MLCORE_DATA, and the catalogue's."""

import os
import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import lru_cache
from pathlib import Path
from typing import Literal

from mlcore.data.assembly import load_bundle
from mlcore.data.columns.label_values import NotYesOrNo
from mlcore.data.dataset import Dataset
from mlcore.data.errors import DatasetError, listing, quoted
from mlcore.data.formats.bundle import (
    Bundle,
    bundle_at,
    data_files,
    find_pair,
    set_name,
    single_file,
)
from mlcore.data.formats.labelled_lines import is_fasttext, is_libsvm
from mlcore.data.formats.source import Source, stem
from mlcore.data.options import ReadingOptions
from mlcore.data.sources import catalogue
from mlcore.locations import app_root

Origin = Literal["sample", "folder", "catalogue"]

_SAMPLES = {
    "photos": "Generated data: made-up holiday photos, tagged with what they show.",
    "digits": "Real handwritten digits of 8 × 8 pixels, labelled even, prime, has a loop and more.",
}
_TICKETS = "Generated data: made-up support tickets, each with a customer, a date, text and tags."
_TICKET_ROLES = {"id": "id", "customer": "group", "date": "time", "text": "text"}


@dataclass(frozen=True)
class ListedSet:
    name: str
    origin: Origin
    description: str
    path: Path
    test: Path | None = None


def listed_sets() -> list[ListedSet]:
    """Every set that can be loaded without a download."""
    return [s for s in _local_sets() if s.origin != "folder" or not _is_multi_target(s.path)]


def is_named(name: str) -> bool:
    return name in catalogue.entries() or any(found.name == name for found in _local_sets())


def _local_sets() -> list[ListedSet]:
    samples = app_root() / "sample_data"
    found = [ListedSet(n, "sample", text, samples / f"{n}.arff") for n, text in _SAMPLES.items()]
    if folder := os.environ.get("MLCORE_DATA"):
        found += _sets_in(Path(folder).expanduser())
    # After the folder's, so that a set of the user's own keeps this name.
    found.append(ListedSet("tickets", "sample", _TICKETS, samples / "tickets.csv"))
    found += [_downloaded(entry) for entry in catalogue.entries().values() if entry.is_downloaded]
    by_name: dict[str, ListedSet] = {}
    for listed in found:
        by_name.setdefault(listed.name, listed)
    return list(by_name.values())


def known_names() -> list[str]:
    return list(dict.fromkeys([*(listed.name for listed in listed_sets()), *catalogue.entries()]))


def named_files(name: str, encoding: str | None = None) -> Bundle:
    """The files of a listed set, or else of a catalogue set after downloading it."""
    found = next((listed for listed in _local_sets() if listed.name == name), None)
    if found is None:
        if name not in catalogue.entries():
            known = listing(known_names(), 30)
            raise DatasetError(f"No data set is called {quoted(name)}. Try {known}.")
        catalogue.download(catalogue.entries()[name])
        found = _downloaded(catalogue.entries()[name])
    bundle = bundle_at(found.path, encoding, find_list=True)
    test = single_file(Source.from_path(found.test), encoding) if found.test else bundle.test
    return replace(bundle, test=test)


def named_options(name: str, given: ReadingOptions) -> ReadingOptions:
    """With what the set's file cannot say for itself."""
    if name != "tickets" or next(s for s in _local_sets() if s.name == name).origin != "sample":
        return given
    labels = "tags" if given.labels is None else given.labels
    roles = {column: role for column, role in _TICKET_ROLES.items() if column != labels}
    return replace(given, labels=labels, columns=roles | given.columns)


def load_named(name: str) -> Dataset:
    """A set by its name. Unlike ``load_dataset``, this never takes a visitor's word for a path."""
    return replace(load_bundle(named_files(name), named_options(name, ReadingOptions())), name=name)


def _is_multi_target(path: Path) -> bool:
    with suppress(OSError):
        return _has_many_valued_label(path, path.stat().st_mtime_ns)
    return False


@lru_cache(maxsize=1024)
def _has_many_valued_label(path: Path, changed: int) -> bool:
    """Only a MEKA file whose header says so is read, and only once until it has ``changed``."""
    try:
        head = Source.from_path(path).head(2**16)
        option = re.search(rb"(?i:@relation).*-C\s*(-?\d{1,9})", head)
        count = int(option[1]) if option else 0
        declared = re.findall(rb"(?i)@attribute.*", head)
        labels = declared[count:] if count < 0 else declared[:count]
        if any(line.count(b",") > 1 for line in labels):
            load_bundle(bundle_at(path, None, find_list=True), ReadingOptions())
    except DatasetError as error:
        return isinstance(error, NotYesOrNo)
    return False


def _downloaded(entry: catalogue.Entry) -> ListedSet:
    names = data_files(list(entry.files))
    paths = [entry.folder / name for name in find_pair(names) or names]
    return ListedSet(entry.name, "catalogue", entry.description, *paths)


def _sets_in(root: Path) -> list[ListedSet]:
    """Each pair or lone data file is a set. The only one in a subfolder takes the folder's name."""
    found: dict[str, list[Path]] = {}
    for folder in [root, *sorted(root.glob("[!.]*/"))]:
        groups: dict[str, list[str]] = {}
        names = [file.name for file in sorted(folder.glob("*"))]
        for file in data_files(names, all_kinds=folder == root):
            if ".txt" not in file.lower() or _has_labelled_lines(folder / file):
                groups.setdefault(set_name(file), []).append(file)
        sets: dict[str, Sequence[str]] = {}
        for name, files in groups.items():
            pair = find_pair(files)
            sets |= {name: pair} if pair else {stem(file): [file] for file in files}
        for name, chosen in sets.items():
            if folder != root:
                name = folder.name if len(sets) == 1 else f"{folder.name}/{name}"
            found[name] = [folder / file for file in chosen]
    return [ListedSet(name, "folder", _describe(name), *paths) for name, paths in found.items()]


def _has_labelled_lines(path: Path) -> bool:
    """Most text files are no data set."""
    with suppress(DatasetError):
        sample = Source.from_path(path).head(2**16).decode(errors="replace").splitlines()[:20]
        return is_fasttext(sample) or is_libsvm(sample)
    return False


def _describe(name: str) -> str:
    entry = catalogue.entries().get(name)
    return entry.description if entry else "From the local data folder."
