"""Lesson 2: why metrics disagree."""

import numpy as np
import pandas as pd
import streamlit as st

from mlcore.engine.fitting import Fit
from mlcore.evaluation.metrics import METRICS, set_metrics
from mlcore.methods.registry import METHODS, Span
from mlcore.ui.lessons.answer_tables import show_ranking_metrics, show_set_metrics
from mlcore.ui.lessons.frame import LessonStep, beside, question
from mlcore.ui.lessons.metric_figures import (
    errors_by_label,
    errors_figure,
    threshold_figure,
    threshold_table,
)
from mlcore.ui.shell import results, state, widgets
from mlcore.ui.shell.elements import chart, literal
from mlcore.ui.shell.glossary import explain

_THRESHOLDS = Span(0.05, 0.95, 0.05)


def _model() -> Fit | None:
    """ML-kNN, because it is quick and its scores run from 0 to 1."""
    return results.fitted("lesson", state.current_trial(METHODS["ml-knn"]))


def _predict_nothing() -> None:
    if not (fit := _model()):
        return
    data, truth = fit.trial.data, fit.truth
    scored = {
        "Nothing": set_metrics(truth, np.zeros_like(truth)),
        "The model": set_metrics(truth, fit.predicted),
    }
    errors = errors_by_label(truth, fit.predicted, data.label_names)
    words, picture = beside()
    with words:
        st.markdown(
            f"Always answer *no*. On the held-out rows of {literal(data.name)} that is right in "
            f"**{1 - truth.mean():.0%}** of the cells, without finding a single label. Hamming "
            "loss forgives it, the more so the rarer the labels are. F1 does not."
        )
        table = pd.DataFrame(scored).loc[["hamming_loss", "micro_f1"]]
        st.table(
            table.rename(index=lambda name: METRICS[name].heading).map("{:.3f}".format),
            alt="Predicting nothing against a model",
        )
        st.caption("The model is ML-kNN, which looks at the labels of a row's nearest neighbours.")
    with picture:
        chart(
            errors_figure(errors),
            "Labels from common to rare; lower is better. For a rare label, doing nothing is "
            "hard to beat.",
            key="predict-nothing",
            data=errors,
        )
    closest = errors.loc[(errors["nothing"] - errors["model"]).idxmin()]
    question(
        "nothing",
        "On which label does the model gain least over doing nothing?",
        lambda: (
            f"On {literal(closest['label'])}: doing nothing is wrong for {closest['nothing']:.1%} "
            f"of the rows, and the model for {closest['model']:.1%}."
        ),
    )


def _threshold() -> None:
    if not (fit := _model()):
        return
    thresholds = np.array(_THRESHOLDS.values())
    table = threshold_table(fit.truth, fit.scores, thresholds)
    words, picture = beside()
    with words:
        st.markdown(
            "A **threshold** turns scores into yes and no. Lower it to find more of the true "
            "labels (**recall**), at the price of more false alarms (**precision**). The model "
            "stays the same."
        )
        chosen = widgets.stops(
            "Threshold", "threshold", thresholds.tolist(), 0.5, help=explain("Threshold")
        )
        at = table[table["threshold"] == chosen].iloc[0]
        st.latex(
            rf"\small \begin{{aligned}} \text{{precision}} &= {_ratio(at, 'predicted')} \\[6pt] "
            rf"\text{{recall}} &= {_ratio(at, 'true')} \end{{aligned}}"
        )
    with picture:
        chart(
            threshold_figure(table, chosen),
            f"ML-kNN on the held-out rows of {literal(fit.trial.data.name)}. Micro-F1 is high "
            "only where precision and recall both are.",
            key="threshold",
            data=table,
        )
    best = table.loc[table["Micro-F1"].idxmax()]
    question(
        "threshold",
        "Which threshold gives the best micro-F1? May you report that score?",
        lambda: (
            f"{best['threshold']:g}, with {best['Micro-F1']:.3f}. But you chose it by looking at "
            "the test rows, so the score flatters. Lesson 6 shows by how much such choices do."
        ),
    )


def _ratio(counts: pd.Series, whole: str) -> str:
    value = f"= {counts['hits'] / counts[whole]:.2f}" if counts[whole] else ""
    return (
        rf"\frac{{{counts['hits']:.0f} \text{{ hits}}}}{{{counts[whole]:.0f} \text{{ {whole}}}}}"
        + value
    )


STEPS = (
    LessonStep("flip", "Flip a cell", show_set_metrics),
    LessonStep("ranking", "Rank the labels", show_ranking_metrics),
    LessonStep("nothing", "Predict nothing", _predict_nothing),
    LessonStep("threshold", "Move the threshold", _threshold),
)
