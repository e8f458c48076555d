"""Predictions as a table: of the held-out rows, and in the same form of new ones."""

import numpy as np
import pandas as pd
import streamlit as st

from mlcore.arrays import Floats, Labels
from mlcore.data.errors import counted
from mlcore.engine.fitting import Fit
from mlcore.evaluation.metrics import METRICS, all_metrics
from mlcore.models.table import label_lists, prediction_table
from mlcore.ui.shell import elements

HEADLINE = ("hamming_loss", "subset_accuracy", "micro_f1", "macro_f1", "average_precision")
MOST_ROWS = 500
_MARKS = "✓ / ✗"


def show_held_out(fit: Fit) -> None:
    data, test = fit.trial.data, fit.trial.split.test
    show_metrics(fit.truth, fit.predicted, fit.scores)
    identifiers = {name: values[test] for name, values in data.identifiers.items()}
    truth = label_lists(fit.truth, data.label_names)
    table = prediction_table(fit.scores, fit.predicted, data.label_names, identifiers, truth, test)
    caption = (
        f"The first split holds out these {len(test):,} rows, and the model learned from the other "
        f"{len(fit.trial.split.train):,}."
    )
    errors = (fit.truth != fit.predicted).sum(axis=1)
    show_predictions(table, "held-out", caption, data.n_labels, errors)


def show_metrics(truth: Labels, predicted: Labels, scores: Floats) -> None:
    values = all_metrics(truth, predicted, scores)
    with st.container(horizontal=True, key="headline", gap="xsmall"):
        for metric in map(METRICS.__getitem__, HEADLINE):
            value = values[metric.name]
            shown = None if np.isnan(value) else f"{value:.3f}"
            st.metric(metric.heading, shown, help=metric.help, width=160)
    if unseen := int(np.sum(~truth.any(axis=0) & ~predicted.any(axis=0))):
        elements.notes(
            [
                f"Macro-F1 gives full marks for {counted(unseen, 'label')} that none of these rows "
                "has or is given."
            ]
        )


def show_predictions(
    table: pd.DataFrame, key: str, caption: str, n_labels: int, errors: Floats | None
) -> None:
    """On screen the 0/1 columns are left out, as the list of labels says the same.

    ``errors`` counts each row's wrong labels, and is NaN where the truth is unknown.
    """
    cut = f" The first {MOST_ROWS} are shown." if len(table) > MOST_ROWS else ""
    with st.container(horizontal=True, vertical_alignment="center"):
        st.caption(caption + cut)
        elements.download_csv("Scores and predicted labels", table, f"{key}-predictions")
    first = table.head(MOST_ROWS)
    words, scores = first.iloc[:, : -2 * n_labels], first.iloc[:, -n_labels:]
    if errors is not None:
        words = words.assign(**{_MARKS: [_mark(count) for count in errors[:MOST_ROWS]]})
    columns = dict.fromkeys(scores, st.column_config.NumberColumn(format="%.2f"))
    columns[_MARKS] = st.column_config.TextColumn(width=90)
    for name in words.columns.intersection(["predicted labels", "true labels"]):
        words[name] = words[name].replace("", "–")
        longest = max(len(name), words[name].str.len().max())
        columns[name] = st.column_config.TextColumn(width=int(min(20 + 6.6 * longest, 320)))
    elements.table(
        pd.concat([words, scores], axis=1),
        key=key,
        alt="Each row's predicted labels and scores",
        column_config=columns,
    )


def _mark(errors: float) -> str:
    if np.isnan(errors):
        return ""
    return f"✗ {errors:.0f} wrong" if errors else "✓"
