"""Labels that are not yet beside their row: in a second file, or in one row for each."""

import re
from collections.abc import Collection
from dataclasses import replace
from typing import Any

import numpy as np

from mlcore.arrays import Floats, Integers, dense
from mlcore.data import limits
from mlcore.data.columns.label_choice import match_names, propose_labels
from mlcore.data.columns.label_tags import split_tags
from mlcore.data.errors import DatasetError, counted, listing, quoted
from mlcore.data.formats.delimited import fit
from mlcore.data.formats.reading import first_lines, read_table
from mlcore.data.formats.source import Source
from mlcore.data.formats.table import (
    TAGS_NAME,
    Column,
    Hints,
    Table,
    list_text,
    numbered_names,
    string_column,
)

_KEY = re.compile(
    r"(?i:id|key|(.*[ _.-])(id|key|no|number)|id[ _.-].*|file(_?name)?|image)|.*[a-z]I[Dd]"
)
_TEXT_FILE = re.compile(r"\.(txt|csv|tsv|labels?)(\.(gz|bz2|xz))?$", re.IGNORECASE)
_TEXT_WORDS = 3
_MANY_REPEATS = 0.1


def with_label_file(table: Table, source: Source, *, is_training: bool = False) -> Table:
    """Joined on a column that both have, or else row by row. ``is_training`` says that the file
    was given for the training rows, and may not cover these."""
    labels = _label_table(source, table.n_rows)
    shared = {} if labels.is_unnamed else match_names(table, list(labels.positions))
    names = [name for name in labels.positions if name not in shared and name != "(index)"]
    if not names:
        raise DatasetError(
            f"{labels.file} has no column that {table.file} lacks. Give the file of the labels, "
            "or name the label columns."
        )
    key = next((own for own in shared if _is_unique(table.texts(shared[own]))), None)
    if key is None and is_training:
        raise DatasetError(
            f"{table.file} has no labels, and no key that finds them in {labels.file}. Give its "
            "own file of labels too, as test_labels."
        )
    if key is not None:
        how = f"joined on {quoted(key)}"
        labels = _one_row_a_key(labels, key, names)
        places = {text: row for row, text in enumerate(labels.texts(key))}
        rows = np.array([places.get(text, -1) for text in table.texts(shared[key])])
        if (rows < 0).all() and not is_training:
            raise DatasetError(
                f"No {quoted(key)} of {table.file} is found in {labels.file}. Write them alike."
            )
    else:
        how, rows = "matched row by row, in order", np.arange(table.n_rows)
        is_aligned = labels.n_rows == table.n_rows and all(
            (labels.texts(own) == table.texts(name)).all() for own, name in shared.items()
        )
        if not is_aligned:
            raise DatasetError(
                f"The {counted(labels.n_rows, 'row')} of {labels.file} do not line up with the "
                f"{table.n_rows:,} of {table.file}. Give both the same rows in the same order, or "
                "a column of ids under the same name."
            )
    limits.CELLS.check(table.n_rows * len(names), labels.file)
    joined = table.with_columns([_picked(labels, name, rows) for name in names])
    joined.notes = [*table.notes, *labels.notes, f"The labels are in {labels.file}, {how}."]
    if both := [own for own in shared if own != key and labels.is_yes_no(own)]:
        joined.notes.append(
            f"Not taken as labels, as {table.file} has them too: {listing(both)}. If they are "
            f"labels, take them out of {table.file}, or they are learned from."
        )
    if (rows < 0).any():
        joined.notes.append(
            f"{labels.file} lacks {counted((rows < 0).sum(), 'row')} of {table.file}, whose labels "
            "are therefore unknown."
        )
    words = [name for name in names if labels.column(name).kind != "number"]
    if len(names) > 1 and not all(map(labels.is_yes_no, words)):
        names = [name for name in propose_labels(labels) if name in names] or names
    joined.label_columns, joined.tags, joined.hierarchy = tuple(names), (), ()
    return joined


