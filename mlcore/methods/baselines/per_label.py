"""What binary relevance and the classifier chain share: one binary model for each label."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import Any

import numpy as np
from sklearn.utils.metaestimators import available_if

from mlcore.arrays import Floats, Integers, Labels, Matrix
from mlcore.methods.base import Cutoff, MultiLabelEstimator
from mlcore.methods.learners.base_learner import fit_clone
from mlcore.methods.learners.svm import SVMTrainer
from mlcore.savable import saved_as

# Far outside an SVM's margin of 1, so a label that training never saw ranks below the others.
_CERTAIN_MARGIN = 10.0


@saved_as("hyperplane")
@dataclass
class Hyperplane:
    weights: Floats
    intercept: float

    def decision_function(self, X: Matrix) -> Floats:
        return X @ self.weights + self.intercept


class PerLabelEstimator(MultiLabelEstimator, ABC):
    """Scores are margins, or probabilities where the wrapped learner has those."""

    def __init__(self, *, estimator: Any = None, n_jobs: int | None = -1) -> None:
        self.estimator = estimator
        self.n_jobs = n_jobs

    @abstractmethod
    def _scores(self, X: Matrix) -> Floats: ...

    @property
    def _probabilistic(self) -> bool:
        return hasattr(self.estimator, "predict_proba")

    def _fit_label(self, X: Matrix, target: Integers, svms: SVMTrainer | None) -> Any:
        """A binary model, or just the score of a label that is constant in training."""
        if target.min() == target.max():
            present = float(target[0])
            return present if self._probabilistic else _CERTAIN_MARGIN * (2 * present - 1)
        if svms:
            return Hyperplane(*svms.fit_binary(target))
        return fit_clone(self.estimator, X, target)

    def _score_label(self, model: Any, X: Matrix) -> Floats:
        if isinstance(model, float):
            return np.full(X.shape[0], model)
        return model.predict_proba(X)[:, 1] if self._probabilistic else model.decision_function(X)

    def _says_yes(self, scores: Floats) -> Labels:
        return self.cutoff.apply(scores)

    @available_if(lambda self: not self._probabilistic)
    def decision_function(self, X: Matrix) -> Floats:
        """Rows x labels margins: 0 or more is a yes."""
        return self._scores(X)

    @available_if(lambda self: self._probabilistic)
    def predict_proba(self, X: Matrix) -> Floats:
        """Rows x labels probabilities: 0.5 or more is a yes."""
        return self._scores(X)

    @property
    def cutoff(self) -> Cutoff:
        return Cutoff(0.5 if self._probabilistic else 0.0)
