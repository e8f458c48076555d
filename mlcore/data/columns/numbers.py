"""Numbers as people write them: 1.234,5 or 12 % or $3 or 021Y, and lists of numbers."""

import re
from collections.abc import Iterable

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from mlcore.arrays import Floats
from mlcore.data.columns.cells import MISSING, BadCell, Cells, cell_text, distinct, truth
from mlcore.data.columns.column import Column

# Among words, these may be meant. The last are spreadsheets' errors: #DIV/0!, #WERT!, #NV, Err:502.
_GAP = re.compile(r"(?i:[-–—.]|na|n\.a\.|none)|#[^\W\d][\w/]*[!?]|#¡.*!|#N/?[A-Z]|Err:\d+")
_WITH_UNIT = re.compile(
    r"[^a-zA-Z°]*\d ?((?i:y|yrs?|years?|mo|months?|weeks?|d|days?|h|hrs?|hours?|mins?|s|secs?|ms"
    r"|[mckµn]?m[²³23]?|in|ft|mi|[mkµ]?g|lbs?|oz|m?l|°[cf]?|[kmg]?hz|[kmgt]b|k?wh?|kcal|km/h|mph"
    r"|bpm|mmhg|hpa|px|usd|eur|gbp|chf))"
)
_SPACES = "\u00a0\u202f\u2009 '’"
_PLAIN = str.maketrans("−–－．０１２３４５６７８９", "---.0123456789")
_CURRENCY = re.compile(r"^([+-]?)[$€£¥]\s*|\s?[$€£¥]$")
_FORMS = {
    decimal: re.compile(
        rf"[+-]?(?:(?:[1-9]\d{{0,2}}(?:[{group}{_SPACES}]\d{{3}})+|\d+)(?:[{decimal}]\d*)?"
        rf"|[{decimal}]\d+)(?:[eE][+-]?\d+)?",
        re.ASCII,
    )
    for decimal, group in (".,", ",.")
}
# Digits that are no amount: a postcode, a phone number or a long key.
CODE = r"0\d+$|\+\d{7}|\d{16,}$"
_WAY_OUT = "Correct it, or give the column another role."
_LIST_MARKS = str.maketrans("[](){},;'\"", " " * 10)


def parse_number(text: str, decimal_mark: str) -> float | None:
    """The value of 1,234.5, 12 %, $3 or (4), say, or None if it is no number with this mark."""
    text, scale = text.translate(_PLAIN), 1
    if text.startswith("(") and text.endswith(")"):
        text, scale = text[1:-1], -1
    if text.endswith("%"):
        text, scale = text[:-1].rstrip(), scale * 100
    text = _CURRENCY.sub(r"\1", text)
    if not _FORMS[decimal_mark].fullmatch(text):
        return float(text) if re.fullmatch(r"(?i)[+-]?inf(inity)?", text) else None
    return float(re.sub(rf"[^\deE+{decimal_mark}-]", "", text).replace(",", ".")) / scale


def looks_numeric(text: str) -> bool:
    return any(parse_number(text, mark) is not None for mark in _FORMS)


def proven_marks(texts: Iterable[str]) -> set[str]:
    """The decimal marks that these numbers must have: a comma for 1,5, but neither for 1,500."""
    fitting = ([mark for mark in _FORMS if parse_number(text, mark) is not None] for text in texts)
    return {marks[0] for marks in fitting if len(marks) == 1}


def is_gap(text: str) -> bool:
    """Whether the text means missing among numbers."""
    return text in MISSING or bool(_GAP.fullmatch(text))


def unit_of(text: str) -> str:
    """The unit after a number, such as km, or nothing."""
    found = _WITH_UNIT.fullmatch(text[:50])
    return found[1] if found else ""


def plain_numbers(cells: Cells, decimal_mark: str = ".") -> Floats | None:
    """The values, if all are numbers as programs write them, or missing. This is the quick way."""
    if cells.dtype.kind in "biuf":
        return np.asarray(cells.to_numpy(float, na_value=np.nan))
    if isinstance(cells, np.ndarray) and all(isinstance(cell, int | float) for cell in cells):
        return cells.astype(float)
    if not isinstance(cells.dtype, pd.StringDtype):
        return None
    if decimal_mark == ",":
        # A point then parts thousands, which is not plain.
        cells = cells.str.replace(".", "_").str.replace(",", ".")
    texts = pa.array(cells)
    try:
        # Arrow is slow to fail on a whole column of words, so the first cells go first.
        for part in (texts[:100], texts):
            is_missing = pc.is_in(part, pa.array(MISSING))
            known = pc.if_else(is_missing, None, part) if pc.any(is_missing).as_py() else part
            numbers = known.cast(pa.float64())
    except pa.ArrowInvalid:
        return None
    return np.asarray(numbers)


def as_number_type(cells: pd.Series) -> pd.Series:
    """Text as numbers, if they are plain and none would lose a digit, as 01234 would."""
    if cells.dtype != "str" or cells.str.match(CODE).any() or plain_numbers(cells) is None:
        return cells
    return pd.to_numeric(cells, errors="coerce")


def read_numbers(cells: Cells, column: Column) -> Floats:
    """A number for each cell, and NaN where it is missing."""
    values = plain_numbers(cells, column.decimal)
    if values is not None:
        return values
    codes, texts = distinct(cells)
    numerals = [text.removesuffix(column.unit).rstrip() for text in texts]
    # New rows may come from a spreadsheet in another language.
    proven = proven_marks(numerals[:1000])
    mark = proven.pop() if len(proven) == 1 else column.decimal
    parsed = [_value(text, mark) for text in numerals]
    wrong = np.array([value is None for value in parsed])[codes]
    if wrong.any() and not column.has_strays:
        wanted = f"a number in “{column.unit}”" if column.unit else "a number"
        raise BadCell(column.name, cells, wrong, f"is not {wanted}. {_WAY_OUT}")
    return np.array(parsed, dtype=float)[codes]


def _value(text: str, likely_mark: str) -> float | None:
    for mark in (likely_mark, *_FORMS):
        value = parse_number(text, mark)
        if value is not None:
            return value
    return np.nan if is_gap(text) else truth(text)


def read_vectors(cells: Cells, column: Column) -> Floats:
    """Rows x the column's width. An empty cell is a row of missing values."""
    vectors = np.full((len(cells), column.width), np.nan)
    for row, cell in enumerate(cells.tolist()):
        numbers = vector(cell)
        if len(numbers) == column.width:
            vectors[row] = numbers
        elif cell_text(cell) not in ("[]", *MISSING):
            complaint = f"is not a list of {column.width:,} numbers. {_WAY_OUT}"
            raise BadCell(column.name, cells, np.arange(len(cells)) == row, complaint)
    return vectors


def vector(cell: object) -> Floats:
    """The numbers in a list or in its text. Empty if it holds anything else."""
    if not isinstance(cell, list | tuple | np.ndarray):
        cell = cell_text(cell).translate(_LIST_MARKS).split()
    try:
        return np.asarray(cell, dtype=float).ravel()
    except (ValueError, TypeError):
        return np.empty(0)
