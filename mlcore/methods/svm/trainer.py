"""Many linear SVMs on the same rows, with Weka's defaults: C = 1 and one-vs-one."""

import numpy as np
from sklearn.svm import LinearSVC

from mlcore.arrays import Floats, Integers, Matrix
from mlcore.methods.svm import binding
from mlcore.methods.svm.models import (
    ClassWeights,
    PairSupport,
    PairWeights,
    inner_products,
    pair_coefficients,
)
from mlcore.parallel import parallel_map

# The Gram matrix takes 200 MB here. It and libsvm's time grow with the square of the rows.
MAX_GRAM_ROWS = 5000
# Pairs are folded into weights up to this many classes and this many weights.
_MAX_FOLDED_CLASSES = 32
_MAX_FOLDED_WEIGHTS = 1_000_000


class SVMTrainer:
    """Fits SVMs to any targets for the scaled rows ``X``. Threads may share one.

    Up to ``MAX_GRAM_ROWS`` rows, libsvm solves them all on one Gram matrix, which is computed
    here unless it is given. Past that, a solver takes over whose time is linear in the rows.
    """

    def __init__(self, X: Matrix, gram: Floats | None = None) -> None:
        self.X = X
        self._columns = X.T
        if gram is None and X.shape[0] <= MAX_GRAM_ROWS:
            gram = inner_products(X, X)
        self.gram = gram

    @property
    def notes(self) -> list[str]:
        if self.gram is not None:
            return []
        return [
            f"With more than {MAX_GRAM_ROWS:,} training rows the SVMs use a linear solver "
            "(squared hinge loss, one class against the rest), so results differ a little "
            "from the exact solver's."
        ]

    def fit_binary(self, positive: Integers) -> tuple[Floats, float]:
        """Weights and intercept for a 0/1 target that has both values. Yes is a margin >= 0."""
        if self.gram is None:
            svm = LinearSVC(dual=False, random_state=0).fit(self.X, positive)
            return svm.coef_[0], svm.intercept_[0]
        solution = binding.solve(self.gram, positive)
        return -self._weights(solution)[:, 0], -solution.intercepts[0]

    def fit_classes(
        self, classes: Integers, n_jobs: int | None = None
    ) -> PairWeights | PairSupport | ClassWeights:
        """A model for classes numbered from 0, two or more, all of them present."""
        n_classes = int(classes.max()) + 1
        if self.gram is None:
            fits = parallel_map(
                lambda one: self.fit_binary(classes == one), range(n_classes), n_jobs
            )
            weights, intercepts = zip(*fits, strict=True)
            return ClassWeights(np.column_stack(weights), np.array(intercepts))
        solution = binding.solve(self.gram, classes)
        n_weights = len(solution.intercepts) * self.X.shape[1]
        if n_classes > _MAX_FOLDED_CLASSES or n_weights > _MAX_FOLDED_WEIGHTS:
            return PairSupport(self.X, solution)
        return PairWeights(n_classes, self._weights(solution), solution.intercepts)

    def _weights(self, solution: binding.Solution) -> Floats:
        return self._columns @ pair_coefficients(solution, self.X.shape[0])
