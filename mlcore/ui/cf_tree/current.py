"""The CF-Tree that MLL-BCT gets on the current data, split, seed and sliders."""

from functools import partial

import streamlit as st

from mlcore.methods.registry import METHODS
from mlcore.plots.row_tree import RowTree, grow_row_tree
from mlcore.ui.shell import controls, results, state

MLL_BCT = METHODS["mll-bct"]
PARAMETERS = ("cf_threshold", "branching_factor", "max_entries", "n_clusters")
_SECONDS_PER_ROW = 3e-4


def tree_controls() -> None:
    for column, name in zip(st.columns(len(PARAMETERS), gap="medium"), PARAMETERS, strict=True):
        with column:
            controls.parameter_control(MLL_BCT, name)


def current_tree() -> RowTree | None:
    """None while the page shows progress, or asks before growing a large tree."""
    data, split, seed = state.current_data(), state.current_split(), state.current_seed()
    whole_setting = state.current_setting(MLL_BCT)
    setting = {name: whole_setting[name] for name in PARAMETERS}
    study = results.computed(
        "cf-tree",
        [data.fingerprint, data.name, data.label_names, split.key, setting, seed],
        "Growing the CF-Tree",
        partial(grow_row_tree, data, split, setting, seed, st.session_state.get("_row-tree")),
        _SECONDS_PER_ROW * len(split.train),
        button="Grow the tree",
    )
    if study:
        st.session_state["_row-tree"] = study
    return study
