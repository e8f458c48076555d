"""The labels in the CF-Tree's leaves, and whether a leaf's rows share more than by chance."""

from functools import partial
from typing import NamedTuple

import numpy as np
import pandas as pd
import plotly.graph_objects as go
import streamlit as st

from mlcore.arrays import Integers, Labels
from mlcore.plots import style
from mlcore.plots.row_tree import RowTree
from mlcore.ui.shell import state
from mlcore.ui.shell.elements import chart

N_SHUFFLES = 199


class Agreement(NamedTuple):
    """Labels that a row shares with another row of its group, on average.

    Attributes
    ----------
    chance, low, high : the mean and the middle 95% when rows are dealt at random to groups of the
        same sizes.
    p_value : how often such a deal does at least as well.
    """

    shared: float
    chance: float
    low: float
    high: float
    p_value: float


def agreement(Y: Labels, groups: Integers, seed: int) -> Agreement | None:
    """None if no group has two rows. A row that is alone in its group is left out."""
    sizes = np.bincount(groups)
    n_with_company = sizes[sizes > 1].sum()
    if not n_with_company:
        return None
    rows, labels = np.nonzero(Y)
    n_labels = Y.shape[1]

    def shared(dealt: Integers) -> float:
        cells = np.bincount(dealt[rows] * n_labels + labels, minlength=len(sizes) * n_labels)
        pairs = (cells * (cells - 1)).reshape(-1, n_labels).sum(axis=1)
        return float((pairs / np.maximum(sizes - 1, 1)).sum() / n_with_company)

    random = np.random.RandomState(seed)
    by_chance = np.array([shared(random.permutation(groups)) for _ in range(N_SHUFFLES)])
    found = shared(groups)
    low, high = np.quantile(by_chance, [0.025, 0.975])
    p_value = (1 + (by_chance >= found - 1e-12).sum()) / (1 + N_SHUFFLES)
    return Agreement(found, float(by_chance.mean()), float(low), float(high), float(p_value))


def agreement_table(study: RowTree, seed: int) -> pd.DataFrame:
    """``Agreement`` for each ``grouping`` (leaf, cluster) and ``part`` of the rows that has one."""
    parts = {"training rows": study.split.train, "held-out rows": study.split.test}
    table = []
    for grouping, groups in {"leaf": study.leaves, "cluster": study.clusters}.items():
        for part, rows in parts.items():
            if found := agreement(study.data.Y[rows], groups[rows], seed):
                table.append((grouping, part, *found))
    return pd.DataFrame(table, columns=["grouping", "part", *Agreement._fields])


def verdict(table: pd.DataFrame) -> str:
    """What ``agreement_table`` says of the training rows' leaves, as Markdown."""
    leaves = table[(table["grouping"] == "leaf") & (table["part"] == "training rows")]
    if leaves.empty:
        return "No leaf has two training rows, so there is nothing to compare."
    found = leaves.iloc[0]
    holds = "That holds here" if found["p_value"] <= 0.05 else "There is no sign of that here"
    return (
        f"**{holds}:** two training rows of one leaf share {found['shared']:.2f} labels on "
        f"average, against {found['chance']:.2f} by chance (p = {found['p_value']:.3f})."
    )


def agreements(study: RowTree) -> pd.DataFrame:
    with st.spinner("Dealing the rows at random…"):
        return agreement_table(study, state.current_seed())


def show_chance(study: RowTree) -> None:
    found = agreements(study)
    st.markdown(f"MLL-BCT hopes that rows in one leaf have similar labels. {verdict(found)}")
    left, right = st.columns(2, gap="medium")
    with left:
        show_agreement(found)
    with right:
        shares = leaf_label_shares(study)
        chart(
            leaf_label_heatmap(shares),
            "Each cell is the share of a leaf's rows with that label. If leaves said nothing "
            "about the labels, each line would have one colour.",
            key="leaf-label-shares",
            data=partial(shares.rename, columns=lambda n: n if n == "label" else f"leaf {n}"),
        )


def show_agreement(found: pd.DataFrame) -> None:
    chart(
        agreement_figure(found),
        f"A solid bar beyond the whisker beats chance. The whisker covers 95% of {N_SHUFFLES} "
        "random deals of the rows into groups of the same sizes.",
        key="leaves-against-chance",
        data=found,
    )


def agreement_figure(table: pd.DataFrame) -> go.Figure:
    """From ``agreement_table``."""
    y = np.arange(len(table))
    chance = table["chance"].to_numpy()
    found = {
        "type": "bar",
        "name": "found",
        "x": table["shared"].to_numpy(),
        "marker": {"color": style.BLUE},
    }
    dealt = {
        "type": "bar",
        "name": "by chance",
        "x": chance,
        "marker": {"color": style.GREY, "pattern": {"shape": "/"}},
        "error_x": {
            "color": style.VERMILION,
            "array": table["high"].to_numpy() - chance,
            "arrayminus": chance - table["low"].to_numpy(),
        },
    }
    names = [f"Same {grouping}, {part}" for grouping, part in table[["grouping", "part"]].values]
    shared = {"y": y, "orientation": "h", "hovertemplate": "%{x:.2f}"}
    return style.figure(
        [found | shared, dealt | shared],
        height=300,
        xaxis={"title": "Labels that two rows share"},
        yaxis=style.name_axis(names) | {"autorange": "reversed"},
    )


def leaf_label_shares(study: RowTree, n_labels: int = 20) -> pd.DataFrame:
    """Commonest labels x leaves: the share of the leaf's rows that have the label."""
    Y = study.data.Y
    commonest = np.argsort(-Y.sum(axis=0), kind="stable")[:n_labels]
    shares = pd.DataFrame(Y[:, commonest]).groupby(study.leaves + 1).mean().T
    shares.insert(0, "label", [study.data.label_names[label] for label in commonest])
    return shares


def leaf_label_heatmap(shares: pd.DataFrame) -> go.Figure:
    names, leaves = shares["label"].tolist(), [str(leaf) for leaf in shares.columns[1:]]
    cells = {
        "type": "heatmap",
        "z": shares.iloc[:, 1:].to_numpy(),
        "zmin": 0,
        "colorscale": style.SEQUENTIAL,
        "colorbar": {"tickformat": ".0%", "thickness": 12},
        "hovertext": [[f"{style.plain(name)} in leaf {n}" for n in leaves] for name in names],
        "hovertemplate": "%{hovertext}: %{z:.0%}<extra></extra>",
    }
    return style.figure(
        [cells],
        height=max(300, 70 + 20 * len(names)),
        margin={"l": 10, "r": 10, "t": 10, "b": 10},
        xaxis=style.name_axis(leaves, most=16) | {"title": "Leaf", "tickangle": 0},
        yaxis=style.name_axis(names, limit=20) | {"autorange": "reversed"},
    )
