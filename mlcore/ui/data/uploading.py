"""Taking in a visitor's files, and selecting the data set that they make."""

from dataclasses import replace

import streamlit as st

from mlcore.data import limits
from mlcore.data.columns.label_choice import LabelsNeeded
from mlcore.data.dataset import Dataset
from mlcore.data.errors import DatasetError
from mlcore.data.formats.bundle import completes, is_label_list, list_for
from mlcore.data.options import ReadingOptions
from mlcore.data.sources.uploads import Upload, UploadStore
from mlcore.ui.shell import address, sources, state
from mlcore.ui.shell.server import visitor

# In the session: why the newest files were refused.
REFUSAL = "data-refusal"
_ROUND = "data-uploader-round"


def uploader() -> None:
    files = st.file_uploader(
        "Upload ARFF with its XML label list, a train and test pair, CSV, xlsx, JSON, Parquet, "
        "LIBSVM, fastText, MATLAB, NumPy or a zip",
        accept_multiple_files=True,
        max_upload_size=limits.UPLOAD.most,
        key=f"data-uploader-{st.session_state.get(_ROUND, 0)}",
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
    # A new key empties the uploader for the next data set.
    st.session_state[_ROUND] = st.session_state.get(_ROUND, 0) + 1
    st.rerun()


def current_upload() -> Upload | None:
    name = state.current_source()
    if not name.startswith(sources.UPLOAD):
        return None
    return UploadStore().get(visitor(), name.removeprefix(sources.UPLOAD))


def waiting_upload() -> Upload | None:
    """The upload that has not loaded yet, if there is one."""
    uploads = UploadStore().list(visitor(), unfinished=True)
    return next((upload for upload in reversed(uploads) if not upload.usable), None)


def use(upload: Upload, choices: ReadingOptions) -> None:
    """Read an upload in this way and, if that works, make it every page's data set."""
    before, data = _readings(upload), UploadStore().choose(visitor(), upload.id, choices)
    # Deleting the upload could not find the results of an earlier way of reading it.
    if before and before[0].fingerprint != data.fingerprint:
        _clear_results(before)
    st.session_state.pop(REFUSAL, None)
    address.write({"data": sources.UPLOAD + upload.id})


def delete(upload: Upload) -> None:
    _remove(upload)
    st.session_state.pop(REFUSAL, None)
    if address.read("data") == sources.UPLOAD + upload.id:
        address.write({"data": None})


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
    for data in readings:
        state.result_store().clear(data)


def _completed_by(names: list[str]) -> Upload | None:
    """Files may come one at a time. These may belong to the waiting or the current upload."""
    if (waiting := waiting_upload()) and waiting.files and completes(names, waiting.files):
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
        has_list = any(is_label_list(name) for name, _ in files)
        choices = joining.choices if joining else ReadingOptions()
        use(upload, replace(choices, labels=None) if has_list else choices)
        if joining:
            _remove(joining)
    except LabelsNeeded:
        pass  # The page asks.
    except DatasetError as error:
        st.session_state[REFUSAL] = str(error)
