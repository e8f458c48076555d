"""The data sets that this visitor can choose, by the name that the address uses."""

from functools import lru_cache
from weakref import WeakSet

import numpy as np
import streamlit as st

from mlcore.data.dataset import Dataset
from mlcore.data.sources.library import listed_sets, load_named
from mlcore.data.sources.uploads import UploadStore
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
    own = {UPLOAD + upload.id: f"{upload.name} (yours)" for upload in uploads}
    st.session_state["_choices"] = listed | own
    return listed | own


def load(name: str, sample: int = 0) -> Dataset:
    """One of ``choices()``; with ``sample``, at most that many of its rows."""
    if name.startswith(UPLOAD):
        upload = UploadStore().get(visitor(), name.removeprefix(UPLOAD))
        data = _uploaded(visitor(), upload.id, repr(upload.choices))
    else:
        data = _listed(name)
    return _sampled(data, sample) if 0 < sample < data.n_rows else data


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
    return UploadStore().load(owner, upload_id)


@lru_cache(maxsize=16)
def _sampled(data: Dataset, size: int) -> Dataset:
    rows = np.random.RandomState(0).permutation(data.n_rows)[:size]
    sample = data.take(rows, f"{data.name} (sample of {size:,} rows)")
    if is_public(data):
        _public.add(sample)
    return sample
