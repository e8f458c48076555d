"""From a sheet and its labels to a data set."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from itertools import compress
from typing import Any

import numpy as np
import pandas as pd

from mlcore.arrays import Matrix, dense
from mlcore.data.columns import guessing
from mlcore.data.columns.cells import MISSING, BadCell, as_text, match_names
from mlcore.data.columns.column import CHOSEN, Column
from mlcore.data.columns.encoding import category_marks
from mlcore.data.columns.schema import Schema
from mlcore.data.columns.times import read_times
from mlcore.data.dataset import Dataset
from mlcore.data.errors import Caution, DatasetError
from mlcore.data.formats.sheet import Sheet, from_frame, place_of
from mlcore.data.labels.answers import has_answer
from mlcore.data.labels.copies import label_copies
from mlcore.data.labels.reading import LineLabels, read_labels
from mlcore.wording import applying, counted, listing, quoted

# Past this many cells, Y has one byte for each. Below, a user's Y.T @ Y cannot overflow.
_MOST_WIDE_LABELS = 30_000_000


def build_dataset(
    sheet: Sheet,
    labels: LineLabels,
    roles: Mapping[str, Any],
    n_train: int | None = None,
    *,
    simple: bool = False,
) -> Dataset:
    """Give each column its role, and keep the rows with a known label as X and Y.

    ``roles`` are those that the user gave. The others are guessed from the first ``n_train`` rows,
    and if ``simple`` only as ``load_dataset``'s ``simple_columns`` allows.
    """
    is_tagged = has_answer(labels.Y)[labels.rows]
    if not is_tagged[:n_train].any():
        raise DatasetError(f"No row of {sheet.file} has a known label. Fill some in.")
    n_tagged = int(is_tagged[:n_train].sum())
    data = replace(
        _without_x(sheet, replace(labels, rows=labels.rows[is_tagged])),
        n_train=n_tagged if n_tagged < is_tagged.sum() else None,
        untagged_positions=labels.rows[~is_tagged],
        links=tuple(sheet.hierarchy),
    )
    with located(sheet):
        # Untagged rows show what a column is like as well as any.
        training = _without_x(sheet, replace(labels, Y=labels.Y[:, :0], rows=labels.rows[:n_train]))
        data = data.with_columns(_columns(sheet, training, roles, simple))
        is_curated = bool(sheet.block) or not set(sheet.declared.values()) <= {
            "string",
            "date",
            "id",
        }
        copies = [] if simple else label_copies(data, is_curated)
        if copies:
            aside = {name: Column(name, "ignore", "It says the labels again.") for name in copies}
            data = data.with_columns([aside.get(own.name, own) for own in data.columns])
        # A guessed time was read in the training rows already.
        for column in data.columns:
            if column.role == "time" and (data.n_train or column.reason == CHOSEN):
                read_times(data.cells(column.name), column)
    if not any(column.is_input for column in data.columns):
        cause = f"{listing(copies)} only say the labels again. " if copies else ""
        raise DatasetError(
            f"{sheet.file} has no feature left beside its labels. {cause}Features are numbers, "
            "categories or text; if a column is one of these, give it that role."
        )
    data.notes.extend(
        [*_role_notes(data.columns), *_cell_notes(data, bool(data.n_train)), *_label_notes(data)]
    )
    return data


def frame_dataset(frame: pd.DataFrame, Y: Matrix | None) -> Dataset:
    """A DataFrame without label columns, and its labels if there are any."""
    if not isinstance(frame, pd.DataFrame):
        raise TypeError(f"X is a {type(frame).__name__}; give a DataFrame or a Dataset.")
    # Every row stays, as the caller's own labels must line up with the encoded rows.
    marks = np.zeros((len(frame), 1)) if Y is None else dense(Y)
    schema = Schema(tuple(map(str, getattr(Y, "columns", range(marks.shape[1])))), ())
    labels = LineLabels(np.asarray(marks == 1, np.int8), np.arange(len(frame)), schema)
    sheet = from_frame(frame.rename(columns=str).reset_index(drop=True), "The DataFrame")
    return build_dataset(sheet, labels, {})


def new_rows(sheet: Sheet, schema: Schema, columns: Sequence[Column]) -> Dataset:
    """Every row of a sheet that has the names of a model's ``columns``, with any labels."""
    input_names(sheet.names, columns, sheet.file)
    unknown = np.full((sheet.n_rows, len(schema.labels)), -1, np.int8)
    labels = read_labels(sheet, schema, {}, are_new=True)
    data = _without_x(sheet, labels or LineLabels(unknown, np.arange(sheet.n_rows), schema))
    # New rows may come from a spreadsheet in another language than the training file did.
    numeric = [c.name for c in columns if c.role == "number" and c.name in sheet.frame]
    seen = [guessing.Evidence(name, sheet.frame[name]) for name in numeric]
    has_commas = guessing.table_decimal(seen, sheet.decimal) == ","
    inputs = [replace(c, decimal=",") if has_commas else c for c in columns if c.is_input]
    # Groups and times play no part in a prediction, so they are only carried along.
    known = {c.name: replace(c, role="id") if c.role in ("group", "time") else c for c in columns}
    others = [known.get(n) or Column(n, "ignore", "The model lacks it.") for n in sheet.names]
    with located(sheet):
        data = data.with_columns([*inputs, *(own for own in others if not own.is_input)])
    data.notes.extend(
        [*_role_notes([c for c in others if c.name not in known]), *_cell_notes(data, True)]
    )
    return data


