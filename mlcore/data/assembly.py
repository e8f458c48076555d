"""From a set's files or DataFrames to one sheet with its labels, and so to a data set."""

import json
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import TypeAlias

import numpy as np
import pandas as pd

from mlcore.data.building import build_dataset, input_names, located
from mlcore.data.columns.cells import match_names
from mlcore.data.columns.column import Column
from mlcore.data.columns.encoding import encode
from mlcore.data.columns.schema import Schema
from mlcore.data.dataset import Dataset
from mlcore.data.errors import Caution, DatasetError
from mlcore.data.formats.bundle import Bundle, is_label_list
from mlcore.data.formats.reading import read_sheet
from mlcore.data.formats.sheet import Hints, Sheet, from_frame, named_block, numbered_names, stacked
from mlcore.data.formats.source import Source
from mlcore.data.labels.choice import has_labels
from mlcore.data.labels.reading import LineLabels, read_labels, training_labels
from mlcore.data.labels.second_file import with_label_file
from mlcore.data.options import ROLES, ROLES_COMMENT, ReadingOptions, names_a_file
from mlcore.wording import counted

Table: TypeAlias = Source | pd.DataFrame


def load_bundle(bundle: Bundle, given: ReadingOptions) -> Dataset:
    """The data set of these files. A DataFrame may stand for the training or the test file."""
    options = replace(given, labels=bundle.label_list) if given.labels is None else given
    sheet, options, apart = _training_sheet(bundle, options)
    roles = _given_roles(bundle, sheet, options)
    beside = None if bundle.label_names is apart else bundle.label_names
    labels = training_labels(sheet, options, roles, beside)
    sheet, n_train = conformed(sheet, labels.schema), None
    if not labels.schema.has_tags:
        labels = replace(labels, schema=replace(labels.schema, label_columns=labels.schema.labels))

    test = _test_sheet(bundle, sheet, labels.schema, options, apart)
    encodings = {own.reading.get("encoding") for own in (sheet, test) if own}
    encodings |= {own.text_encoding.removesuffix("-sig") for own in (apart, beside) if own}
    reading, names = given.given() | sheet.reading, sorted(filter(None, encodings))
    if names:
        reading["encoding"] = names if len(names) > 1 else names[0]
    test_labels = test and read_labels(test, labels.schema, roles)
    if test and not test_labels:
        input_names(test.names, [Column(n, "text") for n in labels.schema.label_columns], test.file)
    if test and test_labels and test_labels.Y.max() >= 0:
        n_train = len(labels.rows)
        sheet, labels = _paired(sheet, labels, test, test_labels)
    sheet.notes[:0] = bundle.notes
    data = build_dataset(sheet, labels, roles, n_train, simple=bool(options.simple_columns))
    if test and n_train:
        input_names(test.names, data.columns, test.file)
    elif test:
        data.notes.append(
            Caution(
                f"No row of {test.file} has known labels, so it cannot be a test set and was left "
                f"out: any score comes from {sheet.file} alone. To label its rows, give it as new "
                "rows on the Model page, to mlcore predict or to a model's predict."
            )
        )
    name = bundle.name if isinstance(bundle.data, Source) else "DataFrame"
    return replace(data, name=name, reading=reading)


def bundle_sheet(bundle: Bundle, options: ReadingOptions) -> Sheet:
    """The training rows with every column that could be chosen as a label or given a role."""
    return _training_sheet(bundle, replace(options, labels=None))[0]


def read_table(table: Table, hints: Hints, frame_name: str = "the DataFrame") -> Sheet:
    return read_sheet(table, hints) if isinstance(table, Source) else from_frame(table, frame_name)


def hints_for(schema: Schema, inputs: Sequence[str], others: Sequence[str] = ()) -> Hints:
    """For reading a test file or new rows, which must have the ``inputs``."""
    return Hints(
        skip_rules=schema.skip_rules,
        names=(*inputs, *others, *schema.label_columns),
        inputs=tuple(inputs),
        unnamed_columns=schema.unnamed_columns,
        separator=schema.separator,
    )


def conformed(sheet: Sheet, schema: Schema, hints: Hints | None = None) -> Sheet:
    """Under the training data's names, if the file spells them otherwise or only numbers them."""
    inputs, width = hints.inputs if hints else (), schema.unnamed_columns
    labels = schema.label_columns if schema.has_tags else schema.codes or schema.labels
    if inputs and width and sheet.is_unnamed and sheet.names[0] == "column 1":
        noun = "feature" if inputs[0].startswith("feature ") else "column"
        apart = [name for name in labels if not name.startswith(f"{noun} ")]
        whole = [*numbered_names(width - len(apart), noun), *apart]
        unlabelled = [name for name in whole if name not in labels]
        layouts = ([name for name in whole if name in inputs], unlabelled, whole)
        names = {len(layout): layout for layout in layouts}.get(len(sheet.names))
        if names is None:
            raise DatasetError(
                f"{sheet.file} has {counted(len(sheet.names), 'column')} and no header. Give it "
                f"the {width:,} of the training data, or the {len(unlabelled):,} without labels."
            )
        sheet = sheet.renamed(dict(zip(sheet.names, names, strict=True)))
    spellings = match_names(sheet.names, hints.names if hints else ())
    renames = {own: name for name, own in spellings.items() if own != name}
    if not schema.has_tags:
        renames |= dict(zip(schema.codes, schema.labels, strict=False))
    return sheet.renamed(renames) if renames else sheet


