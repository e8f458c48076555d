"""The labels of a table: how the training file writes them, and reading any file in that way."""

import re
from collections import Counter
from dataclasses import replace
from pathlib import Path

from mlcore.arrays import Labels
from mlcore.data import limits
from mlcore.data.columns.label_choice import find_columns, label_columns, match_names
from mlcore.data.columns.label_joins import merged, repeating_key
from mlcore.data.columns.label_tags import find_tags, one_tag_note, read_tags
from mlcore.data.columns.label_values import Known, are_shares, read_yes_no
from mlcore.data.columns.schema import Notation, Schema
from mlcore.data.errors import DatasetError, counted, listing, quoted
from mlcore.data.formats.cell_types import in_unit
from mlcore.data.formats.label_list import read_label_names
from mlcore.data.formats.source import Source
from mlcore.data.formats.table import Hints, Table, numbered_names
from mlcore.data.options import ReadingOptions


def label_schema(
    table: Table, options: ReadingOptions, notes: list[str], beside: Source | None = None
) -> Schema:
    """A schema that has all but the features, which ``infer_schema`` adds.

    ``beside`` came with the file, and may name labels that are only numbered.
    """
    ignored = find_columns(table, options.ignore, "The columns to ignore include")
    chosen, hierarchy = label_columns(table, options.labels, notes)
    notation = Notation(
        unnamed_columns=len(table.columns) * table.is_unnamed,
        separator=table.separator if table.is_unnamed or table.separator == "\n" else "",
        label_values=tuple(options.label_values.items()),
        units=tuple((c.name, c.unit) for c in table.columns if c.unit and c.name not in chosen),
    )
    tags_column, separator = None, ","
    if len(chosen) == 1:
        tags_column = chosen[0]
        names, separator, form = find_tags(
            table, tags_column, options.tag_separator, options.label_values, notes
        )
        notation = replace(notation, tag_form=form)
        if one_tag_note(tags_column) in notes:
            found = match_names(table, list(options.columns))
            roles = {own: options.columns[name] for name, own in found.items()}
            unused = [*ignored, *(name for name, role in roles.items() if role == "ignore")]
            if key := repeating_key(table, tags_column, roles, unused, notes):
                notes.remove(one_tag_note(tags_column))
                notation = replace(notation, row_key=key)
    else:
        names = [name for name in chosen if name not in ignored]
        notation = replace(notation, shares=are_shares(table, names, options.label_values))
    if len(names) < 2:
        raise DatasetError(f"{table.file} needs two or more labels. Choose other label columns.")
    hierarchy = [pair for pair in hierarchy if pair[0] in names and pair[1] in names]
    schema = Schema(
        (), tuple(names), (), tags_column, separator, table.is_sparse, notation, tuple(hierarchy)
    )
    return _named(table, schema, options.label_names, beside, notes)


def _named(
    table: Table,
    schema: Schema,
    given: Path | list[str] | None,
    beside: Source | None,
    notes: list[str],
) -> Schema:
    """With names for labels that the file only numbers."""
    source = Source.from_path(given) if isinstance(given, Path) else beside
    if isinstance(given, list):
        names, where = given, "the label names"
    elif given is None and schema.tags_column in table.tag_names:
        names, where = table.tag_names[schema.tags_column], table.file
    # A table with a header has said all that it means to say.
    elif source and (given or table.is_unnamed or table.label_columns or table.originals):
        if not given and not all(re.fullmatch(r"((label|column) )?\d+", n) for n in schema.labels):
            return schema
        names, where = read_label_names(source), source.name
    else:
        return schema
    codes = _codes(schema, len(names))
    twice = [name for name, count in Counter(names).items() if count > 1]
    if not schema.tags_column:
        twice += [name for name in names if name in table.positions and name not in schema.labels]
    # A list that nobody asked for must end where the numbers do.
    if not given and (
        twice or not codes or (where != table.file and codes[-1] not in schema.labels)
    ):
        notes.append(f"The names in {where} do not fit the labels' numbers, and were not used.")
        return schema
    if twice:
        raise DatasetError(f"{listing(twice)} in {where} is taken. Give each label its own name.")
    if not codes:
        raise DatasetError(
            f"The {counted(len(names), 'name')} in {where} cannot stand for the labels of "
            f"{table.file}: {listing(schema.labels)}. Give a name for each number, in order."
        )
    limits.LABELS.check(len(names), where)
    notes.append(f"The labels are named by {where}: {quoted(codes[0])} is {quoted(names[0])}.")
    by_code = dict(zip(codes, names, strict=True))
    return replace(
        schema,
        labels=tuple(names),
        notation=replace(schema.notation, tag_codes=tuple(codes)),
        hierarchy=tuple((by_code[child], by_code[parent]) for child, parent in schema.hierarchy),
    )


