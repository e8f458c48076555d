"""The labels of a sheet: how the training file writes them, and reading any file in that way."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from mlcore.arrays import Integers
from mlcore.data import limits
from mlcore.data.columns.cells import match_names
from mlcore.data.columns.schema import Schema
from mlcore.data.errors import Caution, DatasetError, Question
from mlcore.data.formats.label_list import read_label_names
from mlcore.data.formats.records import bookkeeping
from mlcore.data.formats.sheet import Mask, Sheet
from mlcore.data.formats.source import Source
from mlcore.data.labels.answers import (
    UNKNOWN,
    Answers,
    has_answer,
    has_one_each,
    likely_form,
    read_answers,
)
from mlcore.data.labels.choice import label_columns, with_groups
from mlcore.data.labels.repeats import joined_lines
from mlcore.data.labels.tagged import read_tags, with_tag_form
from mlcore.data.options import ReadingOptions
from mlcore.wording import counted, listing, quoted

# Past this share of blank rows, or with this many in one block, they may only be untagged.
_MANY_BLANKS = 0.25
_SHORTEST_BLOCK = 3


@dataclass(frozen=True)
class LineLabels:
    """``Y`` has the answers of every line, and ``rows`` the lines that stand for a row."""

    Y: Answers
    rows: Integers
    schema: Schema


def training_labels(
    sheet: Sheet, options: ReadingOptions, roles: Mapping[str, str], beside: Source | None
) -> LineLabels:
    """Sets the sheet's hierarchy too. The file ``beside`` may name numbered labels."""
    chosen, hierarchy = label_columns(sheet, options.labels)
    if len(chosen) > 1:
        chosen = [name for name in chosen if roles.get(name) != "ignore"]
    schema = Schema(
        (),
        tuple(chosen),
        label_values=tuple(options.label_values.items()),
        skip_rules=tuple(options.skip_rules),
        unnamed_columns=len(sheet.names) if sheet.is_unnamed else 0,
        separator=sheet.separator if sheet.is_unnamed or sheet.separator == "\n" else "",
    )
    limits.LABELS.check(len(chosen), sheet.file)
    limits.LABEL_CELLS.check(sheet.n_rows * len(chosen), sheet.file)
    form = "tags" if len(chosen) == 1 else likely_form(sheet, chosen, options.label_values)
    if form == "tags":
        schema = with_tag_form(sheet, schema, options.tag_separator)
        sheet.reading["tag_separator"] = schema.tag_separator
    else:
        schema = replace(schema, labels=tuple(chosen), form=form)
    found = read_labels(sheet, schema, roles)
    if found is None or len(found.schema.labels) < 2:
        raise DatasetError(f"{sheet.file} needs two or more labels. Choose other label columns.")
    if schema.form == "tags" and not found.schema.is_spread and has_one_each(found.Y):
        sheet.notes.append(
            Caution(
                f"No row has more than one tag. If some should, part the tags in {listing(chosen)} "
                "with commas, semicolons or |, or name their separator."
            )
        )
    schema = _named(sheet, found.schema, options.label_names, beside)
    names = dict(zip(schema.codes or schema.labels, schema.labels, strict=True))
    sheet.hierarchy = tuple((names[a], names[b]) for a, b in hierarchy if {a, b} <= names.keys())
    if schema.codes and schema.form in ("tags", "scores"):
        found = read_labels(sheet, schema, roles) or found
    return replace(found, schema=schema)


def read_labels(
    sheet: Sheet, schema: Schema, roles: Mapping[str, str], *, are_new: bool = False
) -> LineLabels | None:
    """None if the sheet lacks the label columns. Tags that training lacks are added at the end.

    Rows that ``are_new`` all stay, and nobody is asked about their blanks.
    """
    # Each export has as many columns of one name as its fullest row needs.
    wanted = with_groups(sheet, schema.label_columns) if schema.has_tags else schema.label_columns
    found = match_names(sheet.names, dict.fromkeys(wanted))
    if not found or (not schema.has_tags and len(found) < len(wanted)):
        return None
    columns = [found[name] for name in dict.fromkeys(wanted) if name in found]
    if schema.form in ("tags", "scores"):
        Y, is_blank, schema = read_tags(sheet, schema, columns)
    else:
        Y, is_blank = read_answers(sheet, schema, columns)
    is_empty = is_blank.copy()
    for name in columns if is_blank.any() else ():
        is_empty &= (sheet.texts(name) == "").to_numpy()
    # An empty list says that there is no tag, unless it is a tool's only way to leave a row blank.
    is_explicit = sheet.label_columns or are_new or "blanks" in schema.skip_rules
    are_lists = not (is_empty.any() or is_explicit)
    is_blank = is_blank if are_lists else is_empty

    if "repeats" not in schema.skip_rules:
        sheet.aside |= bookkeeping(sheet.names)
    rows = np.flatnonzero(~sheet.blank_rows() | are_new)
    repeats = joined_lines(sheet, replace(schema, label_columns=tuple(columns)), Y, is_blank, roles)
    if repeats:
        first, is_spread = repeats
        is_blank = np.bincount(first, ~is_blank)[first] == 0
        rows = rows if are_new else np.intersect1d(rows, first)
        schema = replace(schema, is_spread=is_spread)
    # If no row is tagged, nobody has started yet.
    if not (has_answer(Y) & ~is_blank).any() or _are_untagged(
        sheet, schema, is_blank[rows], are_new, are_lists
    ):
        Y[is_blank] = UNKNOWN
    if "partial" in schema.skip_rules:
        Y[(Y == UNKNOWN).any(axis=1)] = UNKNOWN
    return LineLabels(Y, rows, schema)


