"""One label's stage 2 in a fitted MLL-BCT, with every row's way through its trees."""

from dataclasses import replace
from functools import cached_property
from typing import Any

import numpy as np
from scipy.sparse import issparse
from scipy.special import logit
from sklearn.preprocessing import StandardScaler

from mlcore.arrays import Floats, Labels, Matrix
from mlcore.data.caching import per_dataset
from mlcore.data.dataset import Dataset
from mlcore.engine.fitting import Fit
from mlcore.engine.units import Trial
from mlcore.methods.boosting.label_model import LabelModel
from mlcore.methods.boosting.leaf_trees import tree_tables
from mlcore.methods.boosting.mll_bct import MLLBCT
from mlcore.methods.registry import METHODS, Setting

MLL_BCT, CROSS_FITTED = METHODS["mll-bct"], METHODS["mll-bct-cross-fitted"]
# The parameters that the two forms share, so that one slider moves both.
SLIDERS = ("feature_ratio", "n_trees")
TRAINING, HELD_OUT = "training", "held-out"
# With fewer held-out rows of either class, an AUC says next to nothing.
FEW_ROWS = 5
# Of five folds, one then holds twice that.
_ENOUGH_ROWS = 10 * FEW_ROWS


def for_one_label(trial: Trial, label: int, *, shuffled: bool = False) -> Trial:
    """The trial without the other labels. MLL-BCT gives this one the same model either way.

    ``shuffled`` deals the label to other rows of the same part, so there is nothing to learn.
    """
    data = _one_label(trial.data, label)
    if shuffled:
        random, Y = np.random.RandomState(trial.seed), data.Y.copy()
        for rows in trial.split:
            Y[rows] = random.permutation(Y[rows])
        data = replace(data, Y=Y)
    return replace(trial, data=data)


# A new set would hash all its features again for its fingerprint.
@per_dataset
def _one_label(data: Dataset, label: int) -> Dataset:
    return replace(data, Y=data.Y[:, [label]], label_names=[data.label_names[label]])


@per_dataset
def opening_label(data: Dataset) -> int:
    """Of the most even labels, the one that the original features set apart worst.

    There the trees have most to add, and to overfit. How they then do has no say in the choice.
    """
    rarer = np.minimum((data.Y == 1).sum(axis=0), (data.Y == 0).sum(axis=0))
    even = [int(j) for j in np.argsort(-rarer, kind="stable")[:20] if rarer[j] >= _ENOUGH_ROWS]
    if len(even) < 2 or not data.X.shape[1]:
        return int(rarer.argmax())
    some = data.sample(2000)
    points = StandardScaler(with_mean=False).fit_transform(some.X)
    np.nan_to_num(points.data if issparse(points) else points, copy=False)
    aucs = [_auc(points @ between_means(points, y), y) for y in some.Y.T[even]]
    return even[np.nan_to_num(aucs, nan=1).argmin()]


def between_means(points: Matrix, y: Labels) -> Floats:
    """The direction from the mean row without the label to the mean row with it."""
    has, lacks = y == 1, y == 0
    return points.T @ (has / max(has.sum(), 1) - lacks / max(lacks.sum(), 1))


