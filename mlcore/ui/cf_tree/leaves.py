"""The finished tree with its leaves' themes, and the rows of one leaf."""

from functools import partial

import numpy as np
import streamlit as st

from mlcore.plots.cf_tree import leaves_picture
from mlcore.plots.leaf_labels import N_SHUFFLES, LeafLabels, agreement, themes_answer
from mlcore.plots.row_text import row_table
from mlcore.plots.row_tree import RowTree
from mlcore.ui.cf_tree.current import (
    MLL_BCT,
    current_tree,
    more_settings,
    raised_threshold,
    size_control,
)
from mlcore.ui.shell import address, controls, elements, page, state, widgets
from mlcore.ui.shell.glossary import explain
from mlcore.wording import quoted


def leaves_view() -> None:
    study = current_tree()
    with page.beside():
        _detail_control(study)
        shuffled = widgets.toggle("Shuffle the rows", "shuffled", help=explain("Chance"))
        more_settings()
        page.try_this("Click a leaf. Its rows then appear below the tree.")
    if study is None:
        return
    leaves = study.dealt_leaves() if shuffled else study.leaves
    found = study.leaf_labels(leaves)
    leaf = _chosen_leaf(found, leaves)
    elements.drawing(
        partial(leaves_picture, study.birch.tree, found, chosen=leaf, picks=True),
        "Each row starts at the root, and follows the branch whose rows are most like it. "
        "A thicker branch carries more rows.",
        key="leaves",
        alt="The CF-Tree, with the theme of each leaf",
        data=found.table,
        on_pick=lambda value: address.write(
            {"leaf": None if value == address.read("leaf") else value}
        ),
    )
    if leaf is not None:
        _show_leaf(study, found, leaf, np.flatnonzero(leaves == leaf))
    elif shuffled:
        page.answer(
            f"With the rows in random leaves, {found.n_themed} of the leaves get a theme.",
            f"That is what chance gives. In the real tree, {study.leaf_labels().n_themed} do.",
        )
    else:
        _answer(study, found)


def _detail_control(study: RowTree | None) -> None:
    """The one of two sliders that acts on this data.

    Where phase 2 condenses the tree, its size limit decides the leaves and the threshold hardly
    does. The choice is remembered, so that a slider never goes from under the hand.
    """
    key = f"_is-condensed/{state.current_data().fingerprint}"
    if study:
        st.session_state.setdefault(key, study.condensed_threshold is not None)
    if st.session_state.get(key, True):
        size_control()
    else:
        controls.parameter_control(MLL_BCT, "cf_threshold")
        st.caption(raised_threshold(study) if study else "")


def _chosen_leaf(found: LeafLabels, leaves: np.ndarray) -> int | None:
    """From 0. When the rows change leaves, a number means another leaf, so it is let go."""
    chosen, earlier = st.session_state.get("_chosen-leaf", (None, None))
    if chosen == address.read("leaf") and not np.array_equal(earlier, leaves):
        address.write({"leaf": None})
    st.session_state["_chosen-leaf"] = address.read("leaf"), leaves
    number = widgets.read_number("leaf", 0, 1, len(found.sizes))
    return number - 1 if number else None


def _answer(study: RowTree, found: LeafLabels) -> None:
    alike = agreement(study.data.Y, study.leaves, state.current_seed())
    page.answer(
        themes_answer(found, alike),
        "The tree groups rows by their features. A theme is a label that is much more common in "
        "a leaf than in all rows.",
    )
    fold = page.details()
    if fold and alike:
        fold.caption(
            f"Two rows of one leaf share {alike.shared:.2f} labels on average. In {N_SHUFFLES} "
            f"random shuffles they share {alike.chance:.2f} (p = {alike.p_value:.3f})."
        )


def _show_leaf(study: RowTree, found: LeafLabels, leaf: int, inside: np.ndarray) -> None:
    data = study.data
    labels = found.themes[leaf] or [int(found.shares[leaf].argmax())]
    shares = (
        f"{found.shares[leaf, j]:.0%} of them have {quoted(found.names[j])} "
        f"(all rows: {found.overall[j]:.0%})."
        for j in labels
    )
    page.answer(f"{found.title(leaf)}.", " ".join(shares) if len(inside) else "")
    names = np.array(found.names)
    rows = row_table(data, data.texts).iloc[inside]
    rows["its labels"] = [", ".join(names[row == 1]) for row in data.Y[inside]]
    alt = f"The rows in leaf {leaf + 1}"
    elements.table(rows, key="leaf-rows", alt=alt, height=min(330, 38 + 35 * len(rows)))
    elements.export_csv(f"Leaf {leaf + 1}'s rows (CSV)", rows, "leaf-rows")
