"""The do-nothing baseline."""

import numpy as np

from mlcore.arrays import Floats, Labels, Matrix
from mlcore.methods.base import WeightedEstimator
from mlcore.methods.declaration import Cost, Method
from mlcore.methods.unknown import frequencies
from mlcore.savable import saved_as


@saved_as("majority")
class Majority(WeightedEstimator):
    """Ignores the features, and says yes to the labels that half the training rows or more have.

    Attributes
    ----------
    frequencies_ : each label's share of the training rows.
    """

    takes_unknown_labels = True

    def _fit(self, X: Matrix, Y: Labels, weights: Floats | None) -> None:
        self.frequencies_ = frequencies(Y, weights)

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
