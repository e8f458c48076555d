"""Telling a plain table's columns of numbers from its columns of words."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import islice
from typing import Any

import numpy as np
from numpy.typing import NDArray

from mlcore.arrays import Floats, Integers
from mlcore.data.errors import listing, quoted
from mlcore.data.formats.splitting import Strings, as_numbers, holding
from mlcore.data.formats.table import MISSING, Column, LazyCells, Table, truth
from mlcore.data.spreadsheet import unguard

Cells = NDArray[Any]

# Beside codes such as EU and APAC, NA is one more: North America, or Namibia.
_CODES = re.compile(r"[A-Z]{2,6}(?:[,;| ]+[A-Z]{2,6})*")
# Among words, these may be meant. The last are spreadsheets' errors: #DIV/0!, #WERT!, #NV, Err:502.
_MISSING_AMONG_NUMBERS = re.compile(
    r"(?i:[-–—.]|na|n\.a\.|none)|#[^\W\d][\w/]*[!?]|#¡.*!|#N/?[A-Z]|Err:\d+"
)
# With no more than this many whole numbers, a column such as 1, 2, 3+ is one of categories.
_FEW_NUMBERS = 6

_WITH_UNIT = re.compile(
    r"([^a-zA-Z°]+?) ?((?i:y|yrs?|years?|mo|months?|weeks?|d|days?|h|hrs?|hours?|mins?|s|secs?|ms"
    r"|[mckµn]?m[²³23]?|in|ft|mi|[mkµ]?g|lbs?|oz|m?l|°[cf]?|[kmg]?hz|[kmgt]b|k?wh?|kcal|km/h|mph"
    r"|bpm|mmhg|hpa|px|usd|eur|gbp|chf))"
)

_SPACES = "\u00a0\u202f\u2009 '’"
_PLAIN = str.maketrans("−–－．０１２３４５６７８９", "---.0123456789")
_CURRENCY = re.compile(r"^([+-]?)[$€£¥]\s*|\s*[$€£¥]$")
_FORMS = {
    decimal: re.compile(
        rf"[+-]?(?:(?:[1-9]\d{{0,2}}(?:[{group}{_SPACES}]\d{{3}})+|\d+)(?:[{decimal}]\d*)?"
        rf"|[{decimal}]\d+)(?:[eE][+-]?\d+)?",
        re.ASCII,
    )
    for decimal, group in (".,", ",.")
}


def trimmed(cells: Cells) -> Cells:
    return np.strings.strip(np.strings.replace(cells, "\N{NO-BREAK SPACE}", " "))


def typed_table(
    file: str,
    cells: Mapping[str, Cells | list[Strings]],
    lines: Integers,
    mark: str | None,
    unit: str = "line",
) -> Table:
    """``mark`` is the decimal mark that the file's separator suggests, if any.

    A column comes as trimmed cells, or in the parts that ``split_rows`` gave.
    """
    values = np.empty((len(lines), len(cells)), order="F")
    columns = [Column(name, "number") for name in cells]
    spelled: dict[int, _Spelled] = {}
    proven: set[str] = set()
    given = list(cells.values())
    texts = LazyCells(len(given), lambda at: _whole(given[at]))
    for at, (name, own) in enumerate(cells.items()):
        fractions: Iterable[str]
        if isinstance(own, list) and (numbers := _joined_numbers(own)) is not None:
            fractions = map(str.strip, holding(own, "."))
        elif (numbers := _plain_numbers(texts[at])) is not None:
            fractions = texts[at][np.strings.find(texts[at], ".") >= 0]
        else:
            fractions = []
        has_fraction = has_point = False
        for fraction in islice(fractions, 1000):
            has_fraction = True
            if has_point := bool(proven_mark(fraction)):
                break
        # Where commas may be decimal, 1.500 may be a thousand and a half.
        if numbers is None or (has_fraction and not has_point and mark != "."):
            spelled[at] = _Spelled(f"{file}, {unit}", name, texts[at], lines)
            proven |= spelled[at].marks
        else:
            values[:, at] = numbers
            proven |= {"."} if has_point else set()

    for at, column in spelled.items():
        columns[at], values[:, at] = column.read(
            column.marks or proven or column.likely_marks(mark)
        )
    return Table(file, columns, values, lines, cells=texts, unit=unit)


def _whole(column: Cells | list[Strings]) -> Cells:
    if not isinstance(column, list):
        return column
    texts = [text for part in column for text in part.to_pylist()]
    return trimmed(np.array(texts, dtype=np.dtypes.StringDType()))


def _joined_numbers(parts: list[Strings]) -> Floats | None:
    found: list[Floats] = [np.empty(0)]
    for part in parts:
        if (numbers := as_numbers(part, MISSING)) is None:
            return None
        found.append(numbers)
    return np.concatenate(found)


def _plain_numbers(texts: Cells) -> Floats | None:
    """The values, if all are numbers as programs write them, or missing."""
    if (np.strings.find(texts, "_") >= 0).any():  # Python reads 1_000 as a number.
        return None
    for missing in ([], MISSING):
        gaps = np.zeros(len(texts), dtype=bool)
        for text in missing:
            gaps |= texts == text
        try:
            return np.where(gaps, "nan", texts).astype(float) if missing else texts.astype(float)
        except ValueError:
            continue
    return None


@dataclass
class _Spelled:
    """A column of words, or of numbers as people write them."""

    where: str
    name: str
    cells: Cells
    lines: Integers

    @cached_property
    def texts(self) -> list[str]:
        words = self.distinct.difference(MISSING)
        are_codes = words and all(_CODES.fullmatch(w) and truth(w) is None for w in words)
        return sorted(words | (self.distinct & {"NA"}) if are_codes else words)

    @cached_property
    def distinct(self) -> set[str]:
        return set(self.cells.tolist())

    @cached_property
    def numerals(self) -> set[str]:
        return set(filter(looks_numeric, self.texts))

    @cached_property
    def strays(self) -> set[str]:
        others = (text for text in self.texts if text not in self.numerals)
        return {text for text in others if not _MISSING_AMONG_NUMBERS.fullmatch(text)}

    @cached_property
    def marks(self) -> set[str]:
        """The decimal marks that its numbers prove."""
        return set() if self.strays else set(filter(None, map(proven_mark, self.numerals)))

    def likely_marks(self, suggested: str | None) -> set[str]:
        """What to go by when no number in the file proves its decimal mark."""
        if any("," in text for text in self.numerals):
            return set(suggested or "")
        return set() if suggested == "," else {"."}

    def read(self, marks: set[str]) -> tuple[Column, Floats]:
        """The column and its values. With no mark, or both, the two must agree."""
        if self.strays and (measured := self._measures()):
            return measured
        if self.strays or not self.numerals:
            return self._words(self._stray_problem())
        readings = [{t: parse_number(t, mark) for t in self.numerals} for mark in marks or ".,"]
        numbers = readings[0]
        if unclear := {text for text in numbers if numbers[text] != readings[-1][text]}:
            complaint = "is unclear, as both a point and a comma could be the decimal mark here"
            return self._words(self._problem(unclear, complaint, "Write numbers like 1234.5"))
        remarks = []
        if marks == {","} and any("," in text for text in numbers):
            remarks.append("commas were read as decimal marks")
        elif any("," in text for text in numbers):
            remarks.append("commas were read as thousands separators")
        if marks == {","} and any("." in text for text in numbers):
            remarks.append("points were read as thousands separators")
        if any(text.endswith("%") for text in numbers):
            remarks.append("percentages were read as fractions, so that 50% is 0.5")
        if gaps := [text for text in self.texts if text not in numbers]:
            remarks.append(f"{listing(gaps)} was read as missing")
        return Column(self.name, "number", remarks=tuple(remarks)), self._values(numbers)

    def _measures(self) -> tuple[Column, Floats] | None:
        """Numbers with a unit, such as 021Y. A few, such as 80s and 90s, are categories."""
        if len(self.strays) <= _FEW_NUMBERS or not all(map(_WITH_UNIT.fullmatch, self.strays)):
            return None
        units = sorted({m[2] for text in self.strays if (m := _WITH_UNIT.fullmatch(text))})
        if len(units) == 1 and (measured := in_unit(self.name, self.cells, units[0])):
            return measured
        column, values = self._words(self._stray_problem())
        remark = f"numbers in {listing(units)} were read as words (write them as plain numbers)"
        return replace(column, remarks=(*column.remarks, remark)), values

    def _words(self, problem: str | None) -> tuple[Column, Floats]:
        remarks = []
        if "NA" in self.texts:
            remarks.append("“NA” was read as a category (empty the cells if it means missing)")
        gaps = sorted(self.distinct.difference(self.texts, ["", "?"]))
        if gaps and any(truth(text) is None for text in self.texts):
            remarks.append(
                f"{listing(gaps)} was read as missing (to keep it as a category, spell it another "
                f"way, such as {gaps[0]}_)"
            )
        column = Column(
            self.name, "words", tuple(map(unguard, self.texts)), problem, tuple(remarks)
        )
        return column, self._values({text: code for code, text in enumerate(self.texts)})

    def _values(self, by_text: dict[str, Any]) -> Floats:
        return np.array([by_text.get(text, np.nan) for text in self.cells.tolist()], dtype=float)

    def _stray_problem(self) -> str | None:
        """A slip among numbers must not turn them into categories, or into an identifier."""
        n_numbers = sum(text in self.numerals for text in self.cells.tolist())
        n_strays = sum(text in self.strays for text in self.cells.tolist())
        are_few = len(self.numerals) <= _FEW_NUMBERS and all(map(str.isdigit, self.numerals))
        if n_numbers <= n_strays or all(truth(text) is not None for text in self.texts):
            return None
        if are_few and n_strays > 1:
            return None
        return self._problem(self.strays, "is not a number like the rest", "Correct it")

    def _problem(self, texts: set[str], complaint: str, way_out: str) -> str:
        row = next(row for row, text in enumerate(self.cells.tolist()) if text in texts)
        return (
            f"{self.where} {self.lines[row]}: {quoted(self.cells[row])} in the column "
            f"{quoted(self.name)} {complaint}. {way_out}"
        )


def in_unit(name: str, cells: Cells, unit: str) -> tuple[Column, Floats] | None:
    """The column as numbers, if each cell is one, with this unit or without, or is missing."""
    numbers = {}
    for text in set(cells.tolist()):
        numeral = text.removesuffix(unit).rstrip()
        mark = proven_mark(numeral) or ("" if "," in numeral else ".")
        numbers[text] = np.nan if is_gap(text) else parse_number(numeral, mark) if mark else None
    if None in numbers.values():
        return None
    remark = f"{quoted(unit)} after a number was read as its unit"
    values = np.array([numbers[text] for text in cells.tolist()], dtype=float)
    return Column(name, "number", remarks=(remark,), unit=unit), values


def is_gap(text: str) -> bool:
    """Whether the text means missing among numbers."""
    return text in MISSING or bool(_MISSING_AMONG_NUMBERS.fullmatch(text))


def parse_number(text: str, decimal_mark: str) -> float | None:
    """The value of 1,234.5, 12 %, $3 or (4), say, or None if it is no number with this mark."""
    text, scale = text.translate(_PLAIN), 1
    if text.startswith("(") and text.endswith(")"):
        text, scale = text[1:-1], -1
    if text.endswith("%"):
        text, scale = text[:-1].rstrip(), scale * 100
    text = _CURRENCY.sub(r"\1", text)
    if not _FORMS[decimal_mark].fullmatch(text):
        return None
    return float(re.sub(rf"[^\deE+{decimal_mark}-]", "", text).replace(",", ".")) / scale


def looks_numeric(text: str) -> bool:
    return any(parse_number(text, mark) is not None for mark in _FORMS)


def proven_mark(text: str) -> str | None:
    """The decimal mark that this number must have: a comma for 1,5, but neither for 1,500."""
    fitting = [mark for mark in _FORMS if parse_number(text, mark) is not None]
    return fitting[0] if len(fitting) == 1 else None
