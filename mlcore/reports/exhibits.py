"""The tables and charts that the page, the report and the exported files all show.

None can be made without its result's ``Context``, and every way to show one prints that too.
"""

from collections.abc import Collection, Sequence
from dataclasses import dataclass

import pandas as pd
import plotly.graph_objects as go

from mlcore.evaluation.context import Context
from mlcore.plots.caption import with_caption

MISSING = "–"


@dataclass(frozen=True)
class ReportTable:
    """All text is plain, whatever it holds.

    Attributes
    ----------
    slug : its file name, without the suffix.
    note : what it shows, in a sentence or two.
    data : the numbers behind it, unrounded.
    bold : (row, column) of each best cell.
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

    @property
    def caption(self) -> str:
        return f"{self.note} {self.context.whole}"


@dataclass(frozen=True)
class Chart:
    """``note`` says how to read it, and ``data`` has what it draws."""

    slug: str
    title: str
    note: str
    drawing: go.Figure
    data: pd.DataFrame
    context: Context

    @property
    def caption(self) -> str:
        return f"{self.title}. {self.note} {self.context.whole}"

    def figure(self, letters: int = 100) -> go.Figure:
        """With its context inside, in lines of so many letters, so that a saved picture has it."""
        return with_caption(self.drawing, self.context.brief, letters)


def number(value: float, decimals: int) -> str:
    return MISSING if pd.isna(value) else f"{value:,.{decimals}f}".replace("inf", "∞")


def p_value(p: float) -> str:
    # 0.050 would not show on which side of the level it lies.
    return "< 0.001" if p < 0.001 else number(p, 5 if round(p, 3) == 0.05 else 3)


def best_cells(ranks: pd.DataFrame) -> set[tuple[int, int]]:
    """The lowest of each row, as positions in a table whose first column holds names."""
    rows, columns = ranks.eq(ranks.min(axis=1), axis=0).to_numpy().nonzero()
    return {(int(row), int(column) + 1) for row, column in zip(rows, columns, strict=True)}
