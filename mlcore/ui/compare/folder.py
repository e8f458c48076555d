"""Opening what ``mlcore run`` wrote. The browser sends it, so no path on the server is read."""

import streamlit as st

from mlcore.data.sources.made import Brought
from mlcore.experiments.results import Results
from mlcore.experiments.run_folder import read_files, run_files
from mlcore.ui.compare.running import Shown, finished
from mlcore.ui.shell import page
from mlcore.ui.shell.elements import literal
from mlcore.ui.shell.glossary import explain
from mlcore.ui.shell.server import release, visitor

_ROUND = "compare-folder-round"


def show() -> Shown | None:
    """Until a run is open, it shows the uploaders."""
    kept = Brought(visitor(), "run")
    try:
        if kept.stamp:
            found = _opened(kept.stamp, kept)
            about = f"{found.experiment.title}. {found.experiment.description}"
            page.beside().caption(f"**From your folder:** {literal(about)}")
            page.beside().button("Open another", on_click=_start_again, args=(kept,))
            return finished(found)
        _uploaders(kept)
    except ValueError as error:
        st.error(literal(error))
        st.button("Start again", on_click=_start_again, args=(kept,))
    page.answer("Open a run to see its tables here.")
    return None


@st.cache_resource(max_entries=1, scope="session", show_spinner=False)
def _opened(stamp: str, _kept: Brought) -> Results:
    return read_files(_kept.read())


def _uploaders(kept: Brought) -> None:
    """Files may come one at a time. They are kept once they make a whole run."""
    st.markdown("Open the folder that `mlcore run EXPERIMENT.toml --out FOLDER` wrote.")
    turn, words = st.session_state.get(_ROUND, 0), explain("Run folder")
    left, right = st.columns(2)
    # The folder's uploader takes every type, or it would list each file of no use as an error.
    folder = left.file_uploader(
        "The folder", None, "directory", key=f"compare-folder-{turn}", help=words
    )
    single = right.file_uploader(
        "Or its zip, or experiment.toml, results.csv, datasets.csv and record.json",
        ["zip", "toml", "csv", "json"],
        True,
        key=f"compare-files-{turn}",
        help=words,
    )
    if folder or single:
        given = run_files([(file.name, file.getvalue()) for file in single or folder])
        read_files(given)
        kept.write(given)
        release([*folder, *single])
        st.rerun()


def _start_again(kept: Brought) -> None:
    kept.delete()
    # New keys empty the uploaders.
    st.session_state[_ROUND] = st.session_state.get(_ROUND, 0) + 1
