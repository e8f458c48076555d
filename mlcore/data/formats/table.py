"""A file's columns as they were read, before any is called a feature or a label."""

import re
import unicodedata
from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import cache, cached_property
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from mlcore.arrays import Floats, Integers, Matrix, dense
from mlcore.data.errors import DatasetError, quoted
from mlcore.data.spreadsheet import unguard

# Nominal, string and date columns are declared so by their file: a string is free text.
# Words are a table's undeclared text.
Kind = Literal["number", "nominal", "string", "date", "words"]

MISSING = ["", "?", "NA", "N/A", "n/a", "#N/A", "NaN", "nan", "NULL", "null", "<NA>"]
# A spreadsheet saves TRUE and FALSE in its own language.
_YES = "1 1.0 +1 true t yes y ja oui sí wahr vrai verdadero verdadeiro vero waar prawda истина"
_NO = "0 0.0 false f no n nein nee non falsch faux falso onwaar fałsz ложь"
_TRUTHS = dict.fromkeys(_YES.split(), 1) | dict.fromkeys(_NO.split(), 0)
TAGS_NAME = re.compile(
    r"tags?|labels?|categor(y|ies)|genres?|topics?|keywords?|class(es)?|cats|accept", re.IGNORECASE
)


def truth(text: str) -> int | None:
    """1 for a way of saying yes, 0 for a way of saying no, otherwise None."""
    return _TRUTHS.get(text.strip().casefold())


def loosely(text: str) -> str:
    """The text whatever its letter case, its spacing and the way that its accents are stored."""
    return " ".join(unicodedata.normalize("NFKC", text).casefold().split())


def look_alikes(texts: Iterable[str]) -> list[str]:
    """Those texts that may be slips for one another."""
    groups: dict[str, list[str]] = {}
    for text in sorted(texts):
        groups.setdefault(loosely(text).rstrip("."), []).append(text)
    return [text for group in groups.values() if len(group) > 1 for text in group]


def column_name(key: object) -> str:
    """A DataFrame's key for a column, of any type, as a name."""
    return " ".join(map(str, key if isinstance(key, tuple) else [key])).strip()


def number_text(number: float) -> str:
    """The shortest text that reads back as the same number."""
    return repr(float(number)).removesuffix(".0")


def numbered_names(count: int, noun: str = "column") -> list[str]:
    return [f"{noun} {number}" for number in range(1, count + 1)]


def list_text(items: Iterable[str]) -> str:
    """A cell that holds a list, whatever is in its items."""
    escaped = (item.replace("\\", "\\\\").replace("'", "\\'") for item in items)
    return "[" + ", ".join(f"'{item}'" for item in escaped) + "]"


@dataclass(frozen=True)
class Hints:
    """What is known about a file before it is read.

    Attributes
    ----------
    header : as the user gave it: its line, or whether there is one.
    names : columns that the user or the training data speaks of.
    inputs : for a test file or new rows, the columns that they must have.
    unnamed_columns, separator : of a training file that had no header.
    only_text : the one input is free text.
    """

    header: bool | int | None = None
    names: tuple[str, ...] = ()
    inputs: tuple[str, ...] = ()
    unnamed_columns: int = 0
    separator: str = ""
    only_text: bool = False


class LazyCells(Sequence[NDArray[Any]]):
    """Each column's text, made when it is first wanted: few are, and all would be slow."""

    def __init__(self, count: int, make: Callable[[int], NDArray[Any]]) -> None:
        self.count_, self.make = count, cache(make)

    def __len__(self) -> int:
        return self.count_

    def __getitem__(self, at: Any) -> Any:
        return self.make(range(self.count_)[at])


@dataclass(frozen=True)
class Column:
    """``problem`` says why it cannot be a feature, and ``remarks`` what is guessed if it is one.

    The last sentence of ``problem`` is left open, for another way out. ``unit`` stood
    after each of its numbers.
    """

    name: str
    kind: Kind
    categories: tuple[str, ...] = ()
    problem: str | None = None
    remarks: tuple[str, ...] = ()
    unit: str = ""


def string_column(name: str, texts: Sequence[str]) -> tuple[Column, Floats]:
    """A column of free text, and its values."""
    seen = {"": 0}
    codes = np.array([seen.setdefault(text, len(seen)) for text in texts], dtype=float)
    return Column(name, "string", tuple(seen)), codes


