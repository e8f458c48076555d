"""Opening what ``mlcore run`` wrote. The browser sends it, so no path on the server is read."""

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from mlcore.data.errors import DatasetError, listing
from mlcore.data.sources.brought import Brought
from mlcore.experiments.results import Results
from mlcore.experiments.run_folder import FILES, read_files, run_files
from mlcore.ui.compare.running import Shown, finished
from mlcore.ui.shell import page
from mlcore.ui.shell.elements import literal
from mlcore.ui.shell.glossary import explain
from mlcore.ui.shell.server import visitor

_ROUND, _REFUSAL = "compare-folder-round", "compare-folder-refusal"


def show(place: DeltaGenerator) -> Shown | None:
    """Until a run is open, its uploaders are in ``place``."""
    kept, problem = Brought(visitor(), "run"), None
    try:
        found = _opened(kept.stamp, kept) if kept.stamp else None
    except ValueError as error:
        found, problem = None, str(error)
    if found is None:
        page.answer("Open a run to see its tables here.")
        with place:
            _uploaders(kept, problem)
        return None
    about = f"{found.experiment.title}. {found.experiment.description}"
    st.caption(f"**From your folder:** {literal(about)}")
    st.button("Open another", on_click=kept.delete)
    return finished(found)


@st.cache_resource(max_entries=1, scope="session", show_spinner=False)
def _opened(stamp: str, _kept: Brought) -> Results:
    return read_files(_kept.read())


def _uploaders(kept: Brought, problem: str | None = None) -> None:
    """Files may come one at a time. Each takes the place of its namesake, and the others stay."""
    try:
        held = kept.read()
    except DatasetError:
        held = {}
    st.markdown("Open the folder that `mlcore run EXPERIMENT.toml --out FOLDER` wrote.")
    turn, words = st.session_state.get(_ROUND, 0), explain("Run folder")
    left, right = st.columns(2)
    files = left.file_uploader(
        "The folder", ["toml", "csv", "json"], "directory", key=f"compare-folder-{turn}", help=words
    ) or right.file_uploader(
        "Or its zip, or experiment.toml, results.csv, datasets.csv and record.json",
        ["zip", "toml", "csv", "json"],
        True,
        key=f"compare-files-{turn}",
        help=words,
    )
    if refusal := st.session_state.pop(_REFUSAL, None) or problem:
        st.error(literal(refusal))
    if problem:
        with st.container(horizontal=True, vertical_alignment="center"):
            st.caption(literal(f"Here so far: {listing(held)}." if held else ""))
            st.button("Start again", on_click=kept.delete)
    if files:
        try:
            given = run_files([(file.name, file.getvalue()) for file in files])
            if not given:
                raise ValueError(f"None of these is a run's file. It needs {listing(FILES)}.")
            kept.write(given if given.keys() >= set(FILES) else held | given)
        except ValueError as error:
            st.session_state[_REFUSAL] = str(error)
        # New keys empty the uploaders.
        st.session_state[_ROUND] = turn + 1
        st.rerun()
