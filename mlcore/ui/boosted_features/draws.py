"""Which features each tree drew, and which it used."""

import streamlit as st

from mlcore.data.errors import counted
from mlcore.plots.boosted.draws import MOST_FEATURES, draws_figure
from mlcore.teaching.boosted.draws import feature_draws
from mlcore.teaching.boosted.study import LabelStudy
from mlcore.ui.boosted_features.current import open_tree
from mlcore.ui.elements import chart, notes


def show_draws(study: LabelStudy) -> None:
    draws = feature_draws(study)
    width = len(draws.names)
    st.markdown(
        f"Each tree draws **{draws.per_tree:,} of the {counted(width, 'feature')}** at random and "
        f"may ask only about those, so the trees differ. A tree uses "
        f"{draws.used.sum(axis=1).mean():.1f} of them on average."
    )
    chart(
        draws_figure(draws),
        "Each column of marks is one tree; click it to open the tree. On the right: how many "
        "trees used the feature, of those that drew it.",
        key="feature-draws",
        data=draws.table,
        on_click=open_tree,
    )
    remarks = []
    if width > MOST_FEATURES:
        remarks.append(
            f"These are the {MOST_FEATURES} most used features; the download has all. "
            f"The trees use {draws.used.any(axis=0).sum():,} in all."
        )
    if dropped := study.data.n_features - width:
        remarks.append(
            f"Left out of every draw: {counted(dropped, 'feature')}, constant or nearly always 0 "
            "in the training rows."
        )
    notes(remarks)
