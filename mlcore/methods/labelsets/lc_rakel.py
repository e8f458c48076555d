"""LC-RAKEL: RAkEL over balanced label clusters."""

import numpy as np

from mlcore.arrays import Floats, Labels
from mlcore.methods.declaration import Cost, Method
from mlcore.methods.labelsets.draws import Draw, draw_from_clusters
from mlcore.methods.labelsets.ensemble import ENSEMBLE_PARAMETERS, LabelsetEnsemble
from mlcore.methods.learners.svm import labelsets_seconds, svm_bytes
from mlcore.savable import saved_as


@saved_as("lc-rakel")
class LCRakel(LabelsetEnsemble):
    """RAkEL whose labelsets take one label from each of k balanced label clusters.

    docs/explanation/lc-rakel.md lists the choices that the paper leaves open.

    Parameters
    ----------
    labelset_size : int, default=3
        k, the number of clusters and so of labels in a labelset.
    n_models : int or None, default=None
        m, the number of labelsets; None is twice the number of labels. It is cut to the number that
        exist.
    threshold : float, default=0.5
        t, the share of its votes that a label needs.
    strict : bool, default=False
        Whether a share of exactly t is a no, as in the text of LC-RAKEL's paper. Mulan counts it as
        a yes.
    estimator : classifier or None, default=None
        Any scikit-learn classifier; None is a linear one-vs-one SVM with C = 1.
    random_state : int or None, default=None
        The seed. The same seed gives the same model.
    n_jobs : int or None, default=-1
        The most threads to use; -1 is all cores. It does not change the results.

    Attributes
    ----------
    label_clusters_ : list of list of int
        The label indices of each cluster.
    labelsets_ : list of list of int
        The label indices of each model.
    notes_ : list of str
        What the user should know about this fit.

    References
    ----------
    Jin, Zhang and Zhou (2016), doi:10.16218/j.issn.1001-5051.2016.04.005.

    Examples
    --------
    >>> from sklearn.datasets import make_multilabel_classification
    >>> from mlcore import LCRakel
    >>> X, Y = make_multilabel_classification(n_classes=6, random_state=0)
    >>> model = LCRakel(random_state=0).fit(X, Y)
    >>> [len(cluster) for cluster in model.label_clusters_]
    [2, 2, 2]
    """

    def _draw(self, Y: Labels, random: np.random.RandomState, weights: Floats | None) -> Draw:
        return draw_from_clusters(Y, self.labelset_size, self.n_models, random, weights)

    def _keep(self, draw: Draw) -> None:
        super()._keep(draw)
        self.label_clusters_ = draw.passes[-1].clusters


METHOD = Method(
    "lc-rakel",
    "LC-RAKEL",
    "Small labelsets, with one label from each balanced label cluster, vote on every label.",
    LCRakel,
    ENSEMBLE_PARAMETERS,
    cost=Cost(
        0.24,
        (1.5, 0, 0.4, 1.1),
        ("labelset_size", "n_models"),
        nested="n_models",
        memory=svm_bytes,
        instead=labelsets_seconds,
    ),
    order=10,
)
