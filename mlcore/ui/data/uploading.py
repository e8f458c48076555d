"""Taking in a visitor's files, and selecting the data set that they make."""

from contextlib import suppress
from dataclasses import replace

import streamlit as st

from mlcore.data import limits
from mlcore.data.columns.label_choice import LabelsNeeded
from mlcore.data.dataset import Dataset
from mlcore.data.errors import DatasetError, listing
from mlcore.data.formats.bundle import completes, is_label_list, list_for
from mlcore.data.options import ReadingOptions
from mlcore.data.roles import better_roles, grouped_by
from mlcore.data.sources.uploads import Upload, UploadStore
from mlcore.evaluation.leaks import find_leaks
from mlcore.evaluation.splits import Protocol
from mlcore.ui.shell import address, page, sources, state
from mlcore.ui.shell.elements import literal
from mlcore.ui.shell.server import visitor

# In the session: why the newest files were refused, and what was just deleted.
REFUSAL, _DELETED = "data-refusal", "data-deleted"
_ROUND = "data-uploader-round"


def upload_button(label: str = "Upload your data", *, is_main: bool = True) -> None:
    turn = st.session_state.get(_ROUND, 0)
    fold = st.popover(
        label,
        icon=":material/upload:",
        type="primary" if is_main else "secondary",
        key=f"bring-{turn}",
        on_change="rerun",
    )
    with fold:
        _uploader(turn)


def _uploader(turn: int) -> None:
    files = st.file_uploader(
        "A table with a row for each example, and its labels",
        accept_multiple_files=True,
        max_upload_size=limits.UPLOAD.most,
        key=f"data-uploader-{turn}",
    )
    st.caption(
        "CSV, Excel, ARFF, JSON, Parquet, LIBSVM, fastText, MATLAB or NumPy, plain or zipped.  \n"
        "A test file, or a second file with the labels, may come with it or after it."
    )
    if not files:
        return
    names = [file.name for file in files]
    joining = _completed_by(names)
    if joining is None and all(map(is_label_list, names)):
        st.info("That is a label list. Now add its data file.")
        return
    st.session_state.pop(REFUSAL, None)
    with st.spinner("Reading your files…", show_time=True):
        _take([(file.name, file.getvalue()) for file in files], joining)
    # New keys shut the uploader, and empty it for the next data set.
    st.session_state[_ROUND] = turn + 1
    st.rerun()


def show_news() -> None:
    if refusal := st.session_state.get(REFUSAL):
        st.error(literal(refusal))
    if deleted := st.session_state.pop(_DELETED, None):
        st.success(literal(deleted))


def current_upload() -> Upload | None:
    name = state.current_source()
    if not name.startswith(sources.UPLOAD):
        return None
    return UploadStore().get(visitor(), name.removeprefix(sources.UPLOAD))


def waiting_upload() -> Upload | None:
    """The upload that has not loaded yet, if there is one."""
    uploads = UploadStore().list(visitor(), unfinished=True)
    return next((upload for upload in reversed(uploads) if not upload.usable), None)


def read_again(upload: Upload, choices: ReadingOptions) -> None:
    """Show the upload as read in this way, or else say why it cannot be."""
    try:
        with st.spinner("Reading your files…", show_time=True):
            _use(upload, choices, is_new=not upload.usable)
    except DatasetError as error:
        st.error(literal(error))
    else:
        page.scroll_to()
        st.rerun()


def _use(upload: Upload, choices: ReadingOptions, *, is_new: bool) -> None:
    """Make it every page's data set. Only a new one gets better roles: they change the numbers."""
    store = UploadStore()
    before, data = _readings(upload), store.choose(visitor(), upload.id, choices)
    if is_new and (roles := better_roles(data)):
        # Roles that do not load stay suggestions.
        with suppress(DatasetError):
            store.choose(visitor(), upload.id, replace(choices, columns=roles | choices.columns))
        address.write({"view": "columns"})
    # Deleting the upload could not find the results of an earlier way of reading it.
    if before and before[0].fingerprint != data.fingerprint:
        _clear_results(before)
    st.session_state.pop(REFUSAL, None)
    address.write({"data": sources.UPLOAD + upload.id})


def delete_button(upload: Upload) -> None:
    with st.popover("Delete this upload", icon=":material/delete:", key=f"data-delete-{upload.id}"):
        files = literal(listing(upload.files))
        st.markdown(
            f"Delete {files} from this server, with the stored results? It cannot be undone."
        )
        st.button("Yes, delete", on_click=delete, args=(upload,), type="primary")


def delete(upload: Upload) -> None:
    _remove(upload)
    st.session_state.pop(REFUSAL, None)
    results = ", with the stored results" * upload.usable
    st.session_state[_DELETED] = f"Deleted {listing(upload.files) or 'the upload'}{results}."
    sources.note_deleted(sources.UPLOAD + upload.id)
    if address.read("data") == sources.UPLOAD + upload.id:
        address.write({"data": None, "view": None})
    page.scroll_to()


def _remove(upload: Upload) -> None:
    _clear_results(_readings(upload))
    UploadStore().delete(visitor(), upload.id)


def _readings(upload: Upload) -> list[Dataset]:
    """The data set that an upload gives now, and the sample of its rows if one is in use."""
    name = sources.UPLOAD + upload.id
    try:
        return [sources.load(name, size) for size in (0, state.current_sample()) if upload.usable]
    except DatasetError:
        return []


def _clear_results(readings: list[Dataset]) -> None:
    """Also those of the leak check, which scores copies that are grouped by a column."""
    for data in readings:
        state.result_store().clear(data)
        by_row = Protocol("folds", 2, split_by="row").splits(data, 0) if data.n_rows > 1 else []
        for leak in find_leaks(data, by_row):
            if leak.kind == "clusters" and leak.column:
                state.result_store().clear(grouped_by(data, leak.column))


def _completed_by(names: list[str]) -> Upload | None:
    """Files may come one at a time. These may belong to the waiting or the current upload."""
    waiting = waiting_upload()
    if (
        waiting
        and waiting.files
        and (completes(names, waiting.files) or UploadStore().mends(visitor(), waiting, names))
    ):
        return waiting
    current = current_upload()
    if current is None or not completes(names, current.files):
        return None
    is_anothers_list = all(map(is_label_list, names)) and not list_for(current.name, names)
    return None if is_anothers_list else current


def _take(files: list[tuple[str, bytes]], joining: Upload | None) -> None:
    store, waiting = UploadStore(), waiting_upload()
    try:
        upload = store.save(visitor(), files, joining)
        if waiting and waiting.files:
            store.delete(visitor(), waiting.id)
        choices, names = joining.choices if joining else ReadingOptions(), dict(files)
        apart = store.bundle(visitor(), upload).label_file if joining else None
        if any(map(is_label_list, names)) or (apart and apart.name in names):
            choices = replace(choices, labels=None)
        _use(upload, choices, is_new=not (joining and joining.usable))
        if joining:
            _remove(joining)
    except LabelsNeeded:
        pass  # The page asks.
    except DatasetError as error:
        st.session_state[REFUSAL] = str(error)
