"""CSV and TSV, with any usual separator. The csv module reads any row, and Arrow plain ones."""

import csv
import re
from collections import Counter, deque
from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from itertools import chain, islice
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from mlcore.data import limits
from mlcore.data.columns.cells import MISSING, loosely
from mlcore.data.columns.numbers import looks_numeric
from mlcore.data.errors import DatasetError
from mlcore.data.formats.blocks import Part, block_size, read_ahead, split_columns
from mlcore.data.formats.grid import Grid
from mlcore.data.formats.header import Row, find_header
from mlcore.data.formats.sheet import Hints, Page, Sheet
from mlcore.data.formats.source import Lines, Source

_DIALECTS: dict[str, dict[str, Any]] = {
    "double": {"skipinitialspace": True},
    "weka": {"skipinitialspace": True, "quotechar": "'", "escapechar": "\\"},
    "bare": {"quoting": csv.QUOTE_NONE},
}
_WHOLE = re.compile(r"0|-?[1-9][0-9]*")
_FLOAT = re.compile(r"-?\d*\.\d+\s*")
# NumPy is several times as quick on arrays that fit the processor's cache.
_CACHED_BYTES = 2**17
_QUOTING_NOTES = {
    "weka": "Single quotes around cells of {} were read as quotes.",
    "bare": "Each line of {} is a whole row, so its unpaired quote marks were read as text.",
}

# The csv module has one limit for the whole process.
csv.field_size_limit(max(csv.field_size_limit(), limits.LINE_LENGTH.most))


def read_delimited(source: Source, sample: list[str], hints: Hints) -> Iterator[Sheet]:
    """``sample`` has the first lines that are not empty."""
    separator = _separator(source, sample, hints)
    page = Page(source, source.stamp, "", separator, _quoting(source, separator, sample))
    header = find_header(source.name, csv_rows(page, source.lines()), hints)
    if page.quoting in _QUOTING_NOTES:
        header.notes.append(_QUOTING_NOTES[page.quoting].format(source.name))
    grid = Grid(source.name, header, page)
    blocks = source.blocks(block_size(len(header.names), hints.in_chunks), header.start, '"')
    return grid.sheets(_parts(grid, blocks), hints.in_chunks)


def csv_rows(page: Page, lines: Iterator[tuple[int, str]]) -> Iterator[Row]:
    """Each row of some numbered lines, with the line that it starts on."""
    dialect: dict[str, Any] = {"delimiter": page.separator, **_DIALECTS[page.quoting]}
    # A last line of our own shows whether the file ends inside a quote.
    following = chain((text for _, text in lines), ["\0"])
    for line, text in lines:
        cells = ["\0"]
        with suppress(csv.Error):
            cells = next(csv.reader(chain([text], following), **dialect))
        if cells and cells[-1].endswith("\0"):
            raise DatasetError(
                f"{page.source.name}, line {line}: a quote is never closed, or a cell has more "
                f'than {limits.LINE_LENGTH.most:,} characters. Close the quote, and write "" for a '
                "quote inside a cell."
            )
        yield line, _unquoted(cells, page.separator) if page.quoting == "bare" else cells


def fit(sample: list[str], separator: str) -> tuple[float, int]:
    """The share of rows that have the commonest width above one, and that width."""
    widths = [len(row) for row in csv.reader(sample, delimiter=separator, skipinitialspace=True)]
    common = Counter(width for width in widths if width > 1).most_common(1)
    return (common[0][1] / len(widths), common[0][0]) if common else (0, 0)


def _parts(grid: Grid, blocks: Iterator[Lines]) -> Iterator[Part]:
    parts = read_ahead(partial(_plain_part, grid, _likely_types(grid)), blocks)
    for block, part in parts:
        later = (own for own, _ in parts)
        yield grid.part_of_rows(_whole_rows(grid, block, later)) if part is None else part


def _likely_types(grid: Grid) -> list[Any]:
    """Going by the first rows. Only a wide table has any but text."""
    types = [pa.string()] * len(grid.header.names)
    rows = islice(csv_rows(grid.page, grid.page.source.lines(grid.header.start)), 20)
    full = [cells for _, cells in rows if len(cells) == len(types)] if grid.is_wide else []
    for at, cells in enumerate(zip(*full, strict=True)):
        # Long numbers are often keys, which stay text.
        if all(map(_WHOLE.fullmatch, cells)) and min(map(len, cells)) == 1:
            types[at] = pa.int64()
        elif grid.decimal != "," and any(map(_FLOAT.fullmatch, cells)):
            types[at] = pa.float64()
    return types


def _plain_part(grid: Grid, types: list[Any], block: Lines) -> Part | None:
    """None unless Arrow reads the block as the csv module would, and it has only rows of data."""
    separator = grid.page.separator
    is_usual = grid.page.quoting == "double" and separator != " "
    if pa.int64() in types and _has_leading_zero(block.content, separator):
        types = [pa.string() if own == pa.int64() else own for own in types]
    columns = split_columns(block.content, separator, types, MISSING) if is_usual else []
    if not columns or str(columns[-1][-1]).endswith("\n"):
        return None
    texts = [cells for cells in columns if cells.type == pa.string()]
    if b'"' in block.content and any(map(_has_spaced_quote, texts)):
        return None
    lines = np.arange(len(columns[0])) + block.numbers.start
    if len(lines) < len(block.numbers):
        n_breaks = sum(np.asarray(pc.count_substring(cells, "\n")) for cells in texts)
        lines += np.cumsum(n_breaks) - n_breaks
    part = grid.part(lines, columns)
    return part if grid.has_only_data(part) else None


