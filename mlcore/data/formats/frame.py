"""A pandas DataFrame as a table: by its dtypes, and its text as a CSV file's would be read."""

import json
from collections import Counter
from contextlib import suppress
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from mlcore.arrays import Floats, Integers
from mlcore.data import limits
from mlcore.data.errors import DatasetError, listing
from mlcore.data.formats.cell_types import Cells, trimmed, typed_table
from mlcore.data.formats.table import Column, LazyCells, Table, column_name, list_text, truth
from mlcore.data.spreadsheet import guard, unguard


def read_frame(
    frame: pd.DataFrame, file: str, *, keep_blank_rows: bool = False, unit: str = "row"
) -> Table:
    """``file`` is what messages call it. They give a row's index if that is a number."""
    index = frame.index
    lines = index.to_numpy() if index.dtype.kind in "iu" else np.arange(len(frame))
    names = [column_name(name) or f"(column {at})" for at, name in enumerate(frame.columns, 1)]
    if twice := [name for name, count in Counter(names).items() if count > 1]:
        raise DatasetError(f"{file} has {listing(twice)} more than once. Rename or drop one.")
    levels = {
        column_name(name): index.get_level_values(at).to_series()
        for at, name in enumerate(index.names)
        if name is not None and column_name(name) not in names
    }
    series = levels | {name: own for name, (_, own) in zip(names, frame.items(), strict=True)}
    if not keep_blank_rows and (blank := _blank_rows(series, len(frame))).any():
        series, lines = {name: own[~blank] for name, own in series.items()}, lines[~blank]
    if not names or not len(lines):
        raise DatasetError(f"{file} is empty. Give one with rows and columns.")
    limits.ROWS.check(len(lines), file)
    limits.FEATURES.check(len(series) - limits.LABELS.most, file)
    n_sparse = sum(_is_sparse(own) and own.sparse.fill_value == 0 for own in series.values())
    is_sparse = n_sparse > len(series) / 2
    limits.CELLS.check(len(lines) * (len(series) - is_sparse * n_sparse), file)

    columns: list[Column] = []
    values: Any = [] if is_sparse else np.empty((len(lines), len(series)), order="F")
    for at, (name, own) in enumerate(series.items()):
        column, numbers = _column(file, name, own, lines, unit)
        columns.append(column)
        if is_sparse:
            values.append((rows := np.flatnonzero(numbers), numbers[rows]))
        else:
            values[:, at] = numbers
    if is_sparse:
        from scipy.sparse import csc_matrix

        ends = np.cumsum([0, *(len(rows) for rows, _ in values)])
        limits.CELLS.check(ends[-1], file)
        rows, stored = map(np.concatenate, zip(*values, strict=True))
        values = csc_matrix((stored, rows, ends), shape=(len(lines), len(series)))
    in_order = list(series.values())
    cells = LazyCells(len(series), lambda at: _cells(in_order[at]))
    return Table(
        file, columns, values, lines, cells=cells, unit=unit, index=tuple(levels), originals=series
    )


def _blank_rows(series: dict[str, pd.Series], n_rows: int) -> np.ndarray:
    blank = np.ones(n_rows, dtype=bool)
    for own in series.values():
        blank &= own.isna().to_numpy()
        if not blank.any():
            break
    return blank


def _is_sparse(own: pd.Series) -> bool:
    return isinstance(own.dtype, pd.SparseDtype)


def _column(
    file: str, name: str, own: pd.Series, lines: Integers, unit: str
) -> tuple[Column, Floats]:
    kind = own.dtype.kind
    if kind == "m":
        column = Column(name, "number", remarks=("durations were read as seconds",))
        return column, own.dt.total_seconds().to_numpy(float, na_value=np.nan)
    if _is_sparse(own) and kind in "biuf":
        remark = "sparse gaps are NaN and were read as missing (use fillna(0) if they mean 0)"
        remarks = (remark,) if pd.isna(own.sparse.fill_value) else ()
        return Column(name, "number", remarks=remarks), np.asarray(own, dtype=float)
    if kind in "biuf":
        column = Column(name, "words", ("False", "True")) if kind == "b" else Column(name, "number")
        return column, own.to_numpy(float, na_value=np.nan)
    cells, is_date = _cells(own), kind == "M" or isinstance(own.dtype, pd.PeriodDtype)
    if is_date or isinstance(own.dtype, pd.CategoricalDtype):
        codes, found = pd.factorize(
            np.array([t or None for t in cells.tolist()], object), sort=True
        )
        column = Column(name, "date" if is_date else "nominal", tuple(map(unguard, found)))
        if all(truth(text) is not None for text in found) and not is_date:
            column = replace(column, kind="words")
        return column, np.where(codes < 0, np.nan, codes)
    table = typed_table(file, {name: cells}, lines, ".", unit)
    column = table.columns[0]
    if column.kind == "number" and not table.is_empty(name):
        remark = "text was read as numbers (give it the dtype category if they are codes)"
        column = replace(column, remarks=(*column.remarks, remark))
    return column, table.values[:, 0]


def _cells(own: pd.Series) -> Cells:
    written = own.astype("str") if own.dtype.kind == "M" else own
    pairs = zip(written.tolist(), own.isna().tolist(), strict=True)
    texts = ["" if is_missing else _text(cell) for cell, is_missing in pairs]
    # Half of a surrogate pair, as JSON can hold, is no character.
    texts = [text if text.isascii() else text.encode(errors="replace").decode() for text in texts]
    return trimmed(np.array(texts, dtype=np.dtypes.StringDType()))


def _json(cell: Any) -> str:
    def plain(value: Any) -> Any:
        return value.tolist() if isinstance(value, np.ndarray | np.generic) else str(value)

    with suppress(TypeError, ValueError):
        return json.dumps(cell, default=plain, ensure_ascii=False)
    return str(cell)


def _text(cell: Any) -> str:
    if isinstance(cell, list | tuple | set | frozenset | np.ndarray):
        if any(isinstance(item, dict | list | np.ndarray) for item in cell):
            return _json(cell)
        return list_text(
            sorted(map(str, cell)) if isinstance(cell, set | frozenset) else map(str, cell)
        )
    if isinstance(cell, dict):
        return _json(cell)
    # A table's reader takes off a spreadsheet's apostrophe, but this one is the user's own.
    text = str(cell)
    return guard(text) if text.startswith("'") else text
