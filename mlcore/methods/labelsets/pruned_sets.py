"""Pruned sets (PS)."""

from dataclasses import dataclass

import numpy as np

from mlcore.arrays import Floats, Integers, Labels, Matrix
from mlcore.checks import check_number
from mlcore.methods.base import WeightedEstimator
from mlcore.methods.declaration import Cost, Method, Parameter, Span
from mlcore.methods.labelsets.label_powerset import fit_powersets, powerset_classes
from mlcore.methods.learners.choice import LEARNER_PARAMETERS, WrapsLearner
from mlcore.parallel import one_blas_thread, stop_if_cancelled
from mlcore.savable import saved_as


@saved_as("pruned-sets")
@dataclass(kw_only=True, eq=False, repr=False)
class PrunedSets(WrapsLearner, WeightedEstimator):
    """Label powerset over the frequent combinations of labels only.

    A row with a rare combination comes back once for each of the best frequent combinations within
    it: the largest, and then the commonest (the paper's strategy A).

    Parameters
    ----------
    rare_count : int, default=2
        p. A combination is rare if no more rows than this have it; 0 is plain label powerset.
    n_subsets : int, default=2
        b, the most times that a row with a rare combination comes back.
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
    combinations_ : ndarray
        Classes x labels, 0/1: the only answers that the model can give.
    notes_ : list of str
        What the user should know about this fit.

    References
    ----------
    Read, Pfahringer and Holmes (2008).

    Examples
    --------
    >>> from sklearn.datasets import make_multilabel_classification
    >>> from mlcore import PrunedSets
    >>> X, Y = make_multilabel_classification(n_classes=6, random_state=0)
    >>> model = PrunedSets().fit(X, Y)
    >>> model.predict(X).shape
    (100, 6)
    """

    rare_count: int = 2
    n_subsets: int = 2

    def _check_options(self) -> None:
        super()._check_options()
        check_number("rare_count", self.rare_count, 0, whole=True)
        check_number("n_subsets", self.n_subsets, 0, whole=True)

    def _fit(self, X: Matrix, Y: Labels, weights: Floats | None) -> None:
        rows, taught = prune(Y, self.rare_count, self.n_subsets, weights)
        if not len(rows):
            rows, taught = np.arange(len(Y)), Y
            self.notes_.append(
                f"No combination of labels is in more than {self.rare_count} training rows, so "
                "none was pruned: this is plain label powerset."
            )
        lost = int((Y.any(axis=0) & ~taught.any(axis=0)).sum())
        if lost:
            self.notes_.append(
                f"Pruning left {lost} of {Y.shape[1]} labels in no combination. Such a label is "
                "never predicted; a lower p keeps more."
            )
        own = None if weights is None else weights[rows]
        trainer = self._learner().trainer(self._fit_scaler(X, weights)[rows], own)
        [self.model_] = fit_powersets(trainer, taught, [range(self.n_labels_)], self.n_jobs)
        self.combinations_ = self.model_.combinations
        self.notes_ += trainer.notes

    def predict_proba(self, X: Matrix) -> Floats:
        """Rows x labels scores that rank: at least 2/3 for a yes, and at most 1/3 for a no."""
        X = self._scaled_rows(X)
        with one_blas_thread:
            return self.model_.scores(X)


def prune(
    Y: Labels, rare_count: int, n_subsets: int, weights: Floats | None = None
) -> tuple[Integers, Labels]:
    """The rows to learn from, some of them more than once, and the labels that each then has."""
    combinations, classes = powerset_classes(Y)
    counts, sizes = np.bincount(classes, weights), combinations.sum(axis=1)
    best_first = np.lexsort((-counts, -sizes))
    # The empty combination is within every other, but would teach that a row has no label.
    offered = best_first[(counts[best_first] > rare_count) & (sizes[best_first] > 0)]
    members = combinations[offered]
    stand_ins = []
    for own, combination in enumerate(combinations):
        stop_if_cancelled()
        if counts[own] > rare_count:
            stand_ins.append(np.array([own]))
        else:
            within = members[:, combination == 1].sum(axis=1) == sizes[offered]
            stand_ins.append(offered[within][:n_subsets])
    taught = [stand_ins[own] for own in classes]
    rows = np.arange(len(Y)).repeat([len(each) for each in taught])
    return rows, combinations[np.concatenate(taught)].astype(np.int64)


METHOD = Method(
    "pruned-sets",
    "Pruned sets",
    "Label powerset, where a rare combination of labels gives way to frequent parts of it.",
    PrunedSets,
    (
        Parameter(
            "rare_count",
            "Rare up to",
            "A combination of labels is pruned if no more training rows than this have it.",
            default=2,
            domain=Span(0, 10),
            sweep=Span(0, 5),
            symbol="p",
        ),
        Parameter(
            "n_subsets",
            "Parts kept",
            "A pruned row comes back with up to this many frequent parts of its combination.",
            default=2,
            domain=Span(0, 5),
            symbol="b",
        ),
        *LEARNER_PARAMETERS,
    ),
    cost=Cost(0.086, (1, 0, 0.6, 1)),
    order=54,
)
