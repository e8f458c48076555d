"""Sorting files that came together into data, test data and their labels."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from mlcore.data import limits
from mlcore.data.errors import DatasetError, listing
from mlcore.data.formats.source import Source, stem

_TABLES = ("arff", "csv", "tsv", "xlsx")
# Files that end so are often something else, and so count only where there is no table.
_OTHERS = ("json", "jsonl", "ndjson", "parquet", "mat", "npz", "npy", "svm", "libsvm", "txt")
_PARTS = ("train", "valid", "test")
_NAME = r"[^.~].*\.({})(\.(gz|bz2|xz))?"
DATA_FILE = re.compile(_NAME.format("|".join(_TABLES + _OTHERS + _PARTS)), re.IGNORECASE)
_TABLE_FILE = re.compile(_NAME.format("|".join(_TABLES)), re.IGNORECASE)
_ABOUT = re.compile(r"(?i:read_?me|licen[cs]e|notice|citation|requirements|dataset_infos?)\b.*")
_LABEL_NAMES = re.compile(r"(labels?|class(es)?|tags?)([-_ ]?(names|list))?\.txt", re.IGNORECASE)
_LABEL_FILE = re.compile(r"(?<![a-z])(y|labels?|targets?)(?![a-z])", re.IGNORECASE)
# A word ends where the letters do, or at a capital, as in emotionsTrainSet.
_EDGE = r"(?:(?<![A-Za-z])|(?![A-Za-z])|(?<=[a-z])(?=[A-Z]))"
_TRAIN = re.compile(rf"[-_. ]?{_EDGE}(?i:train(ing)?|tra){_EDGE}")
_TEST = re.compile(rf"[-_. ]?{_EDGE}(?i:test(ing)?|tst){_EDGE}")


@dataclass(frozen=True)
class Bundle:
    data: Source
    test: Source | None = None
    label_list: Source | None = None
    notes: tuple[str, ...] = ()
    label_file: Source | None = None
    test_label_file: Source | None = None
    label_names: Source | None = None

    @property
    def name(self) -> str:
        return set_name(self.data.name) if self.test else stem(self.data.name)


def set_name(file_name: str) -> str:
    """What a training and a test file's names have in common."""
    return _TEST.sub("", _TRAIN.sub("", stem(file_name))).strip("-_. ") or "data"


def data_files(names: Sequence[str], *, all_kinds: bool = False) -> list[str]:
    """Those files of a folder or an archive that seem to hold rows."""
    likely = [n for n in names if DATA_FILE.fullmatch(n) and not _ABOUT.fullmatch(n)]
    tables = [name for name in names if _TABLE_FILE.fullmatch(name)]
    others = [name for name in likely if name not in tables and not _LABEL_NAMES.fullmatch(name)]
    are_labels = all(any(_are_rows_and_labels(rows, name) for rows in others) for name in tables)
    return tables + (others if all_kinds or are_labels else [])


def is_workbook(source: Source) -> bool:
    return source.is_zip() and any(m.filename.startswith("xl/") for m in source.members())


def find_pair(names: Sequence[str]) -> tuple[str, str] | None:
    """The training and the test file, if the names show exactly one of each."""
    train = [name for name in names if _TRAIN.search(name) and not _TEST.search(name)]
    test = [name for name in names if _TEST.search(name) and not _TRAIN.search(name)]
    return (train[0], test[0]) if len(train) == len(test) == 1 else None


def list_for(data_name: str, list_names: Sequence[str]) -> str | None:
    """The XML file with the longest stem that begins the data file's name."""
    fitting = [name for name in list_names if data_name.lower().startswith(stem(name).lower())]
    return max(fitting, key=len, default=None)


def completes(names: Sequence[str], earlier: Sequence[str]) -> bool:
    """Whether files are what earlier ones lacked: their labels, or their pair's other half."""
    data = [name for name in names if not (is_label_list(name) or _LABEL_NAMES.fullmatch(name))]
    rows = [name for name in earlier if not (is_label_list(name) or _LABEL_NAMES.fullmatch(name))]
    if len(data) == len(rows) == 1 and _are_rows_and_labels(*rows, *data):
        return True
    both = data + rows
    is_pair = len(both) == 2 and find_pair(both) is not None
    return not data or (is_pair and set_name(both[0]) == set_name(both[1]))


