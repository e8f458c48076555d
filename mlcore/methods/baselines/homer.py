"""HOMER: a hierarchy of multi-label classifiers."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from sklearn.utils import check_random_state

from mlcore.arrays import Floats, Labels, Matrix
from mlcore.checks import check_number
from mlcore.methods.baselines.per_label import PerLabelEstimator
from mlcore.methods.declaration import Cost, Method, Parameter, Span
from mlcore.methods.labelsets.balanced_kmeans import (
    Groups,
    balanced_kmeans,
    cluster_cap,
    co_occurrence,
)
from mlcore.methods.learners.choice import LEARNER_PARAMETERS
from mlcore.methods.learners.svm import per_label_seconds, svm_bytes
from mlcore.parallel import parallel_map, stop_if_cancelled
from mlcore.savable import saved_as


@saved_as("homer")
@dataclass(kw_only=True, eq=False, repr=False)
class HOMER(PerLabelEstimator):
    """A tree of label clusters, with a classifier that asks of each: has the row any of these?

    A cluster's classifier learns from the rows that have a label of its parent. A label's score is
    the lowest on its way down from the root, so it is predicted if every classifier says yes.

    Parameters
    ----------
    branching_factor : int, default=3
        k, the number of balanced clusters into which a node's labels are split.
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
    hierarchy_ : list
        For each node, from the root downward, its children as lists of label indices.
    notes_ : list of str
        What the user should know about this fit.

    References
    ----------
    Tsoumakas, Katakis and Vlahavas (2008).

    Examples
    --------
    >>> from sklearn.datasets import make_multilabel_classification
    >>> from mlcore import HOMER
    >>> X, Y = make_multilabel_classification(n_classes=6, random_state=0)
    >>> model = HOMER(random_state=0).fit(X, Y)
    >>> [len(child) for child in model.hierarchy_[0]]
    [2, 2, 2]
    """

    branching_factor: int = 3

    def _check_options(self) -> None:
        super()._check_options()
        check_number("branching_factor", self.branching_factor, 2, whole=True)

    def _fit(self, X: Matrix, Y: Labels, weights: Floats | None) -> None:
        shared = self._learner().trainer(self._fit_scaler(X, weights), weights)
        self.hierarchy_ = self._hierarchy(co_occurrence(Y, weights))

        def fit_node(children: Groups) -> list[Any]:
            targets = np.column_stack([Y[:, child].max(axis=1) for child in children])
            trainer = shared
            # The root learns from all rows. So does a node that no row reaches: it says no.
            if children is not self.hierarchy_[0] and targets.any():
                rows = np.flatnonzero(targets.any(axis=1))
                trainer, targets = shared.take(rows), targets[rows]
            return parallel_map(lambda y: self._fit_label(trainer, y), targets.T, self.n_jobs)

        self.models_ = [fit_node(children) for children in self.hierarchy_]
        self.notes_ = shared.notes

    def _hierarchy(self, together: Floats) -> list[Groups]:
        random, k = check_random_state(self.random_state), self.branching_factor
        nodes, waiting = [], [np.arange(len(together))]
        while waiting:
            stop_if_cancelled()
            labels = waiting.pop(0)
            clusters = [[place] for place in range(len(labels))]
            if len(labels) > k:
                starts = random.permutation(len(labels))[:k].tolist()
                among = together[np.ix_(labels, labels)]
                clusters = balanced_kmeans(among, starts, cluster_cap(len(labels), k))[-1].clusters
            nodes.append([labels[cluster].tolist() for cluster in clusters])
            waiting += [labels[cluster] for cluster in clusters if len(cluster) > 1]
        return nodes

    def _answers(self, X: Matrix, ask: Callable[[Any, Matrix], Any]) -> Any:
        lowest = np.full((self.n_labels_, X.shape[0]), np.inf)
        for children, models in zip(self.hierarchy_, self.models_, strict=True):
            stop_if_cancelled()
            for child, model in zip(children, models, strict=True):
                lowest[child] = np.minimum(lowest[child], ask(model, X))
        return np.ascontiguousarray(lowest.T)


METHOD = Method(
    "homer",
    "HOMER",
    "A tree of label clusters. A row goes down only into the clusters whose classifier says yes.",
    HOMER,
    (
        Parameter(
            "branching_factor",
            "Clusters in a node",
            "Into how many balanced clusters the labels of each node of the tree are split.",
            default=3,
            domain=Span(2, 10),
            sweep=Span(2, 8),
            symbol="k",
        ),
        *LEARNER_PARAMETERS,
    ),
    cost=Cost(0.093, (1.3, 0, 0.4, 0.8), memory=svm_bytes, instead=per_label_seconds),
    order=56,
)
