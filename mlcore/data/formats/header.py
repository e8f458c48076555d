"""Which row of a plain table names its columns, if any does, and where its data starts."""

import re
from collections import Counter
from collections.abc import Sequence

from mlcore.data.errors import DatasetError, counted, listing
from mlcore.data.formats.cell_types import is_gap, looks_numeric
from mlcore.data.formats.table import Hints, loosely, numbered_names, truth
from mlcore.data.spreadsheet import unguard

# A row's line in the file, and its cells.
Row = tuple[int, list[str]]

_NUMBERED = re.compile(r"column \d+")
_NUMBER_LIST = re.compile(r"[\[(]?\d+(?:[,;| ]+\d+)*[\])]?")
_SENTENCE_WORDS = 4


def find_header(
    file: str, rows: list[Row], hints: Hints, notes: list[str]
) -> tuple[list[str], list[str], int]:
    """The names (empty where a column has none), the header's cells if there is a header, and
    how many of ``rows`` come before the data."""
    width = Counter(extent(cells) for _, cells in rows).most_common(1)[0][0]
    is_told = hints.header is not None and hints.header is not False
    at = _given_row(file, rows, hints.header) if is_told else _likely_row(rows, width)
    line, cells = rows[at]
    names = [unguard(cell.strip()) for cell in cells[: extent(cells)]]
    if not is_told and (first := _first_of_headerless(rows, at, names, hints)) is not None:
        line, cells = rows[first]
        notes += _skipped(file, first, line)
        notes.append(f"{file} has no header, so its columns are named by their number.")
        return numbered_names(max(len(cells), width)), [], first
    notes += _skipped(file, at, line)
    if len(names) == width - 1 and all(extent(c) == width for _, c in rows[at + 1 :]):
        # R leaves out the name of its row names. Anything else would shift every name.
        firsts = [cells[0] for _, cells in rows[at + 1 :]]
        if len(cells) == len(names) and firsts == [str(n + 1) for n in range(len(firsts))]:
            names.insert(0, "")
        elif firsts:
            raise DatasetError(
                f"{file}, line {line}: the header has one name fewer than the rows have cells. "
                "Add the missing name; for R's row names, put “id” first."
            )
    if not is_told and len(rows) > at + 1 and _is_like_data(cells, rows[at + 1][1]):
        notes.append(
            f"Line {line} of {file} was taken as the header, though it looks like data. If it is "
            "a row, say that there is no header."
        )
    if twice := [name for name, count in Counter(names).items() if name and count > 1]:
        raise DatasetError(
            f"{file}, line {line}: the header has {listing(twice)} more than once. Give each "
            "column a name of its own, all in one row."
        )
    if len(rows) > at + 2 and _holds_units(rows[at + 1][1], [cells for _, cells in rows[at + 2 :]]):
        at += 1
        units = listing(filter(str.strip, rows[at][1]), 4)
        notes.append(f"Skipped line {rows[at][0]} of {file}, a row of units: {units}.")
    return names, cells, at + 1


def extent(cells: list[str]) -> int:
    """How many cells there are up to the last that is not empty."""
    return next((at for at in range(len(cells), 0, -1) if cells[at - 1].strip()), 0)


def _skipped(file: str, count: int, line: int) -> list[str]:
    return [f"Skipped {counted(count, 'line')} of text above line {line} of {file}."] * (count > 0)


def _given_row(file: str, rows: list[Row], header: int | None) -> int:
    lines = [line for line, _ in rows]
    if header is True:
        return _likely_row(rows, Counter(extent(cells) for _, cells in rows).most_common(1)[0][0])
    if header not in lines:
        raise DatasetError(
            f"Line {header} of {file} cannot be its header: no row starts there. Lines are "
            "counted from 1, empty ones too."
        )
    return lines.index(header)


