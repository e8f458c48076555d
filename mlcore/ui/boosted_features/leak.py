"""The paper's and the cross-fitted columns side by side: the leak, and its repair."""

from dataclasses import replace

import numpy as np
import streamlit as st

from mlcore.plots.boosted.parts import histogram_figure
from mlcore.teaching.boosted.leak import cross_fitted_margins, margin_histogram
from mlcore.teaching.boosted.study import HELD_OUT, TRAINING, LabelStudy
from mlcore.teaching.glossary import explain
from mlcore.ui import results, state
from mlcore.ui.boosted_features.current import CROSS_FITTED, cross_fitted_setting
from mlcore.ui.elements import chart, notes

_FEW_ROWS = 10


def show_leak(study: LabelStudy) -> tuple[dict[str, float], dict[str, float]] | None:
    """Gives the paper's and the cross-fitted AUC by part, once both forms are fitted."""
    # Only stage 2 is drawn, and the ridge score has no part in it.
    setting = cross_fitted_setting() | {"use_ridge": False}
    trial = replace(state.current_trial(CROSS_FITTED, setting), data=study.data)
    fit = results.fitted("cross-fitted", trial)
    if fit is None:
        return None
    paper, ours = study.margins[:, -1], cross_fitted_margins(fit.model, study.data.X, study.split)
    span = [min(paper.min(), ours.min()) - 0.3, max(paper.max(), ours.max()) + 0.3]
    paper_auc, our_auc = study.auc(paper), study.auc(ours)
    left, right = st.columns(2, gap="medium")
    with left:
        st.markdown(
            "**The paper's columns leak.** A training row gets them from trees that were fitted "
            "to its own answer. A held-out row has no such help.",
            help=f"AUC: {explain('AUC')}",
        )
        bins = margin_histogram(study, paper)
        chart(
            histogram_figure(bins, paper_auc, span),
            f"The {study.n_trees} columns, summed. Stage 3 learns from the upper picture but is "
            f"used on the lower. {_gap(paper_auc)}",
            key="paper-margins",
            data=bins,
        )
    with right:
        st.markdown(
            f"**Cross-fitted (ours, not the paper's).** Each of {setting['n_folds']} folds of the "
            "training rows gets its column from trees grown on the other folds."
        )
        bins = margin_histogram(study, ours)
        chart(
            histogram_figure(bins, our_auc, span),
            "No row's trees have seen it, so the upper picture is a fair sample of what is to "
            f"come. {_gap(our_auc)}",
            key="cross-fitted-margins",
            data=bins,
        )
    held_out = study.y[study.split.test]
    if min(held_out.sum(), (1 - held_out).sum()) < _FEW_ROWS:
        count = f"{held_out.sum():,} of the {len(held_out):,} held-out rows"
        notes([f"This label is on {count}, so the lower pictures owe much to chance."])
    return paper_auc, our_auc


def _gap(auc: dict[str, float]) -> str:
    gap = auc[TRAINING] - auc[HELD_OUT]
    return "" if np.isnan(gap) else f"Training minus held-out AUC: **{gap:+.3f}**."