class LabelStudy:
    """From the fit of a trial ``for_one_label``, whose label has trees.

    Arrays cover all rows. Trees count from 0 here, and from 1 on screen.

    Attributes
    ----------
    data : the rows as the model sees them. In ``trial.data``, text is not yet encoded.
    parts : the training rows and the held-out rows, without those whose label is unknown.
    feature_names : of the features that the trees see: not the constant or nearly empty ones.
    leaves, columns : rows x trees. The node at which a row ends, and its value: the new columns.
    margins : rows x (T + 1). Stage 2's margin with none of its trees, with one, and so on.
    """

    def __init__(self, fit: Fit) -> None:
        self.trial, self.split, self.data = fit.trial, fit.trial.split, fit.encoded
        self.model: MLLBCT = fit.model
        self.stages: LabelModel = fit.model.label_models_[0]
        self.name, self.y = self.data.label_names[0], self.data.Y[:, 0]
        train, test = (rows[self.y[rows] >= 0] for rows in self.split)
        self.parts = {TRAINING: train, HELD_OUT: test}
        self.feature_names = [self.data.feature_names[n] for n in self.model.layout_.columns_]
        self.leaves = self.stages.trees.leaves(self.model.stage_rows(self.data.X).original)
        self.columns = self.stages.trees.values(self.leaves)
        start = np.full(self.data.n_rows, logit(self.model.frequencies_[0]))
        self.margins = np.column_stack([start, self.columns]).cumsum(axis=1)

    @cached_property
    def trees(self) -> list[dict[str, Any]]:
        """Stage 2 in XGBoost's JSON schema."""
        return tree_tables(self.stages.trees.booster)

    def auc(self, scores: Floats) -> dict[str, float]:
        """By part. NaN where the rows all have the label, or all lack it."""
        return {part: _auc(scores[rows], self.y[rows]) for part, rows in self.parts.items()}

    def auc_lead(self, scores: Floats, other: Floats | None = None) -> int | None:
        """1 or -1 if an AUC is higher or lower beyond the noise, else 0; None on too few rows.

        It sets ``scores`` against ``other`` on the held-out rows, or else its training rows
        against its held-out ones. The standard errors are DeLong's.
        """
        train, test = self.parts.values()
        if min(self.y[test].sum(), (1 - self.y[test]).sum()) < FEW_ROWS:
            return None
        held_out = _placements(scores[test], self.y[test])
        if other is None:
            trained = _placements(scores[train], self.y[train])
            lead, parts = trained[0].mean() - held_out[0].mean(), [*trained, *held_out]
        else:
            rival = _placements(other[test], self.y[test])
            parts = [ours - theirs for ours, theirs in zip(held_out, rival, strict=True)]
            lead = parts[0].mean()
        error = np.sqrt(sum(part.var(ddof=1) / len(part) for part in parts))
        return int(np.sign(lead)) if abs(lead) > 2 * error else 0

    def first_row(self) -> int:
        """A row to begin with: held out, and with the label if one has it."""
        return int(self.split.test[(self.y[self.split.test] == 1).argmax()])


def _auc(scores: Floats, y: Labels) -> float:
    if not (y == 1).any() or not (y == 0).any():
        return np.nan
    return float(_placements(scores, y)[0].mean())


def _placements(scores: Floats, y: Labels) -> list[Floats]:
    """For each row with the label, and each without: the share of the other kind in order with it.

    Either has the AUC as its mean.
    """
    has, lacks = scores[y == 1], scores[y == 0]
    return [_share_below(has, lacks), 1 - _share_below(lacks, has)]


def _share_below(values: Floats, others: Floats) -> Floats:
    """For each value, the share of ``others`` below it. Equal ones count half."""
    ordered = np.sort(others)
    return (ordered.searchsorted(values) + ordered.searchsorted(values, "right")) / 2 / len(others)


def cross_fitted_trial(paper: Trial, setting: Setting) -> Trial:
    """The cross-fitted form with its own ``setting``, but at the ``paper`` trial's ratio and T."""
    # Only stage 2 is drawn, and the ridge score has no part in it.
    changes = {name: paper.setting[name] for name in SLIDERS} | {"use_ridge": False}
    return replace(paper, method=CROSS_FITTED, setting={**setting, **changes})


def cross_fitted_margins(fit: Fit) -> Floats | None:
    """Each row's margin from the fit of a ``cross_fitted_trial``; None if it has no trees."""
    model, (train, test) = fit.model, fit.trial.split
    trees = model.fold_trees_[0]
    if trees is None:
        return None
    rows, margins = model.layout_.transform(fit.encoded.X), np.zeros(fit.encoded.n_rows)
    margins[train] = trees.out_of_fold(rows[train], model.log_odds_[0])
    margins[test] = trees.margins(rows[test])
    return margins
