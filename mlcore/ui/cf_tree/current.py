"""The CF-Tree that MLL-BCT gets on the current data, split, seed and sliders."""

from collections.abc import Callable
from functools import partial
from typing import Any

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from mlcore.methods.registry import METHODS
from mlcore.plots.markup import tag
from mlcore.plots.row_tree import RowTree, grow_row_tree
from mlcore.ui.shell import controls, elements, page, results, state

MLL_BCT = METHODS["mll-bct"]
PARAMETERS = (
    "cf_threshold",
    "branching_factor",
    "max_entries",
    "n_clusters",
    "absorption",
    "set_aside_outliers",
)
_SECONDS_PER_ROW = 3e-4


def show_view(view: Callable[[RowTree, DeltaGenerator], str], *, with_clusters: bool) -> None:
    """``view`` draws the figure, may add controls beside it, and gives a thing to try."""
    figure, beside = page.figure_and_controls()
    with beside:
        controls.parameter_control(MLL_BCT, "cf_threshold")
        condensing = st.container()
        if with_clusters:
            controls.parameter_control(MLL_BCT, "n_clusters")
        own = st.container()
        controls.paper_control(MLL_BCT)
        if fold := page.details("More settings", "more-settings"):
            with fold:
                others = [name for name in PARAMETERS if name not in ("cf_threshold", "n_clusters")]
                controls.parameter_controls(MLL_BCT, others, across=1)
    with figure:
        study = current_tree()
        if study is None:
            page.answer("The answer comes once the tree has grown.")
            return
        advice = view(study, own)
        elements.notes(study.notes)
    with condensing:
        _show_condensing(study)
    with beside:
        page.try_this(advice)
    elements.export_csv(
        "Each row's leaf and cluster (CSV)", study.assignments, "leaves-and-clusters"
    )


def _show_condensing(study: RowTree) -> None:
    """Under the threshold's slider, and to its scale: the range that condensing overrides."""
    span: Any = MLL_BCT.parameter("cf_threshold").domain
    limit, raised = study.grouper.max_entries, study.condensed_threshold
    words, share = f"It holds: the tree is within its {limit} entries without condensing.", 0.0
    if raised is not None:
        words = f"Overridden: condensing raised it to {raised:.2f}, to keep to {limit} entries."
        share = min(max((raised - span.low) / (span.high - span.low), 0), 1)
    stripes = "repeating-linear-gradient(135deg,var(--wrong) 0 3px,transparent 3px 6px)"
    bar = tag("div", style={"width": f"{share:.1%}", "height": "8px", "background": stripes})
    track = tag("div", bar, style={"background": "var(--panel)", "margin": "0 6px 4px"})
    picture = tag("div", track, words, style={"color": "var(--muted)", "margin-top": "-12px"})
    elements.drawing(picture, key="condensing", alt="The thresholds that condensing overrides")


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
