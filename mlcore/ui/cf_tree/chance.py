"""Whether rows of one leaf share more labels than chance would give."""

from functools import partial
from typing import NamedTuple

import numpy as np
import pandas as pd
import streamlit as st

from mlcore.arrays import Integers, Labels
from mlcore.plots.row_tree import RowTree
from mlcore.ui.cf_tree.leaf_labels import agreement_figure, leaf_label_heatmap, leaf_label_shares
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
