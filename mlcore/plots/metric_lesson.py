"""Pictures for the lesson on why metrics disagree."""

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from mlcore.plots import style


def ranking_figure(ranked: pd.DataFrame) -> go.Figure:
    """From a table of ``label``, ``score`` and ``true``, best first."""
    true = ranked["true"].tolist()
    bars = {
        "type": "bar",
        "orientation": "h",
        "x": ranked["score"].to_numpy(),
        "text": ["true" if is_true else "false" for is_true in true],
        "textposition": "outside",
        "hoverinfo": "skip",
        "marker": {
            "color": [style.POSITIVE if is_true else style.NEGATIVE for is_true in true],
            "pattern": {"shape": ["" if is_true else "/" for is_true in true]},
        },
    }
    places = [f"{place}. {name}" for place, name in enumerate(ranked["label"], 1)]
    return style.figure(
        [bars],
        height=160,
        margin={"l": 10, "r": 10, "t": 4, "b": 4},
        xaxis={"range": [0, 1.15], "tickvals": [0, 0.5, 1]},
        yaxis=style.name_axis(places) | {"autorange": "reversed"},
    )


def errors_figure(errors: pd.DataFrame) -> go.Figure:
    """From ``errors_by_label``."""
    names = errors["label"].tolist()
    looks = {
        "nothing": ("Predict nothing", {"color": style.GREY, "pattern": {"shape": "/"}}),
        "model": ("The model", {"color": style.BLUE}),
    }
    traces = [
        {
            "type": "bar",
            "name": name,
            "y": errors[column].to_numpy(),
            "marker": marker,
            "hovertext": [style.plain(label) for label in names],
            "hovertemplate": "%{hovertext}: %{y:.1%}",
        }
        for column, (name, marker) in looks.items()
    ]
    return style.figure(
        traces,
        height=340,
        xaxis=style.name_axis(names, limit=16, most=20) | {"tickangle": -40},
        yaxis={"title": "Wrong answers", "tickformat": ".0%"},
    )


def threshold_figure(table: pd.DataFrame, threshold: float) -> go.Figure:
    """From ``threshold_table``, with a line at ``threshold``."""
    chosen = np.isclose(table["threshold"], threshold)
    traces = [
        {
            "type": "scatter",
            "name": name,
            "mode": "lines+markers",
            "x": table["threshold"].to_numpy(),
            "y": table[name].to_numpy(),
            "line": {"color": style.colour(i), "dash": style.dash(i), "width": 3},
            "marker": {"symbol": style.symbol(i), "size": 13 * chosen, "opacity": 1},
            "hovertemplate": "%{y:.2f} at %{x}",
        }
        for i, name in enumerate(["Precision", "Recall", "Micro-F1"])
    ]
    line = {"type": "line", "x0": threshold, "x1": threshold, "y0": 0, "y1": 1, "yref": "paper"}
    return style.figure(
        traces,
        height=340,
        shapes=[line | {"line": {"color": style.GREY, "width": 1}}],
        xaxis={"title": "Threshold", "range": [0, 1]},
        yaxis={"range": [0, 1.04]},
    )
