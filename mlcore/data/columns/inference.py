"""Deciding from the training file what each column is."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from mlcore.data import limits
from mlcore.data.columns.encoding import same_category
from mlcore.data.columns.label_choice import find_columns, match_names
from mlcore.data.columns.roles import IDENTIFIER, is_named_like_a_key, is_prose
from mlcore.data.columns.schema import Feature, Schema
from mlcore.data.columns.times import day_comes_first, looks_like_times
from mlcore.data.columns.typed import Role
from mlcore.data.columns.vectors import vector_width
from mlcore.data.errors import DatasetError, listing, quoted
from mlcore.data.formats.table import Column, Table, look_alikes, number_text, truth

_INDEX = re.compile(r"unnamed: 0(\.\d+)?|\(index\)", re.IGNORECASE)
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
    with_labels: Sequence[str] = (),
) -> Schema:
    """``labels``, from ``label_schema``, with the features added.

    ``columns`` has given roles. ``with_labels`` came from the labels' own file.
    """
    given = _given_roles(table, labels, columns or {})
    given |= dict.fromkeys(find_columns(table, ignore, "The columns to ignore include"), "ignore")
    if ignored := [name for name in table.positions if given.get(name) == "ignore"]:
        notes.append(f"Ignored, as asked: {listing(ignored)}.")
    if unknown := [n for n in with_labels if n not in given and n not in labels.label_columns]:
        ignored += unknown
        notes.append(
            "Not learned from, as they came with the labels and may give them away: "
            f"{listing(unknown)}. To use one, give it a role."
        )
    for role in ("group", "time"):
        if len(names := [name for name in given if given[name] == role]) > 1:
            raise DatasetError(f"Only one column can be the {role}. Choose among {listing(names)}.")

    # Even in a sparse file, each of these has a value in every row.
    n_full = sum(
        c.kind != "number" and (c.kind != "nominal" or len(c.categories) != 2)
        for c in table.columns
    )
    limits.CELLS.check(table.n_rows * n_full, table.file)
    taken = {*labels.label_columns, *ignored}
    features: list[Feature] = []
    set_aside: dict[str, Role] = {}
    for column in table.columns:
        asked = given.get(column.name)
        if column.name in taken or asked in ("text", "id", "group", "time"):
            continue
        if asked == "category":
            features.append(_feature(table, column, table.coded(column.name)[1]))
        elif not asked and (being := not_a_feature(table, column)):
            set_aside[column.name] = being
        elif column.problem:
            raise DatasetError(f"{column.problem}, or ignore the column.")
        elif asked:
            features.append(_number_feature(table, column))
        else:
            features.append(_feature(table, column, column.categories))
    texts = [name for name in table.positions if given.get(name) == "text"]
    if not features and not texts:
        features, texts = _last_resort(table, set_aside, notes)
    for being in dict.fromkeys(set_aside.values()):
        names = [name for name in set_aside if set_aside[name] == being]
        notes.append(f"Not a feature, being {_BEING[being]}: {listing(names)}.")
    notes.extend(_feature_notes(table, features))
    kept = {*set_aside, *texts, *(n for n in given if given[n] in ("id", "group", "time"))}
    schema = replace(
        labels,
        features=tuple(features),
        identifiers=tuple(sorted(kept, key=table.positions.__getitem__)),
        texts=tuple(texts),
        given=tuple((name, role) for name, role in given.items() if role != "ignore"),
    )
    limits.FEATURES.check(len(schema.feature_names), table.file)
    return replace(schema, day_first=day_comes_first(table, schema.time)) if schema.time else schema


def _given_roles(table: Table, labels: Schema, columns: Mapping[str, str]) -> dict[str, str]:
    """By the table's own spelling of the names."""
    find_columns(table, list(columns), "The columns with a role include")
    given = {own: columns[name] for name, own in match_names(table, list(columns)).items()}
    if both := [name for name in labels.label_columns if name in given]:
        raise DatasetError(
            f"A column of labels can have no other role, but {listing(both)} has. Leave it out of "
            "the roles, or choose other label columns."
        )
    return given


def _last_resort(
    table: Table, set_aside: dict[str, Role], notes: list[str]
) -> tuple[list[Feature], list[str]]:
    """With no plain feature, lists of numbers or else text, which leave ``set_aside``."""
    left = [table.column(name) for name, being in set_aside.items() if being != "time"]
    features = [Feature(c.name, width=width) for c in left if (width := vector_width(c))]
    texts = [] if features else [c.name for c in left if is_prose(c)]
    if not features and not texts:
        texts = [c.name for c in left if _is_wordy(table, c)]
    if not features and not texts:
        raise DatasetError(
            f"{table.file} has no feature left beside its labels. Features are numbers, categories "
            "or text; if a column is one of these, give it that role."
        )
    for name in (used := texts or [feature.name for feature in features]):
        del set_aside[name]
    kind = "text" if texts else "lists of numbers"
    notes.append(f"With no other feature, the methods learn from the {kind} in {listing(used)}.")
    return features, texts


