"""What every estimator shares: input checks, and one way to get label scores."""

from collections.abc import Iterator, Sequence
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin, MultiOutputMixin, clone
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted, validate_data

from mlcore.arrays import Floats, Labels, Matrix, dense
from mlcore.methods.declaration import Cutoff

_FEATURE_FORMAT = {"accept_sparse": "csr", "dtype": np.float64, "ensure_all_finite": "allow-nan"}


class MultiLabelEstimator(MultiOutputMixin, ClassifierMixin, BaseEstimator):
    """A scikit-learn classifier for a rows x labels 0/1 target."""

    @property
    def cutoff(self) -> Cutoff:
        """When it says yes, which is known before a fit."""
        return Cutoff()

    def predict(self, X: Matrix) -> Labels:
        """Rows x labels, 0/1."""
        return self.cutoff.apply(label_scores(self, X))

    def _check_training(self, X: Matrix, Y: Any) -> tuple[Matrix, Labels]:
        """``X`` as float64, dense or CSR, and ``Y`` as a dense int64 array. Call it in ``fit``."""
        X = validate_data(self, X, **_FEATURE_FORMAT)
        Y = dense(Y)
        if Y.ndim != 2 or Y.shape[1] == 0 or not ((Y == 0) | (Y == 1)).all():
            raise ValueError("Y must be a matrix of 0 and 1, with a column for each label.")
        if len(Y) != X.shape[0]:
            raise ValueError(f"X has {X.shape[0]} rows but Y has {len(Y)}; they must match.")
        self.n_labels_ = Y.shape[1]
        self.classes_ = np.arange(self.n_labels_)
        return X, Y.astype(np.int64)

    def _check_rows(self, X: Matrix) -> Matrix:
        """Rows to predict, as float64 and of the width seen in ``fit``."""
        check_is_fitted(self)
        return validate_data(self, X, reset=False, **_FEATURE_FORMAT)

    @classmethod
    def score_variants(
        cls, models: Sequence[Self], X: Matrix, Y: Labels, X_test: Matrix
    ) -> Iterator[tuple[int, Floats]]:
        """Yield (position in ``models``, test scores) for unfitted models, in any order.

        A method whose settings can share a fit overrides this. The scores must stay exactly
        those of separate fits, and each model gets the ``notes_`` of its fit.
        """
        for position, model in enumerate(models):
            # A copy is fitted, so that no more than one fitted model is held at a time.
            fitted = clone(model).fit(X, Y)
            model.notes_ = getattr(fitted, "notes_", [])
            yield position, label_scores(fitted, X_test)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = True
        tags.input_tags.allow_nan = True
        tags.classifier_tags.multi_class = False
        tags.classifier_tags.multi_label = True
        tags.target_tags.single_output = False
        return tags


def label_scores(model: Any, X: Matrix) -> Floats:
    """Rows x labels scores of any fitted multi-label classifier: higher means more likely."""
    if hasattr(model, "predict_proba"):
        scores = model.predict_proba(X)
        if isinstance(scores, list):
            # scikit-learn's own multi-output classifiers give a rows x classes array per label.
            per_label = zip(scores, model.classes_, strict=True)
            scores = np.column_stack([p[:, classes == 1].sum(axis=1) for p, classes in per_label])
    elif hasattr(model, "decision_function"):
        scores = model.decision_function(X)
    else:
        scores = model.predict(X)
    return np.asarray(dense(scores), dtype=np.float64)
