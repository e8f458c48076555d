"""What all five methods do alike before and after their own steps."""

from abc import ABC, abstractmethod

import numpy as np
from scipy import sparse

from mlcore.arrays import Floats, Matrix, dense
from mlcore.methods.base import MultiLabelEstimator, Training
from mlcore.methods.unknown import fewest_of_a_kind
from mlcore.parallel import one_blas_thread

# Below this share of non-zero cells, sparse products beat BLAS.
SPARSE_BELOW = 0.12


class LabelSpecificEstimator(MultiLabelEstimator, ABC):
    """Scales the features, and gives a label that is constant in training the score 0 or 1.

    Attributes
    ----------
    modelled_ : the labels that vary in training. Every other fitted list or matrix is over these.
    """

    @abstractmethod
    def _fit_labels(self, training: Training) -> None:
        """Learn from scaled rows and one or more labels, none of them constant."""

    @abstractmethod
    def _score_labels(self, X: Matrix) -> Floats: ...

    def _fit_training(self, training: Training) -> None:
        X, Y = self._fit_scaler(training.X, training.weights), training.Y
        self.sparse_ = bool((X != 0).sum() < SPARSE_BELOW * X.shape[0] * X.shape[1])
        self.constants_ = ((Y == 1).any(axis=0) & ~(Y == 0).any(axis=0)).astype(float)
        self.modelled_ = np.flatnonzero(fewest_of_a_kind(Y))
        if len(self.modelled_):
            self._fit_labels(training._replace(X=self._laid_out(X), Y=Y[:, self.modelled_]))

    def _scores(self, X: Matrix) -> Floats:
        X = self._check_rows(X)
        scores = np.tile(self.constants_, (X.shape[0], 1))
        if len(self.modelled_):
            X = self._laid_out(self.scaler_.transform(X))
            with one_blas_thread:
                scores[:, self.modelled_] = self._score_labels(X)
        return scores

    def _laid_out(self, X: Matrix) -> Matrix:
        return sparse.csr_matrix(X) if self.sparse_ else dense(X)
