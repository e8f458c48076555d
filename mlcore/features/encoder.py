"""From a data set's columns to the matrix that a method learns from."""

from typing import Any, Self

from sklearn.base import BaseEstimator

from mlcore.arrays import Matrix
from mlcore.data.columns.rows import Rows
from mlcore.data.dataset import Dataset


class ColumnEncoder(BaseEstimator):
    """The first step of every pipeline, fitted on a split's training rows.

    Numbers and categories pass as they were read: each method imputes and scales in its own way.
    """

    def fit(self, X: Dataset, y: Any = None) -> Self:
        return self

    def transform(self, X: Dataset | Rows) -> Matrix:
        return X.X

    def fit_transform(self, X: Dataset, y: Any = None) -> Matrix:
        return self.fit(X, y).transform(X)
