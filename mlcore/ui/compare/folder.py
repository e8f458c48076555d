"""Opening what ``mlcore run`` wrote. The browser sends it, so no path on the server is read."""

import streamlit as st

from mlcore.experiments.run_folder import read_uploaded
from mlcore.ui.compare.brought import brought
from mlcore.ui.compare.running import Shown, finished
from mlcore.ui.shell.elements import literal
from mlcore.ui.shell.glossary import explain

_ROUND, _REFUSAL = "compare-folder-round", "compare-folder-refusal"


def show() -> Shown | None:
    if (found := brought().opened) is None:
        _uploaders()
        return None
    experiment = found.experiment
    with st.container(horizontal=True, vertical_alignment="center"):
        st.markdown(
            f"**{literal(experiment.title)}** :orange-badge[:material/folder: From your folder]"
        )
        st.button("Open another", on_click=setattr, args=(brought(), "opened", None))
    st.caption(literal(f"{experiment.description} {experiment.describe()}"))
    return finished(found)


def _uploaders() -> None:
    st.markdown("Open the folder that `mlcore run EXPERIMENT.toml --out FOLDER` wrote.")
    turn, words = st.session_state.get(_ROUND, 0), explain("Run folder")
    left, right = st.columns(2)
    files = left.file_uploader(
        "The folder", ["toml", "csv"], "directory", key=f"compare-folder-{turn}", help=words
    ) or right.file_uploader(
        "Or its zip, or experiment.toml, results.csv and datasets.csv",
        ["zip", "toml", "csv"],
        True,
        key=f"compare-files-{turn}",
        help=words,
    )
    if refusal := st.session_state.pop(_REFUSAL, None):
        st.error(literal(refusal))
    if files:
        try:
            brought().opened = read_uploaded([(file.name, file.getvalue()) for file in files])
        except ValueError as error:
            st.session_state[_REFUSAL] = str(error)
        # New keys empty the uploaders.
        st.session_state[_ROUND] = turn + 1
        st.rerun()
