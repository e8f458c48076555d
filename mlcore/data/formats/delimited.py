"""CSV and TSV, with any usual separator."""

import csv
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import islice

from mlcore.data import limits
from mlcore.data.errors import DatasetError
from mlcore.data.formats.grid import Row, read_grid
from mlcore.data.formats.source import Source
from mlcore.data.formats.table import Table

_SAMPLE_LINES = 60


def read_delimited(source: Source) -> Table:
    sample: list[str] = []
    for line in islice(filter(str.strip, source.lines()), _SAMPLE_LINES):
        sample.append(line)
        if sum(map(len, sample)) > limits.LINE_LENGTH.most:
            break
    fits = {mark: _fit(sample, mark) for mark in "\t;|,"}
    separator = max(fits, key=fits.__getitem__)
    if _fit(sample, " ")[0] > 2 * fits[separator][0]:
        separator = " "
    by_weka = _survey(source, separator)
    decimal_mark = {",": ".", ";": ","}.get(separator)
    table = read_grid(source.name, _rows(source, separator, by_weka=by_weka), decimal_mark)
    if by_weka:
        table.notes.append(f"Single quotes around cells of {source.name} were read as quotes.")
    return table


def _reader(lines: Iterable[str], separator: str, by_weka: bool = False) -> Iterator[list[str]]:
    quote, escape = ("'", "\\") if by_weka else ('"', None)
    return csv.reader(
        lines, delimiter=separator, skipinitialspace=True, quotechar=quote, escapechar=escape
    )


def _fit(sample: list[str], separator: str) -> tuple[float, int]:
    """The share of rows that have the commonest width above one, and that width."""
    try:
        widths = [len(row) for row in _reader(sample, separator)]
    except csv.Error:
        return 0, 0
    common = Counter(width for width in widths if width > 1).most_common(1)
    return (common[0][1] / len(widths), common[0][0]) if common else (0, 0)


def _survey(source: Source, separator: str) -> bool:
    """Whether cells are in single quotes, as Weka saves them. Refuses a huge shape early."""
    edge = re.escape(separator)
    # Weka quotes only a cell that needs it.
    in_quotes = re.compile(rf"(?<![^{edge}])'(?![\w.=+@-]++')(?:[^'\\]|\\.)*+'(?![^{edge}\n])")
    n_cells, has_quoted, has_others = 0, False, False
    for line in source.lines():
        n_cells += line.count(separator) + 1
        limits.CELLS.check(n_cells, source.name)
        if not has_others and ("'" in line or '"' in line):
            has_quoted, has_others = True, bool(re.search(r"""['"\\]""", in_quotes.sub("", line)))
        elif "\\" in line:
            has_others = True
    return has_quoted and not has_others


def _rows(source: Source, separator: str, *, by_weka: bool) -> Iterator[Row]:
    """Each row with the line that it starts on."""
    n_read, ended = 0, False

    def lines() -> Iterator[str]:
        nonlocal n_read, ended
        for n_read, line in enumerate(source.lines(), 1):  # noqa: B007
            yield line
        ended = True

    start = 1
    try:
        for cells in _reader(lines(), separator, by_weka):
            # The reader asks for a line past the last only while it is inside a quote.
            if ended:
                raise csv.Error
            yield start, cells
            start = n_read + 1
    except csv.Error:
        raise DatasetError(
            f"{source.name}, line {start}: a quote is never closed, or a cell has more than "
            f"{limits.LINE_LENGTH.most:,} characters. "
            'Close the quote, and write "" for a quote inside a cell.'
        ) from None
