"""Binary relevance (BR)."""

from collections.abc import Callable
from typing import Any

import numpy as np

from mlcore.arrays import Floats, Labels, Matrix
from mlcore.methods.baselines.per_label import PerLabelEstimator
from mlcore.methods.declaration import Cost, Method
from mlcore.methods.learners.choice import ONLY_LEARNER_PARAMETERS
from mlcore.methods.learners.svm import per_label_seconds, svm_bytes
from mlcore.parallel import parallel_map
from mlcore.savable import saved_as


@saved_as("br")
class BinaryRelevance(PerLabelEstimator):
    """One binary classifier for each label, which knows nothing of the other labels.

    Parameters
    ----------
    learner : {"svm", "logistic", "random-forest", "xgboost"}, default="svm"
        The base learner.
    cost, n_trees, min_samples_leaf, max_depth, learning_rate : number
        The base learner's own settings, as in docs/explanation/learners.md.
    estimator : classifier or None, default=None
        Any scikit-learn classifier in place of ``learner``. Its own ``predict`` then decides. The
        model has ``decision_function`` if the classifier has only margins, else ``predict_proba``.
    prescaled : (start, stop) or None, default=None
        The last columns, if they need no scaling. The lab names those of TF-IDF here.
    random_state : int or None, default=None
        The seed. The same seed gives the same model.
    n_jobs : int or None, default=-1
        The most threads to use; -1 is all cores. It does not change the results.

    Attributes
    ----------
    models_ : list
        Each label's classifier, or just its score if it is constant in training.
    notes_ : list of str
        What the user should know about this fit.

    Examples
    --------
    >>> from sklearn.datasets import make_multilabel_classification
    >>> from mlcore import BinaryRelevance
    >>> X, Y = make_multilabel_classification(n_classes=6, random_state=0)
    >>> model = BinaryRelevance().fit(X, Y)
    >>> model.decision_function(X).shape
    (100, 6)
    """

    takes_unknown_labels = True

    def _fit(self, X: Matrix, Y: Labels, weights: Floats | None) -> None:
        trainer = self._learner().trainer(self._fit_scaler(X, weights), weights)
        self.models_ = parallel_map(lambda y: self._fit_label(trainer, y), Y.T, self.n_jobs)
        self.notes_ = trainer.notes

    def _answers(self, X: Matrix, ask: Callable[[Any, Matrix], Any]) -> Any:
        return np.column_stack([ask(model, X) for model in self.models_])


METHOD = Method(
    "br",
    "BR",
    "Binary relevance: one linear SVM for each label, blind to the other labels.",
    BinaryRelevance,
    ONLY_LEARNER_PARAMETERS,
    cost=Cost(0.11, (1.5, 0, 0.3, 0.8), memory=svm_bytes, instead=per_label_seconds),
    order=30,
)
