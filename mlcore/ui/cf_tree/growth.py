"""A row's way into the tree: while it grows, one row at a time, and when it is finished."""

from dataclasses import dataclass
from functools import partial
from typing import Any, Literal, get_args

import numpy as np
import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from mlcore.arrays import Columns
from mlcore.methods.boosting.cf_tree import CFTree, Insertion, count, of_rows, radius
from mlcore.plots.icicle import entries_picture
from mlcore.plots.row_text import row_words
from mlcore.plots.row_tree import RowTree
from mlcore.ui.cf_tree.arithmetic import cf_formula, spread_formula, sum_formula
from mlcore.ui.shell import address, elements, page, widgets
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
    tree = CFTree(
        study.birch.rounds[0][0], study.grouper.branching_factor, study.grouper.absorption
    )
    rows = of_rows(study.points[study.split.train[:n_rows]])
    return Growth(tree, [tree.insert(row) for row in rows])


def _event(insertion: Insertion) -> Event:
    if insertion.absorbed:
        return "absorb"
    return "split" if insertion.splits else "new entry"


def events(study: RowTree) -> list[Event]:
    """What becomes of each row of the walk-through."""
    return [_event(insertion) for insertion in replay(study, n_steps(study)).insertions]


def narrate(growth: Growth, row: int) -> tuple[str, str]:
    """What became of the last row, and why."""
    insertion, limit = growth.insertions[-1], growth.tree.branching_factor
    if insertion.nearest is None:
        return f"New entry: row {row} is the first.", "An entry is a tight group of rows."
    measure = growth.tree.absorption
    if insertion.absorbed:
        why = f"With the row, that entry's {measure} stays within the threshold."
        return f"Absorb: row {row} joins its nearest entry.", why
    if not insertion.splits:
        why = f"With the row, its nearest entry's {measure} would pass the threshold."
        return f"New entry: row {row} starts its own.", why
    rising = " Its parent splits too." if len(insertion.splits) > 1 else ""
    if len(insertion.splits) == len(insertion.path):
        rising += " The tree gains a new root."
    return (
        f"Split: row {row} makes {limit + 1} entries in a leaf with room for {limit}.",
        f"The leaf splits around its two farthest entries.{rising}",
    )


def growth_view(study: RowTree, beside: DeltaGenerator) -> str:
    last = n_steps(study)
    n_rows = stepper("Rows inserted", "inserted", 1, last, min(2, last), explain("Rows inserted"))
    growth, row = replay(study, n_rows), int(study.split.train[n_rows - 1])
    page.answer(*narrate(growth, row))
    split = [node for pair in growth.insertions[-1].splits for node in pair]
    marks = {"path": growth.newest_path, "split": split, "entry": growth.newest_entry}
    reading = f"Each bar is an entry, as tall as its rows. The blue one now holds row {row}."
    if split:
        reading += " The framed nodes have just split."
    if last < len(study.split.train):
        reading += f" Only the first {last} training rows are replayed."
    _show_entries(growth.tree, reading, "growing-tree", **marks)
    elements.notes(row_words(study.data, row))
    if fold := page.details("The arithmetic"):
        with fold:
            _arithmetic(study, growth, row)
    with beside:
        _jumps(study, n_rows)
    return "Jump to the next split, then go one row back."


def path_view(study: RowTree, beside: DeltaGenerator) -> str:
    with beside:
        first, last = int(study.split.test[0]), study.data.n_rows - 1
        row = widgets.number("Row", "row", 0, last, first, help=explain("Row"))
    steps, leaf = study.descent(row), study.leaves[row]
    reading = (
        "The blue nodes are the row's way: at each it takes the child with the nearest centre. "
        "Below each leaf are its entries: tight groups of rows, each as tall as it has rows."
    )
    _show_entries(study.birch.tree, reading, "row-path", path=steps["node"].tolist())
    elements.export_csv("The row's path (CSV)", steps, "row-steps")
    choices = [
        "1. It goes on to the only child."
        if np.isnan(runner_up)
        else f"1. Of {among:.0f} children the nearest is {near:.2f} away, the next {runner_up:.2f}."
        for _, among, near, runner_up in steps.values[:-1]
    ]
    st.markdown("\n".join(choices))
    elements.notes(row_words(study.data, row))
    theme = study.leaf_labels().name(leaf)
    page.answer(
        f"Row {row} ({study.parts[row]}) reaches leaf {leaf + 1}: {theme}.",
        f"Its nearest cluster is {study.clusters[row] + 1}. The row's labels, which the tree "
        f"never sees: {', '.join(study.labels_of(row)) or 'none'}.",
    )
    return "Step through the rows. Do their labels fit their leaf's theme?"


def _show_entries(tree: CFTree, reading: str, key: str, **marks: Any) -> None:
    def entries() -> Columns:
        sizes = [len(tree.nodes[leaf].cfs) for leaf in tree.leaves()]
        cfs, leaves = tree.entries(), np.repeat(np.arange(len(sizes)) + 1, sizes)
        return {"leaf": leaves, "N": count(cfs).astype(int), "radius": radius(cfs)}

    picture = partial(entries_picture, tree, **marks)
    elements.drawing(picture, reading, key=key, alt="The tree over its entries", data=entries)


def _arithmetic(study: RowTree, growth: Growth, row: int) -> None:
    cf, nearest = of_rows(study.points[[row]])[0], growth.insertions[-1].nearest
    if nearest is None:
        st.latex(cf_formula(cf))
    else:
        st.latex(sum_formula(nearest, cf))
        st.latex(spread_formula(nearest + cf, study.grouper.absorption, growth.tree.threshold))
    st.caption(
        f"LS adds up the rows' {study.points.shape[1]} scaled values, and SS their squares. "
        f"The threshold is {study.grouper.threshold:g} × {study.scale:.2f}, "
        f"the {study.grouper.absorption} of all training rows."
    )


def _jumps(study: RowTree, n_rows: int) -> None:
    later = events(study)[n_rows:]
    with st.container(horizontal=True, gap="xsmall"):
        for kind in get_args(Event):
            target = n_rows + 1 + later.index(kind) if kind in later else None
            jump = partial(address.write, {"inserted": target})
            st.button(f"Next {kind}", disabled=not target, on_click=jump)
