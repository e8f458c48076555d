"""Rows of text cells, from CSV or a workbook, as a table: its header, then its body."""

from collections import Counter
from collections.abc import Iterator
from itertools import chain, islice, pairwise

import numpy as np

from mlcore.data import limits
from mlcore.data.errors import DatasetError, counted, listing
from mlcore.data.formats.cell_types import Cells, looks_numeric, trimmed, typed_table
from mlcore.data.formats.table import Table, truth
from mlcore.data.spreadsheet import unguard

# A row's line in the file, and its cells.
Row = tuple[int, list[str]]

_HEADER_SEARCH_ROWS = 60
_BLOCK_CELLS = 200_000
_TOTALS = {"total", "total:", "totals", "grand total"}


def read_grid(file: str, rows: Iterator[Row], mark: str | None, *, ragged: bool = False) -> Table:
    """``mark`` is the likely decimal mark. ``ragged`` rows may stop at their last value."""
    rows = (row for row in rows if any(map(str.strip, row[1])))
    start = list(islice(rows, _HEADER_SEARCH_ROWS))
    if not start:
        raise DatasetError(f"{file} is empty. Choose a file with a header and rows.")
    notes: list[str] = []
    names, n_above = _find_header(file, start, notes)
    if len(names) < 2:
        raise DatasetError(
            f"{file} has only one column. Part the columns with commas, semicolons or tabs."
        )
    limits.FEATURES.check(len(names) - limits.LABELS.most, file)
    header = start[n_above - 1][1] if n_above else []
    lines: list[int] = []
    body = _checked(file, chain(start[n_above:], rows), len(names), header, ragged, lines, notes)
    # Each column lies in one piece, or reading down a long one would miss the processor's cache.
    blocks: list[Cells] = [np.empty((len(names), 0), dtype=np.dtypes.StringDType())]
    while block := list(islice(body, _BLOCK_CELLS // len(names) + 1)):
        cells = np.array(list(zip(*block, strict=True)), dtype=np.dtypes.StringDType())
        blocks.append(trimmed(cells))
    grid = np.concatenate(blocks, axis=1)
    del blocks

    columns: dict[str, Cells] = {}
    for at, (name, column) in enumerate(zip(names, grid, strict=True)):
        if name or (column != "").any():
            name = name or (f"(column {at + 1})" if columns else "(index)")
            columns[name if name not in columns else f"{name} {at + 1}"] = column
    table = typed_table(file, columns, np.array(lines), mark)
    table.notes[:0] = notes
    return table


def _checked(
    file: str,
    rows: Iterator[Row],
    width: int,
    header: list[str],
    ragged: bool,
    lines: list[int],
    notes: list[str],
) -> Iterator[list[str]]:
    """The rows at the header's width. Fills ``lines``."""
    skipped = []
    for (line, cells), following in pairwise(chain(rows, [(0, [])])):
        is_total = not following[1] and cells[0].strip().lower() in _TOTALS
        if is_total or cells == header or (cells[0][:1] == "#" and _extent(cells) == 1):
            skipped.append(line)
            continue
        if len(cells) != width:
            if _extent(cells) > width or (len(cells) < width and not ragged):
                raise DatasetError(
                    f"{file}, line {line}: found {counted(len(cells), 'cell')}, but the header has "
                    f"{width:,}. Give each column a name and each row a cell for it, quote cells "
                    "that hold the separator, and remove any notes below the table."
                )
            cells = cells[:width] + [""] * (width - len(cells))
        lines.append(line)
        limits.ROWS.check(len(lines), file)
        limits.CELLS.check(len(lines) * width, file)
        yield cells
    if skipped:
        notes.append(
            f"Skipped {counted(len(skipped), 'line')} of {file} holding a # comment, a total or "
            f"the header again, the first on line {skipped[0]}."
        )


def _extent(cells: list[str]) -> int:
    """How many cells there are up to the last that is not empty."""
    return next((at for at in range(len(cells), 0, -1) if cells[at - 1].strip()), 0)


def _find_header(file: str, rows: list[Row], notes: list[str]) -> tuple[list[str], int]:
    """The names, empty where a column has none, and how many of ``rows`` come before the data."""
    width = Counter(_extent(cells) for _, cells in rows).most_common(1)[0][0]
    most_filled = sorted(_n_filled(cells) for _, cells in rows)[len(rows) // 2]
    wide = (
        at
        for at, (_, cells) in enumerate(rows)
        if _extent(cells) >= width and _n_filled(cells) > most_filled / 2 and cells[0][:1] != "#"
    )
    at = next(wide, 0)
    # A title may be as wide as the table, but then it has gaps where the next row has names.
    while at + 1 < len(rows) and _is_title(rows[at][1], rows[at + 1][1]):
        at += 1
    if at and _has_values(rows[at][1]) and _is_short_header(rows[at - 1][1], width):
        at -= 1
    line, cells = rows[at]
    names = [unguard(cell.strip()) for cell in cells[: _extent(cells)]]
    if at:
        notes.append(f"Skipped {counted(at, 'line')} of text above line {line} of {file}.")
    # pandas numbers the columns that have no name.
    is_numbered = len(names) > 3 and names[1:] == [
        str(n + bool(names[0])) for n in range(len(names) - 1)
    ]
    if not is_numbered and all(_is_value(cell) for cell in cells if cell.strip()):
        notes.append(f"{file} has no header, so its columns are named by their number.")
        return [f"column {number}" for number in range(1, len(cells) + 1)], at
    if len(names) == width - 1 and all(_extent(c) == width for _, c in rows[at + 1 :]):
        # R leaves out the name of its row names. Anything else would shift every name.
        first = [cells[0] for _, cells in rows[at + 1 :]]
        if len(cells) == len(names) and first == [str(n + 1) for n in range(len(first))]:
            names.insert(0, "")
        elif first:
            raise DatasetError(
                f"{file}, line {line}: the header has one name fewer than the rows have cells. "
                "Add the missing name; for R's row names, put “id” first."
            )
    if len(rows) > at + 1 and _is_like_data(cells, rows[at + 1][1]):
        notes.append(f"Line {line} of {file} was taken as the header, though it looks like data.")
    if twice := [name for name, count in Counter(names).items() if name and count > 1]:
        raise DatasetError(
            f"{file}, line {line}: the header has {listing(twice)} more than once. Give each "
            "column a name of its own, all in one row."
        )
    return names, at + 1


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
