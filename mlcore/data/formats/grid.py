"""Rows of text cells, from CSV or a workbook, as a table."""

from collections.abc import Iterator
from itertools import chain, islice, pairwise

import numpy as np

from mlcore.data import limits
from mlcore.data.errors import DatasetError, counted
from mlcore.data.formats.cell_types import Cells, typed_table
from mlcore.data.formats.header import Row, extent, find_header
from mlcore.data.formats.table import Table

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
    names, n_above = find_header(file, start, notes)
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
        blocks.append(np.strings.strip(np.strings.replace(cells, "\N{NO-BREAK SPACE}", " ")))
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
        if is_total or cells == header or (cells[0][:1] == "#" and extent(cells) == 1):
            skipped.append(line)
            continue
        if len(cells) != width:
            if extent(cells) > width or (len(cells) < width and not ragged):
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
