"""Rows with and without the label, in one panel for training and one for held-out rows."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from mlcore.plots import style
from mlcore.ui.boosted_features.study import HELD_OUT, TRAINING

_NAMES = ("Lacks the label", "Has the label")
_COLOURS = (style.NEGATIVE, style.POSITIVE)
_AXES = {TRAINING: "y", HELD_OUT: "y2"}


def space_figure(rows: pd.DataFrame, auc: Mapping[str, float], across: str) -> go.Figure:
    """A dot's ``customdata`` is its row."""
    return _panels(
        _dots(rows, "across", "up"),
        _auc_titles(auc),
        {"title": across, "showticklabels": False, "zeroline": False},
        {"showticklabels": False, "showgrid": False, "zeroline": False},
    )


def residual_figure(rows: pd.DataFrame, sizes: Mapping[str, float]) -> go.Figure:
    """``drawn_rows`` with their ``residual``. ``sizes`` is each part's mean absolute residual."""
    ticks = {"tickvals": [-1, 0, 1], "zerolinecolor": style.GREY}
    return _panels(
        _dots(rows, "row", "residual"),
        {part: f"mean distance from 0 is {size:.3f}" for part, size in sizes.items()},
        {"title": "Row", "zeroline": False},
        {"title": "Residual", "range": [-1.1, 1.1], **ticks},
        height=400,
    )


def histogram_figure(bins: pd.DataFrame, auc: Mapping[str, float], span: list[float]) -> go.Figure:
    """From ``margin_histogram``: rows with the label above the line, and the others below."""
    bars = [
        _series(part, truth, some["margin"], some["share"] * (1 if truth else -1))
        | {
            "type": "bar",
            "marker": {"color": _COLOURS[truth]},
            "customdata": some["rows"].to_numpy(),
            "hovertemplate": "%{customdata} rows near %{x:.1f}<extra></extra>",
        }
        for (part, truth), some in bins.groupby(["part", "truth"])
    ]
    tallest = 1.05 * bins["share"].max()
    return _panels(
        bars,
        _auc_titles(auc),
        {"title": "Stage 2's margin", "range": span},
        {"showticklabels": False, "showgrid": False, "range": [-tallest, tallest]},
        height=380,
        barmode="overlay",
        bargap=0.08,
    )


def _auc_titles(auc: Mapping[str, float]) -> dict[str, str]:
    return {
        part: "all of one class" if np.isnan(value) else f"AUC {value:.3f}"
        for part, value in auc.items()
    }


def _series(part: str, truth: int, x: pd.Series, y: pd.Series) -> dict[str, Any]:
    return {
        "name": _NAMES[truth],
        "legendgroup": _NAMES[truth],
        "legendrank": 1 - truth,
        "showlegend": part == TRAINING,
        "yaxis": _AXES[part],
        "x": x.to_numpy(),
        "y": y.to_numpy(),
    }


def _dots(rows: pd.DataFrame, x: str, y: str) -> list[dict[str, Any]]:
    size = 7 if len(rows) < 700 else 5
    return [
        _series(part, truth, some[x], some[y])
        | {
            "mode": "markers",
            "marker": {
                "symbol": "circle" if truth else "x-thin-open",
                "size": size if truth else size - 1,
                "line": {"width": 0 if truth else 1.3},
                "color": _COLOURS[truth],
                "opacity": 0.8,
            },
            "customdata": some["row"].tolist(),
            "hovertemplate": "Row %{customdata}<extra></extra>",
        }
        # Dots show through thin crosses, but would hide them.
        for (part, truth), some in reversed(list(rows.groupby(["part", "truth"])))
    ]


def _panels(
    traces: list[dict[str, Any]],
    facts: Mapping[str, str],
    xaxis: dict[str, Any],
    yaxis: dict[str, Any],
    height: int = 440,
    **layout: Any,
) -> go.Figure:
    """Both panels have the same scales."""
    domains = {TRAINING: [0.55, 0.98], HELD_OUT: [0, 0.43]}
    titles = [
        {
            "text": f"<b>{part.capitalize()} rows:</b> {facts[part]}",
            **{"xref": "paper", "x": 0, "xanchor": "left"},
            **{"yref": "paper", "y": top, "yanchor": "bottom"},
            "showarrow": False,
            "font": {"size": 15},
        }
        for part, (_, top) in domains.items()
    ]
    frames = [
        {
            **{"type": "rect", "layer": "below", "line": {"width": 0}},
            **{"xref": "paper", "x0": 0, "x1": 1, "yref": "paper", "y0": bottom, "y1": top},
            "fillcolor": style.faint(style.GREY, 0.07),
        }
        for bottom, top in domains.values()
    ]
    figure = style.figure(
        traces,
        height=height,
        hovermode="closest",
        annotations=titles,
        shapes=frames,
        margin={"l": 10, "r": 10, "t": 50, "b": 10},
        xaxis=xaxis | {"anchor": "y2"},
        yaxis=yaxis | {"domain": domains[TRAINING]},
        yaxis2=yaxis | {"domain": domains[HELD_OUT], "matches": "y"},
        **layout,
    )
    return figure.update_layout(legend_y=1.06)
