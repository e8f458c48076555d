"""Pictures for the lesson on why metrics disagree."""

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from mlcore.arrays import Floats, Labels
from mlcore.evaluation.metrics import f1
from mlcore.plots import style


def threshold_table(truth: Labels, scores: Floats, thresholds: Floats) -> pd.DataFrame:
    """Counts, precision, recall and micro-F1 if a score above the threshold means yes.

    Precision is NaN where nothing is predicted.
    """
    of_true = scores[truth == 1]
    hits = np.array([(of_true > threshold).sum() for threshold in thresholds])
    predicted = np.array([(scores > threshold).sum() for threshold in thresholds])
    table = pd.DataFrame(
        {"threshold": thresholds, "hits": hits, "predicted": predicted, "true": len(of_true)}
    )
    table["Precision"] = table["hits"] / table["predicted"]
    table["Recall"] = table["hits"] / table["true"]
    table["Micro-F1"] = f1(hits, table["true"].to_numpy(), predicted)
    return table


def errors_by_label(truth: Labels, predicted: Labels, names: list[str]) -> pd.DataFrame:
    """Each label's share of wrong answers by ``model`` and by predicting ``nothing``."""
    errors = pd.DataFrame(
        {"label": names, "nothing": truth.mean(axis=0), "model": (truth != predicted).mean(axis=0)}
    )
    return errors.sort_values("nothing", ascending=False, kind="stable")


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
