"""Which rows of a plain table name its columns, if any do, and where its data starts."""

import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field
from itertools import accumulate, islice, zip_longest

from mlcore.data import limits
from mlcore.data.columns.cells import loosely, truth
from mlcore.data.columns.numbers import is_gap, looks_numeric
from mlcore.data.errors import Caution, DatasetError
from mlcore.data.formats.formulas import unguard
from mlcore.data.formats.sheet import Hints, no_rows, numbered_names, unique_names
from mlcore.wording import counted, listing

# A row's line in the file, and its cells.
Row = tuple[int, list[str]]

_NUMBER_LIST = re.compile(r"[\[(]?\d++(?:[,;| ]++\d++)*+[\])]?")
# What a survey writes under a question that has only one column.
_ONLY_ANSWER = {"Response", "Open-Ended Response"}


@dataclass
class Header:
    """``line`` is that of the names, or 0, and ``start`` that of the first row of data.

    ``cells`` are as written, and ``groups`` has the columns that stand under one name.
    """

    names: list[str]
    line: int
    start: int
    notes: list[str]
    cells: list[str] = field(default_factory=list)
    groups: dict[str, list[str]] = field(default_factory=dict)


def extent(cells: list[str]) -> int:
    """How many cells there are up to the last that is not empty."""
    return next((at for at in range(len(cells), 0, -1) if cells[at - 1].strip()), 0)


def find_header(file: str, rows: Iterable[Row], hints: Hints) -> Header:
    """It is told from the first sixty rows that are not empty."""
    filled = ((line, list(map(str.strip, cells))) for line, cells in rows if extent(cells))
    sample = dict(islice(filled, 60 + min(hints.header or 0, limits.LINES.most)))
    if not sample:
        raise no_rows(file)
    lines, grid = list(sample), list(sample.values())
    limits.FEATURES.check(max(map(len, grid)) - limits.LABELS.most, file)
    is_given = not isinstance(hints.header, bool | None)
    if is_given and hints.header not in sample:
        raise DatasetError(
            f"Line {hints.header} of {file} cannot be its header: no row starts there. Lines "
            "are counted from 1, empty ones too."
        )
    width = Counter(map(extent, grid)).most_common(1)[0][0]
    at = lines.index(hints.header or 0) if is_given else _likely_row(grid, width)
    first = None if hints.header else _first_of_headerless(grid, at, hints)
    if first is None:
        header = _named_header(file, grid, lines, at, width, "header" not in hints.skip_rules)
    else:
        said = f"{file} has no header, so its columns are named by their number."
        header = Header(numbered_names(max(len(grid[first]), width)), 0, lines[first], [said])
    if len(header.names) < 2 and len(hints.inputs) != 1:
        raise DatasetError(
            f"{file} has only one column. Part the columns with commas, semicolons or tabs."
        )
    top = header.line or header.start
    if top > lines[0]:
        above = f"{counted(lines.index(top), 'line')} of text above line {top}"
        header.notes.insert(0, f"Skipped {above} of {file}.")
    kinds = [list(map(_is_value, cells)) for cells in grid[at : at + 2]]
    if first is None and not hints.header and any(kinds[0]) and kinds[0] == kinds[-1]:
        doubt = f"Line {top} of {file} was taken as the header, though it looks like data."
        header.notes.append(Caution(f"{doubt} If it is a row, say that there is no header."))
    return header


def _named_header(
    file: str, grid: list[list[str]], lines: list[int], at: int, width: int, may_be_tall: bool
) -> Header:
    """The header that the row at ``at`` is part of."""
    first, names = at, grid[at][: extent(grid[at])]
    for upper in (at - 1, at):
        if may_be_tall and 0 <= upper < len(grid) - 1 and _continues(*grid[upper : upper + 2]):
            first, at, names = upper, upper + 1, _joined(*grid[upper : upper + 2])
            break
    below = grid[at + 1 :]
    n_further = _n_further_lines(below, may_be_tall)
    if len(below) == n_further:
        raise no_rows(file)
    if len(names) == width - 1 and all(extent(cells) == width for cells in below):
        # R leaves out the name of its row names. Anything else would shift every name.
        are_counted = all(cells[0] == str(n) for n, cells in enumerate(below, 1))
        if len(grid[at]) != len(names) or not are_counted:
            raise DatasetError(
                f"{file}, line {lines[at]}: the header has one name fewer than the rows have "
                "cells. Add the missing name; for R's row names, put “id” first."
            )
        names.insert(0, "")
    names, groups = unique_names(map(unguard, names))
    if at and _n_filled(grid[at - 1]) > 1:
        spans: dict[str, list[str]] = {}
        for heading, name in zip(_spanned(grid[at - 1], len(names)), names, strict=True):
            spans.setdefault(heading, []).append(name)
        groups |= {name: own for name, own in spans.items() if len(own) > 1 and name not in names}
    said = (
        f"Skipped {counted(n_further, 'line')} under the header of {file}, of units or "
        f"descriptions: {listing(filter(None, below[0]), 4)}."
    )
    start, cells = lines[at + 1 + n_further], grid[at][: extent(grid[at])]
    return Header(names, lines[first], start, [said] if n_further else [], cells, groups)


def _continues(upper: list[str], lower: list[str]) -> bool:
    """Whether two rows are one header: names that span columns, over a name for each of these."""
    pairs = islice(zip_longest(upper, lower), extent(lower))
    spanned = [name for heading, name in pairs if not heading]
    is_like_names = not lower[0] and not any(map(_is_value, lower))
    # A lone cell is a title, also over a header that leaves its first column without a name.
    has_spans = bool(upper[0] and spanned) and all(spanned) and _n_filled(upper) > 1
    return has_spans and (is_like_names or not _ONLY_ANSWER.isdisjoint(lower))