def _are_untagged(
    sheet: Sheet, schema: Schema, is_blank: Mask, are_new: bool, are_lists: bool
) -> bool:
    """Whether blank rows are not tagged yet, rather than rows that have no tag."""
    meanings, blanks = dict(schema.label_values), np.flatnonzero(is_blank)
    if "" in meanings or not len(blanks):
        return meanings.get("") == "unknown"
    is_block = _SHORTEST_BLOCK <= len(blanks) == blanks[-1] - blanks[0] + 1
    are_many = len(blanks) > max(1, _MANY_BLANKS * len(is_blank))
    is_doubtful = is_block or (are_many and (sheet.is_json or not are_lists))
    said = f"{len(blanks):,} of the {counted(len(is_blank), 'row')} of {sheet.file}"
    if not is_doubtful or "blanks" in schema.skip_rules:
        if not are_lists:
            sheet.notes.append(Caution(f"The labels are blank in {said}, read as no label."))
        return False
    if are_new:
        return True
    raise Question(
        f"The labels are blank in {said}. Are these rows not tagged yet, or do they have no tag? "
        'Say so with label_values={"": "unknown"} or label_values={"": "no"}; on the command '
        "line, --label-value =unknown or --label-value =no.",
        {
            "They are not tagged yet": {"label_values": meanings | {"": "unknown"}},
            "They have no tag": {"label_values": meanings | {"": "no"}},
        },
    )


def _named(
    sheet: Sheet, schema: Schema, given: Path | list[str] | None, beside: Source | None
) -> Schema:
    """With names for labels that the file only numbers."""
    source = Source.from_path(given) if isinstance(given, Path) else beside
    are_numbered = all(re.fullmatch(r"((label|column) )?\d+", name) for name in schema.labels)
    # A table with a header has said all that it means to say.
    may_have_list = (
        sheet.is_unnamed or sheet.label_columns or not (sheet.origins[0].page or sheet.gap)
    )
    if isinstance(given, list):
        names, where = given, "the label names"
    elif given is None and schema.label_columns[0] in sheet.tag_names:
        names, where = sheet.tag_names[schema.label_columns[0]], sheet.file
    elif source and (given or (are_numbered and may_have_list)):
        names, where = read_label_names(source), source.name
    else:
        return schema
    limits.LABELS.check(len(names), where)
    codes = _codes(schema, len(names))
    taken = set() if schema.has_tags else set(sheet.names) - set(schema.labels)
    are_apart = len(set(names) - taken) == len(names)
    # A list that nobody asked for must end where the numbers do.
    fits = codes and are_apart and (given or where == sheet.file or codes[-1] in schema.labels)
    if fits:
        sheet.notes.append(f"Named by {where}, the label {quoted(codes[0])} is {quoted(names[0])}.")
        return replace(schema, labels=tuple(names), codes=tuple(codes))
    misfit = f"The {counted(len(names), 'name')} in {where} cannot stand for the labels"
    if given:
        raise DatasetError(
            f"{misfit} of {sheet.file}: {listing(schema.labels)}. Give each number a name that no "
            "other label or column has, in order."
        )
    sheet.notes.append(Caution(f"{misfit}, and were not used."))
    return schema


def _codes(schema: Schema, count: int) -> list[str]:
    """What stands in the file for each of ``count`` names, or nothing if they do not fit."""
    if schema.form not in ("tags", "scores"):
        return list(schema.labels) if len(schema.labels) == count else []
    numberings = ([str(n) for n in range(first, first + count)] for first in (0, 1))
    return next((codes for codes in numberings if set(codes).issuperset(schema.labels)), [])
