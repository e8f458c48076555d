"""A table's input columns as the matrix X, by a schema's encoding."""

import unicodedata
from collections.abc import Iterator

import numpy as np

from mlcore.arrays import Floats, Matrix, dense
from mlcore.data import limits
from mlcore.data.columns.schema import Feature, Schema
from mlcore.data.columns.vectors import read_vectors
from mlcore.data.errors import DatasetError, counted, listing, quoted
from mlcore.data.formats.table import Column, Table, loosely, number_text, truth

# XGBoost holds features as 32-bit floats.
_LARGEST = float(np.finfo(np.float32).max)

Entries = Iterator[tuple[np.ndarray, np.ndarray, Floats]]


def encode_features(
    table: Table, schema: Schema, found: dict[str, str], notes: list[str]
) -> Matrix:
    """X. ``found`` gives the table's own name for each feature."""
    widths = [len(feature.encoded_names) for feature in schema.features]
    starts = np.cumsum([0, *widths])
    if not schema.sparse:
        limits.CELLS.check(table.n_rows * int(starts[-1]), table.file)
    copied: dict[int, int] = {}
    converted: dict[int, Feature] = {}
    remarks: dict[str, list[str]] = {}
    for start, feature in zip(starts.tolist(), schema.features, strict=False):
        column = table.column(found[feature.name])
        for remark in _remarks(column, feature):
            remarks.setdefault(remark, []).append(column.name)
        if _is_encoded(table, column, feature):
            copied[start] = table.positions[column.name]
        else:
            converted[start] = feature
    notes.extend(f"In {table.file}, {what}: {listing(names)}." for what, names in remarks.items())
    limits.CELLS.check(table.n_rows * len(converted), table.file)
    ready = table.values[:, list(copied.values())]
    _check_sizes(table, ready, list(copied.values()))
    entries = (
        (rows, start + offsets, values)
        for start, feature in converted.items()
        for rows, offsets, values in _entries(table, found[feature.name], feature, notes)
    )
    shape = (table.n_rows, int(starts[-1]))
    if schema.sparse:
        X = _sparse(table.file, ready, list(copied), entries, shape)
    else:
        X = np.zeros(shape)
        X[:, list(copied)] = dense(ready)
        for rows, columns, values in entries:
            X[rows, columns] = values
    if n_missing := int(np.isnan(X.data if schema.sparse else X).sum()):
        notes.append(
            f"{table.file} lacks {counted(n_missing, 'feature value')}. Each method deals with "
            "gaps from its training rows alone."
        )
        if empty := [found[f.name] for f in schema.features if _is_empty(table, found[f.name], f)]:
            notes.append(f"No row of {table.file} has a value for {listing(empty)}.")
        if not schema.sparse and (blank := np.isnan(X).all(axis=1)).any():
            notes.append(
                f"Kept {counted(int(blank.sum()), 'row')} of {table.file} with no feature value at "
                f"all, the first on {table.place(blank)}."
            )
    return X


def _remarks(column: Column, feature: Feature) -> list[str]:
    """What the reader guessed, unless training has settled otherwise what NA means."""
    is_overruled = ("NA" in column.categories) != ("NA" in feature.categories)
    return [remark for remark in column.remarks if not (is_overruled and "“NA”" in remark)]


def _is_empty(table: Table, name: str, feature: Feature) -> bool:
    return table.is_empty(name) and (table.coded_like(name, feature.categories)[0] < 0).all().item()


def _is_encoded(table: Table, column: Column, feature: Feature) -> bool:
    """Whether the column's values are already the feature's."""
    if feature.width:
        return False
    if column.kind != "number":
        return len(feature.categories) == 2 and column.categories == feature.categories
    is_yes_no = [truth(text) for text in feature.categories] == [0, 1]
    return not feature.categories or (is_yes_no and table.is_yes_no(column.name))


