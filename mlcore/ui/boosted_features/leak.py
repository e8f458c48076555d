"""The paper's and the cross-fitted columns side by side: the leak, and its repair."""

from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd
from scipy.stats import fisher_exact
from streamlit.delta_generator import DeltaGenerator

from mlcore.arrays import Floats, Matrix
from mlcore.evaluation.splits import Split
from mlcore.ui.boosted_features.current import CROSS_FITTED, cross_fitted_setting
from mlcore.ui.boosted_features.part_figures import histogram_figure
from mlcore.ui.boosted_features.study import LabelStudy
from mlcore.ui.shell import page, results, state
from mlcore.ui.shell.elements import chart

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
    margins[train] = trees.out_of_fold(rows[train], model.log_odds_[label])
    margins[test] = trees.margins(rows[test])
    return margins


def margin_histogram(study: LabelStudy, margins: Floats) -> pd.DataFrame:
    """By ``part`` and ``truth``, the ``rows`` and their ``share`` in bins about each ``margin``."""
    edges = np.histogram_bin_edges(margins[np.concatenate(list(study.split))], _BINS)
    tables = []
    for part, rows in study.parts.items():
        for truth in (0, 1):
            counts = np.histogram(margins[rows[study.y[rows] == truth]], edges)[0]
            bins = {"margin": (edges[:-1] + edges[1:]) / 2, "rows": counts}
            shares = counts / max(counts.sum(), 1)
            tables.append(pd.DataFrame({"part": part, "truth": truth, **bins, "share": shares}))
    return pd.concat(tables, ignore_index=True)


def leak_view(study: LabelStudy, beside: DeltaGenerator) -> str:
    _show_forms(study)
    page.answer(*leak_answer(study))
    return "Shuffle the label. Only the paper's training rows still part."


def leak_answer(study: LabelStudy) -> tuple[str, str]:
    """Whether the paper's columns look better on the training rows than on held-out ones."""
    margins = study.margins[:, -1]
    wrong = (margins > 0) != study.y
    (seen, n_seen), (new, n_new) = ((int(wrong[rows].sum()), len(rows)) for rows in study.split)
    lead = study.auc_lead(margins)
    # An AUC near 1 hides a gap that the errors show.
    if lead == 0 and fisher_exact([[seen, n_seen - seen], [new, n_new - new]]).pvalue < 0.05:
        lead = 1 if seen / n_seen < new / n_new else -1
    headline = {
        1: "They leak: the new features look better on training rows than they are.",
        0: f"For {study.name}, any leak is within the noise.",
        -1: f"For {study.name}, no leak shows: the held-out rows do better.",
        None: f"Too few held-out rows have or lack {study.name} to tell.",
    }[lead]
    return headline, (
        f"The paper's trees get {seen:,} of {n_seen:,} training rows wrong, having seen their "
        f"answers, and {new:,} of {n_new:,} held-out rows."
    )


def _show_forms(study: LabelStudy) -> None:
    # Only stage 2 is drawn, and the ridge score has no part in it.
    setting = cross_fitted_setting() | {"use_ridge": False}
    trial = replace(state.current_trial(CROSS_FITTED, setting), data=study.given or study.data)
    fit = results.fitted("cross-fitted", trial)
    margins = {"The paper's": study.margins[:, -1]}
    if fit and fit.model.fold_trees_[0]:
        margins["Cross-fitted"] = cross_fitted_margins(fit.model, fit.encoded.X, study.split)
    forms = {name: (margin_histogram(study, own), study.auc(own)) for name, own in margins.items()}
    bins = {name: table for name, (table, _) in forms.items()}
    chart(
        histogram_figure(forms),
        "Rows by the sum of their new features, low to high. The final classifier learns from the "
        "upper picture but is used on the lower, so the two should look alike. Cross-fitting, our "
        "repair, scores each row with trees that have not seen it.",
        key="margins",
        data=lambda: pd.concat(bins, names=["form"]).reset_index(level=0),
    )
