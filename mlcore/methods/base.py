"""What every estimator shares: input checks, and one way to get label scores."""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple, Self

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin, MultiOutputMixin, clone
from sklearn.utils import Tags, assert_all_finite, check_array
from sklearn.utils.validation import check_is_fitted, has_fit_parameter, validate_data

from mlcore.arrays import Floats, Integers, Labels, Matrix, dense
from mlcore.features.scaling import FeatureScaler
from mlcore.folds import Blocks
from mlcore.methods.declaration import Cutoff
from mlcore.methods.unknown import complete_rows, whole_if_known
from mlcore.parallel import one_blas_thread, openmp_threads, thread_count

_FEATURE_FORMAT = {"accept_sparse": "csr", "dtype": np.float64, "ensure_all_finite": "allow-nan"}


class Training(NamedTuple):
    """All that a fit learns from, once it is checked.

    Attributes
    ----------
    X : float64, dense or CSR.
    Y : dense int64, or floats with NaN if some labels are unknown and the method takes that.
    blocks : the groups or times that the method's own folds must obey.
    notes : sentences on the rows that were left out.
    """

    X: Matrix
    Y: Labels
    weights: Floats | None
    blocks: Blocks | None
    notes: list[str]

    def take(self, rows: Integers) -> "Training":
        weights = None if self.weights is None else self.weights[rows]
        blocks = None if self.blocks is None else self.blocks.take(rows)
        return Training(self.X[rows], self.Y[rows], weights, blocks, self.notes)


class MultiLabelEstimator(MultiOutputMixin, ClassifierMixin, BaseEstimator):
    """A scikit-learn classifier for a rows x labels 0/1 target. A subclass writes ``_fit``."""

    # Whether ``_fit`` takes NaN in Y. If not, it gets only the rows whose labels are all known.
    takes_unknown_labels = False
    # A parameter of the methods to which the scale of a column matters; see ``FeatureScaler``.
    prescaled: tuple[int, int] | None = None

    def fit(self, X: Matrix, y: Any, *, blocks: Blocks | None = None) -> Self:
        """Learn from rows x features ``X`` and rows x labels ``y``: 0, 1, or NaN for unknown.

        A method that makes folds of its own keeps the groups or the order in time of ``blocks``.
        """
        return self._checked_fit(X, y, None, blocks)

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

    def _fit_training(self, training: Training) -> None:
        """A method that makes folds of its own writes this in place of ``_fit``."""
        self._fit(training.X, training.Y, training.weights)

    def _fit_scaler(self, X: Matrix, weights: Floats | None = None) -> Matrix:
        """Fit ``scaler_``, and return the scaled rows."""
        self.scaler_ = FeatureScaler().fit(X, sample_weight=weights, prescaled=self.prescaled)
        return self.scaler_.transform(X)

    def _check_options(self) -> None:
        """Raise ``ValueError`` for an impossible setting."""

    def _checked_fit(self, X: Matrix, y: Any, weights: Any, blocks: Blocks | None) -> Self:
        try:
            self._check_options()
            training = self._check_training(X, y, weights, blocks)
            self.notes_: list[str] = []
            with one_blas_thread, openmp_threads(thread_count(getattr(self, "n_jobs", 1))):
                self._fit_training(training)
            self.notes_ = training.notes + self.notes_
        except BaseException:
            # Half a fit must not pass for a fitted model.
            for name in [name for name in vars(self) if name.endswith("_")]:
                delattr(self, name)
            raise
        return self

    def _check_training(
        self, X: Matrix, Y: Any, weights: Any = None, blocks: Blocks | None = None
    ) -> Training:
        X, Y = validate_data(self, X, **_FEATURE_FORMAT), _checked_labels(Y)
        if len(Y) != X.shape[0]:
            raise ValueError(f"X has {X.shape[0]} rows but Y has {len(Y)}; they must match.")
        if blocks is not None and len(blocks.codes) != len(Y):
            raise ValueError(f"blocks must hold a code for each of the {len(Y)} rows.")
        self.n_labels_ = Y.shape[1]
        training = Training(X, Y, _checked_weights(weights, len(Y)), blocks, [])
        if training.weights is not None:
            training = training.take(np.flatnonzero(training.weights))
        if np.isnan(training.Y).all():
            raise ValueError("Input y contains NaN alone, so no label is known. Tag some rows.")
        if np.isnan(training.Y).any() and not self.takes_unknown_labels:
            rows, note = complete_rows(training.Y)
            training = training.take(rows)._replace(notes=[note])
        return training._replace(Y=whole_if_known(training.Y))

    def _check_rows(self, X: Matrix) -> Matrix:
        """Rows to predict, as float64 and of the width seen in ``fit``."""
        check_is_fitted(self)
        return validate_data(self, X, reset=False, **_FEATURE_FORMAT)

    def _scaled_rows(self, X: Matrix) -> Matrix:
        """Rows to predict, checked and then scaled by ``scaler_``."""
        X = self._check_rows(X)
        return self.scaler_.transform(X)

    @classmethod
    def score_variants(
        cls,
        models: Sequence[Self],
        X: Matrix,
        Y: Labels,
        X_test: Matrix,
        blocks: Blocks | None = None,
    ) -> Iterator[tuple[int, Floats]]:
        """Yield (position in ``models``, test scores) for unfitted models, in any order.

        A method whose settings can share a fit overrides this. The scores must stay exactly
        those of separate fits, and each model gets the ``notes_`` of its fit.
        """
        for position, model in enumerate(models):
            # A copy is fitted, so that no more than one fitted model is held at a time.
            fitted = fit_any(clone(model), X, Y, blocks)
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

    def fit(
        self, X: Matrix, y: Any, sample_weight: Any = None, *, blocks: Blocks | None = None
    ) -> Self:
        """Learn from rows x features ``X`` and rows x labels ``y``: 0, 1, or NaN for unknown.

        A row with a ``sample_weight`` of 2 counts as two, and one with 0 is left out.
        """
        return self._checked_fit(X, y, sample_weight, blocks)


