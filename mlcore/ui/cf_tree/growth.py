"""Phase 1 of the CF-Tree, one row at a time."""

from functools import partial

import streamlit as st

from mlcore.arrays import Floats
from mlcore.methods.boosting.cf_tree import SPREADS, CFTree, Insertion, of_rows
from mlcore.plots.cf_tree import entries_picture
from mlcore.plots.row_text import row_words
from mlcore.plots.row_tree import RowTree
from mlcore.ui.cf_tree.current import MLL_BCT, current_tree, more_settings
from mlcore.ui.shell import address, controls, elements, page
from mlcore.ui.shell.glossary import explain
from mlcore.ui.shell.stepper import stepper

# With more rows, the tree can have too many leaves for one screen.
MOST_STEPS = 100
_FIRST_STEP = 36


def replay(study: RowTree, n_rows: int) -> tuple[CFTree, list[Insertion]]:
    """The tree that the first ``n_rows`` training rows make, and what became of each."""
    grouper = study.grouper
    tree = CFTree(study.birch.rounds[0][0], grouper.branching_factor, grouper.absorption)
    return tree, [tree.insert(row) for row in of_rows(study.points[study.split.train[:n_rows]])]


def growth_view() -> None:
    with page.beside():
        controls.parameter_control(MLL_BCT, "cf_threshold")
    study = current_tree()
    if study is None:
        return
    last = min(len(study.split.train), MOST_STEPS)
    first = min(_FIRST_STEP, last)
    n_rows = stepper("Rows inserted", "inserted", 1, last, first, explain("Rows inserted"))
    _show_step(study, n_rows)
    with page.beside():
        later = replay(study, last)[1][n_rows:]
        split = next((n for n, each in enumerate(later, n_rows + 1) if each.splits), None)
        jump = partial(address.write, {"inserted": split})
        st.button("Next split", on_click=jump, disabled=not split, help=explain("Node split"))
        more_settings()
        page.try_this("Raise the threshold. More rows then join an entry, and the tree is smaller.")


def _show_step(study: RowTree, n_rows: int) -> None:
    tree, insertions = replay(study, n_rows)
    insertion, row = insertions[-1], int(study.split.train[n_rows - 1])
    split = insertion.splits[0] if insertion.splits else ()
    elements.drawing(
        partial(entries_picture, tree, newest=insertion.place, split=split),
        "Each circle is an entry: a small group of similar rows. Its number counts the rows. "
        "The newest row is in the blue one.",
        key="growing-tree",
        alt="The growing tree, with the entries of each leaf",
    )
    elements.notes(row_words(study.data, row))
    if insertion.nearest is None:
        page.answer("The first row starts the first entry.")
        return
    joined = insertion.nearest + of_rows(study.points[[row]])[0]
    width = SPREADS[tree.absorption](joined) / (study.scale or 1)
    headline, side = "The newest row starts a new entry.", "over"
    if insertion.absorbed:
        headline, side = "The newest row joins its nearest entry.", "within"
    elif split:
        headline = "The newest row overfills its leaf, so the leaf splits into the two orange ones."
    page.answer(
        headline,
        f"With this row, the nearest entry would have a {tree.absorption} of {width:.3f}. "
        f"That is {side} the threshold of {study.grouper.threshold:.2f}.",
    )
    if fold := page.details():
        with fold:
            _arithmetic(study, joined)


def _arithmetic(study: RowTree, cf: Floats) -> None:
    """In the threshold's own unit, in which all training rows together measure 1."""
    unit, measure = study.scale or 1, study.grouper.absorption
    n, squares, length = cf[0], cf[1] / unit**2, cf[2:] @ cf[2:] / unit**2
    factor = "" if measure == "radius" else r"\sqrt{\tfrac{2N}{N - 1}}"
    st.caption(
        "An entry keeps only three sums: its number of rows N, the sum of the rows LS, and the sum "
        f"of their squares SS. With this row, N = {n:.0f}, |LS|² = {length:.3f} and "
        f"SS = {squares:.3f}. The unit is the {measure} of all training rows."
    )
    st.latex(
        rf"\text{{{measure}}} = {factor}\sqrt{{\tfrac{{SS}}{{N}} - \tfrac{{|LS|^2}}{{N^2}}}}"
        f" = {SPREADS[measure](cf) / unit:.3f}"
    )
