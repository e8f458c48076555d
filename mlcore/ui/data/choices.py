"""Asking how an upload is to be read, and letting the visitor overrule a guess."""

from dataclasses import replace

import streamlit as st

from mlcore.data.assembly import bundle_table
from mlcore.data.columns.label_choice import propose_labels
from mlcore.data.dataset import Dataset
from mlcore.data.errors import DatasetError, listing
from mlcore.data.options import ReadingOptions
from mlcore.data.sources.uploads import Upload, UploadStore
from mlcore.ui.data import uploading
from mlcore.ui.shell.elements import literal
from mlcore.ui.shell.glossary import explain
from mlcore.ui.shell.server import visitor

_GUESS = "Guess"
_ENCODINGS = [_GUESS, "utf-8", "utf-16", "cp1252", "cp1250", "cp1251", "gb18030", "shift_jis"]
_WAYS = ("By name", "The first columns", "The last columns")


def ask_about_waiting_upload() -> None:
    """Why the newest files did not load, and the choices that may mend it."""
    refusal, upload = st.session_state.get(uploading.REFUSAL), uploading.waiting_upload()
    if upload is None:
        if refusal:
            st.error(literal(refusal))
        return
    with st.container(border=True):
        if refusal:
            st.error(literal(refusal))
        _form(upload, [], refusal)
        st.button("Discard these files", on_click=uploading.delete, args=(upload,), type="tertiary")


def offer_changes(upload: Upload, data: Dataset) -> None:
    panel = st.expander(
        "Change how it is read, or delete it", key="data-changes", on_change="rerun"
    )
    if not panel.open:
        return
    with panel:
        _form(upload, data.schema.label_columns if data.schema else [], None)
        st.caption(
            f"Only this browser can open {literal(listing(upload.files))} on this server. Deleting "
            "the upload, or reading it another way, also clears its stored results."
        )
        st.button(
            "Delete this upload",
            on_click=uploading.delete,
            args=(upload,),
            icon=":material/delete:",
        )


def _form(upload: Upload, labels: list[str], said: str | None) -> None:
    """``said`` is an error that is on the page already."""
    above = st.container()
    saved = upload.choices.encoding or _GUESS
    options = list(dict.fromkeys([*_ENCODINGS, saved]))
    encoding = st.selectbox(
        "Text encoding",
        options,
        options.index(saved),
        accept_new_options=True,
        key=f"data-encoding-{upload.id}",
        help=explain("Text encoding"),
        width=220,
    )
    choices = replace(upload.choices, encoding=None if encoding == _GUESS else encoding)
    columns, proposal, fault = _columns(visitor(), upload.id, choices.encoding)
    if fault:
        if fault != said:
            above.error(literal(fault))
        return
    key = f"{upload.id}-{encoding}"
    with above:
        if not upload.usable:
            st.markdown(
                f"**Which columns of {literal(upload.name)} are the labels?** "
                + ("These look likely. " if proposal else "")
                + "You can also upload an XML label list now."
            )
        chosen = _label_columns(columns, [n for n in labels if n in columns] or proposal, key)
        ignore = st.multiselect(
            "Ignored columns",
            columns,
            [name for name in choices.ignore if name in columns],
            key=f"data-ignore-{key}",
            help=explain("Ignored columns"),
            placeholder="None",
            select_all=False,
        )
    if st.button("Use these labels", key=f"data-use-{key}", type="primary", disabled=not chosen):
        try:
            with st.spinner("Reading your files…", show_time=True):
                uploading.use(upload, replace(choices, labels=chosen, ignore=ignore))
        except DatasetError as error:
            st.error(literal(error))
        else:
            st.rerun()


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
def _columns(owner: str, upload_id: str, encoding: str | None) -> tuple[list[str], list[str], str]:
    """The column names and the likely labels, or else why the file cannot be read."""
    store = UploadStore()
    try:
        upload = replace(store.get(owner, upload_id), choices=ReadingOptions(encoding=encoding))
        table = bundle_table(store.bundle(owner, upload), upload.choices)
    except DatasetError as error:
        return [], [], str(error)
    return list(table.positions), propose_labels(table), ""