def _codes(schema: Schema, count: int) -> list[str]:
    """What stands in the file for each of ``count`` names, or nothing if they do not fit."""
    if schema.tags_column is None or schema.notation.tag_form == "vector":
        return list(schema.labels) if len(schema.labels) == count else []
    numberings = ([str(n) for n in range(first, first + count)] for first in (0, 1))
    return next((codes for codes in numberings if set(codes).issuperset(schema.labels)), [])


def hints_for(schema: Schema, header: bool | int | None = None) -> Hints:
    """For reading a test file or new rows."""
    inputs = (*(feature.name for feature in schema.features), *schema.texts)
    names = (*inputs, *schema.label_columns, *schema.identifiers)
    notation, only_text = schema.notation, len(inputs) == len(schema.texts) == 1
    return Hints(header, names, inputs, notation.unnamed_columns, notation.separator, only_text)


def conformed(table: Table, schema: Schema, *, keep_rows: bool = False) -> Table:
    """The table as the schema expects it: its columns named, and each row there once."""
    notation = schema.notation
    if table.is_unnamed and notation.unnamed_columns and hints_for(schema).inputs:
        table = _by_position(table, schema)
    if notation.tag_codes and schema.tags_column is None:
        table = table.renamed(dict(zip(notation.tag_codes, schema.labels, strict=True)))
    for name, unit in notation.units:
        if (own := match_names(table, [name]).get(name)) and table.cells is not None:
            column, cells = table.column(own), table.cells[table.positions[own]]
            if column.unit not in ("", unit):
                raise DatasetError(
                    f"{quoted(own)} is in {quoted(column.unit)} in {table.file}, but was in "
                    f"{quoted(unit)} in training. Convert it."
                )
            if column.kind == "words" and (measured := in_unit(own, cells, unit)):
                table = table.with_columns([(*measured, cells)])
    if notation.row_key and schema.tags_column:
        found = match_names(table, [notation.row_key, schema.tags_column])
        if len(found) == 2:
            key, tags = found[notation.row_key], found[schema.tags_column]
            table = merged(table, key, tags, schema.tag_separator, keep_rows=keep_rows)
    return table


def _by_position(table: Table, schema: Schema) -> Table:
    """Without a header, rows may have all of training's columns, all but the labels, or only the
    inputs."""
    inputs, width = hints_for(schema).inputs, schema.notation.unnamed_columns
    written = () if schema.tags_column else schema.notation.tag_codes
    labels = written or schema.label_columns
    if table.label_columns or not table.columns[0].name.startswith("column"):
        return table
    if inputs[0].startswith("feature "):
        unlabelled = numbered_names(width - len(labels), "feature")
        whole = [*unlabelled, *labels]
    else:
        apart = [name for name in labels if not name.startswith("column ")]
        whole = [*numbered_names(width - len(apart)), *apart]
        unlabelled = [name for name in whole if name not in labels]
    for names in (whole, unlabelled, [name for name in whole if name in inputs]):
        if len(names) == len(table.columns):
            return table.renamed(dict(zip(table.positions, names, strict=True)))
    raise DatasetError(
        f"{table.file} has {counted(len(table.columns), 'column')} and no header. Give it the "
        f"{width:,} of the training data, or the {len(unlabelled):,} that are not labels."
    )


def read_labels(
    table: Table, schema: Schema, found: dict[str, str], notes: list[str]
) -> tuple[Labels, Known]:
    """Y, and the rows in which it is known. ``found`` gives the table's own name for a column."""
    if schema.tags_column is None:
        return read_yes_no(table, [found[name] for name in schema.labels], schema.notation, notes)
    return read_tags(table, found[schema.tags_column], schema, notes)
