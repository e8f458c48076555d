"""Label powerset (LP)."""

from typing import Any, Self

import numpy as np

from mlcore.arrays import Floats, Labels, Matrix
from mlcore.methods.base import MultiLabelEstimator
from mlcore.methods.powerset import PowersetTrainer
from mlcore.methods.scaling import FeatureScaler
from mlcore.parallel import one_blas_thread


class LabelPowerset(MultiLabelEstimator):
    """One multi-class model, whose classes are the combinations of labels seen in training.

    Parameters
    ----------
    estimator : any scikit-learn classifier; None is a linear one-vs-one SVM with C = 1.

    Attributes
    ----------
    combinations_ : classes x labels, 0/1: the only answers that the model can give.
    """

    def __init__(self, *, estimator: Any = None, n_jobs: int | None = -1) -> None:
        self.estimator = estimator
        self.n_jobs = n_jobs

    def fit(self, X: Matrix, Y: Any) -> Self:
        X, Y = self._check_training(X, Y)
        self.scaler_ = FeatureScaler().fit(X)
        with one_blas_thread:
            trainer = PowersetTrainer(self.scaler_.transform(X), self.estimator)
            [self.model_] = trainer.fit(Y, [range(self.n_labels_)], self.n_jobs)
        self.combinations_ = self.model_.combinations
        self.notes_ = trainer.notes
        return self

    def predict(self, X: Matrix) -> Labels:
        """Rows x labels, 0/1."""
        X = self._check_rows(X)
        with one_blas_thread:
            return self.model_.predict(self.scaler_.transform(X)).astype(np.int64)

    def predict_proba(self, X: Matrix) -> Floats:
        """Rows x labels: the vote of the one model, so 0 or 1."""
        return self.predict(X).astype(np.float64)
