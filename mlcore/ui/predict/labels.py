"""Each label's errors and curves, and which labels are taken for which."""

from typing import Any

import numpy as np
import pandas as pd
import streamlit as st

from mlcore.data.errors import counted
from mlcore.engine.fitting import Fit
from mlcore.ui.predict import diagnosis
from mlcore.ui.predict import diagnosis_figures as plots
from mlcore.ui.shell import address, elements, widgets
from mlcore.ui.shell.elements import literal
from mlcore.ui.shell.glossary import explain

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
        plots.outcome_bars(worst.head(MOST_BARS)),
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
            plots.precision_recall(curve, (counts["recall"], counts["precision"])),
            "A lower threshold moves right along the line; the top right is best.",
            key="precision-recall",
            data=curve,
        )
    with middle:
        st.markdown(f"**ROC:** area {roc_area:.2f}", help=explain("ROC curve"))
        elements.chart(
            plots.roc(curve, (alarm_rate, counts["recall"])),
            "Finding more true rows costs false alarms; the top left is best.",
            key="roc",
            data=curve,
        )
    with right:
        st.markdown("**Calibration**", help=explain("Calibration"))
        elements.chart(
            plots.calibration(bins, probabilities=probabilities),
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
        plots.mix_up_grid(diagnosis.mix_up_matrix(pairs, names, MOST_MIXED)),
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
