"""One XGBoost classifier for each label: MLL-BCT's stage 3 with nothing added."""

from typing import Any

import numpy as np
import xgboost

from mlcore.arrays import Floats, Labels, Matrix
from mlcore.checks import check_number
from mlcore.methods.base import Cutoff, WeightedEstimator
from mlcore.methods.boosting.layout import BinnedRows, TreeLayout
from mlcore.methods.boosting.training import (
    FINAL_TREES,
    MOST_TREES,
    boost,
    can_split,
    label_seed,
    model_seed,
    unsplit_notes,
)
from mlcore.methods.declaration import Cost, Method, Parameter, Span
from mlcore.methods.unknown import frequencies
from mlcore.parallel import parallel_map
from mlcore.savable import saved_as


@saved_as("br-xgboost")
class BRXGBoost(WeightedEstimator):
    """Binary relevance with XGBoost. The defaults are those of MLL-BCT's final classifier.

    Attributes
    ----------
    boosters_ : one for each label; None where no tree could split.
    frequencies_ : each label's share of the training rows.
    """

    takes_unknown_labels = True
    cutoff = Cutoff(0.5, strict=True)

    def __init__(
        self,
        *,
        n_trees: int = 100,
        max_depth: int = 4,
        learning_rate: float = 0.1,
        random_state: Any = None,
        n_jobs: int | None = -1,
    ) -> None:
        self.n_trees = n_trees
        self.max_depth = max_depth
        self.learning_rate = learning_rate
        self.random_state = random_state
        self.n_jobs = n_jobs

    def _check_options(self) -> None:
        check_number("n_trees", self.n_trees, 1, MOST_TREES, whole=True)
        check_number("max_depth", self.max_depth, 1, 30, whole=True)
        check_number("learning_rate", self.learning_rate, 0, 1, above_low=True)

    def _fit(self, X: Matrix, Y: Labels, weights: Floats | None) -> None:
        self.layout_ = TreeLayout().fit(X)
        rows, seed = BinnedRows(self.layout_.transform(X)), model_seed(self.random_state)
        options = {**FINAL_TREES, "max_depth": self.max_depth, "learning_rate": self.learning_rate}

        def fit_label(y: Labels) -> xgboost.Booster | None:
            if not can_split(y):
                return None
            own = options | {"base_score": float(frequencies(y, weights))}
            return boost(rows.matrix(), y, self.n_trees, label_seed(seed, y), own, weights=weights)

        self.boosters_ = parallel_map(fit_label, Y.T, self.n_jobs)
        self.frequencies_ = frequencies(Y, weights)
        self.notes_ = unsplit_notes(Y)

    def predict_proba(self, X: Matrix) -> Floats:
        """Rows x labels probabilities."""
        X = self._check_rows(X)
        X = self.layout_.transform(X)
        scores = np.tile(self.frequencies_, (X.shape[0], 1))

        def score(label: int) -> None:
            booster = self.boosters_[label]
            if booster is not None:
                scores[:, label] = booster.inplace_predict(X)

        parallel_map(score, range(self.n_labels_), self.n_jobs)
        return scores


METHOD = Method(
    "br-xgboost",
    "BR-XGBoost",
    "One XGBoost classifier for each label: MLL-BCT's last stage, with no added columns.",
    BRXGBoost,
    (
        Parameter(
            "n_trees",
            "Trees per label",
            "How many boosted trees each label's classifier has.",
            default=100,
            domain=Span(10, 500, 10),
            sweep=(20, 50, 100, 200, 400),
        ),
        Parameter(
            "max_depth",
            "Tree depth",
            "The most questions that a tree asks about a row.",
            default=4,
            domain=Span(1, 10),
            sweep=(1, 2, 3, 4, 6, 8),
        ),
        Parameter(
            "learning_rate",
            "Learning rate",
            "How much of its correction each tree gets to make.",
            default=0.1,
            domain=Span(0.01, 0.5, 0.01),
            sweep=(0.02, 0.05, 0.1, 0.2, 0.4),
            main=False,
        ),
    ),
    cost=Cost(0.8, (1, 0, 0.7, 0.8), ("n_trees",)),
    text="words",
    order=100,
)
