"""Label cells that say yes or no: a column for each label, or a place in a vector."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from mlcore.data import limits
from mlcore.data.columns.cells import MISSING, distinct, loosely, truth
from mlcore.data.columns.schema import Schema
from mlcore.data.columns.tags import vector_words
from mlcore.data.errors import Caution
from mlcore.data.formats.sheet import Mask, Sheet
from mlcore.wording import applying

# Rows x labels of YES, NO and UNKNOWN.
Answers = np.typing.NDArray[np.int8]

YES, NO, UNKNOWN = 1, 0, -1
# What else a cell can be, until the rules for the whole table are applied.
_BLANK, _MINUS_ONE, _SAID_NO, _OTHER = -2, -3, -4, 2
_MARKS = {
    **dict.fromkeys(("x", "✓", "✔", "✔️", "✅", "checked", "selected", "quoted"), YES),
    **dict.fromkeys(("unchecked", "not selected", "not quoted"), NO),
    **dict.fromkeys((*map(str.casefold, MISSING), "-", "–", ".", "none"), UNKNOWN),
    "": _BLANK,
}
# In more rows than this, a value that stands twice shows that columns are not slots for tags.
_MOST_DOUBLED = 0.05


def meaning_of(text: str, meanings: dict[str, str]) -> str | None:
    """What the user said that a cell means. Letter case plays no part, and -1.0 is -1."""
    alike = (t for t in meanings if loosely(t) == loosely(text) or _number(t) == _number(text))
    return meanings.get(text) or meanings.get(next(alike, text))


def is_yes_no(sheet: Sheet, name: str) -> bool:
    """Whether some cells say yes or no, and no cell says anything else."""
    texts = distinct(sheet.column(name))[1]
    are_plain = all(_answer(text, {}) in (YES, NO, UNKNOWN, _BLANK) for text in texts)
    return are_plain and any(_answer(text, {}) in (YES, NO) for text in texts)


def has_answer(Y: Answers) -> Mask:
    """The rows in which some label is known. The first label mostly shows that."""
    found = (Y[:, :1] != UNKNOWN).any(axis=1)
    found[~found] = Y[~found].max(axis=1, initial=UNKNOWN) != UNKNOWN
    return found


def has_one_each(Y: Answers) -> bool:
    """Whether no row has two labels. The first rows mostly show that one has."""
    return all(np.count_nonzero(rows == YES, axis=1).max() <= 1 for rows in (Y[:100], Y))


def likely_form(sheet: Sheet, names: Sequence[str], meanings: dict[str, str]) -> str:
    """How several columns hold labels: as "columns", "shares" or "ticks", or as slots of "tags"."""
    texts = {name: distinct(sheet.column(name))[1] for name in names}
    said = {text: _answer(text, meanings) for text in set().union(*texts.values())}
    others = {name: [text for text in texts[name] if said[text] == _OTHER] for name in names}
    odd = [name for name in names if others[name]]
    # In a few columns, a fraction is likelier a mistake.
    if sum(any(0 < _number(text) < 1 for text in others[name]) for name in odd) > len(names) / 2:
        return "shares"
    # An ARFF file or a matrix with other values has several targets.
    if not odd or sheet.gap:
        return "columns"
    if list(names) == sheet.groups.get(names[0]):
        return "tags"

    def is_tick(name: str) -> bool:
        says_no = any(said[text] in (NO, _MINUS_ONE) for text in texts[name])
        is_own_name = loosely(name).endswith(loosely(others[name][0]))
        return len(others[name]) == 1 and (is_own_name or not says_no)

    # The column for "Other" holds whatever was typed.
    n_ticks = sum(map(is_tick, odd))
    if n_ticks >= len(names) / 2 and (n_ticks == len(odd) or n_ticks == len(odd) - 1 > 1):
        return "ticks"
    cells = pd.DataFrame({name: sheet.texts(name) for name in names}).melt(ignore_index=False)
    cells = cells[cells["value"].map(said).isin((YES, NO, _MINUS_ONE, _OTHER))].reset_index()
    are_shared = (cells.groupby("value")["variable"].nunique() > 1).any()
    are_doubled = cells.duplicated(["index", "value"]).sum() > _MOST_DOUBLED * sheet.n_rows
    are_words = (cells["value"].map(said) == _OTHER).mean() > 0.5
    return "tags" if are_shared and are_words and not are_doubled else "columns"


def read_answers(sheet: Sheet, schema: Schema, names: Sequence[str]) -> tuple[Answers, Mask]:
    """The answers, and the rows that are blank where a blank may mean no."""
    limits.LABEL_CELLS.check(sheet.n_rows * len(schema.labels), sheet.file)
    meanings = dict(schema.label_values)
    for_blank = meanings.pop("", "unknown")
    width = len(schema.labels) if schema.form == "vector" else 1
    parts = []
    for name in names:
        codes, texts = distinct(sheet.column(name), sheet.gap)
        answers = [_answers(text, meanings, schema.form, width) for text in texts]
        parts.append(np.array(answers, np.int8).take(codes, axis=0).T)
    Y = np.ascontiguousarray(np.vstack(parts).T)

    if Y.min() >= UNKNOWN and Y.max() <= YES and schema.form != "shares":
        return Y, np.zeros(len(Y), bool)
    is_minus, is_blank = Y == _MINUS_ONE, Y == _BLANK
    wrong = (Y == _OTHER) | (is_minus & (Y == NO).any())
    if wrong.any():
        at = int(np.argmax(wrong.any(axis=0)))
        kind = f"not a vector of {width:,} labels" if width > 1 else "neither yes nor no"
        complaint = (
            f"is {kind}. A label holds 0/1, true/false or yes/no, and ? if unknown. Multi-target "
            "data, with more than two values, is not supported: correct the value, say what it "
            "means with a label value (such as -1=unknown or -1=no), or choose other label columns."
        )
        raise sheet.fault(names[at // width], wrong[:, at], complaint)
    Y[Y <= _MINUS_ONE] = NO
    # A vector spells out that a row has no label, so there an empty cell is unknown.
    are_ticks = width == 1 and is_blank.any() and for_blank != "yes" and not (Y == NO).any()
    Y[is_blank] = NO if are_ticks else {"yes": YES, "no": NO, "unknown": UNKNOWN}[for_blank]
    remarks = {
        Caution(
            f"The labels in {sheet.file} lie between 0 and 1, and were read as shares of raters: "
            "above one half is yes. If they are something else, choose other label columns."
        ): schema.form == "shares",
        f"The labels in {sheet.file} are 1 and -1, so -1 was read as no.": is_minus.any(),
        Caution(f"No label in {sheet.file} says no, so an empty cell was read as no."): are_ticks,
    }
    sheet.notes += applying(remarks)
    return Y, is_blank.all(axis=1) & are_ticks


def vector_width(cells: Sequence[str], meanings: dict[str, str]) -> int:
    """The length of these different cells if they are vectors, with a place for each label."""
    vectors = [cell for cell in cells if cell != "[]"]
    if not vectors or not all(_vector(cell, meanings) for cell in vectors):
        return 0
    widths = [len(vector_words(cell)) for cell in vectors]
    width = max(set(widths), key=widths.count)
    # As tags, a column of only [0, 1], [1] and [] would make sense, and so would 1, 10 and 11.
    is_uneven = len(set(widths)) > 1 and (max(widths) <= 2 or all(map(str.isdigit, cells)))
    return 0 if is_uneven or width < 2 or (width == 2 and "[]" in cells) else width


def _answers(cell: str, meanings: dict[str, str], form: str, width: int) -> list[int]:
    """What a cell says to each of the ``width`` labels that it stands for."""
    if width == 1 or cell in MISSING or meaning_of(cell, meanings):
        return [_answer(cell, meanings, form)] * width
    vector = [_SAID_NO] * width if cell == "[]" else _vector(cell, meanings)
    return vector if len(vector) == width else [_OTHER] * width


def _vector(cell: str, meanings: dict[str, str]) -> list[int]:
    """Empty unless the cell holds only true, false, nan, numbers from 0 to 1, and -1."""
    words = vector_words(cell)
    odd = (word for word in words if word.lower() not in ("true", "false", "nan"))
    if any(np.isnan(_number(word)) and not meaning_of(word, meanings) for word in odd):
        return []
    answers = [_answer(word, meanings, "shares") for word in words]
    return [] if _OTHER in answers else answers


def _answer(text: str, meanings: dict[str, str], form: str = "columns") -> int:
    meaning = meaning_of(text, meanings)
    if meaning:
        return {"yes": YES, "no": _SAID_NO, "unknown": UNKNOWN}[meaning]
    said = _MARKS.get(text.casefold(), truth(text))
    if said is not None:
        return said
    number = _number(text)
    if number in (0, 1) or (form == "shares" and 0 < number < 1):
        return int(number > 0.5)
    if number == -1:
        return _MINUS_ONE
    return YES if form == "ticks" else _OTHER


def _number(text: str) -> float:
    """The value of 0.5, 0,5 or 50%, and NaN for anything else."""
    try:
        return float(text.replace(",", ".").removesuffix("%")) / (100 if "%" in text else 1)
    except ValueError:
        return np.nan
