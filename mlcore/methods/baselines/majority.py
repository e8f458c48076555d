"""The do-nothing baseline."""

from typing import Any, Self

import numpy as np

from mlcore.arrays import Floats, Matrix
from mlcore.methods.base import MultiLabelEstimator
from mlcore.methods.declaration import Cost, Method
from mlcore.savable import saved_as


@saved_as("majority")
class Majority(MultiLabelEstimator):
    """Ignores the features, and says yes to the labels that half the training rows or more have.

    Attributes
    ----------
    frequencies_ : each label's share of the training rows.
    """

    def fit(self, X: Matrix, Y: Any) -> Self:
        _, Y = self._check_training(X, Y)
        self.frequencies_ = Y.mean(axis=0)
        self.notes_: list[str] = []
        return self

    def predict_proba(self, X: Matrix) -> Floats:
        """Rows x labels: the frequencies, the same for every row."""
        n_rows = self._check_rows(X).shape[0]
        return np.tile(self.frequencies_, (n_rows, 1))


METHOD = Method(
    "majority",
    "Majority",
    "The do-nothing baseline: it ignores the features and gives each label's usual answer.",
    Majority,
    cost=Cost(0.006, (1, 0.1, 0.3, 0.2)),
    order=70,
)
