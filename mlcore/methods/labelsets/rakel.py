"""RAkEL: random k-labelsets."""

from sklearn.utils import check_random_state

from mlcore.arrays import Floats, Labels
from mlcore.methods.declaration import Cost, Method
from mlcore.methods.labelsets.draws import Draw, draw_at_random
from mlcore.methods.labelsets.ensemble import ENSEMBLE_PARAMETERS, LabelsetEnsemble
from mlcore.methods.learners.choice import LEARNER_PARAMETERS
from mlcore.methods.learners.svm import labelsets_seconds, svm_bytes
from mlcore.savable import saved_as


@saved_as("rakel")
class Rakel(LabelsetEnsemble):
    """Label powerset models on small random labelsets, which vote.

    Parameters
    ----------
    labelset_size : int, default=3
        k, the number of labels in a labelset.
    n_models : int or None, default=None
        m, the number of labelsets; None is twice the number of labels. It is cut to the number that
        exist.
    threshold : float, default=0.5
        t, the share of its votes that a label needs.
    strict : bool, default=False
        Whether a share of exactly t is a no, as in the text of LC-RAKEL's paper. Mulan counts it as
        a yes.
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
    labelsets_ : list of list of int
        The label indices of each model.
    notes_ : list of str
        What the user should know about this fit.

    References
    ----------
    Tsoumakas and Vlahavas (2007).

    Examples
    --------
    >>> from sklearn.datasets import make_multilabel_classification
    >>> from mlcore import Rakel
    >>> X, Y = make_multilabel_classification(n_classes=6, random_state=0)
    >>> model = Rakel(random_state=0).fit(X, Y)
    >>> len(model.labelsets_)
    12
    """

    def draw(self, Y: Labels, weights: Floats | None = None) -> Draw:
        return draw_at_random(
            Y, self.labelset_size, self.n_models, check_random_state(self.random_state)
        )


METHOD = Method(
    "rakel",
    "RAkEL",
    "Small labelsets, drawn at random, vote on every label.",
    Rakel,
    (*ENSEMBLE_PARAMETERS, *LEARNER_PARAMETERS),
    cost=Cost(
        0.43,
        (1.4, 0, 0.3, 1),
        ("labelset_size", "n_models"),
        nested="n_models",
        memory=svm_bytes,
        instead=labelsets_seconds,
    ),
    paper={"strict": True},
    order=20,
)
