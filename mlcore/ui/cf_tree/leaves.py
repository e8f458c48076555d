"""The finished tree over its leaves' labels, and one leaf opened up."""

from functools import partial
from typing import Any

import numpy as np
import pandas as pd
import plotly.graph_objects as go
import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from mlcore.data.errors import counted
from mlcore.methods.boosting.cf_tree import count
from mlcore.plots import icicle, style
from mlcore.plots.cf_tree import agreement, themes_answer
from mlcore.plots.row_tree import RowTree
from mlcore.ui.cf_tree.arithmetic import cf_formula, spread_formula
from mlcore.ui.shell import address, page, state, widgets
from mlcore.ui.shell.elements import chart, drawing, export_csv, table
from mlcore.ui.shell.glossary import explain

MOST_LABELS = 12


def leaves_view(study: RowTree, beside: DeltaGenerator) -> str:
    with beside:
        shuffled = widgets.toggle("Shuffle the rows", "shuffled", help=explain("Chance"))
    leaf = show_icicle(study, shuffled=shuffled)
    leaves = study.dealt_leaves() if shuffled else study.leaves
    found = study.leaf_labels(leaves)
    if shuffled:
        themed, real = (sum(map(bool, each.themes)) for each in (found, study.leaf_labels()))
        page.answer(
            f"This is chance: dealt at random, {themed} of the leaves get a theme, against {real}.",
            "The leaves keep their sizes. Narrow ones vary most, as they have few rows.",
        )
        return "Switch the shuffle off, and compare the patterns."
    # Right under the picture, since a finger cannot hit a narrow leaf.
    _leaf_control(found)
    if leaf is None:
        page.answer(*themes_answer(found, agreement(study.data.Y, leaves, state.current_seed())))
        return "Click a leaf. Then shuffle, to see chance."
    top = found.themes[leaf] or np.argsort(-found.shares[leaf], kind="stable")[:2].tolist()
    shares = (
        f"{found.shares[leaf, j]:.0%} have {found.names[j]} (all rows: {found.overall[j]:.0%})"
        for j in top
    )
    page.answer(f"{found.title(leaf)}.", f"Of these, {' and '.join(shares)}.")
    beside.button("See its rows", on_click=page.scroll_to, args=("table-leaf-rows",))
    _show_rows(study, leaf + 1)
    if fold := page.details("Its labels and sums"):
        with fold:
            _show_label_mix(study, leaf + 1)
            _leaf_cf(study, leaf + 1)
    return "Click the leaf again to let it go."


def show_icicle(
    study: RowTree,
    *,
    key: str = "icicle",
    leaf_key: str | None = "leaf",
    shuffled: bool = False,
    reading: str | None = None,
) -> int | None:
    """The tree over its leaves' labels. Gives the leaf that the address chooses, from 0.

    With no ``leaf_key`` nothing can be chosen. ``shuffled`` deals the rows to the leaves at random.
    """
    found = study.leaf_labels(study.dealt_leaves() if shuffled else None)
    leaf = chosen_leaf(study, leaf_key) if leaf_key and not shuffled else None

    def choose(value: str) -> None:
        again = leaf is not None and value == str(leaf + 1)
        address.write({str(leaf_key): None if again else value})

    def shares() -> pd.DataFrame:
        columns = [f"leaf {number + 1}" for number in range(len(found.sizes))]
        table = pd.DataFrame(found.shares.T, pd.Index(found.names, name="label"), columns)
        return table.reset_index()

    if reading is None:
        singles = int((count(study.birch.tree.entries()) == 1).sum())
        reading = (
            "A leaf is as wide as its rows. The stronger a cell's blue, the more of them have that "
            "label. Entries are tight groups of rows"
        )
        reading += f", but for {counted(singles, 'lone row')}." if singles else "."
        if study.n_set_aside:
            reading += f" Set aside as outliers: {counted(study.n_set_aside, 'training row')}."
        if len(found.names) > icicle.MOST_LABELS:
            reading += f" {icicle.MOST_LABELS} of {len(found.names):,} labels are drawn."
    marks: dict[str, Any] = {"chosen": leaf, "picks": bool(leaf_key) and not shuffled}
    drawing(
        partial(
            icicle.icicle_picture, study.birch.tree, found, set_aside=study.n_set_aside, **marks
        ),
        reading,
        key=key,
        alt="The CF-Tree, over the share of each leaf's rows that have each label",
        data=shares,
        on_pick=choose,
    )
    return leaf