def _has_leading_zero(content: bytes, separator: str) -> bool:
    """Whether a cell may begin like 007, which Arrow would read as 7."""
    every = np.frombuffer(b"\n" + content, np.uint8)
    for start in range(0, len(content), _CACHED_BYTES):
        marks = every[start : start + _CACHED_BYTES + 2]
        before, first, second = marks[:-2], marks[1:-1], marks[2:]
        # Line feeds, spaces and quote marks all come before the comma.
        is_start = (before <= ord(",")) | (before == ord(separator))
        is_digit = (second >= ord("0")) & (second <= ord("9"))
        if (is_start & (first == ord("0")) & is_digit).any():
            return True
    return False


def _has_spaced_quote(cells: Any) -> bool:
    """After a space, Arrow takes a quote mark for text."""
    spaced = cells.filter(pc.starts_with(cells, " "))
    return bool(pc.any(pc.match_substring_regex(spaced, '^ +"')).as_py())


def _whole_rows(grid: Grid, block: Lines, later: Iterator[Lines]) -> Iterator[Row]:
    """The rows of the block, and of as many ``later`` ones as it takes to end with a row."""
    unread = deque(block.numbered())

    def lines() -> Iterator[tuple[int, str]]:
        while unread:
            yield unread.popleft()
            if not unread:
                unread.extend(next(later, Lines(range(0), b"")).numbered())

    for row in csv_rows(grid.page, lines()):
        yield row
        if not unread:
            return


def _separator(source: Source, sample: list[str], hints: Hints) -> str:
    fits = {mark: fit(sample, mark) for mark in "\t;|,"}
    separator = max(fits, key=fits.__getitem__)
    # In every row of a TSV, a list may have more commas than the row has tabs.
    is_tsv = fits["\t"][0] == 1 and (".tsv" in source.name.lower() or hints.separator == "\t")
    is_only_input = [loosely(sample[0].strip().strip('"'))] == list(map(loosely, hints.inputs))
    if is_tsv or is_only_input:
        return "\t"
    if separator == "," and fits[";"][0] > 0.5 and _are_decimal_commas(sample):
        return ";"
    return " " if fit(sample, " ")[0] > 2 * fits[separator][0] else separator


def _are_decimal_commas(sample: list[str]) -> bool:
    """Whether, under names between semicolons, every comma is in a cell that is a number."""
    names, *rows = (line.strip().split(";") for line in sample if ";" in line)
    with_commas = [cell for row in rows for cell in row if "," in cell]
    return not any(map(looks_numeric, names)) and all(map(looks_numeric, with_commas))


def _quoting(source: Source, separator: str, sample: list[str]) -> str:
    """How cells are quoted: "double"; "weka", in single quotes; or "bare", not at all."""
    edge, start = re.escape(separator), source.start(2**18)
    start = start if len(start) < 2**18 - 1 else start.rpartition("\n")[0]
    # Weka quotes only a cell that needs it.
    by_weka = rf"(?<![^{edge}\n])'(?![\w.=+@-]++')(?:[^'\\\n]|\\.)*+'(?![^{edge}\n])"
    if "'" in start and not re.search(r"""['"\\]""", re.sub(by_weka, "", start)):
        return "weka"
    usual = Counter(line.count(separator) for line in sample).most_common(1)[0][0]
    # A few lines of prose may well have one comma each, and always have spaces.
    if usual <= (separator == ",") or separator == " ":
        return "double"
    closed = re.compile(rf'(?<![^{edge}]) *+"(?:[^"]++|"")*+" *+(?![^{edge}\n])')
    n_unpaired, has_rows = 0, False
    with_quotes = (own for own in source.blocks(limits.MEGABYTE) if b'"' in own.content)
    lines = (line for block in with_quotes for _, line in block.numbered())
    # Whoever writes texts between commas has to quote them, and soon shows it.
    for line in start.split("\n") if separator == "," else lines:
        if line.count(separator) == usual:
            has_rows, rest = True, closed.sub("", line) if '"' in line else ""
            if rest and re.search(rf'(?<![^{edge}]) *+"', rest):
                n_unpaired += separator == "\t" or rest.count('"') % 2
            elif n_unpaired and '"' in line:
                n_unpaired += 1
        elif (has_rows or '"' in line) and line.strip():
            return "double"
    # Outside a TSV, a lone quote is likelier a slip, which is reported.
    return "bare" if n_unpaired > (separator != "\t") else "double"


def _unquoted(cells: list[str], separator: str) -> list[str]:
    """Where quote marks are text, those around whole cells are still taken off."""
    with suppress(csv.Error):
        unquoted = next(csv.reader([separator.join(cells)], delimiter=separator, strict=True))
        return unquoted if len(unquoted) == len(cells) else cells
    return cells
