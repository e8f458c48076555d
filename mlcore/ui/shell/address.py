"""The page's address as its state, so that a link reproduces what is on screen.

Streamlit's own ``bind="query-params"`` writes an option's wording into the address, so rewording
would break links, and it drops a page's settings from other pages' addresses. Here values are
stable names, and the shared ones follow the visitor from page to page.
"""

from collections.abc import Mapping
from typing import Any

import streamlit as st
from streamlit.runtime.scriptrunner import get_script_run_ctx

from mlcore.locations import app_root
from mlcore.wording import link_text

# Shared by all pages, as is any key with a dot, such as ``mll-bct.n_trees``.
SHARED = {"data", "seed", "sample", "method", "rule", "protocol", "splits", "test", "stratified"}
SHARED |= {"split-by", "convention"}


def enter(page: str) -> None:
    """Start a run of ``page``: take in a link or a step back, and show the whole state."""
    arrived = st.session_state.get("_page") != page
    st.session_state["_page"] = page
    if arrived:
        st.session_state["_drawn"] = {}
    went_back = _is_history_step()
    if went_back is None:
        # This also takes an address that lags behind a quick slider for a step back.
        went_back = not arrived and st.query_params.to_dict() != current()
    if went_back:
        _shared().clear()
        _own().clear()
    # On other runs the browser's address can lag behind a slider, so it is not read.
    if arrived or went_back:
        for key, text in st.query_params.items():
            _values(key)[key] = text
    _show()


def _is_history_step() -> bool | None:
    """Whether Back or Forward caused this run; None if this Streamlit does not tell.

    It has no public way to say so, and the address alone cannot tell a step back from a lag.
    """
    return getattr(get_script_run_ctx(), "is_history_navigation", None)


def page() -> str:
    """The current page's address without its slash; empty for the home page."""
    return st.session_state.get("_page", "")


def read(key: str) -> str | None:
    return _values(key).get(key)


def write(values: Mapping[str, object]) -> None:
    """Set keys, or remove them with None. Call it before their widgets are drawn, or rerun."""
    for key, value in values.items():
        if value is None:
            _values(key).pop(key, None)
        else:
            _values(key)[key] = link_text(value)
    _show()


def current() -> dict[str, str]:
    """Everything in this page's address."""
    return _shared() | _own()


def own() -> dict[str, str]:
    """The part of the address that no other page shares."""
    return dict(_own())


def link(target: str, label: str, values: Mapping[str, object] | None = None, **look: Any) -> None:
    """A link to a page such as ``"label-clusters"``, with the shared state and ``values``."""
    given = {key: link_text(value) for key, value in (values or {}).items()}
    # The whole state on arrival. To add to it then would cost a second step of history.
    query = _shared() | _own(target) | given
    st.page_link(page_file(target), label=label, query_params=query, **look)


def page_file(target: str) -> str:
    return str(app_root() / "pages" / f"{target.replace('-', '_') or 'home'}.py")


def _values(key: str) -> dict[str, str]:
    return _shared() if key in SHARED or "." in key else _own()


def _shared() -> dict[str, str]:
    return st.session_state.setdefault("_address", {})


def _own(target: str | None = None) -> dict[str, str]:
    return st.session_state.setdefault(f"_address/{page() if target is None else target}", {})


def _show() -> None:
    if st.query_params.to_dict() != current():
        st.query_params.from_dict(current())