def _entries(table: Table, name: str, feature: Feature, notes: list[str]) -> Entries:
    """The rows, column offsets and values of what is not zero in a feature's encoding."""
    if feature.width:
        limits.CELLS.check(table.n_rows * feature.width, table.file)
        block = read_vectors(table, name, feature.width)
        if (wrong := np.fmax.reduce(np.abs(block), axis=1) > _LARGEST).any():
            raise table.fault(name, wrong, "has a number that is too large. Correct it.")
        rows, offsets = block.nonzero()
        yield rows, offsets, block[rows, offsets]
        return
    codes, texts = table.coded_like(name, feature.categories)
    if not feature.categories:
        values = _as_numbers(table, name, codes, texts)
    else:
        places = _places(texts, feature.categories)
        values = np.array([*places, np.nan])[codes]
        if (unseen := values == -1).any():
            is_binary = len(feature.categories) == 2
            notes.append(
                f"In {table.file}, {quoted(name)} has values that training never saw "
                f"({listing(texts[code] for code in np.unique(codes[unseen]))}) in "
                f"{counted(int(unseen.sum()), 'row')}. They were read as "
                f"{'missing' if is_binary else 'none of its categories'}."
            )
            values[unseen] = np.nan if is_binary else -1
    if len(feature.categories) in (0, 2):
        rows = np.flatnonzero(values)
        yield rows, np.zeros_like(rows), values[rows]
        return
    rows = np.flatnonzero(values >= 0)
    yield rows, values[rows].astype(int), np.ones(len(rows))
    missing, width = np.flatnonzero(np.isnan(values)), len(feature.categories)
    limits.CELLS.check(len(missing) * width, table.file)
    offsets = np.tile(np.arange(width), len(missing))
    yield np.repeat(missing, width), offsets, np.full(len(offsets), np.nan)


def _places(texts: tuple[str, ...], categories: tuple[str, ...]) -> list[int]:
    """Each text's place among the categories, or -1. "YES" is "yes", and "2.0" is "2"."""
    exact = {category: at for at, category in enumerate(categories)}
    loose = {_meaning(category): at for at, category in enumerate(categories)}
    folded = {same_category(category): at for at, category in enumerate(categories)}
    return [
        exact[text]
        if text in exact
        else folded.get(same_category(text), loose.get(_meaning(text), -1))
        for text in texts
    ]


def same_category(text: str) -> str:
    """What spellings share that differ only in letter case, outer spaces or Unicode form."""
    return unicodedata.normalize("NFKC", text).casefold().strip()


def _meaning(text: str) -> str:
    try:
        return number_text(float(text) if (said := truth(text)) is None else said)
    except ValueError:
        return loosely(text)


def _as_numbers(table: Table, name: str, codes: np.ndarray, texts: tuple[str, ...]) -> Floats:
    if problem := table.column(name).problem:
        raise DatasetError(f"{problem}.")
    numbers = np.full(len(texts) + 1, np.nan)
    for code in np.unique(codes[codes >= 0]):
        try:
            numbers[code] = float(_meaning(texts[code]))
        except ValueError:
            numbers[code] = np.inf
    if (wrong := np.abs(numbers[codes]) > _LARGEST).any():
        raise table.fault(name, wrong, "is not a number, as it was in training. Correct it.")
    return numbers[codes]


def _check_sizes(table: Table, ready: Matrix, positions: list[int]) -> None:
    stored = ready.data if table.is_sparse else ready
    if ((stored > _LARGEST) | (stored < -_LARGEST)).any():
        name = table.columns[positions[(abs(ready) > _LARGEST).nonzero()[1][0]]].name
        raise table.fault(
            name, np.abs(table.numbers(name)) > _LARGEST, "is too large. Write ? if it is unknown."
        )


def _sparse(
    file: str, ready: Matrix, targets: list[int], entries: Entries, shape: tuple[int, int]
) -> Matrix:
    from scipy.sparse import coo_matrix, csr_matrix

    ready = coo_matrix(ready)
    parts = [(ready.row, np.array(targets, dtype=np.int32)[ready.col], ready.data)]
    n_stored = ready.nnz
    for rows, columns, values in entries:
        n_stored += len(rows)
        limits.CELLS.check(n_stored, file)
        parts.append((rows.astype(np.int32), columns.astype(np.int32), values))
    rows, columns, values = map(np.concatenate, zip(*parts, strict=True))
    X = csr_matrix((values, (rows, columns)), shape=shape)
    X.eliminate_zeros()
    return X
