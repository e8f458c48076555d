"""The label powerset transformation: each combination of labels seen in training is a class."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from mlcore.arrays import Integers, Labels, Matrix
from mlcore.methods.base_learner import fit_clone
from mlcore.methods.svm.models import OneClass
from mlcore.methods.svm.trainer import SVMTrainer

_BITS_IN_A_CODE = 62


def powerset_classes(Y: Labels) -> tuple[Labels, Integers]:
    """The distinct rows of ``Y`` in sorted order, and each row's index among them."""
    # Sorting a number for each row is many times quicker than sorting the rows.
    keys = Y @ (1 << np.arange(Y.shape[1])[::-1]) if Y.shape[1] <= _BITS_IN_A_CODE else Y
    _, first, classes = np.unique(keys, axis=0, return_index=True, return_inverse=True)
    return Y[first].astype(np.int8), classes


@dataclass
class PowersetModel:
    """A multi-class model, and the combination of labels that each class stands for."""

    combinations: Labels
    classifier: Any

    def predict(self, X: Matrix) -> Labels:
        return self.combinations[self.classifier.predict(X)]


class PowersetTrainer:
    """Fits powerset models to any label columns of the scaled rows ``X``."""

    def __init__(self, X: Matrix, estimator: Any) -> None:
        self._X = X
        self._estimator = estimator
        self._svms = SVMTrainer(X) if estimator is None else None
        self.notes = self._svms.notes if self._svms else []

    def fit(self, Y: Labels, n_jobs: int | None = None) -> PowersetModel:
        combinations, classes = powerset_classes(Y)
        if len(combinations) == 1:
            return PowersetModel(combinations, OneClass())
        if self._svms:
            return PowersetModel(combinations, self._svms.fit_classes(classes, n_jobs))
        return PowersetModel(combinations, fit_clone(self._estimator, self._X, classes))
