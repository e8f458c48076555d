"""From a training table, and perhaps a test table, to a data set."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np

from mlcore.data.columns.inference import infer_schema
from mlcore.data.columns.label_choice import has_labels, match_names
from mlcore.data.columns.label_joins import with_label_file
from mlcore.data.columns.labels import conformed, hints_for, label_schema
from mlcore.data.columns.rows import Rows, encode_rows
from mlcore.data.columns.schema import Schema
from mlcore.data.dataset import Dataset
from mlcore.data.errors import DatasetError, counted, listing
from mlcore.data.formats.bundle import Bundle, is_label_list
from mlcore.data.formats.reading import read_table
from mlcore.data.formats.source import Source
from mlcore.data.formats.table import Hints, Table
from mlcore.data.options import ReadingOptions, names_a_file

# Tables are read in turn, so that the text of two is never in memory together.
Reader = Callable[[Hints], Table]


def load_bundle(bundle: Bundle, options: ReadingOptions, test: Reader | None = None) -> Dataset:
    """``test`` takes the place of the bundle's own test file."""
    name = bundle.name if test is None else replace(bundle, test=bundle.data).name
    if test is None and bundle.test is not None:
        test = partial(read_table, bundle.test)
    if options.labels is None:
        options = replace(options, labels=bundle.label_list)
    data = assemble(name, partial(read_table, bundle.data), test, options, bundle)
    data.notes[:0] = bundle.notes
    return data


def bundle_table(bundle: Bundle, options: ReadingOptions) -> Table:
    """The training rows with every column that could be chosen as a label or given a role."""
    options = replace(options, labels=None)
    return _training_table(partial(read_table, bundle.data), options, bundle)[0]


def labelled_tables(bundle: Bundle, options: ReadingOptions, schema: Schema) -> list[Table]:
    """The training table and any test table, from which ``load_bundle`` made this schema's set."""
    table, options, apart, _ = _training_table(partial(read_table, bundle.data), options, bundle)
    test: Reader | None = partial(read_table, bundle.test) if bundle.test else None
    if test is None and (part := table.test):
        test = lambda _: part  # noqa: E731
    tests = [_test_table(test, schema, options, apart, bundle.test_label_file)] if test else []
    return [conformed(table, schema), *tests]


def _training_table(
    read: Reader, options: ReadingOptions, bundle: Bundle | None
) -> tuple[Table, ReadingOptions, Source | None, list[str]]:
    """The table, the options that are left to apply, any second file, and the columns it gave."""
    choice = options.labels
    said = [choice] if isinstance(choice, str) else choice if isinstance(choice, list) else []
    table = read(Hints(options.header, (*said, *options.ignore, *options.columns)))
    apart = None
    if isinstance(choice, Path) or (names_a_file(choice) and choice not in table.positions):
        if not is_label_list(str(choice)):
            apart = replace(Source.from_path(Path(str(choice))), encoding=options.encoding)
            options = replace(options, labels=None)
    elif bundle and not has_labels(table, choice):
        apart = bundle.label_file
        # With a line for each row, labels.txt holds the labels themselves.
        if not apart and (listed := bundle.label_names):
            apart = listed if sum(1 for _ in listed.lines()) == table.n_rows else None
    if bundle and bundle.label_file and apart is not bundle.label_file:
        table.notes.append(f"{bundle.label_file.name} was not needed.")
    whole = with_label_file(table, apart) if apart else table
    return whole, options, apart, [name for name in whole.positions if name not in table.positions]


def _test_table(
    read: Reader, schema: Schema, options: ReadingOptions, apart: Source | None, own: Source | None
) -> Table:
    """``apart`` is the training rows' file of labels, and ``own`` is the test rows'."""
    # Lines above a header seldom recur, so the header's line is not passed on.
    table = read(hints_for(schema, False if options.header is False else None))
    own = own if apart else None
    if options.test_labels:
        own = replace(Source.from_path(options.test_labels), encoding=options.encoding)
    if own:
        table = with_label_file(table, own)
    elif apart and not match_names(table, schema.label_columns):
        table = with_label_file(table, apart, is_training=True)
    return conformed(table, schema)


def assemble(
    name: str,
    train: Reader,
    test: Reader | None,
    options: ReadingOptions,
    bundle: Bundle | None = None,
) -> Dataset:
    """``bundle`` has the other files that came with the training rows."""
    table, options, apart, joined = _training_table(train, options, bundle)
    if test is None and (part := table.test):
        test = lambda _: part  # noqa: E731
    if test is None and options.test_labels:
        raise DatasetError("test_labels needs test, the rows that these labels belong to.")
    said: list[str] = []
    beside = bundle.label_names if bundle and bundle.label_names is not apart else None
    labels = label_schema(table, options, said, beside)
    table = conformed(table, labels)
    file, notes = table.file, table.notes + said
    schema = infer_schema(table, labels, options.ignore, notes, options.columns, joined)
    data = _labelled_rows(name, table, schema, encode_rows(table, schema, "training"), notes)
    if test is not None:
        del table
        table = _test_table(
            test, schema, options, apart, bundle.test_label_file if bundle else None
        )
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
    at = {label: place for place, label in enumerate(data.label_names)}
    if orphans := [c for c, p in data.hierarchy if (data.Y[:, at[c]] > data.Y[:, at[p]]).any()]:
        data.notes.append(f"Some rows have these labels without their parent: {listing(orphans)}.")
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
