"""Label columns, or one column of tags, as a 0/1 matrix."""

import re

import numpy as np
from numpy.typing import NDArray

from mlcore.arrays import Labels
from mlcore.data import limits
from mlcore.data.errors import DatasetError, counted, listing, quoted
from mlcore.data.formats.table import Table, look_alikes, truth

Known = NDArray[np.bool_]

_MANY_UNTAGGED = 0.1
_SEPARATORS = ",;|\n"
# As Python, JSON, NumPy and R print a list or a set.
_LIST = re.compile(r"c?\((.*)\)|\[(.*)\]|\{(.*)\}|set\(\)|character\(0\)", re.DOTALL)
_NUMPY_SCALAR = re.compile(r"""np\.\w+\(('[^']*+'|"[^"]*+"|\d++)\)""")
_LIST_ITEM = re.compile(r"""'((?:[^'\\]|\\.)*+)'|"((?:[^"\\]|\\.)*+)"|([^,\s][^,]*+)""")
_NOT_YES_OR_NO = (
    "is neither yes nor no. A label holds 0/1, true/false or yes/no, and ? if unknown. "
    "Multi-target data, with more than two values, is not supported: correct the value or choose "
    "other label columns."
)


class NotYesOrNo(DatasetError):
    """A label has a third value."""


def read_yes_no(table: Table, names: list[str], notes: list[str]) -> tuple[Labels, Known]:
    """The labels, and which rows have all of theirs."""
    limits.LABELS.check(len(names), table.file)
    limits.CELLS.check(table.n_rows * len(names), table.file)
    Y = np.empty((table.n_rows, len(names)), dtype=np.int8)
    for at, name in enumerate(names):
        Y[:, at] = _yes_no_column(table, name)
    minus = Y == -2
    if minus.any():
        if (Y == 0).any():
            at = int(np.argmax(minus.any(axis=0)))
            raise table.fault(names[at], minus[:, at], _NOT_YES_OR_NO)
        notes.append(f"The labels in {table.file} are 1 and -1, so -1 was read as no.")
        Y[minus] = 0
    if table.cells is not None and (Y == 1).any() and not (Y == 0).any():
        empty = np.column_stack([table.cells[table.positions[name]] == "" for name in names])
        if empty.any():
            notes.append(f"No label in {table.file} ever says no, so an empty cell was read as no.")
            Y[empty] = 0
    return (Y == 1).astype(np.int64), np.all(Y >= 0, axis=1)


def _yes_no_column(table: Table, name: str) -> NDArray[np.int8]:
    """1 and 0, with -1 for an unknown value and -2 for a written -1."""
    if table.column(name).kind == "number":
        numbers = table.numbers(name)
        meanings = [np.isnan(numbers), numbers == -1, numbers == 0, numbers == 1]
        values = np.select(meanings, [-1, -2, 0, 1], default=2)
    else:
        codes, categories = table.coded(name)
        other = {"-1": -2, "x": 1, "X": 1} if table.cells is not None else {"-1": -2}
        said = [other.get(text, 2) if (t := truth(text)) is None else t for text in categories]
        values = np.array([*said, -1])[codes]
    if (values == 2).any():
        raise NotYesOrNo(*table.fault(name, values == 2, _NOT_YES_OR_NO).args)
    return values.astype(np.int8)


def find_tags(table: Table, name: str, notes: list[str]) -> tuple[list[str], str]:
    """The sorted tags of a column, and the separator between them."""
    _, cells = table.coded(name)
    if all(truth(cell) is not None for cell in cells):
        raise DatasetError(
            f"{quoted(name)} is a single label, not a column of tags. Choose two or more label "
            "columns."
        )
    plain = [cell for cell in cells if not _LIST.fullmatch(cell)]
    used = {mark: sum(mark in cell for cell in plain) for mark in _SEPARATORS}
    separator = max(used, key=used.__getitem__)
    if not used[separator] and _are_spaced(plain):
        separator = " "
    tags: set[str] = set()
    is_multiple = False
    for cell in cells:
        own = _split(cell, separator)
        tags.update(own)
        is_multiple |= len(own) > 1
        limits.LABELS.check(len(tags), table.file)
    how = f"split at {quoted(separator)}" if plain else "written as lists"
    notes.append(f"The labels are the tags in the column {quoted(name)}, {how}.")
    if mixed := sorted(tag for tag in tags if plain and any(m in tag for m in _SEPARATORS)):
        notes.append(f"These tags hold another separator, but were kept whole: {listing(mixed)}.")
    if alike := look_alikes(tags):
        notes.append(f"These tags are spelled almost alike, but stay apart: {listing(alike)}.")
    if not is_multiple:
        notes.append(
            f"No row has more than one tag. If some should, part the tags in {quoted(name)} with "
            "commas, semicolons or |."
        )
    return sorted(tags), separator


def read_tags(
    table: Table, name: str, tags: list[str], separator: str, notes: list[str]
) -> tuple[Labels, Known]:
    """The labels, and the rows that have them. ? is unknown.

    An empty cell has none, unless no cell has any: then nobody has tagged these rows yet.
    """
    limits.CELLS.check(table.n_rows * len(tags), table.file)
    codes, cells = table.coded_like(name, tags)
    positions = {tag: at for at, tag in enumerate(tags)}
    labelsets = np.zeros((len(cells) + 1, len(tags)), dtype=np.int8)
    unseen: set[str] = set()
    for code in np.unique(codes[codes >= 0]):
        found = set(_split(cells[code], separator))
        labelsets[code, [positions[tag] for tag in found if tag in positions]] = 1
        unseen |= found - positions.keys()
    if unseen:
        notes.append(
            f"Tags in {table.file} that no training row has were left out: "
            f"{listing(sorted(unseen))}."
        )
    Y = labelsets[codes].astype(np.int64)
    empty = (table.texts(name) == "") & ((codes >= 0) | (table.cells is not None))
    known = (codes >= 0) | empty
    if not (known & ~empty).any():
        notes.append(f"{quoted(name)} is blank in {table.file}, so its labels are unknown.")
        return Y, np.zeros_like(known)
    if empty.sum() > max(1, _MANY_UNTAGGED * table.n_rows):
        notes.append(
            f"{quoted(name)} is blank in {counted(empty.sum(), 'row')} of {table.file} "
            f"({empty.mean():.0%}), read as having no label. Write ? where a row is only not "
            "tagged yet."
        )
    return Y, known


def _are_spaced(cells: list[str]) -> bool:
    """Whether spaces part the tags: some word then stands both alone and beside another."""
    alone = {cell for cell in cells if " " not in cell}
    return any(alone.intersection(cell.split()) for cell in cells if " " in cell)


def _split(cell: str, separator: str) -> list[str]:
    if written := _LIST.fullmatch(cell):
        inside = _NUMPY_SCALAR.sub(r"\1", "".join(written.groups("")))
        if re.fullmatch(r"[\d\s]*", inside):
            return inside.split()
        items = _LIST_ITEM.findall(inside)
        parts = [re.sub(r"\\(u[0-9a-fA-F]{4}|.)", _unescape, "".join(item)) for item in items]
    else:
        parts = cell.split(separator)
    return [tag for part in parts if (tag := part.strip())]


def _unescape(match: re.Match[str]) -> str:
    if len(match[1]) == 1:
        return match[1]
    point = int(match[1][1:], 16)
    return match[0] if 0xD800 <= point < 0xE000 else chr(point)
