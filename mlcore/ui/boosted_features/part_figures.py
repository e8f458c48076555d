"""Rows with and without the label, with the training rows above and the held-out rows below."""

from collections.abc import Mapping
from typing import Any, TypeAlias

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from mlcore.plots import style
from mlcore.ui.boosted_features.study import HELD_OUT, TRAINING

_NAMES = ("Lacks the label", "Has the label")
_COLOURS = (style.NEGATIVE, style.POSITIVE)
_PARTS = (TRAINING, HELD_OUT)
_BARE = {"showticklabels": False, "showgrid": False, "zeroline": False}

# By the title of a column of panels: its table, and its AUC by part.
Sides: TypeAlias = Mapping[str, tuple[pd.DataFrame, Mapping[str, float]]]


def space_figure(spaces: Sides) -> go.Figure:
    """A dot's ``customdata`` is its row."""
    columns = {
        title: (_dots(rows, "across", "up"), _auc_titles(auc))
        for title, (rows, auc) in spaces.items()
    }
    return _panels(columns, _BARE, _BARE)


def residual_figure(rows: pd.DataFrame, sizes: Mapping[str, float]) -> go.Figure:
    """``drawn_rows`` with their ``residual``. ``sizes`` is each part's mean absolute residual."""
    facts = {part: f"{size:.3f} from 0 on average" for part, size in sizes.items()}
    ticks = {"tickvals": [-1, 0, 1], "zerolinecolor": style.GREY, "range": [-1.1, 1.1]}
    return _panels({"Residuals": (_dots(rows, "row", "residual"), facts)}, _BARE, ticks, height=340)


def histogram_figure(forms: Sides) -> go.Figure:
    """From ``margin_histogram``: rows with the label above the line, and the others below."""

    def bars(bins: pd.DataFrame) -> list[tuple[str, dict[str, Any]]]:
        return [
            _series(
                part,
                truth,
                some["margin"],
                some["share"] * (1 if truth else -1),
                type="bar",
                marker={"color": _COLOURS[truth]},
                customdata=some["rows"].to_numpy(),
                hovertemplate="%{customdata} rows near %{x:.1f}<extra></extra>",
            )
            for (part, truth), some in bins.groupby(["part", "truth"])
        ]

    tallest = 1.05 * max(bins["share"].max() for bins, _ in forms.values())
    columns = {title: (bars(bins), _auc_titles(auc)) for title, (bins, auc) in forms.items()}
    yaxis = _BARE | {"range": [-tallest, tallest]}
    return _panels(columns, _BARE, yaxis, barmode="overlay", bargap=0.08)


def _auc_titles(auc: Mapping[str, float]) -> dict[str, str]:
    return {
        part: "one class" if np.isnan(value) else f"AUC {value:.3f}" for part, value in auc.items()
    }


def _series(
    part: str, truth: int, x: pd.Series, y: pd.Series, **more: Any
) -> tuple[str, dict[str, Any]]:
    legend = {"name": _NAMES[truth], "legendgroup": _NAMES[truth], "legendrank": 1 - truth}
    return part, legend | {"x": x.to_numpy(), "y": y.to_numpy(), **more}


def _dots(rows: pd.DataFrame, x: str, y: str) -> list[tuple[str, dict[str, Any]]]:
    size = 7 if len(rows) < 700 else 5
    return [
        _series(
            part,
            truth,
            some[x],
            some[y],
            mode="markers",
            marker={
                "symbol": "circle" if truth else "x-thin-open",
                "size": size if truth else size - 1,
                "line": {"width": 0 if truth else 1.3},
                "color": _COLOURS[truth],
                "opacity": 0.8,
            },
            customdata=some["row"].tolist(),
            hovertemplate="Row %{customdata}<extra></extra>",
        )
        # Dots show through thin crosses, but would hide them.
        for (part, truth), some in reversed(list(rows.groupby(["part", "truth"])))
    ]


def _panels(
    columns: Mapping[str, tuple[list[tuple[str, dict[str, Any]]], Mapping[str, str]]],
    xaxis: dict[str, Any],
    yaxis: dict[str, Any],
    height: int = 390,
    **layout: Any,
) -> go.Figure:
    """For each title, its traces by part and a fact about each part. The parts share scales."""
    traces, titles, frames = [], [], []
    words = {"xref": "paper", "yref": "paper", "xanchor": "left", "yanchor": "bottom"}
    for column, (title, (series, facts)) in enumerate(columns.items()):
        left = column * 1.03 / len(columns)
        across, x = [left, min(left + 1.03 / len(columns) - 0.03, 1)], f"x{column + 1}".strip("1")
        first = f"y{2 * column + 1}".strip("1")
        layout[x.replace("x", "xaxis")] = xaxis | {"domain": across, "anchor": first}
        for line, part in enumerate(_PARTS):
            y, up = f"y{2 * column + line + 1}".strip("1"), [0.545 - 0.545 * line, 1 - 0.545 * line]
            matching = {"matches": first} if line else {}
            layout[y.replace("y", "yaxis")] = yaxis | {"domain": up, "anchor": x} | matching
            place = {"xaxis": x, "yaxis": y, "showlegend": not column and not line}
            traces += [trace | place for own, trace in series if own == part]
            text = f"<b>{title}</b><br>" * (not line) + f"{part}: {facts[part]}"
            titles.append(
                words | {"text": text, "x": left, "y": up[1], "align": "left", "showarrow": False}
            )
            frames.append(
                {"type": "rect", "layer": "below", "line": {"width": 0}, "xref": "paper"}
                | {"x0": left, "x1": across[1], "yref": "paper", "y0": up[0], "y1": up[1]}
                | {"fillcolor": style.faint(style.GREY, 0.08)}
            )
    return style.figure(
        traces,
        height=height,
        hovermode="closest",
        annotations=titles,
        shapes=frames,
        margin={"l": 2, "r": 2, "t": 46, "b": 28},
        legend={"orientation": "h", "x": 0, "y": 0, "yanchor": "top", "font": {"size": 15}},
        **layout,
    )
