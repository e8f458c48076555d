"""Each label's errors, and which labels are taken for which."""

from importlib.resources import files

import numpy as np
import pandas as pd
import plotly.graph_objects as go
import streamlit as st

from mlcore.data.errors import counted
from mlcore.engine.fitting import Fit
from mlcore.evaluation.hierarchy import label_links, obeying
from mlcore.plots import style
from mlcore.plots.markup import Markup, pick, sheet, tag
from mlcore.ui.predict import diagnosis
from mlcore.ui.predict.rows import score_line, show_metrics
from mlcore.ui.shell import address, elements, page
from mlcore.ui.shell.glossary import explain

MOST_BARS = 13
MOST_MIXED = 12
_STYLE = files("mlcore.ui.predict").joinpath("errors.css").read_text("utf-8")
_KEY = {"misses": "Missed", "false alarms": "False alarm", "hits": "Found"}
_FEW_TO_MANY = [[0, style.faint(style.WRONG, 0.1)], [1, style.faint(style.WRONG, 0.75)]]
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
    data = fit.trial.data
    report = diagnosis.label_report(fit.truth, fit.predicted, data.label_names)
    report = report.assign(threshold=fit.thresholds.cutoffs)
    wrong = report["misses"] + report["false alarms"]
    worst = report.loc[wrong.sort_values(ascending=False, kind="stable").index[:MOST_BARS]]
    page.answer(diagnosis.errors_headline(report), score_line(fit))
    cut = f"Of {len(report):,} labels, these have most errors. " * (len(report) > MOST_BARS)
    elements.drawing(
        outcome_bars(worst),
        cut + "A miss is a true label left out; a false alarm is a wrong one given.",
        key="label-errors",
        alt="Each label's misses, false alarms and finds, most errors first",
        data=report,
        on_pick=lambda label: address.write({"view": "curves", "label": label}),
    )
    if data.hierarchy:
        n_rows = (obeying(fit.scores, label_links(data)) != fit.scores).any(axis=1).sum()
        st.markdown(f"A label scores above its parent in **{counted(n_rows, 'row')}**.")
    if fold := page.details("Metrics, and every label's figures"):
        formats = {name: "%.2f" for name in _TERMS if report[name].dtype.kind == "f"}
        columns = {
            name: st.column_config.NumberColumn(help=explain(term), format=formats.get(name))
            for name, term in _TERMS.items()
        }
        with fold:
            show_metrics(fit.truth, fit.predicted, fit.scores)
            alt = "Each label's counts and ratios"
            elements.table(report, key="labels", alt=alt, column_config=columns, placeholder="–")


def outcome_bars(report: pd.DataFrame) -> Markup:
    """A bar for each label of ``report``, which reports its index when it is picked."""
    longest = max(report[list(_KEY)].sum(axis=1).max(), 1)

    def line(index: object, row: pd.Series) -> Markup:
        parts = (
            tag("i", data_outcome=kind, style={"width": f"{row[kind] / longest:.2%}"})
            for kind in _KEY
            if row[kind]
        )
        missed, false = row["misses"], row["false alarms"]
        words = [f"{missed:,} missed"] * bool(missed) + [f"{false:,} false"] * bool(false)
        return tag(
            "div",
            tag("span", row["label"], title=row["label"]),
            tag("span", parts, title=f"{row['hits']:,} found"),
            tag("b", ", ".join(words)) if words else tag("span", "no error"),
            key=index,
            **pick(index),
        )

    key = (tag("span", tag("i", data_outcome=kind), title) for kind, title in _KEY.items())
    lines = (line(index, row) for index, row in report.iterrows())
    names = {"--names": f"{min(report['label'].str.len().max() + 1, 26)}ch"}
    return tag("div", sheet(_STYLE), tag("p", key), lines, class_="errors", style=names)


def show_mix_ups(fit: Fit) -> None:
    names = fit.trial.data.label_names
    pairs = diagnosis.mix_ups(fit.truth, fit.predicted, names)
    page.answer(diagnosis.mix_ups_headline(pairs), score_line(fit))
    if pairs.empty:
        st.info("No held-out row has both a missed and a wrongly given label.")
        return
    cut = f", for the {MOST_MIXED} labels of the commonest pairs" * (len(names) > MOST_MIXED)
    elements.chart(
        mix_up_grid(diagnosis.mix_up_matrix(pairs, names, MOST_MIXED)),
        "A cell counts the rows in which the label on the left was missed and the one below was "
        f"wrongly given{cut}.",
        key="mix-ups",
        data=pairs,
    )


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
        "textfont": {"size": style.TEXT_SIZE},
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
        meta="translucent",
    )
