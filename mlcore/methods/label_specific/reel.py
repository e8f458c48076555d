"""REEL."""

from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
from scipy import linalg
from sklearn.utils import gen_batches

from mlcore.arrays import Floats, Labels, Matrix
from mlcore.checks import check_choice, check_number
from mlcore.methods.declaration import Cost, Method, Parameter, Span
from mlcore.methods.label_specific.lift import (
    CLUSTER_RATIO,
    LIFT,
    LIFT_LEARNER,
    distance_bytes,
)
from mlcore.methods.label_specific.prototypes import distances, stack
from mlcore.methods.unknown import fewest_of_a_kind
from mlcore.parallel import parallel_map, stop_if_cancelled
from mlcore.savable import saved_as

_ROWS_AT_ONCE = 4096
# Of ADMM, which solves all the lassos together.
MAX_PASSES = 300
TOLERANCE = 2e-3
RELAXATION = 1.8


@saved_as("reel")
@dataclass(kw_only=True, eq=False, repr=False)
class REEL(LIFT):
    """LIFT, where each label also borrows the other labels' features that a lasso picks for it.

    docs/explanation/rivals.md lists our choices.

    Its memory grows with the square of the rows, by definition: it has LIFT's distances, and its
    lasso relates every centre of every label to every other.

    Parameters
    ----------
    cluster_ratio : float, default=0.1
        r. Each side gets r times the rows of the smaller side as centres, rounded up.
    lasso_penalty : float, default=1.0
        λ, the penalty of the lasso that picks other labels' features.
    min_weight : float, default=0.2
        γ. A feature is borrowed if its lasso weight is at least this large.
    adjust_scores : bool, default=False
        The paper's last step, which mixes the scores of correlated labels. It is off because it
        takes any two rare labels for correlated. Its scores can leave [0, 1].
    min_correlation : float, default=0.9
        σ, how closely two labels must agree for that step to mix them.
    learner : {"svm", "logistic", "random-forest", "xgboost"}, default="svm"
        The base learner.
    cost, n_trees, min_samples_leaf, max_depth, learning_rate : number
        The base learner's own settings, as in docs/explanation/learners.md.
    calibration : {"held-out", "training"}, default="held-out"
        The margins that Platt's sigmoid is fitted to. Held-out ones come from five folds, as in
        LIBSVM. A label with under five rows on a side uses the training margins.
    estimator : classifier or None, default=None
        A scikit-learn classifier that gives scores, in place of ``learner``. It is calibrated the
        same way unless it has ``predict_proba``.
    prescaled : (start, stop) or None, default=None
        The last columns, if they need no scaling. The lab names those of TF-IDF here.
    random_state : int or None, default=None
        The seed. The same seed gives the same model.
    n_jobs : int or None, default=-1
        The most threads to use; -1 is all cores. It does not change the results.

    Attributes
    ----------
    modelled_ : ndarray
        The labels that vary in training. The others keep their one value.
    centres_ : list
        For each label in ``modelled_``, its own centres and then the borrowed ones.
    n_borrowed_ : ndarray
        How many each borrowed.
    notes_ : list of str
        What the user should know about this fit.

    References
    ----------
    Chen and Zhang (2019).

    Examples
    --------
    >>> from sklearn.datasets import make_multilabel_classification
    >>> from mlcore import REEL
    >>> X, Y = make_multilabel_classification(n_classes=6, random_state=0)
    >>> model = REEL(random_state=0).fit(X, Y)
    >>> model.predict_proba(X).shape
    (100, 6)
    """

    lasso_penalty: float = 1.0
    min_weight: float = 0.2
    adjust_scores: bool = False
    min_correlation: float = 0.9

    # Its labels borrow from each other.
    takes_unknown_labels = False

    def _check_options(self) -> None:
        super()._check_options()
        check_number("lasso_penalty", self.lasso_penalty, 0, above_low=True)
        check_number("min_weight", self.min_weight, 0, above_low=True)
        check_choice("adjust_scores", self.adjust_scores, (False, True))
        check_number("min_correlation", self.min_correlation, 0, 1)

    def _relate_labels(self, X: Matrix, Y: Labels) -> None:
        labels = np.arange(Y.shape[1])
        owners = np.repeat(labels, [centres.shape[0] for centres in self.centres_])
        gram, moments = np.zeros((len(owners), len(owners))), np.zeros((len(owners), len(labels)))
        for rows in gen_batches(len(Y), _ROWS_AT_ONCE):
            Z = np.hstack(parallel_map(partial(distances, X[rows]), self.centres_, self.n_jobs))
            gram += Z.T @ Z
            moments += Z.T @ Y[rows]
        weights = solve_lassos(gram, moments, owners[:, None] != labels, self.lasso_penalty)
        borrowed = abs(weights.T) >= self.min_weight
        # A feature is the distance to a centre, so to borrow one is to borrow its centre.
        everyone = stack(self.centres_)
        self.centres_ = [
            stack([own, everyone[chosen]])
            for own, chosen in zip(self.centres_, borrowed, strict=True)
        ]
        self.n_borrowed_ = borrowed.sum(axis=1)
        if self.adjust_scores:
            signed = 2.0 * Y - 1
            cosines = signed.T @ signed / len(Y)
            self.correlations_ = np.where(abs(cosines) >= self.min_correlation, cosines, 0.0)

    def _score_labels(self, X: Matrix) -> Floats:
        scores = super()._score_labels(X)
        if not self.adjust_scores:
            return scores
        mixed = scores @ self.correlations_
        sure = (abs(mixed) > self.min_correlation) | (abs(mixed) < 1 - self.min_correlation)
        return np.where(sure, mixed, scores)


