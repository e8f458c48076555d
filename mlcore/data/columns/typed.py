"""A table's columns with their roles, as a data set keeps them beside X and Y."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np

from mlcore.arrays import Integers, Matrix, dense
from mlcore.data.columns.schema import Feature
from mlcore.data.formats.table import number_text

# Only numbers and categories are in X.
Role = Literal["number", "category", "text", "id", "time", "ignore", "label"]


@dataclass(frozen=True, eq=False)
class TypedColumns:
    """``roles`` has every column, in the table's order.

    ``values`` has only the columns that X and Y cannot give back as they were written. A
    file's are NumPy arrays of text as written, and a DataFrame's are its own pandas arrays.
    """

    roles: dict[str, Role]
    values: dict[str, Any]

    @property
    def carried(self) -> dict[str, Any]:
        """The columns that go with predictions, so that these can be joined to their rows."""
        return {name: own for name, own in self.values.items() if self.roles[name] != "category"}

    def take(self, rows: Integers) -> "TypedColumns":
        return TypedColumns(self.roles, {name: own[rows] for name, own in self.values.items()})

    def followed_by(self, other: "TypedColumns", n_rows: int) -> "TypedColumns":
        """With the ``n_rows`` of ``other`` below, which are blank in the columns that it lacks."""
        values = {
            name: _joined(own, other.values.get(name), n_rows) for name, own in self.values.items()
        }
        return TypedColumns(self.roles, values)


NO_COLUMNS = TypedColumns({}, {})


def decoded(X: Matrix, features: tuple[Feature, ...]) -> Iterator[tuple[str, Any]]:
    """Each feature's name and values, with categories as words again. Sparse stays sparse."""
    import pandas as pd

    is_sparse, end = not isinstance(X, np.ndarray), 0
    X = X.tocsc() if is_sparse else X
    for feature in features:
        names = feature.encoded_names
        block, end = dense(X[:, end : end + len(names)]), end + len(names)
        if is_sparse and names == [feature.name]:
            yield feature.name, pd.arrays.SparseArray(block[:, 0], fill_value=0.0)
        elif not feature.categories:
            yield feature.name, block[:, 0]
        else:
            block = np.column_stack([1 - block, block]) if len(feature.categories) == 2 else block
            codes = np.where(block.max(axis=1) == 1, block.argmax(axis=1), -1)
            yield feature.name, pd.Categorical.from_codes(codes, feature.categories)


def with_dtype(values: Any, role: Role) -> Any:
    """A file's text as categories, dates or numbers, where that takes no guess and loses none."""
    import pandas as pd

    if not isinstance(values, np.ndarray):
        return values
    texts = pd.Series(values, dtype="str").mask(values == "")
    if role == "category":
        return texts.astype("category").array
    with suppress(ValueError):
        if role == "time":
            return pd.to_datetime(texts, format="ISO8601").array
        if role != "text" and all(number_text(float(text)) == text for text in texts.dropna()):
            return pd.to_numeric(texts).array
    return texts.array


def _joined(first: Any, second: Any, n_rows: int) -> Any:
    if isinstance(first, np.ndarray) and isinstance(second, np.ndarray | None):
        return np.concatenate([first, np.full(n_rows, "", object) if second is None else second])
    import pandas as pd

    if second is None:
        second = first.take(np.full(n_rows, -1), allow_fill=True)
    return pd.concat([pd.Series(first), pd.Series(second)]).array
