"""Training matrices for XGBoost, without sorting the original features again for each label."""

import threading

import numpy as np
import xgboost
from scipy import sparse

from mlcore.arrays import Floats, Matrix
from mlcore.methods.boosting.layout import with_columns

MAX_BINS = 20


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
    return xgboost.QuantileDMatrix(X, max_bin=MAX_BINS, nthread=1, ref=ref)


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
