"""A table's columns with their roles, as a data set keeps them beside X and Y."""

from collections.abc import Collection, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import Any, Literal, NamedTuple

import numpy as np

from mlcore.arrays import Floats, Integers, Matrix, dense
from mlcore.data.columns.schema import Feature
from mlcore.data.formats.table import MISSING, loosely, number_text

# Only numbers and categories are in X.
Role = Literal["number", "category", "text", "id", "group", "time", "ignore", "label"]


class Guess(NamedTuple):
    role: str
    reason: str


@dataclass(frozen=True, eq=False)
class TypedColumns:
    """``roles`` has every column, in the table's order.

    ``values`` has only the columns that X and Y cannot give back as they were written. A
    file's are NumPy arrays of text as written, and a DataFrame's are its own pandas arrays.
    ``texts``, ``groups`` and ``times`` are what fits and splits use, and only if they are in use.
    ``guesses`` are better roles than those in effect.
    """

    roles: dict[str, Role]
    values: dict[str, Any]
    texts: dict[str, Any] = field(default_factory=dict)
    groups: Any = None
    times: Floats | None = None
    guesses: dict[str, Guess] = field(default_factory=dict)

    @property
    def carried(self) -> dict[str, Any]:
        """The columns that go with predictions, so that these can be joined to their rows."""
        return {name: own for name, own in self.values.items() if self.roles[name] != "category"}

    def take(self, rows: Integers) -> "TypedColumns":
        return replace(
            self,
            values={name: own[rows] for name, own in self.values.items()},
            texts={name: own[rows] for name, own in self.texts.items()},
            groups=None if self.groups is None else self.groups[rows],
            times=None if self.times is None else self.times[rows],
        )

    def for_fits(self) -> "TypedColumns":
        """No more than a worker needs."""
        return TypedColumns({}, {}, self.texts, self.groups, self.times)

    def followed_by(self, other: "TypedColumns", n_rows: int) -> "TypedColumns":
        """With the ``n_rows`` of ``other`` below, which are blank in the columns that it lacks."""
        values = {
            name: _joined(own, other.values.get(name), n_rows) for name, own in self.values.items()
        }
        texts = {name: _joined(own, other.texts[name], n_rows) for name, own in self.texts.items()}
        groups = None if self.groups is None else _joined(self.groups, other.groups, n_rows)
        later = np.full(n_rows, np.nan) if other.times is None else other.times
        times = None if self.times is None else np.concatenate([self.times, later])
        return replace(self, values=values, texts=texts, groups=groups, times=times)


NO_COLUMNS = TypedColumns({}, {})


def group_names(texts: Iterable[str]) -> Any:
    """Whatever their letter case and spacing, and empty where missing. NA may be someone's code."""
    gaps = set(MISSING) - {"NA"}
    return np.array(["" if text in gaps else loosely(text) for text in texts], dtype=object)


def group_codes(names: Any) -> Integers:
    """Numbered as they first appear. A row without a group is a group of its own."""
    seen: dict[object, int] = {}
    return np.array(
        [seen.setdefault(name or row, len(seen)) for row, name in enumerate(names)], int
    )


def decoded(
    X: Matrix, features: tuple[Feature, ...], only: Collection[str] | None = None
) -> Iterator[tuple[str, Any]]:
    """Each feature's name and values, with categories as words again. Sparse stays sparse."""
    import pandas as pd

    if only is not None and not only:
        return
    is_sparse, end = not isinstance(X, np.ndarray), 0
    X = X.tocsc() if is_sparse else X
    for feature in features:
        names = feature.encoded_names
        end += len(names)
        if only is not None and feature.name not in only:
            continue
        block = dense(X[:, end - len(names) : end])
        if feature.width:
            cells = [None if np.isnan(row).all() else row.tolist() for row in block]
            yield feature.name, pd.Series(cells, dtype=object).array
        elif is_sparse and names == [feature.name]:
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
        if role == "time" and not texts.str.fullmatch(r"[\d.]+").any():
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
