"""Taking in a visitor's files, and deleting them with all that was made from them."""

import gc
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any

import pyarrow
import streamlit as st

from mlcore.data import limits
from mlcore.data.errors import DatasetError, Question
from mlcore.data.formats.bundle import completes, is_label_list, list_for
from mlcore.data.formats.source import stem
from mlcore.data.labels.choice import LabelsNeeded
from mlcore.data.options import ReadingOptions
from mlcore.data.sources.decisions import Decisions
from mlcore.data.sources.made import Brought, Made
from mlcore.data.sources.uploads import Upload, UploadStore
from mlcore.features.sentences import forget_vectors
from mlcore.methods.boosting.staged import remembered_grouper
from mlcore.ui.shell import address, background, page, sources, state
from mlcore.ui.shell.elements import literal
from mlcore.ui.shell.server import release, visitor
from mlcore.wording import listing

# In the session: the ``Attempt`` that the page asks about.
ATTEMPT = "data-attempt"
_ROUND = "data-uploader-round"


@dataclass(frozen=True)
class Attempt:
    """A reading that did not end in a data set.

    ``message`` is empty if only the labels are wanted. ``answers`` are those of a ``Question``.
    """

    upload: Upload
    choices: ReadingOptions
    message: str
    answers: dict[str, dict[str, Any]]


def upload_button(label: str = "Upload your data", *, is_main: bool = False) -> None:
    turn = st.session_state.get(_ROUND, 0)
    with st.popover(
        label,
        icon=":material/upload:",
        type="primary" if is_main else "secondary",
        key=f"bring-{turn}",
        on_change="rerun",
    ):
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
    if not _take([(file.name, file.getvalue()) for file in files], joining):
        return
    release(files)
    # New keys shut the uploader, and empty it for the next data set.
    st.session_state[_ROUND] = turn + 1
    st.rerun()


def current_upload() -> Upload | None:
    name = state.current_source()
    if not name.startswith(sources.UPLOAD):
        return None
    return UploadStore().get(visitor(), name.removeprefix(sources.UPLOAD))


def waiting_uploads() -> list[Upload]:
    """Those that have not loaded yet, the oldest first."""
    return [u for u in UploadStore().list(visitor(), unfinished=True) if not u.usable]


def read(upload: Upload, choices: ReadingOptions) -> bool:
    """Make it every page's data set, read in this way; or else note the ``Attempt``."""
    try:
        with st.spinner("Reading your files…", show_time=True):
            data = UploadStore().choose(visitor(), upload.id, choices)
    except DatasetError as error:
        answers = error.choices if isinstance(error, Question) else {}
        attempt = Attempt(upload, choices, str(error), answers)
        if isinstance(error, LabelsNeeded):
            attempt = Attempt(upload, choices, "", {})
        st.session_state[ATTEMPT] = attempt
        return False
    st.session_state.pop(ATTEMPT, None)
    sources.keep(data, choices)
    address.write({"data": sources.UPLOAD + upload.id, "view": "columns"})
    return True


def read_again(upload: Upload, choices: ReadingOptions) -> None:
    """For a button. If a set that is in use cannot be read in this way, it stays, with an error."""
    if not read(upload, choices) and upload.usable and not st.session_state[ATTEMPT].answers:
        st.error(literal(st.session_state.pop(ATTEMPT).message or "Choose the label columns."))
        return
    page.scroll_to()
    st.rerun()


def replace_part(earlier: Upload, part: str, mended: Upload) -> None:
    """Put the one file of ``mended`` in the place of a file of ``earlier``."""
    source = next(UploadStore().sources(visitor(), mended))
    with source.opener() as stream:
        content = stream.read()
    _remove(mended)
    if _take([(stem(part) + source.name.removeprefix(stem(source.name)), content)], earlier):
        st.rerun()


def _completed_by(names: list[str]) -> Upload | None:
    """Files may come one at a time. These may belong to the waiting or the current upload."""
    for waiting in waiting_uploads():
        is_mended = UploadStore().mends(visitor(), waiting, names)
        if waiting.files and (is_mended or completes(names, waiting.files)):
            return waiting
    current = current_upload()
    if current is None or not completes(names, current.files):
        return None
    is_anothers_list = all(map(is_label_list, names)) and not list_for(current.name, names)
    return None if is_anothers_list else current


def _take(files: list[tuple[str, bytes]], joining: Upload | None) -> bool:
    """False if the files could not be stored, which it then says."""
    store, owner, names = UploadStore(), visitor(), dict(files)
    others = [other for other in waiting_uploads() if other != joining and other.files]
    try:
        upload = store.save(owner, files, joining)
    except DatasetError as error:
        st.error(literal(error))
        return False
    # A lone file may be the mended part of a set that waits. The page asks.
    is_alone = not joining and len(store.parts(owner, upload)) == 1
    if is_alone and len(others) == 1 and len(store.parts(owner, others[0])) > 1:
        return True
    for other in others:
        _remove(other)
        st.toast(literal(f"Discarded, as it had not loaded: {listing(other.files)}."))
    choices = joining.choices if joining else ReadingOptions()
    with suppress(DatasetError):
        apart = store.bundle(owner, upload).label_file
        if any(map(is_label_list, names)) or (apart and apart.name in names):
            choices = replace(choices, labels=None)
    is_read = read(upload, choices)
    # The set that they join has served, unless it holds a model or answers.
    is_spent = joining and not Made(owner, sources.UPLOAD + joining.id).folder.exists()
    if joining and is_spent and (is_read or not joining.usable):
        _remove(joining)
    return True


def delete_button() -> None:
    """For the current data set, if that is an upload."""
    upload = current_upload()
    if upload is None:
        return
    with st.popover("Delete this upload", icon=":material/delete:", key=f"data-delete-{upload.id}"):
        st.markdown(
            f"Delete {literal(listing(upload.files))} from this server, with its model, "
            "your answers and the results? It cannot be undone."
        )
        st.button("Yes, delete", on_click=delete, args=(upload,))


def delete(upload: Upload) -> None:
    """For a button's callback. ``show_deleted`` follows it."""
    _remove(upload)
    address.write({"deleted": True})
    if address.read("data") == sources.UPLOAD + upload.id:
        address.write({"data": None, "view": None, "sample": None})


def show_deleted() -> None:
    if address.read("deleted"):
        st.toast("The files were deleted, with all that was made from them.", duration="long")
        address.write({"deleted": None})
        # Within the button's callback, the last run may still refer to the rows.
        gc.collect()
        pyarrow.default_memory_pool().release_unused()


def _remove(upload: Upload) -> None:
    owner, store, name = visitor(), UploadStore(), sources.UPLOAD + upload.id
    if upload.usable:
        # Opened once more, what is still stored beside the uploads moves in, or goes.
        with suppress(DatasetError):
            Brought(owner, "new-rows", name)
            Decisions(owner, name, sources.load(name)).delete()
    store.delete(owner, upload.id)
    st.cache_resource.clear()
    if not upload.usable:
        return
    background.forget(name)
    state.result_store().erase_private([other.id for other in store.list(owner)])
    sources.erase(name)
    forget_vectors()
    remembered_grouper.cache_clear()
