"""What every reader gives: a DataFrame of the file's rows, and what else the file says."""

import re
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import count
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
from numpy.typing import NDArray

from mlcore.arrays import Integers, dense
from mlcore.data import limits
from mlcore.data.columns.cells import BadCell, as_text, match_names
from mlcore.data.columns.encoding import Block
from mlcore.data.errors import DatasetError
from mlcore.data.formats.source import Source
from mlcore.wording import listing

Mask = NDArray[np.bool_]

TAGS_NAME = re.compile(
    r"tags?|labels?|categor(y|ies)|genres?|topics?|keywords?|class(es)?|cats|accept", re.IGNORECASE
)


@dataclass(frozen=True)
class Hints:
    """What is known about a file before it is read.

    Attributes
    ----------
    header, sheet, skip_rules : as for ``load_dataset``.
    names : columns that the user or the training data speaks of.
    inputs : for a test file or new rows, the columns that they must have.
    unnamed_columns, separator : of a training file that had no header.
    only_text : the one input is free text.
    in_chunks : the rows are never all in memory, so there may be any number of them.
    """

    header: bool | int | None = None
    sheet: str | int | Sequence[str] | None = None
    skip_rules: Collection[str] = ()
    names: tuple[str, ...] = ()
    inputs: tuple[str, ...] = ()
    unnamed_columns: int = 0
    separator: str = ""
    only_text: bool = False
    in_chunks: bool = False


@dataclass(frozen=True)
class Page:
    """Where a table stands in a CSV file or a workbook, so that it can be written back there.

    ``name`` is the workbook's sheet, and ``places`` has each column's position in a line.
    ``header`` is the line of the names, or 0. ``stamp`` is the source's when it was read.
    """

    source: Source
    stamp: object
    name: str = ""
    separator: str = ""
    quoting: str = "double"
    header: int = 0
    places: dict[str, int] = field(default_factory=dict)


@dataclass(frozen=True)
class Origin:
    """A run of a table's rows that come from one place, and the line or row of each there."""

    file: str
    lines: Integers
    unit: str = "line"
    page: Page | None = None


def place_of(origins: Sequence[Origin], position: int) -> str:
    """Where the user finds a table's row, such as "walks.csv, line 7"."""
    for origin in origins:
        if position < len(origin.lines):
            break
        position -= len(origin.lines)
    return f"{origin.file}, {origin.unit} {origin.lines[position]}"


@dataclass(eq=False)
class Sheet:
    """A file's rows, before any column is called a feature or a label.

    Attributes
    ----------
    frame : every row, with unique names. Text is as written, but for outer spaces.
    block : the numbers of a sparse file, which are not in ``frame``.
    order : all the columns' names, if there is a ``block``.
    declared : what the file says of a column: "string", "date", "id", or its categories.
    decimal : the decimal mark that the file's separator suggests, if any.
    gap : the text of a missing value: empty in a table, where it may mean no, and otherwise "?".
    index : the columns that were a DataFrame's index.
    groups : columns under one name, such as a question's options.
    aside : columns that are never learned from unasked, each with the reason.
    is_json : tagging tools write JSON, with an empty list for a row that nobody has seen.
    is_unnamed, separator : whether the columns are only numbered, and what parted them.
    label_columns : those that the format itself calls the labels.
    relation : ARFF's name for the data, or the matrix that the labels came from.
    tags, hierarchy : the tags that the format declares, and pairs of a tag and its parent.
    tag_names : by column, the names of the tags 0, 1, 2...
    test : the test rows, if the file has a part for them.
    reading : the options of ``load_dataset`` that were guessed.
    """

    frame: pd.DataFrame
    origins: list[Origin]
    notes: list[str] = field(default_factory=list)
    block: Block | None = None
    order: list[str] = field(default_factory=list)
    declared: dict[str, Any] = field(default_factory=dict)
    decimal: str | None = "."
    gap: str = ""
    index: tuple[str, ...] = ()
    groups: dict[str, list[str]] = field(default_factory=dict)
    aside: dict[str, str] = field(default_factory=dict)
    is_json: bool = False
    is_unnamed: bool = False
    separator: str = ""
    label_columns: tuple[str, ...] = ()
    relation: str = ""
    tags: tuple[str, ...] = ()
    hierarchy: tuple[tuple[str, str], ...] = ()
    tag_names: dict[str, list[str]] = field(default_factory=dict)
    test: "Sheet | None" = None
    reading: dict[str, Any] = field(default_factory=dict)

    @property
    def file(self) -> str:
        page = self.origins[0].page
        return page.source.name if page else self.origins[0].file

    @property
    def n_rows(self) -> int:
        return len(self.frame)

    @property
    def names(self) -> list[str]:
        return self.order or self.frame.columns.tolist()

    def column(self, name: str) -> pd.Series:
        if self.block is None or name not in self.block.places:
            return self.frame[name]
        return pd.Series(dense(self._by_column[:, [self.block.places[name]]]).ravel())

    def texts(self, name: str) -> pd.Series:
        """Any column as text. A missing value is ``gap``."""
        return as_text(self.column(name), self.gap)

    def blank_rows(self) -> Mask:
        """The rows in which every value is missing, as a DataFrame may have."""
        return self.frame.isna().all(axis=1).to_numpy() & (self.block is None)

    def find(self, names: Collection[str], who_says: str) -> list[str]:
        """This file's own spelling of the names, in its order."""
        found = match_names(self.names, names)
        absent = [str(name) for name in names if name not in found]
        if absent:
            raise DatasetError(
                f"{who_says} {listing(absent)}, but {self.file} has no such column. Its columns "
                f"are {listing(self.names, 12)}."
            )
        own = set(found.values())
        return [name for name in self.names if name in own]

    def fault(self, name: str, rows: Any, complaint: str) -> DatasetError:
        """An error about the cell in the first of the marked rows."""
        bad = BadCell(name, self.texts(name), rows, complaint)
        return DatasetError(f"{place_of(self.origins, bad.row)}: {bad}")

    def renamed(self, names: dict[str, str]) -> "Sheet":
        def rekeyed(by_name: dict[str, Any]) -> dict[str, Any]:
            return {names.get(name, name): value for name, value in by_name.items()}

        return replace(
            self,
            frame=self.frame.rename(columns=names),
            block=self.block and Block(self.block.matrix, rekeyed(dict(self.block.places))),
            order=[names.get(name, name) for name in self.order],
            declared=rekeyed(self.declared),
            label_columns=tuple(names.get(name, name) for name in self.label_columns),
            origins=[
                replace(o, page=o.page and replace(o.page, places=rekeyed(o.page.places)))
                for o in self.origins
            ],
        )

    @cached_property
    def _by_column(self) -> Any:
        return self.block and self.block.matrix.tocsc()


