"""How much the new columns repeat each other, and what keeping fewer does."""

import streamlit as st

from mlcore.data.errors import counted
from mlcore.plots.boosted.redundancy import correlation_figure, variance_figure
from mlcore.teaching.boosted.redundancy import ENOUGH, redundancy
from mlcore.teaching.boosted.study import LabelStudy
from mlcore.ui import controls
from mlcore.ui.cf_tree.current import MLL_BCT
from mlcore.ui.elements import chart, notes


def show_redundancy(study: LabelStudy) -> None:
    found = redundancy(study)
    if found is None:
        st.info("Fewer than two of this label's trees found a split, so no column repeats another.")
        return
    first, second, correlation = found.closest_pair()
    words, slider = st.columns([2, 1], gap="medium")
    words.markdown(
        f"**{counted(found.n_needed, 'direction')}** can hold {ENOUGH:.0%} of the variance of "
        f"these {len(found.trees)} columns. The most alike are those of trees {first + 1} and "
        f"{second + 1}, with a correlation of {correlation:.2f}. The final classifier is given "
        f"{len(study.stages.kept)} of them."
    )
    with slider:
        controls.parameter_control(MLL_BCT, "kept_share")
    left, right = st.columns(2, gap="medium")
    with left:
        chart(
            correlation_figure(found, study.stages.kept),
            "Each cell is the correlation of two new columns on the training rows. A strong "
            "colour off the diagonal is a pair that says the same.",
            key="column-correlations",
            data=found.correlation_table,
        )
    with right:
        chart(
            variance_figure(found),
            "The farther the curve bends above the dashed line, the more the columns repeat each "
            "other. Each is scaled to the same spread first.",
            key="column-variance",
            data=found.held_table,
        )
    if constant := study.n_trees - len(found.trees):
        notes([f"Left out: {counted(constant, 'tree')} with no split, and so a constant column."])
