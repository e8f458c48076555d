"""The rows under a header, from CSV or a workbook, without the lines that are no data."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import chain, pairwise, zip_longest
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from mlcore.data.columns.cells import MISSING, all_bytes, cell_text
from mlcore.data.errors import Caution, DatasetError
from mlcore.data.formats.blocks import Part, as_numbers, frames, part_of
from mlcore.data.formats.formulas import GUARDED, unguard
from mlcore.data.formats.header import Header, Row, extent
from mlcore.data.formats.sheet import Origin, Page, Sheet
from mlcore.wording import counted

# A wider table is mostly measurements, whose text would take twice the memory of their values.
_MOST_COLUMNS_AS_TEXT = 50
_TOTALS = ("total", "total:", "totals", "grand total")


class Grid:
    """The body of a table with a header."""

    def __init__(self, file: str, header: Header, page: Page) -> None:
        self.file, self.header = file, header
        places = {name: at for at, name in enumerate(header.names)}
        self.page = replace(page, places=places, header=header.line)
        self.decimal = {"": ".", ",": ".", ";": ","}.get(page.separator)
        self.is_wide = len(header.names) > _MOST_COLUMNS_AS_TEXT
        self.skipped: list[int] = []

    def part_of_rows(self, rows: Iterable[Row]) -> Part:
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
        return self.part(list(body), [pa.array(column, pa.string()) for column in columns])

    def part(self, lines: Any, columns: list[Any]) -> Part:
        tidy = map(self._typed if self.is_wide else _tidied, columns)
        return part_of(lines, dict(zip(self.header.names, tidy, strict=True)))

    def has_only_data(self, part: Part) -> bool:
        """Whether no row can be empty, a comment or the header again. One column mostly tells."""
        is_odd = np.ones(len(part), bool)
        for at, name in zip_longest(range(1, part.num_columns), self.header.cells, fillvalue=""):
            cells = part.column(at)
            if cells.type == pa.string():
                words = pa.array(["", cell_text(unguard(name))])
                is_odd &= np.asarray(pc.or_(pc.is_in(cells, words), pc.starts_with(cells, "#")))
            else:
                values = np.asarray(cells, float)
                is_odd &= np.isnan(values) | (values == pd.to_numeric(name, errors="coerce"))
            if not is_odd.any():
                return True
        return False

    def sheets(self, parts: Iterable[Part], in_chunks: bool) -> Iterator[Sheet]:
        """The parts as sheets. A last row of totals is left out."""
        filled: Iterable[Any] = chain(frames(parts, in_chunks=in_chunks), [None])
        for part, following in pairwise(filled):
            if following is None and part.shape[1] > 1 and str(part.iat[-1, 0]).lower() in _TOTALS:
                self.skipped.append(part.index[-1])
                part = part.iloc[:-1]
            notes = [*self.header.notes, *self._stray_quotes(part)]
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

    def _stray_quotes(self, rows: pd.DataFrame) -> list[str]:
        """A note on the first cell that may have swallowed rows. Prose has commas of its own."""
        separator, n_between = self.page.separator, rows.shape[1] - 1
        if separator in ", " or not n_between:
            return []
        long_rows = rows[np.diff(rows.index, append=np.inf) > 1].select_dtypes("str")
        for line, *cells in long_rows.itertuples():
            if any("\n" in cell and cell.count(separator) >= n_between for cell in cells):
                return [
                    f"A quoted cell on line {line} of {self.file} runs on over what looks like "
                    "other rows. If it is a stray quote mark, take it out, or rows are lost."
                ]
        return []

    def _typed(self, cells: Any) -> Any:
        """Numbers if all cells are plain ones. Codes, such as 007, stay text."""
        if cells.type != pa.string():
            return cells
        with suppress(pa.ArrowInvalid):
            if b"." in all_bytes(cells) and self.decimal != ",":
                return as_numbers(cells, MISSING)
            longest, whole = pc.max(pc.binary_length(cells)).as_py(), r"^(0|-?[1-9]\d{0,14})?$"
            if longest == 1 or (longest and pc.all(pc.match_substring_regex(cells, whole)).as_py()):
                return as_numbers(cells, [""])
        return _tidied(cells)


def _tidied(cells: Any) -> Any:
    """Without outer spaces, and without the apostrophes that guard formulas."""
    cells = pc.utf8_trim_whitespace(cells)
    if not all_bytes(cells).isascii():
        cells = pc.replace_substring(cells, "\N{NO-BREAK SPACE}", " ")
    if pc.any(pc.starts_with(cells, "'")).as_py():
        return pc.replace_substring_regex(cells, GUARDED.pattern, r"\1")
    return cells