def input_names(names: Sequence[str], columns: Sequence[Column], table: str) -> dict[str, str]:
    """For each of the columns that is among the names, its spelling there. Inputs must be."""
    found = match_names(names, [column.name for column in columns])
    absent = [column.name for column in columns if column.is_input and column.name not in found]
    if absent:
        others = sorted(map(str, set(names).difference(found.values())))
        instead = f"It has {listing(others)} instead. " if others else ""
        raise DatasetError(
            f"{table} lacks columns that the training data has: {listing(absent)}. {instead}"
            "Add or rename them; their values may be left missing."
        )
    return found


@contextmanager
def located(sheet: Sheet) -> Iterator[None]:
    """Lets the complaint about a cell say where the user finds it."""
    try:
        yield
    except BadCell as error:
        raise DatasetError(f"{place_of(sheet.origins, error.row)}: {error}") from None


def _without_x(sheet: Sheet, labels: LineLabels) -> Dataset:
    """The table and the labels of its rows, before any column has a role."""
    Y = labels.Y if len(labels.rows) == len(labels.Y) else labels.Y[labels.rows]
    if Y.min(initial=0) < 0:
        Y = np.where(Y < 0, np.float32(np.nan), Y)
    elif Y.size <= _MOST_WIDE_LABELS:
        Y = Y.astype(int)
    return Dataset(
        sheet.file,
        X=None,
        Y=Y,
        feature_names=[],
        label_names=list(labels.schema.labels),
        notes=list(dict.fromkeys(sheet.notes)),
        written=sheet.frame,
        block=sheet.block,
        positions=labels.rows,
        schema=labels.schema,
        origins=tuple(sheet.origins),
    )


