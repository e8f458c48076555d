"""A copy of the user's own table in which a few labels are changed, and nothing else."""

import io
import json
import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from decimal import Decimal
from typing import Any
from zipfile import ZIP_DEFLATED, ZipFile

import numpy as np
import pandas as pd

from mlcore.arrays import Labels
from mlcore.data import limits
from mlcore.data.columns.label_choice import match_names
from mlcore.data.columns.label_tags import split_tags
from mlcore.data.columns.labels import read_labels
from mlcore.data.columns.schema import Schema
from mlcore.data.formats.table import Table, list_text, number_text
from mlcore.data.spreadsheet import spreadsheet_csv

_VECTOR_VALUE = re.compile(r"(?i)true|false|(?<![\w.])-?[\d.]+(?:e-?\d+)?")
_OPPOSITES = {"True": "False", "true": "false", "TRUE": "FALSE"}


def corrected_file(tables: Sequence[Table], schema: Schema, Y: Labels) -> bytes:
    """A CSV, or for a training and a test table a zip of two. ``Y`` has the labelled rows."""
    files = [spreadsheet_csv(frame) for frame in corrected_tables(tables, schema, Y)]
    if len(files) == 1:
        return files[0]
    packed = io.BytesIO()
    with ZipFile(packed, "w", ZIP_DEFLATED) as archive:
        for part, content in zip(("train", "test"), files, strict=True):
            archive.writestr(f"corrected-{part}.csv", content)
    return packed.getvalue()


def corrected_tables(tables: Sequence[Table], schema: Schema, Y: Labels) -> Iterator[pd.DataFrame]:
    """Rows whose labels are unknown are in no data set, but keep their place here."""
    for table in tables:
        limits.CELLS.check(table.n_rows * len(table.columns), f"{table.file} as CSV")
        found = match_names(table, schema.label_columns)
        if not len(Y) or len(found) < len(schema.label_columns):
            return
        given, known = read_labels(table, schema, found, [])
        wanted = given.copy()
        wanted[known], Y = Y[: known.sum()], Y[known.sum() :]
        texts = {name: table.texts(name) for name in table.positions}
        own = [texts[found[name]] for name in schema.label_columns]
        if schema.tags_column:
            _retag(own[0], schema, given, wanted)
        else:
            _remark(own, given, wanted, known)
        yield pd.DataFrame(
            {
                name: _cells(table, name, cells, name in schema.identifiers)
                for name, cells in texts.items()
            }
        )


def _cells(table: Table, name: str, texts: Any, is_text: bool) -> Any:
    """Numbers as typed. As text, -1 would be guarded against spreadsheets."""
    column = table.column(name)
    if column.kind != "number" or column.unit or is_text:
        return pd.Series(texts, dtype=object)

    def number(text: str, value: float) -> Decimal | str:
        with suppress(ArithmeticError):
            return Decimal(text)
        # A decimal comma, which would not be one in a file that commas part.
        return Decimal(number_text(value)) if "," in text and value == value else text

    return pd.Series(list(map(number, texts, table.numbers(name).tolist())), dtype=object)


def _remark(columns: list[Any], given: Labels, wanted: Labels, known: Any) -> None:
    """Each label's column gets its own commonest yes or no, or else the other columns'."""
    cells = np.column_stack(columns)
    for label in np.flatnonzero((given != wanted).any(axis=0)):
        for value in (0, 1):
            is_so = (given == value) & known[:, None]
            spellings = Counter(cells[is_so[:, label], label]) or Counter(cells[is_so])
            changed = (wanted[:, label] == value) & (given[:, label] != value)
            columns[label][changed] = spellings.most_common(1)[0][0] if spellings else str(value)


def _retag(cells: Any, schema: Schema, given: Labels, wanted: Labels) -> None:
    notation, separator = schema.notation, schema.tag_separator
    names = list(notation.tag_codes or schema.labels)
    # The cell with most tags shows best how they are written.
    pattern = cells[given.sum(axis=1).argmax()]
    for row in np.flatnonzero((given != wanted).any(axis=1)):
        if notation.tag_form == "vector":
            cells[row] = _vector(cells[row], given[row], wanted[row])
        elif notation.tag_form == "scores":
            cells[row] = _scores(cells[row], dict(zip(names, wanted[row].tolist(), strict=True)))
        else:
            dropped = np.flatnonzero(given[row] > wanted[row])
            gone = {own[at] for own in (names, schema.labels) for at in dropped}
            had = split_tags(cells[row], separator) if given[row].any() else []
            tags = [tag for tag in had if tag not in gone]
            tags += [names[at] for at in np.flatnonzero(wanted[row] > given[row])]
            cells[row] = _tags(tags, pattern, schema)


def _tags(tags: list[str], pattern: str, schema: Schema) -> str:
    """Written like ``pattern`` if that reads back, and else as a list."""
    separator = schema.tag_separator
    if not tags and dict(schema.notation.label_values).get("") == "unknown":
        return "[]"
    if pattern.startswith("<") and separator == "><":
        text = "".join(f"<{tag}>" for tag in tags)
    elif re.fullmatch(r"\[[\d\s,]*\]", pattern):
        text = f"[{', '.join(tags)}]"
    elif re.match(r'[\[{]\s*["{]', pattern):
        text = json.dumps(tags, ensure_ascii=False)
    elif pattern.startswith(("[", "{", "(", "c(")) and pattern.endswith(("]", "}", ")")):
        text = list_text(tags)
    else:
        spaced = re.search(rf" *{re.escape(separator)} *", pattern)
        text = (spaced[0] if spaced else separator).join(tags)
    return text if split_tags(text, separator) == tags else list_text(tags)


def _vector(cell: str, given: Labels, wanted: Labels) -> str:
    if re.fullmatch("[01]+", cell):
        return "".join(map(str, wanted))
    values = list(_VECTOR_VALUE.finditer(cell))
    if len(values) != len(wanted):
        return str(wanted.tolist())
    no = "-1" if "-1" in cell else "0"
    for at in np.flatnonzero(given != wanted)[::-1]:
        old = values[at]
        new = (_OPPOSITES | {b: a for a, b in _OPPOSITES.items()}).get(old[0])
        cell = cell[: old.start()] + (new or ("1" if wanted[at] else no)) + cell[old.end() :]
    return cell


def _scores(cell: str, wanted: Mapping[str, int]) -> str:
    """A JSON cell keeps its other values."""
    with suppress(ValueError, TypeError, AttributeError):
        old = json.loads(cell)
        changed = {name: yes for name, yes in wanted.items() if (old.get(name, 0) > 0.5) != yes}
        return json.dumps(old | changed, ensure_ascii=False)
    return json.dumps(wanted, ensure_ascii=False)
