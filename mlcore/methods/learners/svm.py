"""Many linear SVMs on the same rows, with Weka's defaults: one-vs-one, and C = 1 unless told."""

from collections.abc import Iterator
from functools import cached_property
from itertools import islice
from typing import Any

import numpy as np
from scipy import sparse
from sklearn.svm import LinearSVC

from mlcore.arrays import Floats, Integers, Labels, Matrix, dense
from mlcore.methods.learners import libsvm
from mlcore.methods.learners.newton import NewtonSolver
from mlcore.methods.learners.svm_models import (
    ClassWeights,
    Hyperplane,
    PairSupport,
    PairWeights,
    inner_products,
    pair_coefficients,
)
from mlcore.parallel import parallel_map

# The Gram matrix takes 200 MB here. It and libsvm's time grow with the square of the rows.
MAX_GRAM_ROWS = 5000
# Newton's method keeps a features x features matrix, and needs its rows dense.
_MAX_NEWTON_FEATURES = 512
_MIN_NEWTON_DENSITY = 0.1
_MAX_DISTINCT_SHARE = 0.9
# Pairs are folded into weights up to this many classes and this many weights.
_MAX_FOLDED_CLASSES = 32
_MAX_FOLDED_WEIGHTS = 1_000_000


class SVMTrainer:
    """Fits SVMs to any targets for the scaled rows ``X``. Threads may share one.

    Up to ``MAX_GRAM_ROWS`` rows, libsvm solves them all on one Gram matrix, which is computed
    here unless it is given. Past that, a solver takes over whose time is linear in the rows.
    """

    def __init__(
        self,
        X: Matrix,
        weights: Floats | None = None,
        gram: Floats | None = None,
        cost: float = 1.0,
    ) -> None:
        self.X, self.row_weights, self.cost = X, weights, float(cost)
        self._columns = X.T
        if gram is None and X.shape[0] <= MAX_GRAM_ROWS:
            gram = inner_products(X, X)
        self.gram = gram
        by_newton = gram is None and weights is None and _suits_newton(X)
        self._newton = NewtonSolver(dense(X), cost) if by_newton else None

    def take(self, rows: Integers) -> "SVMTrainer":
        """The trainer for some of the rows, with its part of the Gram matrix."""
        weights = None if self.row_weights is None else self.row_weights[rows]
        gram = None if self.gram is None else self.gram[np.ix_(rows, rows)]
        return SVMTrainer(self.X[rows], weights, gram, self.cost)

    @property
    def notes(self) -> list[str]:
        if self.gram is not None:
            return []
        return [
            f"With more than {MAX_GRAM_ROWS:,} training rows the SVMs use a linear solver "
            "(squared hinge loss, one class against the rest), so results differ a little "
            "from the exact solver's."
        ]

    def fit_binary(self, positive: Integers) -> Hyperplane:
        """The SVM for a 0/1 target that has both values. Yes is a margin >= 0."""
        if self._newton:
            return Hyperplane(*self._newton.fit(positive))
        if self.gram is None:
            # The dual solver draws on one random stream for the whole process; this one on none.
            svm = LinearSVC(C=self.cost, dual=False, random_state=0)
            svm.fit(self.X, positive, self.row_weights)
            return Hyperplane(svm.coef_[0], svm.intercept_[0])
        solution = libsvm.solve(self.gram, positive, self.row_weights, self.cost)
        return Hyperplane(-self._weights(solution)[:, 0], -solution.intercepts[0])

    def fit_classes(self, targets: list[Integers], n_jobs: int | None) -> list[Any]:
        """A model for each target: two or more classes, numbered from 0 and all present."""
        gram = self.gram
        if gram is None:
            return self._one_against_the_rest(targets, n_jobs)
        # The threads run libsvm and nothing else. Small NumPy calls would fight over the GIL.
        problems = zip(targets, self._merged_weights(targets), strict=True)
        solutions = parallel_map(
            lambda problem: libsvm.solve(gram, *problem, self.cost), problems, n_jobs
        )
        return [self._folded(solution) for solution in solutions]

    def _one_against_the_rest(self, targets: list[Integers], n_jobs: int | None) -> list[Any]:
        counts = [int(classes.max()) + 1 for classes in targets]
        tasks = [(c, one) for c, n in zip(targets, counts, strict=True) for one in range(n)]
        fits = iter(parallel_map(lambda task: self.fit_binary(task[0] == task[1]), tasks, n_jobs))
        return [ClassWeights.of(list(islice(fits, count))) for count in counts]

    def _merged_weights(self, targets: list[Integers]) -> Iterator[Floats | None]:
        """Equal rows of one class pose the same problem as one row with their number as weight."""
        n_rows = self.X.shape[0]
        twins = self._first_twins
        for classes in targets:
            if twins is None:
                yield self.row_weights
            else:
                stand_ins = np.where(classes == classes[twins], twins, np.arange(n_rows))
                yield np.bincount(stand_ins, self.row_weights, n_rows).astype(np.float64)

    @cached_property
    def _first_twins(self) -> Integers | None:
        """For each row, the first row equal to it. None if too few repeat to be worth merging."""
        gram: Any = self.gram
        lengths = gram.diagonal()
        most = _MAX_DISTINCT_SHARE * len(gram)
        if len(np.unique(lengths)) > most:
            return None
        twins = ((gram == lengths) & (gram == lengths[:, None])).argmax(axis=1)
        return twins if len(np.unique(twins)) <= most else None

    def _folded(self, solution: libsvm.Solution) -> PairWeights | PairSupport:
        n_classes = len(solution.n_support)
        n_weights = len(solution.intercepts) * self.X.shape[1]
        if n_classes > _MAX_FOLDED_CLASSES or n_weights > _MAX_FOLDED_WEIGHTS:
            return PairSupport(self.X, solution)
        return PairWeights(n_classes, self._weights(solution), solution.intercepts)

    def _weights(self, solution: libsvm.Solution) -> Floats:
        return self._columns @ pair_coefficients(solution, self.X.shape[0])


def _suits_newton(X: Matrix) -> bool:
    density = X.nnz / np.prod(X.shape) if sparse.issparse(X) else 1.0
    return X.shape[1] <= _MAX_NEWTON_FEATURES and density >= _MIN_NEWTON_DENSITY


def svm_bytes(Y: Labels, n_features: int, setting: object) -> float:
    """The Gram matrix, where there is one."""
    return 8.0 * len(Y) ** 2 if len(Y) <= MAX_GRAM_ROWS else 0.0


def solver_seconds(X: Matrix, n_rows: int, n_svms: float) -> float | None:
    """Roughly, for so many of the rows. None where libsvm solves them."""
    if n_rows <= MAX_GRAM_ROWS:
        return None
    values = n_svms * X.size * n_rows / X.shape[0]
    # Newton's rate is from generated rows, and liblinear's from bibtex and arts1.
    return values * (3e-8 if _suits_newton(X) else 1e-9 * X.shape[1] ** 0.8)


def per_label_seconds(X: Matrix, Y: Labels, n_rows: int, setting: Any) -> float | None:
    return solver_seconds(X, n_rows, Y.shape[1])


def labelsets_seconds(X: Matrix, Y: Labels, n_rows: int, setting: Any) -> float | None:
    """Labels are mostly rare, so a labelset has few of its possible classes."""
    return solver_seconds(X, n_rows, 2 * setting["labelset_size"] * setting["n_models"])
