"""One tree, a row's way through it, and the new column that it makes."""

from functools import partial

import pandas as pd
import streamlit as st

from mlcore.plots.boosted_tree import columns_picture, node_table, row_path, tree_picture
from mlcore.plots.label_study import LabelStudy
from mlcore.plots.markup import join
from mlcore.plots.row_text import row_table, row_words
from mlcore.ui.boosted_features.current import label_controls, label_study
from mlcore.ui.shell import controls, elements, page, widgets
from mlcore.ui.shell.glossary import explain
from mlcore.wording import quoted


def tree_view() -> None:
    label = label_controls()
    page.try_this("Go to the next tree. Each tree adds one more column.")
    study = label_study(label)
    if study is None:
        return
    with st.container(horizontal=True):
        tree = widgets.slider(
            "Tree", "tree", 1, study.model.n_trees, 1, 1, help=explain("Boosted tree")
        )
        row = controls.row_control(study.trial.data, study.first_row(), width=150)
    _show_tree(study, tree - 1, row)


def _show_tree(study: LabelStudy, tree: int, row: int) -> None:
    nodes = node_table(study, tree)
    elements.drawing(
        join(tree_picture(nodes, row_path(study, tree, row)), columns_picture(study, tree, row)),
        key="boosted-tree",
        alt=f"The questions and leaves of tree {tree + 1}, and the column that it makes",
        data=nodes,
    )
    elements.notes(row_words(study.trial.data, row))
    elements.export_csv("Each row's new features (CSV)", partial(_features, study), "new-features")
    page.answer(
        f"Row {study.trial.data.positions[row]} ends in a leaf with the value "
        f"{study.columns[row, tree]:+z.2f}. That value is its new feature.",
        f"The row answers the questions along the blue path. A value above 0 is a sign of "
        f"{quoted(study.name)}, and one below 0 is a sign against it.",
    )


def _features(study: LabelStudy) -> pd.DataFrame:
    columns = {f"tree {number}": values for number, values in enumerate(study.columns.T, 1)}
    return row_table(study.trial.data, columns)
