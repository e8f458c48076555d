"""Which role each column has. It is guessed from a sample of its cells, and checked on all."""

import re
from collections import Counter
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from mlcore.data.columns import numbers
from mlcore.data.columns.cells import (
    MISSING,
    UNSPACED,
    BadCell,
    cell_texts,
    distinct,
    look_alikes,
    number_text,
    same_category,
    truth,
)
from mlcore.data.columns.column import CHOSEN, Column, Role
from mlcore.data.columns.tags import split_tags
from mlcore.data.columns.times import day_comes_first, looks_like_times, read_times
from mlcore.data.errors import DatasetError
from mlcore.wording import applying, listing

# What a column's whole name may suggest.
_NAMES = {
    "index": r"unnamed: 0(\.\d+)?|\(index\)",
    "id": r"id|index|idx|key|#|n[or]\.?|row([ _]?(id|no|number))?|identifier|.*[ _.-]id|id[ _.-].*"
    r"|(?-i:.*[a-z]I[Dd])",
    "key": r".*[ _.-](n[or]|num|number|key|code|ref)\.?|_index|.*#|(?-i:.*[a-z](No|Nr|Number|Key))",
    "owner": r"(customer|client|user|patient|participant|respondent|author|speaker|person|account"
    r"|household|session|reporter|requester)([ _.-]?(id|n[or]|number|name|key|code))?"
    r"|(subject|group)[ _.-]?id",
    "phone": r"(.*[ _.-])?((tele|cell)?phone|mobile|tel|fax)([ _.-]?(n[or]|number))?",
    "moment": r"(.*[ _.-])?(date|datetime|timestamp)([ _.-].*)?|.*ed[ _](at|on)",
    "birth": r".*(birth|born|\bdob\b).*",
    "text": r"(.*[ _.-])?(text|title|subject|summary|answer|response|verbatim|comment|message)s?",
    "label": r"(label|class|tag|target|y)[\W_\d].*",
    # What the lines of one row share, and who gave each line's labels.
    "item": r"id|key|handle|.*[ _.-](id|key|no|number)|id[ _.-].*|file(_?name)?|image"
    r"|(?-i:.*[a-z]I[Dd])",
    "voter": r"_?(annotator|rater|coder|labell?er|tagger|worker|judge|completed_by)"
    r"([ _-]?(id|name|no))?",
    # What tagging tools record of the tagging itself. The second kind counts only beside the first.
    "rater": r"_?annotator(_id)?|annotation_id|_(input|task)_hash",
    "rating": r"lead_time|(created|updated)_at|_timestamp|_(session|view)_id|agreement",
}
_DATE = r"(\d{4}[-/.]\d\d?[-/.]\d\d?|\d\d?[-/.]\d\d?[-/.](\d{4}|\d\d))($|[ T])"
_WORD = re.compile(rf"[{UNSPACED}]{{1,2}}|(?<!\S)\S*[^\W\d_{UNSPACED}]")

_SAMPLE = 100
# Fewer groups or times than this would not fill the usual five folds.
_FEWEST_BLOCKS = 6
# With no more than this many whole numbers, a column such as 1, 2, 3+ is one of categories.
_FEW_NUMBERS = 6
_MOST_CATEGORIES = 1000
# More answers than this are not from a list of options.
_MOST_OPTIONS = 50

_NAMES_ROWS = "It tells the rows apart, and can teach nothing."
_DATES = "Its cells are dates."
_VARIED = "Its cells are too varied to be categories."


def is_named(name: str, *kinds: str) -> bool:
    """Whether a column's name suggests one of these kinds, such as "id" or "owner"."""
    return any(re.fullmatch(_NAMES[kind], name, re.IGNORECASE) for kind in kinds)


def has_telling_name(name: str) -> bool:
    """Whether a column of numbers with this name could be anything but a feature."""
    return is_named(name, "index", "id", "key", "owner", "phone", "moment")


