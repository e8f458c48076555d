"""What every lesson is made of: steps, words beside a picture, and questions."""

from collections.abc import Callable
from typing import Any, NamedTuple
from urllib.parse import urlencode

import streamlit as st

from mlcore.data.dataset import Dataset
from mlcore.ui.lessons.toy_photos import toy_photos
from mlcore.ui.shell import address, state, widgets
from mlcore.ui.shell.elements import download
from mlcore.ui.shell.glossary import explain


class LessonStep(NamedTuple):
    """One idea. ``slug`` is its name in the address."""

    slug: str
    title: str
    show: Callable[[], None]


def beside() -> list[Any]:
    """A column for a few sentences and their controls, and a wider one for the picture."""
    return st.columns([2, 3], gap="large")


def question(key: str, text: str, answer: Callable[[], str]) -> None:
    """A question to try. ``answer`` is worked out only once it is revealed. Both are Markdown."""
    with st.container(border=True, key=f"question-{key}"):
        with st.container(horizontal=True, vertical_alignment="center"):
            st.markdown(f"**Try it.** {text}", width="stretch")
            revealed = widgets.toggle("Show the answer", f"answer-{key}")
        if revealed:
            worked = answer()
            st.success(worked)
            link = f"/{address.page()}?{urlencode(address.current())}"
            sheet = f"**Question.** {text}\n\n**Answer.** {worked}\n\nSee it again at `{link}`\n"
            download("Download the answer", lambda: sheet, f"answer-{key}.md", type="tertiary")


# At 1 all the labels would be one and the same.
MOST_CORRELATION = 0.9
# Label, lowest, highest, default and step.
_TOY_SLIDERS: dict[str, tuple[str, Any, Any, Any, Any]] = {
    "correlation": ("Label correlation", 0.0, MOST_CORRELATION, 0.3, 0.05),
    "imbalance": ("Imbalance", 1, 20, 4, 1),
    "noise": ("Noise", 0.0, 1.0, 0.1, 0.05),
}


def toy_setting(*sliders: str) -> dict[str, Any]:
    """Correlation, imbalance and noise. The named ones get a slider.

    The others keep their defaults: a picture must not follow a slider that is out of sight.
    """
    setting = {key: default for key, (_, _, _, default, _) in _TOY_SLIDERS.items()}
    for key in sliders:
        label, low, high, default, step = _TOY_SLIDERS[key]
        setting[key] = widgets.slider(label, key, low, high, default, step, help=explain(label))
    return setting


def toy_data(*sliders: str, **size: int) -> Dataset:
    """The toy photos at ``toy_setting(*sliders)`` and the current seed."""
    return toy_photos(**toy_setting(*sliders), **size, seed=state.current_seed())
