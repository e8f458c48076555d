"""Deciding from the training file what each column is."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import chain

import numpy as np

from mlcore.data import limits
from mlcore.data.columns.label_choice import find_columns
from mlcore.data.columns.schema import Feature, Schema
from mlcore.data.columns.typed import Role
from mlcore.data.errors import DatasetError, listing, quoted
from mlcore.data.formats.table import Column, Table, look_alikes, truth

_INDEX = re.compile(r"unnamed: 0(\.\d+)?|\(index\)", re.IGNORECASE)
_IDENTIFIER = re.compile(
    r"(?i:id|index|idx|key|#|n[or]\.?|row([ _]?(id|no|number))?|identifier|.*[ _.-]id|id[ _.-].*)"
    r"|.*[a-z]I[Dd]"
)
_KEY = re.compile(r"(?i:.*[ _.-](n[or]|num|number|key|code|ref)\.?|.*#)|.*[a-z](No|Nr|Number|Key)")
_DATE = re.compile(r"(\d{4}[-/.]\d\d?[-/.]\d\d?|\d\d?[-/.]\d\d?[-/.](\d{4}|\d\d))($|[ T])")
# With fewer rows, a value to each row is no sign of an identifier.
_FEWEST_UNIQUE = 5
_MOST_CATEGORIES = 1000
_BEING = {"text": "free text", "time": "a date", "id": "an identifier"}


def infer_schema(
    table: Table,
    labels: Schema,
    ignore: Sequence[str],
    notes: list[str],
    columns: Mapping[str, str] | None = None,
) -> Schema:
    """``labels``, from ``label_schema``, with the features added. ``columns`` has given roles."""
    ignored = find_columns(table, ignore, "The columns to ignore include")
    if ignored:
        notes.append(f"Ignored, as asked: {listing(ignored)}.")

    # Even in a sparse file, each of these has a value in every row.
    n_full = sum(
        c.kind != "number" and (c.kind != "nominal" or len(c.categories) != 2)
        for c in table.columns
    )
    limits.CELLS.check(table.n_rows * n_full, table.file)
    taken = {*labels.label_columns, *ignored}
    features: list[Feature] = []
    set_aside: dict[str, list[str]] = {}
    for column in table.columns:
        if column.name in taken:
            continue
        if role := not_a_feature(table, column):
            set_aside.setdefault(_BEING[role], []).append(column.name)
        elif column.problem:
            raise DatasetError(f"{column.problem}, or ignore the column.")
        else:
            features.append(_feature(column))
    notes.extend(f"Not a feature, being {why}: {listing(them)}." for why, them in set_aside.items())
    if not features:
        raise DatasetError(
            f"{table.file} has no feature left beside its labels. Features are numbers or "
            "categories; turn free text into numbers first."
        )
    notes.extend(_feature_notes(table, features))
    identifiers = sorted(chain(*set_aside.values()), key=table.positions.__getitem__)
    schema = replace(labels, features=tuple(features), identifiers=tuple(identifiers))
    limits.FEATURES.check(len(schema.feature_names), table.file)
    return schema


def not_a_feature(table: Table, column: Column) -> Role | None:
    """The role of a column that can tell rows apart but teach nothing, if that is so."""
    if column.name in table.index and column.kind != "date":
        return "id"
    if column.kind in ("string", "date"):
        return "text" if column.kind == "string" else "time"
    if column.kind == "words" and column.categories and all(map(_DATE.match, column.categories)):
        return "time"
    if _INDEX.fullmatch(column.name) or _is_identifier(table, column):
        return "id"
    is_varied = len(column.categories) > min(_MOST_CATEGORIES, max(20, table.n_rows / 2))
    return "text" if column.kind == "words" and is_varied and not column.problem else None


def may_be_a_key(table: Table, name: str) -> bool:
    """Whether a feature is whole numbers that users may know their rows by, such as ticket_no."""
    if table.is_sparse or table.column(name).kind != "number":
        return False
    if _KEY.fullmatch(name) or _IDENTIFIER.fullmatch(name):
        values = table.numbers(name)
        return not (np.nan_to_num(values, posinf=0, neginf=0) % 1).any()
    first = table.values[:_FEWEST_UNIQUE, table.positions[name]]
    return len(first) == _FEWEST_UNIQUE and _counts_up(first) and _counts_up(table.numbers(name))


def _counts_up(values: np.ndarray) -> bool:
    return bool((values[1:] == values[:-1] + 1).all())


def _is_identifier(table: Table, column: Column) -> bool:
    """Numbers need a telling name. Text needs only to differ in every row."""
    is_named = bool(_IDENTIFIER.fullmatch(column.name))
    if column.kind == "number":
        if not is_named or len(table.stored(column.name)) < table.n_rows / 2:
            return False
    elif len(column.categories) <= 2 or (column.problem and not is_named):
        return False
    values = table.numbers(column.name)
    values = values[~np.isnan(values)]
    # Long ids differ in digits that a float does not hold.
    is_long = (np.abs(values) > 2**53).any()
    n_distinct = len(table.coded(column.name)[1] if is_long else np.unique(values))
    # "id" and "no" are also words in a bag of words, where they take few values.
    if n_distinct < (3 if is_named else _FEWEST_UNIQUE) or (values != np.round(values)).any():
        return False
    may_repeat = column.name.lower() == "id"
    return n_distinct > len(values) / 2 if may_repeat else n_distinct == len(values)


def _feature(column: Column) -> Feature:
    truths = [truth(text) for text in column.categories]
    if column.kind == "words" and None not in truths:
        return Feature(column.name, ("no", "yes"))
    return Feature(column.name, column.categories[::-1] if truths == [1, 0] else column.categories)


def _feature_notes(table: Table, features: list[Feature]) -> list[str]:
    notes = []
    if names := [f.name for f in features if len(f.categories) not in (0, 2)]:
        notes.append(f"Categories became one 0/1 column each (one-hot) in {listing(names)}.")
    if names := [f.name for f in features if len(f.categories) == 2 and f.categories != ("0", "1")]:
        notes.append(f"Two values became one 0/1 column in {listing(names)}.")
    words = (f for f in features if table.column(f.name).kind == "words")
    if slips := [
        f"{quoted(f.name)} ({listing(a)})" for f in words if (a := look_alikes(f.categories))
    ]:
        notes.append(
            f"Some values are spelled almost alike, but stay apart: {', '.join(slips[:8])}."
        )
    first = features[0]
    is_long = not first.categories and table.n_rows >= _FEWEST_UNIQUE
    if is_long and _counts_up(table.numbers(first.name)):
        notes.append(
            f"{quoted(first.name)} counts up by one from row to row, but was kept as a feature. "
            "Ignore it if it only numbers the rows."
        )
    return notes