def chosen_leaf(study: RowTree, key: str = "leaf") -> int | None:
    """From 0. When the tree changes, the choice follows the leaf's rows, or else is let go."""
    number = widgets.read_number(key, 0, 1, len(study.birch.tree.leaves()))
    memory = f"_leaf-rows/{address.page()}/{key}"
    text, fingerprint, rows = st.session_state.get(memory, (None, None, None))
    if text is not None and text == address.read(key):
        number = 0
        if fingerprint == study.data.fingerprint:
            same = (
                n for n in np.unique(study.leaves[rows]) if (study.leaves == n).sum() == len(rows)
            )
            number = next((int(n) + 1 for n in same if (study.leaves[rows] == n).all()), 0)
        address.write({key: number or None})
    inside = np.flatnonzero(study.leaves == number - 1)
    kept = str(number) if len(inside) else None
    st.session_state[memory] = kept, study.data.fingerprint, inside
    return number - 1 if number else None


def _leaf_control(found: icicle.LeafLabels) -> None:
    leaves = {0: "Choose a leaf"} | {
        leaf + 1: found.title(leaf) for leaf in range(len(found.sizes))
    }
    widgets.select("Leaf", "leaf", leaves, label_visibility="collapsed", width=358)


def _show_label_mix(study: RowTree, leaf: int) -> None:
    mix = study.label_mix(leaf - 1)
    chart(
        label_mix_figure(mix),
        f"A bar that passes its diamond is a label more common in leaf {leaf} than in all rows.",
        key="leaf-labels",
        data=mix,
    )


def _leaf_cf(study: RowTree, leaf: int) -> None:
    tree = study.birch.tree
    cf = tree.nodes[tree.leaves()[leaf - 1]].cfs.sum(axis=0)
    st.markdown(f"**Leaf {leaf}'s CF**", help=explain("Clustering feature (CF)"))
    st.latex(cf_formula(cf))
    st.latex(spread_formula(cf, study.grouper.absorption))
    arriving = int((study.leaves[study.split.train] == leaf - 1).sum())
    if arriving != count(cf):
        st.caption(
            f"N counts the training rows stored here as the tree grew. Centroids have moved "
            f"since, so {arriving:,} reach this leaf in the finished tree."
        )


def _show_rows(study: RowTree, leaf: int) -> None:
    inside = np.flatnonzero(study.leaves == leaf - 1)
    rows = study.assignments().iloc[inside][["row", "part", "cluster"]]
    rows.insert(1, "labels", [", ".join(study.labels_of(row)) for row in inside.tolist()])
    for name, texts in reversed(study.data.texts.items()):
        rows.insert(2, f"{name} in the file" if name in rows else name, texts[inside])
    alt = f"The {counted(len(inside), 'row')} in leaf {leaf}"
    table(rows, key="leaf-rows", alt=alt, height=min(330, 38 + 35 * len(rows)))
    export_csv(f"Leaf {leaf}'s rows (CSV)", rows, "leaf-rows")


def label_mix_figure(mix: pd.DataFrame) -> go.Figure:
    """From ``RowTree.label_mix``."""
    top = mix.head(MOST_LABELS)
    names = top["label"].tolist()
    shared = {
        "y": np.arange(len(top)),
        "hovertext": [style.plain(name) for name in names],
        "hovertemplate": "%{hovertext}: %{x:.0%}",
    }
    bars = {
        "type": "bar",
        "name": "in this leaf",
        "orientation": "h",
        "x": top["in leaf"].to_numpy(),
        "marker": {"color": style.BLUE},
    }
    overall = {
        "type": "scatter",
        "name": "in all rows",
        "mode": "markers",
        "x": top["overall"].to_numpy(),
        "cliponaxis": False,
        "marker": {"symbol": "diamond", "size": 10, "color": "white", "line": {"width": 2}},
    }
    return style.figure(
        [bars | shared, overall | shared],
        height=100 + 21 * len(top),
        xaxis={"tickformat": ".0%", "rangemode": "tozero"},
        yaxis=style.name_axis(names, limit=18) | {"autorange": "reversed"},
    )
