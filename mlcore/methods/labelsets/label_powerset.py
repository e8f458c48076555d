"""Label powerset (LP)."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy.special import expit
from sklearn.utils import gen_batches

from mlcore.arrays import Floats, Integers, Labels, Matrix
from mlcore.methods.base import WeightedEstimator
from mlcore.methods.declaration import Cost, Method
from mlcore.methods.labelsets.draws import NO_COMPLETE_LABELSET
from mlcore.methods.learners.choice import ONLY_LEARNER_PARAMETERS, Trainer, WrapsLearner
from mlcore.methods.learners.svm import MAX_GRAM_ROWS, solver_seconds, svm_bytes
from mlcore.methods.learners.svm_models import OneClass
from mlcore.methods.unknown import known_rows, whole_if_known
from mlcore.parallel import one_blas_thread, parallel_map
from mlcore.savable import saved_as

_LABELS_WORTH_A_TABLE = 12
_ROWS_WORTH_THREADS = 2000
_ROWS_SCORED_AT_ONCE = 1024


def powerset_classes(Y: Labels) -> tuple[Labels, Integers]:
    """The distinct rows of ``Y`` in sorted order, and each row's index among them."""
    if Y.shape[1] > _LABELS_WORTH_A_TABLE:
        return np.unique(Y.astype(np.int8), axis=0, return_inverse=True)
    # Counting each row's binary number is many times quicker than sorting the rows.
    places = np.arange(Y.shape[1] - 1, -1, -1)
    codes = Y @ (1 << places)
    seen = np.bincount(codes) > 0
    combinations = seen.nonzero()[0][:, None] >> places & 1
    return combinations.astype(np.int8), (seen.cumsum() - 1)[codes]


@saved_as("powerset")
@dataclass
class PowersetModel:
    """A multi-class model, and the combination of labels that each class stands for."""

    combinations: Labels
    classifier: Any

    def predict(self, X: Matrix) -> Labels:
        return self.combinations[self.classifier.predict(X)]

    def scores(self, X: Matrix) -> Floats:
        """Rows x labels, in the top third for a yes and the bottom third for a no, by support."""
        if X.shape[0] > _ROWS_SCORED_AT_ONCE:
            batches = gen_batches(X.shape[0], _ROWS_SCORED_AT_ONCE)
            return np.vstack([self.scores(X[rows]) for rows in batches])
        said = self.predict(X)
        if hasattr(self.classifier, "predict_proba"):
            shares = self.classifier.predict_proba(X)
            support = (shares @ self.combinations).clip(0, 1)
        elif hasattr(self.classifier, "class_margins"):
            # The best class that has the label, against the best that has not.
            margins, has = self.classifier.class_margins(X), self.combinations.T == 1
            yes, no = ([margins[c].max(axis=0, initial=-np.inf) for c in s] for s in (has, ~has))
            support = expit(np.subtract(yes, no)).T
        else:
            support = said
        return (2 * said + support) / 3


def fit_powersets(
    trainer: Trainer, Y: Labels, labelsets: Sequence[Sequence[int]], n_jobs: int | None
) -> list[PowersetModel]:
    """A model for each labelset, from the rows in which all of its labels are known."""
    if np.isnan(Y).any():
        return parallel_map(lambda own: _fit_known(trainer, Y[:, own]), labelsets, n_jobs)
    problems = [powerset_classes(Y[:, labelset]) for labelset in labelsets]
    targets = [classes for combinations, classes in problems if len(combinations) > 1]
    fitted = iter(trainer.fit_classes(targets, n_jobs))
    return [
        PowersetModel(combinations, next(fitted) if len(combinations) > 1 else OneClass())
        for combinations, _ in problems
    ]


def _fit_known(trainer: Trainer, Y: Labels) -> PowersetModel:
    rows = known_rows(Y)
    if not len(rows):
        raise ValueError(NO_COMPLETE_LABELSET)
    return fit_powersets(trainer.take(rows), whole_if_known(Y[rows]), [range(Y.shape[1])], 1)[0]


def predict_each(models: list[PowersetModel], X: Matrix, n_jobs: int | None) -> list[Labels]:
    """For each model, rows x the labels of its labelset."""
    threads = n_jobs if X.shape[0] >= _ROWS_WORTH_THREADS else 1
    return parallel_map(lambda model: model.predict(X), models, threads)


@saved_as("lp")
class LabelPowerset(WrapsLearner, WeightedEstimator):
    """One multi-class model, whose classes are the combinations of labels seen in training.

    With many labels, nearly every row is a class of its own. One-vs-one has an SVM for each pair
    of classes, so by definition its memory then grows with the square of the rows. Past 5,000
    rows there is one SVM for each class: memory grows with the rows, and time with their square.

    Parameters
    ----------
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

    Examples
    --------
    >>> from sklearn.datasets import make_multilabel_classification
    >>> from mlcore import LabelPowerset
    >>> X, Y = make_multilabel_classification(n_classes=6, random_state=0)
    >>> model = LabelPowerset().fit(X, Y)
    >>> model.predict(X).shape
    (100, 6)
    """

    def _fit(self, X: Matrix, Y: Labels, weights: Floats | None) -> None:
        trainer = self._learner().trainer(self._fit_scaler(X, weights), weights)
        [self.model_] = fit_powersets(trainer, Y, [range(self.n_labels_)], self.n_jobs)
        self.combinations_ = self.model_.combinations
        self.notes_ = trainer.notes

    def predict_proba(self, X: Matrix) -> Floats:
        """Rows x labels: the vote of the one model, so 0 or 1."""
        X = self._scaled_rows(X)
        with one_blas_thread:
            return self.model_.predict(X).astype(np.float64)


def _seconds(X: Matrix, Y: Labels, n_rows: int, setting: Any) -> float | None:
    if n_rows <= MAX_GRAM_ROWS:
        return None
    n_classes = len(set(map(bytes, np.packbits(Y[:n_rows] == 1, axis=1))))
    return solver_seconds(X, n_rows, n_classes)


METHOD = Method(
    "lp",
    "LP",
    "Label powerset: each combination of labels is one class of a multi-class SVM.",
    LabelPowerset,
    ONLY_LEARNER_PARAMETERS,
    cost=Cost(0.1, (1.5, 0, 0.2, 1), memory=svm_bytes, instead=_seconds),
    order=50,
)
