"""Fitted SVMs. A multi-class one's ``predict`` gives a class index for each row."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cache

import numpy as np
from scipy import sparse
from sklearn.utils import gen_batches
from sklearn.utils.extmath import safe_sparse_dot

from mlcore.arrays import Floats, Integers, Matrix
from mlcore.methods.learners.libsvm import Solution
from mlcore.parallel import stop_if_cancelled
from mlcore.savable import saved_as

# With thousands of classes, the margins of this many rows still fit in the processor's cache.
_ROWS_AT_ONCE = 128
# Rows x classes: 16 MB, however many classes there are.
_MARGINS_AT_ONCE = 2_000_000


@saved_as("hyperplane")
@dataclass
class Hyperplane:
    weights: Floats
    intercept: float

    def decision_function(self, X: Matrix) -> Floats:
        return X @ self.weights + self.intercept


@saved_as("svm-one-class")
@dataclass
class OneClass:
    """Stands in where training saw a single class, which an SVM refuses."""

    def predict(self, X: Matrix) -> Integers:
        return np.zeros(X.shape[0], dtype=np.intp)


@saved_as("svm-pair-weights")
@dataclass
class PairWeights:
    """One-vs-one SVMs folded into a features x pairs matrix, so that one product predicts."""

    n_classes: int
    weights: Floats
    intercepts: Floats

    def predict(self, X: Matrix) -> Integers:
        first_wins = X @ self.weights + self.intercepts > 0
        # Class c starts with the votes of the c pairs in which it is second.
        return (first_wins @ _vote_changes(self.n_classes) + np.arange(self.n_classes)).argmax(1)

    def class_margins(self, X: Matrix) -> Floats:
        """Classes x rows: each class's margin against its strongest rival."""
        ends = np.arange(self.n_classes - 1, 1, -1).cumsum()
        margins = np.split((X @ self.weights + self.intercepts).T, ends)
        return _least_margins(margins, self.n_classes, X.shape[0])


@saved_as("svm-pair-support")
@dataclass
class PairSupport:
    """One-vs-one SVMs kept as support vectors, where the pairs are too many for weights."""

    training_rows: Matrix
    solution: Solution

    def predict(self, X: Matrix) -> Integers:
        vectors = self.training_rows[self.solution.support]
        return np.concatenate(
            [
                self._winners(self._margins(inner_products(vectors, X[rows])), X[rows].shape[0])
                for rows in gen_batches(X.shape[0], _ROWS_AT_ONCE)
            ]
        )

    def class_margins(self, X: Matrix) -> Floats:
        """Classes x rows: each class's margin against its strongest rival."""
        kernel = inner_products(self.training_rows[self.solution.support], X)
        return _least_margins(self._margins(kernel), len(self.solution.n_support), X.shape[0])

    def _margins(self, kernel: Floats) -> Iterator[Floats]:
        """For each class in turn, later classes x rows: its margins against them."""
        _, n_support, coefficients, intercepts = self.solution
        bounds = np.concatenate([[0], n_support.cumsum()], dtype=np.int32)
        vectors = np.arange(bounds[-1], dtype=np.int32)
        for first in range(len(n_support) - 1):
            start, stop = bounds[first : first + 2]
            later = sparse.csr_array(
                (coefficients[first, stop:], vectors[stop:], bounds[first + 1 :] - stop),
                shape=(len(n_support) - first - 1, len(vectors)),
            )
            margins = later @ kernel
            margins += np.dot(coefficients[first:, start:stop], kernel[start:stop])
            margins += intercepts[: len(margins), None]
            intercepts = intercepts[len(margins) :]
            yield margins

    def _winners(self, margins: Iterable[Floats], n_rows: int) -> Integers:
        votes = np.zeros((len(self.solution.n_support), n_rows), dtype=np.int16)
        for first, against_later in enumerate(margins):
            stop_if_cancelled()
            lost = against_later <= 0
            votes[first + 1 :] += lost
            votes[first] += len(lost) - lost.sum(axis=0, dtype=np.int16)
        return votes.argmax(axis=0)


@saved_as("svm-class-weights")
@dataclass
class ClassWeights:
    """One-vs-rest SVMs as a features x classes matrix."""

    weights: Floats
    intercepts: Floats

    @classmethod
    def of(cls, planes: list[Hyperplane]) -> "ClassWeights":
        weights = np.column_stack([plane.weights for plane in planes])
        return cls(weights, np.array([plane.intercept for plane in planes]))

    def predict(self, X: Matrix) -> Integers:
        return np.concatenate(
            [
                (X[rows] @ self.weights + self.intercepts).argmax(axis=1)
                for rows in gen_batches(
                    X.shape[0], max(1, _MARGINS_AT_ONCE // len(self.intercepts))
                )
            ]
        )

    def class_margins(self, X: Matrix) -> Floats:
        """Classes x rows: each class's margin against the rest."""
        return (X @ self.weights + self.intercepts).T


def _least_margins(margins: Iterable[Floats], n_classes: int, n_rows: int) -> Floats:
    least = np.full((n_classes, n_rows), np.inf)
    for first, against_later in enumerate(margins):
        stop_if_cancelled()
        least[first] = np.minimum(least[first], against_later.min(axis=0))
        least[first + 1 :] = np.minimum(least[first + 1 :], -against_later)
    return least


def inner_products(A: Matrix, B: Matrix) -> Floats:
    """The linear kernel of A's rows with B's, dense."""
    return np.ascontiguousarray(safe_sparse_dot(A, B.T, dense_output=True))


def pair_coefficients(solution: Solution, n_rows: int) -> Floats:
    """Training rows x pairs: how much of each row goes into each pair's weights."""
    n_classes = len(solution.n_support)
    pairs = _pairs_of_class(n_classes).repeat(solution.n_support, axis=0)
    coefficients = np.zeros((n_rows, len(solution.intercepts)))
    coefficients[solution.support[:, None], pairs] = solution.coefficients.T
    return coefficients


@cache
def _vote_changes(n_classes: int) -> Floats:
    """Pairs x classes: +1 for a pair's first class and -1 for its second."""
    first, second = np.triu_indices(n_classes, 1)
    identity = np.eye(n_classes, dtype=np.float32)
    return identity[first] - identity[second]


@cache
def _pairs_of_class(n_classes: int) -> Integers:
    """Classes x (classes - 1): the pairs that each class plays in."""
    return _vote_changes(n_classes).T.nonzero()[1].reshape(n_classes, -1)
