"""A loaded multi-label data set."""

import hashlib
import json
import textwrap
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import compress
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from mlcore.arrays import Integers, Labels, Matrix, dense
from mlcore.checks import check_number
from mlcore.data import limits
from mlcore.data.columns.cells import cell_texts
from mlcore.data.columns.column import CHOSEN, Column, Role
from mlcore.data.columns.encoding import Block, encode, group_codes, read_texts
from mlcore.data.columns.guessing import is_named
from mlcore.data.columns.numbers import as_number_type
from mlcore.data.columns.times import read_times
from mlcore.data.formats.sheet import Origin
from mlcore.data.statistics import summarise
from mlcore.folds import Blocks

# By column name, an array with each row's text.
Identifiers = dict[str, Any]
# Past this many 0/1 values for categories, X is sparse.
_MOST_DENSE_MARKS = 30_000_000


@dataclass(frozen=True, eq=False, repr=False)
class Dataset:
    """A table, a role for each of its columns, and its labels. ``load_dataset`` makes one.

    Parameters
    ----------
    name : str
        What tables and figures call it.
    X : ndarray or CSR matrix
        Rows x features: the numbers and categories as floats, with NaN where one is missing.
        It is for your own use. A fit takes its categories and words from its training rows alone.
    Y : ndarray
        Rows x labels, 0/1, as int8 past 30 million cells. If a label is unknown in some row,
        floats with NaN there.
    feature_names, label_names : list of str
        The columns of ``X`` and of ``Y``.
    notes : list of str
        Sentences on whatever was guessed, dropped or converted.
    n_train : int, optional
        For a train/test pair, how many of the first rows are the training rows.
    positions : ndarray
        Where the rows of ``X`` and ``Y`` stand in ``table``.
    reading : dict
        The arguments of ``load_dataset`` that read the file in the same way again.

    Examples
    --------
    >>> from mlcore import load_dataset
    >>> data = load_dataset("photos")
    >>> data.X.shape == (data.n_rows, data.n_features)
    True
    """

    name: str
    X: Matrix
    Y: Labels
    feature_names: list[str]
    label_names: list[str]
    notes: list[str] = field(default_factory=list)
    n_train: int | None = None
    columns: tuple[Column, ...] = ()
    # Every row of the file. The numbers of a sparse file stay beside them, in ``block``.
    written: pd.DataFrame = field(default_factory=pd.DataFrame)
    block: Block | None = None
    positions: Integers = field(default_factory=lambda: np.arange(0))
    untagged_positions: Integers = field(default_factory=lambda: np.arange(0))
    # Pairs of a label and its parent.
    links: tuple[tuple[str, str], ...] = ()
    # How the file and its labels were written. None if the set was made from arrays.
    schema: Any = None
    reading: dict[str, Any] = field(default_factory=dict)
    # Where each run of the table's rows stands in the user's files.
    origins: tuple[Origin, ...] = ()
    # The folder of the upload that it comes from. What is stored of the set goes when that does.
    folder: Path | None = None

    def __post_init__(self) -> None:
        if len(self.positions) != len(self.Y):
            object.__setattr__(self, "positions", np.arange(len(self.Y)))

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
        """SHA-256 of all that fits and splits use, whatever the file and columns are called."""
        digest = hashlib.sha256(repr((self.X.shape, self.Y.shape)).encode())
        if isinstance(self.X, np.ndarray):
            digest.update(np.ascontiguousarray(self.X, dtype="<f8").ravel().data)
        else:
            digest.update(self.X.data.astype("<f8").tobytes())
            digest.update(np.r_[self.X.indices, self.X.indptr].astype("<i8").tobytes())
        Y = np.nan_to_num(self.Y, nan=2) if self.Y.dtype.kind == "f" else self.Y
        digest.update(np.ascontiguousarray(Y, dtype=np.uint8).ravel().data)
        for texts in self.texts.values():
            digest.update(json.dumps(texts.tolist()).encode())
        for by, blocks in self.blocks.items():
            digest.update(by.encode() + blocks.codes.astype("<i8").tobytes())
        return digest.hexdigest()

    @cached_property
    def remembered(self) -> dict[object, Any]:
        """What ``mlcore.data.caching`` keeps for as long as this set is in memory."""
        return {}

    @cached_property
    def features(self) -> tuple[Column, ...]:
        """The columns that ``X`` holds."""
        read = tuple(column for column in self.columns if column.is_feature)
        return read or tuple(Column(name, "number") for name in self.feature_names)

    @property
    def roles(self) -> dict[str, Role]:
        """Each column's role: number, category, text, id, group, time, ignore or label."""
        labels = () if self.columns else [Column(name, "label") for name in self.label_names]
        return {column.name: column.role for column in (*self.columns, *self.features, *labels)}

    def column_with(self, role: str) -> str | None:
        """The name of the first column that has this role, such as the group or the time."""
        return next((column.name for column in self.columns if column.role == role), None)

    def cells(self, name: str) -> pd.Series:
        """One column's cells in the rows of ``X``, as they were written."""
        if name in self.written:
            cells = self.written[name]
            return cells if self._has_every_row else cells.iloc[self.positions]
        if self.block and name in self.block.places:
            values = dense(self.block.matrix[:, [self.block.places[name]]])[self.positions]
        else:
            values = dense(self.X[:, [self.feature_names.index(name)]])
        return pd.Series(values.ravel(), self.positions, name=name)

    @cached_property
    def _has_every_row(self) -> bool:
        return np.array_equal(self.positions, np.arange(len(self.written)))

    def with_columns(self, columns: Sequence[Column]) -> "Dataset":
        """The same rows and labels, with ``X`` made from the cells as these columns say."""
        features = [column for column in columns if column.is_feature]
        names = [name for column in features for name in column.encoded_names]
        limits.FEATURES.check(len(names), self.name)
        n_marks = self.n_rows * sum(len(own.categories) for own in features if not own.is_binary)
        ready = None
        if self.block:
            places = self.block.places
            plain = {c.name: places[c.name] for c in features if c.name in places and c.is_plain}
            ready = Block(self.block.matrix[self.positions], plain)
        is_sparse = bool(self.block) or n_marks > _MOST_DENSE_MARKS
        X = encode(self.cells, features, self.n_rows, is_sparse, ready)
        return replace(self, X=X, feature_names=names, columns=tuple(columns))

    @cached_property
    def texts(self) -> Identifiers:
        """By column name, each row's text in the columns that the methods learn words from."""
        return {c.name: read_texts(self.cells(c.name)) for c in self.columns if c.role == "text"}

    @cached_property
    def identifiers(self) -> Identifiers:
        """By column name, each row's text in the columns outside ``X`` that nobody left out."""
        others = (c for c in self.columns if not c.is_feature and c.role != "label")
        names = [c.name for c in others if (c.role, c.reason) != ("ignore", CHOSEN)]
        return {name: cell_texts(self.cells(name)) for name in names}

    @cached_property
    def carried(self) -> dict[str, Any]:
        """By name, the columns that go with predictions: those outside ``X``, and keys."""
        kept = {c.name for c in self.columns if not c.is_feature or is_named(c.name, "id", "key")}
        kept -= {column.name for column in self.columns if column.role == "label"}
        return {name: self.cells(name).array for name in self.written.columns if name in kept}

    @cached_property
    def blocks(self) -> dict[str, Blocks]:
        """Under "group" and "time", if the set has such a column: which rows stay together."""
        columns, found = {column.role: column for column in self.columns}, {}
        if "group" in columns:
            found["group"] = Blocks("group", group_codes(self.cells(columns["group"].name)))
        if "time" in columns:
            times = read_times(self.cells(columns["time"].name), columns["time"])
            found["time"] = Blocks("time", pd.factorize(times, sort=True)[0])
        return found

    @property
    def hierarchy(self) -> tuple[tuple[str, str], ...]:
        """Pairs of a label and its parent, if the file arranges its labels so."""
        names = set(self.label_names)
        return tuple(pair for pair in self.links if names.issuperset(pair))

    @cached_property
    def table(self) -> pd.DataFrame:
        """Every row of the file, tagged or not, in its order and as it was written."""
        return self._rows_at(np.arange(len(self.written))) if self.columns else self.frame()

    @property
    def untagged(self) -> pd.DataFrame:
        """The rows of ``table`` in which no label is known. They are not in ``X`` or ``Y``."""
        return self._rows_at(self.untagged_positions)

    def frame(self) -> pd.DataFrame:
        """The rows of ``X`` and ``Y``, with all their columns.

        Returns
        -------
        DataFrame
            A copy, with the cells as they were written. Plain numbers have a dtype of numbers.
            Label columns hold 0/1, and a column of tags holds lists.

        Examples
        --------
        >>> import pandas as pd
        >>> from mlcore import load_dataset
        >>> walks = pd.DataFrame({"path": ["mud", "rock"], "tags": ["lake", "hill; lake"]})
        >>> load_dataset(walks, "tags").frame()
           path          tags
        0   mud        [lake]
        1  rock  [hill, lake]
        """
        if not self.columns:
            features = pd.DataFrame(dense(self.X), columns=self.feature_names)
            return pd.concat([features, pd.DataFrame(self.Y, columns=self.label_names)], axis=1)
        rows = self._rows_at(self.positions).reset_index(drop=True)
        cells = dict(rows.items())
        numbers = [c.name for c in self.columns if c.role == "number" and c.decimal == "."]
        cells |= {name: as_number_type(cells[name]) for name in numbers}
        labels = [column.name for column in self.columns if column.role == "label"]
        if set(labels) >= set(self.label_names):
            cells |= dict(zip(self.label_names, map(pd.Series, self.Y.T), strict=True))
        elif len(labels) == 1:
            tags = [list(compress(self.label_names, row)) for row in (self.Y == 1).tolist()]
            cells[labels[0]] = pd.Series(tags, dtype=object)
        return pd.DataFrame(cells)

    def _rows_at(self, positions: Integers) -> pd.DataFrame:
        rows = self.written.iloc[positions]
        if not self.block:
            return rows
        matrix = self.block.matrix[positions].tocsc()
        numbers = {
            name: pd.arrays.SparseArray(dense(matrix[:, [at]]).ravel(), fill_value=0.0)
            for name, at in self.block.places.items()
        }
        rows = pd.concat([rows, pd.DataFrame(numbers, rows.index)], axis=1)
        return rows[[column.name for column in self.columns if column.name in rows]]

    def describe(self) -> pd.Series:
        """The set's size, and what its labels are like.

        Returns
        -------
        Series
            ``rows``, ``features`` and ``labels``; ``cardinality``, the mean number of labels in a
            row, and ``density``, that over the number of labels; the distinct ``labelsets``, and
            the ``single_labelsets`` that only one row has; ``rows_without_label``; and the
            imbalance measures ``mean_ir``, ``max_ir`` and ``scumble``.

        Examples
        --------
        >>> from mlcore import load_dataset
        >>> load_dataset("photos").sample(50).describe()["rows"]
        50
        """
        # As objects, the counts stay whole numbers.
        return pd.Series(summarise(self.Y, self.n_features), name=self.name, dtype=object)

    def sample(self, n: int) -> "Dataset":
        """A random sample of the rows, the same every time.

        Parameters
        ----------
        n : int
            How many rows. A set with no more than that is returned as it is.

        Examples
        --------
        >>> from mlcore import load_dataset
        >>> load_dataset("photos").sample(50).name
        'photos (sample of 50 rows)'
        """
        check_number("n", n, 1, whole=True)
        if n >= self.n_rows:
            return self
        rows = np.random.RandomState(0).permutation(self.n_rows)[:n]
        return self.take(rows, f"{self.name} (sample of {n:,} rows)")

    def take(self, rows: Integers, name: str | None = None) -> "Dataset":
        """The given rows, in their order in this set. A train/test pair stays one.

        Parameters
        ----------
        rows : array of int or bool
            The rows' positions, from 0, or a mask with a value for each row.
        name : str, optional
            A name for the part.

        Examples
        --------
        >>> from mlcore import load_dataset
        >>> load_dataset("photos").take([0, 2, 5]).n_rows
        3
        """
        try:
            rows = np.sort(np.arange(self.n_rows)[np.asarray(rows) if np.size(rows) else []])
        except IndexError:
            raise ValueError(
                f"rows must be a list of row numbers from 0 to {self.n_rows - 1}, or a mask with a "
                "value for each row. For random rows, use sample(n)."
            ) from None
        n_train = None if self.n_train is None else int(np.searchsorted(rows, self.n_train))
        return replace(
            self,
            name=name or self.name,
            X=self.X[rows],
            Y=self.Y[rows],
            n_train=n_train if n_train and n_train < len(rows) else None,
            positions=self.positions[rows],
        )

    def for_fits(self) -> "Dataset":
        """A copy with no more than fits and splits use, to send to another process."""
        used = [c for c in self.columns if c.is_input or c.role in ("group", "time")]
        cells = {
            c.name: self.cells(c.name).array for c in used if c.role != "number" and not c.is_plain
        }
        return Dataset(
            *(self.name, self.X, self.Y, self.feature_names, self.label_names),
            n_train=self.n_train,
            columns=tuple(used),
            written=pd.DataFrame(cells),
            links=self.links,
        )

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name != "remembered"}

    def __repr__(self) -> str:
        def brief(names: Sequence[str]) -> str:
            return textwrap.shorten(", ".join(map(str, names[:100])), 120, placeholder="…")

        pair = f" ({self.n_train:,} for training, then the test rows)" if self.n_train else ""
        unused = [c.name for c in self.columns if not c.is_input and c.role != "label"]
        n_untagged = len(self.untagged_positions)
        lines = {
            "Dataset": brief([self.name]),
            "rows": f"{self.n_rows:,}{pair}",
            "features": f"{self.n_features:,}: {brief(self.feature_names)}"
            if self.features
            else "",
            "text": brief(list(self.texts)),
            "labels": f"{self.n_labels:,}: {brief(self.label_names)}",
            "untagged rows": f"{n_untagged:,}, in .untagged" if n_untagged else "",
            "other columns": brief(unused),
            "notes": f"{len(self.notes)}, in .notes" if self.notes else "",
        }
        return "\n".join(f"{title:<13} {text}" for title, text in lines.items() if text)
