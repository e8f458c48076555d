"""The tables and charts that the page, the report and the exported files all show."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass

import pandas as pd
import plotly.graph_objects as go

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
    bold: Collection[tuple[int, int]] = ()
    summary: bool = False
    names: int = 1


@dataclass(frozen=True)
class Chart:
    """``note`` says how to read it, and ``data`` has what it draws."""

    slug: str
    title: str
    note: str
    figure: go.Figure
    data: pd.DataFrame


def number(value: float, decimals: int) -> str:
    return MISSING if pd.isna(value) else f"{value:,.{decimals}f}".replace("inf", "∞")


def p_value(p: float) -> str:
    # 0.050 would not show on which side of the level it lies.
    return "< 0.001" if p < 0.001 else number(p, 5 if round(p, 3) == 0.05 else 3)


def best_cells(ranks: pd.DataFrame) -> set[tuple[int, int]]:
    """The lowest of each row, as positions in a table whose first column holds names."""
    rows, columns = ranks.eq(ranks.min(axis=1), axis=0).to_numpy().nonzero()
    return {(int(row), int(column) + 1) for row, column in zip(rows, columns, strict=True)}
