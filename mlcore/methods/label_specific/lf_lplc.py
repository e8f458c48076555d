"""A reconstruction of LF-LPLC."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np

from mlcore.arrays import Floats, Integers, Labels, Matrix
from mlcore.checks import check_number
from mlcore.methods.declaration import Cost, Method, Parameter, Span
from mlcore.methods.label_specific.lift import CLUSTER_RATIO, LIFT, LIFT_LEARNER, distance_bytes
from mlcore.methods.label_specific.prototypes import distances
from mlcore.methods.learners.neighbours import nearest_rows
from mlcore.savable import saved_as


@saved_as("lf-lplc")
@dataclass(kw_only=True, eq=False, repr=False)
class LFLPLC(LIFT):
    """A reconstruction of LF-LPLC: LIFT, with positive rows borrowed from correlated labels.

    Only the paper's abstract and an outline were available. Every formula and default here is a
    guess, so its results are not those of the authors' method.
    docs/explanation/rivals.md gives the steps.

    Like LIFT's, its memory grows with the square of the rows, as the centres are a share of them.

    Parameters
    ----------
    cluster_ratio : float, default=0.1
        r. Each side gets r times the rows of the smaller side as centres, rounded up.
    n_neighbors : int, default=10
        k. It is cut to one less than the training rows.
    min_share : float, default=0.8
        τ. A row with two labels is lent from one to the other if at least this share of its
        neighbours has both too.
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
    borrowed_ : list
        For each label in ``modelled_``, the (training row, lending label) pairs taken.
    notes_ : list of str
        What the user should know about this fit.

    References
    ----------
    Weng, Lin, Wu, Li and Kang (2018).

    Examples
    --------
    >>> from sklearn.datasets import make_multilabel_classification
    >>> from mlcore import LFLPLC
    >>> X, Y = make_multilabel_classification(n_classes=6, random_state=0)
    >>> model = LFLPLC(random_state=0).fit(X, Y)
    >>> model.predict_proba(X).shape
    (100, 6)
    """

    n_neighbors: int = 10
    min_share: float = 0.8

    # Its labels borrow from each other.
    takes_unknown_labels = False

    def _check_options(self) -> None:
        super()._check_options()
        check_number("n_neighbors", self.n_neighbors, 1, whole=True)
        check_number("min_share", self.min_share, 0, 1, above_low=True)

    def _sides(
        self, Y: Labels, label: int, random: np.random.RandomState
    ) -> tuple[Integers, Integers]:
        """Resampled to the labels' mean sizes, so that every label gets as many centres."""
        n_positive = math.ceil(Y.sum() / Y.shape[1])
        positives, negatives = super()._sides(Y, label, random)
        return (
            _resample(positives, n_positive, random),
            _resample(negatives, len(Y) - n_positive, random),
        )

    def _relate_labels(self, X: Matrix, Y: Labels) -> None:
        k = min(self.n_neighbors, len(Y) - 1)
        if k < self.n_neighbors:
            self.notes_.append(f"k was cut to {k}, one less than the training rows.")
        neighbours, present = nearest_rows(X, None, k, self.n_jobs), Y.astype(bool)
        self.borrowed_ = []
        for label, column in enumerate(present.T):
            rows = np.flatnonzero(column)
            around = present[neighbours[rows]]
            shares = (around & around[:, :, [label]]).mean(axis=1) * present[rows]
            shares[:, label] = 0
            places, lenders = np.nonzero(shares >= self.min_share)
            room = max(0, len(Y) - 2 * len(rows))
            best = np.argsort(-shares[places, lenders], kind="stable")[:room]
            self.borrowed_.append(np.column_stack([rows[places[best]], lenders[best]]))

    def _training_set(self, X: Matrix, Y: Labels, label: int) -> tuple[Floats, Integers]:
        """A borrowed row has this label too, and comes again as its lender's features see it."""
        features, own = super()._training_set(X, Y, label)
        rows, lenders = self.borrowed_[label].T
        extra = [
            distances(X[rows[lenders == lender]], self.centres_[lender])
            for lender in np.unique(lenders)
        ]
        return np.vstack([features, *extra]), np.append(own, rows[lenders.argsort(kind="stable")])


def _resample(rows: Integers, size: int, random: np.random.RandomState) -> Integers:
    if len(rows) >= size:
        return random.choice(rows, size, replace=False)
    return np.append(rows, random.choice(rows, size - len(rows)))


_LF_LPLC = (
    Parameter(
        "n_neighbors",
        "Neighbours",
        "How many of a row's nearest rows say whether two labels go together there.",
        default=10,
        domain=Span(1, 30),
        sweep=(3, 5, 10, 15, 20),
        symbol="k",
    ),
    Parameter(
        "min_share",
        "Least share",
        "One label lends a row to another if at least this share of its neighbours has both.",
        default=0.8,
        domain=Span(0.1, 1.0, 0.1),
        sweep=Span(0.4, 1.0, 0.1),
        symbol="τ",
    ),
)


def _memory(Y: Labels, n_features: int, setting: Any) -> float:
    positives = int((Y == 1).sum()) / Y.shape[1]
    return distance_bytes(len(Y), min(positives, len(Y) - positives), setting["cluster_ratio"])


METHOD = Method(
    "lf-lplc",
    "LF-LPLC (reconstruction)",
    "Our reconstruction from the abstract: LIFT, with rows borrowed from correlated labels.",
    LFLPLC,
    (CLUSTER_RATIO, *_LF_LPLC, *LIFT_LEARNER),
    cost=Cost(0.43, (1.1, 0, 0.5, 0.9), memory=_memory),
    text="dense",
    order=160,
)
