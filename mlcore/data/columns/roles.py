"""Better roles than a column gets unasked. They are only offered, as they change the numbers."""

import re
from collections.abc import Collection, Mapping

import numpy as np

from mlcore.data.columns.schema import Schema
from mlcore.data.columns.times import looks_like_times
from mlcore.data.columns.typed import Guess
from mlcore.data.columns.vectors import vector_width
from mlcore.data.errors import counted, listing
from mlcore.data.formats.table import Column, Table

# Thai, Lao, Burmese, Khmer, Japanese and Chinese put no spaces between words.
UNSPACED = "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff"
IDENTIFIER = re.compile(
    r"(?i:id|index|idx|key|#|n[or]\.?|row([ _]?(id|no|number))?|identifier|.*[ _.-]id|id[ _.-].*)"
    r"|.*[a-z]I[Dd]"
)
_KEY = re.compile(r"(?i:.*[ _.-](n[or]|num|number|key|code|ref)\.?|.*#)|.*[a-z](No|Nr|Number|Key)")
_OWNER = re.compile(
    r"(customer|client|user|patient|participant|author|speaker|person|account|household|session|"
    r"reporter|requester)([ _.-]?(id|n[or]|number|name|key|code))?|(subject|group)[ _.-]?id",
    re.IGNORECASE,
)
_BIRTH = re.compile(r"birth|born|\bdob\b", re.IGNORECASE)
_WORD = re.compile(rf"[{UNSPACED}]{{1,2}}|(?<!\S)\S*[^\W\d_{UNSPACED}]")
_FEWEST_WORDS = 3
# Fewer groups or times than this would not fill the usual five folds.
_FEWEST_BLOCKS = 6
_USES = {
    "text": "To learn from the text in {}",
    "number": "To learn from the lists of numbers in {}",
    "group": "To test on values of {} that training has not seen",
    "time": "To train on the past and test on what follows, by {}",
    "id": "To learn nothing from {}, which may only number the rows",
}


def is_named_like_a_key(name: str) -> bool:
    return bool(_KEY.fullmatch(name) or IDENTIFIER.fullmatch(name))


def words_per_cell(column: Column) -> float:
    """Going by some of its values. Two letters of a script without spaces count as a word."""
    texts = column.categories[:: 1 + len(column.categories) // 100]
    return float(np.mean([len(_WORD.findall(text[:300])) for text in texts])) if texts else 0.0


def is_prose(column: Column) -> bool:
    is_long = column.kind != "date" and words_per_cell(column) >= _FEWEST_WORDS
    return is_long and not vector_width(column) and not looks_like_times(column)


def guess_roles(table: Table, schema: Schema) -> dict[str, Guess]:
    """By name, the columns of the training table that would do better in another role."""
    features = {feature.name for feature in schema.features if not feature.width}
    settled = {*dict(schema.given), *schema.texts, *(f.name for f in schema.features if f.width)}
    unsettled = (features | set(schema.identifiers)) - settled
    found: dict[str, Guess] = {}
    # A group or a time can be only one column. One that is named for a person comes first.
    filled = {role for role in ("group", "time") if getattr(schema, role)}
    for column in sorted(table.columns, key=lambda column: not _OWNER.fullmatch(column.name)):
        if column.name in unsettled and (
            guess := _guess(table, column, column.name in features, filled)
        ):
            found[column.name] = guess
            filled.add(guess.role)
    is_left = settled & {*schema.texts, *(f.name for f in schema.features)} or features - set(found)
    if not is_left and filled.isdisjoint(("text", "number")):
        return {name: guess for name, guess in found.items() if name not in features}
    return found


def advice(guesses: Mapping[str, Guess]) -> list[str]:
    """A note for each role that is on offer."""
    notes = []
    for role, use in _USES.items():
        if names := [name for name, guess in guesses.items() if guess.role == role]:
            notes.append(
                f"{use.format(listing(names))}, set the role {role}: in Python with "
                f"columns={{{names[0]!r}: {role!r}}}, or with --column."
            )
    return notes


def _guess(table: Table, column: Column, is_feature: bool, filled: Collection[str]) -> Guess | None:
    if column.kind == "number":
        is_named = _OWNER.fullmatch(column.name) or is_named_like_a_key(column.name)
        # In a bag of words, "user" and "id" are words.
        if table.is_sparse or not is_named:
            return None
        values = table.numbers(column.name)
        values = np.unique(values[np.isfinite(values)])
        if (values % 1).any():
            return None
        n_values = len(values)
    elif (n_values := len(column.categories)) <= 2:
        return None
    elif width := vector_width(column):
        return Guess("number", f"Each cell is a list of {counted(width, 'number')}.")
    elif looks_like_times(column):
        is_useful = n_values >= _FEWEST_BLOCKS and not _BIRTH.search(column.name)
        is_open = is_useful and "time" not in filled
        return Guess("time", "Its cells are dates, so they order the rows.") if is_open else None
    elif (not is_feature or n_values > table.n_rows / 2) and is_prose(column):
        return Guess(
            "text", f"Its cells are free text, of {words_per_cell(column):.0f} words or so."
        )
    if (
        n_values == table.n_rows >= _FEWEST_BLOCKS
        and is_feature
        and is_named_like_a_key(column.name)
    ):
        return Guess("id", "It is named like a key, and differs in every row.")
    names_owner = _OWNER.fullmatch(column.name) or IDENTIFIER.fullmatch(column.name)
    if names_owner and "group" not in filled and _FEWEST_BLOCKS <= n_values <= 0.9 * table.n_rows:
        return Guess(
            "group",
            f"Its name says whose row it is, and {table.n_rows:,} rows share {n_values:,} values.",
        )
    return None
