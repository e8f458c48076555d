"""What binary relevance, the chains and HOMER share: a binary model for each label."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import Any

import numpy as np
from sklearn.utils.metaestimators import available_if

from mlcore.arrays import Floats, Integers, Labels, Matrix
from mlcore.methods.base import Cutoff, WeightedEstimator
from mlcore.methods.learners.choice import Trainer, WrapsLearner
from mlcore.methods.unknown import fewest_of_a_kind, known_rows, whole_if_known
from mlcore.parallel import one_blas_thread

# Far outside an SVM's margin of 1, so a label that training never saw ranks below the others.
_CERTAIN_MARGIN = 10.0


class PerLabelEstimator(WrapsLearner, WeightedEstimator, ABC):
    """Scores are margins, or probabilities where the wrapped learner has those.

    A learner with only ``predict`` gives probabilities of 0 and 1.
    """

    @abstractmethod
    def _answers(self, X: Matrix, ask: Callable[[Any, Matrix], Any]) -> Any:
        """Rows x labels: ``ask(model, its input)`` of each label, from scaled rows."""

    def _ask(self, X: Matrix, ask: Callable[[Any, Matrix], Any]) -> Any:
        X = self._scaled_rows(X)
        with one_blas_thread:
            return self._answers(X, ask)

    @property
    def _probabilistic(self) -> bool:
        if self.estimator is None:
            return self.learner != "svm"
        gives_margins = hasattr(self.estimator, "decision_function")
        return hasattr(self.estimator, "predict_proba") or not gives_margins

    def _fit_label(self, trainer: Trainer, target: Integers) -> Any:
        """A binary model of the known rows, or just the score of a label that never varies."""
        if not fewest_of_a_kind(target):
            present = float((target == 1).any())
            return present if self._probabilistic else _CERTAIN_MARGIN * (2 * present - 1)
        rows = known_rows(target)
        if len(rows) < len(target):
            trainer, target = trainer.take(rows), target[rows]
        return trainer.fit_binary(whole_if_known(target))

    def _score_label(self, model: Any, X: Matrix) -> Floats:
        if isinstance(model, float):
            return np.full(X.shape[0], model)
        if not self._probabilistic:
            return model.decision_function(X)
        if hasattr(model, "predict_proba"):
            return model.predict_proba(X)[:, 1]
        return model.predict(X).astype(np.float64)

    def _says_yes(self, model: Any, X: Matrix) -> Labels:
        if self.estimator is None or isinstance(model, float):
            return self.cutoff.apply(self._score_label(model, X))
        return model.predict(X)

    def predict(self, X: Matrix) -> Labels:
        """Rows x labels, 0/1: what each label's classifier says."""
        return self._ask(X, self._says_yes).astype(np.int64)

    @available_if(lambda self: not self._probabilistic)
    def decision_function(self, X: Matrix) -> Floats:
        """Rows x labels margins."""
        return self._ask(X, self._score_label)

    @available_if(lambda self: self._probabilistic)
    def predict_proba(self, X: Matrix) -> Floats:
        """Rows x labels probabilities."""
        return self._ask(X, self._score_label)

    @property
    def cutoff(self) -> Cutoff:
        own, probabilistic = self.estimator is None, self._probabilistic
        return Cutoff(0.5 if probabilistic else 0.0, strict=probabilistic or not own, exact=own)
