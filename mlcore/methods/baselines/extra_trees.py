"""Extremely randomised trees over all labels at once: a strong plain baseline."""

from typing import Any

import numpy as np
from sklearn.tree import ExtraTreeRegressor
from sklearn.utils import check_random_state

from mlcore.arrays import Floats, Labels, Matrix, dense
from mlcore.checks import check_number
from mlcore.methods.base import Cutoff, WeightedEstimator
from mlcore.methods.declaration import Cost, Method, Parameter, Span
from mlcore.methods.learners.forest import Forest, SlimTree, by_column
from mlcore.parallel import parallel_map
from mlcore.savable import saved_as

_MOST_DENSE_CELLS = 20_000_000


@saved_as("extra-trees")
class ExtraTrees(WeightedEstimator):
    """A forest of scikit-learn's extra trees. A score is the label's mean share in the leaves.

    For 0/1 labels a regression tree makes the splits of a Gini tree, in half the memory.
    Each split chooses among the square root of the number of features.
    """

    cutoff = Cutoff(0.5, strict=True)

    def __init__(
        self,
        *,
        n_trees: int = 200,
        min_samples_leaf: int = 1,
        random_state: Any = None,
        n_jobs: int | None = -1,
    ) -> None:
        self.n_trees = n_trees
        self.min_samples_leaf = min_samples_leaf
        self.random_state = random_state
        self.n_jobs = n_jobs

    def _check_options(self) -> None:
        check_number("n_trees", self.n_trees, 1, 10_000, whole=True)
        check_number("min_samples_leaf", self.min_samples_leaf, 1, whole=True)

    def _fit(self, X: Matrix, Y: Labels, weights: Floats | None) -> None:
        X = by_column(self._fit_scaler(X, weights))
        targets = np.ascontiguousarray(Y, dtype=np.float64)

        def grow(seed: int) -> SlimTree:
            tree = ExtraTreeRegressor(
                max_features="sqrt", min_samples_leaf=self.min_samples_leaf, random_state=seed
            )
            return SlimTree.of(tree.fit(X, targets, weights))

        seeds = check_random_state(self.random_state).randint(2**31 - 1, size=self.n_trees)
        self.trees_ = parallel_map(grow, seeds, self.n_jobs)

    def predict_proba(self, X: Matrix) -> Floats:
        """Rows x labels probabilities."""
        X = self._scaled_rows(X).astype(np.float32)
        # Looking up single cells is many times slower in a sparse matrix.
        X = dense(X) if X.shape[0] * X.shape[1] <= _MOST_DENSE_CELLS else X
        return Forest(self.trees_).predict_proba(X)


def _memory(Y: Labels, n_features: int, setting: Any) -> float:
    """A node takes 24 bytes. Labels that are easy to learn need few, so this counts few."""
    return 24 * setting["n_trees"] * len(Y) / (4 * setting["min_samples_leaf"])


METHOD = Method(
    "extra-trees",
    "Extra trees",
    "A forest of trees with random splits, each predicting all labels: a strong baseline.",
    ExtraTrees,
    (
        Parameter(
            "n_trees",
            "Trees",
            "How many trees the forest averages.",
            default=200,
            domain=Span(10, 500, 10),
            sweep=(20, 50, 100, 200, 400),
        ),
        Parameter(
            "min_samples_leaf",
            "Fewest rows in a leaf",
            "Larger leaves give smoother scores.",
            default=1,
            domain=Span(1, 20),
            sweep=(1, 2, 3, 5, 10),
        ),
    ),
    cost=Cost(2.1, (1, 0, 0, 0.4), ("n_trees",), memory=_memory),
    text="words",
    order=110,
)
