"""From a training table, and perhaps a test table, to a data set."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

import numpy as np

from mlcore.data.columns.inference import infer_schema
from mlcore.data.columns.labels import label_schema
from mlcore.data.columns.rows import Rows, encode_rows
from mlcore.data.columns.schema import Schema
from mlcore.data.dataset import Dataset
from mlcore.data.errors import DatasetError, counted, listing
from mlcore.data.formats.bundle import Bundle
from mlcore.data.formats.reading import read_table
from mlcore.data.formats.table import Table
from mlcore.data.options import ReadingOptions

# Tables are read in turn, so that the text of two is never in memory together.
Reader = Callable[[], Table]


def load_bundle(bundle: Bundle, options: ReadingOptions, test: Reader | None = None) -> Dataset:
    """``test`` takes the place of the bundle's own test file."""
    name = bundle.name if test is None else replace(bundle, test=bundle.data).name
    if test is None and bundle.test is not None:
        test = partial(read_table, bundle.test)
    if options.labels is None:
        options = replace(options, labels=bundle.label_list)
    data = assemble(name, partial(read_table, bundle.data), test, options)
    data.notes[:0] = bundle.notes
    return data


def assemble(name: str, train: Reader, test: Reader | None, options: ReadingOptions) -> Dataset:
    table = train()
    file, notes = table.file, list(table.notes)
    labels = label_schema(table, options, notes)
    schema = infer_schema(table, labels, options.ignore, notes, columns=options.columns)
    data = _labelled_rows(name, table, schema, encode_rows(table, schema, "training"), notes)
    if test is not None:
        del table
        table = test()
        rows = encode_rows(table, schema, "test")
        if rows.labelled.any():
            data = _paired(data, _labelled_rows(name, table, schema, rows, table.notes))
        else:
            data.notes.append(
                f"No row of {table.file} has known labels, so it cannot be a test set and was left "
                f"out: any score comes from {file} alone. To label its rows, give it as new rows "
                "on the Predict page, to mlcore predict or to a model's predict."
            )
    positives = data.Y[: data.n_train].sum(axis=0)
    if never := [name for name, n in zip(data.label_names, positives, strict=True) if n == 0]:
        data.notes.append(f"No row of {file} has these labels: {listing(never)}.")
    return data


def _labelled_rows(
    name: str, table: Table, schema: Schema, rows: Rows, notes: list[str]
) -> Dataset:
    if rows.Y is None or not rows.labelled.any():
        raise DatasetError(
            f"No row of {table.file} has a value for every label. Fill in the labels with 0 or 1, "
            "or choose other label columns."
        )
    data = Dataset(
        name,
        rows.X,
        rows.Y,
        schema.feature_names,
        list(schema.labels),
        [*notes, *rows.notes],
        schema=schema,
        identifiers=rows.identifiers,
        columns=rows.columns,
    )
    if rows.labelled.all():
        return data
    unknown = ~rows.labelled
    data.notes.append(
        f"Left out {counted(unknown.sum(), 'row')} of {table.file} in which a label is unknown, "
        f"the first on {table.place(unknown)}."
    )
    return data.take(np.flatnonzero(rows.labelled))


def _paired(train: Dataset, test: Dataset) -> Dataset:
    if isinstance(train.X, np.ndarray):
        X = np.vstack([train.X, test.X])
    else:
        from scipy.sparse import vstack

        X = vstack([train.X, test.X], format="csr")
    blank = np.full(test.n_rows, "", dtype=object)
    return replace(
        train,
        X=X,
        Y=np.vstack([train.Y, test.Y]),
        n_train=train.n_rows,
        notes=train.notes + test.notes,
        columns=train.columns.followed_by(test.columns, test.n_rows),
        identifiers={
            name: np.concatenate([values, test.identifiers.get(name, blank)])
            for name, values in train.identifiers.items()
        },
    )
