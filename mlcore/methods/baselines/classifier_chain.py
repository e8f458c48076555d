"""The classifier chain (CC)."""

from collections.abc import Callable
from typing import Any

import numpy as np
from scipy import sparse

from mlcore.arrays import Floats, Labels, Matrix
from mlcore.methods.baselines.per_label import PerLabelEstimator
from mlcore.methods.declaration import Cost, Method
from mlcore.methods.learners.choice import ONLY_LEARNER_PARAMETERS
from mlcore.methods.learners.svm import per_label_seconds, svm_bytes
from mlcore.parallel import parallel_map, stop_if_cancelled, thread_count
from mlcore.savable import saved_as


@saved_as("cc")
class ClassifierChain(PerLabelEstimator):
    """One binary classifier for each label, which also sees the labels in earlier columns.

    It learns from their true values, and predicts from the chain's own 0/1 answers.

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

    References
    ----------
    Read, Pfahringer, Holmes and Frank (2009).

    Examples
    --------
    >>> from sklearn.datasets import make_multilabel_classification
    >>> from mlcore import ClassifierChain
    >>> X, Y = make_multilabel_classification(n_classes=6, random_state=0)
    >>> model = ClassifierChain().fit(X, Y)
    >>> model.predict(X).shape
    (100, 6)
    """

    def _fit(self, X: Matrix, Y: Labels, weights: Floats | None) -> None:
        X = self._fit_scaler(X, weights)
        learner = self._learner()
        shared = learner.trainer(X, weights)

        def fit_link(label: int) -> Any:
            earlier = Y[:, :label].astype(np.float64)
            gram = None
            if shared.gram is not None:
                gram = earlier @ earlier.T.copy()
                gram += shared.gram
            return self._fit_label(learner.trainer(beside(X, earlier), weights, gram), Y[:, label])

        # Each thread holds a Gram matrix of its own.
        threads = min(thread_count(self.n_jobs), 4)
        self.models_ = parallel_map(fit_link, range(self.n_labels_), threads)
        self.notes_ = shared.notes

    def _answers(self, X: Matrix, ask: Callable[[Any, Matrix], Any]) -> Any:
        answers, said = np.empty((2, X.shape[0], self.n_labels_))
        for label, model in enumerate(self.models_):
            stop_if_cancelled()
            widened = beside(X, said[:, :label])
            answers[:, label], said[:, label] = ask(model, widened), self._says_yes(model, widened)
        return answers


def beside(X: Matrix, labels: Labels | Floats) -> Matrix:
    if sparse.issparse(X):
        return sparse.hstack([X, sparse.csr_matrix(labels)], format="csr")
    return np.hstack([X, labels])


METHOD = Method(
    "cc",
    "CC",
    "Classifier chain: one linear SVM for each label, which also sees the earlier labels.",
    ClassifierChain,
    ONLY_LEARNER_PARAMETERS,
    cost=Cost(0.12, (1.7, 0, 0.2, 1.1), memory=svm_bytes, instead=per_label_seconds),
    order=40,
)
