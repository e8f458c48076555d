"""The labels of a table: how the training file writes them, and reading any file in that way."""

from mlcore.arrays import Labels
from mlcore.data.columns.label_choice import find_columns, label_columns
from mlcore.data.columns.label_values import Known, find_tags, read_tags, read_yes_no
from mlcore.data.columns.schema import Schema
from mlcore.data.errors import DatasetError
from mlcore.data.formats.table import Table
from mlcore.data.options import ReadingOptions


def label_schema(table: Table, options: ReadingOptions, notes: list[str]) -> Schema:
    """A schema that has all but the features, which ``infer_schema`` adds."""
    ignored = find_columns(table, options.ignore, "The columns to ignore include")
    chosen = label_columns(table, options.labels, notes)
    tags_column, separator = None, ","
    if len(chosen) == 1:
        tags_column = chosen[0]
        names, separator = find_tags(table, tags_column, notes)
    else:
        names = [name for name in chosen if name not in ignored]
    if len(names) < 2:
        raise DatasetError(f"{table.file} needs two or more labels. Choose other label columns.")
    return Schema((), tuple(names), (), tags_column, separator, table.is_sparse)


def read_labels(
    table: Table, schema: Schema, found: dict[str, str], notes: list[str]
) -> tuple[Labels, Known]:
    """Y, and the rows in which it is known. ``found`` gives the table's own name for a column."""
    if schema.tags_column is None:
        return read_yes_no(table, [found[name] for name in schema.labels], notes)
    tags = list(schema.labels)
    return read_tags(table, found[schema.tags_column], tags, schema.tag_separator, notes)