def fit_any(model: Any, X: Matrix, Y: Labels, blocks: Blocks | None = None) -> Any:
    """Fit any multi-label classifier. An outside one gets the complete rows, and a note on it."""
    if isinstance(model, MultiLabelEstimator):
        # An outside subclass may have a plain ``fit(X, y)`` of its own.
        takes_blocks = has_fit_parameter(model, "blocks")
        return model.fit(X, Y, blocks=blocks) if takes_blocks else model.fit(X, Y)
    if np.isnan(Y).any():
        rows, note = complete_rows(Y)
        model.fit(X[rows], whole_if_known(Y[rows]))
        model.notes_ = [note, *getattr(model, "notes_", [])]
    else:
        model.fit(X, whole_if_known(Y))
    return model


def _checked_labels(Y: Any) -> Labels:
    wanted = (
        "Y must be a matrix of 0 and 1 (or NaN for unknown), with a column for each label. "
        "scikit-learn's MultiLabelBinarizer makes one from lists of labels, and LabelBinarizer "
        "from classes."
    )
    if Y is None:
        raise ValueError(f"fit requires y to be passed, but the target y is None. {wanted}")
    try:
        Y = dense(Y).astype(np.float64)
    except (TypeError, ValueError):
        raise ValueError(wanted) from None
    assert_all_finite(Y, allow_nan=True, input_name="y")
    if Y.ndim != 2 or Y.shape[1] == 0 or not ((Y == 0) | (Y == 1) | np.isnan(Y)).all():
        raise ValueError(f"Unknown label type: Only binary classification is supported. {wanted}")
    return whole_if_known(Y)


def _checked_weights(given: Any, n_rows: int) -> Floats | None:
    if given is None:
        return None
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
