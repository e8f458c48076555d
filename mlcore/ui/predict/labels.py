"""Each label's errors and curves, and which labels are taken for which."""

from typing import Any

import numpy as np
import pandas as pd
import plotly.graph_objects as go
import streamlit as st

from mlcore.data.errors import counted
from mlcore.engine.fitting import Fit
from mlcore.plots import style
from mlcore.ui.predict import diagnosis
from mlcore.ui.shell import address, elements, widgets
from mlcore.ui.shell.elements import literal
from mlcore.ui.shell.glossary import explain

_UNIT = {"range": [-0.03, 1.03], "zeroline": False, "tickvals": [0, 0.5, 1]}
_OUTCOMES = {
    "hits": (style.POSITIVE, ""),
    "misses": (style.ORANGE, "/"),
    "false alarms": (style.WRONG, "x"),
}
_HATCH = {"fillmode": "overlay", "fgcolor": "white", "fgopacity": 0.6, "size": 7, "solidity": 0.25}
# From dull to vivid rather than from pale to dark, so that many stands out on white and on black.
_FEW_TO_MANY = [[0, "#9FB3C1"], [1, "#F5A300"]]
MOST_BARS = 20
MOST_MIXED = 12
_TERMS = {
    "hits": "Hit",
    "false alarms": "False alarm",
    "misses": "Miss",
    "right noes": "Right no",
    "precision": "Precision",
    "recall": "Recall",
    "F1": "F1",
    "threshold": "Threshold rule",
}


def show_labels(fit: Fit) -> None:
    report = _report(fit)
    wrong = report["misses"] + report["false alarms"]
    worst = report.loc[wrong.sort_values(ascending=False, kind="stable").index]
    cut = (
        f" These {MOST_BARS} have most errors; the table has all." if len(worst) > MOST_BARS else ""
    )
    elements.chart(
        outcome_bars(worst.head(MOST_BARS)),
        "The plain bar is a label's hits and the hatched ones are its errors; click a bar for "
        f"that label's curves.{cut}",
        key="label-errors",
        data=report,
        on_click=lambda point: address.write({"view": "curves", "label": _index(point)}),
    )
    columns = {
        name: st.column_config.NumberColumn(
            help=explain(term), format="%.2f" if report[name].dtype.kind == "f" else None
        )
        for name, term in _TERMS.items()
    }
    elements.table(
        report,
        key="labels",
        alt="Each label's counts and ratios",
        column_config=columns,
        placeholder="–",
    )


def show_curves(fit: Fit) -> None:
    report, names = _report(fit), fit.trial.data.label_names
    with st.container(horizontal=True, vertical_alignment="bottom", gap="medium"):
        # It depends on the truth alone, so that it stays put while the sliders move.
        most_even = int((report["true rows"] - len(fit.truth) / 2).abs().idxmin())
        label = widgets.select(
            "Label", "label", dict(enumerate(names)), most_even, help=explain("Curves"), width=280
        )
        counts = report.loc[label]
        st.markdown(
            f"At its threshold of {fit.thresholds.cutoffs[label]:.3g}: hits **{counts['hits']}**, "
            f"misses **{counts['misses']}**, false alarms **{counts['false alarms']}**, "
            f"right noes **{counts['right noes']}**."
        )
    truth, scores = fit.truth[:, label], fit.scores[:, label]
    if truth.min() == truth.max():
        st.info(
            f"{'Every' if truth[0] else 'No'} held-out row has {literal(names[label])}, so it has "
            "no curves. Choose another label or seed."
        )
        return
    curve, bins = (
        diagnosis.threshold_curve(truth, scores),
        diagnosis.calibration_bins(truth, scores),
    )
    pr_area, roc_area = diagnosis.curve_areas(curve)
    alarm_rate = counts["false alarms"] / (len(truth) - counts["true rows"])
    probabilities = hasattr(fit.model, "predict_proba")
    left, middle, right = st.columns(3)
    with left:
        st.markdown(f"**Precision and recall:** area {pr_area:.2f}", help=explain("Curves"))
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


def show_mix_ups(fit: Fit) -> None:
    names = fit.trial.data.label_names
    pairs = diagnosis.mix_ups(fit.truth, fit.predicted, names)
    if pairs.empty:
        st.info("No held-out row has both a missed and a wrongly given label, so none is mixed up.")
        return
    top = pairs.iloc[0]
    n_missed = round(top["rows"] / top["share of misses"])
    st.markdown(
        f"The commonest mix-up is **{literal(top['missed'].strip())}** taken for "
        f"**{literal(top['given instead'].strip())}**, in {top['rows']} of its "
        f"{counted(n_missed, 'missed row')}.",
        help=explain("Mix-up"),
    )
    cut = f", for the {MOST_MIXED} labels of the commonest pairs" * (len(names) > MOST_MIXED)
    elements.chart(
        mix_up_grid(diagnosis.mix_up_matrix(pairs, names, MOST_MIXED)),
        "A cell counts the rows in which the label on the left was missed and the one below was "
        f"wrongly given{cut}.",
        key="mix-ups",
        data=pairs,
    )


