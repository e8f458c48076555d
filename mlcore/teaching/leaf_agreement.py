"""MLL-BCT's hypothesis, measured: do rows of one group share more labels than chance gives?"""

from typing import NamedTuple

import numpy as np
import pandas as pd

from mlcore.arrays import Integers, Labels
from mlcore.teaching.row_tree import RowTree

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
