"""A student's first answers. The browser keeps them, and the server only for the visit."""

import secrets
from collections.abc import Callable
from datetime import UTC, datetime
from functools import cache
from importlib.resources import files

import pandas as pd
import streamlit as st

from mlcore.ui.shell import state
from mlcore.ui.shell.drawing_view import reported

FIELDS = ("question", "answer", "right", "data", "seed", "time")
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


def sheet() -> pd.DataFrame:
    """A row for each answer, in the order in which they were given."""
    rows = [{"item": item} | answer for item, answer in answers().items()]
    return pd.DataFrame(rows, columns=["item", *FIELDS]).sort_values("time", kind="stable")


def take_in(stored: object) -> None:
    """Add what the browser has kept. Anything in another shape is passed over."""
    for item, answer in stored.items() if isinstance(stored, dict) else ():
        if isinstance(answer, dict) and all(isinstance(answer.get(name), str) for name in FIELDS):
            answers().setdefault(item, {name: answer[name] for name in FIELDS})


def keep_in_browser() -> None:
    """Call it last on the page."""

    def arrived() -> None:
        report = reported(_KEY, "stored") or {}
        # A report can still be on its way when the answers are cleared.
        if report.get("cleared") == st.session_state.get("_cleared", ""):
            take_in(report.get("answers"))

    data = {"answers": answers(), "cleared": st.session_state.get("_cleared", "")}
    _component()(key=_KEY, data=data, on_stored_change=arrived)


@cache
def _component() -> Callable[..., object]:
    script = files("mlcore.ui.lessons").joinpath("progress.js").read_text("utf-8")
    return st.components.v2.component("lesson_progress", js=script, isolate_styles=False)
