"""A file's columns as they were read, before any is called a feature or a label."""

import re
import unicodedata
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from mlcore.arrays import Floats, Integers, Matrix, dense
from mlcore.data import limits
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
_LIST_MARKS = re.compile(r"""np\.\w+|[][(),'"]""")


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


@dataclass(frozen=True)
class Column:
    """``problem`` says why it cannot be a feature, and ``remarks`` what is guessed if it is one.

    The last sentence of ``problem`` is left open, for another way out.
    """

    name: str
    kind: Kind
    categories: tuple[str, ...] = ()
    problem: str | None = None
    remarks: tuple[str, ...] = ()


@dataclass(eq=False)
class Table:
    """Rows x columns of ``values``, NumPy or CSC, with NaN for a missing one.

    Any column but a number holds positions in its categories. ``lines`` has each row's line in
    the user's file, and ``cells`` has each column's text as typed, if the file was a plain table.
    A DataFrame has the ``unit`` "row", the names of its ``index``, and its ``originals`` by name.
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

    def number_lists(self, name: str) -> Floats | None:
        """Rows x places, if each cell is a list of as many numbers, or blank (a row of NaN)."""
        if self.column(name).kind == "number":
            return None
        codes, cells = self.coded(name)
        lists: list[Floats | None] = []
        width = 0
        for cell in cells:
            if not cell:
                lists.append(None)
                continue
            if cell[0] + cell[-1] not in ("[]", "()"):
                return None
            try:
                numbers = np.array(_LIST_MARKS.sub(" ", cell).split(), dtype=float)
            except ValueError:
                return None
            width = width or len(numbers)
            if len(numbers) != width or width < 2:
                return None
            limits.CELLS.check(self.n_rows * width, self.file)
            lists.append(numbers)
        blank = np.full(width, np.nan)
        rows = [blank if numbers is None else numbers for numbers in lists]
        return np.array([*rows, blank])[codes] if width else None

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
