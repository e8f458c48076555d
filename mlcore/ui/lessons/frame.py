"""What every lesson is made of: steps, words beside a picture, and questions."""

from collections.abc import Callable
from typing import Any, NamedTuple

import streamlit as st

from mlcore.data.dataset import Dataset
from mlcore.teaching.glossary import explain
from mlcore.teaching.toy_data import toy_photos
from mlcore.ui import state, widgets


class Step(NamedTuple):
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
        st.markdown(f"**Try it.** {text}")
        if widgets.toggle("Show the answer", f"answer-{key}"):
            st.success(answer())


# Label, lowest, highest, default and step.
_TOY_SLIDERS = {
    "correlation": ("Label correlation", 0.0, 1.0, 0.3, 0.05),
    "imbalance": ("Imbalance", 1.0, 20.0, 1.0, 1.0),
    "noise": ("Noise", 0.0, 1.0, 0.1, 0.05),
}


def toy_setting(*sliders: str) -> dict[str, Any]:
    """Correlation, imbalance and noise as the address has them. The named ones get a slider."""
    setting = {}
    for key, (label, low, high, default, step) in _TOY_SLIDERS.items():
        if key in sliders:
            setting[key] = widgets.slider(label, key, low, high, default, step, help=explain(label))
        else:
            setting[key] = widgets.read_number(key, default, low, high)
    return setting


def toy_data(*sliders: str, **size: int) -> Dataset:
    """The toy photos at ``toy_setting(*sliders)`` and the current seed."""
    return toy_photos(**toy_setting(*sliders), **size, seed=state.current_seed())
