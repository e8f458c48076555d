"""Do label clusters hold labels that occur together, or only labels of like frequency?

The distance between two 0/1 columns grows with their counts, so k-means can sort labels into bands
of frequency whatever their relations. docs/explanation/lc-rakel.md gives the method.
"""

from math import lgamma, log, sqrt
from typing import Literal, NamedTuple

import numpy as np
from numpy.random import RandomState

from mlcore.arrays import Floats, Integers, Labels
from mlcore.methods.labelsets.balanced_kmeans import Groups, co_occurrence

_LEVEL = 0.05
_DRAWS = 200
_LEAST_BANDING = 0.5


class Explanation(NamedTuple):
    """What explains some label clusters.

    Attributes
    ----------
    correlation : the mean correlation of two labels in one cluster.
    matched_correlation : the same in frequency-matched random clusters.
    chance : the most by which clusters of independent labels could beat their matched ones.
    banding : the share of the variance in the labels' frequency ranks that lies between clusters,
        adjusted so that random clusters have 0. Perfect bands have nearly 1.
    """

    verdict: Literal["co-occurrence", "frequency", "both", "neither"]
    correlation: float
    matched_correlation: float
    chance: float
    banding: float


def frequency_matched(clusters: Groups, counts: Floats, random: RandomState) -> Groups:
    """Random clusters of the same sizes, each with about the same label frequencies as before."""
    owners = _swapped(_owners(clusters), counts, random)
    return [np.flatnonzero(owners == cluster).tolist() for cluster in range(len(clusters))]


def explain_clusters(Y: Labels, clusters: Groups, seed: int = 0) -> Explanation:
    """Whether co-occurrence beyond frequency, frequency bands, both or neither explain them."""
    sizes = [len(cluster) for cluster in clusters if len(cluster)]
    n_pairs = sum(size * (size - 1) // 2 for size in sizes)
    if not n_pairs or len(sizes) < 2:
        return Explanation("neither", 0.0, 0.0, 0.0, 0.0)
    random, owners, together = RandomState(seed), _owners(clusters), co_occurrence(Y)
    counts, correlations = together.diagonal(), _correlations(together / len(Y))

    def within(owners: Integers) -> float:
        return float(correlations[owners[:, None] == owners].sum() / (2 * n_pairs))

    found = within(owners)
    matched = float(np.mean([within(_swapped(owners, counts, random)) for _ in range(_DRAWS)]))
    # k-means chose these clusters on the same rows, so allow for the luckiest of all clusterings.
    n_alike = np.unique(sizes, return_counts=True)[1]
    log_ways = lgamma(len(owners) + 1) - sum(lgamma(n + 1) for n in (*sizes, *n_alike))
    chance = sqrt(2 * (log_ways - log(_LEVEL)) / (n_pairs * len(Y)))
    banding, is_banded = _bands(owners, counts, len(Y), random)
    if found - matched > chance:
        return Explanation(
            "both" if is_banded else "co-occurrence", found, matched, chance, banding
        )
    return Explanation("frequency" if is_banded else "neither", found, matched, chance, banding)


def _owners(clusters: Groups) -> Integers:
    sizes = [len(cluster) for cluster in clusters]
    return np.arange(len(clusters)).repeat(sizes)[np.concatenate(clusters).argsort()]


def _swapped(owners: Integers, counts: Floats, random: RandomState) -> Integers:
    """In order of frequency, each run of about √L labels shuffles its clusters."""
    n_labels = len(owners)
    by_frequency = np.lexsort((random.rand(n_labels), counts))
    n_runs = max(1, min(round(sqrt(n_labels)), n_labels // 3))
    runs = np.arange(n_labels) * n_runs // n_labels
    swapped = np.empty_like(owners)
    swapped[by_frequency] = owners[by_frequency[np.lexsort((random.rand(n_labels), runs))]]
    return swapped


def _correlations(shares: Floats) -> Floats:
    """Pearson's, but 0 for a label with itself and for a constant label."""
    own = shares.diagonal()
    spreads = np.sqrt(own * (1 - own))
    spreads[spreads == 0] = np.inf
    correlations = (shares - np.outer(own, own)) / np.outer(spreads, spreads)
    np.fill_diagonal(correlations, 0)
    return correlations


def _bands(
    owners: Integers, counts: Floats, n_rows: int, random: RandomState
) -> tuple[float, bool]:
    """The banding, and whether it is strong, rare by chance and more than noise in the counts."""
    if not np.ptp(counts):
        return 0.0, False
    ranks = np.sign(counts[:, None] - counts).sum(axis=1)
    owners = np.unique(owners, return_inverse=True)[1]
    sizes = np.bincount(owners)

    def banding(owners: Integers) -> float:
        left = ranks - (np.bincount(owners, ranks) / sizes)[owners]
        return float(1 - left @ left / (len(ranks) - len(sizes)) / ranks.var(ddof=1))

    found = banding(owners)
    beaten = np.mean([banding(random.permutation(owners)) > found + 1e-9 for _ in range(_DRAWS)])
    noise = sqrt(counts.mean() * (1 - counts.mean() / n_rows))
    differ = np.ptp(np.bincount(owners, counts) / sizes) > 4 * noise
    return found, bool(found >= _LEAST_BANDING and beaten < _LEVEL and differ)
