"""The classifier chain (CC)."""

from typing import Any, Self

import numpy as np
from scipy import sparse

from mlcore.arrays import Floats, Labels, Matrix
from mlcore.features.scaling import FeatureScaler
from mlcore.methods.baselines.per_label import PerLabelEstimator
from mlcore.methods.declaration import Cost, Method
from mlcore.methods.learners.svm import SVMTrainer
from mlcore.parallel import one_blas_thread, parallel_map, stop_if_cancelled, thread_count
from mlcore.savable import saved_as


@saved_as("cc")
class ClassifierChain(PerLabelEstimator):
    """One binary classifier for each label, which also sees the labels in earlier columns.

    It learns from their true values, and predicts from the chain's own 0/1 answers
    (Read, Pfahringer, Holmes and Frank, 2009).

    Parameters
    ----------
    estimator : any scikit-learn classifier; None is a linear SVM with C = 1. If it offers
        ``predict_proba`` so does this model; otherwise it offers ``decision_function``.
    """

    def fit(self, X: Matrix, Y: Any) -> Self:
        X, Y = self._check_training(X, Y)
        self.scaler_ = FeatureScaler().fit(X)
        X = self.scaler_.transform(X)
        with one_blas_thread:
            shared = SVMTrainer(X) if self.estimator is None else None

            def fit_link(label: int) -> Any:
                earlier = Y[:, :label].astype(np.float64)
                widened = _beside(X, earlier)
                if shared is None:
                    return self._fit_label(widened, Y[:, label], None)
                gram = None
                if shared.gram is not None:
                    gram = earlier @ earlier.T.copy()
                    gram += shared.gram
                return self._fit_label(widened, Y[:, label], SVMTrainer(widened, gram))

            # Each thread holds a Gram matrix of its own.
            threads = min(thread_count(self.n_jobs), 4)
            self.models_ = parallel_map(fit_link, range(self.n_labels_), threads)
        self.notes_ = shared.notes if shared else []
        return self

    def _scores(self, X: Matrix) -> Floats:
        X = self._check_rows(X)
        X = self.scaler_.transform(X)
        with one_blas_thread:
            scores = np.empty((X.shape[0], self.n_labels_))
            for label, model in enumerate(self.models_):
                stop_if_cancelled()
                earlier = self._says_yes(scores[:, :label])
                scores[:, label] = self._score_label(model, _beside(X, earlier))
            return scores


def _beside(X: Matrix, labels: Labels | Floats) -> Matrix:
    if sparse.issparse(X):
        return sparse.hstack([X, sparse.csr_matrix(labels)], format="csr")
    return np.hstack([X, labels])


METHOD = Method(
    "cc",
    "CC",
    "Classifier chain: one linear SVM for each label, which also sees the earlier labels.",
    ClassifierChain,
    cost=Cost(0.12, (1.7, 0, 0.2, 1.1)),
    order=40,
)