def stacked(parts: Sequence[Sheet]) -> Sheet:
    """The rows of all, under the columns of all. Any blocks must have the same columns."""
    first, frames = parts[0], [part.frame for part in parts]
    if len(parts) == 1:
        return first
    # A column may be numbers in one part and words in another.
    kinds = {(n, dtype.kind in "iuf") for frame in frames for n, dtype in frame.dtypes.items()}
    mixed = {name for name, is_number in kinds if (name, not is_number) in kinds}
    frames = [
        frame.assign(**{name: as_text(frame[name]) for name in mixed.intersection(frame.columns)})
        for frame in frames
    ]
    block = first.block
    if block:
        from scipy.sparse import vstack

        matrices = [part.block.matrix for part in parts if part.block]
        block = Block(vstack(matrices, format="csr"), block.places)
    return replace(
        first,
        frame=pd.concat(frames, ignore_index=True),
        origins=[origin for part in parts for origin in part.origins],
        notes=list(dict.fromkeys(note for part in parts for note in part.notes)),
        block=block,
    )


def no_rows(file: str) -> DatasetError:
    return DatasetError(f"{file} is empty, or has no rows under its header. Add the data.")


def column_name(key: object) -> str:
    """A DataFrame's key for a column, of any type, as a name."""
    return " ".join(map(str, key if isinstance(key, tuple) else [key])).strip()


def numbered_names(number: int, noun: str = "column") -> list[str]:
    return [f"{noun} {n}" for n in range(1, number + 1)]


def unique_names(names: Iterable[str]) -> tuple[list[str], dict[str, list[str]]]:
    """The names, numbered from 2 where they recur, and the columns of each recurring name."""
    names = [name or f"(column {at})" for at, name in enumerate(names, 1)]
    taken, unique = set(names), []
    groups: dict[str, list[str]] = {name: [] for name in names}
    for name in names:
        numbered = (f"{name} {n}" for n in count(len(groups[name]) + 1))
        own = next(free for free in numbered if free not in taken) if groups[name] else name
        taken.add(own)
        unique.append(own)
        groups[name].append(own)
    return unique, {name: own for name, own in groups.items() if len(own) > 1}


def from_frame(frame: pd.DataFrame, file: str, unit: str = "row") -> Sheet:
    """``file`` is what messages call it. They give a row's index if that is a number."""
    if frame.empty:
        raise no_rows(file)
    index = frame.index
    lines = index.to_numpy() if index.dtype.kind in "iu" else np.arange(len(frame))
    names, groups = unique_names(map(column_name, frame.columns))
    levels = {
        column_name(name): index.get_level_values(at)
        for at, name in enumerate(index.names)
        if name is not None and column_name(name) not in names
    }
    frame = frame.set_axis(names, axis=1).reset_index(drop=True)
    if levels:
        frame = pd.concat([pd.DataFrame(levels), frame], axis=1)
    declared = {name: "id" for name, level in levels.items() if level.dtype.kind != "M"}
    origins = [Origin(file, lines, unit)]
    sheet = Sheet(frame, origins, declared=declared, index=tuple(levels), groups=groups)
    sparse = [name for name, dtype in frame.dtypes.items() if isinstance(dtype, pd.SparseDtype)]
    mostly_zero = [name for name in sparse if frame[name].sparse.fill_value == 0]
    if len(mostly_zero) > frame.shape[1] / 2:
        matrix = frame[mostly_zero].sparse.to_coo().tocsr().astype(float)
        sheet.block, sheet.order = named_block(matrix, mostly_zero), list(frame.columns)
        sheet.frame = frame.drop(columns=mostly_zero)
    limits.CELLS.check(sheet.frame.size, file)
    for name, dtype in sheet.frame.dtypes.items():
        if isinstance(dtype, pd.SparseDtype):
            sheet.frame[name] = frame[name].sparse.to_dense()
        elif isinstance(dtype, pd.ArrowDtype):
            # pandas can neither compare Arrow's lists and dates with text, nor count those lists.
            sheet.frame[name] = pa.array(frame[name]).to_pandas(integer_object_nulls=True)
    return sheet


def named_block(matrix: Any, names: Iterable[str]) -> Block:
    return Block(matrix, {name: at for at, name in enumerate(names)})
