"""ARFF files, dense or sparse, parsed by liac-arff."""

import csv
from array import array
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import arff
import numpy as np

from mlcore.arrays import Matrix
from mlcore.data import limits
from mlcore.data.errors import DatasetError, counted, listing, quoted
from mlcore.data.formats.arff_dialect import DialectError, Rewriter, restore, trim, wrong_length
from mlcore.data.formats.source import Source
from mlcore.data.formats.table import Column, Table


def read_arff(source: Source) -> Table:
    n_rows, sparse = _survey(source)
    rewriter = Rewriter(source.lines(), sparse=sparse)
    columns: list[Column] = []
    try:
        parsed = arff.load(
            rewriter, encode_nominal=True, return_type=arff.LOD_GEN if sparse else arff.DENSE_GEN
        )
        columns = [_column(restore(name), kind, rewriter) for name, kind in parsed["attributes"]]
        texts: dict[int, dict[str, int]] = {
            at: {} for at, column in enumerate(columns) if column.kind in ("string", "date")
        }
        lines: list[int] = []
        rows = _numbered(parsed["data"], texts, rewriter, lines)
        values = (
            _sparse(rows, len(columns), source.name)
            if sparse
            else _dense(rows, n_rows, len(columns))
        )
    except (DialectError, arff.ArffException, csv.Error) as error:
        cause = str(error) if isinstance(error, DialectError) else _cause(rewriter.row, columns)
        raise DatasetError(f"{source.name}, line {rewriter.line_number}: {cause}") from None
    for at, seen in texts.items():
        columns[at] = replace(columns[at], categories=tuple(seen))
    table = Table(source.name, columns, values, np.array(lines), restore(parsed["relation"]))
    if rewriter.weighted_rows:
        table.notes.append(
            f"Instance weights on {counted(rewriter.weighted_rows, 'row')} of {source.name} were "
            "ignored: every row counts once."
        )
    if rewriter.weighted_columns:
        table.notes.append(
            f"Attribute weights in {source.name} were ignored: "
            f"{listing(rewriter.weighted_columns)}."
        )
    return table


def _survey(source: Source) -> tuple[int, bool]:
    """At most how many rows there are, and whether they are sparse. Refuses a huge shape early."""
    lines = (line for text in source.lines() if (line := trim(text)) and line[0] != "%")
    n_columns = 0
    for line in lines:
        if line[:5].lower() == "@data":
            break
        n_columns += line[0] == "@"
        limits.FEATURES.check(n_columns - limits.LABELS.most, source.name)
    else:
        raise DatasetError(f"{source.name} has no @data line. Put one before the first row.")
    n_rows, n_cells, sparse = 0, 0, False
    for n_rows, line in enumerate(lines, 1):
        sparse = sparse or (n_rows == 1 and line[0] == "{")
        n_cells += line.count(",") + 1 if sparse else n_columns - 1
        limits.ROWS.check(n_rows, source.name)
        limits.CELLS.check(n_cells, source.name)
    return n_rows, sparse


def _column(name: str, kind: str | list[str], rewriter: Rewriter) -> Column:
    if isinstance(kind, list):
        return Column(name, "nominal", tuple(kind))
    if kind == "NUMERIC":
        return Column(name, "number")
    return Column(name, "date" if name in rewriter.dates else "string")


def _numbered(
    rows: Iterator[Any], texts: dict[int, dict[str, int]], rewriter: Rewriter, lines: list[int]
) -> Iterator[Any]:
    """The rows with their strings turned into codes. Fills ``texts`` and ``lines``."""
    for row in rows:
        is_sparse = isinstance(row, dict)
        if is_sparse and row and len(row) != rewriter.row.count(",") + 1:
            raise DialectError("a position is given twice. Keep one of the two values.")
        for at in texts.keys() & row.keys() if is_sparse else texts:
            if row[at] is not None:
                # Code 0 is kept for the empty text that an omitted sparse value stands for.
                seen = texts[at]
                seen.setdefault("", 0)
                row[at] = seen.setdefault(row[at], len(seen))
        lines.append(rewriter.line_number)
        yield row
    for seen in texts.values():
        seen.setdefault("", 0)


def _dense(rows: Iterator[list[Any]], most_rows: int, n_columns: int) -> Matrix:
    values = np.empty((most_rows, n_columns))
    n_rows = 0
    for n_rows, row in enumerate(rows, 1):
        values[n_rows - 1] = row
    return values[:n_rows]


def _sparse(rows: Iterator[dict[int, Any]], n_columns: int, file: str) -> Matrix:
    from scipy.sparse import csr_matrix

    values, positions, ends = array("d"), array("i"), array("i", [0])
    for row in rows:
        positions.extend(row)
        values.extend([np.nan if value is None else value for value in row.values()])
        ends.append(len(values))
        limits.CELLS.check(len(values), file)
    return csr_matrix((values, positions, ends), shape=(len(ends) - 1, n_columns)).tocsc()


def _cause(row: str, columns: list[Column]) -> str:
    """Why liac-arff refused a rewritten line. Its own messages name no column."""
    if not columns:
        return "the header must be one @relation line, then the @attribute lines, then @data."
    if row.startswith("{"):
        cells = [(int(at), text) for at, text in map(str.split, filter(None, row[1:-1].split(",")))]
    else:
        cells = list(enumerate(row.split(",")))
        if len(cells) != len(columns):
            return wrong_length(len(cells), len(columns))
    for at, text in cells:
        if at >= len(columns):
            return f"there is no position {at}: they run from 0 to {len(columns) - 1}."
        column, value = columns[at], restore(text[1:-1]) if text[0] == "'" else text
        subject = f"{quoted(value)} in the column {quoted(column.name)}"
        if text != "?" and column.kind == "nominal" and value not in column.categories:
            return f"{subject} is not among its declared values: {listing(column.categories)}."
        if text != "?" and column.kind == "number":
            try:
                float(value)
            except ValueError:
                return f"{subject} is not a number. Write ? for a missing value."
    return "a value is too long to read. Shorten it."
