"""A loaded multi-label data set."""

import hashlib
import html
import json
from collections.abc import Callable, Sequence
from dataclasses import asdict, dataclass, field, replace
from functools import cached_property
from itertools import compress
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from mlcore.arrays import Integers, Labels, Matrix
from mlcore.checks import check_number
from mlcore.data.columns.schema import Feature, Schema
from mlcore.data.columns.typed import (
    NO_COLUMNS,
    Role,
    TypedColumns,
    decoded,
    group_codes,
    with_dtype,
)
from mlcore.data.statistics import summarise
from mlcore.folds import Blocks

if TYPE_CHECKING:
    import pandas as pd

Identifiers = dict[str, NDArray[np.object_]]

_SHOWN_CHARACTERS = 120


@dataclass(frozen=True, eq=False, repr=False)
class Dataset:
    """A table's features and labels, ready for any estimator. ``load_dataset`` makes one.

    Parameters
    ----------
    name : str
        What tables and figures call it.
    X : ndarray or CSR matrix
        Rows x features, as floats. Missing values are NaN. Text is not in it but in ``texts``,
        as its words are learned from each split's training rows.
    Y : ndarray
        Rows x labels, 0/1.
    feature_names, label_names : list of str
        The columns of ``X`` and of ``Y``.
    notes : list of str
        Sentences on whatever was guessed, dropped or converted.
    n_train : int, optional
        For a train/test pair, how many of the first rows are the training rows.
    schema : Schema, optional
        How the table's columns were encoded. None if the set was not read from a table.
    identifiers : dict
        By column name, each row's text in the columns that name rows and are no features.
    columns : TypedColumns
        Every column of the table. Read them through ``roles`` and ``frame``.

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
    schema: Schema | None = None
    identifiers: Identifiers = field(default_factory=dict)
    # A plain default, so that a set which was pickled without this field finds it on the class.
    columns: TypedColumns = NO_COLUMNS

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
            digest.update(np.ascontiguousarray(self.X, dtype="<f8").tobytes())
        else:
            digest.update(self.X.data.astype("<f8").tobytes())
            digest.update(self.X.indices.astype("<i8").tobytes())
            digest.update(self.X.indptr.astype("<i8").tobytes())
        digest.update(np.ascontiguousarray(self.Y, dtype=np.uint8).tobytes())
        for texts in self.texts.values():
            digest.update(json.dumps(texts.tolist()).encode())
        for by, blocks in self.blocks.items():
            digest.update(by.encode() + blocks.codes.astype("<i8").tobytes())
        return digest.hexdigest()

    @property
    def texts(self) -> Identifiers:
        """By column name, each row's text in the columns that the methods learn words from."""
        return self.columns.texts

    @cached_property
    def blocks(self) -> dict[str, Blocks]:
        """Under "group" and "time", if the set has such a column: which rows stay together."""
        found = {}
        if self.columns.groups is not None:
            found["group"] = Blocks("group", group_codes(self.columns.groups))
        if (times := self.columns.times) is not None:
            ranks = np.unique(times, return_inverse=True)[1]
            found["time"] = Blocks("time", np.where(np.isnan(times), -1, ranks))
        return found

    @property
    def roles(self) -> dict[str, Role]:
        """Each column's role: number, category, text, id, group, time, ignore or label."""
        if self.columns.roles and self._is_as_read:
            return dict(self.columns.roles)
        roles: dict[str, Role] = dict.fromkeys(self.identifiers, "id")
        roles.update({f.name: "category" if f.categories else "number" for f in self.features})
        roles.update(dict.fromkeys(self._label_columns, "label"))
        return roles

    @property
    def hierarchy(self) -> tuple[tuple[str, str], ...]:
        """Pairs of a label and its parent, if the file arranges its labels so."""
        pairs, names = self.schema.hierarchy if self.schema else (), set(self.label_names)
        return tuple(pair for pair in pairs if names.issuperset(pair))

    @property
    def carried(self) -> dict[str, Any]:
        """By name, the columns that go with predictions: identifiers, ignored ones and keys."""
        return self.columns.carried or self.identifiers

    def frame(self) -> "pd.DataFrame":
        """The table with all its columns, each with a fitting dtype.

        Returns
        -------
        DataFrame
            A copy. Label columns hold 0/1, and a column of tags holds lists.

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
        import pandas as pd

        roles = self.roles
        found: dict[str, Any] = dict(decoded(self.X, self.features))
        for name, values in (self.identifiers | self.columns.values).items():
            if roles.get(name, "number") != "number":
                found[name] = with_dtype(values, roles[name])
        if self._label_columns == self.label_names:
            found.update(zip(self.label_names, self.Y.T, strict=True))
        else:
            tags = [list(compress(self.label_names, row)) for row in self.Y.tolist()]
            found[self._label_columns[0]] = pd.Series(tags, dtype=object)
        return pd.DataFrame({name: found[name] for name in roles})

    def describe(self) -> "pd.Series":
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
        import pandas as pd

        # As objects, the counts stay whole numbers.
        return pd.Series(asdict(summarise(self)), name=self.name, dtype=object)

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
        rows = np.asarray(rows)
        if rows.dtype == bool and rows.shape == (self.n_rows,):
            rows = np.flatnonzero(rows)
        if rows.ndim != 1 or (rows.size and rows.dtype.kind not in "iu"):
            raise ValueError("rows must be a list of row numbers. For random rows, use sample(n).")
        rows = rows.astype(np.intp, copy=False)
        if (outside := rows[(rows >= self.n_rows) | (rows < -self.n_rows)]).size:
            raise ValueError(f"There is no row {outside[0]}; give 0 to {self.n_rows - 1}.")
        # Counted from the end, a test row would sort among the training rows.
        rows = np.sort(rows % self.n_rows)
        n_train = None if self.n_train is None else int(np.searchsorted(rows, self.n_train))
        return replace(
            self,
            name=name or self.name,
            X=self.X[rows],
            Y=self.Y[rows],
            identifiers={column: values[rows] for column, values in self.identifiers.items()},
            n_train=n_train if n_train and n_train < len(rows) else None,
            columns=self.columns.take(rows),
        )

    def __repr__(self) -> str:
        return "\n".join(f"{title:<13} {text}" for title, text in self._overview(str).items())

    def _repr_html_(self) -> str:
        rows = (
            f'<tr><th>{title}</th><td style="text-align:left">{text}</td></tr>'
            for title, text in self._overview(html.escape).items()
        )
        return f"<table>{''.join(rows)}</table>"

    def _overview(self, escape: Callable[[str], str]) -> dict[str, str]:
        def brief(names: Sequence[str]) -> str:
            text = " ".join(", ".join(map(str, names[:_SHOWN_CHARACTERS])).split())
            shown = text[:_SHOWN_CHARACTERS]
            while len(escape(shown)) > _SHOWN_CHARACTERS:
                shown = shown[:-1]
            return escape(shown) + ("" if shown == text else "…")

        pair = f" ({self.n_train:,} for training, then the test rows)" if self.n_train else ""
        used = ("number", "category", "label")
        unused = [n for n, role in self.roles.items() if role not in used and n not in self.texts]
        lines = {
            "Dataset": brief([self.name]),
            "rows": f"{self.n_rows:,}{pair}",
            "features": f"{self.n_features:,}: {brief(self.feature_names)}" * bool(self.n_features),
            "text": brief(list(self.texts)),
            "labels": f"{self.n_labels:,}: {brief(self.label_names)}",
            "other columns": brief(unused),
            "notes": f"{len(self.notes)}, in .notes" if self.notes else "",
        }
        return {title: text for title, text in lines.items() if text}

    @cached_property
    def _is_as_read(self) -> bool:
        """False for a set that was made from arrays, or was given other features or labels."""
        return (
            self.schema is not None
            and self.schema.feature_names == self.feature_names
            and list(self.schema.labels) == self.label_names
        )

    @property
    def features(self) -> tuple[Feature, ...]:
        """The table's columns that ``X`` holds, each with its categories if it has any."""
        if self.schema and self._is_as_read:
            return self.schema.features
        return tuple(map(Feature, self.feature_names))

    @property
    def _label_columns(self) -> list[str]:
        return self.schema.label_columns if self.schema and self._is_as_read else self.label_names
