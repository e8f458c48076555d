"""Binary relevance over random forests."""

from dataclasses import replace
from typing import Any

from mlcore.methods.baselines.binary_relevance import BinaryRelevance
from mlcore.methods.declaration import LEARNER_COSTS, Method
from mlcore.methods.learners.choice import LEAF_SIZE, TREES
from mlcore.savable import saved_as


@saved_as("br-random-forest")
class BRRandomForest(BinaryRelevance):
    """One random forest for each label: ``BinaryRelevance(learner="random-forest")``.

    Parameters
    ----------
    n_trees : int, default=100
        The number of trees for each label.
    min_samples_leaf : int, default=1
        The fewest rows in a leaf.
    random_state : int or None, default=None
        The seed. The same seed gives the same model.
    n_jobs : int or None, default=-1
        The most threads to use; -1 is all cores. It does not change the results.

    Attributes
    ----------
    notes_ : list of str
        What the user should know about this fit.

    References
    ----------
    Breiman (2001); Bogatinovski, Todorovski, Džeroski and Kocev (2022).

    Examples
    --------
    >>> from sklearn.datasets import make_multilabel_classification
    >>> from mlcore import BRRandomForest
    >>> X, Y = make_multilabel_classification(n_classes=6, random_state=0)
    >>> model = BRRandomForest(n_trees=10, random_state=0).fit(X, Y)
    >>> model.predict_proba(X).shape
    (100, 6)
    """

    learner = "random-forest"

    def __init__(
        self,
        *,
        n_trees: int = 100,
        min_samples_leaf: int = 1,
        random_state: Any = None,
        n_jobs: int | None = -1,
    ) -> None:
        self.n_trees = n_trees
        self.min_samples_leaf = min_samples_leaf
        self.random_state = random_state
        self.n_jobs = n_jobs


METHOD = Method(
    "br-random-forest",
    "BR-RandomForest",
    "One random forest for each label: a strong baseline.",
    BRRandomForest,
    (
        replace(TREES, help="How many trees each label's forest has.", main=True, learners=()),
        replace(LEAF_SIZE, main=True, learners=()),
    ),
    cost=LEARNER_COSTS["random-forest"],
    text="words",
    order=105,
)