def solve_lassos(gram: Floats, moments: Floats, allowed: np.ndarray, penalty: float) -> Floats:
    """Columns x targets: each minimises ||y - Z b||² + penalty · |b|₁ over its allowed columns.

    ``gram`` is ZᵀZ, and is overwritten; ``moments`` is ZᵀY. Coordinate descent crawls on columns
    as collinear as LIFT's. Here one inverse undoes that for all targets, and a pass is a single
    matrix product, for which float32 is enough.
    """
    stiffness = 2 * penalty
    gram[np.diag_indices_from(gram)] += stiffness
    inverse = linalg.inv(gram.T, overwrite_a=True, check_finite=False)
    ridge = (inverse @ moments).astype(np.float32)
    pull = np.multiply(inverse, stiffness, dtype=np.float32)
    limit = penalty / 2 / stiffness
    weights, duals = np.zeros_like(ridge), np.zeros_like(ridge)
    moving = np.arange(moments.shape[1])
    for _ in range(MAX_PASSES):
        stop_if_cancelled()
        old, dual = weights[:, moving], duals[:, moving]
        smooth = ridge[:, moving] + pull @ (old - dual)
        mixed = RELAXATION * smooth + (1 - RELAXATION) * old + dual
        new = (mixed - mixed.clip(-limit, limit)) * allowed[:, moving]
        weights[:, moving], duals[:, moving] = new, mixed - new
        moving = moving[np.maximum(abs(new - old), abs(new - smooth)).max(axis=0) > TOLERANCE]
        if not len(moving):
            break
    return weights


_REEL = (
    Parameter(
        "lasso_penalty",
        "Lasso penalty",
        "How strongly the lasso that picks other labels' features pulls its weights to zero.",
        default=1.0,
        domain=Span(0.1, 2.0, 0.1),
        sweep=(0.1, 0.2, 0.4, 0.6, 0.8, 1.0),
        symbol="λ",
    ),
    Parameter(
        "min_weight",
        "Least weight",
        "A label borrows another label's feature if the lasso gives it at least this weight.",
        default=0.2,
        domain=Span(0.02, 1.0, 0.02),
        sweep=(0.02, 0.06, 0.1, 0.2, 0.4, 0.8),
        symbol="γ",
    ),
    Parameter(
        "adjust_scores",
        "Mix correlated scores",
        "The paper's last step. It takes any two rare labels for correlated, so it is off here.",
        default=False,
        domain=(False, True),
        main=False,
    ),
    Parameter(
        "min_correlation",
        "Least correlation",
        "How closely two labels must agree for their scores to be mixed, if mixing is on.",
        default=0.9,
        domain=Span(0.5, 1.0, 0.02),
        sweep=Span(0.5, 1.0, 0.1),
        symbol="σ",
        main=False,
    ),
)


def _memory(Y: Labels, n_features: int, setting: Any) -> float:
    """LIFT's, or the lasso's matrix of all centres by all centres in both precisions."""
    sides, ratio = fewest_of_a_kind(Y), setting["cluster_ratio"]
    lasso = 12 * (2 * ratio * int(sides.sum())) ** 2
    return max(lasso, distance_bytes(len(Y), int(sides.max()), ratio))


METHOD = Method(
    "reel",
    "REEL",
    "LIFT, where each label also borrows the other labels' features that a lasso picks.",
    REEL,
    (CLUSTER_RATIO, *_REEL, *LIFT_LEARNER),
    cost=Cost(0.87, (1, 0, 0.5, 0.8), memory=_memory),
    text="dense",
    paper={"adjust_scores": True},
    order=130,
)
