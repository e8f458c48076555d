"""MLL-BCT's hypothesis, measured: do rows of one group share more labels than chance gives?"""

from typing import NamedTuple

import numpy as np

from mlcore.arrays import Integers, Labels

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
