"""The data sets that this visitor can choose, by the name that the address uses."""

from dataclasses import replace
from functools import lru_cache
from weakref import WeakSet

import streamlit as st

from mlcore.data.dataset import Dataset
from mlcore.data.formats.bundle import Bundle, find_pair
from mlcore.data.formats.source import stem
from mlcore.data.options import ReadingOptions
from mlcore.data.sources.library import listed_sets, load_named, named_files, named_options
from mlcore.data.sources.uploads import Upload, UploadStore
from mlcore.ui.shell import address
from mlcore.ui.shell.server import visitor
from mlcore.ui.shell.widgets import read_number

DEFAULT = "photos"
UPLOAD = "upload-"
MIN_SAMPLE = 20

_public: WeakSet[Dataset] = WeakSet()


def choices() -> dict[str, str]:
    """Wording by name: the samples, the sets on this machine, and the visitor's uploads."""
    return st.session_state.get("_choices") or refresh()


def refresh() -> dict[str, str]:
    """Look on disk again, as the shell does at the start of each run."""
    listed = {listed.name: listed.name for listed in listed_sets()}
    uploads = UploadStore().list(visitor())
    own = {UPLOAD + upload.id: f"{title(upload)} (yours)" for upload in uploads}
    st.session_state["_choices"] = listed | own
    return listed | own


def title(upload: Upload) -> str:
    """Its name. A pair such as train.csv and test.csv has none, and is called after its files."""
    pair = find_pair(upload.files)
    if pair and upload.name.startswith("data") and "data" not in pair[0]:
        return " + ".join(map(stem, pair)) + upload.name.removeprefix("data")
    return upload.name


def load(name: str, sample: int = 0) -> Dataset:
    """One of ``choices()``; with ``sample``, at most that many of its rows."""
    if name.startswith(UPLOAD):
        upload = UploadStore().get(visitor(), name.removeprefix(UPLOAD))
        data = _uploaded(visitor(), upload.id, repr(upload.choices))
    else:
        data = _listed(name)
    return _sampled(data, sample) if 0 < sample < data.n_rows else data


def files(name: str) -> tuple[Bundle, ReadingOptions]:
    """The files of one of ``choices()``, and how they are read."""
    if not name.startswith(UPLOAD):
        return named_files(name), named_options(name, ReadingOptions())
    upload = UploadStore().get(visitor(), name.removeprefix(UPLOAD))
    return UploadStore().bundle(visitor(), upload), upload.choices


def note_deleted(name: str) -> None:
    st.session_state.setdefault("_deleted", set()).add(name)


def why_absent(name: str) -> str:
    """Of a name in the address that is not among ``choices()``."""
    if name in st.session_state.get("_deleted", ()):
        return "You deleted that upload."
    if name.startswith(UPLOAD):
        return "That upload was deleted or replaced, or belongs to another browser."
    return "If it is a benchmark set, open it on the Data page."


def current_source() -> str:
    """The current data set's name in the address."""
    name = address.read("data")
    return name if name and name in choices() else DEFAULT


def current_sample() -> int:
    """The size of the row sample, or 0 for all rows."""
    return read_number("sample", 0, MIN_SAMPLE, 10**9)


def current_data() -> Dataset:
    return load(current_source(), current_sample())


def is_public(data: Dataset) -> bool:
    """Whether every visitor can open this set, and so may share its results."""
    return data in _public


@st.cache_resource(max_entries=16, show_spinner="Reading the data…")
def _listed(name: str) -> Dataset:
    data = load_named(name)
    _public.add(data)
    return data


@st.cache_resource(max_entries=32, show_spinner="Reading your data…")
def _uploaded(owner: str, upload_id: str, choices: str) -> Dataset:
    """``choices`` only tells the cache when to read again."""
    store = UploadStore()
    return replace(store.load(owner, upload_id), name=title(store.get(owner, upload_id)))


@lru_cache(maxsize=16)
def _sampled(data: Dataset, size: int) -> Dataset:
    sample = data.sample(size)
    if is_public(data):
        _public.add(sample)
    return sample
