"""Text of rows as Arrow tables, a block of lines at a time, and those tables as DataFrames."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from typing import Any, TypeAlias

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import csv

from mlcore.data import limits
from mlcore.data.columns.cells import all_bytes
from mlcore.data.formats.source import Lines

# An Arrow table whose first column has each row's line in the file.
Part: TypeAlias = Any

_MOST_THREADS = 4
# Parts are joined up to this size, as each DataFrame that is stacked later is copied once more.
_MOST_CELLS = 2**24


def block_size(width: int, in_chunks: bool) -> int:
    """In characters. Each block costs time for each of its columns, and several are in memory."""
    size = min(max(2 * limits.MEGABYTE, 16_000 * width), 32 * limits.MEGABYTE)
    return size // 4 if in_chunks else size


def read_ahead(
    read: Callable[[Lines], Part], blocks: Iterable[Lines]
) -> Iterator[tuple[Lines, Part]]:
    """Each block with its part. Other threads are at work on the next few."""
    n_threads = min(pa.cpu_count(), _MOST_THREADS)
    waiting: deque[tuple[Lines, Any]] = deque()
    with ThreadPoolExecutor(n_threads) as pool:
        for block in blocks:
            waiting.append((block, pool.submit(read, block)))
            if len(waiting) > n_threads:
                first, reading = waiting.popleft()
                yield first, reading.result()
        yield from ((block, reading.result()) for block, reading in waiting)


def split_columns(content: bytes, separator: str, types: list[Any], gaps: list[str]) -> list[Any]:
    """The columns of CSV in their likely ``types``, if all prove to have them, and else as text.

    A column of only 0 and 1 may be asked for as booleans. There are no columns unless each row has
    a cell for each.
    """
    quote = '"' if b'"' in content else False
    by_name = {str(at): own for at, own in enumerate(types)}
    with suppress(pa.ArrowInvalid):
        table = csv.read_csv(
            pa.BufferReader(content),
            csv.ReadOptions(use_threads=False, block_size=len(content), column_names=list(by_name)),
            csv.ParseOptions(
                delimiter=separator,
                quote_char=quote,
                newlines_in_values=True,
                ignore_empty_lines=False,
            ),
            csv.ConvertOptions(
                column_types=by_name,
                null_values=gaps,
                true_values=["1"],
                false_values=["0"],
                check_utf8=False,
            ),
        )
        columns = [column.chunk(0) for column in table.combine_chunks().columns]
        # Among labels, it matters how a missing value is spelled.
        if not any(cells.null_count and cells.type != pa.float64() for cells in columns):
            return columns
    all_text = [pa.string()] * len(types)
    return [] if types == all_text else split_columns(content, separator, all_text, gaps)


def part_of(lines: Any, columns: Mapping[str, Any]) -> Part:
    return pa.table([np.asarray(lines, dtype=int), *columns.values()], ["line", *columns])


def frames(parts: Iterable[Part], *, in_chunks: bool) -> Iterator[pd.DataFrame]:
    """The rows, with their lines as the index. Unless ``in_chunks``, like parts are joined."""
    most = 0 if in_chunks else _MOST_CELLS
    waiting: list[Part] = []
    for part in filter(len, parts):
        n_cells = sum(map(len, waiting)) * part.num_columns
        if waiting and (n_cells > most or part.schema != waiting[0].schema):
            yield frame_of(pa.concat_tables(waiting))
            waiting = []
        waiting.append(part)
    if waiting:
        yield frame_of(pa.concat_tables(waiting))


def frame_of(part: Part) -> pd.DataFrame:
    lines, *columns = part.columns
    for at, cells in enumerate(columns):
        if cells.type == pa.bool_():
            columns[at] = cells.cast(pa.int64())
        elif cells.type == pa.string():
            # Else the pieces would be joined anew whenever some rows are picked.
            columns[at] = cells.cast(pa.large_string()).combine_chunks()
    frame = pa.table(columns, part.column_names[1:]).to_pandas()
    return frame.set_axis(lines.to_numpy()) if columns else pd.DataFrame(index=lines.to_numpy())


def as_numbers(cells: Any, missing: list[str]) -> Any:
    """Raises ArrowInvalid unless each cell is a number as programs write them, or missing."""
    with suppress(pa.ArrowInvalid):
        return cells.cast(pa.int64() if all_bytes(cells).isdigit() else pa.float64())
    cells = pc.ascii_trim_whitespace(cells)
    return pc.if_else(pc.is_in(cells, pa.array(missing)), "nan", cells).cast(pa.float64())
