"""From files to a data set."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from mlcore.data.columns.inference import infer_schema
from mlcore.data.columns.label_choice import LabelChoice
from mlcore.data.columns.rows import Role, Rows, encode_rows
from mlcore.data.columns.schema import Schema
from mlcore.data.dataset import Dataset
from mlcore.data.errors import DatasetError, counted, listing
from mlcore.data.formats.bundle import Bundle, list_for, sort_files
from mlcore.data.formats.reading import read_table
from mlcore.data.formats.source import Source
from mlcore.data.formats.table import Table


def load_dataset(
    path: str | Path,
    labels: LabelChoice = None,
    *,
    test: str | Path | None = None,
    ignore: Sequence[str] = (),
    encoding: str | None = None,
) -> Dataset:
    """Read an ARFF, CSV, TSV or xlsx file, plain or packed. Bad input raises ``DatasetError``.

    Parameters
    ----------
    labels : the path of a Mulan XML list; n for the first n columns or -n for the last n; a list
        of column names; or the name of one column of tags. None looks beside the file for an XML
        list whose stem begins the file's name, then for MEKA's ``-C``.
    test : a test file. Its rows follow the first ``n_train``, and are encoded like them.
    ignore : names of columns to leave out.
    encoding : the text encoding, if the guess is wrong.
    """
    path = Path(path).expanduser()
    bundle = _bundle(path, encoding)
    if test is not None:
        bundle = replace(bundle, test=_single(Path(test).expanduser(), encoding))
    if labels is None and bundle.label_list is None:
        beside = [file.name for file in path.parent.glob("*.[xX][mM][lL]")]
        if name := list_for(path.name, beside):
            bundle = replace(bundle, label_list=Source.from_path(path.with_name(name)))
    return load_bundle(bundle, labels, [ignore] if isinstance(ignore, str) else ignore)


def load_bundle(bundle: Bundle, labels: LabelChoice, ignore: Sequence[str]) -> Dataset:
    table = read_table(bundle.data)
    notes = [*bundle.notes, *table.notes]
    schema = infer_schema(table, bundle.label_list if labels is None else labels, ignore, notes)
    data = _labelled_rows(bundle.name, table, schema, "training", notes)
    if bundle.test is not None:
        table = read_table(bundle.test)
        data = _paired(data, _labelled_rows(bundle.name, table, schema, "test", table.notes))
    positives = data.Y[: data.n_train].sum(axis=0)
    if never := [name for name, n in zip(data.label_names, positives, strict=True) if n == 0]:
        data.notes.append(f"No row of {bundle.data.name} has these labels: {listing(never)}.")
    return data


def load_rows(file: str | Path | Source, schema: Schema, *, encoding: str | None = None) -> Rows:
    """Read new rows, with or without labels, and encode them as the training rows were."""
    table = read_table(_single(file, encoding))
    rows = encode_rows(table, schema, "new")
    return replace(rows, notes=table.notes + rows.notes)


def _bundle(file: str | Path | Source, encoding: str | None) -> Bundle:
    source = file if isinstance(file, Source) else Source.from_path(Path(file))
    return sort_files([replace(source, encoding=encoding)])


def _single(file: str | Path | Source, encoding: str | None) -> Source:
    bundle = _bundle(file, encoding)
    if bundle.test is not None:
        raise DatasetError(f"The archive holds both {bundle.data.name} and a test file. Give one.")
    return bundle.data


def _labelled_rows(
    name: str, table: Table, schema: Schema, role: Role, notes: list[str]
) -> Dataset:
    rows = encode_rows(table, schema, role)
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
    )
    if rows.labelled.all():
        return data
    dropped = table.lines[~rows.labelled]
    data.notes.append(
        f"Left out {counted(len(dropped), 'row')} of {table.file} in which a label is unknown, "
        f"the first on line {dropped[0]}."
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
        identifiers={
            name: np.concatenate([values, test.identifiers.get(name, blank)])
            for name, values in train.identifiers.items()
        },
    )
