"""A table's numbers and categories as a matrix. Both ``data.X`` and every fit use this."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import groupby
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse

from mlcore.arrays import Integers, Matrix, dense
from mlcore.data import limits
from mlcore.data.columns.cells import (
    MISSING,
    BadCell,
    Cells,
    cell_texts,
    distinct,
    loosely,
    number_text,
    truth,
)
from mlcore.data.columns.column import Column
from mlcore.data.columns.numbers import read_numbers, read_vectors
from mlcore.data.columns.tags import split_tags
from mlcore.wording import quoted

# XGBoost holds features as 32-bit floats.
_LARGEST = float(np.finfo(np.float32).max)


class Block(NamedTuple):
    """Columns that are already numbers in a matrix. ``places`` has each name's first column."""

    matrix: Matrix
    places: Mapping[str, int]


def encode(
    cells_of: Callable[[str], Cells],
    features: Sequence[Column],
    n_rows: int,
    is_sparse: bool,
    ready: Block | None = None,
) -> Matrix:
    """Rows x the features' encoded columns. Those in ``ready`` are copied from there."""
    strips = _strips(cells_of, features, is_sparse, ready or Block(None, {}))
    if is_sparse:
        parts = [sparse.csr_matrix((n_rows, 0)), *map(sparse.csr_matrix, strips)]
        X = sparse.hstack(parts, format="csr", dtype=float)
        X.eliminate_zeros()
        X.sort_indices()
    else:
        X, start = np.empty((n_rows, sum(len(own.encoded_names) for own in features))), 0
        for strip in strips:
            X[:, start : start + strip.shape[1]] = dense(strip)
            start += strip.shape[1]
    values = X.data if is_sparse else X
    if max(np.nanmax(values, initial=0), -np.nanmin(values, initial=0)) > _LARGEST:
        place = (abs(X) > _LARGEST).nonzero()[1][0]
        name = [column.name for column in features for _ in column.encoded_names][place]
        wrong = np.abs(dense(X[:, [place]])) > _LARGEST
        raise BadCell(name, cells_of(name), wrong, "is too large. Write ? if it is unknown.")
    return X


def _strips(
    cells_of: Callable[[str], Cells], features: Sequence[Column], is_sparse: bool, ready: Block
) -> Iterator[Matrix]:
    """The encoded columns, some at a time: one by one would be slow, and all at once large."""
    strip_of = {c.name: at // 32 for at, c in enumerate(features) if c.name not in ready.places}
    for strip, run in groupby(features, lambda column: strip_of.get(column.name)):
        if strip is None:
            places = [ready.places[c.name] + n for c in run for n in range(len(c.encoded_names))]
            yield ready.matrix[:, places]
        else:
            parts = [_encoded(cells_of(column.name), column, is_sparse) for column in run]
            yield from parts if is_sparse else [np.vstack([part.T for part in parts]).T]


def _encoded(cells: Cells, column: Column, is_sparse: bool) -> Matrix:
    """Rows x the column's encoded names. Categories come as CSR if ``is_sparse``."""
    if column.role == "number":
        return read_vectors(cells, column) if column.width else read_numbers(cells, column)[:, None]
    codes, marks = category_marks(cells, column)
    if column.is_binary:
        marks = np.where(marks.sum(axis=1) == 1, marks[:, 1], np.nan)[:, None]
    limits.CELLS.check(np.count_nonzero(marks, axis=1)[codes].sum(), quoted(column.name))
    return (sparse.csr_matrix(marks) if is_sparse else marks)[codes]


def category_marks(cells: Cells, column: Column) -> tuple[Integers, Matrix]:
    """Each cell's position among the different texts, and those texts x the categories, as 0/1.

    A missing value is a row of NaN, and a value that is none of the categories marks nothing.
    """
    codes, texts = distinct(cells)
    limits.CELLS.check(len(texts) * len(column.categories), quoted(column.name))
    marks = np.zeros((len(texts), len(column.categories)), dtype=np.float32)
    exact = {text: at for at, text in enumerate(column.categories)}
    loose = {_meaning(text): at for text, at in exact.items()}
    for row, text in enumerate(texts):
        parts = split_tags(text, column.separator) if column.separator else [text]
        places = (exact[part] if part in exact else loose.get(_meaning(part)) for part in parts)
        marks[row, [place for place in places if place is not None]] = 1
        if text in MISSING and text not in exact:
            marks[row] = np.nan
    return codes, marks


def _meaning(text: str) -> str:
    """What the spellings of one category share: "YES" is "yes", and "2.0" is "2"."""
    said = truth(text)
    try:
        return number_text(float(text) if said is None else said)
    except ValueError:
        return loosely(text)


def read_texts(cells: Cells) -> Any:
    """Each cell's text, and empty where the cell only says that it is missing."""
    texts = cell_texts(cells)
    return np.where(np.isin(texts, MISSING), "", texts)


def group_codes(cells: Cells) -> Integers:
    """Numbered as they first appear, whatever their letter case and spacing.

    A row without a value is a group of its own. NA may be someone's code.
    """
    codes, texts = distinct(cells)
    names = ["" if text in MISSING and text != "NA" else loosely(text) for text in texts]
    seen: dict[object, int] = {}
    keys = (names[code] or row for row, code in enumerate(codes.tolist()))
    return np.array([seen.setdefault(key, len(seen)) for key in keys], dtype=int)