def _training_sheet(
    bundle: Bundle, options: ReadingOptions
) -> tuple[Sheet, ReadingOptions, Source | None]:
    """The sheet, the options that are left to apply, and any second file that had its labels."""
    choice, apart = options.labels, None
    names = (*options.label_columns, *options.ignore, *options.columns)
    sheet = read_table(bundle.data, Hints(options.header, options.sheet, options.skip_rules, names))
    if isinstance(choice, Path) or (names_a_file(choice) and choice not in sheet.names):
        file = replace(Source.from_path(Path(str(choice))), encoding=options.encoding)
        apart = None if is_label_list(file.name) else file
        options = replace(options, labels=None if apart else file)
    elif not has_labels(sheet, choice):
        # With a line for each row, labels.txt holds the labels themselves.
        n_lines = bundle.label_names and sum(1 for _ in bundle.label_names.lines())
        apart = bundle.label_file or (bundle.label_names if n_lines == sheet.n_rows else None)
    if bundle.label_file and apart is not bundle.label_file:
        sheet.notes.append(f"{bundle.label_file.name} was not needed.")
    return with_label_file(sheet, apart) if apart else sheet, options, apart


def _given_roles(bundle: Bundle, sheet: Sheet, options: ReadingOptions) -> dict[str, str]:
    """The user's roles, over those in the comment that begins an exported file."""
    sheet.find(options.columns, "The columns with a role include")
    spellings = match_names(sheet.names, options.columns)
    roles = {own: options.columns[name] for name, own in spellings.items()}
    roles |= dict.fromkeys(sheet.find(options.ignore, "The columns to ignore include"), "ignore")
    free = set(sheet.names).difference(options.label_columns)
    allowed = set(ROLES) - {"group", "time"}.intersection(roles.values())
    line = bundle.data.head(2**20).partition(b"\n")[0] if isinstance(bundle.data, Source) else b""
    if line.startswith(ROLES_COMMENT.encode()):
        # Another program may begin a comment in the same way.
        with suppress(ValueError, TypeError, RecursionError):
            saved = dict(json.loads(line[len(ROLES_COMMENT) :]))
            return {n: role for n, role in saved.items() if n in free and role in allowed} | roles
    return roles


def _test_sheet(
    bundle: Bundle, train: Sheet, schema: Schema, options: ReadingOptions, apart: Source | None
) -> Sheet | None:
    """Under the training sheet's names. ``apart`` is the training rows' file of labels."""
    others = {*schema.label_columns, *train.aside}
    hints = replace(
        hints_for(schema, [name for name in train.names if name not in others], list(train.aside)),
        # Lines above a header seldom recur, and neither do the names of sheets.
        header=False if options.header is False else None,
        sheet=options.sheet if isinstance(options.sheet, int) else None,
    )
    sheet = (
        train.test if bundle.test is None else read_table(bundle.test, hints, "the test DataFrame")
    )
    if sheet is None:
        if options.test_labels:
            raise DatasetError("test_labels needs test, the rows that these labels belong to.")
        return None
    own = bundle.test_label_file if apart else None
    if options.test_labels:
        own = replace(Source.from_path(options.test_labels), encoding=options.encoding)
    if own:
        sheet = with_label_file(sheet, own)
    elif apart and not match_names(sheet.names, [*schema.label_columns, *schema.codes]):
        sheet = with_label_file(sheet, apart, is_borrowed=True)
    return conformed(sheet, schema, hints)


def _paired(
    train: Sheet, first: LineLabels, test: Sheet, second: LineLabels
) -> tuple[Sheet, LineLabels]:
    """One sheet of both. No training row has the tags that only the test rows have."""
    shared = train.frame.columns.intersection(test.names)
    frame = pd.DataFrame({name: test.column(name) for name in shared}, test.frame.index)
    block = None
    if train.block:
        numbers = [Column(name, "number") for name in train.block.places]
        input_names(test.names, numbers, test.file)
        with located(test):
            matrix = encode(test.column, numbers, test.n_rows, True, test.block)
        block = named_block(matrix, train.block.places)
    # Those tags are a no, or unknown in a row of which nothing is known.
    lacking = first.Y.max(axis=1, keepdims=True).clip(max=0)
    n_more = second.Y.shape[1] - first.Y.shape[1]
    Y = np.block([[first.Y, lacking.repeat(n_more, axis=1)], [second.Y]])
    rows = np.concatenate([first.rows, train.n_rows + second.rows])
    both = stacked([train, replace(test, frame=frame, block=block)])
    return both, LineLabels(Y, rows, second.schema)
