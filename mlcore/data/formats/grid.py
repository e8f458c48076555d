"""Rows of text cells, from CSV or a workbook, as a table: its header, then its body."""

from collections.abc import Iterator
from itertools import chain, pairwise

import numpy as np

from mlcore.data import limits
from mlcore.data.errors import DatasetError, counted
from mlcore.data.formats.cell_types import typed_table
from mlcore.data.formats.header import Row, extent, find_header
from mlcore.data.formats.splitting import Strings, batches, holding, joined_row, split_rows
from mlcore.data.formats.table import Hints, Table

# A line without quotes may come whole, as splitting it in Python would take most of the time.
RawRow = tuple[int, list[str] | str]

_HEADER_SEARCH_ROWS = 60
_TOTALS = {"total", "total:", "totals", "grand total"}


def read_grid(
    file: str,
    rows: Iterator[RawRow],
    mark: str | None,
    hints: Hints,
    *,
    separator: str = ",",
    ragged: bool = False,
) -> Table:
    """``mark`` is the likely decimal mark. ``ragged`` rows may stop at their last value."""
    rows = (row for row in rows if not _is_blank(row[1], separator))
    start: list[Row] = []
    n_above = 0
    for line, row in rows:
        start.append((line, _cells(row, separator)))
        n_above += line < (hints.header or 0)
        if len(start) == n_above + _HEADER_SEARCH_ROWS:
            break
    if not start:
        raise DatasetError(f"{file} is empty. Choose a file with a header and rows.")
    notes: list[str] = []
    names, header, n_above = find_header(file, start, hints, notes)
    width = len(names)
    if width < 2 and len(hints.inputs) != 1:
        raise DatasetError(
            f"{file} has only one column. Part the columns with commas, semicolons or tabs."
        )
    limits.FEATURES.check(width - limits.LABELS.most, file)
    lines: list[int] = []
    rows = chain(start[n_above:], rows)
    body = _checked(file, rows, width, header, separator, ragged, lines, notes)
    parts = [split_rows(batch, width, separator) for batch in batches(body, width)]

    columns: dict[str, list[Strings]] = {}
    for at, name in enumerate(names):
        column = [part[at] for part in parts]
        if name or any(map(str.strip, holding(column, ""))):
            name = name or (f"(column {at + 1})" if columns else "(index)")
            columns[name if name not in columns else f"{name} {at + 1}"] = column
    table = typed_table(file, columns, np.array(lines), mark)
    table.notes[:0] = notes
    table.is_unnamed = not header
    return table


def _cells(row: list[str] | str, separator: str) -> list[str]:
    return [cell.lstrip(" ") for cell in row.split(separator)] if isinstance(row, str) else row


def _is_blank(row: list[str] | str, separator: str) -> bool:
    if isinstance(row, str):
        return not (row[:1].isalnum() or row.replace(separator, "").strip())
    return not any(map(str.strip, row))


def _checked(
    file: str,
    rows: Iterator[RawRow],
    width: int,
    header: list[str],
    separator: str,
    ragged: bool,
    lines: list[int],
    notes: list[str],
) -> Iterator[str]:
    """The rows at the header's width, written for ``split_rows``. Fills ``lines``."""
    skipped = []
    most_rows = min(limits.ROWS.most, limits.CELLS.most // width)
    # A row with this in it may be the header again.
    a_name = max(header, key=len, default="\0")
    for (line, row), (following, _) in pairwise(chain(rows, [(0, "")])):
        is_plain = (
            isinstance(row, str)
            and row.count(separator) == width - 1
            and not row.lstrip(" ").startswith("#")
            and a_name not in row
        )
        if not (is_plain and following):
            cells = _cells(row, separator)
            is_total = not following and cells[0].strip().lower() in _TOTALS
            is_comment = cells[0][:1] == "#" and extent(cells) == 1
            if cells == header or (width > 1 and (is_total or is_comment)):
                skipped.append(line)
                continue
            if extent(cells) > width or (len(cells) < width and not ragged):
                raise DatasetError(
                    f"{file}, line {line}: found {counted(len(cells), 'cell')}, but the "
                    f"{'header' if header else 'first row'} has {width:,}. Give each column a "
                    "name and each row a cell for it, quote cells that hold the separator, and "
                    "remove any notes below the table."
                )
            if not is_plain:
                row = joined_row(cells[:width] + [""] * (width - len(cells)), separator)
        lines.append(line)
        if len(lines) > most_rows:
            limits.ROWS.check(len(lines), file)
            limits.CELLS.check(len(lines) * width, file)
        yield str(row)
    if skipped:
        notes.append(
            f"Skipped {counted(len(skipped), 'line')} of {file} holding a # comment, a total or "
            f"the header again, the first on line {skipped[0]}."
        )
