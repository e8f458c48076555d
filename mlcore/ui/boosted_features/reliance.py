"""How much the final classifier leans on the original, cluster and new columns."""

import streamlit as st

from mlcore.plots.boosted.reliance import kinds_figure, top_columns_figure
from mlcore.teaching.boosted.final_stage import NEW, column_gains, kind_shares
from mlcore.teaching.boosted.study import LabelStudy
from mlcore.ui.elements import chart


def show_reliance(study: LabelStudy) -> None:
    gains = column_gains(study)
    if not gains["gain"].any():
        st.info("The final classifier found no split for this label, so it leans on no column.")
        return
    kinds = kind_shares(gains)
    st.markdown(
        f"The new columns are {kinds.loc[NEW, 'columns']:.0%} of what the final classifier sees, "
        f"and bring **{kinds.loc[NEW, 'gain']:.1%} of its gain**: the drop in its training loss."
    )
    left, right = st.columns(2, gap="medium")
    with left:
        chart(
            kinds_figure(kinds),
            "A bar that passes its diamond is a kind of column that counts for more than its "
            "number, given in brackets.",
            key="reliance-by-kind",
            data=kinds.reset_index(),
        )
    with right:
        chart(
            top_columns_figure(gains),
            "The single columns with most gain. Gain is measured on training rows, so it shows "
            "trust, whether or not that is deserved.",
            key="reliance-by-column",
            data=gains,
        )
