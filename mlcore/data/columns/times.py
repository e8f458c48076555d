"""A column of dates and times, as people write them, as numbers in the same order."""

import re
import warnings
from collections.abc import Sequence

import numpy as np
import pandas as pd

from mlcore.arrays import Floats
from mlcore.data.columns.cells import MISSING, BadCell
from mlcore.data.columns.column import Column
from mlcore.data.columns.numbers import plain_numbers
from mlcore.data.errors import DatasetError
from mlcore.wording import quoted

_DAY_AND_MONTH = re.compile(r"(?<![\d:./-])(\d\d?)([-/.]) ?(\d\d?)\2 ?(?:\d{4}|\d\d)(?![\d/])")
_EASTERN = r"(\d{4}) ?[年년] ?(\d\d?) ?[月월] ?(\d\d?) ?[日일]"
_DATED = re.compile(
    rf"\d{{4}}[-/.]\d\d?[-/.]\d|{_DAY_AND_MONTH.pattern}|{_EASTERN}"
    r"|(?i:(?<![a-z])(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*[-./, ]+\d)"
)
_LONGEST_DATE = 45


def looks_like_times(texts: Sequence[str]) -> bool:
    """Whether each of these few texts is a date."""
    if not texts or not all(len(text) <= _LONGEST_DATE and _DATED.search(text) for text in texts):
        return False
    return not np.isnan(_seconds(pd.Series(texts[:: 1 + len(texts) // 50]), False)).any()


def day_comes_first(cells: pd.Series, name: str) -> bool | None:
    """Whether 03/04/2024 is in April, going by the column's other dates. None if it has no such."""
    written = cells.astype("str")
    texts = written[~written.str.match(r"\d{4}")].drop_duplicates()
    parts = texts.str.extract(_DAY_AND_MONTH).dropna()
    if parts.empty:
        return None
    day_first, month_first = (parts[[0, 2]].astype(int) > 12).any()
    if day_first != month_first:
        return bool(day_first)
    one, other = (np.argsort(_seconds(texts, first), kind="stable") for first in (True, False))
    # Nobody writes the month first with points.
    if not day_first and ((parts[1] == ".").all() or np.array_equal(one, other)):
        return True
    raise DatasetError(
        f"The dates in the column {quoted(name)} leave in doubt whether they have the day or the "
        "month first, and that changes the order of the rows. Write them like 2024-04-03."
    )


def read_times(cells: pd.Series, column: Column) -> Floats:
    """Seconds since 1970, or the column's own numbers, such as years. NaN where it has none."""
    written = cells.astype("str").fillna("").str.strip()
    numbers = plain_numbers(written)
    times = _seconds(written, bool(column.day_first)) if numbers is None else numbers
    wrong = np.isnan(times) & ~written.isin(MISSING)
    if wrong.any():
        raise BadCell(column.name, cells, wrong, "is not a date. Write it like 2024-04-03.")
    return times


def _seconds(texts: pd.Series, day_first: bool) -> Floats:
    """The quick ways go first: the standard form, that of the first text left, then any form."""
    seconds = np.full(len(texts), np.nan)
    for form in ("ISO8601", None, "mixed"):
        is_left = np.isnan(seconds)
        left = texts[is_left].str.replace(_EASTERN, r"\1-\2-\3", regex=True)
        with warnings.catch_warnings(action="ignore"):
            times = pd.to_datetime(left, "coerce", day_first, utc=True, format=form)
        # pandas puts a date without a year in the year 1.
        known = times.dt.tz_localize(None).where(times.dt.year > 1).to_numpy("datetime64[us]")
        seconds[is_left] = (known - np.datetime64(0, "us")) / np.timedelta64(1, "s")
    return seconds
