"""Any table's rows, encoded by a schema."""

from dataclasses import dataclass, replace
from typing import Any, Literal

import numpy as np

from mlcore.arrays import Labels, Matrix
from mlcore.data import limits
from mlcore.data.columns.encoding import encode_features
from mlcore.data.columns.inference import may_be_a_key, not_a_feature
from mlcore.data.columns.label_choice import match_names
from mlcore.data.columns.label_values import Known
from mlcore.data.columns.labels import read_labels
from mlcore.data.columns.roles import advice, guess_roles
from mlcore.data.columns.schema import Schema
from mlcore.data.columns.times import read_times
from mlcore.data.columns.typed import NO_COLUMNS, Role, TypedColumns, group_names
from mlcore.data.dataset import Identifiers
from mlcore.data.errors import DatasetError, counted, listing, quoted
from mlcore.data.formats.table import MISSING, Table

# Only new rows may come without labels.
Purpose = Literal["training", "test", "new"]


@dataclass(frozen=True, eq=False)
class Rows:
    """Every row of a file, in its order.

    ``Y`` is None if the file has no labels. It holds the truth only in the ``labelled`` rows.
    For new rows, ``identifiers`` has every column that goes with the predictions.
    """

    X: Matrix
    Y: Labels | None
    labelled: Known
    identifiers: Identifiers
    notes: list[str]
    columns: TypedColumns = NO_COLUMNS


def encode_rows(table: Table, schema: Schema, purpose: Purpose) -> Rows:
    """Columns are matched by name, in any order."""
    inputs = [*(feature.name for feature in schema.features), *schema.texts]
    found = match_names(table, [*inputs, *schema.label_columns, *schema.identifiers])
    used = set(found.values())
    others = [name for name in table.positions if name not in used]
    absent_labels = [name for name in schema.label_columns if name not in found]
    absent = [name for name in inputs if name not in found]
    if absent := absent + ([] if purpose == "new" else absent_labels):
        raise DatasetError(
            f"{table.file} lacks columns that the training data has: {listing(absent)}. "
            + (f"It has {listing(others)} instead. " if others else "")
            + "Add or rename them; their values may be left missing."
        )

    notes: list[str] = []
    if renamed := [name for wanted, name in found.items() if name != wanted]:
        notes.append(f"Matched despite letter case or spaces in {table.file}: {listing(renamed)}.")
    X = encode_features(table, schema, found, notes)
    if absent_labels:
        Y, labelled = None, np.zeros(table.n_rows, dtype=bool)
        if len(absent_labels) < len(schema.label_columns):
            notes.append(f"{table.file} lacks {listing(absent_labels)}, so no label was read.")
    else:
        Y, labelled = read_labels(table, schema, found, notes)

    identifiers = {name: table.texts(found[name]) for name in schema.identifiers if name in found}
    columns = _typed(table, schema, found, identifiers, purpose)
    columns = replace(columns, texts={name: _text(table, found[name]) for name in schema.texts})
    for name, texts in columns.texts.items():
        if (empty := texts == "").any():
            notes.append(
                f"{quoted(name)} has no text in {counted(int(empty.sum()), 'row')} of "
                f"{table.file}, the first on {table.place(empty)}."
            )
    if purpose != "new":
        columns = _with_blocks(columns, table, schema, found, notes)
    if purpose == "training":
        columns = replace(columns, guesses=guess_roles(table, schema))
        notes.extend(advice(columns.guesses))
    if purpose == "new":
        identifiers = columns.carried
    unused = [name for name in others if columns.roles.get(name, "ignore") == "ignore"]
    if unused and purpose != "training":
        notes.append(f"These columns of {table.file} play no part in the model: {listing(unused)}.")
    return Rows(X, Y, labelled, identifiers, notes, columns)


def _text(table: Table, name: str) -> Any:
    """Empty where the cell only says that it is missing."""
    return np.array(["" if text in MISSING else text for text in table.texts(name)], dtype=object)


def _with_blocks(
    columns: TypedColumns, table: Table, schema: Schema, found: dict[str, str], notes: list[str]
) -> TypedColumns:
    """With the groups and the times. A test file may lack them."""
    if schema.group in found:
        columns = replace(columns, groups=group_names(table.texts(found[schema.group])))
        if n_alone := int((columns.groups == "").sum()):
            notes.append(
                f"{quoted(schema.group)} is empty in {counted(n_alone, 'row')} of {table.file}. "
                "Each is a group of its own."
            )
    if schema.time in found:
        times = read_times(table, found[schema.time], schema.day_first)
        columns = replace(columns, times=times)
        if schema.day_first is not None and not np.isnan(times).all():
            ends = np.array([np.nanmin(times), np.nanmax(times)]).astype("datetime64[s]")
            first, last = np.datetime_as_string(ends, "D")
            notes.append(
                f"{quoted(schema.time)} in {table.file} was read with the "
                f"{'day' if schema.day_first else 'month'} first, and runs from {first} to {last}."
            )
        if n_undated := int(np.isnan(times).sum()):
            notes.append(
                f"{quoted(schema.time)} is empty in {counted(n_undated, 'row')} of {table.file}. "
                "Splits by time leave such rows out."
            )
    return columns


def _typed(
    table: Table, schema: Schema, found: dict[str, str], identifiers: Identifiers, purpose: Purpose
) -> TypedColumns:
    """Every column, under the name that it had in training."""
    names = {own: name for name, own in found.items()}
    features = {feature.name: feature for feature in schema.features}
    labels = set(schema.label_columns)
    settled: dict[str, Any] = dict(schema.given) | dict.fromkeys(schema.texts, "text")
    # Thousands of columns that a sparse file ignores would not fit in memory once written out.
    has_room = table.n_rows * (len(table.columns) - len(found)) <= limits.CELLS.most
    roles: dict[str, Role] = {}
    values: dict[str, Any] = {}
    for column in table.columns:
        own, name = column.name, names.get(column.name, column.name)
        if name in labels:
            roles[name] = "label"
        elif name in features:
            roles[name] = "category" if features[name].categories else "number"
            # X cannot say which category a row has if training never saw it.
            if len(features[name].categories) not in (0, 2):
                codes, texts = table.coded_like(own, features[name].categories)
                values[name] = np.array([*texts, ""], dtype=object)[codes]
            elif not features[name].categories and may_be_a_key(table, own):
                values[name] = _as_written(table, own)
        elif name in identifiers:
            roles[name] = settled.get(name) or not_a_feature(table, column) or "id"
            values[name] = _as_written(table, own) if table.originals else identifiers[name]
        elif has_room:
            roles[name] = (not_a_feature(table, column) if purpose == "new" else None) or "ignore"
            values[name] = _as_written(table, own)
    return TypedColumns(roles, values)


def _as_written(table: Table, name: str) -> Any:
    return table.originals[name].array.copy() if table.originals else table.texts(name)
