"""What a visitor has brought to this page. It outlives a reload, but is never written to disk."""

from dataclasses import dataclass, field

import streamlit as st

from mlcore.experiments.own_scores import Measured
from mlcore.experiments.results import Results
from mlcore.ui.shell.server import visitor


@dataclass
class Brought:
    """``opened`` is a run's folder, and ``scores`` are those of their own methods, by name."""

    opened: Results | None = None
    scores: dict[str, Measured] = field(default_factory=dict)


def brought() -> Brought:
    return _brought(visitor())


@st.cache_resource(max_entries=200, show_spinner=False)
def _brought(owner: str) -> Brought:
    return Brought()
