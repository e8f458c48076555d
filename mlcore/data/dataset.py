"""A loaded multi-label data set."""

import hashlib
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from mlcore.arrays import Integers, Labels, Matrix
from mlcore.data.columns.schema import Schema

Identifiers = dict[str, NDArray[np.object_]]


@dataclass(frozen=True, eq=False)
class Dataset:
    """Features and labels, ready for any estimator.

    Attributes
    ----------
    X : rows x columns of floats, NumPy or CSR. Missing values are NaN.
    Y : rows x labels, 0/1.
    notes : sentences on whatever was guessed, dropped or converted.
    n_train : for a train/test pair, how many of the first rows came from the training file.
    schema : how the file's columns were encoded. None if the set was not read from a file.
    identifiers : by column name, each row's text in the columns that name rows and are no features.
    """

    name: str
    X: Matrix
    Y: Labels
    feature_names: list[str]
    label_names: list[str]
    notes: list[str] = field(default_factory=list)
    n_train: int | None = None
    schema: Schema | None = None
    identifiers: Identifiers = field(default_factory=dict)

    @property
    def n_rows(self) -> int:
        return self.Y.shape[0]

    @property
    def n_features(self) -> int:
        return self.X.shape[1]

    @property
    def n_labels(self) -> int:
        return self.Y.shape[1]

    @cached_property
    def fingerprint(self) -> str:
        """SHA-256 of the numbers and their layout, whatever the file and columns are called."""
        digest = hashlib.sha256(repr((self.X.shape, self.Y.shape)).encode())
        if isinstance(self.X, np.ndarray):
            digest.update(np.ascontiguousarray(self.X, dtype="<f8").tobytes())
        else:
            digest.update(self.X.data.astype("<f8").tobytes())
            digest.update(self.X.indices.astype("<i8").tobytes())
            digest.update(self.X.indptr.astype("<i8").tobytes())
        digest.update(np.ascontiguousarray(self.Y, dtype=np.uint8).tobytes())
        return digest.hexdigest()

    def take(self, rows: Integers, name: str | None = None) -> "Dataset":
        """The given rows, in their order in this set. A train/test pair stays one."""
        rows = np.sort(rows)
        n_train = None if self.n_train is None else int(np.searchsorted(rows, self.n_train))
        return replace(
            self,
            name=name or self.name,
            X=self.X[rows],
            Y=self.Y[rows],
            identifiers={column: values[rows] for column, values in self.identifiers.items()},
            n_train=n_train if n_train and n_train < len(rows) else None,
        )
