"""The features in the form in which XGBoost learns from them fastest, binned once."""

import threading
from typing import Self

import numpy as np
import xgboost
from scipy import sparse

from mlcore.arrays import Floats, Integers, Matrix, dense
from mlcore.savable import saved_as

# A child needs a Hessian of 1, and a row brings at most 1/4.
_FEWEST_ROWS_IN_A_CHILD = 4
_SPARSE_BELOW_DENSITY = 0.2
MAX_BINS = 20
_LARGEST = np.finfo(np.float32).max


@saved_as("tree-layout")
class TreeLayout:
    """Drop the columns that no tree could split on, and store mostly-zero data as CSR.

    XGBoost reads an absent CSR entry as missing, not as zero, so new rows must come in the
    layout of the training rows. It depends on their values alone, not on how they were stored.

    Attributes
    ----------
    columns_ : the input columns that are kept (the first alone, if none can be split).
    sparse_ : whether rows come back as CSR. Zeros and missing values then go the same way.
    """

    def fit(self, X: Matrix) -> Self:
        filled = np.asarray((X != 0).sum(axis=0)).ravel()
        varies = dense(X.min(axis=0)).ravel() != dense(X.max(axis=0)).ravel()
        usable = np.flatnonzero(varies & (filled >= _FEWEST_ROWS_IN_A_CHILD))
        self.columns_ = usable if len(usable) else np.array([0])
        self.sparse_ = bool(filled[self.columns_].mean() < _SPARSE_BELOW_DENSITY * X.shape[0])
        return self

    def transform(self, X: Matrix) -> Matrix:
        X = X[:, self.columns_]
        if not self.sparse_:
            return np.ascontiguousarray(dense(X).clip(-_LARGEST, _LARGEST), dtype=np.float32)
        X = sparse.csr_matrix(X)
        X.sum_duplicates()
        X.data = np.nan_to_num(X.data).clip(-_LARGEST, _LARGEST).astype(np.float32)
        X.eliminate_zeros()
        return X


def with_groups(X: Matrix, groups: Integers, n_groups: int) -> Matrix:
    """``X`` with a 0/1 column for each group: a group's number is a name, not a magnitude."""
    if n_groups == 1:
        return X
    return with_columns(X, (groups[:, None] == np.arange(n_groups)).astype(np.float32))


def with_columns(X: Matrix, columns: Floats) -> Matrix:
    """``X`` with more columns on its right, in the layout of ``X``."""
    if sparse.issparse(X):
        return sparse.hstack([X, sparse.csr_matrix(columns)], format="csr", dtype=np.float32)
    return np.hstack([X, columns], dtype=np.float32)


class _Quantised(xgboost.QuantileDMatrix):
    """Its columns have no names. Saying so here spares each round the calls that look them up."""

    feature_names = feature_types = None


class BinnedRows:
    """Training rows in a ``TreeLayout``, cut into bins once for all labels."""

    def __init__(self, X: Matrix) -> None:
        self._X = X
        # XGBoost sorts only the filled entries of sparse rows, which is quick enough.
        self._edges = None if sparse.issparse(X) else _bin_edges(X)
        self._own = threading.local()

    def matrix(self) -> xgboost.DMatrix:
        """The calling thread's own matrix. Each of its labels is set on it in turn."""
        if not hasattr(self._own, "matrix"):
            self._own.matrix = _quantised(self._X, self._edges)
        return self._own.matrix

    def matrix_with(self, columns: Floats) -> xgboost.DMatrix:
        """A new matrix, with more columns on the right."""
        X = with_columns(self._X, columns)
        if self._edges is None:
            # The booster bins it, without the four calls back into Python of a quantised one.
            return xgboost.DMatrix(X, nthread=1)
        return _quantised(X, with_columns(self._edges, _bin_edges(columns)))


def _quantised(X: Matrix, edges: Floats | None) -> xgboost.DMatrix:
    # XGBoost takes bins only from another matrix. With so few rows, each value starts a bin.
    ref = None if edges is None else xgboost.DMatrix(edges, nthread=1)
    if not sparse.issparse(X):
        # XGBoost reads a CSR matrix with every entry filled twice as fast as the same array.
        n_rows, width = X.shape
        columns = np.tile(np.arange(width, dtype=np.int32), n_rows)
        X = sparse.csr_matrix((X.ravel(), columns, np.arange(n_rows + 1) * width), shape=X.shape)
    return _Quantised(X, max_bin=MAX_BINS, nthread=1, ref=ref)


def _bin_edges(X: Floats) -> Floats:
    """Bins x columns: each column's distinct values, evenly thinned if they are too many."""
    ordered = np.sort(np.ascontiguousarray(X.T, dtype=np.float32), axis=1)
    is_new = ~np.isnan(ordered)
    is_new[:, 1:] &= ordered[:, 1:] != ordered[:, :-1]
    # A column with no known value keeps one NaN, which gives it no bin.
    is_new[:, 0] = True
    counts = is_new.sum(axis=1)
    ranks = np.arange(MAX_BINS)[:, None] * (counts - 1) // (MAX_BINS - 1)
    return ordered[is_new][counts.cumsum() - counts + ranks]
