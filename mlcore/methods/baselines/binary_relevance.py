"""Binary relevance (BR)."""

from typing import Any, Self

import numpy as np

from mlcore.arrays import Floats, Matrix
from mlcore.features.scaling import FeatureScaler
from mlcore.methods.baselines.per_label import PerLabelEstimator
from mlcore.methods.declaration import Cost, Method
from mlcore.methods.learners.svm import SVMTrainer
from mlcore.parallel import one_blas_thread, parallel_map
from mlcore.savable import saved_as


@saved_as("br")
class BinaryRelevance(PerLabelEstimator):
    """One binary classifier for each label, which knows nothing of the other labels.

    Parameters
    ----------
    estimator : any scikit-learn classifier; None is a linear SVM with C = 1. If it offers
        ``predict_proba`` so does this model; otherwise it offers ``decision_function``.
    """

    def fit(self, X: Matrix, Y: Any) -> Self:
        X, Y = self._check_training(X, Y)
        self.scaler_ = FeatureScaler().fit(X)
        X = self.scaler_.transform(X)
        with one_blas_thread:
            svms = SVMTrainer(X) if self.estimator is None else None
            self.models_ = parallel_map(lambda y: self._fit_label(X, y, svms), Y.T, self.n_jobs)
        self.notes_ = svms.notes if svms else []
        return self

    def _scores(self, X: Matrix) -> Floats:
        X = self._check_rows(X)
        X = self.scaler_.transform(X)
        with one_blas_thread:
            return np.column_stack([self._score_label(model, X) for model in self.models_])


METHOD = Method(
    "br",
    "BR",
    "Binary relevance: one linear SVM for each label, blind to the other labels.",
    BinaryRelevance,
    cost=Cost(0.11, (1.5, 0, 0.3, 0.8)),
    order=30,
)
