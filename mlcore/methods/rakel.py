"""RAkEL: random k-labelsets."""

from math import comb

import numpy as np

from mlcore.arrays import Labels
from mlcore.methods.labelset_ensemble import LabelsetEnsemble, LabelsetPool


class Rakel(LabelsetEnsemble):
    """Label powerset models on small random labelsets, which vote (Tsoumakas and Vlahavas, 2007).

    It takes the parameters of ``LCRakel``, and draws its labelsets from all sets of k labels.

    Attributes
    ----------
    labelsets_ : the label indices of each model.
    notes_ : what the user should know about this fit.
    """

    def _pool(self, Y: Labels, size: int, random: np.random.RandomState) -> LabelsetPool:
        n_labels = Y.shape[1]
        return LabelsetPool(
            comb(n_labels, size), lambda: random.permutation(n_labels)[:size].tolist()
        )
