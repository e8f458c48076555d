"""Phase 1, one row at a time."""

import streamlit as st

from mlcore.clustering.clustering_feature import count, of_rows
from mlcore.plots.cf_tree import tree_figure, tree_table
from mlcore.plots.row_map import growth_map
from mlcore.teaching.cf_arithmetic import cf_formula, radius_formula, sum_formula
from mlcore.teaching.glossary import explain
from mlcore.teaching.row_tree import RowTree
from mlcore.teaching.tree_growth import Growth, events, n_steps, narrate, replay
from mlcore.ui import address
from mlcore.ui.elements import chart
from mlcore.ui.stepper import stepper

_JUMPS = {"absorb": "Absorb", "new entry": "New entry", "split": "Split"}


def show_growth(study: RowTree, *, with_map: bool = True) -> None:
    last = n_steps(study)
    n_rows = stepper("Rows inserted", "inserted", 1, last, min(2, last), explain("Rows inserted"))
    growth = replay(study, n_rows)
    row = int(study.split.train[n_rows - 1])
    words, pictures = st.columns([2, 3], gap="medium")
    with words:
        _jumps(study, n_rows)
        st.markdown(narrate(growth, row))
        _arithmetic(study, growth, row)
    with pictures:
        _pictures(study, growth, row, with_map)
    if last < len(study.split.train):
        st.caption(f"This shows the first {last} of {len(study.split.train):,} training rows.")


def _arithmetic(study: RowTree, growth: Growth, row: int) -> None:
    cf, nearest = of_rows(study.points[[row]])[0], growth.insertions[-1].nearest
    if nearest is None:
        st.latex(cf_formula(cf))
    else:
        st.latex(sum_formula(nearest, cf))
        st.latex(radius_formula(nearest + cf, growth.tree.threshold))
    st.caption(
        f"LS adds up the rows' {study.points.shape[1]} scaled values, and SS their squares. "
        f"The threshold is {study.grouper.threshold:g} × {study.birch.data_radius:.2f}, "
        "the radius of all training rows."
    )


def _jumps(study: RowTree, n_rows: int) -> None:
    later = events(study)[n_rows:]
    with st.container(horizontal=True, vertical_alignment="center"):
        st.caption("Next:", width="content")
        for kind, label in _JUMPS.items():
            target = n_rows + 1 + later.index(kind) if kind in later else None
            st.button(
                label,
                disabled=not target,
                on_click=address.write,
                args=({"inserted": target},),
                type="tertiary",
                icon=":material/skip_next:",
            )


def _pictures(study: RowTree, growth: Growth, row: int, with_map: bool) -> None:
    tree, insertion = growth.tree, growth.insertions[-1]
    nodes, entries, joined = tree_table(tree), tree.entries(), growth.newest_entry
    chart(
        tree_figure(
            nodes,
            path=growth.newest_path,
            marked=[node for pair in insertion.splits for node in pair],
            marked_entry=joined,
            height=300,
        ),
        f"The heavy line leads to the entry that now holds row {row}, framed, with "
        f"N = {count(entries[joined]):.0f}. Nodes that have just split are framed too.",
        key="growing-tree",
        data=nodes,
    )
    if with_map:
        leaves = nodes["leaf"][nodes["kind"] == "entry"]
        chart(
            growth_map(study, entries, leaves - 1, row, joined, height=260),
            "The entries on the map of the rows, marked by leaf. The cross is the newest row.",
            key="growing-map",
            data=None,
        )
