"""Asking how an upload is to be read, and letting the visitor overrule a guess."""

from dataclasses import replace
from typing import Any

import streamlit as st

from mlcore.data.assembly import bundle_table
from mlcore.data.columns.label_choice import propose_labels
from mlcore.data.dataset import Dataset
from mlcore.data.errors import DatasetError, listing
from mlcore.data.options import MEANINGS, ReadingOptions
from mlcore.data.sources.uploads import Upload, UploadStore
from mlcore.ui.data import uploading
from mlcore.ui.shell import page, sources
from mlcore.ui.shell.elements import literal
from mlcore.ui.shell.glossary import explain
from mlcore.ui.shell.server import visitor

_GUESS, _EMPTY = "Guess", "(empty)"
_ENCODINGS = {
    e: e for e in ("utf-8", "utf-16", "cp1252", "cp1250", "cp1251", "gb18030", "shift_jis")
}
_SEPARATORS = {"Comma": ",", "Semicolon": ";", "Bar": "|", "Space": " ", "Slash": "/"}
_HEADERS = {"No header": False} | {f"Line {line}": line for line in range(1, 31)}
_VALUES = [_EMPTY, "1", "0", "-1", "?"]
_WAYS = ("By name", "The first columns", "The last columns")


def ask_about(upload: Upload) -> None:
    """The whole page, for files that have not loaded: why not, and the choices that may mend it."""
    refusal, name = st.session_state.get(uploading.REFUSAL), sources.title(upload)
    if refusal:
        page.question(f"What stops {name} from loading?")
        page.answer(
            "Upload the mended file, or say how it is to be read.",
            "Files that came with it are kept.",
        )
    else:
        page.question(f"Which columns of {name} are the labels?")
        page.answer(
            "Choose one column of tags, or a yes/no column for each label.",
            "If the labels are in a file of their own, or in an XML list, upload that instead.",
        )
    page.next_page(None)
    uploading.show_news()
    with st.container(horizontal=True):
        uploading.upload_button("Upload a file", is_main=bool(refusal))
        st.button("Discard these files", on_click=uploading.delete, args=(upload,))
    _form(upload, [], refusal)


def offer_changes(upload: Upload, data: Dataset) -> None:
    if fold := page.details("Change the labels, or how the file is read", key="data-changes"):
        with fold:
            _form(upload, data.schema.label_columns if data.schema else [], None)
    uploading.delete_button(upload)


def _form(upload: Upload, labels: list[str], said: str | None) -> None:
    """``said`` is an error that is on the page already."""
    above = st.container()
    rest = (
        st.container()
        if upload.usable
        else st.expander("How the file is read", expanded=bool(said), type="compact")
    )
    with rest:
        choices = _notation(upload)
    columns, proposal, fault = _columns(visitor(), upload.id, choices.encoding, choices.header)
    if fault:
        if fault != said:
            above.error(literal(fault))
        return
    key = f"{upload.id}-{choices.encoding}-{choices.header}"
    known = [name for name in labels if name in columns]
    with above:
        chosen = _label_columns(columns, known or proposal, key)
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
    is_same = chosen == known and (known or upload.choices.labels is None)
    choices = replace(
        choices,
        labels=upload.choices.labels if is_same else chosen,
        ignore=ignore,
        columns={name: role for name, role in choices.columns.items() if name in kept},
    )
    wording = "Read it this way" if upload.usable else "Use these labels"
    if st.button(wording, key=f"data-use-{key}", type="primary", disabled=not (chosen or is_same)):
        uploading.read_again(upload, choices)


def _notation(upload: Upload) -> ReadingOptions:
    """The upload's choices, with how its file is written as the controls have it."""
    saved = upload.choices
    values: dict[str, str] = {}
    with st.container(horizontal=True):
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
        saved, encoding=encoding, header=header, tag_separator=separator, label_values=values
    )


def _or_guess(
    label: str, offer: dict[str, Any], saved: Any, key: str, *, takes_new: bool = True
) -> Any:
    """One of {wording: value}, what the visitor types, or None."""
    offer = {_GUESS: None} | offer
    if saved not in offer.values():
        offer[str(saved)] = saved
    chosen = st.selectbox(
        label,
        list(offer),
        list(offer.values()).index(saved),
        accept_new_options=takes_new,
        key=f"data-{label}-{key}",
        help=explain(label),
        width=290,
    )
    return offer.get(chosen or _GUESS, chosen)


def _label_columns(columns: list[str], start: list[str], key: str) -> list[str]:
    way = st.radio(
        "Choose labels",
        _WAYS,
        horizontal=True,
        key=f"data-way-{key}",
        help=explain("Choose labels"),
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


@st.cache_data(max_entries=32, show_spinner="Looking at the columns…")
def _columns(
    owner: str, upload_id: str, encoding: str | None, header: bool | int | None
) -> tuple[list[str], list[str], str]:
    """The column names and the likely labels, or else why the file cannot be read."""
    store, choices = UploadStore(), ReadingOptions(encoding=encoding, header=header)
    try:
        upload = replace(store.get(owner, upload_id), choices=choices)
        table = bundle_table(store.bundle(owner, upload), choices)
    except DatasetError as error:
        return [], [], str(error)
    return list(table.positions), propose_labels(table), ""
