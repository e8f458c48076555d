"""Ridge regression of the labels, for few rows with many columns, such as a few hundred texts."""

from itertools import product
from typing import Any

import numpy as np
from scipy import linalg, sparse
from sklearn.preprocessing import KernelCenterer

from mlcore.arrays import Floats, Labels, Matrix, dense
from mlcore.methods.base import MultiLabelEstimator
from mlcore.methods.declaration import Cost, Cutoff, Method
from mlcore.methods.unknown import frequencies
from mlcore.parallel import one_blas_thread, stop_if_cancelled
from mlcore.savable import saved_as

PENALTIES = (0.5, 1.0, 2.0, 4.0, 8.0, 16.0)
# Beside text, the other columns count for little or in full.
_OTHER_COLUMNS = (0.05, 1.0)
_MOST_ROWS_TO_CHOOSE = 1000


@saved_as("label-ridge")
class LabelRidge(MultiLabelEstimator):
    """Kernel ridge regression with a linear kernel. Exact leave-one-out errors set its penalty.

    It keeps a weight for each column, and no training row.

    Parameters
    ----------
    hinted : bool
        The last columns of ``X`` are a first guess at each label, such as how near a text is to
        the label's name. The regression then learns only what they get wrong, and leave-one-out
        errors say how far to trust them.
    """

    takes_unknown_labels = True
    cutoff = Cutoff(0.0, strict=True)

    def __init__(self, *, hinted: bool = False, prescaled: tuple[int, int] | None = None) -> None:
        self.hinted = hinted
        self.prescaled = prescaled

    def _fit(self, X: Matrix, Y: Labels, weights: Floats | None) -> None:
        hints = self._hints(X)
        X = self._fit_scaler(X)
        columns = self.scaler_.columns_
        is_used = columns < self.n_features_in_ - (self.n_labels_ if self.hinted else 0)
        is_text = is_used & (columns >= (self.prescaled or [np.inf])[0])
        is_other = is_used & ~is_text
        text, other = _kernel(X[:, is_text]), _kernel(X[:, is_other])
        shares = _OTHER_COLUMNS if is_text.any() and is_other.any() else (1.0,)
        share, self.penalty_, self.hint_weight_ = _choose(text, other, shares, Y, hints)

        kernel, targets = text + share * other, Y - self.hint_weight_ * hints
        duals, self.intercepts_ = np.zeros(Y.shape), np.zeros(self.n_labels_)
        patterns, pattern_of = np.unique(~np.isnan(Y), axis=1, return_inverse=True)
        for number in np.flatnonzero(patterns.any(axis=0)):
            stop_if_cancelled()
            known, labels = patterns[:, number], pattern_of == number
            own, wanted = kernel[np.ix_(known, known)], targets[np.ix_(known, labels)]
            system = KernelCenterer().fit_transform(own) + self.penalty_ * np.eye(len(own))
            dual = linalg.solve(system, wanted - wanted.mean(axis=0), assume_a="pos")
            duals[np.ix_(known, labels)] = dual
            self.intercepts_[labels] = (wanted - own @ dual).mean(axis=0)
        self.weights_ = (X.T @ duals) * (is_text + share * is_other)[:, None]

    def decision_function(self, X: Matrix) -> Floats:
        """Rows x labels: the estimate of each 0/1 label, less one half."""
        X = self._check_rows(X)
        with one_blas_thread:
            learned = self.scaler_.transform(X) @ self.weights_ + self.intercepts_
        return learned + self.hint_weight_ * self._hints(X) - 0.5

    def _hints(self, X: Matrix) -> Floats:
        if self.hinted:
            return dense(X[:, -self.n_labels_ :])
        return np.zeros((X.shape[0], self.n_labels_))


def _kernel(X: Matrix) -> Floats:
    """Rows x rows products. Well-filled columns are many times quicker as a dense array."""
    if not sparse.issparse(X):
        return X @ X.T
    is_filled = X.getnnz(axis=0) > X.shape[0] / 10
    filled, rest = dense(X[:, is_filled]), X[:, ~is_filled]
    return filled @ filled.T + dense(rest @ rest.T)


def _choose(
    text: Floats, other: Floats, shares: tuple[float, ...], Y: Labels, hints: Floats
) -> tuple[float, float, float]:
    """The other columns' share, the penalty and the hints' weight that err least when left out."""
    rows = np.arange(0, len(Y), 1 + len(Y) // _MOST_ROWS_TO_CHOOSE)
    both = np.stack([np.where(np.isnan(Y), frequencies(Y), Y), hints])[:, rows]
    both = both - both.mean(axis=1, keepdims=True)
    # The constant stands for an intercept, which is hardly penalised.
    kernels = {share: (text + share * other)[np.ix_(rows, rows)] + 100 for share in shares}
    spectra = {share: linalg.eigh(kernel) for share, kernel in kernels.items()}
    tried = []
    for share, penalty in product(shares, PENALTIES):
        values, vectors = spectra[share]
        shrunk = vectors / (values + penalty)
        # Leave-one-out errors are linear in the target, so the best weight has a closed form.
        errors, hint_errors = shrunk @ (vectors.T @ both) / (shrunk * vectors).sum(axis=1)[:, None]
        weight = max(0.0, (errors * hint_errors).sum() / ((hint_errors**2).sum() or 1))
        tried.append((((errors - weight * hint_errors) ** 2).sum(), share, penalty, weight))
    return min(tried)[1:]


def _memory(Y: Labels, n_features: int, setting: Any) -> float:
    """Four matrices of rows x rows."""
    return 32 * len(Y) ** 2


METHOD = Method(
    "kernel-ridge",
    "Kernel ridge",
    "A linear regression for each label that sets its own penalty: quick and strong on few texts.",
    LabelRidge,
    cost=Cost(0.3, (2, 0, 0.2, 0), memory=_memory),
    order=115,
    takes_hints=True,
)