def _columns(
    sheet: Sheet, training: Dataset, roles: Mapping[str, Any], simple: bool
) -> list[Column]:
    """Every column with its role: a label, as chosen, set aside by the file, or guessed."""
    label_columns = training.schema.label_columns
    both = [name for name in label_columns if roles.get(name, "ignore") != "ignore"]
    if both:
        raise DatasetError(f"A column of labels can have no other role, but {listing(both)} has.")
    for role in ("group", "time"):
        names = [name for name in roles if roles[name] == role]
        if len(names) > 1:
            raise DatasetError(f"Only one column can be the {role}. Choose among {listing(names)}.")
    settled = {n: Column(n, "ignore", why) for n, why in sheet.aside.items() if n not in roles}
    settled |= {name: Column(name, "label") for name in label_columns}
    settled |= {name: Column(name, "ignore", CHOSEN) for name in roles if roles[name] == "ignore"}
    # A sparse file has too many columns to look at each.
    for name in sheet.block.places.keys() - settled.keys() - roles.keys() if sheet.block else ():
        if name in sheet.declared:
            settled[name] = Column(name, "category", categories=("0", "1"), fixed=True)
        elif not guessing.has_telling_name(name):
            settled[name] = Column(name, "number")
    # In ARFF, a column that is declared as nothing else holds numbers.
    usual = "number" if sheet.gap else None
    seen = [
        guessing.Evidence(name, training.cells(name), sheet.declared.get(name, usual), simple)
        for name in sheet.names
        if name not in settled
    ]
    has_others = any(column.is_input for column in settled.values())
    settled |= guessing.guess_columns(seen, roles, sheet.decimal, has_others)
    return [settled[name] for name in sheet.names]


def _role_notes(columns: Sequence[Column]) -> Iterator[str]:
    """What was guessed beyond plain numbers and categories, and why."""
    guessed: dict[tuple[str, str], list[str]] = {}
    for column in columns:
        if column.reason not in ("", CHOSEN):
            guessed.setdefault((column.role, column.reason), []).append(column.name)
    for (role, reason), names in guessed.items():
        use = "Not learned from" if role in ("id", "ignore") else f"Role {role}"
        yield f"{use}: {listing(names)}. {reason}"


def _cell_notes(data: Dataset, has_held_out: bool) -> Iterator[str]:
    """How dates were read, and the cells that fits cannot use: empty ones, and new categories."""
    for column in data.columns:
        if column.role == "time" and column.day_first is not None:
            first = "day" if column.day_first else "month"
            yield f"{quoted(column.name)} was read with the {first} first."
        if column.role in ("text", "time"):
            cells = data.cells(column.name)
            marked, fault = (cells.isna() | cells.isin(MISSING)).to_numpy(), "is empty"
        elif (
            has_held_out
            and column.categories
            and not column.separator
            and column.name in data.written
        ):
            codes, marks = category_marks(data.cells(column.name), column)
            marked = (marks.sum(axis=1) == 0)[codes]
            new = as_text(data.cells(column.name)[marked]).unique()
            fault = f"has values that training never saw ({listing(new)})"
        else:
            continue
        if marked.any():
            place = place_of(data.origins, data.positions[marked.argmax()])
            rows = counted(marked.sum(), "row")
            yield f"{quoted(column.name)} {fault} in {rows} (first: {place})."


def _label_notes(data: Dataset) -> list[str]:
    """What is missing or odd among the labels and the features."""
    Y = dict(zip(data.label_names, data.Y.T, strict=True))
    training = data.Y[: data.n_train]
    # Most labels show up in the first rows, and the others are then looked for in all.
    rare = compress(Y, np.fmax.reduce(training[:10_000]) != 1)
    never = [name for name in rare if 1 not in Y[name][: data.n_train]]
    orphans = [child for child, parent in data.hierarchy if (Y[child] > Y[parent]).any()]
    n_unknown = np.isnan(data.Y).sum() if data.Y.dtype.kind == "f" else 0
    n_missing = np.isnan(data.X if isinstance(data.X, np.ndarray) else data.X.data).sum()
    untagged = data.untagged_positions
    first = place_of(data.origins, untagged[0] if len(untagged) else 0)
    remarks = {
        f"Missing, and filled in by each fit: {counted(n_missing, 'feature value')}.": n_missing,
        f"No label is known in {counted(len(untagged), 'row')} (first: {first}). Such rows are "
        "kept, but not learned from.": len(untagged),
        f"No row of {data.name} has these labels: {listing(never)}.": never,
        f"Some rows have these labels without their parent: {listing(orphans)}.": orphans,
        Caution(
            f"Unknown, and so neither yes nor no: {counted(n_unknown, 'label cell')}."
        ): n_unknown,
    }
    return applying(remarks)
