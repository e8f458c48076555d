"""What every estimator shares: input checks, and one way to get label scores."""

from collections.abc import Iterator, Sequence
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin, MultiOutputMixin, clone
from sklearn.utils import Tags, assert_all_finite, check_array
from sklearn.utils.validation import check_is_fitted, validate_data

from mlcore.arrays import Floats, Integers, Labels, Matrix, dense
from mlcore.methods.declaration import Cutoff
from mlcore.methods.learners.base_learner import check_learner
from mlcore.parallel import one_blas_thread, openmp_threads, thread_count

_FEATURE_FORMAT = {"accept_sparse": "csr", "dtype": np.float64, "ensure_all_finite": "allow-nan"}


class MultiLabelEstimator(MultiOutputMixin, ClassifierMixin, BaseEstimator):
    """A scikit-learn classifier for a rows x labels 0/1 target. A subclass writes ``_fit``."""

    def fit(self, X: Matrix, y: Any = None, *, Y: Any = None) -> Self:
        """Learn from rows x features ``X`` and the rows x labels 0/1 matrix ``y`` (or ``Y``)."""
        return self._checked_fit(X, y, Y)

    @property
    def cutoff(self) -> Cutoff:
        """When it says yes, which is known before a fit."""
        return Cutoff()

    def predict(self, X: Matrix) -> Labels:
        """Rows x labels, 0/1."""
        return self.cutoff.apply(label_scores(self, X))

    @property
    def classes_(self) -> Integers:
        """The labels' numbers. Under three would pass for one binary target, so each is [0, 1]."""
        n_labels = self.n_labels_
        return np.arange(n_labels) if n_labels > 2 else np.tile([0, 1], (n_labels, 1))

    def _fit(self, X: Matrix, Y: Labels, weights: Floats | None) -> None:
        """Learn from checked rows. Only a ``WeightedEstimator`` gets weights, all above 0."""
        raise NotImplementedError

    def _check_options(self) -> None:
        """Raise ``ValueError`` for an impossible setting."""

    def _checked_fit(self, X: Matrix, y: Any, Y: Any, weights: Any = None) -> Self:
        try:
            if y is not None and Y is not None:
                raise ValueError("y and Y are two names for the labels; give only one.")
            self._check_options()
            X, Y = self._check_training(X, Y if y is None else y)
            if weights is not None:
                weights = _checked_weights(weights, len(Y))
                X, Y, weights = X[weights > 0], Y[weights > 0], weights[weights > 0]
            self.notes_: list[str] = []
            with one_blas_thread, openmp_threads(thread_count(getattr(self, "n_jobs", 1))):
                self._fit(X, Y, weights)
        except BaseException:
            # Half a fit must not pass for a fitted model.
            for name in [name for name in vars(self) if name.endswith("_")]:
                delattr(self, name)
            raise
        return self

    def _check_training(self, X: Matrix, Y: Any) -> tuple[Matrix, Labels]:
        """``X`` as float64, dense or CSR, and ``Y`` as a dense int64 array."""
        check_learner(getattr(self, "estimator", None))
        X, Y = validate_data(self, X, **_FEATURE_FORMAT), _checked_labels(Y)
        if len(Y) != X.shape[0]:
            raise ValueError(f"X has {X.shape[0]} rows but Y has {len(Y)}; they must match.")
        self.n_labels_ = Y.shape[1]
        return X, Y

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


class WeightedEstimator(MultiLabelEstimator):
    """One whose method can honour a weight for each row."""

    def fit(self, X: Matrix, y: Any = None, sample_weight: Any = None, *, Y: Any = None) -> Self:
        """Learn from rows x features ``X`` and the rows x labels 0/1 matrix ``y`` (or ``Y``).

        A row with a ``sample_weight`` of 2 counts as two, and one with 0 is left out.
        """
        return self._checked_fit(X, y, Y, sample_weight)


def _checked_labels(Y: Any) -> Labels:
    wanted = (
        "Y must be a matrix of 0 and 1, with a column for each label. scikit-learn's "
        "MultiLabelBinarizer makes one from lists of labels, and LabelBinarizer from classes."
    )
    if Y is None:
        raise ValueError(f"fit requires y to be passed, but the target y is None. {wanted}")
    try:
        Y = dense(Y).astype(np.float64)
    except (TypeError, ValueError):
        raise ValueError(wanted) from None
    assert_all_finite(Y, input_name="y")
    if Y.ndim != 2 or Y.shape[1] == 0 or not ((Y == 0) | (Y == 1)).all():
        raise ValueError(f"Unknown label type: Only binary classification is supported. {wanted}")
    return Y.astype(np.int64)


def _checked_weights(given: Any, n_rows: int) -> Floats:
    weights = check_array(given, ensure_2d=False, dtype=np.float64, input_name="sample_weight")
    if weights.shape != (n_rows,) or weights.min() < 0 or not weights.any():
        raise ValueError(
            f"sample_weight must hold a number of at least 0 for each of the {n_rows} rows, "
            "and not all may be zero."
        )
    return weights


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