@dataclass(eq=False)
class Table:
    """Rows x columns of ``values``, NumPy or CSC, with NaN for a missing one.

    Any column but a number holds positions in its categories. ``lines`` has each row's line in
    the user's file, and ``cells`` has each column's text as typed, if the file was a plain table.
    A DataFrame has the ``unit`` "row", the names of its ``index``, and its ``originals`` by name.

    Attributes
    ----------
    is_unnamed, separator : whether the columns are only numbered, and what parted them.
    label_columns : those that the format itself calls the labels.
    label_variable : the matrix that these came from.
    tags, hierarchy : the tags that it declares for them, and pairs of a tag and its parent.
    tag_names : by column, the names of the tags 0, 1, 2...
    test : the test rows, if the file has a part for them.
    """

    file: str
    columns: list[Column]
    values: Matrix
    lines: Integers
    relation: str = ""
    cells: Sequence[NDArray[Any]] | None = None
    notes: list[str] = field(default_factory=list)
    unit: str = "line"
    index: tuple[str, ...] = ()
    originals: dict[str, Any] = field(default_factory=dict)
    is_unnamed: bool = False
    separator: str = ""
    label_columns: tuple[str, ...] = ()
    label_variable: str | None = None
    tags: tuple[str, ...] = ()
    hierarchy: tuple[tuple[str, str], ...] = ()
    tag_names: dict[str, list[str]] = field(default_factory=dict)
    test: "Table | None" = None

    @property
    def n_rows(self) -> int:
        return len(self.lines)

    @property
    def is_sparse(self) -> bool:
        return not isinstance(self.values, np.ndarray)

    @cached_property
    def positions(self) -> dict[str, int]:
        return {column.name: position for position, column in enumerate(self.columns)}

    def column(self, name: str) -> Column:
        return self.columns[self.positions[name]]

    def numbers(self, name: str) -> Floats:
        position = self.positions[name]
        return dense(self.values[:, position : position + 1]).ravel()

    def stored(self, name: str) -> Floats:
        """A column's numbers, without the zeros that a sparse file leaves out."""
        if not self.is_sparse:
            return self.numbers(name)
        start, end = self.values.indptr[self.positions[name] :][:2]
        return self.values.data[start:end]

    def is_empty(self, name: str) -> bool:
        stored = self.stored(name)
        return len(stored) == self.n_rows and bool(np.isnan(stored).all())

    def is_yes_no(self, name: str) -> bool:
        if self.column(name).kind != "number":
            return all(truth(text) is not None for text in self.column(name).categories)
        numbers = self.stored(name)
        return bool(np.all((numbers == 0) | (numbers == 1) | np.isnan(numbers)))

    def coded(self, name: str) -> tuple[Integers, tuple[str, ...]]:
        """Any column as categories, and each row's position among them, -1 if missing."""
        column, numbers = self.column(name), self.numbers(name)
        known = ~np.isnan(numbers)
        codes = np.full(self.n_rows, -1)
        if column.kind != "number":
            codes[known] = numbers[known]
            return codes, column.categories
        if self.cells is None:
            distinct, codes[known] = np.unique(numbers[known], return_inverse=True)
            return codes, tuple(map(number_text, distinct))
        typed = self.cells[self.positions[name]][known].tolist()
        seen: dict[str, int] = {}
        codes[known] = [seen.setdefault(text, len(seen)) for text in typed]
        return codes, tuple(seen)

    def coded_like(self, name: str, known: Collection[str]) -> tuple[Integers, tuple[str, ...]]:
        """As ``coded``, but a word such as NA is a value if it is ``known``, and else missing."""
        codes, texts = self.coded(name)
        if self.cells is None or self.column(name).kind == "nominal":
            return codes, texts
        for word in MISSING[1:]:
            if word in known and word not in texts:
                codes[self.cells[self.positions[name]] == word] = len(texts)
                texts += (word,)
            elif word in texts and word not in known:
                codes[codes == texts.index(word)] = -1
        return codes, texts

    def texts(self, name: str) -> NDArray[np.object_]:
        """Any column as text, as typed where that is known. A missing value is empty."""
        if self.cells is not None:
            return np.array(list(map(unguard, self.cells[self.positions[name]].tolist())), object)
        codes, categories = self.coded(name)
        return np.array([*categories, ""], dtype=object)[codes]

    def take(self, rows: Integers) -> "Table":
        cells = self.cells
        return replace(
            self,
            values=self.values[rows],
            lines=self.lines[rows],
            cells=cells and LazyCells(len(cells), lambda at: cells[at][rows]),
            originals={name: own.iloc[rows] for name, own in self.originals.items()},
        )

    def renamed(self, names: dict[str, str]) -> "Table":
        return replace(
            self,
            columns=[replace(c, name=names.get(c.name, c.name)) for c in self.columns],
            label_columns=tuple(names.get(name, name) for name in self.label_columns),
            originals={names.get(name, name): own for name, own in self.originals.items()},
        )

    def with_columns(self, added: Sequence[tuple[Column, Floats, NDArray[Any]]]) -> "Table":
        """With these columns, their values and their cells: in a namesake's place, or last."""
        columns = [*self.columns, *(column for column, _, _ in added)]
        order = list({column.name: at for at, column in enumerate(columns)}.values())
        new = np.column_stack([values for _, values, _ in added])
        if self.is_sparse:
            from scipy.sparse import csc_matrix, hstack

            values = hstack([self.values, csc_matrix(new)], format="csc")
        else:
            values = np.hstack([self.values, new])
        own, width, originals = self.cells, len(self.columns), self.originals

        def cells(at: int) -> NDArray[Any]:
            if order[at] >= width:
                return added[order[at] - width][2]
            return self.texts(columns[at].name) if own is None else own[at]

        if originals:
            import pandas as pd

            originals = originals | {c.name: pd.Series(texts.tolist()) for c, _, texts in added}
        return replace(
            self,
            columns=[columns[at] for at in order],
            values=values[:, order],
            cells=LazyCells(len(order), cells),
            originals=originals,
        )

    def place(self, rows: NDArray[np.bool_]) -> str:
        """Where the user finds the first of the marked rows."""
        return f"{self.unit} {self.lines[np.argmax(rows)]}"

    def fault(self, name: str, rows: NDArray[np.bool_], complaint: str) -> DatasetError:
        """An error about the value in the first of the marked rows."""
        row = int(np.argmax(rows))
        return DatasetError(
            f"{self.file}, {self.place(rows)}: {quoted(self.texts(name)[row])} in the column "
            f"{quoted(name)} {complaint}"
        )
