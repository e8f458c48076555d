"""A column for each label, as a 0/1 matrix."""

from contextlib import suppress

import numpy as np
from numpy.typing import NDArray

from mlcore.arrays import Labels
from mlcore.data import limits
from mlcore.data.columns.schema import Notation
from mlcore.data.errors import DatasetError
from mlcore.data.formats.table import Table, truth

Known = NDArray[np.bool_]

# How a cell is held before the rules for a whole table are applied.
_UNKNOWN, _MINUS_ONE, _OTHER, _SAID_UNKNOWN, _SAID_NO = -1, -2, 2, -3, -4
_SAID = {"yes": 1, "no": _SAID_NO, "unknown": _SAID_UNKNOWN}
_NOT_YES_OR_NO = (
    "is neither yes nor no. A label holds 0/1, true/false or yes/no, and ? if unknown. "
    "Multi-target data, with more than two values, is not supported: correct the value, say what "
    "it means with a label value (such as -1=unknown or -1=no), or choose other label columns."
)


class NotYesOrNo(DatasetError):
    """A label has a third value."""


def meaning_of(text: str, meanings: dict[str, str]) -> str | None:
    """What the user said that a cell means. Letter case plays no part, and -1.0 is -1."""
    if text in meanings:
        return meanings[text]
    for own, meaning in meanings.items():
        if own.strip().casefold() == text.casefold():
            return meaning
        with suppress(ValueError):
            if float(own) == float(text):
                return meaning
    return None


def are_shares(table: Table, names: list[str], meanings: dict[str, str]) -> bool:
    """Whether most columns hold shares of raters. In a few, a fraction is likelier a mistake."""
    n_fractional = 0
    for name in names:
        if table.column(name).kind == "number":
            stored = table.stored(name)
            fractions = set(stored[(stored > 0) & (stored < 1)].tolist())
            n_fractional += any(meaning_of(str(value), meanings) is None for value in fractions)
    return n_fractional > len(names) / 2


def read_yes_no(
    table: Table, names: list[str], notation: Notation, notes: list[str]
) -> tuple[Labels, Known]:
    """The labels, and which rows have all of theirs."""
    limits.LABELS.check(len(names), table.file)
    limits.CELLS.check(table.n_rows * len(names), table.file)
    Y = np.empty((table.n_rows, len(names)), dtype=np.int8, order="F")
    for at, name in enumerate(names):
        Y[:, at] = _yes_no_column(table, name, notation)
    if notation.shares:
        notes.append(
            f"The labels in {table.file} lie between 0 and 1, and were read as shares of raters: "
            "above one half is yes. If they are something else, choose other label columns."
        )
    minus = Y == _MINUS_ONE
    if minus.any():
        if (Y == 0).any():
            at = int(np.argmax(minus.any(axis=0)))
            raise table.fault(names[at], minus[:, at], _NOT_YES_OR_NO)
        notes.append(f"The labels in {table.file} are 1 and -1, so -1 was read as no.")
        Y[minus] = 0
    Y[Y == _SAID_NO] = 0
    if table.cells is not None and (Y == 1).any() and not (Y == 0).any():
        empty = np.column_stack([table.cells[table.positions[name]] == "" for name in names])
        if (empty := empty & (Y == _UNKNOWN)).any():
            notes.append(f"No label in {table.file} ever says no, so an empty cell was read as no.")
            Y[empty] = 0
    return np.ascontiguousarray(Y == 1).astype(np.int64), np.all(Y >= 0, axis=1)


def _yes_no_column(table: Table, name: str, notation: Notation) -> NDArray[np.int8]:
    if table.column(name).kind == "number":
        numbers = table.numbers(name)
        if notation.shares:
            numbers = np.where((numbers > 0) & (numbers < 1), numbers > 0.5, numbers)
        values = (numbers == 1).astype(np.int8)
        if (odd := numbers != values).any():
            rest = numbers[odd]
            values[odd] = np.select([np.isnan(rest), rest == -1], [_UNKNOWN, _MINUS_ONE], _OTHER)
    else:
        codes, categories = table.coded(name)
        other = {"-1": _MINUS_ONE} | ({"x": 1, "X": 1} if table.cells is not None else {})
        said = [other.get(text, _OTHER) if (t := truth(text)) is None else t for text in categories]
        values = np.array([*said, _UNKNOWN], dtype=np.int8)[codes]
    if meanings := dict(notation.label_values):
        texts = table.texts(name)
        for text in set(texts):
            # ARFF's missing value has no text of its own.
            written = "?" if not text and table.cells is None and "?" in meanings else text
            if meaning := meaning_of(written, meanings):
                values[texts == text] = _SAID[meaning]
    if (values == _OTHER).any():
        raise NotYesOrNo(*table.fault(name, values == _OTHER, _NOT_YES_OR_NO).args)
    return values
