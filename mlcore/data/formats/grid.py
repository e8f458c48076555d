"""Rows of text cells, from CSV, ARFF or a workbook, as columns, a few megabytes at a time."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import chain, pairwise
from typing import Any

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import csv

from mlcore.data import limits
from mlcore.data.columns.cells import MISSING
from mlcore.data.errors import Caution, DatasetError
from mlcore.data.formats.formulas import GUARDED
from mlcore.data.formats.header import Header, Row, extent
from mlcore.data.formats.sheet import Origin, Page, Sheet
from mlcore.wording import counted

# A wider table is mostly measurements, whose text would take twice the memory of their values.
_MOST_COLUMNS_AS_TEXT = 50
# A very short line takes far more memory than its characters.
_MOST_LINES = 50_000
_TOTALS = ("total", "total:", "totals", "grand total")


def batches(lines: Iterable[tuple[int, Any]], width: int) -> Iterator[dict[int, Any]]:
    """Numbered lines, a part at a time. Each part costs something for each of ``width`` columns."""
    most = min(max(limits.MEGABYTE, 40_000 * width), 32 * limits.MEGABYTE)
    batch, size = {}, 0
    for number, line in lines:
        batch[number] = line
        size += len(line)
        if size > most or len(batch) == _MOST_LINES:
            yield batch
            batch, size = {}, 0
    if batch:
        yield batch


def split_columns(text: str, separator: str, are_floats: list[bool], gaps: list[str]) -> list[Any]:
    """The columns of CSV, as text but for those that are likely floats, if they all prove to be.

    It raises ArrowInvalid unless each row has a cell for each column.
    """
    content = text.encode(errors="replace")
    types = {str(at): pa.float64() if own else pa.string() for at, own in enumerate(are_floats)}
    quote = '"' if b'"' in content else False
    try:
        table = csv.read_csv(
            pa.BufferReader(content),
            csv.ReadOptions(
                column_names=list(types), block_size=len(content) // 2 + limits.MEGABYTE
            ),
            csv.ParseOptions(delimiter=separator, quote_char=quote, newlines_in_values=bool(quote)),
            csv.ConvertOptions(column_types=types, null_values=gaps, check_utf8=False),
        )
    except pa.ArrowInvalid:
        if not any(are_floats):
            raise
        return split_columns(text, separator, [False] * len(types), gaps)
    return [column.chunk(0) for column in table.combine_chunks().columns]


def as_numbers(cells: Any, missing: list[str]) -> Any:
    """Raises ArrowInvalid unless each cell is a number as programs write them, or missing."""
    with suppress(pa.ArrowInvalid):
        return cells.cast(pa.int64() if _bytes(cells).isdigit() else pa.float64())
    cells = pc.ascii_trim_whitespace(cells)
    return pc.if_else(pc.is_in(cells, pa.array(missing)), "nan", cells).cast(pa.float64())


class Grid:
    """The body of a table with a header. Its parts are DataFrames, with the lines as the index."""

    def __init__(self, file: str, header: Header, page: Page) -> None:
        self.file, self.header = file, header
        places = {name: at for at, name in enumerate(header.names)}
        self.page = replace(page, places=places, header=header.line)
        self.decimal = {"": ".", ",": ".", ";": ","}.get(page.separator)
        self.is_wide = len(header.names) > _MOST_COLUMNS_AS_TEXT
        self.skipped: list[int] = []

    def part_of_rows(self, rows: Iterable[Row]) -> pd.DataFrame:
        """Without empty rows, comments and the header again."""
        body, width = {}, len(self.header.names)
        for line, cells in rows:
            first, n_filled = "".join(cells[:1]).strip(), extent(cells)
            filled = [cell.strip() for cell in cells[:n_filled]]
            is_comment = n_filled == 1 < width and first.startswith("#")
            # A workbook's rows stop at their last value.
            is_short = len(cells) < width and not self.page.name and first.lower() not in _TOTALS
            if is_comment or filled == self.header.cells != []:
                self.skipped.append(line)
            elif n_filled > width or (filled and is_short):
                raise DatasetError(
                    f"{self.file}, line {line}: found {counted(len(cells), 'cell')}, but the "
                    f"{'header' if self.header.line else 'first row'} has {width:,}. Give each "
                    "column a name and each row a cell for it, quote cells that hold the "
                    "separator, and remove any notes below the table."
                )
            elif filled:
                body[line] = filled + [""] * (width - n_filled)
        columns = list(zip(*body.values(), strict=True)) or [()] * width
        return self.part(body, [pa.array(column, pa.string()) for column in columns])

    def part(self, lines: Iterable[int], columns: list[Any]) -> pd.DataFrame:
        table = pa.table(
            list(map(self._typed if self.is_wide else _tidied, columns)), self.header.names
        )
        return table.to_pandas(use_threads=False).set_axis(list(lines))

    def sheets(self, parts: Iterable[pd.DataFrame]) -> Iterator[Sheet]:
        """A sheet for each part. A last row of totals is left out."""
        filled: Iterable[Any] = chain(filter(len, parts), [None])
        for part, following in pairwise(filled):
            if following is None and part.shape[1] > 1 and str(part.iat[-1, 0]).lower() in _TOTALS:
                self.skipped.append(part.index[-1])
                part = part.iloc[:-1]
            notes = list(self.header.notes)
            if self.skipped:
                said = f"Skipped the lines of {self.file} that hold a # comment, a total or the"
                notes.append(Caution(f"{said} header again, the first on line {self.skipped[0]}."))
            yield Sheet(
                part.reset_index(drop=True),
                [Origin(self.file, part.index.to_numpy(), page=self.page)],
                notes,
                decimal=self.decimal,
                groups=self.header.groups,
                is_unnamed=not self.header.line,
                separator=self.page.separator,
                reading={"header": self.header.line or False},
            )

    def _typed(self, cells: Any) -> Any:
        """Numbers if all cells are plain ones. Codes, such as 007, stay text."""
        with suppress(pa.ArrowInvalid):
            if cells.type != pa.string() or (b"." in _bytes(cells) and self.decimal != ","):
                return as_numbers(cells, MISSING)
            longest, whole = pc.max(pc.binary_length(cells)).as_py(), r"^(0|-?[1-9]\d{0,14})?$"
            if longest == 1 or (longest and pc.all(pc.match_substring_regex(cells, whole)).as_py()):
                return as_numbers(cells, [""])
        return _tidied(cells)


def _bytes(cells: Any) -> bytes:
    """All the cells' text, in one piece. Numbers have none."""
    return b"".join(filter(None, cells.buffers()[2:]))


def _tidied(cells: Any) -> Any:
    """Without outer spaces, and without the apostrophes that guard formulas."""
    content, cells = _bytes(cells), pc.utf8_trim_whitespace(cells)
    if not content.isascii():
        cells = pc.replace_substring(cells, "\N{NO-BREAK SPACE}", " ")
    return pc.replace_substring_regex(cells, GUARDED.pattern, r"\1") if b"'" in content else cells
