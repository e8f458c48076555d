"""The Errors view: each label's errors, on rows that the model did not learn from."""

from collections.abc import Sequence
from functools import partial
from importlib.resources import files

import numpy as np
import pandas as pd
import streamlit as st

from mlcore.arrays import Labels
from mlcore.data.dataset import Dataset
from mlcore.evaluation.metrics import f1
from mlcore.models.best.winner import HeldOut, Winner
from mlcore.models.table import label_lists, prediction_table
from mlcore.plots.markup import Markup, pick, sheet, tag
from mlcore.ui.predict.model import CHANGED
from mlcore.ui.predict.rows import naming_columns, show_metrics
from mlcore.ui.shell import address, elements, page, sources, widgets
from mlcore.ui.shell.elements import literal
from mlcore.ui.shell.glossary import explain
from mlcore.wording import counted, quoted

MOST_BARS = 12
_STYLE = files("mlcore.ui.predict").joinpath("errors.css").read_text("utf-8")
_KEY = {"misses": "Missed", "false alarms": "False alarm", "hits": "Found"}
_TERMS = {
    "hits": "Hit",
    "false alarms": "False alarm",
    "misses": "Miss",
    "precision": "Precision",
    "recall": "Recall",
    "F1": "F1",
    "threshold": "Threshold rule",
}


def show_errors(winner: Winner) -> None:
    data, held_out = sources.current_data(), winner.held_out
    if not len(held_out.rows):
        page.answer(CHANGED)
        return
    truth = data.Y[held_out.rows]
    report = label_report(truth, held_out.predicted, data.label_names)
    report["threshold"] = winner.model.thresholds.cutoffs
    wrong = report["misses"] + report["false alarms"]
    worst = report.loc[wrong.sort_values(ascending=False, kind="stable").index[:MOST_BARS]]
    page.answer(errors_headline(report), f"That is on {winner.scored_on}.")
    reading = "A miss is a true label left out; a false alarm is a wrong one given."
    if len(report) > MOST_BARS:
        reading = f"Of {len(report):,} labels, these have most errors. {reading}"
    alt = "Each label's misses, false alarms and finds, most errors first"
    bars = outcome_bars(worst)
    elements.drawing(bars, reading, key="label-errors", alt=alt, data=report, on_pick=_open_label)
    elements.export_csv("These rows' predictions (CSV)", partial(_table, data, held_out), "scored")
    page.try_this("Click a label, to read the rows in which it is wrong.")
    label = widgets.read_number("label", -1, 0, data.n_labels - 1)
    if label >= 0:
        with st.container(key="mistakes"):
            _show_mistakes(data, held_out, label)
    fold = page.details("Metrics, and every label's figures")
    if fold:
        formats = {name: "%.2f" for name in _TERMS if report[name].dtype.kind == "f"}
        columns = {
            name: st.column_config.NumberColumn(help=explain(term), format=formats.get(name))
            for name, term in _TERMS.items()
        }
        with fold:
            show_metrics(truth, held_out.predicted, held_out.probabilities)
            alt = "Each label's counts and ratios"
            elements.table(report, key="labels", alt=alt, column_config=columns, placeholder="–")


def _open_label(label: str) -> None:
    address.write({"label": label})
    page.scroll_to("mistakes")


def _show_mistakes(data: Dataset, held_out: HeldOut, label: int) -> None:
    truth, said = data.Y[held_out.rows, label], held_out.predicted[:, label]
    chances = held_out.probabilities[:, label]
    wrong = np.flatnonzero(truth == 1 - said)
    wrong = wrong[np.argsort(-np.abs(truth - chances)[wrong], kind="stable")]
    name = literal(quoted(data.label_names[label]))
    st.markdown(f"**{name} is wrong in {counted(len(wrong), 'row')}.** The worst come first.")
    rows = held_out.rows[wrong]
    errors = np.where(said[wrong], "false alarm", "missed")
    table = {"error": errors, "probability": chances[wrong].round(2)}
    table |= {"row": data.positions[rows]} | naming_columns(data, rows)
    elements.table(pd.DataFrame(table), key="mistakes", alt="The rows in which the label is wrong")


def _table(data: Dataset, held_out: HeldOut) -> pd.DataFrame:
    rows, predicted, probabilities = held_out
    carried = {name: values[rows] for name, values in data.carried.items()}
    truth = label_lists(data.Y[rows], data.label_names)
    return prediction_table(
        probabilities, predicted, data.label_names, carried, truth, data.positions[rows]
    )


def outcome_bars(report: pd.DataFrame) -> Markup:
    """A bar for each label of ``report``, which reports its index when it is picked."""
    longest = max(report[list(_KEY)].sum(axis=1).max(), 1)

    def line(index: object, row: pd.Series) -> Markup:
        parts = (
            tag("i", data_outcome=kind, style={"width": f"{row[kind] / longest:.2%}"})
            for kind in _KEY
            if row[kind]
        )
        counts = {"missed": row["misses"], "false": row["false alarms"]}
        words = [f"{count:,} {kind}" for kind, count in counts.items() if count]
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


def label_report(truth: Labels, predicted: Labels, names: Sequence[str]) -> pd.DataFrame:
    """Counts and ratios of the known cells. A ratio is NaN where there is nothing to divide by."""
    true, said = truth == 1, (predicted == 1) & ~np.isnan(truth)
    hits, n_true, n_said = (true & said).sum(axis=0), true.sum(axis=0), said.sum(axis=0)
    return pd.DataFrame(
        {
            "label": names,
            "true rows": n_true,
            "hits": hits,
            "false alarms": n_said - hits,
            "misses": n_true - hits,
            "precision": hits / np.where(n_said, n_said, np.nan),
            "recall": hits / np.where(n_true, n_true, np.nan),
            "F1": np.where(n_true + n_said, f1(hits, n_true, n_said), np.nan),
        }
    )


def errors_headline(report: pd.DataFrame) -> str:
    """Of a ``label_report``. A label is singled out only if it alone has most errors."""
    wrong = report["misses"] + report["false alarms"]
    if not wrong.any():
        return "The model makes no error on these rows."
    hits, true, alarms = report[["hits", "true rows", "false alarms"]].sum()
    found = f"{hits:,} of {counted(true, 'true label')}"
    overall = f"It finds {found} and gives {counted(alarms, 'false alarm')}"
    worst = report["label"][wrong == wrong.max()].tolist()
    return f"{overall}; {quoted(worst[0])} has most errors." if len(worst) == 1 else f"{overall}."