def _label_table(source: Source, n_rows: int) -> Table:
    if _TEXT_FILE.search(source.name) and (sample := first_lines(source)):
        lines = [line.strip() for line in source.lines()]
        has_header = len(lines) > n_rows and bool(TAGS_NAME.fullmatch(lines[0].strip('"')))
        is_table = any(fit(sample, mark)[0] == 1 for mark in "\t;|, ")
        # Else each line is one row's tags.
        if has_header or not (is_table or any(lines[n_rows:])):
            name = lines.pop(0).strip('"') if has_header else "labels"
            cells = [re.sub(r'^"(.*)"$', r"\1", line).replace('""', '"') for line in lines]
            column, codes = string_column(name, cells if any(cells[n_rows:]) else cells[:n_rows])
            return Table(source.name, [column], codes[:, None], np.arange(len(codes)) + 1)
    table = read_table(source, Hints(inputs=("labels",)))
    if not table.is_unnamed:
        return table
    if table.n_rows != n_rows == len(table.columns) and table.cells is None:
        columns = [Column(name, "number") for name in numbered_names(table.n_rows)]
        table = replace(
            table, columns=columns, values=dense(table.values).T, lines=np.arange(n_rows) + 1
        )
    names = numbered_names(len(table.columns), "label")
    return table.renamed(dict(zip(table.positions, names, strict=True)))


def _is_unique(texts: np.ndarray) -> bool:
    return len(set(texts)) == len(texts)


def _one_row_a_key(labels: Table, key: str, names: list[str]) -> Table:
    texts = labels.texts(key)
    if _is_unique(texts):
        return labels
    if len(names) == 1:
        return merged(labels, key, names[0], "\n")
    again = _first_rows(labels, key) != np.arange(labels.n_rows)
    raise labels.fault(key, again, "is there twice. Keep one row for each, or one column of tags.")


def _picked(labels: Table, name: str, rows: Integers) -> tuple[Column, Floats, Any]:
    values = np.where(rows < 0, np.nan, labels.numbers(name)[rows])
    cells = np.where(rows < 0, "?", labels.texts(name)[rows])
    if labels.cells is None:
        cells[np.isnan(values)] = "?"
    return labels.column(name), values, cells.astype(np.dtypes.StringDType())


def repeating_key(
    table: Table, tags: str, roles: dict[str, str], ignored: Collection[str], notes: list[str]
) -> str | None:
    """The id or text under which whole rows are repeated, each time with another tag."""
    others = [name for name in table.positions if name != tags and name not in ignored]
    if table.is_sparse:
        return None
    named = [n for n in others if roles.get(n, "id" if _KEY.fullmatch(n) else "") == "id"]
    texts = [name for name in others if _is_text(table.column(name))]
    for key in (named or texts)[:3]:
        first = _first_rows(table, key)
        n_repeats = int((first != np.arange(table.n_rows)).sum())
        is_rare = not named and n_repeats < _MANY_REPEATS * table.n_rows
        if is_rare or not _differs(table, tags, first):
            continue
        differing = [n for n in others if n != "(index)" and _differs(table, n, first)]
        if not differing:
            return key
        if len(differing) < len(others) / 2:
            notes.append(
                f"{quoted(key)} repeats with another tag, but its rows differ in "
                f"{listing(differing)}. If they are one row for each label, ignore these columns."
            )
    return None


def _is_text(column: Column) -> bool:
    sample = column.categories[:100]
    return sum(len(text.split()) >= _TEXT_WORDS for text in sample) > len(sample) / 2


def _first_rows(table: Table, key: str) -> Integers:
    """For each row, the first that has its key. A row without one stands alone."""
    seen: dict[str, int] = {}
    texts = enumerate(table.texts(key))
    return np.array([seen.setdefault(text, row) if text else row for row, text in texts])


def _differs(table: Table, name: str, first: Integers) -> bool:
    values = table.numbers(name)
    return not np.array_equal(values, values[first], equal_nan=True)


def merged(table: Table, key: str, tags: str, separator: str, *, keep_rows: bool = False) -> Table:
    """One row for each key, with all its tags. With ``keep_rows``, each of its rows has them."""
    first = _first_rows(table, key)
    codes, texts = table.coded(tags)
    found: dict[int, list[str]] = {row: [] for row in first.tolist()}
    for row, code in zip(first.tolist(), codes.tolist(), strict=True):
        found[row] += split_tags(texts[code], separator) if code >= 0 else []
    written = table.texts(tags)
    cells = [list_text(found[row]) if found[row] else written[row] for row in first.tolist()]
    column, values = string_column(tags, cells)
    whole = table.with_columns([(column, values, np.array(cells, np.dtypes.StringDType()))])
    if keep_rows or len(found) == table.n_rows:
        return whole
    note = (
        f"{table.file} has a row for each tag: its {table.n_rows:,} rows became {len(found):,}, "
        f"one for each {quoted(key)}."
    )
    return replace(whole.take(np.array(list(found))), notes=[*table.notes, note])