def _likely_row(rows: list[Row], width: int) -> int:
    most_filled = sorted(_n_filled(cells) for _, cells in rows)[len(rows) // 2]
    wide = (
        at
        for at, (_, cells) in enumerate(rows)
        if extent(cells) >= width and _n_filled(cells) > most_filled / 2 and cells[0][:1] != "#"
    )
    at = next(wide, 0)
    # A title may be as wide as the table, but then it has gaps where the next row has names.
    while at + 1 < len(rows) and _is_title(rows[at][1], rows[at + 1][1]):
        at += 1
    if at and _has_values(rows[at][1]) and _is_short_header(rows[at - 1][1], width):
        at -= 1
    return at


def _first_of_headerless(rows: list[Row], at: int, names: list[str], hints: Hints) -> int | None:
    """The first row of data, if the likely header ``names`` is none."""
    # pandas numbers the columns that have no name.
    is_numbered = len(names) > 3 and names[1:] == [
        str(n + bool(names[0])) for n in range(len(names) - 1)
    ]
    is_values = all(_is_value(name) for name in names if name)
    is_said = hints.header is False
    if is_values and (is_said or hints.unnamed_columns or not is_numbered):
        # A row with few cells filled may have been passed over as a title.
        while at and is_said and all(_is_value(c) for c in rows[at - 1][1] if c.strip()):
            at -= 1
        return at
    if not is_said and not set(map(loosely, hints.names)).isdisjoint(map(loosely, names)):
        return None
    length = Counter(len(cells) for _, cells in rows).most_common(1)[0][0]
    full = [n for n, (_, cells) in enumerate(rows[:at]) if len(cells) == length]
    first = next((n for n in full if _n_filled(rows[n][1]) > 1), at)
    if is_said or hints.unnamed_columns or any(map(_NUMBERED.fullmatch, hints.names)):
        return first
    below = [cells for _, cells in rows[at + 1 :] if cells != rows[at][1]]
    return first if not is_numbered and below and _is_a_row(names, below) else None


def _is_a_row(cells: list[str], below: list[list[str]]) -> bool:
    """Whether it has values where the rows below have, and words that no header would have."""

    def is_value(cell: str) -> bool:
        return _is_value(cell) or bool(_NUMBER_LIST.fullmatch(cell))

    has_values = recurs = is_sentence = False
    for at, cell in enumerate(cells):
        column = _filled(below, at)
        if column and all(map(is_value, column)):
            if cell and not is_value(cell):
                return False
            has_values |= bool(cell)
        elif not is_value(cell):
            recurs |= _recurs(cell, column)
            is_sentence |= len(cell.split()) >= _SENTENCE_WORDS
    return has_values + recurs + is_sentence >= 2


def _holds_units(cells: list[str], below: list[list[str]]) -> bool:
    """Words over the columns of numbers, and nothing like data in the others. Or dashes."""
    if {cell.strip() for cell in cells} <= set("-–—"):
        return True
    n_units, has_others = 0, False
    for at, cell in enumerate(map(str.strip, cells)):
        if is_gap(cell):
            continue
        if _is_value(cell) or cell.startswith("#"):
            return False
        column = [text for text in _filled(below, at) if not is_gap(text)]
        if column and all(map(_is_value, column)) and truth(cell) is None:
            n_units += 1
        elif _recurs(cell, column):
            return False
        else:
            has_others |= cell[0] + cell[-1] not in ("[]", "()")
    return n_units > has_others


def _filled(rows: list[list[str]], at: int) -> list[str]:
    return [text for cells in rows if at < len(cells) and (text := cells[at].strip())]


def _recurs(cell: str, column: Sequence[str]) -> bool:
    """Whether the cell, or each tag in it, is found in the column."""
    tags = {tag.strip() for text in column for tag in re.split("[,;|]", text)}
    return bool(cell) and tags.issuperset(map(str.strip, re.split("[,;|]", cell)))


def _n_filled(cells: list[str]) -> int:
    return sum(bool(cell.strip()) for cell in cells)


def _is_value(cell: str) -> bool:
    return looks_numeric(cell.strip()) or (len(cell.strip()) > 1 and truth(cell) is not None)


def _has_values(cells: list[str]) -> bool:
    return any(map(_is_value, cells))


def _is_title(cells: list[str], below: list[str]) -> bool:
    gaps = _n_filled(below[1:]) > _n_filled(cells[1:])
    return gaps and not _has_values(below)


def _is_short_header(cells: list[str], width: int) -> bool:
    """A header with a name too few or a leading #, which the search for a wide row passes over."""
    return _n_filled(cells) >= max(2, width - 1) and not all(map(_is_value, cells))


def _is_like_data(cells: list[str], below: list[str]) -> bool:
    return _has_values(cells) and list(map(_is_value, cells)) == list(map(_is_value, below))
