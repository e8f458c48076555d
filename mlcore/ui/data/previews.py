"""What an upload would give if it were read in some way. Nothing here is stored."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from typing import NamedTuple

import streamlit as st

from mlcore.data.assembly import bundle_sheet
from mlcore.data.errors import DatasetError, Question
from mlcore.data.formats.bundle import is_workbook
from mlcore.data.formats.workbook import sheet_names
from mlcore.data.labels.choice import propose_labels
from mlcore.data.options import ReadingOptions
from mlcore.data.sources.uploads import Upload, UploadStore
from mlcore.plots.markup import Markup
from mlcore.ui.data.first_rows import plain_rows, tagged_rows
from mlcore.ui.shell.server import visitor

# Each result is a few rows. An upload's id is known only to its owner.
_remembered = st.cache_resource(
    max_entries=64,
    show_spinner="Reading your rows…",
    hash_funcs={Upload: lambda upload: upload.id, ReadingOptions: repr},
)


class Table(NamedTuple):
    """A file's columns, its likely labels and its first rows; or else why it cannot be read."""

    names: Sequence[str] = ()
    proposal: Sequence[str] = ()
    rows: Markup = Markup()
    fault: str = ""


@_remembered
def table(upload: Upload, choices: ReadingOptions) -> Table:
    try:
        bundle = UploadStore().bundle(visitor(), replace(upload, choices=choices))
        sheet = bundle_sheet(bundle, choices)
    except DatasetError as error:
        return Table(fault=str(error))
    return Table(sheet.names, propose_labels(sheet), plain_rows(sheet.frame, sheet.origins))


@_remembered
def rows(upload: Upload, choices: ReadingOptions) -> tuple[Markup, str]:
    """The first rows with their tags; or else without them, and the reason.

    A question that is still to come is taken to get its first answer.
    """
    try:
        return tagged_rows(UploadStore().read(visitor(), upload, choices)), ""
    except DatasetError as error:
        if isinstance(error, Question) and error.choices:
            return rows(upload, replace(choices, **next(iter(error.choices.values()))))
        return table(upload, choices).rows, str(error)


@_remembered
def sheets(upload: Upload) -> list[str]:
    with suppress(DatasetError):
        file = UploadStore().bundle(visitor(), upload).data
        return sheet_names(file) if is_workbook(file) else []
    return []
