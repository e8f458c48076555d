"""Phase 1, one row at a time."""

from dataclasses import dataclass
from typing import Literal

import streamlit as st

from mlcore.methods.boosting.cf_tree import CFTree, Insertion, count, of_rows
from mlcore.plots.cf_tree import tree_figure, tree_table
from mlcore.plots.row_tree import RowTree
from mlcore.ui.cf_tree.arithmetic import cf_formula, radius_formula, sum_formula
from mlcore.ui.cf_tree.row_map import growth_map
from mlcore.ui.shell import address
from mlcore.ui.shell.elements import chart
from mlcore.ui.shell.glossary import explain
from mlcore.ui.shell.stepper import stepper

# Past this many rows, phase 1's tree is too large to draw and too slow to replay.
MOST_STEPS = 600

Event = Literal["absorb", "new entry", "split"]


@dataclass(frozen=True)
class Growth:
    """A tree, and what became of each row that it took in."""

    tree: CFTree
    insertions: list[Insertion]

    @property
    def newest_path(self) -> list[int]:
        """The nodes from the root to the leaf that now holds the last row."""
        leaf = self.insertions[-1].place[0]
        parents = {child: n for n, node in enumerate(self.tree.nodes) for child in node.children}
        path = [leaf]
        while path[0] in parents:
            path.insert(0, parents[path[0]])
        return path

    @property
    def newest_entry(self) -> int:
        """The position in ``tree.entries()`` of the entry that holds the last row."""
        leaf, position = self.insertions[-1].place
        leaves = self.tree.leaves()
        return position + sum(len(self.tree.nodes[n].cfs) for n in leaves[: leaves.index(leaf)])


def n_steps(study: RowTree) -> int:
    return min(len(study.split.train), MOST_STEPS)


def replay(study: RowTree, n_rows: int) -> Growth:
    """The tree that the first ``n_rows`` training rows make, and what became of each."""
    tree = CFTree(study.birch.rounds[0][0], study.grouper.branching_factor)
    rows = of_rows(study.points[study.split.train[:n_rows]])
    return Growth(tree, [tree.insert(row) for row in rows])


def _event(insertion: Insertion) -> Event:
    if insertion.absorbed:
        return "absorb"
    return "split" if insertion.splits else "new entry"


def events(study: RowTree) -> list[Event]:
    """What becomes of each row of the walk-through."""
    return [_event(insertion) for insertion in replay(study, n_steps(study)).insertions]


def narrate(growth: Growth, row: int) -> str:
    """What became of the last row, as Markdown."""
    insertion, limit = growth.insertions[-1], growth.tree.branching_factor
    if insertion.nearest is None:
        return f"**New entry.** The tree is empty, so row {row} becomes its first entry."
    if insertion.absorbed:
        return f"**Absorb.** Row {row} joins its nearest entry, which stays tight enough."
    apart = f"Row {row} would make its nearest entry too wide, so it starts its own."
    if not insertion.splits:
        return f"**New entry.** {apart}"
    rising = " Its parent overflows and splits too." if len(insertion.splits) > 1 else ""
    if len(insertion.splits) == len(insertion.path):
        rising += " The tree gains a new root."
    return (
        f"**Split.** {apart} That makes {limit + 1} entries in a leaf with room for {limit}, "
        f"so the leaf splits around its two farthest entries.{rising}"
    )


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
