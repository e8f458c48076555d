"""CSV and TSV, with any usual separator. The csv module reads any row, and Arrow plain ones."""

import csv
import re
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from itertools import chain, islice
from typing import Any

import pandas as pd
import pyarrow as pa

from mlcore.data import limits
from mlcore.data.columns.cells import MISSING, loosely
from mlcore.data.errors import DatasetError
from mlcore.data.formats.grid import Grid, batches, split_columns
from mlcore.data.formats.header import Row, find_header
from mlcore.data.formats.sheet import Hints, Page, Sheet
from mlcore.data.formats.source import Source

_DIALECTS: dict[str, dict[str, Any]] = {
    "double": {"skipinitialspace": True},
    "weka": {"skipinitialspace": True, "quotechar": "'", "escapechar": "\\"},
    "bare": {"quoting": csv.QUOTE_NONE},
}
_FLOAT = re.compile(r"-?\d*\.\d+\s*")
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
    header = find_header(source.name, csv_rows(page, enumerate(source.lines(), 1)), hints)
    if page.quoting in _QUOTING_NOTES:
        header.notes.append(_QUOTING_NOTES[page.quoting].format(source.name))
    grid = Grid(source.name, header, page)
    lines = islice(enumerate(source.lines(), 1), header.start - 1, None)
    return grid.sheets(_part(grid, batch, lines) for batch in batches(lines, len(header.names)))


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


def _part(grid: Grid, batch: dict[int, str], following: Iterator[tuple[int, str]]) -> pd.DataFrame:
    """The rows that start in the batch. If cells run over lines, some ``following`` ones too."""
    separator, width = grid.page.separator, len(grid.header.names)
    text, first_cells = "".join(batch.values()), batch[min(batch)].split(separator)
    if _seems_plain(grid, text):
        may_be_floats = grid.is_wide and grid.decimal != "," and len(first_cells) == width
        are_floats = [
            may_be_floats and bool(_FLOAT.fullmatch(first_cells[at])) for at in range(width)
        ]
        with suppress(pa.ArrowInvalid):
            columns = split_columns(text, separator, are_floats, MISSING)
            if len(columns[0]) == len(batch):
                return grid.part(batch, columns)
    rows = list(islice(csv_rows(grid.page, chain(batch.items(), following)), len(batch)))
    swallowing = [
        line
        for line, cells in rows
        if any("\n" in cell and cell.count(separator) >= width - 1 > 0 for cell in cells)
    ]
    # Prose has commas and spaces of its own.
    if swallowing and separator not in ", ":
        grid.header.notes.append(
            f"A quoted cell on line {swallowing[0]} of {grid.file} runs on over what looks like "
            "other rows. If it is a stray quote mark, take it out, or rows are lost."
        )
    return grid.part_of_rows(rows)


def _seems_plain(grid: Grid, text: str) -> bool:
    """Whether it is quoted as Arrow expects, and no line may be empty, a comment or the header."""
    separator, lines = grid.page.separator, "\n" + text.removesuffix("\n") + "\n"
    edge = re.escape(separator)
    first_word = re.findall(rf'[^\s"{edge}]+', " ".join([*grid.header.cells, "#"]))[0]
    blank = rf'(?:[^\S\n]|["{edge}])*+'
    odd_line = (
        rf'\n(?: +"|{blank}(?:\n|#[^{edge}\n]*+{blank}\n|{re.escape(first_word)}[\s"{edge}]))'
    )
    may_be_open = lines[lines.rfind("\n", 0, -1) :].count('"') % 2
    has_odd_quotes = '"' in text and (may_be_open or f'{separator} "' in text)
    is_usual = grid.page.quoting == "double" and separator != " " and not has_odd_quotes
    return is_usual and not re.search(odd_line, lines)


def _separator(source: Source, sample: list[str], hints: Hints) -> str:
    fits = {mark: fit(sample, mark) for mark in "\t;|,"}
    separator = max(fits, key=fits.__getitem__)
    # In every row of a TSV, a list may have more commas than the row has tabs.
    is_tsv = fits["\t"][0] == 1 and (".tsv" in source.name.lower() or hints.separator == "\t")
    is_only_input = [loosely(sample[0].strip().strip('"'))] == list(map(loosely, hints.inputs))
    if is_tsv or is_only_input:
        return "\t"
    return " " if fit(sample, " ")[0] > 2 * fits[separator][0] else separator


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
    # Whoever writes texts between commas has to quote them, and soon shows it.
    for line in start.split("\n") if separator == "," else source.lines():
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
