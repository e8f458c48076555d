"""The tables and charts that the page, the report and the exported files all show.

None can be made without its result's ``Context``, and every way to show one keeps that too.
"""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, replace

import pandas as pd

from mlcore.evaluation.ranking import Context
from mlcore.plots.markup import Markup
from mlcore.plots.picture import Picture

MISSING = "–"
# In pixels. Scaled to a paper's text, the figure's words are then as large as a footnote's.
PRINT_WIDTH = 680


@dataclass(frozen=True)
class ReportTable:
    """All text is plain, whatever it holds.

    Attributes
    ----------
    slug : its file name, without the suffix.
    note : what it shows, in a sentence or two.
    data : the numbers behind it, unrounded.
    bold : (row, column) of each cell that stands out.
    summary : whether the last row sums up the others.
    names : how many of the first columns hold names, not numbers.
    """

    slug: str
    title: str
    note: str
    header: Sequence[str]
    rows: Sequence[Sequence[str]]
    data: pd.DataFrame
    context: Context
    bold: Collection[tuple[int, int]] = ()
    summary: bool = False
    names: int = 1

    def turned(self, corner: str) -> "ReportTable":
        """With its columns as rows. It must have one column of names, which ``corner`` heads."""
        header, *rows = map(list, zip(self.header, *self.rows, strict=True))
        bold = {(column - 1, row + 1) for row, column in self.bold}
        return replace(self, header=[corner, *header[1:]], rows=rows, bold=bold, summary=False)

    def with_columns(self, kept: Sequence[int]) -> "ReportTable":
        """With only the columns at these places."""
        rows = [[row[column] for column in kept] for row in self.rows]
        bold = {(row, kept.index(column)) for row, column in self.bold if column in kept}
        return replace(self, header=[self.header[column] for column in kept], rows=rows, bold=bold)


@dataclass(frozen=True)
class Chart:
    """``draw`` makes it for a width in pixels. ``note`` says how to read it."""

    slug: str
    title: str
    note: str
    draw: Callable[[int], Markup]
    data: pd.DataFrame
    context: Context

    def picture(self) -> Picture:
        """For a notebook or a paper, with a caption that says what was run."""
        return Picture(self.draw(PRINT_WIDTH), self.data, f"{self.note} {self.context.brief}")


def number(value: float, decimals: int) -> str:
    return MISSING if pd.isna(value) else f"{value:,.{decimals}f}".replace("inf", "∞")


def p_value(p: float) -> str:
    # 0.050 would not show on which side of the level it lies.
    return "< 0.001" if p < 0.001 else number(p, 5 if round(p, 3) == 0.05 else 3)
