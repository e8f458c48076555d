"""CSV and TSV, with any usual separator."""

import csv
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import chain
from typing import Literal

from mlcore.data import limits
from mlcore.data.errors import DatasetError
from mlcore.data.formats.grid import RawRow, read_grid
from mlcore.data.formats.source import Source
from mlcore.data.formats.table import Hints, Table, loosely

# Weka saves cells in single quotes. Bare quotes are part of the text.
Quoting = Literal["double", "weka", "bare"]

_NOTES = {
    "weka": "Single quotes around cells of {} were read as quotes.",
    "bare": "Each line of {} is a whole row, so its unpaired quote marks were read as text.",
}


def read_delimited(source: Source, sample: list[str], hints: Hints) -> Table:
    """``sample`` has the first lines that are not empty."""
    separator = _separator(source, sample, hints)
    quoting = _survey(source, separator, sample)
    decimal_mark = {",": ".", ";": ","}.get(separator)
    doubtful: list[int] = []
    rows = _rows(source, separator, quoting, doubtful)
    table = read_grid(source.name, rows, decimal_mark, hints, separator=separator)
    table.separator = separator
    if quoting in _NOTES:
        table.notes.append(_NOTES[quoting].format(source.name))
    if doubtful:
        table.notes.append(
            f"A quoted cell on line {doubtful[0]} of {source.name} runs on over what looks like "
            "other rows. If it is a stray quote mark, take it out, or rows are lost."
        )
    return table


def fit(sample: list[str], separator: str) -> tuple[float, int]:
    """The share of rows that have the commonest width above one, and that width."""
    try:
        widths = [len(row) for row in _reader(sample, separator)]
    except csv.Error:
        return 0, 0
    common = Counter(width for width in widths if width > 1).most_common(1)
    return (common[0][1] / len(widths), common[0][0]) if common else (0, 0)


def names_the_input(line: str, hints: Hints) -> bool:
    """Whether the line is the header of new rows that need only one column."""
    return [loosely(line.strip().strip('"'))] == [loosely(name) for name in hints.inputs]


def _separator(source: Source, sample: list[str], hints: Hints) -> str:
    if names_the_input(sample[0], hints):
        return "\t"
    fits = {mark: fit(sample, mark) for mark in "\t;|,"}
    separator = max(fits, key=fits.__getitem__)
    # In every row of a TSV, a list may have more commas than the row has tabs.
    if fits["\t"][0] == 1 and (".tsv" in source.name.lower() or hints.separator == "\t"):
        return "\t"
    return " " if fit(sample, " ")[0] > 2 * fits[separator][0] else separator


def _reader(lines: Iterable[str], separator: str, by_weka: bool = False) -> Iterator[list[str]]:
    quote, escape = ("'", "\\") if by_weka else ('"', None)
    return csv.reader(
        lines, delimiter=separator, skipinitialspace=True, quotechar=quote, escapechar=escape
    )


def _survey(source: Source, separator: str, sample: list[str]) -> Quoting:
    """How the file uses quotes. Refuses a huge shape early."""
    edge = re.escape(separator)
    # Weka quotes only a cell that needs it.
    by_weka = re.compile(rf"(?<![^{edge}])'(?![\w.=+@-]++')(?:[^'\\]|\\.)*+'(?![^{edge}\n])")
    closed = re.compile(rf'(?<![^{edge}]) *+"(?:[^"]++|"")*+" *+(?![^{edge}\n])')
    opened = re.compile(rf'(?<![^{edge}]) *+"')
    usual = Counter(line.count(separator) for line in sample).most_common(1)[0][0]
    n_cells = n_usual = n_unpaired = 0
    has_quoted = has_others = False
    # A few lines of prose may well have one comma each, and always have spaces.
    is_even = usual > (separator == ",") and separator != " "
    for line in source.lines():
        n_marks = line.count(separator)
        n_cells += n_marks + 1
        limits.CELLS.check(n_cells, source.name)
        if not has_others and ("'" in line or '"' in line):
            has_quoted, has_others = True, bool(re.search(r"""['"\\]""", by_weka.sub("", line)))
        elif "\\" in line:
            has_others = True
        if n_marks == usual:
            n_usual += 1
            if is_even and '"' in line and opened.search(rest := closed.sub("", line)):
                n_unpaired += 1 if separator == "\t" or rest.count('"') % 2 else 0
            elif n_unpaired and '"' in line:
                n_unpaired += 1
        elif (n_usual or '"' in line) and line.strip():
            is_even = False
    # Outside a TSV, a lone quote is likelier a slip, which is reported.
    if is_even and n_unpaired > (separator != "\t"):
        return "bare"
    return "weka" if has_quoted and not has_others else "double"


def _rows(
    source: Source, separator: str, quoting: Quoting, doubtful: list[int]
) -> Iterator[RawRow]:
    """Each row with the line that it starts on. Fills ``doubtful`` with lines."""
    numbered = enumerate(source.lines(), 1)

    def continued() -> Iterator[str]:
        # The reader asks for another line only while it is inside a quote.
        for _, line in numbered:
            yield line
        raise csv.Error

    may_be_plain = separator != " " and quoting != "weka"
    for start, line in numbered:
        if may_be_plain and '"' not in line:
            yield start, line.removesuffix("\n")
        elif quoting == "bare":
            yield start, _bare_cells(line.removesuffix("\n"), separator)
        else:
            try:
                cells = next(_reader(chain([line], continued()), separator, quoting == "weka"))
            except csv.Error:
                raise DatasetError(
                    f"{source.name}, line {start}: a quote is never closed, or a cell has more "
                    f"than {limits.LINE_LENGTH.most:,} characters. "
                    'Close the quote, and write "" for a quote inside a cell.'
                ) from None
            # Prose has commas and spaces of its own.
            if separator not in ", " and any(
                "\n" in cell and cell.count(separator) >= len(cells) - 1 > 0 for cell in cells
            ):
                doubtful.append(start)
            yield start, cells


def _bare_cells(line: str, separator: str) -> list[str]:
    """Quotes around whole cells are still taken off."""
    cells = line.split(separator)
    with suppress(csv.Error):
        unquoted = next(csv.reader([line], delimiter=separator, strict=True))
        return unquoted if len(unquoted) == len(cells) else cells
    return cells
