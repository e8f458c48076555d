"""Rows of text into columns, and those into numbers, at Arrow's speed.

The readers of CSV and ARFF first rewrite any awkward row, so that Arrow meets only plain ones.
"""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any

import numpy as np

from mlcore.arrays import Floats

# A pyarrow array of strings. pyarrow is imported only when a file needs it.
Strings = Any

_BATCH_CHARACTERS = 12_000_000
# Each batch costs something for each column, so that of a wide table is longer.
_BATCH_CHARACTERS_A_COLUMN = 4_000


def joined_row(cells: Sequence[str], separator: str) -> str:
    """Any cells as a row for ``split_rows``. No cell holds a zero byte."""
    row = "\0".join(cells)
    if not any(mark in row for mark in (separator, '"', "\n", "\r")):
        return row.replace("\0", separator)
    return '"' + row.replace('"', '""').replace("\0", f'"{separator}"') + '"'


def batches(rows: Iterable[str], width: int) -> Iterator[list[str]]:
    most = max(_BATCH_CHARACTERS, min(width, 25_000) * _BATCH_CHARACTERS_A_COLUMN)
    batch: list[str] = []
    size = 0
    for row in rows:
        batch.append(row)
        if (size := size + len(row)) > most:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch


def split_rows(rows: list[str], width: int, separator: str) -> list[Strings]:
    """The columns of rows that each have ``width`` cells."""
    import pyarrow as pa
    from pyarrow import csv

    content = "\n".join([*rows, ""]).encode(errors="replace")
    has_quotes = b'"' in content
    names = [str(at) for at in range(width)]
    table = csv.read_csv(
        pa.BufferReader(content),
        csv.ReadOptions(column_names=names, block_size=len(content) + 1, use_threads=False),
        csv.ParseOptions(
            delimiter=separator,
            quote_char='"' if has_quotes else False,
            newlines_in_values=has_quotes,
            ignore_empty_lines=False,
        ),
        csv.ConvertOptions(column_types=dict.fromkeys(names, pa.string()), check_utf8=False),
    )
    return [column.chunk(0) for column in table.combine_chunks().columns]


def as_array(numbers: Any) -> np.ndarray:
    """Unlike pyarrow's to_numpy, this does not import pandas."""
    return np.from_dlpack(numbers)


def as_numbers(strings: Strings, missing: Sequence[str]) -> Floats | None:
    """The values that ``float`` gives, if all are numbers as programs write them, or missing."""
    import pyarrow as pa
    import pyarrow.compute as pc

    try:
        return as_array(strings.cast(pa.float64()))
    except pa.ArrowInvalid:
        strings = pc.ascii_trim_whitespace(strings)
    try:
        filled = pc.if_else(pc.is_in(strings, pa.array(missing)), "nan", strings)
        return as_array(filled.cast(pa.float64()))
    except pa.ArrowInvalid:
        return None


def holding(parts: Iterable[Strings], mark: str) -> Iterator[str]:
    """The texts that hold the mark."""
    import pyarrow.compute as pc

    for part in parts:
        if mark.encode() in bytes(part.buffers()[2] or b""):
            yield from (text.as_py() for text in part.filter(pc.match_substring(part, mark)))
