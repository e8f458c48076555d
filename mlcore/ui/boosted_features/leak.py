"""The paper's and the cross-fitted columns side by side: the leak, and its repair."""

from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd
import streamlit as st

from mlcore.arrays import Floats, Matrix
from mlcore.evaluation.splits import Split
from mlcore.ui.boosted_features.current import CROSS_FITTED, cross_fitted_setting
from mlcore.ui.boosted_features.part_figures import histogram_figure
from mlcore.ui.boosted_features.study import HELD_OUT, TRAINING, LabelStudy
from mlcore.ui.shell import results, state
from mlcore.ui.shell.elements import chart, notes
from mlcore.ui.shell.glossary import explain

if TYPE_CHECKING:
    from mlcore.methods.boosting.cross_fitted import CrossFittedMLLBCT

_BINS = 24


def cross_fitted_margins(
    model: "CrossFittedMLLBCT", X: Matrix, split: Split, label: int = 0
) -> Floats:
    """A margin for each row of ``X``. ``model`` was fitted on ``split.train``."""
    trees, (train, test) = model.fold_trees_[label], split
    if trees is None:
        raise ValueError("This label has too few training rows to cross-fit; choose another.")
    rows, margins = model.layout_.transform(X), np.zeros(X.shape[0])
    margins[train], margins[test] = trees.out_of_fold(rows[train]), trees.margins(rows[test])
    return margins


def margin_histogram(study: LabelStudy, margins: Floats) -> pd.DataFrame:
    """By ``part`` and ``truth``, the ``rows`` and their ``share`` in bins about each ``margin``."""
    edges = np.histogram_bin_edges(margins, _BINS)
    tables = []
    for part, rows in study.parts.items():
        for truth in (0, 1):
            counts = np.histogram(margins[rows[study.y[rows] == truth]], edges)[0]
            bins = {"margin": (edges[:-1] + edges[1:]) / 2, "rows": counts}
            shares = counts / max(counts.sum(), 1)
            tables.append(pd.DataFrame({"part": part, "truth": truth, **bins, "share": shares}))
    return pd.concat(tables, ignore_index=True)


_FEW_ROWS = 10


def show_leak(study: LabelStudy) -> tuple[dict[str, float], dict[str, float]] | None:
    """Gives the paper's and the cross-fitted AUC by part, once both forms are fitted."""
    # Only stage 2 is drawn, and the ridge score has no part in it.
    setting = cross_fitted_setting() | {"use_ridge": False}
    left, right = st.columns(2, gap="medium")
    left.markdown(
        "**The paper's columns leak.** A training row gets them from trees that were fitted to "
        "its own answer. A held-out row has no such help.",
        help=f"AUC: {explain('AUC')}",
    )
    right.markdown(
        f"**Cross-fitted (ours, not the paper's).** Each of {setting['n_folds']} folds of the "
        "training rows gets its column from trees grown on the other folds."
    )
    with right:
        trial = replace(state.current_trial(CROSS_FITTED, setting), data=study.given or study.data)
        fit = results.fitted("cross-fitted", trial)
    paper = study.margins[:, -1]
    ours = cross_fitted_margins(fit.model, study.data.X, study.split) if fit else paper
    span = [min(paper.min(), ours.min()) - 0.3, max(paper.max(), ours.max()) + 0.3]
    with left:
        reading = (
            f"The {study.n_trees} columns, summed. Stage 3 learns from the upper picture but is "
            "used on the lower."
        )
        paper_auc = _show_margins(study, paper, span, reading, "paper-margins")
    if fit is None:
        return None
    with right:
        reading = (
            "No row's trees have seen it, so the upper picture does not flatter. A held-out row "
            "gets the mean of all folds' trees, and can do better."
        )
        our_auc = _show_margins(study, ours, span, reading, "cross-fitted-margins")
    held_out = study.y[study.split.test]
    if min(held_out.sum(), (1 - held_out).sum()) < _FEW_ROWS:
        count = f"{held_out.sum():,} of the {len(held_out):,} held-out rows"
        notes([f"This label is on {count}, so the lower pictures owe much to chance."])
    return paper_auc, our_auc


def _show_margins(
    study: LabelStudy, margins: Floats, span: list[float], reading: str, key: str
) -> dict[str, float]:
    auc, bins = study.auc(margins), margin_histogram(study, margins)
    gap = auc[TRAINING] - auc[HELD_OUT]
    if not np.isnan(gap):
        reading += f" Training minus held-out AUC: **{gap:+.3f}**."
    chart(histogram_figure(bins, auc, span), reading, key=key, data=bins)
    return auc
