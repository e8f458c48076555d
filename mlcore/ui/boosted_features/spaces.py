"""The rows in the original and in the new space, where the overfitting shows."""

from typing import Any

import numpy as np
import streamlit as st

from mlcore.data.errors import counted
from mlcore.ui.boosted_features.part_figures import space_figure
from mlcore.ui.boosted_features.projection import new_space, original_space
from mlcore.ui.boosted_features.residuals import note_thinning
from mlcore.ui.boosted_features.study import HELD_OUT, TRAINING, LabelStudy
from mlcore.ui.shell import address
from mlcore.ui.shell.elements import chart
from mlcore.ui.shell.glossary import explain


def show_spaces(study: LabelStudy) -> None:
    original, new = original_space(study), new_space(study)
    st.markdown(
        "The new columns are made to pull the training rows apart. Whatever the held-out rows do "
        f"not follow is **overfitting**. {_gap(new.auc)}",
        help=f"AUC: {explain('AUC')}",
    )
    left, right = st.columns(2, gap="medium")
    with left:
        st.markdown(f"**Original space:** {counted(study.data.n_features, 'feature')}")
        chart(
            space_figure(original, "From the mean × to the mean ● →"),
            "Each mark is a row; click one to follow it. The AUC measures the order from left to "
            "right. Upwards is the widest spread that remains.",
            key="original-space",
            data=original.rows,
            on_click=_follow,
        )
    with right:
        st.markdown(f"**New space:** {study.n_trees} leaf values")
        chart(
            space_figure(new, "Sum of the leaf values →"),
            "The same rows by their new columns. If the classes part above but mix below, the "
            "trees have learned the training rows by heart.",
            key="new-space",
            data=new.rows,
            on_click=_follow,
        )
    note_thinning(study)


def _gap(auc: dict[str, float]) -> str:
    if np.isnan(auc[HELD_OUT]):
        return "Here the held-out rows are all of one class, so they cannot tell."
    return (
        f"In the new space the AUC is **{auc[TRAINING]:.3f}** on training rows and "
        f"**{auc[HELD_OUT]:.3f}** on held-out rows."
    )


def _follow(point: dict[str, Any]) -> None:
    address.write({"view": "row", "row": point.get("customdata"), "shuffled": None})
