"""RAkELd: RAkEL over disjoint labelsets."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from sklearn.utils import check_random_state

from mlcore.arrays import Floats, Labels, Matrix
from mlcore.checks import check_number
from mlcore.methods.base import WeightedEstimator
from mlcore.methods.declaration import Cost, Method
from mlcore.methods.labelsets.ensemble import ENSEMBLE_PARAMETERS
from mlcore.methods.labelsets.label_powerset import fit_powersets
from mlcore.methods.learners.choice import LEARNER_PARAMETERS, WrapsLearner
from mlcore.methods.learners.svm import solver_seconds, svm_bytes
from mlcore.parallel import one_blas_thread, parallel_map
from mlcore.savable import saved_as


@saved_as("rakeld")
@dataclass(kw_only=True, eq=False, repr=False)
class RakelD(WrapsLearner, WeightedEstimator):
    """The labels are dealt at random into small sets, each with one label powerset model.

    Parameters
    ----------
    labelset_size : int, default=3
        k, the number of labels in a labelset. The last one holds those that are left.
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
    Tsoumakas, Katakis and Vlahavas (2011).

    Examples
    --------
    >>> from sklearn.datasets import make_multilabel_classification
    >>> from mlcore import RakelD
    >>> X, Y = make_multilabel_classification(n_classes=6, random_state=0)
    >>> model = RakelD(labelset_size=4, random_state=0).fit(X, Y)
    >>> [len(labelset) for labelset in model.labelsets_]
    [4, 2]
    """

    labelset_size: int = 3

    takes_unknown_labels = True

    def _check_options(self) -> None:
        super()._check_options()
        check_number("labelset_size", self.labelset_size, 1, whole=True)

    def _fit(self, X: Matrix, Y: Labels, weights: Floats | None) -> None:
        dealt, k = check_random_state(self.random_state).permutation(Y.shape[1]), self.labelset_size
        self.labelsets_ = [sorted(dealt[at : at + k].tolist()) for at in range(0, len(dealt), k)]
        trainer = self._learner().trainer(self._fit_scaler(X, weights), weights)
        self.models_ = fit_powersets(trainer, Y, self.labelsets_, self.n_jobs)
        self.notes_ = trainer.notes

    def predict_proba(self, X: Matrix) -> Floats:
        """Rows x labels scores that rank: at least 2/3 for a yes, and at most 1/3 for a no."""
        X = self._scaled_rows(X)
        with one_blas_thread:
            scores = np.hstack(parallel_map(lambda model: model.scores(X), self.models_, 1))
        return scores[:, np.concatenate(self.labelsets_).argsort()]


def _seconds(X: Matrix, Y: Labels, n_rows: int, setting: Any) -> float | None:
    """A labelset has about two classes for each of its labels."""
    return solver_seconds(X, n_rows, 2 * Y.shape[1])


METHOD = Method(
    "rakeld",
    "RAkELd",
    "The labels are dealt into small labelsets that do not overlap, each with its own model.",
    RakelD,
    (
        replace(ENSEMBLE_PARAMETERS[0], help="How many labels each model predicts together."),
        *LEARNER_PARAMETERS,
    ),
    cost=Cost(0.1, (1.2, 0, 0.6, 0.8), memory=svm_bytes, instead=_seconds),
    order=52,
)
