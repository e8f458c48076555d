"""A column of dates and times, as people write them, as numbers in the same order."""

import re
import warnings
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

import numpy as np

from mlcore.arrays import Floats
from mlcore.data.errors import DatasetError, quoted
from mlcore.data.formats.table import MISSING, Column, Table

_DAY_AND_MONTH = re.compile(r"(?<![\d:./-])(\d\d?)([-/.]) ?(\d\d?)\2 ?(?:\d{4}|\d\d)(?![\d/])")
_EASTERN = re.compile(r"(\d{4}) ?[年년] ?(\d\d?) ?[月월] ?(\d\d?) ?[日일]")
_DATED = re.compile(
    rf"\d{{4}}[-/.]\d\d?[-/.]\d|{_DAY_AND_MONTH.pattern}|{_EASTERN.pattern}"
    r"|(?i:(?<![a-z])(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*[-., ]+\d)"
)
_LONGEST_DATE = 45


def looks_like_times(column: Column) -> bool:
    """Whether every value has the shape of a date, and their order is beyond doubt."""
    texts = column.categories
    if not texts or not all(len(text) <= _LONGEST_DATE and _DATED.search(text) for text in texts):
        return column.kind == "date"
    try:
        day_first = bool(_day_comes_first(texts, ""))
    except DatasetError:
        return False
    return not np.isnan(_seconds(texts[:: 1 + len(texts) // 50], day_first)).any()


def day_comes_first(table: Table, name: str) -> bool | None:
    """Whether 03/04/2024 is in April, going by the column's other dates. None if it has no such."""
    return _day_comes_first(table.column(name).categories, f"{table.file}, column {quoted(name)}")


def _day_comes_first(texts: Sequence[str], where: str) -> bool | None:
    found = [match for match in map(_DAY_AND_MONTH.search, texts) if match]
    if not found:
        return None
    day_first = next((match.string for match in found if int(match[1]) > 12), None)
    month_first = next((match.string for match in found if int(match[3]) > 12), None)
    way_out = "Write the dates like 2024-04-03."
    if day_first and month_first:
        raise DatasetError(
            f"{where}: {quoted(day_first)} has the day first, but {quoted(month_first)} has the "
            f"month first. {way_out}"
        )
    # Nobody writes the month first with points.
    if day_first or month_first or all(match[2] == "." for match in found):
        return not month_first
    orders = [np.argsort(_seconds(texts, first), kind="stable") for first in (True, False)]
    if not np.array_equal(orders[0], orders[1]):
        unclear = next((match.string for match in found if match[1] != match[3]), texts[0])
        raise DatasetError(
            f"{where}: {quoted(unclear)} could have the day or the month first, and that changes "
            f"the order of the rows. {way_out}"
        )
    return True


def read_times(table: Table, name: str, day_first: bool | None) -> Floats:
    """Seconds since 1970, or the column's own numbers, such as years. NaN where it has none."""
    if table.column(name).kind == "number":
        return table.numbers(name).copy()
    codes, texts = table.coded(name)
    is_gap = np.array([*(text in MISSING for text in texts), True])
    if day_first is None:
        day_first = day_comes_first(table, name)
    times = np.r_[_seconds(texts, bool(day_first)), np.nan][codes]
    if (wrong := np.isnan(times) & ~is_gap[codes]).any():
        raise table.fault(
            name, wrong, "is not a date. Write it like 2024-04-03, or leave it empty."
        )
    return times


def _seconds(texts: Sequence[str], day_first: bool) -> Floats:
    import pandas as pd

    with suppress(ValueError):
        return np.array(["nan" if text in MISSING else text for text in texts], dtype=float)

    def read(written: Any, **how: Any) -> Floats:
        times = pd.to_datetime(written, errors="coerce", utc=True, **how).dt.tz_localize(None)
        # pandas puts a date without a year in the year 1.
        times = times.where(times.dt.year > 1).to_numpy("datetime64[us]")
        return (times - np.datetime64(0, "us")) / np.timedelta64(1, "s")

    written = pd.Series([_EASTERN.sub(r"\1-\2-\3", text) for text in texts], dtype=object)
    seconds = read(written, format="ISO8601")
    has_order = np.array([bool(_DAY_AND_MONTH.search(text)) for text in texts])
    with warnings.catch_warnings(action="ignore"):
        for ordered in (True, False):
            if (left := np.isnan(seconds) & (has_order == ordered)).any():
                seconds[left] = read(written[left], format="mixed", dayfirst=day_first and ordered)
    return seconds
