"""RAkEL: random k-labelsets."""

import numpy as np

from mlcore.arrays import Labels
from mlcore.methods.declaration import Cost, Method
from mlcore.methods.labelsets.draws import Draw, draw_at_random
from mlcore.methods.labelsets.ensemble import ENSEMBLE_PARAMETERS, LabelsetEnsemble
from mlcore.savable import saved_as


@saved_as("rakel")
class Rakel(LabelsetEnsemble):
    """Label powerset models on small random labelsets, which vote (Tsoumakas and Vlahavas, 2007).

    It takes the parameters of ``LCRakel``, and draws its labelsets from all sets of k labels.

    Attributes
    ----------
    labelsets_ : the label indices of each model.
    notes_ : what the user should know about this fit.
    """

    def _draw(self, Y: Labels, random: np.random.RandomState) -> Draw:
        return draw_at_random(Y, self.labelset_size, self.n_models, random)


METHOD = Method(
    "rakel",
    "RAkEL",
    "Small labelsets, drawn at random, vote on every label.",
    Rakel,
    ENSEMBLE_PARAMETERS,
    cost=Cost(0.43, (1.4, 0, 0.3, 1), ("labelset_size", "n_models"), nested="n_models"),
    order=20,
)
