"""The finished tree beside the map of the rows, and one leaf opened up."""

from functools import partial
from typing import Any

import numpy as np
import pandas as pd
import plotly.graph_objects as go
import streamlit as st

from mlcore.data.errors import counted
from mlcore.methods.boosting.cf_tree import count
from mlcore.plots import icicle, style
from mlcore.plots.cf_tree import tree_figure, tree_table
from mlcore.plots.row_tree import RowTree
from mlcore.ui.cf_tree.arithmetic import cf_formula, radius_formula
from mlcore.ui.cf_tree.row_map import map_table, row_map
from mlcore.ui.shell import address, widgets
from mlcore.ui.shell.elements import chart, drawing, table
from mlcore.ui.shell.glossary import explain

_MOST_LISTED = 500
MOST_LABELS = 12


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
        reading = (
            "A leaf is as wide as its rows, and holds entries: tight groups of them. The stronger "
            "a cell's blue, the more of the leaf's rows have that label."
        )
        if len(found.names) > icicle.MOST_LABELS:
            reading += f" {icicle.MOST_LABELS} of {len(found.names):,} labels are drawn."
    picks = bool(leaf_key) and not shuffled
    drawing(
        partial(icicle.icicle_picture, study.birch.tree, found, chosen=leaf, picks=picks),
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


def show_leaves(study: RowTree) -> None:
    left, right = st.columns(2, gap="medium")
    with left:
        leaf = leaf_control(study)
        show_tree(study, leaf)
    with right:
        _map(study, leaf)
    if leaf:
        mix, summary, rows = st.columns([7, 5, 6], gap="medium")
        with mix:
            show_label_mix(study, leaf)
        with summary:
            _leaf_cf(study, leaf)
        with rows:
            _rows(study, leaf)


def leaf_control(study: RowTree, default: int = 0) -> int:
    """The chosen leaf, from 1. Only a ``default`` of 0 lets none be chosen."""
    sizes = np.bincount(study.leaves, minlength=len(study.birch.tree.leaves())).tolist()
    leaves = {n: f"Leaf {n} ({counted(size, 'row')})" for n, size in enumerate(sizes, 1)}
    if not default:
        leaves = {0: "Choose a leaf, or click one"} | leaves
    return widgets.select("Leaf", "leaf", leaves, default, label_visibility="collapsed")


def show_tree(study: RowTree, leaf: int) -> None:
    birch = study.birch
    nodes = tree_table(birch.tree)
    reading = (
        f"{len(study.split.train):,} training rows make the {birch.rounds[-1][1]} entries below "
        "the leaves; a larger mark holds more rows."
    )
    if len(birch.rounds) > 1:
        reading += f" Condensing raised the threshold to {study.condensed_threshold:.2f}."
    chart(
        tree_figure(nodes, marked=[birch.tree.leaves()[leaf - 1]] if leaf else [], height=280),
        reading,
        key="cf-tree",
        data=nodes,
        on_click=_choose,
    )


def show_label_mix(study: RowTree, leaf: int) -> None:
    mix = study.label_mix(leaf - 1)
    chart(
        label_mix_figure(mix),
        f"A bar that passes its diamond is a label more common in leaf {leaf} than in all rows.",
        key="leaf-labels",
        data=mix,
    )


def _choose(point: dict[str, Any]) -> None:
    if leaf := point.get("customdata"):
        address.write({"leaf": leaf})


def _map(study: RowTree, leaf: int) -> None:
    options = {"leaf": "By leaf", "cluster": "By final cluster"}
    by = widgets.segments("Colour by", "colour", options, label_visibility="collapsed")
    rows = map_table(study)
    n_drawn = len(study.shown_rows)
    some = f" of {n_drawn:,} drawn" if n_drawn < study.data.n_rows else ""
    larger = f", larger if it is in leaf {leaf}" if leaf else ""
    chart(
        row_map(rows, by, leaf or None, height=288),
        f"Each mark is a row{some}{larger}. This flat map shows "
        f"{study.map_share:.0%} of the rows' spread, so groups can overlap on it.",
        key="row-map",
        data=rows,
        on_click=_choose,
    )


def _leaf_cf(study: RowTree, leaf: int) -> None:
    tree = study.birch.tree
    cf = tree.nodes[tree.leaves()[leaf - 1]].cfs.sum(axis=0)
    st.markdown(f"**Leaf {leaf}'s CF**", help=explain("Clustering feature (CF)"))
    st.latex(cf_formula(cf))
    st.latex(radius_formula(cf))
    arriving = int((study.leaves[study.split.train] == leaf - 1).sum())
    if arriving != count(cf):
        st.caption(
            f"N counts the training rows stored here as the tree grew. Centroids have moved "
            f"since, so {arriving:,} reach this leaf in the finished tree."
        )


def _rows(study: RowTree, leaf: int) -> None:
    inside = np.flatnonzero(study.leaves == leaf - 1)
    listed = inside[:_MOST_LISTED]
    rows = study.assignments().iloc[listed][["row", "part", "cluster"]]
    rows.insert(1, "labels", [", ".join(study.labels_of(row)) for row in listed])
    table(rows, key="leaf-rows", alt=f"The rows that reach leaf {leaf}", height=330)
    n_held_out = int(study.held_out[inside].sum())
    cut = f" The first {len(listed)} are listed." if len(listed) < len(inside) else ""
    st.caption(
        f"{len(inside) - n_held_out:,} training and {n_held_out:,} held-out rows reach "
        f"leaf {leaf}.{cut}"
    )


def label_mix_figure(mix: pd.DataFrame) -> go.Figure:
    """From ``RowTree.label_mix``, whose index is the label's number."""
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
        "marker": {"color": [style.colour(label) for label in top.index]},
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
