"""Sorting files that came together into data, test data and their labels."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from mlcore.data import limits
from mlcore.data.errors import DatasetError
from mlcore.data.formats.source import OTHER_ENDINGS, TABLE_ENDINGS, Encoding, Source, stem
from mlcore.wording import listing

DATA_FILE = re.compile(
    rf"(?i)[^.~].*\.(?:({TABLE_ENDINGS})|{OTHER_ENDINGS}|train|valid|test)(?:\.(?:gz|bz2|xz))?"
)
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
    label_file: Source | None = None
    test_label_file: Source | None = None
    label_names: Source | None = None
    notes: tuple[str, ...] = ()

    @property
    def name(self) -> str:
        own = stem(self.data.name)
        return (set_name(self.data.name) or f"{own} + test") if self.test else own


def set_name(file_name: str) -> str:
    """What a training and a test file's names have in common. It may be nothing."""
    return _TEST.sub("", _TRAIN.sub("", stem(file_name))).strip("-_. ")


def data_files(names: Sequence[str], *, all_kinds: bool = False) -> list[str]:
    """Those files of a folder or an archive that seem to hold rows."""
    matches = [match for match in map(DATA_FILE.fullmatch, names) if match]
    tables = [match[0] for match in matches if match[1]]
    others = [m[0] for m in matches if not (m[1] or _ABOUT.match(m[0]) or _lists_labels(m[0]))]
    are_labels = all(any(_are_rows_and_labels(rows, name) for rows in others) for name in tables)
    return tables + (others if all_kinds or are_labels else [])


def is_workbook(source: Source) -> bool:
    return any(path.startswith("xl/") for path in source.members)


def is_numpy_zip(source: Source) -> bool:
    has_arrays = bool(source.members) and all(path.endswith(".npy") for path in source.members)
    return has_arrays and not source.name.lower().endswith(".zip")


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
    new, old = ([name for name in own if not _lists_labels(name)] for own in (names, earlier))
    are_labels = len(new) == len(old) == 1 and _are_rows_and_labels(*old, *new)
    is_pair = len(new + old) == 2 and len(set(map(set_name, find_pair(new + old) or ()))) == 1
    return not new or are_labels or is_pair


def _are_rows_and_labels(rows: str, labels: str) -> bool:
    """Such as a.csv and a.y.csv, or X_train.npy and y_train.npy."""

    def rest(name: str) -> list[str]:
        words = re.findall(r"[^\W_]+", _LABEL_FILE.sub("", stem(name)).lower())
        return [word for word in words if word not in ("x", "data", "features", "values")]

    is_marked = _LABEL_FILE.search(labels) and not _LABEL_FILE.search(rows)
    return bool(is_marked) and rest(rows) == rest(labels)


def is_label_list(name: str) -> bool:
    return name.lower().endswith(".xml")


def _lists_labels(name: str) -> bool:
    return is_label_list(name) or bool(_LABEL_NAMES.fullmatch(name))


def bundle_at(path: Path, encoding: Encoding, *, find_list: bool) -> Bundle:
    """The file or archive at a path; with ``find_list``, also the label list beside it."""
    bundle = sort_files([replace(Source.from_path(path), encoding=encoding)])
    beside = [file.name for file in path.parent.glob("*.[xX][mM][lL]")] if find_list else []
    xml, names = list_for(path.name, beside), path.with_name("labels.txt")
    return replace(
        bundle,
        label_list=bundle.label_list or (Source.from_path(path.with_name(xml)) if xml else None),
        label_names=bundle.label_names or (Source.from_path(names) if names.is_file() else None),
    )


def single_file(source: Source, encoding: Encoding) -> Source:
    """The file itself, or the one data file in an archive."""
    bundle = sort_files([replace(source, encoding=encoding)])
    if bundle.test is not None:
        raise DatasetError(f"The archive holds both {bundle.data.name} and a test file. Give one.")
    return bundle.data


def sort_files(sources: Sequence[Source]) -> Bundle:
    """Unpack any zip, and tell the files apart by their names."""
    found = [file for source in sources for file in unpacked(source)]
    files: dict[Any, Source] = {file.name: file for file in found}
    if len(files) < len(found):
        names = listing(file.name for file in found)
        raise DatasetError(f"Two of these files have the same name: {names}. Keep one.")
    lists = list(filter(is_label_list, files))
    data = [name for name in files if name not in lists]
    label_names = next(filter(_LABEL_NAMES.fullmatch, data), None) if len(data) > 1 else None
    data = [name for name in data if name != label_names]
    apart = list(filter(_LABEL_FILE.search, data))
    # In labels-train.csv with labels-test.csv, the word is only part of the set's name.
    if apart == data or set(find_pair(data) or ()) & set(apart):
        apart = []
    train, test = _train_and_test([name for name in data if name not in apart], sources)
    label_list = lists[0] if len(lists) == 1 else list_for(train, lists)
    labels, test_labels = _label_files([] if test and lists else apart)
    used = (train, test, label_list, labels, labels and test and test_labels, label_names)
    unused = [name for name in files if name not in used]
    notes = (f"These files were not needed: {listing(unused)}.",) if unused else ()
    parts: list[Any] = [files.get(name) for name in used]
    return replace(Bundle(*parts), notes=notes)


def _train_and_test(names: list[str], sources: Sequence[Source]) -> tuple[str, str | None]:
    if len(names) != 1 and not find_pair(names):
        found = f"several data files: {listing(names)}" if names else "no data files"
        raise DatasetError(
            f"In {listing(source.name for source in sources)}, there are {found}. Give one table, "
            "such as CSV, xlsx, ARFF or JSON, or a pair with “train” and “test” in their names. "
            "Save an OpenDocument or Numbers sheet as CSV first."
        )
    return find_pair(names) or (names[0], None)


def _label_files(names: list[str]) -> tuple[str | None, str | None]:
    """The one with the training rows' labels, and the one with the test rows'."""
    of_test = list(filter(_TEST.search, names))
    others = [name for name in names if name not in of_test]
    of_train = list(filter(_TRAIN.search, others)) or others
    if len(of_train) > 1 or len(of_test) > 1:
        raise DatasetError(f"Several files seem to hold the labels: {listing(names)}. Keep one.")
    return next(iter(of_train), None), next(iter(of_test), None)


def unpacked(source: Source) -> list[Source]:
    """The data files and label lists in a zip, or else the file itself."""
    if not source.members or is_workbook(source) or is_numpy_zip(source):
        return [source]
    limits.FILES.check(len(source.members), source.name)
    files = [file for file in source.members.values() if not file.name.startswith(".")]
    wanted = data_files([file.name for file in files])
    return [file for file in files if file.name in wanted or _lists_labels(file.name)]
