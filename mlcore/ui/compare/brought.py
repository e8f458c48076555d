"""The scores of a visitor's own methods, which last as long as an upload does."""

from collections.abc import Mapping

import streamlit as st

from mlcore.data.errors import DatasetError
from mlcore.data.sources.brought import Brought
from mlcore.experiments.own_scores import Measured, measured_file, read_measured
from mlcore.ui.shell.elements import literal
from mlcore.ui.shell.server import visitor


def kept_scores() -> dict[str, Measured]:
    """By the methods' names. It says so itself if they cannot be read."""
    kept = Brought(visitor(), "scores")
    try:
        return {name: read_measured(content) for name, content in kept.read().items()}
    except DatasetError as error:
        st.error(literal(error))
        st.button("Remove the stored scores", on_click=kept.delete)
        return {}


def keep_scores(scores: Mapping[str, Measured]) -> None:
    files = {name: measured_file(measured) for name, measured in scores.items()}
    Brought(visitor(), "scores").write(files)