def _joined(upper: list[str], lower: list[str]) -> list[str]:
    """Each column's own name, or else its heading, or both where several have the same."""
    width, counts = max(extent(upper), extent(lower)), Counter(lower)
    names = []
    for heading, name in zip_longest(_spanned(upper, width), lower[:width], fillvalue=""):
        own = name if counts[name] == 1 else f"{heading} - {name}"
        names.append(heading if not name or name in _ONLY_ANSWER else own)
    return names


def _spanned(headings: list[str], width: int) -> list[str]:
    """Each column's heading, which reaches to the next one."""
    padded = (headings + [""] * width)[:width]
    spanned = accumulate(padded, lambda last, own: own or last, initial="")
    return list(spanned)[1:]


def _n_further_lines(below: list[list[str]], may_be_tall: bool) -> int:
    """How many rows under the names describe the columns: units, dashes, or survey questions."""
    for count, cells in enumerate(below[:2], 1):
        n_ids = sum(cell.startswith(('{"ImportId', "{'ImportId")) for cell in cells)
        if may_be_tall and n_ids > _n_filled(cells) / 2:
            return count
    dashes = {*"-–—", ""} if may_be_tall else set("-–—")
    return int(len(below) > 1 and (set(below[0]) <= dashes or _holds_units(below[0], below[1:])))


def _likely_row(grid: list[list[str]], width: int) -> int:
    usually_filled = sorted(map(_n_filled, grid))[len(grid) // 2]
    wide = (
        at
        for at, cells in enumerate(grid)
        if extent(cells) >= width and _n_filled(cells) > usually_filled / 2 and cells[0][:1] != "#"
    )
    at = next(wide, 0)
    # A title may be as wide as the table, but then it has gaps where the next row has names.
    for below in grid[at + 1 :]:
        if _n_filled(below[1:]) <= _n_filled(grid[at][1:]) or any(map(_is_value, below)):
            break
        at += 1
    # The search for a wide row passes over a header with a name too few or a leading #.
    above = grid[at - 1] if at else []
    is_short_header = _n_filled(above) >= max(2, width - 1) and not all(map(_is_value, above))
    return at - 1 if is_short_header and any(map(_is_value, grid[at])) else at


def _first_of_headerless(grid: list[list[str]], at: int, hints: Hints) -> int | None:
    """The first row of data, if the likely header at ``at`` is none."""
    names, is_said = grid[at][: extent(grid[at])], hints.header is False
    # pandas numbers the columns that have no name.
    counting = [str(n + bool(names[0])) for n in range(len(names) - 1)]
    is_numbered = len(names) > 3 and names[1:] == counting
    is_expected = is_said or hints.unnamed_columns
    if all(map(_is_value, filter(None, names))) and (is_expected or not is_numbered):
        # A row with few cells filled may have been passed over as a title.
        while at and is_said and all(map(_is_value, filter(None, grid[at - 1]))):
            at -= 1
        return at
    if not is_said and not set(map(loosely, hints.names)).isdisjoint(map(loosely, names)):
        return None
    length = Counter(map(len, grid)).most_common(1)[0][0]
    first = next((n for n in range(at) if len(grid[n]) == length and _n_filled(grid[n]) > 1), at)
    is_asked = is_expected or any(re.fullmatch(r"column \d+", name) for name in hints.names)
    below = [cells for cells in grid[at + 1 :] if cells != grid[at]]
    return first if is_asked or (not is_numbered and below and _is_a_row(names, below)) else None


def _is_a_row(cells: list[str], below: list[list[str]]) -> bool:
    """Whether it has values where the rows below have, and words that no header would have."""

    def is_value(cell: str) -> bool:
        return _is_value(cell) or bool(_NUMBER_LIST.fullmatch(cell))

    pairs = _over_columns(cells, below)
    words = [(cell, column) for cell, column in pairs if not is_value(cell)]
    if any(column and all(map(is_value, column)) for _, column in words):
        return False
    signs = (
        any(column and all(map(is_value, column)) for _, column in pairs),
        any(_recurs(cell, column) for cell, column in words),
        any(len(cell.split()) >= 4 for cell, _ in words),
    )
    return sum(signs) >= 2


def _holds_units(cells: list[str], below: list[list[str]]) -> bool:
    """Words over the columns of numbers, and nothing like data in the others."""
    n_units, has_others = 0, False
    for cell, column in _over_columns(["" if is_gap(cell) else cell for cell in cells], below):
        if _is_value(cell) or cell.startswith("#"):
            return False
        column = [text for text in column if not is_gap(text)]
        if column and all(map(_is_value, column)) and truth(cell) is None:
            n_units += 1
        elif _recurs(cell, column):
            return False
        else:
            has_others |= cell[0] + cell[-1] not in ("[]", "()")
    return n_units > has_others


def _over_columns(cells: list[str], below: list[list[str]]) -> list[tuple[str, list[str]]]:
    """Each filled cell, with the filled ones below it."""
    columns = zip_longest(cells, *below)
    return [(cell, list(filter(None, column))) for cell, *column in columns if cell]


def _recurs(cell: str, column: list[str]) -> bool:
    """Whether the cell, or each tag in it, is found in the column."""
    tags = {tag.strip() for text in column for tag in re.split("[,;|]", text)}
    return tags.issuperset(map(str.strip, re.split("[,;|]", cell)))


def _n_filled(cells: list[str]) -> int:
    return sum(map(bool, cells))


def _is_value(cell: str) -> bool:
    return looks_numeric(cell) or (len(cell) > 1 and truth(cell) is not None)
