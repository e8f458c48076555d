"""One row's path from the root."""

import numpy as np
import streamlit as st

from mlcore.plots.cf_tree import tree_figure, tree_table
from mlcore.plots.row_tree import RowTree
from mlcore.ui.shell import widgets
from mlcore.ui.shell.elements import chart, literal
from mlcore.ui.shell.glossary import explain


def show_descent(study: RowTree) -> None:
    words, picture = st.columns([2, 3], gap="medium")
    with words:
        first_held_out = int(study.split.test[0])
        row = widgets.number(
            "Row", "row", 0, study.data.n_rows - 1, first_held_out, help=explain("Row")
        )
        steps = study.descent(row)
        part = "held-out" if study.held_out[row] else "training"
        labels = ", ".join(map(literal, study.labels_of(row))) or "none"
        st.markdown(f"Row {row} is a {part} row. Its labels, which the tree never sees: {labels}.")
        lines = [
            _choice(among, distance, runner_up)
            for _, among, distance, runner_up in steps.values[:-1]
        ]
        lines.append(f"It is in **leaf {study.leaves[row] + 1}**.")
        lines.append(
            f"Apart from the tree, phase 4 compares it with all {len(study.birch.centres)} "
            f"cluster centroids. The nearest is **cluster {study.clusters[row] + 1}**."
        )
        st.markdown("\n".join(f"{number}. {line}" for number, line in enumerate(lines, 1)))
    with picture:
        path = steps["node"].tolist()
        chart(
            tree_figure(tree_table(study.birch.tree), path=path, marked=path[-1:]),
            f"The heavy line is row {row}'s way down: at each node it takes the child whose "
            "centroid is nearest.",
            key="row-path",
            data=steps,
        )


def _choice(among: float, distance: float, runner_up: float) -> str:
    if np.isnan(runner_up):
        return "It goes on to the only child."
    return (
        f"Of {among:.0f} children it takes the nearest, {distance:.2f} away. "
        f"The next is {runner_up:.2f} away."
    )
