"""What every threshold would do for one label."""

from typing import Any

import numpy as np
import pandas as pd
import plotly.graph_objects as go
import streamlit as st

from mlcore.data.errors import counted, quoted
from mlcore.engine.fitting import Fit
from mlcore.plots import style
from mlcore.ui.predict import diagnosis
from mlcore.ui.shell import elements, page, widgets
from mlcore.ui.shell.glossary import explain

_UNIT = {"range": [-0.03, 1.03], "zeroline": False, "tickvals": [0, 0.5, 1]}


def show_curves(fit: Fit) -> None:
    names = fit.trial.data.label_names
    report = diagnosis.label_report(fit.truth, fit.predicted, names)
    # It depends on the truth alone, so that it stays put while the sliders move.
    most_even = int((report["true rows"] - len(fit.truth) / 2).abs().idxmin())
    label = widgets.select(
        "Label", "label", dict(enumerate(names)), most_even, help=explain("Curves"), width=280
    )
    counts, name = report.loc[label], quoted(names[label])
    truth, scores = fit.truth[:, label], fit.scores[:, label]
    if truth.min() == truth.max():
        page.answer(
            f"{'Every' if truth[0] else 'No'} held-out row has {name}, so it has no curves.",
            "Choose another label or seed.",
        )
        return
    curve, bins = (
        diagnosis.threshold_curve(truth, scores),
        diagnosis.calibration_bins(truth, scores),
    )
    pr_area, roc_area = diagnosis.curve_areas(curve)
    alarm_rate = counts["false alarms"] / (len(truth) - counts["true rows"])
    page.answer(
        f"A row with {name} outscores one without it {roc_area:.0%} of the time; luck gives 50%.",
        f"Its threshold of {fit.thresholds.cutoffs[label]:.3g} finds {counts['hits']:,} of its "
        f"{counted(counts['true rows'], 'held-out row')}, with "
        f"{counted(counts['false alarms'], 'false alarm')}.",
    )
    probabilities = hasattr(fit.model, "predict_proba")
    left, middle, right = st.columns(3)
    with left:
        st.markdown(f"**Precision:** area {pr_area:.2f}", help=explain("Curves"))
        elements.chart(
            precision_recall(curve, (counts["recall"], counts["precision"])),
            "A lower threshold moves right along the line; the top right is best.",
            key="precision-recall",
            data=curve,
        )
    with middle:
        st.markdown(f"**ROC:** area {roc_area:.2f}", help=explain("ROC curve"))
        elements.chart(
            roc(curve, (alarm_rate, counts["recall"])),
            "Finding more true rows costs false alarms; the top left is best.",
            key="roc",
            data=curve,
        )
    with right:
        st.markdown("**Calibration**", help=explain("Calibration"))
        elements.chart(
            calibration(bins, probabilities=probabilities),
            "On the diagonal a score is a true chance; larger dots hold more rows."
            if probabilities
            else "These scores are not probabilities, so the line need only rise.",
            key="calibration",
            data=bins,
        )


def precision_recall(curve: pd.DataFrame, now: tuple[float, float]) -> go.Figure:
    """``now`` is (recall, precision) at the model's own threshold."""
    start = curve.iloc[:1].assign(recall=0.0)
    line = _curve(pd.concat([start, curve]), "recall", "precision", "vh")
    chance = curve["precision"].iloc[-1]
    return _square([line, _guide([chance, chance], "Chance"), _now(now)], "Recall", "Precision")


def roc(curve: pd.DataFrame, now: tuple[float, float]) -> go.Figure:
    """``now`` is (false alarm rate, recall) at the model's own threshold."""
    start = pd.DataFrame({"threshold": [np.inf], "recall": [0.0], "false alarm rate": [0.0]})
    line = _curve(pd.concat([start, curve]), "false alarm rate", "recall", "linear")
    return _square([line, _guide([0, 1], "Chance"), _now(now)], "False alarm rate", "Recall")


def calibration(bins: pd.DataFrame, *, probabilities: bool) -> go.Figure:
    dots = {
        "type": "scatter",
        "mode": "lines+markers",
        "name": "Rows by score",
        "showlegend": False,
        "cliponaxis": False,
        "x": bins["mean score"].to_numpy(),
        "y": bins["share true"].to_numpy(),
        "customdata": bins["rows"].to_numpy(),
        "line": {"color": style.BLUE, "width": 1},
        "marker": {
            "size": 7 + 17 * np.sqrt(bins["rows"] / bins["rows"].max()).to_numpy(),
            "opacity": 0.85,
        },
        "hovertemplate": "%{customdata} rows near %{x:.2f}: %{y:.0%} true<extra></extra>",
    }
    if probabilities:
        return _square([dots, _guide([0, 1], "Calibrated")], "Score", "Share that is true")
    return _square([dots], "Score", "Share that is true", x_axis={})


def _curve(points: pd.DataFrame, x: str, y: str, shape: str) -> dict[str, Any]:
    return {
        "type": "scatter",
        "mode": "lines",
        "name": "Every threshold",
        "showlegend": False,
        "x": points[x].to_numpy(),
        "y": points[y].to_numpy(),
        "customdata": points["threshold"].to_numpy(),
        "line": {"color": style.GREY, "shape": shape, "width": 3},
        "hovertemplate": f"At %{{customdata:.3f}}: {x} %{{x:.2f}}, {y} %{{y:.2f}}<extra></extra>",
    }


def _guide(ends: list[float], name: str) -> dict[str, Any]:
    look = {
        "mode": "lines",
        "line": {"color": style.GREY, "dash": "dot", "width": 1},
        "hoverinfo": "skip",
    }
    return {"type": "scatter", "name": name, "x": [0, 1], "y": ends, **look}


def _now(point: tuple[float, float]) -> dict[str, Any]:
    ring = {"symbol": "circle-open", "size": 16, "color": style.BLUE, "line": {"width": 3}}
    return {
        "type": "scatter",
        "mode": "markers",
        "name": "Now",
        "x": [point[0]],
        "y": [point[1]],
        "marker": ring,
        "cliponaxis": False,
        "hovertemplate": "%{x:.2f}, %{y:.2f}<extra></extra>",
    }


def _square(
    traces: list[dict[str, Any]], x_title: str, y_title: str, x_axis: dict[str, Any] = _UNIT
) -> go.Figure:
    return style.figure(
        traces,
        height=280,
        xaxis=x_axis | {"title": x_title},
        yaxis=_UNIT | {"title": y_title},
        margin={"l": 10, "r": 14, "t": 36, "b": 10},
        showlegend=True,
    )
