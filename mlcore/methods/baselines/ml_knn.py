"""ML-kNN."""

from collections.abc import Iterator, Sequence
from typing import Self

import numpy as np
from scipy import sparse

from mlcore.arrays import Floats, Integers, Labels, Matrix, dense
from mlcore.checks import check_number
from mlcore.folds import Blocks
from mlcore.methods.base import MultiLabelEstimator
from mlcore.methods.declaration import Cost, Method, Parameter, Span
from mlcore.methods.learners.neighbours import nearest_rows
from mlcore.savable import saved_as


@saved_as("ml-knn")
class MLkNN(MultiLabelEstimator):
    """Bayes' rule, label by label, on how many of a row's nearest neighbours have the label.

    The distance is Mulan's: features are min-max scaled, and a mismatch in a one-hot nominal counts
    once. Of equally near rows, the earlier is taken.

    Parameters
    ----------
    n_neighbors : int, default=10
        k. It is cut to one less than the training rows.
    smoothing : float, default=1.0
        s, added to every count.
    prescaled : (start, stop) or None, default=None
        The last columns, if they need no scaling. The lab names those of TF-IDF here.
    n_jobs : int or None, default=-1
        The most threads to use; -1 is all cores. It does not change the results.

    Attributes
    ----------
    posterior_ : ndarray
        (k + 1) x labels: the label's probability when 0, 1, ..., k neighbours have it.
    notes_ : list of str
        What the user should know about this fit.

    References
    ----------
    Zhang and Zhou (2007).

    Examples
    --------
    >>> from sklearn.datasets import make_multilabel_classification
    >>> from mlcore import MLkNN
    >>> X, Y = make_multilabel_classification(n_classes=6, random_state=0)
    >>> model = MLkNN(n_neighbors=5).fit(X, Y)
    >>> model.predict_proba(X).shape
    (100, 6)
    """

    def __init__(
        self,
        *,
        n_neighbors: int = 10,
        smoothing: float = 1.0,
        prescaled: tuple[int, int] | None = None,
        n_jobs: int | None = -1,
    ) -> None:
        self.n_neighbors = n_neighbors
        self.smoothing = smoothing
        self.prescaled = prescaled
        self.n_jobs = n_jobs

    def _fit(self, X: Matrix, Y: Labels, weights: Floats | None) -> None:
        self._store(X, Y)
        self._learn(self._nearest(None, self._checked_k(len(self.labels_))))

    def predict_proba(self, X: Matrix) -> Floats:
        """Rows x labels posterior probabilities."""
        X = self._weighted(self._scaled_rows(X))
        return self._scores(self._nearest(X, len(self.posterior_) - 1))

    @classmethod
    def score_variants(
        cls,
        models: Sequence[Self],
        X: Matrix,
        Y: Labels,
        X_test: Matrix,
        blocks: Blocks | None = None,
    ) -> Iterator[tuple[int, Floats]]:
        """One search for the largest k serves every setting."""
        first = models[0]
        given = first._check_training(X, Y)
        first._store(given.X, given.Y)
        sizes = [model._checked_k(len(first.labels_)) for model in models]
        training = first._nearest(None, max(sizes))
        test = first._nearest(first._weighted(first._scaled_rows(X_test)), max(sizes))
        for position, (model, k) in enumerate(zip(models, sizes, strict=True)):
            model.labels_, model.notes_ = first.labels_, given.notes + model.notes_
            model._learn(training[:, :k])
            yield position, model._scores(test[:, :k])

    def _checked_k(self, n_rows: int) -> int:
        check_number("n_neighbors", self.n_neighbors, 1, whole=True)
        check_number("smoothing", self.smoothing, 0, above_low=True)
        k = min(self.n_neighbors, n_rows - 1)
        cut = f"k was cut from {self.n_neighbors} to {k}, one less than the training rows."
        self.notes_ = [cut] if k < self.n_neighbors else []
        return k

    def _store(self, X: Matrix, Y: Labels) -> None:
        scaled = self._fit_scaler(X)
        # Two one-hot columns change when one nominal value does.
        self.column_weights_ = np.where(one_hot_columns(X), 0.5**0.5, 1.0)[self.scaler_.columns_]
        self.rows_ = self._weighted(scaled)
        self.labels_ = Y.astype(np.int8)

    def _weighted(self, scaled: Matrix) -> Matrix:
        return scaled @ sparse.diags(self.column_weights_, format="csr")

    def _nearest(self, X: Matrix | None, k: int) -> Integers:
        """Rows x k training rows, nearest first. None asks for each training row's *other* rows."""
        return nearest_rows(self.rows_, X, k, self.n_jobs)

    def _counts(self, neighbours: Integers) -> Integers:
        counts = np.zeros((len(neighbours), self.labels_.shape[1]), dtype=np.intp)
        for column in neighbours.T:
            counts += self.labels_[column]
        return counts

    def _learn(self, neighbours: Integers) -> None:
        Y, s, k = self.labels_, self.smoothing, neighbours.shape[1]
        seen = np.zeros((2, k + 1, Y.shape[1]))
        np.add.at(seen, (Y, self._counts(neighbours), np.arange(Y.shape[1])), 1)
        rows = seen.sum(axis=1, keepdims=True)
        absent, present = (s + rows) / (2 * s + len(Y)) * (s + seen) / (s * (k + 1) + rows)
        self.posterior_ = present / (present + absent)

    def _scores(self, neighbours: Integers) -> Floats:
        return np.take_along_axis(self.posterior_, self._counts(neighbours), axis=0)


def one_hot_columns(X: Matrix) -> np.ndarray:
    """Marks each run of three or more 0/1 columns in which every row has exactly one 1."""
    ones, filled = (dense(cells.sum(axis=0)).ravel() for cells in (X == 1, X != 0))
    n_rows = X.shape[0]
    totals = np.concatenate([[0], np.where(ones == filled, ones, n_rows + 1).cumsum()])
    stops = np.searchsorted(totals, totals + n_rows, side="right") - 1
    marked = np.zeros(X.shape[1], dtype=bool)
    for start in np.flatnonzero(totals[stops] == totals + n_rows):
        run = slice(start, stops[start])
        is_new = run.stop - start >= 3 and not marked[run][ones[run] > 0].any()
        if is_new and (X[:, run].sum(axis=1) == 1).all():
            marked[run] = True
    return marked


METHOD = Method(
    "ml-knn",
    "ML-kNN",
    "Bayes' rule on how many of a row's nearest neighbours have each label.",
    MLkNN,
    (
        Parameter(
            "n_neighbors",
            "Neighbours",
            "How many of the nearest training rows are counted.",
            default=10,
            domain=Span(1, 50),
            sweep=Span(2, 20, 2),
            symbol="k",
        ),
        Parameter(
            "smoothing",
            "Smoothing",
            "Added to every count, so that what training never saw is not impossible.",
            default=1.0,
            domain=Span(0.25, 4.0, 0.25),
            symbol="s",
            main=False,
        ),
    ),
    cost=Cost(0.038, (1.1, 0.2, 0, 0.1)),
    order=60,
)
