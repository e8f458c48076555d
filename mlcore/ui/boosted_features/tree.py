"""One tree drawn out, with a row's way through it."""

from itertools import pairwise

import streamlit as st

from mlcore.data.errors import counted
from mlcore.plots.boosted.tree import tree_figure
from mlcore.teaching.boosted.study import LabelStudy
from mlcore.teaching.boosted.tree_walk import LeafSum, asked_value, leaf_sum, node_table, row_path
from mlcore.teaching.glossary import explain
from mlcore.ui import widgets
from mlcore.ui.boosted_features.current import describe_row, row_control
from mlcore.ui.elements import chart, literal


def show_boosted_tree(study: LabelStudy) -> int:
    """Gives the tree that is shown, from 0."""
    words, picture = st.columns([3, 4], gap="medium")
    with words:
        number = widgets.slider(
            "Tree", "tree", 1, study.n_trees, 1, 1, help=explain("Boosted tree")
        )
        tree, row = number - 1, row_control(study)
        nodes, path = node_table(study, tree), row_path(study, tree, row)
        by_number = nodes.set_index("node").to_dict("index")
        answers = [
            f"1. {literal(by_number[node]['feature'])} {literal(by_number[node]['condition'])}? "
            f"It is {asked_value(study, tree, node, row)}: **{by_number[child]['answer']}**."
            for node, child in pairwise(path)
        ]
        with st.container(key="tree-walk"):
            st.markdown(describe_row(study, row))
            st.markdown("\n".join(answers) or "This tree found no question worth asking.")
            value = study.columns[row, tree]
            st.markdown(f"Its leaf's value, **{value:+.3f}**, is its new column {number}.")
        if answers:
            _arithmetic(leaf_sum(study, tree, path[-1]))
    with picture:
        chart(
            tree_figure(nodes, path),
            f"The heavy line is row {row}'s way. A leaf ▲ raises the label's odds and ▼ lowers "
            "them; in brackets, how many of its training rows have the label.",
            key="boosted-tree",
            data=nodes,
        )
    return tree


def _arithmetic(found: LeafSum) -> None:
    st.latex(
        rf"{found.learning_rate:.2g} \times \frac{{{found.residuals:+.2f}}}"
        rf"{{{found.weight:.2f} + {found.penalty:g}}} = {found.value:+.3f}"
    )
    st.caption(
        f"The learning rate, times the summed residuals of the leaf's "
        f"{counted(found.n_rows, 'training row')}, over their summed p(1 − p) plus a penalty. "
        "p is a row's probability before this tree, and its residual is truth − p."
    )
