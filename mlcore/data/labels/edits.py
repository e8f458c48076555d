"""Changed labels as cells of the user's own table, written as that table writes them."""

import json
import re
from collections import Counter
from collections.abc import Mapping
from itertools import compress
from typing import Any

import numpy as np

from mlcore.data.columns import tags as cell_tags
from mlcore.data.columns.cells import as_text, cell_texts, list_text, same_tag
from mlcore.data.columns.schema import Schema
from mlcore.data.dataset import Dataset

# A cell's new text, by its row's position in the table and then by its column.
Changes = dict[int, dict[str, str]]
# By a row's position, its labels before and after.
_Edits = dict[int, tuple[Any, Any]]


def changed_cells(data: Dataset, labels: Mapping[int, Any]) -> Changes:
    """``labels`` has rows' 0/1 vectors by their position in the table. NaN leaves a label as it is.

    Where several lines gave a row its labels, none is the one to change. Then every row's labels
    go into one more column.
    """
    rows = dict(zip(data.positions.tolist(), data.Y, strict=True))
    edits = {}
    for position, vector in labels.items():
        old = rows.get(position, np.full(data.n_labels, np.nan))
        rows[position] = np.where(np.isnan(np.asarray(vector, float)), old, vector)
        if not np.array_equal(old, rows[position], equal_nan=True):
            edits[position] = old, rows[position]
    schema = data.schema or Schema((), ())
    if not edits:
        return {}
    if schema.is_spread:
        known = {at: row for at, row in rows.items() if not np.isnan(row).all()}
        tags = {at: list(compress(data.label_names, row == 1)) for at, row in known.items()}
        return {at: {"corrected labels": _json(own)} for at, own in tags.items()}
    return _tag_cells(data, edits) if schema.has_tags else _yes_no_cells(data, schema.form, edits)


def _yes_no_cells(data: Dataset, form: str, edits: _Edits) -> Changes:
    """Each column gets its own commonest yes or no, or else that of the other columns."""
    names, words = data.label_names, {}
    for answer in (0, 1):
        own = [data.cells(name)[data.Y[:, at] == answer][:100] for at, name in enumerate(names)]
        counts = [Counter([] if form == "shares" else cell_texts(cells)) for cells in own]
        # A tick may be its option's own text, which suits no other column.
        usual = Counter() if form == "ticks" and answer else sum(counts, Counter())
        spellings = (count or usual or Counter([str(answer)]) for count in counts)
        words[answer] = [count.most_common(1)[0][0] for count in spellings]
    return {
        position: {names[at]: words[new[at]][at] for at in _changed(old, new)}
        for position, (old, new) in edits.items()
    }


def _tag_cells(data: Dataset, edits: _Edits) -> Changes:
    schema, changes = data.schema, {}
    columns = [name for name in schema.label_columns if name in data.written]
    texts = [as_text(data.written[name]).tolist() for name in columns]
    names = schema.codes or schema.labels
    # The cell with most tags shows best how they are written.
    pattern = texts[0][data.positions[np.nansum(data.Y, axis=1).argmax()]]
    for position, (old, new) in edits.items():
        cells = [column[position] for column in texts]
        is_new = np.isnan(old).all()
        if schema.form == "vector":
            cells = [_vector(pattern if is_new else cells[0], new, "-1" in pattern)]
        elif schema.form == "scores":
            values = {names[at]: int(new[at]) for at in _changed(old, new)}
            cells = [_scores("" if is_new else cells[0], values, pattern, schema.tag_separator)]
        else:
            cells = _slots(cells, old, new, pattern, schema)
        changes[position] = dict(zip(columns, cells, strict=False))
    return changes


def _changed(old: Any, new: Any) -> Any:
    return np.flatnonzero((old != new) & ~np.isnan(new))


def _slots(cells: list[str], old: Any, new: Any, pattern: str, schema: Schema) -> list[str]:
    """The tags that stay keep their spelling and order, and the new ones follow."""
    names, separator = schema.codes or schema.labels, schema.tag_separator
    staying = {same_tag(tag) for own in (names, schema.labels) for tag in compress(own, new == 1)}
    had = [tag for cell in cells for tag in cell_tags.split_tags(cell, separator)]
    tags = [tag for tag in had if same_tag(tag) in staying]
    tags += compress(names, (new == 1) & (old != 1))
    # The last of several slots takes what the others have no room for.
    slots = [*([tag] for tag in tags[: len(cells) - 1]), tags[len(cells) - 1 :]]
    written = [_tags(own, pattern, separator) for own in slots] + [""] * len(cells)
    # Where a blank cell is not tagged yet, a row without a tag has to say so.
    if not written[0] and ("", "unknown") in schema.label_values:
        written[0] = "none"
    return written


def _tags(tags: list[str], pattern: str, separator: str) -> str:
    """Written like ``pattern`` if that reads back, and else as a list."""
    if separator == cell_tags.ANGLES:
        text = "".join(f"<{tag}>" for tag in tags)
    elif re.fullmatch(r"\[[\d\s,]*\]", pattern):
        text = f"[{', '.join(tags)}]"
    elif cell_tags.LIST.fullmatch(pattern):
        text = _json(tags) if re.match(r'.\s*["{]', pattern) else list_text(tags)
    else:
        spaced = re.search(f" *{cell_tags.separator_pattern(separator)} *", pattern)
        text = (spaced[0] if spaced else separator).join(tags)
    return text if cell_tags.split_tags(text, separator) == tags else list_text(tags)


def _vector(cell: str, wanted: Any, has_minus: bool) -> str:
    """The cell with just those values replaced that say something else."""
    truths = re.findall("(?i)true|false", cell)
    spell = str.lower if truths and truths[0].islower() else str
    no, yes = map(spell, ("False", "True") if truths else ("-1" if has_minus else "0", "1"))
    written, rest = "", cell
    for word, answer in zip(cell_tags.vector_words(cell), wanted, strict=False):
        before, _, rest = rest.partition(word)
        is_yes = word.lower() == "true" or (word[-1].isdigit() and float(word) > 0.5)
        if is_yes != answer or word.lower() == "nan":
            word = {0: no, 1: yes}.get(answer, "nan")
        written += before + word
    return written + rest if written else str(np.nan_to_num(wanted).astype(int).tolist())


def _scores(cell: str, changed: dict[str, int], pattern: str, separator: str) -> str:
    """The cell keeps its other values."""
    values = cell_tags.named_values(cell, separator) | changed
    between = re.search(r"\s*[-:=]\s*(?=\d\W*$)", pattern)
    if cell_tags.nested(pattern) is not None or between is None:
        return _json(values)
    return _tags([f"{name}{between[0]}{own}" for name, own in values.items()], pattern, separator)


def _json(value: object) -> str:
    return json.dumps(value, ensure_ascii=False, default=str)
