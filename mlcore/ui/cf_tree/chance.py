"""Whether rows of one leaf share more labels than chance would give."""

from functools import partial

import pandas as pd
import streamlit as st

from mlcore.plots.leaf_labels import agreement_figure, leaf_label_heatmap, leaf_label_shares
from mlcore.teaching.leaf_agreement import N_SHUFFLES, agreement_table, verdict
from mlcore.teaching.row_tree import RowTree
from mlcore.ui import state
from mlcore.ui.elements import chart


def agreements(study: RowTree) -> pd.DataFrame:
    with st.spinner("Dealing the rows at random…"):
        return agreement_table(study, state.current_seed())


def show_chance(study: RowTree) -> None:
    found = agreements(study)
    st.markdown(f"MLL-BCT hopes that rows in one leaf have similar labels. {verdict(found)}")
    left, right = st.columns(2, gap="medium")
    with left:
        show_agreement(found)
    with right:
        shares = leaf_label_shares(study)
        chart(
            leaf_label_heatmap(shares),
            "Each cell is the share of a leaf's rows with that label. If leaves said nothing "
            "about the labels, each line would have one colour.",
            key="leaf-label-shares",
            data=partial(shares.rename, columns=lambda n: n if n == "label" else f"leaf {n}"),
        )


def show_agreement(found: pd.DataFrame) -> None:
    chart(
        agreement_figure(found),
        f"A solid bar beyond the whisker beats chance. The whisker covers 95% of {N_SHUFFLES} "
        "random deals of the rows into groups of the same sizes.",
        key="leaves-against-chance",
        data=found,
    )