@dataclass
class Evidence:
    """A column's cells in the training file, and what the file declares about it.

    With ``simple``, it can only be guessed to hold numbers or categories. ``decimal`` is the
    table's decimal mark, if that is clear.
    """

    name: str
    cells: pd.Series
    declared: Any = None
    simple: bool = False
    decimal: str | None = "."
    # Whether the file's separator suggests decimal commas.
    has_semicolons: bool = False

    @cached_property
    def sample(self) -> list[str]:
        """Different texts from all over the column. If that finds few, all that it has."""
        texts = set(cell_texts(self.cells.iloc[:: 1 + len(self.cells) // _SAMPLE])) - set(MISSING)
        return sorted(texts if len(texts) >= _FEWEST_BLOCKS else list(self.counts)[:_SAMPLE])

    @cached_property
    def counts(self) -> dict[str, int]:
        """How many cells have each text that is no gap."""
        codes, texts = distinct(self.cells)
        counts = dict(zip(texts, np.bincount(codes, minlength=len(texts)).tolist(), strict=True))
        words = counts.keys() - set(MISSING)
        # Beside codes such as EU and APAC, NA is one more: North America, or Namibia.
        is_code = (
            re.fullmatch(r"[A-Z]{2,6}([,;| ]+[A-Z]{2,6})*", w) and truth(w) is None for w in words
        )
        kept = words | {"NA"} if words and all(is_code) else words
        return {text: count for text, count in counts.items() if text in kept}

    @cached_property
    def sizes(self) -> tuple[int, int]:
        """How many different values there are, and how many cells have one."""
        if self.cells.dtype == object or len(self.cells) < _MOST_CATEGORIES:
            return len(self.counts), sum(self.counts.values())
        if self.values is not None and pd.Index(self.values).is_unique:
            n_known = int(np.count_nonzero(~np.isnan(self.values)))
            return n_known, n_known
        known = self.cells[~self.cells.isin(MISSING)]
        return known.nunique(), known.count()

    @cached_property
    def values(self) -> Any:
        """The cells as floats if they are plain numbers, and otherwise None."""
        return None if self.declared == "string" else numbers.plain_numbers(self.cells)

    @property
    def is_empty(self) -> bool:
        return not self.sample if self.values is None else bool(np.isnan(self.values).all())

    @property
    def is_whole(self) -> bool:
        """False for numbers with fractions, and for a bag of words, in which "id" is a word."""
        known = np.ones(1) if self.values is None else self.values[np.isfinite(self.values)]
        return bool(
            np.array_equal(known, np.floor(known)) and np.count_nonzero(known) >= len(known) / 2
        )

    @property
    def is_coded(self) -> bool:
        """Whether its digits are no amounts: all of one length, and some like 01234."""
        if self.simple or self.cells.dtype.kind != "O":
            return False
        is_even = len(set(map(len, self.sample))) == 1 and len(self.sample[0]) > 3
        return is_even and any(re.match(numbers.CODE, text) for text in self.sample)

    @property
    def is_identifier(self) -> bool:
        """Whether each row has its own value. Under the name "id", most of them will do."""
        n_values, n_known = self.sizes
        are_apart = n_values > n_known / 2 if self.name.lower() == "id" else n_values == n_known
        return are_apart and n_values >= (3 if is_named(self.name, "id") else 5) and self.is_whole

    @property
    def is_listed(self) -> bool:
        """Whether its file or its dtype says that it holds categories."""
        return isinstance(self.declared, tuple) or self.cells.dtype == "category"

    @cached_property
    def is_dated(self) -> bool:
        is_typed = self.declared == "date" or isinstance(self.cells.dtype, pd.PeriodDtype)
        return is_typed or looks_like_times(self.sample)

    @cached_property
    def words_per_cell(self) -> float:
        """Two letters of a script without spaces count as a word."""
        return float(np.mean([len(_WORD.findall(text[:300])) for text in self.sample] or [0]))

    @property
    def is_prose(self) -> bool:
        return self.words_per_cell >= 3 and not self.is_dated

    @property
    def is_wordy(self) -> bool:
        """Short texts such as titles, as against codes."""
        n_codes = sum(" " not in text and any(map(str.isdigit, text)) for text in self.sample)
        is_key = self.declared == "id" or is_named(self.name, "id", "key")
        return n_codes < len(self.sample) / 2 and not is_key and not self.is_dated

    @property
    def is_free_text(self) -> bool:
        """Prose, or words under a name like "title", too varied to be picked from a list."""
        # A form offers many short answers, but only a few whole sentences.
        most = 10 if self.words_per_cell >= 8 else _MOST_OPTIONS
        most = min(most, max(len(self.cells) // 2, 2))
        is_text = self.is_prose or (is_named(self.name, "text") and self.is_wordy)
        return is_text and (len(self.sample) > most or self.sizes[0] > most)


def table_decimal(columns: Iterable[Evidence], suggested: str | None) -> str | None:
    """The decimal mark that the table's numbers prove, or else the ``suggested`` one, or None."""
    samples = [own.sample for own in columns if own.cells.dtype.name in ("str", "object")]
    samples = [[text for text in sample if not numbers.is_gap(text)] for sample in samples]
    texts = [text for own in samples if all(map(numbers.looks_numeric, own)) for text in own]
    proven = numbers.proven_marks(texts)
    if proven:
        return proven.pop() if len(proven) == 1 else None
    if any("," in text for text in texts):
        return suggested
    # Semicolons between cells suggest decimal commas, but 1.500 alone does not bear that out.
    return None if suggested == "," else "."


def guess_columns(
    seen: list[Evidence], given: Mapping[str, Role], decimal: str | None, others: bool
) -> dict[str, Column]:
    """By name, each column with its role.

    ``decimal`` is the mark that the file's separator suggests, and ``others`` says that the table
    has further features.
    """
    mark = table_decimal(seen, decimal)
    for own in seen:
        own.decimal, own.has_semicolons = mark, decimal == ","
    found = {own.name: _given(own, given[own.name]) for own in seen if own.name in given}
    if any(is_named(own.name, "rater") and not own.simple for own in seen):
        names = [own.name for own in seen if is_named(own.name, "rater", "rating")]
        found = {n: Column(n, "ignore", "It records who tagged, or when.") for n in names} | found
    # A group or a time can be only one column. One that is named for a person comes first.
    unasked = [own for own in seen if own.name not in found]
    plain, filled = {own.name: _plain(own) for own in unasked}, set(given.values())
    for own in sorted(unasked, key=lambda own: not is_named(own.name, "owner")):
        found[own.name] = plain[own.name] if own.simple else _better(own, plain[own.name], filled)
        filled.add(found[own.name].role)
    if not others and not any(column.is_input for column in found.values()):
        left = [own for own in unasked if found[own.name].reason in (_NAMES_ROWS, _VARIED)]
        usable = (plain[own.name] for own in unasked if own.simple or not own.is_empty)
        last = _last_resort(left) or [column for column in usable if column.is_feature]
        found |= {column.name: column for column in last}
    return found | {own.name: replace(found[own.name], fixed=True) for own in seen if own.simple}


def _given(seen: Evidence, role: Role) -> Column:
    column = Column(seen.name, role)
    if role == "category":
        column = _options(seen) or _category(seen, is_asked=True)
    elif role == "number":
        column = _vectors(seen) or _number(seen) or column
    day_first = day_comes_first(seen.cells, seen.name) if role == "time" else None
    return replace(column, reason=CHOSEN, day_first=day_first)


def _plain(seen: Evidence) -> Column:
    """A number or a category, or else a column that is not learned from."""
    dates = Column(seen.name, "ignore", _DATES)
    identifier = Column(seen.name, "id", _NAMES_ROWS)
    if seen.declared == "date" or seen.cells.dtype.name.startswith(("datetime", "period")):
        return dates
    if seen.declared == "string":
        return Column(seen.name, "ignore", _VARIED)
    is_index = seen.declared == "id" or is_named(seen.name, "index")
    if is_index or (is_named(seen.name, "id") and seen.is_identifier):
        return identifier
    if seen.is_listed or seen.cells.dtype.kind == "b":
        is_short = isinstance(seen.declared, tuple) and len(seen.declared) <= 2
        return identifier if not is_short and seen.is_identifier else _category(seen)
    column = None if seen.is_coded else _options(seen) or _number(seen)
    if column:
        return column
    if all(re.match(_DATE, text) for text in seen.sample):
        return dates
    # Free text need not be counted. ``_better`` gives it its role.
    is_text = not seen.simple and seen.is_free_text
    if not is_text and seen.is_identifier:
        return identifier
    if is_text or seen.sizes[0] > min(_MOST_CATEGORIES, max(20, len(seen.cells) / 2)):
        return Column(seen.name, "ignore", _VARIED)
    return _category(seen)


def _better(seen: Evidence, plain: Column, filled: Collection[str]) -> Column:
    """The column as text, a time, a group, an id or lists of numbers, if it is one of those."""
    name, n_rows, is_numeric = seen.name, len(seen.cells), plain.role == "number"
    # In a few rows, any column may be empty.
    if seen.declared is None and n_rows >= 10 and seen.is_empty:
        return Column(name, "ignore", "It is empty.")
    if plain.separator or plain.is_binary or (is_numeric and not has_telling_name(name)):
        return plain
    # A spreadsheet may save its dates as days since 1900, and a program as seconds since 1970.
    are_long = bool(seen.sample) and all(re.match(r"\d{5}", text) for text in seen.sample)
    is_serial = are_long and is_named(name, "moment")
    if is_serial or seen.is_dated:
        is_open = "time" not in filled and not is_named(name, "birth")
        if is_open and len(seen.sample) >= _FEWEST_BLOCKS:
            return _time(seen)
        return Column(name, "ignore", _DATES) if is_serial else plain
    if not plain.fixed and (seen.is_free_text or (seen.is_prose and not plain.is_feature)):
        return Column(name, "text", "Its cells are free text.")
    if is_named(name, "phone") and all(sum(map(str.isdigit, t)) > 6 for t in seen.sample):
        return Column(name, "id", "Its cells are phone numbers.")
    n_values, n_known = seen.sizes
    if n_values >= _FEWEST_BLOCKS and seen.is_whole:
        # An id with a few values in many rows, such as category_id, is a kind of row and no owner.
        is_shared = is_named(name, "id") and min(20, n_rows / 10) <= n_values <= 0.9 * n_rows
        if "group" not in filled and n_values < n_known and (is_shared or is_named(name, "owner")):
            return Column(name, "group", "Its name says whose row it is, and its values repeat.")
        if is_named(name, "id", "key", "owner") and n_values > 0.9 * n_rows:
            return Column(name, "id", _NAMES_ROWS)
    return _vectors(seen) or plain


def _last_resort(left: list[Evidence]) -> list[Column]:
    """With no other feature: lists of numbers, or else prose, or else short texts."""
    texts = [own for own in left if own.is_prose] or [own for own in left if own.is_wordy]
    vectors = [column for column in map(_vectors, left) if column]
    return vectors or [Column(own.name, "text", "Nothing else is left.") for own in texts]


def _time(seen: Evidence) -> Column:
    """The column as the time, if the order of all its dates is beyond doubt."""
    try:
        column = replace(_given(seen, "time"), reason="Its dates order the rows.")
        is_filled = np.isfinite(read_times(seen.cells, column)).mean() >= 0.9
    except DatasetError as error:
        return Column(seen.name, "ignore", f"Its dates cannot order the rows. {error}")
    # Splits by time would leave out the rows that have none.
    return column if is_filled else Column(seen.name, "ignore", "Many of its dates are missing.")


def _vectors(seen: Evidence) -> Column | None:
    """The column as lists of numbers, if those in the sample are all of one length."""
    widths = {len(numbers.vector(text)) for text in seen.sample[:50] if text != "[]"}
    are_lists = all(text[0] + text[-1] in ("[]", "()", "{}") for text in seen.sample)
    if len(widths) != 1 or 0 in widths or not are_lists:
        return None
    return Column(seen.name, "number", width=widths.pop())


def _number(seen: Evidence) -> Column | None:
    """The column as numbers, or None if it holds words. A slip among numbers is no word."""
    if seen.values is not None and (seen.decimal == "." or seen.cells.dtype.kind != "O"):
        return Column(seen.name, "number")
    if seen.decimal == "," and numbers.plain_numbers(seen.cells, ",") is not None:
        return Column(seen.name, "number", _notation(seen.sample, ","), decimal=",")
    # Only a column that has some numbers in its sample is worth reading whole.
    n_numeric = sum(numbers.looks_numeric(t) or bool(numbers.unit_of(t)) for t in seen.sample)
    if n_numeric < 0.2 * len(seen.sample):
        return None
    counts = {text: n for text, n in seen.counts.items() if not numbers.is_gap(text)}
    strays = [text for text in counts if not numbers.looks_numeric(text)]
    units = set(map(numbers.unit_of, strays))
    # A few, such as 80s and 90s, are categories.
    unit = units.pop() if len(units) == 1 and len(strays) > _FEW_NUMBERS else ""
    strays = [] if unit else strays
    numerals = [text.removesuffix(unit).rstrip() for text in counts.keys() - strays]
    n_strays, n_cells = sum(counts[text] for text in strays), sum(counts.values())
    are_few = len(numerals) <= _FEW_NUMBERS and all(map(str.isdigit, numerals))
    is_yes_no = all(truth(text) is not None for text in counts)
    if strays and (2 * n_strays >= n_cells or is_yes_no or (are_few and n_strays > 1)):
        return None
    # A word that recurs, such as "don't know", is no slip.
    slips = [text for text in strays if counts[text] < 3]
    if 10 * sum(counts[text] for text in slips) > n_cells - n_strays:
        raise _fault(seen, slips, "is not a number like the rest. Correct it")
    marks = numbers.proven_marks(numerals) or set(seen.decimal or ".,")
    doubted = numerals if len(marks) > 1 else []
    unclear = [t for t in doubted if numbers.parse_number(t, ".") != numbers.parse_number(t, ",")]
    if unclear:
        raise _fault(seen, unclear, "is unclear in its decimal mark. Write numbers like 1234.5")
    reason = _notation(numerals, max(marks), strays)
    return Column(
        seen.name, "number", reason, decimal=max(marks), unit=unit, has_strays=bool(strays)
    )


def _notation(numerals: list[str], mark: str, strays: Collection[str] = ()) -> str:
    """What a reader should know of how these numbers were read."""
    commas = "decimal marks" if mark == "," else "parting thousands"
    remarks = {
        f"{listing(strays)} is no number, and is read as missing.": strays,
        f"Commas are read as {commas}.": any("," in text for text in numerals),
        "Its percentages are read as hundredths.": any("%" in text for text in numerals),
    }
    return " ".join(applying(remarks))


def _fault(seen: Evidence, texts: Collection[str], complaint: str) -> BadCell:
    wrong = pd.Series(cell_texts(seen.cells)).isin(texts)
    return BadCell(seen.name, seen.cells, wrong, f"{complaint}, or ignore the column.")


def _options(seen: Evidence) -> Column | None:
    """The column as ticked options, if its cells are lists of a few values that recur."""
    if seen.simple or seen.is_listed or seen.values is not None or _vectors(seen):
        return None
    separator = max(",;|", key=lambda mark: sum(mark in text for text in seen.sample))
    # The sample goes first, as a long column of prose would be slow to split.
    if not _are_options([split_tags(text, separator) for text in seen.sample]):
        return None
    lists = [split_tags(text, separator) for text in seen.counts]
    # 1,3 could be a number, but ticked codes come in rising order and do not start with 0.
    are_codes = all(own == sorted(set(own), key=lambda t: (len(t), t)) for own in lists)
    are_codes = are_codes and not any(part.startswith("0") for own in lists for part in own)
    is_amount = all(map(numbers.looks_numeric, seen.counts)) and (
        seen.has_semicolons or not are_codes
    )
    if is_amount or not _are_options(lists):
        return None
    categories = _one_spelling_each(Counter(part for own in lists for part in own))
    return Column(seen.name, "category", "Each cell lists some options.", categories, separator)


def _are_options(lists: list[list[str]]) -> bool:
    """Whether a few values meet in several ways. In "Paris, France", each keeps its place."""
    first, later = {own[0] for own in lists if own}, {part for own in lists for part in own[1:]}
    return len(first | later) <= _MOST_OPTIONS and 1 < len(later) <= 2 * len(first & later)


def _category(seen: Evidence, is_asked: bool = False) -> Column:
    if isinstance(seen.declared, tuple):
        is_reversed = [truth(text) for text in seen.declared] == [1, 0]
        declared = seen.declared[::-1] if is_reversed else seen.declared
        return Column(seen.name, "category", "", declared, fixed=not is_asked)
    if seen.values is not None and seen.cells.dtype.kind != "b" and not seen.is_coded:
        values = np.unique(seen.values[~np.isnan(seen.values)])
        return Column(seen.name, "category", "", tuple(map(number_text, values)))
    if all(truth(text) is not None for text in seen.counts):
        return Column(seen.name, "category", "", ("no", "yes"), fixed=True)
    texts = _one_spelling_each(seen.counts)
    alike, has_na = look_alikes(texts), "NA" in distinct(seen.cells)[1]
    remarks = {
        f"{listing(alike)} are almost alike, but stay apart.": alike,
        "“NA” was read as a category.": "NA" in texts,
        "“NA” was read as missing (to keep it, spell it out).": has_na and "NA" not in texts,
    }
    return Column(seen.name, "category", " ".join(applying(remarks)), texts)


def _one_spelling_each(counts: Mapping[str, int]) -> tuple[str, ...]:
    """Each category in its commonest spelling."""
    rarest_first = sorted(counts, key=lambda text: (-counts[text], text), reverse=True)
    return tuple(sorted({same_category(text): text for text in rarest_first}.values()))
