"""Imputing and min-max scaling that keep sparse data sparse."""

from typing import Self

import numpy as np
from scipy import sparse
from sklearn.base import BaseEstimator, TransformerMixin

from mlcore.arrays import Floats, Matrix, dense
from mlcore.savable import saved_as

# A new value may lie any number of tiny spans away. This far still squares, and fits a float32.
_FARTHEST = 1e30


@saved_as("feature-scaler")
class FeatureScaler(TransformerMixin, BaseEstimator):
    """Fill missing values with the training mean, then min-max scale, not clipped to [0, 1].

    Columns that are constant in training are dropped. New rows come back in the layout seen in
    ``fit``, dense or CSR. A sparse column with both zeros and negative values is scaled but not
    shifted, which would fill it; distances and linear SVMs do not depend on the shift.
    scikit-learn's ``MinMaxScaler`` refuses sparse input, hence this class.

    Attributes
    ----------
    columns_ : the input columns that are kept (the first alone, as zeros, if none varies).
    """

    def fit(
        self,
        X: Matrix,
        Y: object = None,
        sample_weight: Floats | None = None,
        prescaled: tuple[int, int] | None = None,
    ) -> Self:
        """``prescaled`` is the start and stop of last columns that are left as they are.

        TF-IDF comes scaled by row, and stretching each column would undo its weights. If ``X``
        does not end at the stop, an earlier step has made other columns, and all are scaled.
        """
        self.sparse_ = sparse.issparse(X)
        self.fill_ = _column_means(X, sample_weight)
        X = self._filled(X)
        low, high = dense(X.min(axis=0)).ravel(), dense(X.max(axis=0)).ravel()
        varying = np.flatnonzero(high > low)
        self.columns_ = varying if len(varying) else np.array([0])
        low, high = low[self.columns_], high[self.columns_]
        self.span_ = np.where(high > low, high - low, np.inf)
        self.shift_ = np.where((low < 0) & (high >= 0), 0.0, low) if self.sparse_ else low
        if prescaled is not None and prescaled[1] == X.shape[1]:
            is_left = self.columns_ >= prescaled[0]
            self.span_[is_left], self.shift_[is_left] = 1.0, 0.0
        return self

    @np.errstate(over="ignore")
    def transform(self, X: Matrix) -> Matrix:
        if not self.sparse_:
            scaled = (dense(self._filled(X)[:, self.columns_]) - self.shift_) / self.span_
            return np.ascontiguousarray(scaled.clip(-_FARTHEST, _FARTHEST, out=scaled))
        X = sparse.csr_matrix(self._filled(X)[:, self.columns_])
        if self.shift_.any():
            X = X - sparse.csr_matrix(np.ones((X.shape[0], 1))) @ sparse.csr_matrix(self.shift_)
        X.data /= self.span_[X.indices]
        X.data.clip(-_FARTHEST, _FARTHEST, out=X.data)
        X.eliminate_zeros()
        X.sort_indices()
        return X

    def _filled(self, X: Matrix) -> Matrix:
        missing = np.isnan(X.data if sparse.issparse(X) else X)
        if not missing.any():
            return X
        if not sparse.issparse(X):
            return np.where(missing, self.fill_, X)
        X = X.copy()
        X.data[missing] = self.fill_[X.indices[missing]]
        return X


def _column_means(X: Matrix, weights: Floats | None) -> np.ndarray:
    """Means of the known values, 0 where there are none."""
    if not np.isnan(X.data if sparse.issparse(X) else X).any():
        return np.asarray(X.sum(axis=0)).ravel() / X.shape[0]
    weights = np.ones(X.shape[0]) if weights is None else weights
    gaps, values = X != X, X.copy()
    np.nan_to_num(values.data if sparse.issparse(X) else values, copy=False)
    known = weights.sum() - gaps.T @ weights
    means = (values.T @ weights) / np.where(known > 0, known, 1)
    # Rounding can push a constant column's mean off its value, and scaling would blow that gap up.
    if sparse.issparse(X):
        low, high = dense(X.nanmin(axis=0)).ravel(), dense(X.nanmax(axis=0)).ravel()
    else:
        low, high = np.fmin.reduce(X, axis=0), np.fmax.reduce(X, axis=0)
    return np.where(low == high, low, means)
