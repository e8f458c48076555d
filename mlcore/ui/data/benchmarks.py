"""The catalogue of benchmark sets, each one click away."""

from operator import attrgetter

import pandas as pd
import streamlit as st

from mlcore.data.errors import DatasetError
from mlcore.data.sources import catalogue
from mlcore.ui.shell import address, page, sources
from mlcore.ui.shell.elements import literal, table

_COLUMNS = {
    "Set": "name",
    **{name.title(): name for name in ("rows", "attributes", "labels", "cardinality", "labelsets")},
    "Credit": "credit",
    "What it is": "subject",
}


def offer_catalogue() -> None:
    panel = page.details("Open a benchmark set", key="data-catalogue")
    if not panel:
        return
    entries, here = catalogue.entries().values(), sources.choices()
    with panel:
        chosen = None
        with st.container(horizontal=True):
            for entry in entries:
                icon = ":material/check:" if entry.name in here else ":material/download:"
                if st.button(entry.name, icon=icon):
                    chosen = entry
        st.caption("These are from the Mulan project. A tick marks those on this machine already.")
        if chosen:
            _open(chosen)
        figures = [attrgetter(*_COLUMNS.values())(entry) for entry in entries]
        table(
            pd.DataFrame(figures, columns=list(_COLUMNS)),
            key="catalogue",
            alt="The benchmark sets with their published figures and credit",
            height="content",
        )


def _open(entry: catalogue.Entry) -> None:
    if entry.name not in sources.choices():
        try:
            with st.spinner(f"Downloading {entry.name}…", show_time=True):
                catalogue.download(entry)
        except DatasetError as error:
            st.error(literal(error))
            return
    address.write({"data": entry.name})
    st.session_state.pop("data-catalogue")
    page.scroll_to()
    st.rerun()
