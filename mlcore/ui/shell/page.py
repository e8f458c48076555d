"""The anatomy of every page, from top to bottom.

``question``, with room for its ``answer``; ``views``; the ``stage``, with the controls and
``try_this`` ``beside`` it; ``details``. The shell then adds Export and Next.
"""

import json
import secrets
from collections.abc import Callable, Mapping
from importlib.resources import files
from typing import Any

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from mlcore.ui.shell import address, elements, widgets
from mlcore.ui.shell.elements import literal

MOST_VIEWS = 4
_SCRIPT = files("mlcore.ui.shell").joinpath("page.js").read_text("utf-8")


def question(title: str) -> None:
    """The page's title, and room for its answer. ``title`` is shown as typed."""
    st.title(literal(title), anchor=False)
    # Not ``st.empty``, which would blank the last answer while the next is worked out.
    st.session_state["_answer"] = st.container(key="answer")


def answer(headline: str, detail: str = "") -> None:
    """Fill the room under the question, at any time in the run. Both are shown as typed.

    There is room for a line of each: about 90 and 135 characters. A later call replaces the text.
    """
    text = f"{literal(headline)}\n\n{literal(detail)}".strip()
    st.session_state["_answer"] = st.session_state["_answer"].markdown(text)


def views(wordings: Mapping[str, str]) -> str:
    """The bar of views, from {name: wording}. Gives the one the address names, or the first."""
    assert len(wordings) <= MOST_VIEWS, "The bar must fit a phone."
    with st.container(horizontal=True, key="views"):
        first = next(iter(wordings))
        return widgets.segments("View", "view", wordings, first, label_visibility="collapsed")


def show_views(offered: Mapping[str, tuple[str, str, Callable[[], None]]]) -> None:
    """A whole page whose views each have a wording, a question and a function that draws them."""
    _, asked, draw = offered[widgets.read_choice("view", list(offered), next(iter(offered)))]
    question(asked)
    views({name: wording for name, (wording, _, _) in offered.items()})
    with stage():
        draw()


def stage() -> DeltaGenerator:
    """The place for the figure. It also makes the place ``beside`` it."""
    with st.container(key="stage"):
        figure, st.session_state["_beside"] = st.columns([3.2, 1], gap="medium")
    return figure


def beside() -> DeltaGenerator:
    """The place for the controls: beside the ``stage``, or on a narrow screen below it."""
    return st.session_state["_beside"]


def try_this(text: str) -> None:
    """One move that is worth making, under the controls. ``text`` is Markdown."""
    beside().container(key="try-this").markdown(f"**Try this.** {text}")


def details(label: str = "Details", key: str = "details") -> DeltaGenerator | None:
    """A fold for what few need. None while it is shut, so that nothing in it is worked out."""
    fold = st.expander(label, key=key, on_change="rerun", type="compact")
    return fold if fold.open else None


def next_page(target: str | None, label: str = "") -> None:
    """Where Next leads, in place of the next page of the menu. None leaves it out."""
    st.session_state["_next"] = target, label


def scroll_to(key: str | None = None) -> None:
    """When this run ends, show the top, or the element or container with that ``key``.

    Call it in a click's callback. A drawing is ``drawing-<key>``.
    """
    st.session_state["_scroll"] = {"key": key, "request": secrets.token_hex(4)}


def end() -> None:
    """For the shell, after the page has run."""
    target, label = st.session_state["_next"]
    with st.container(key="page-end"):
        if offers := elements.exports():
            fold = st.expander("Export", key="export", type="compact")
            with fold, st.container(horizontal=True, gap="xsmall"):
                for offer in offers.values():
                    offer()
        if target is not None:
            look: dict[str, Any] = {"icon": ":material/arrow_forward:", "icon_position": "right"}
            with st.container(key="next", horizontal=True, horizontal_alignment="right"):
                address.link(target, f"Next: {label}", **look)
    wanted = json.dumps(st.session_state.get("_scroll")).replace("<", "\\u003c")
    with st.container(key="page-script"):
        st.html(f"<script>{{{_SCRIPT}scrollOnce({wanted})}}</script>", unsafe_allow_javascript=True)
