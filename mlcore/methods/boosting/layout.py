"""The features in the form in which XGBoost learns from them fastest."""

from typing import Self

import numpy as np
from scipy import sparse

from mlcore.arrays import Floats, Integers, Matrix, dense
from mlcore.savable import saved_as

# A child needs a Hessian of 1, and a row brings at most 1/4.
_FEWEST_ROWS_IN_A_CHILD = 4
_SPARSE_BELOW_DENSITY = 0.2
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
