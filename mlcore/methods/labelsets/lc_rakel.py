"""LC-RAKEL: RAkEL over balanced label clusters."""

import numpy as np

from mlcore.arrays import Labels
from mlcore.methods.declaration import Cost, Method
from mlcore.methods.labelsets.draws import Draw, draw_from_clusters
from mlcore.methods.labelsets.ensemble import ENSEMBLE_PARAMETERS, LabelsetEnsemble
from mlcore.savable import saved_as


@saved_as("lc-rakel")
class LCRakel(LabelsetEnsemble):
    """RAkEL whose labelsets take one label from each of k balanced label clusters.

    From Jin, Zhang and Zhou (2016), doi:10.16218/j.issn.1001-5051.2016.04.005. docs/lc-rakel.md
    lists the choices that the paper leaves open.

    Parameters
    ----------
    labelset_size : k, the number of clusters and so of labels in a labelset.
    n_models : m, the number of labelsets; None is twice the number of labels. It is cut to the
        number that exist.
    threshold : t, the share of its votes that a label needs.
    strict : a share of exactly t is a no, as in the paper's text. Mulan counts it as a yes.
    estimator : any scikit-learn classifier; None is a linear one-vs-one SVM with C = 1.

    Attributes
    ----------
    label_clusters_ : the label indices of each cluster.
    labelsets_ : the label indices of each model.
    notes_ : what the user should know about this fit.

    Examples
    --------
    >>> from sklearn.datasets import make_multilabel_classification
    >>> X, Y = make_multilabel_classification(n_classes=6, random_state=0)
    >>> model = LCRakel(random_state=0).fit(X, Y)
    >>> [len(cluster) for cluster in model.label_clusters_]
    [2, 2, 2]
    >>> model.predict(X).shape
    (100, 6)
    """

    def _draw(self, Y: Labels, random: np.random.RandomState) -> Draw:
        return draw_from_clusters(Y, self.labelset_size, self.n_models, random)

    def _keep(self, draw: Draw) -> None:
        super()._keep(draw)
        self.label_clusters_ = draw.passes[-1].clusters


METHOD = Method(
    "lc-rakel",
    "LC-RAKEL",
    "Small labelsets, with one label from each balanced label cluster, vote on every label.",
    LCRakel,
    ENSEMBLE_PARAMETERS,
    cost=Cost(0.24, (1.5, 0, 0.4, 1.1), ("labelset_size", "n_models"), nested="n_models"),
    order=10,
)
