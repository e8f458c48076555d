"""ARFF files, dense or sparse, and Clus's.

liac-arff parses the header and sparse rows, and Arrow splits dense ones.
"""

import csv
from array import array
from collections.abc import Iterator
from dataclasses import replace
from itertools import chain, takewhile
from typing import Any

import arff
import numpy as np

from mlcore.arrays import Floats, Matrix
from mlcore.data import limits
from mlcore.data.errors import DatasetError, counted, listing, quoted
from mlcore.data.formats.arff_dialect import (
    DialectError,
    Rewriter,
    protect,
    restore,
    trim,
    wrong_length,
)
from mlcore.data.formats.clus import declare_classes
from mlcore.data.formats.source import Source
from mlcore.data.formats.splitting import Strings, as_array, as_numbers, batches, split_rows
from mlcore.data.formats.table import Column, Table

_TWICE = "a position is given twice. Keep one of the two values."


def read_arff(source: Source) -> Table:
    n_rows, sparse = _survey(source)
    rewriter = Rewriter(source.lines(), sparse=sparse)
    columns: list[Column] = []
    try:
        rewritten = iter(rewriter)
        header = chain(takewhile("@DATA".__ne__, rewritten), ["@DATA"])
        parsed = arff.load(
            chain(header, rewritten) if sparse else header,
            encode_nominal=True,
            return_type=arff.LOD_GEN,
        )
        columns = [_column(restore(name), kind, rewriter) for name, kind in parsed["attributes"]]
        # Code 0 is kept for the empty text that an omitted sparse value stands for.
        texts: dict[int, dict[str, int]] = {
            at: {"": 0} for at, column in enumerate(columns) if column.kind in ("string", "date")
        }
        lines: list[int] = []
        if sparse:
            rows = _numbered(parsed["data"], texts, rewriter, lines)
            values = _sparse(rows, len(columns), source.name)
        else:
            whole = _whole_rows(rewritten, columns, rewriter, lines)
            values = _dense(whole, n_rows, columns, texts, lines, source.name)
    except (DialectError, arff.ArffException, csv.Error) as error:
        cause = str(error) if isinstance(error, DialectError) else _cause(rewriter.row, columns)
        raise DatasetError(f"{source.name}, line {rewriter.line_number}: {cause}") from None
    for at, seen in texts.items():
        columns[at] = replace(columns[at], categories=tuple(seen))
    table = Table(source.name, columns, values, np.array(lines), restore(parsed["relation"]))
    if len(rewriter.hierarchies) > 1:
        raise DatasetError(
            f"{source.name} has several hierarchies: {listing(rewriter.hierarchies)}. Keep one."
        )
    for name, classes in rewriter.hierarchies.items():
        declare_classes(table, name, classes)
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
        if row and len(row) != rewriter.row.count(",") + 1:
            raise DialectError(_TWICE)
        for at in texts.keys() & row.keys():
            if row[at] is not None:
                row[at] = texts[at].setdefault(row[at], len(texts[at]))
        lines.append(rewriter.line_number)
        yield row


def _whole_rows(
    rows: Iterator[str], columns: list[Column], rewriter: Rewriter, lines: list[int]
) -> Iterator[str]:
    """Rows with a value for each column, even a sparse one among dense ones. Fills ``lines``."""
    omitted = ["0" if c.kind == "number" else protect([*c.categories, ""][0]) for c in columns]
    for row in rows:
        if row.startswith("{"):
            pairs = _pairs(row)
            given = dict(pairs)
            if len(given) < len(pairs):
                raise DialectError(_TWICE)
            if max(given, default=0) >= len(columns):
                raise DialectError(_cause(row, columns))
            row = ",".join(given.get(at, value) for at, value in enumerate(omitted))
        elif row.count(",") != len(columns) - 1:
            raise DialectError(wrong_length(row.count(",") + 1, len(columns)))
        lines.append(rewriter.line_number)
        yield row


def _dense(
    rows: Iterator[str],
    most_rows: int,
    columns: list[Column],
    texts: dict[int, dict[str, int]],
    lines: list[int],
    file: str,
) -> Matrix:
    values = np.empty((most_rows, len(columns)), order="F")
    start = 0
    for batch in batches(rows, len(columns)):
        first_wrong = len(batch)
        for at, strings in enumerate(split_rows(batch, len(columns), ",")):
            numbers = as_numbers(strings, ["?"]) if columns[at].kind == "number" else None
            if numbers is None:
                numbers, wrong = _decoded(strings, columns[at], texts.get(at))
                first_wrong = min(first_wrong, wrong)
            values[start : start + len(batch), at] = numbers
        if first_wrong < len(batch):
            cause = _cause(batch[first_wrong], columns)
            raise DatasetError(f"{file}, line {lines[start + first_wrong]}: {cause}")
        start += len(batch)
    return values[:start]


def _decoded(strings: Strings, column: Column, seen: dict[str, int] | None) -> tuple[Floats, int]:
    """The values, and the first row whose value the column cannot hold, or else their number."""
    encoded = strings.dictionary_encode()
    codes, distinct = as_array(encoded.indices), encoded.dictionary.to_pylist()
    declared = {category: code for code, category in enumerate(column.categories)}
    values = np.full(len(distinct), np.nan)
    for at, text in enumerate(distinct):
        value = _value(text)
        try:
            if text == "?":
                continue
            if seen is not None:
                values[at] = seen.setdefault(value, len(seen))
            else:
                values[at] = declared[value] if column.kind == "nominal" else float(value)
        except (KeyError, ValueError):
            return values[codes], int(np.argmax(codes == at))
    return values[codes], len(codes)


def _value(text: str) -> str:
    return restore(text[1:-1]) if text[0] == "'" else text


def _pairs(row: str) -> list[tuple[int, str]]:
    return [(int(at), text) for at, text in map(str.split, filter(None, row[1:-1].split(",")))]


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
    """Why a rewritten line was refused. liac-arff's own messages name no column."""
    if not columns:
        return "the header must be one @relation line, then the @attribute lines, then @data."
    if row.startswith("{"):
        cells = _pairs(row)
    else:
        cells = list(enumerate(row.split(",")))
        if len(cells) != len(columns):
            return wrong_length(len(cells), len(columns))
    for at, text in cells:
        if at >= len(columns):
            return f"there is no position {at}: they run from 0 to {len(columns) - 1}."
        column, value = columns[at], _value(text)
        subject = f"{quoted(value)} in the column {quoted(column.name)}"
        if text != "?" and column.kind == "nominal" and value not in column.categories:
            return f"{subject} is not among its declared values: {listing(column.categories)}."
        if text != "?" and column.kind == "number":
            try:
                float(value)
            except ValueError:
                return f"{subject} is not a number. Write ? for a missing value."
    return "a value is too long to read. Shorten it."
