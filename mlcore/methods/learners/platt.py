"""One label's classifier: an SVM whose margins become probabilities, as in LIBSVM."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy.special import expit, logit

from mlcore.arrays import Floats, Integers, Labels
from mlcore.folds import Blocks, Fold
from mlcore.methods.learners.svm_models import Hyperplane
from mlcore.savable import saved_as

N_FOLDS = 5
# When no plane beats "always no", the exact weights are 0. Margins that vary by less than this
# are what is left of the solver's path, and a sigmoid would blow them up.
FLAT_SPREAD = 0.01


@saved_as("sigmoid")
@dataclass
class SigmoidModel:
    """A model with a ``decision_function``, and Platt's sigmoid over it."""

    model: Hyperplane | Any
    slope: float
    offset: float

    def predict_proba(self, X: Floats) -> Floats:
        present = expit(self.slope * self.model.decision_function(X) + self.offset)
        return np.column_stack([1 - present, present])


def held_out_margins(
    fit_rows: Callable[[Integers], Any],
    X: Floats,
    y: Labels,
    seed: int,
    blocks: Blocks | None = None,
) -> Floats | None:
    """Each row's margin from a model fitted, by ``fit_rows(rows)``, on the other folds.

    None if a fold would lack a side. With so few positives a held-out one looks like a negative,
    and the sigmoid would come out flat or backwards. By time, the earliest rows get NaN.
    """
    sides = [np.flatnonzero(y == side) for side in (1, 0)]
    if min(map(len, sides)) < N_FOLDS:
        return None
    if blocks is None:
        random, homes = np.random.RandomState(seed), np.empty(len(y), dtype=int)
        for rows in sides:
            homes[random.permutation(rows)] = np.arange(len(rows)) % N_FOLDS
        folds: list[Fold] = [
            (np.flatnonzero(homes != k), np.flatnonzero(homes == k)) for k in range(N_FOLDS)
        ]
    else:
        folds = blocks.folds(N_FOLDS, seed)
    margins = np.full(len(y), np.nan)
    for train, test in folds:
        if np.ptp(y[train]):
            margins[test] = fit_rows(train).decision_function(X[test])
    return margins if len(np.unique(y[~np.isnan(margins)])) == 2 else None


def fit_sigmoid(margins: Floats, y: Labels) -> tuple[float, float]:
    """Slope and offset for Platt's smoothed targets, by Newton's method.

    The slope is never negative: a label whose margins say nothing gets its frequency.
    """
    margins, y = margins[~np.isnan(margins)], y[~np.isnan(margins)]
    positives = y.sum()
    targets = np.where(y == 1, (positives + 1) / (positives + 2), 1 / (len(y) - positives + 2))
    line = np.array([0.0, logit(targets.mean())])
    mean, spread = margins.mean(), margins.std()
    if spread < FLAT_SPREAD or (margins - mean) @ targets <= 0:
        return 0.0, float(line[1])
    basis = np.array([(margins - mean) / spread, np.ones(len(y))])

    def loss(line: Floats) -> float:
        logits = line @ basis
        return (np.logaddexp(0, logits) - targets * logits).sum()

    current = loss(line)
    for _ in range(100):
        fitted = expit(line @ basis)
        gradient = basis @ (fitted - targets)
        curvature = basis * (fitted * (1 - fitted)) @ basis.T + 1e-12 * np.eye(2)
        step = np.linalg.solve(curvature, gradient)
        if gradient @ step < 1e-9:
            break
        while (lower := loss(line - step)) > current:
            step /= 2
        line, current = line - step, lower
    return float(line[0] / spread), float(line[1] - line[0] * mean / spread)
