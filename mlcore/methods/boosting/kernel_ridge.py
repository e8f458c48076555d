"""A smooth second opinion on every label, for where trees have too few positives to go on."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy import sparse
from sklearn.kernel_approximation import Nystroem
from sklearn.linear_model import Ridge, RidgeCV
from sklearn.metrics.pairwise import rbf_kernel
from sklearn.utils import gen_batches
from sklearn.utils.sparsefuncs import mean_variance_axis

from mlcore.arrays import Floats, Labels, Matrix
from mlcore.folds import Fold
from mlcore.parallel import one_blas_thread, stop_if_cancelled
from mlcore.savable import saved_as

MOST_LANDMARKS = 2000
# Rows x landmarks: 400 MB.
_MOST_SIMILARITIES = 50_000_000
PENALTIES = np.logspace(-1.5, 1.5, 7)


def landmark_count(n_rows: int) -> int:
    return min(n_rows, MOST_LANDMARKS, _MOST_SIMILARITIES // n_rows)


@saved_as("kernel-ridge")
@dataclass(frozen=True, eq=False)
class KernelRidge:
    """Ridge regression of all labels on a row's RBF similarity to some training rows.

    While every training row is such a landmark, this is exact kernel ridge regression.
    """

    landmarks: Matrix
    gamma: float
    weights: Floats
    intercepts: Floats

    @classmethod
    def fit(
        cls, X: Matrix, Y: Labels, seed: int, kept: list[Fold] | None = None
    ) -> tuple[Self, Floats]:
        """The model, and each training row's scores from a fit that leaves that row out.

        With ``kept``, folds by group or time, the fit leaves out the row's whole fold.
        """
        variances = mean_variance_axis(X, axis=0)[1] if sparse.issparse(X) else X.var(axis=0)
        # One over the mean squared distance between two rows.
        gamma = 1 / (2 * variances.sum() or 1)
        count = landmark_count(len(Y))
        kernel = Nystroem(gamma=gamma, n_components=count, random_state=seed).fit(X)
        stop_if_cancelled()
        features = kernel.transform(X)
        stop_if_cancelled()
        ridge, left_out = _by_row(features, Y) if kept is None else _by_fold(features, Y, kept)
        weights = kernel.normalization_.T @ ridge.coef_.reshape(Y.shape[1], -1).T
        return cls(kernel.components_, gamma, weights, ridge.intercept_), left_out

    def scores(self, X: Matrix) -> Floats:
        """Rows x labels, mostly between 0 and 1."""
        with one_blas_thread:
            parts = [
                rbf_kernel(X[rows], self.landmarks, gamma=self.gamma) @ self.weights
                for rows in gen_batches(X.shape[0], MOST_LANDMARKS)
            ]
        return np.vstack(parts) + self.intercepts


def _by_row(features: Floats, Y: Labels) -> tuple[RidgeCV, Floats]:
    ridge = RidgeCV(PENALTIES, scoring="neg_mean_squared_error", store_cv_results=True)
    each = ridge.fit(features, Y).cv_results_.reshape(*Y.shape, -1)
    return ridge, each[..., ridge.alpha_ == PENALTIES][..., 0]


def _by_fold(features: Floats, Y: Labels, folds: list[Fold]) -> tuple[Ridge, Floats]:
    """A row that no fold tests gets the labels' frequencies."""
    each = np.tile(Y.mean(axis=0), (len(PENALTIES), len(Y), 1))
    for scores, penalty in zip(each, PENALTIES, strict=True):
        for train, test in folds:
            stop_if_cancelled()
            ridge = Ridge(penalty).fit(features[train], Y[train])
            scores[test] = ridge.predict(features[test]).reshape(len(test), -1)
    best = ((each - Y) ** 2).sum(axis=(1, 2)).argmin()
    return Ridge(PENALTIES[best]).fit(features, Y), each[best]
