"""The labels in a CF-Tree's leaves, and whether they are more alike than by chance."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.special import bdtrc

from mlcore.arrays import Integers, Labels
from mlcore.methods.boosting.cf_tree import CFTree
from mlcore.wording import counted

_LEAST_SHARE = 0.25


class LeafLabels:
    """The labels of each leaf's rows. ``leaves`` is the leaf of each row of ``Y``.

    Attributes
    ----------
    sizes : each leaf's number of rows.
    shares : leaves x labels. How common a label is, among the rows in which it is known.
    overall : how common each label is in all rows.
    themes : for each leaf, up to two labels that are common in it, and more so than by chance.
    """

    def __init__(self, tree: CFTree, leaves: Integers, Y: Labels, names: Sequence[str]) -> None:
        by_leaf = [Y[leaves == leaf] for leaf in range(len(tree.leaves()))]
        counts = np.array([(rows == 1).sum(axis=0) for rows in by_leaf])
        known = np.array([(rows >= 0).sum(axis=0) for rows in by_leaf])
        self.names, self.sizes = names, np.bincount(leaves, minlength=len(counts))
        self.shares = counts / np.maximum(known, 1)
        self.overall = counts.sum(axis=0) / np.maximum(known.sum(axis=0), 1)
        luck = bdtrc(counts - 1, known, self.overall) * len(names)
        is_theme = (luck <= 0.05) & (self.shares >= _LEAST_SHARE)
        excess = np.where(is_theme, self.shares - self.overall, 0)
        self.themes = [
            [int(j) for j in np.argsort(-row, kind="stable")[:2] if row[j] > 0] for row in excess
        ]
        self.n_themed = sum(map(bool, self.themes))

    def name(self, leaf: int) -> str:
        theme = " + ".join(self.names[label] for label in self.themes[leaf]) or "no theme"
        return theme if self.sizes[leaf] else "no row ends here"

    def table(self) -> pd.DataFrame:
        """A row for each leaf and label."""
        return pd.DataFrame(
            [
                (leaf + 1, self.sizes[leaf], self.name(leaf), self.names[label], share)
                for (leaf, label), share in np.ndenumerate(self.shares)
            ],
            columns=["leaf", "rows", "theme", "label", "share"],
        )

    def title(self, leaf: int) -> str:
        return f"Leaf {leaf + 1} ({self.name(leaf)}) holds {counted(int(self.sizes[leaf]), 'row')}"


N_SHUFFLES = 199


class Agreement(NamedTuple):
    """Labels that a row shares with another row of its group, on average.

    Attributes
    ----------
    chance : the same when rows are dealt at random to groups of the same sizes.
    p_value : how often such a deal does at least as well.
    """

    shared: float
    chance: float
    p_value: float


def agreement(Y: Labels, groups: Integers, seed: int) -> Agreement | None:
    """None if no group has two rows. A row that is alone in its group is left out."""
    sizes = np.bincount(groups)
    n_with_company = sizes[sizes > 1].sum()
    if not n_with_company:
        return None
    rows, labels = np.nonzero(Y == 1)
    n_labels = Y.shape[1]

    def shared(dealt: Integers) -> float:
        cells = np.bincount(dealt[rows] * n_labels + labels, minlength=len(sizes) * n_labels)
        pairs = (cells * (cells - 1)).reshape(-1, n_labels).sum(axis=1)
        return float((pairs / np.maximum(sizes - 1, 1)).sum() / n_with_company)

    random = np.random.RandomState(seed)
    by_chance = np.array([shared(random.permutation(groups)) for _ in range(N_SHUFFLES)])
    found = shared(groups)
    p_value = (1 + (by_chance >= found - 1e-12).sum()) / (1 + N_SHUFFLES)
    return Agreement(found, float(by_chance.mean()), float(p_value))


def themes_answer(found: LeafLabels, alike: Agreement | None) -> str:
    """Whether the leaves say anything about the labels."""
    if len(found.sizes) == 1:
        return "No: all the rows are in one leaf."
    if alike is None or alike.p_value > 0.05:
        return "No: the rows of a leaf share no more labels than chance would give."
    if not found.n_themed:
        return "Only a little: the rows of a leaf share some labels, but no leaf has a theme."
    themed_rows = found.sizes[[bool(theme) for theme in found.themes]].sum()
    yes = "Yes" if 2 * themed_rows >= found.sizes.sum() else "In part"
    have = "has" if found.n_themed == 1 else "have"
    return f"{yes}: {found.n_themed} of its {len(found.sizes)} leaves {have} a theme."