def _report(fit: Fit) -> pd.DataFrame:
    report = diagnosis.label_report(fit.truth, fit.predicted, fit.trial.data.label_names)
    return report.assign(threshold=fit.thresholds.cutoffs)


def _index(point: dict[str, Any]) -> int:
    return int(np.ravel(point["customdata"])[0])


def outcome_bars(report: pd.DataFrame) -> go.Figure:
    """A bar for each label of ``report``. A click gives the label's index as ``customdata``."""
    bars = [
        {
            "type": "bar",
            "orientation": "h",
            "name": outcome.capitalize(),
            "x": report[outcome].to_numpy(),
            "y": np.arange(len(report)),
            "customdata": report.index.tolist(),
            "hovertext": [style.plain(name) for name in report["label"]],
            "marker": {"color": colour, "pattern": {"shape": shape, **_HATCH}},
            "hovertemplate": f"%{{hovertext}}: %{{x}} {outcome}<extra></extra>",
        }
        for outcome, (colour, shape) in _OUTCOMES.items()
    ]
    figure = style.figure(
        bars,
        height=110 + max(20, 180 // len(report)) * len(report),
        barmode="stack",
        xaxis={"title": "Held-out rows"},
        yaxis=style.name_axis(report["label"].tolist()) | {"autorange": "reversed"},
    )
    return figure.update_layout(legend_traceorder="normal")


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


def mix_up_grid(matrix: pd.DataFrame) -> go.Figure:
    """``matrix`` is missed x given instead, over the same labels."""
    names, counts = matrix.index.tolist(), matrix.to_numpy()
    tiles = {"type": "heatmap", "showscale": False, "xgap": 2, "ygap": 2, "zmin": 0}
    empty = tiles | {
        "z": np.where(np.eye(len(names)), np.nan, 0),
        "colorscale": [[end, style.faint(style.GREY, 0.12)] for end in (0, 1)],
        "hoverinfo": "skip",
    }
    cells = tiles | {
        "z": np.where(counts, counts, np.nan),
        "text": [[str(rows or "") for rows in line] for line in counts],
        "texttemplate": "%{text}",
        "textfont": {"size": 14},
        "hovertext": [[style.plain(f"{a} taken for {b}") for b in names] for a in names],
        "hovertemplate": "%{hovertext}: %{z}<extra></extra>",
        "hoverongaps": False,
        "colorscale": _FEW_TO_MANY,
        "zmax": counts.max(),
    }
    longest = min(max(map(len, names)), 22)
    # Names that lean to the right would run off the chart, and Plotly would drop them.
    lean = {"autotickangles": [0, -40, -90], "ticklabeloverflow": "allow"}
    return style.figure(
        [empty, cells],
        height=max(22 * len(names), 200) + 60 + 5 * longest,
        xaxis=style.name_axis(names, 22) | lean | {"title": "Wrongly given", "ticks": ""},
        yaxis=style.name_axis(names, 22)
        | {"title": "Missed", "autorange": "reversed", "ticks": ""},
        margin={"l": 10, "r": 10, "t": 10, "b": 10},
    )


def _curve(points: pd.DataFrame, x: str, y: str, shape: str) -> dict[str, Any]:
    return {
        "type": "scatter",
        "mode": "lines",
        "name": "Every threshold",
        "showlegend": False,
        "x": points[x].to_numpy(),
        "y": points[y].to_numpy(),
        "customdata": points["threshold"].to_numpy(),
        "line": {"color": style.BLUE, "shape": shape, "width": 3},
        "hovertemplate": f"At %{{customdata:.3f}}: {x} %{{x:.2f}}, {y} %{{y:.2f}}<extra></extra>",
    }


def _guide(ends: list[float], name: str) -> dict[str, Any]:
    look = {"mode": "lines", "line": {"color": style.GREY, "dash": "dash"}, "hoverinfo": "skip"}
    return {"type": "scatter", "name": name, "x": [0, 1], "y": ends, **look}


def _now(point: tuple[float, float]) -> dict[str, Any]:
    ring = {"symbol": "circle-open", "size": 16, "color": style.WRONG, "line": {"width": 3}}
    return {
        "type": "scatter",
        "mode": "markers",
        "name": "Its threshold",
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
        height=310,
        xaxis=x_axis | {"title": x_title},
        yaxis=_UNIT | {"title": y_title},
        margin={"l": 10, "r": 14, "t": 36, "b": 10},
        showlegend=True,
    )
