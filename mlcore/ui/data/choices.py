"""The controls with which a visitor says how an upload is to be read."""

from dataclasses import replace
from typing import Any

import streamlit as st

from mlcore.data.dataset import Dataset
from mlcore.data.options import MEANINGS, ReadingOptions
from mlcore.data.sources.uploads import Upload
from mlcore.ui.data import first_rows, previews, uploading
from mlcore.ui.shell import page
from mlcore.ui.shell.elements import literal
from mlcore.ui.shell.glossary import explain
from mlcore.wording import listing

_GUESS, _EMPTY = "Guess", "(empty)"
_ENCODINGS = {
    e: e for e in ("utf-8", "utf-16", "cp1252", "cp1250", "cp1251", "gb18030", "shift_jis")
}
_SEPARATORS = {"Comma": ",", "Semicolon": ";", "Bar": "|", "Space": " ", "Slash": "/"}
_HEADERS = {"No header": False} | {f"Line {line}": line for line in range(1, 31)}
_VALUES = [_EMPTY, "1", "0", "-1", "?"]
_WAYS = ("By name", "The first columns", "The last columns")


def offer_changes(upload: Upload, data: Dataset) -> None:
    read = {name: data.reading.get(name) for name in ("encoding", "sheet")}
    said = [
        f"{name.title()}: {listing(value if isinstance(value, list) else [value])}. "
        for name, value in read.items()
        if isinstance(value, str | list)
    ]
    label = literal("".join(said)) + "Change the labels, or how the file is read"
    fold = page.details(label, key="data-changes")
    if fold:
        with fold:
            form(upload, upload.choices, list(data.schema.label_columns))


def form(upload: Upload, saved: ReadingOptions, labels: list[str], refusal: str = "") -> None:
    """The controls start from ``saved`` and ``labels``. A ``refusal`` is on the page already."""
    above = st.container()
    rest = st.container()
    if not upload.usable:
        rest = st.expander("How the file is read", expanded=bool(refusal), type="compact")
    with rest:
        choices = _notation(upload, saved)
    table = previews.table(upload, choices)
    if table.fault:
        if table.fault != refusal:
            above.error(literal(table.fault))
        return
    columns, key = (
        list(table.names),
        f"{upload.id}-{choices.encoding}-{choices.header}-{choices.sheet}",
    )
    known = [name for name in labels if name in columns]
    with above:
        chosen = _label_columns(columns, known or list(table.proposal), key)
    # A column that has just become a label, or is no longer there, loses its role.
    kept = set(columns) - (set(chosen) - set(known))
    ignore = [name for name in choices.ignore if name in kept]
    if not upload.usable:
        # Once it loads, the table of roles does this.
        ignore = rest.multiselect(
            "Ignored columns",
            columns,
            key=f"data-ignore-{key}",
            help=explain("Ignored columns"),
            placeholder="None",
            select_all=False,
        )
    # Labels that the file names itself keep their hierarchy and their names.
    is_same = chosen == known and (known or saved.labels is None)
    choices = replace(
        choices,
        labels=saved.labels if is_same else chosen,
        ignore=ignore,
        columns={name: role for name, role in choices.columns.items() if name in kept},
    )
    with above:
        rows, fault = previews.rows(upload, choices) if chosen else (table.rows, "")
        if not upload.usable or choices != saved:
            first_rows.show(rows, "preview")
        if fault not in ("", refusal):
            st.error(literal(fault))
    wording = "Read it this way" if upload.usable else "Use these labels"
    look: dict[str, Any] = {"type": "secondary" if upload.usable or refusal else "primary"}
    place = st if upload.usable or refusal else above
    if place.button(wording, key=f"data-use-{key}", disabled=not (chosen or is_same), **look):
        uploading.read_again(upload, choices)


def _notation(upload: Upload, saved: ReadingOptions) -> ReadingOptions:
    """With how the file is written as the controls have it."""
    values: dict[str, str] = {}
    sheets = {name: name for name in previews.sheets(upload)}
    with st.container(horizontal=True):
        sheet = saved.sheet
        if len(sheets) > 1:
            sheet = _or_guess("Sheet", sheets, sheet, upload.id, takes_new=False)
        encoding = _or_guess("Text encoding", _ENCODINGS, saved.encoding, upload.id)
        header = _or_guess("Header row", _HEADERS, saved.header, upload.id, takes_new=False)
        separator = _or_guess("Tag separator", _SEPARATORS, saved.tag_separator, upload.id)
    with st.container(horizontal=True):
        for meaning in MEANINGS:
            start = [text or _EMPTY for text, own in saved.label_values.items() if own == meaning]
            texts = st.multiselect(
                f"Label values that mean {meaning}",
                list(dict.fromkeys(start + _VALUES)),
                start,
                accept_new_options=True,
                select_all=False,
                placeholder=_GUESS,
                key=f"data-{meaning}-{upload.id}",
                help=explain("Label values"),
                width=290,
            )
            values |= {"" if text == _EMPTY else text: meaning for text in texts}
    return replace(
        saved,
        sheet=sheet,
        encoding=encoding,
        header=header,
        tag_separator=separator,
        label_values=values,
    )


def _or_guess(
    label: str, offer: dict[str, Any], saved: Any, key: str, *, takes_new: bool = True
) -> Any:
    """One of {wording: value}, what the visitor types, or None."""
    offer = {_GUESS: None} | offer
    if saved not in offer.values():
        offer[listing(saved) if isinstance(saved, list) else str(saved)] = saved
    chosen = st.selectbox(
        label,
        list(offer),
        list(offer.values()).index(saved),
        accept_new_options=takes_new,
        key=f"data-{label}-{key}",
        help=explain(label),
        width=220,
    )
    return offer.get(chosen or _GUESS, chosen)


def _label_columns(columns: list[str], start: list[str], key: str) -> list[str]:
    way = st.radio(
        "Choose labels", _WAYS, horizontal=True, key=f"data-way-{key}", label_visibility="collapsed"
    )
    if way == _WAYS[0]:
        help_text = explain("Label columns")
        return st.multiselect(
            "Label columns", columns, start, key=f"data-labels-{key}", help=help_text, wrap=True
        )
    most = max(1, len(columns) - 1)
    count = st.number_input(
        "How many",
        1,
        most,
        min(len(start) or 2, most),
        key=f"data-count-{key}",
        width=220,
        help=explain("Label columns"),
    )
    chosen = columns[:count] if way == _WAYS[1] else columns[-count:]
    st.caption(literal(listing(chosen)))
    return chosen