def _is_wordy(table: Table, column: Column) -> bool:
    """Short texts such as titles, as against codes."""
    if column.name in table.index or is_named_like_a_key(column.name) or looks_like_times(column):
        return False
    texts = column.categories[:: 1 + len(column.categories) // 100]
    n_codes = sum(" " not in text and any(map(str.isdigit, text)) for text in texts)
    return n_codes < len(texts) / 2


def not_a_feature(table: Table, column: Column) -> Role | None:
    """The role of a column that can tell rows apart but teach nothing, if that is so."""
    if column.name in table.index and column.kind != "date":
        return "id"
    if column.kind in ("string", "date"):
        return "text" if column.kind == "string" else "time"
    if column.kind == "words" and column.categories and all(map(_DATE.match, column.categories)):
        return "time"
    if _INDEX.fullmatch(column.name) or _is_identifier(table, column):
        return "text" if is_prose(column) else "id"
    is_varied = len(column.categories) > min(_MOST_CATEGORIES, max(20, table.n_rows / 2))
    return "text" if column.kind == "words" and is_varied and not column.problem else None


def may_be_a_key(table: Table, name: str) -> bool:
    """Whether a feature is whole numbers that users may know their rows by, such as ticket_no."""
    if table.is_sparse or table.column(name).kind != "number":
        return False
    if is_named_like_a_key(name):
        values = table.numbers(name)
        return not (np.nan_to_num(values, posinf=0, neginf=0) % 1).any()
    first = table.values[:_FEWEST_UNIQUE, table.positions[name]]
    return len(first) == _FEWEST_UNIQUE and _counts_up(first) and _counts_up(table.numbers(name))


def _counts_up(values: np.ndarray) -> bool:
    return bool((values[1:] == values[:-1] + 1).all())


def _is_identifier(table: Table, column: Column) -> bool:
    """Numbers need a telling name. Text needs only to differ in every row."""
    is_named = bool(IDENTIFIER.fullmatch(column.name))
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


def _feature(table: Table, column: Column, texts: tuple[str, ...]) -> Feature:
    """A feature with these categories, or a number if there are none."""
    truths = [truth(text) for text in texts]
    if column.kind == "words" and None not in truths:
        return Feature(column.name, ("no", "yes"))
    if column.kind == "number" and texts:
        values = table.numbers(column.name)
        return Feature(column.name, tuple(map(number_text, np.unique(values[~np.isnan(values)]))))
    # What an ARFF file declares apart is meant to be.
    if column.kind != "nominal" or table.originals:
        texts = _one_spelling_each(table, column.name, texts)
    return Feature(column.name, texts[::-1] if truths == [1, 0] else texts)


def _one_spelling_each(table: Table, name: str, texts: tuple[str, ...]) -> tuple[str, ...]:
    """Each category in its commonest spelling."""
    if len(set(map(same_category, texts))) == len(texts):
        return texts
    codes = table.coded(name)[0]
    counts = np.bincount(codes[codes >= 0], minlength=len(texts))
    chosen: dict[str, int] = {}
    for code in np.argsort(-counts, kind="stable").tolist():
        chosen.setdefault(same_category(texts[code]), code)
    return tuple(texts[code] for code in sorted(chosen.values()))


def _number_feature(table: Table, column: Column) -> Feature:
    if width := vector_width(column):
        return Feature(column.name, width=width)
    codes, texts = table.coded(column.name) if column.categories else (np.arange(0), ())
    if wrong := [code for code, text in enumerate(texts) if not _is_number(text)]:
        complaint = "is not a number. Correct it, or give the column another role."
        raise table.fault(column.name, np.isin(codes, wrong), complaint)
    return Feature(column.name)


def _is_number(text: str) -> bool:
    try:
        float(text if truth(text) is None else 0)
    except ValueError:
        return False
    return True


def _feature_notes(table: Table, features: list[Feature]) -> list[str]:
    notes = []
    if names := [f.name for f in features if len(f.categories) not in (0, 2)]:
        notes.append(f"Categories became one 0/1 column each (one-hot) in {listing(names)}.")
    if names := [f.name for f in features if len(f.categories) == 2 and f.categories != ("0", "1")]:
        notes.append(f"Two values became one 0/1 column in {listing(names)}.")
    words = [f for f in features if f.categories and table.column(f.name).kind != "number"]
    if names := [
        f.name
        for f in words
        if len(f.categories) < len(table.column(f.name).categories)
        and f.categories != ("no", "yes")
    ]:
        notes.append(
            "Values that differ only in letter case, outer spaces or Unicode form are one "
            f"category in {listing(names)}."
        )
    words = [f for f in words if table.column(f.name).kind == "words"]
    if slips := [
        f"{quoted(f.name)} ({listing(a)})" for f in words if (a := look_alikes(f.categories))
    ]:
        notes.append(
            f"Some values are spelled almost alike, but stay apart: {', '.join(slips[:8])}."
        )
    if not features:
        return notes
    first = features[0]
    is_long = not first.categories and not first.width and table.n_rows >= _FEWEST_UNIQUE
    if is_long and _counts_up(table.numbers(first.name)):
        notes.append(
            f"{quoted(first.name)} counts up by one from row to row, but was kept as a feature. "
            "Ignore it if it only numbers the rows."
        )
    return notes
