"""A student's first answers. The browser keeps them, and the server only for the visit."""

import secrets
from datetime import UTC, datetime
from typing import Any

import streamlit as st

from mlcore.lessons import course
from mlcore.lessons.answers import FIELDS, answer_table
from mlcore.ui.shell import elements, page, state

_KEY = "stored-answers"


def answers() -> dict[str, dict[str, str]]:
    """By item, such as ``metrics/flip``: the ``FIELDS``, as text."""
    return st.session_state.setdefault("_answers", {})


def guesses() -> dict[str, str]:
    """By item, the answers that wait for their result."""
    return st.session_state.setdefault("_guesses", {})


def given(item: str) -> str | None:
    return guesses().get(item) or answers().get(item, {}).get("answer")


def record(item: str, question: str, answer: str, is_right: bool | None) -> None:
    verdict = {True: "yes", False: "no", None: ""}[is_right]
    now = datetime.now(UTC).isoformat(timespec="seconds")
    values = question, answer, verdict, state.current_data().name, str(state.current_seed()), now
    answers()[item] = dict(zip(FIELDS, values, strict=True))
    guesses().pop(item, None)


def clear() -> None:
    answers().clear()
    guesses().clear()
    st.session_state["_cleared"] = secrets.token_hex(4)


def show(is_open: bool = False) -> None:
    """How far the student has come, with the download."""
    fold = st.container() if is_open else page.details("Your answers", "your-answers")
    if fold is None:
        return
    pages = [each for slug in course.LESSONS for each in course.pages(slug).values()]
    items = [asked.item for each in pages for asked in each.asked]
    marks = [answers()[item]["right"] for item in items if item in answers()]
    with fold:
        st.markdown(
            f"You have answered {len(marks)} of {len(items)} questions. Right on the first try: "
            f"{marks.count('yes')}."
        )
        st.caption(
            "Only this browser keeps your answers. Download them to give them to your lecturer."
        )
        with st.container(horizontal=True, vertical_alignment="bottom"):
            # Live, or a download straight after the typing would lack the name.
            look: dict[str, Any] = {"live": True, "persist_state": "session", "width": 240}
            name = st.text_input("Your name (optional)", max_chars=80, key="student", **look)
            elements.download_csv(
                "Download my answers", answer_table(answers(), name), "my-answers"
            )
            with st.popover("Start again"):
                st.button("Clear all my answers", on_click=clear)


def take_in(stored: object) -> None:
    """Add what the browser has kept. Anything in another shape is passed over."""
    for item, answer in stored.items() if isinstance(stored, dict) else ():
        if isinstance(answer, dict) and all(isinstance(answer.get(name), str) for name in FIELDS):
            answers().setdefault(item, {name: answer[name] for name in FIELDS})


def keep_in_browser() -> None:
    """Call it last on the page."""

    def arrived() -> None:
        report = elements.reported(_KEY, "stored") or {}
        # A report can still be on its way when the answers are cleared.
        if report.get("cleared") == st.session_state.get("_cleared", ""):
            take_in(report.get("answers"))

    data = {"answers": answers(), "cleared": st.session_state.get("_cleared", "")}
    elements.component("mlcore.ui.lessons", "progress")(
        key=_KEY, data=data, on_stored_change=arrived
    )
