"""LC-RAKEL: RAkEL over balanced label clusters."""

from dataclasses import dataclass

from sklearn.utils import check_random_state

from mlcore.arrays import Floats, Labels
from mlcore.methods.declaration import Cost, Method, Parameter
from mlcore.methods.labelsets.balanced_kmeans import MAX_PASSES
from mlcore.methods.labelsets.draws import CLUSTERINGS, Draw, draw_from_clusters
from mlcore.methods.labelsets.ensemble import ENSEMBLE_PARAMETERS, LabelsetEnsemble
from mlcore.methods.learners.choice import LEARNER_PARAMETERS
from mlcore.methods.learners.svm import labelsets_seconds, svm_bytes
from mlcore.savable import saved_as


@saved_as("lc-rakel")
@dataclass(kw_only=True, eq=False, repr=False)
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
    n_passes : int, default=100
        p, the most passes of the balanced k-means. It stops sooner once nothing moves.
    clustering : {"k-means", "frequency-matched"}, default="k-means"
        The second is a control: labels of like frequency swap clusters at random.
    learner : {"svm", "logistic", "random-forest", "xgboost"}, default="svm"
        The base learner.
    cost, n_trees, min_samples_leaf, max_depth, learning_rate : number
        The base learner's own settings, as in docs/explanation/learners.md.
    estimator : classifier or None, default=None
        Any scikit-learn classifier, in place of ``learner``.
    prescaled : (start, stop) or None, default=None
        The last columns, if they need no scaling. The lab names those of TF-IDF here.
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

    n_passes: int = MAX_PASSES
    clustering: str = "k-means"

    def draw(self, Y: Labels, weights: Floats | None = None) -> Draw:
        return draw_from_clusters(
            Y,
            self.labelset_size,
            self.n_models,
            check_random_state(self.random_state),
            weights,
            n_passes=self.n_passes,
            clustering=self.clustering,
        )


_CLUSTERING = (
    Parameter(
        "n_passes",
        "Most passes",
        "The most passes of the balanced k-means. It stops sooner once no label moves.",
        default=MAX_PASSES,
        domain=(1, 2, 3, 5, 10, 20, 50, MAX_PASSES),
        symbol="p",
        main=False,
    ),
    Parameter(
        "clustering",
        "Label clusters",
        "Frequency-matched is a control: labels of like frequency swap clusters at random.",
        default="k-means",
        domain=CLUSTERINGS,
        main=False,
    ),
)


METHOD = Method(
    "lc-rakel",
    "LC-RAKEL",
    "Small labelsets, with one label from each balanced label cluster, vote on every label.",
    LCRakel,
    (*ENSEMBLE_PARAMETERS, *_CLUSTERING, *LEARNER_PARAMETERS),
    cost=Cost(
        0.24,
        (1.5, 0, 0.4, 1.1),
        ("labelset_size", "n_models"),
        nested="n_models",
        memory=svm_bytes,
        instead=labelsets_seconds,
    ),
    paper={"strict": True},
    order=10,
)
