"""The data sets that this visitor can choose, by the name that the address uses."""

import threading
from collections import UserDict
from collections.abc import Hashable
from contextlib import nullcontext
from typing import Any
from weakref import WeakSet, WeakValueDictionary

import numpy as np
import streamlit as st
from cachetools import LRUCache, cached
from cachetools.keys import hashkey

from mlcore.data.caching import per_dataset
from mlcore.data.dataset import Dataset
from mlcore.data.options import ReadingOptions
from mlcore.data.sources.library import listed_sets, load_named
from mlcore.data.sources.made import UPLOAD as UPLOAD
from mlcore.data.sources.made import Made
from mlcore.data.sources.uploads import UploadStore
from mlcore.ui.shell import address
from mlcore.ui.shell.server import visitor
from mlcore.ui.shell.widgets import read_number

DEFAULT = "photos"
# On the photos nearly all settings and methods tie, so these pages open on a set where they differ.
# Tag needs one that is only partly tagged.
_OPENING = {"tune": "songs", "compare": "songs", "tag": "feedback"}
MIN_SAMPLE = 20
# For all visitors' data sets together. A set that is larger than this is kept alone.
MOST_BYTES = 2**30


def _size(data: Dataset) -> int:
    X = data.X
    n_bytes = X.nbytes if isinstance(X, np.ndarray) else X.data.nbytes + X.indices.nbytes
    # Pages go on to make a second copy of the cells, such as the texts as Python's strings.
    n_bytes += data.Y.nbytes + 2 * int(data.written.memory_usage(deep=True).sum())
    return min(n_bytes, MOST_BYTES)


_public: WeakSet[Dataset] = WeakSet()
_boxes: WeakValueDictionary[tuple[str, int], UserDict[str, Any]] = WeakValueDictionary()
_loaded: LRUCache[tuple[Hashable, ...], Dataset] = LRUCache(MOST_BYTES, _size)
# A whole class that opens one set at once waits for one reading of it.
_loading = threading.Condition()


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


def held() -> UserDict[str, Any]:
    """Where a page keeps what it made from a data set between runs. A Delete empties it.

    A widget's callback must not refer to any such thing, as Streamlit keeps it for the session.
    """
    if "_held" not in st.session_state:
        st.session_state["_held"] = erasable(visitor())
    return st.session_state["_held"]


def erasable(about: str) -> UserDict[str, Any]:
    """A dict that a Delete empties if ``about`` names its visitor or its upload.

    Streamlit keeps a closed tab's state and downloads, and gives no way to reach them.
    """
    box: UserDict[str, Any] = UserDict()
    with _loading:
        _boxes[about, id(box)] = box
    return box


def erase(name: str) -> None:
    """Drop an upload from memory, with all that the pages of any tab hold of it."""
    forget(name)
    with _loading:
        for (about, _), box in list(_boxes.items()):
            if about == visitor() or name in about:
                box.clear()


def load(name: str, sample: int = 0) -> Dataset:
    """One of ``choices()``; with ``sample``, at most that many of its rows."""
    key: tuple[str, ...] = (name,)
    if name.startswith(UPLOAD):
        upload = UploadStore().get(visitor(), name.removeprefix(UPLOAD))
        key = (name, visitor(), repr(upload.choices))
    with nullcontext() if key in _loaded else st.spinner("Reading the data…"):
        data = _read(*key)
    return _sampled(data, sample) if 0 < sample < data.n_rows else data


def keep(data: Dataset, choices: ReadingOptions) -> None:
    """An upload that was just read with these choices, so that it is not read twice."""
    assert data.folder
    name = UPLOAD + data.folder.name
    forget(name)
    with _loading:
        _loaded[hashkey(name, visitor(), repr(ReadingOptions(**choices.given())))] = data


def forget(name: str) -> None:
    """Drop a data set from memory, in every way in which it was read."""
    with _loading:
        for key in [key for key in _loaded if key[0] == name]:
            del _loaded[key]


def why_absent(name: str) -> str:
    """Of a name in the address that is not among ``choices()``."""
    if name.startswith(UPLOAD):
        return "That upload was deleted or replaced, or belongs to another browser."
    return "If it is a benchmark set, open it on the Data page."


def opening() -> str:
    """The set that this page shows until the visitor chooses one."""
    return _OPENING.get(address.page(), DEFAULT)


def origin_note() -> str:
    """A sentence if the current set is this page's own opening set, which is generated."""
    if current_source() != _OPENING.get(address.page()):
        return ""
    said = "The songs are generated data, made so that settings matter."
    return said if address.read("data") else f"{said} Only Tune and Compare open on them."


def current_source() -> str:
    """The current data set's name in the address."""
    name = address.read("data")
    return name if name and name in choices() else opening()


def current_sample() -> int:
    """The size of the row sample, or 0 for all rows."""
    return read_number("sample", 0, MIN_SAMPLE, 10**9)


def current_data() -> Dataset:
    return load(current_source(), current_sample())


def current_made() -> Made:
    """Where this visitor's work on the current data set is kept."""
    return Made(visitor(), current_source())


def is_public(data: Dataset) -> bool:
    """Whether every visitor can open this set, and so may share its results."""
    return data in _public


@cached(_loaded, condition=_loading)
def _read(name: str, owner: str = "", choices: str = "") -> Dataset:
    """``choices`` only tells the cache when to read again."""
    if owner:
        return UploadStore().load(owner, name.removeprefix(UPLOAD))
    data = load_named(name)
    _public.add(data)
    return data


@per_dataset
def _sampled(data: Dataset, size: int) -> Dataset:
    sample = data.sample(size)
    if is_public(data):
        _public.add(sample)
    return sample
