"""The matrices that LLSF and LLSF-DL share, and their accelerated proximal descent."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from scipy import sparse
from scipy.sparse.linalg import LinearOperator, eigsh
from sklearn.linear_model import ridge_regression
from sklearn.preprocessing import normalize

from mlcore.arrays import Floats, Labels, Matrix, dense
from mlcore.parallel import stop_if_cancelled

MAX_PASSES = 100
# An exact ridge start needs a dense matrix of the smaller side of X squared: 800 MB at this size.
_LARGEST_EXACT_START = 10_000
# How many times quicker BLAS does one multiplication than a sparse product does.
_BLAS_ADVANTAGE = 8


def design_matrix(X: Matrix) -> Matrix:
    """Rows of unit length, then a column of ones."""
    ones = np.ones((X.shape[0], 1))
    if sparse.issparse(X):
        return sparse.hstack([normalize(X), ones], format="csr")
    return np.hstack([normalize(X), ones])


class Iterate(NamedTuple):
    """W, with the gradient of the smooth terms that are quadratic in it: XᵀX W + α W R."""

    weights: Floats
    curvature: Floats


class LinearProblem:
    """½‖XW − Y‖² + α/2 · tr(R WᵀW) + β|W|₁, where R is 1 less the labels' cosines."""

    def __init__(self, X: Matrix, Y: Labels, alpha: float, beta: float, rho: float) -> None:
        targets = Y.astype(float)
        n_rows, width = X.shape
        self.X, self.beta = X, beta
        self.moments = X.T @ targets
        self.label_gram = targets.T @ targets
        lengths = np.sqrt(self.label_gram.diagonal())
        self.repulsion = alpha * (1 - self.label_gram / np.outer(lengths, lengths))
        # XᵀX is formed only where a product with it is quicker than two with X.
        direct_cost = 2 * (_BLAS_ADVANTAGE * X.nnz if sparse.issparse(X) else X.size)
        self.gram = dense(X.T @ X) if width**2 <= direct_cost else None
        self.squared_norms = self._gram_norm() ** 2 + np.linalg.norm(self.repulsion, 2) ** 2
        solver = "cholesky" if min(n_rows, width) <= _LARGEST_EXACT_START else "sparse_cg"
        start = ridge_regression(X, targets, rho, solver=solver).reshape(Y.shape[1], width)
        self.start = self._iterate(np.ascontiguousarray(start.T))

    def descend(self, absolute: float = 0.0, relative: float = 0.0) -> Floats:
        """LLSF's weights. It stops when the authors' loss moves by no more than either bound."""
        lipschitz = np.sqrt(2 * self.squared_norms)
        current = old = self.start
        previous = 0.0
        for momentum in momenta():
            old, current = current, self.step(current, old, momentum, self.moments, lipschitz)
            loss = self.loss(current, self.moments) + self.label_gram.trace()
            if settled(loss, previous, absolute + relative * previous):
                break
            previous = loss
        return current.weights

    def step(
        self, current: Iterate, old: Iterate, momentum: float, moments: Floats, lipschitz: float
    ) -> Iterate:
        """One pass. The gradient is linear in W, so it is extrapolated rather than recomputed."""
        ahead = extrapolate(current.weights, old.weights, momentum)
        gradient = extrapolate(current.curvature, old.curvature, momentum) - moments
        return self._iterate(shrink(ahead - gradient / lipschitz, self.beta / lipschitz))

    def loss(self, at: Iterate, moments: Floats) -> float:
        """‖XW − T‖² − ‖T‖² + α tr(R WᵀW) + β · non-zeros, for a target T with these XᵀT."""
        smooth = np.vdot(at.weights, at.curvature) - 2 * np.vdot(at.weights, moments)
        return float(smooth + self.beta * np.count_nonzero(at.weights))

    def _iterate(self, weights: Floats) -> Iterate:
        return Iterate(weights, self._times_gram(weights) + weights @ self.repulsion)

    def _times_gram(self, weights: Floats) -> Floats:
        return self.X.T @ (self.X @ weights) if self.gram is None else self.gram @ weights

    def _gram_norm(self) -> float:
        width = self.X.shape[1]
        if width <= 100:
            return float(np.linalg.norm(self._times_gram(np.eye(width)), 2))
        operator = LinearOperator((width, width), self._times_gram, dtype=float)
        start = np.random.RandomState(0).rand(width)
        return float(eigsh(operator, k=1, v0=start, return_eigenvectors=False)[0])


def momenta() -> Iterator[float]:
    """FISTA's weight on the last move, for each pass."""
    old = t = 1.0
    for _ in range(MAX_PASSES):
        stop_if_cancelled()
        yield (old - 1) / t
        old, t = t, (1 + np.sqrt(1 + 4 * t**2)) / 2


def settled(loss: float, previous: float, tolerance: float) -> bool:
    """R is not positive definite. With a large α there is no minimum, and only loss ≤ 0 stops."""
    return loss <= 0 or abs(loss - previous) <= tolerance


def extrapolate(current: Floats, old: Floats, momentum: float) -> Floats:
    return current + momentum * (current - old)


def shrink(values: Floats, amount: float) -> Floats:
    return values - values.clip(-amount, amount)