def _are_rows_and_labels(rows: str, labels: str) -> bool:
    """Such as a.csv and a.y.csv, or X_train.npy and y_train.npy."""

    def rest(name: str) -> list[str]:
        words = re.findall(r"[^\W_]+", _LABEL_FILE.sub("", stem(name)).lower())
        return [word for word in words if word not in ("x", "data", "features", "values")]

    is_marked = _LABEL_FILE.search(labels) and not _LABEL_FILE.search(rows)
    return bool(is_marked) and rest(rows) == rest(labels)


def is_label_list(name: str) -> bool:
    return name.lower().endswith(".xml")


def bundle_at(path: Path, encoding: str | None, *, find_list: bool) -> Bundle:
    """The file or archive at a path; with ``find_list``, also the label list beside it."""
    bundle = sort_files([replace(Source.from_path(path), encoding=encoding)])
    if bundle.label_names is None and (names := path.with_name("labels.txt")).is_file():
        bundle = replace(bundle, label_names=Source.from_path(names))
    if find_list and bundle.label_list is None:
        beside = [file.name for file in path.parent.glob("*.[xX][mM][lL]")]
        if name := list_for(path.name, beside):
            return replace(bundle, label_list=Source.from_path(path.with_name(name)))
    return bundle


def single_file(source: Source, encoding: str | None) -> Source:
    """The file itself, or the one data file in an archive."""
    bundle = sort_files([replace(source, encoding=encoding)])
    if bundle.test is not None:
        raise DatasetError(f"The archive holds both {bundle.data.name} and a test file. Give one.")
    return bundle.data


def sort_files(sources: Sequence[Source]) -> Bundle:
    """Unpack any zip, and tell the files apart by their names."""
    files = [file for source in sources for file in unpacked(source)]
    size = 0.0
    for file in files:
        size += file.megabytes()
        limits.UNPACKED.check(size, file.name)
    names = [file.name for file in files]
    if len(set(names)) < len(names):
        raise DatasetError(f"Two of these files have the same name: {listing(names)}. Keep one.")
    lists = {file.name: file for file in files if is_label_list(file.name)}
    data = {file.name: file for file in files if file.name not in lists}
    label_names = next(filter(_LABEL_NAMES.fullmatch, data), None) if len(data) > 1 else None
    named = data.pop(label_names) if label_names else None
    apart = {name: file for name, file in data.items() if _LABEL_FILE.search(name)}
    # In labels-train.csv with labels-test.csv, the word is only part of the set's name.
    if len(apart) == len(data) or set(find_pair(list(data)) or ()) & set(apart):
        apart = {}
    data = {name: file for name, file in data.items() if name not in apart}
    if not data:
        raise DatasetError(
            f"There is no data file in {listing(source.name for source in sources)}. Add a table, "
            "such as CSV, xlsx, ARFF or JSON; save an OpenDocument or Numbers sheet as CSV."
        )
    pair = find_pair(list(data))
    if pair is None and len(data) > 1:
        raise DatasetError(
            f"There are several data files: {listing(data)}. Give one, or a pair with “train” and "
            "“test” in their names."
        )
    train, test = pair or (next(iter(data)), None)
    label_list = next(iter(lists)) if len(lists) == 1 else list_for(train, list(lists))
    of_test = [name for name in apart if _TEST.search(name)]
    of_train = [name for name in apart if name not in of_test]
    of_train = list(filter(_TRAIN.search, of_train)) or of_train
    if pair and lists:
        of_train = of_test = []
    if len(of_train) > 1 or len(of_test) > 1:
        raise DatasetError(f"Several files seem to hold the labels: {listing(apart)}. Keep one.")
    of_test = of_test if test and of_train else []
    used = (train, test, label_list, label_names, *of_train, *of_test)
    unused = [name for name in names if name not in used]
    return Bundle(
        data[train],
        data[test] if test else None,
        lists[label_list] if label_list else None,
        (f"These files were not needed: {listing(unused)}.",) if unused else (),
        apart[of_train[0]] if of_train else None,
        apart[of_test[0]] if of_test else None,
        named,
    )


def unpacked(source: Source) -> list[Source]:
    """The data files and label lists in a zip, or else the file itself."""
    if source.is_zip():
        # Inside a gzip, the search for a zip's index unpacks everything.
        limits.UNPACKED.check(source.megabytes(), source.name)
    if not source.is_zip() or is_workbook(source) or source.is_numpy_zip():
        return [source]
    members = source.members()
    limits.FILES.check(len(members), source.name)
    files = [source.member(member) for member in members]
    wanted = data_files([file.name for file in files])
    return [
        file
        for file in files
        if file.name in wanted
        or _LABEL_NAMES.fullmatch(file.name)
        or re.fullmatch(r"[^.].*\.xml", file.name, re.IGNORECASE)
    ]
