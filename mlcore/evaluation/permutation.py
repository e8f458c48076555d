"""What chance alone does to ranks. The usual χ², F and normal curves need many data sets.

If no method is better, every way to deal a data set's ranks among the methods is as likely as any
other. Tied ranks are dealt as they are. Ranks are doubled here, which makes them whole numbers.
"""

import math
from functools import cached_property, lru_cache
from itertools import permutations

import numpy as np

from mlcore.arrays import Floats, Integers

# Every deal is counted while that takes at most this many sums for each data set.
_MOST_SUMS = 60_000
# Otherwise deals are drawn: the most, unless that would shuffle more ranks than this.
_FEWEST_DRAWS, _MOST_DRAWS, _MOST_RANKS = 1_999, 19_999, 4_000_000


class Chance:
    """The p-values of one table of ranks. Each takes many sums or gaps at once."""

    def __init__(self, doubled: Integers) -> None:
        self._doubled = doubled
        counted = _every_deal(doubled)
        self.is_exact = counted is not None
        sums, weights = counted or _drawn_deals(doubled)
        self._squares = _Tail((sums**2).sum(axis=1), weights)
        self._ranges = _Tail(np.ptp(sums, axis=1), weights)

    def friedman_p(self, sums: Floats) -> Floats:
        """That the methods' sums of ranks, along the last axis, lie at least so far apart."""
        return self._squares.at((_whole(sums) ** 2).sum(axis=-1))

    def widest_gap_p(self, gaps: Floats) -> Floats:
        """That any two methods' sums differ by at least so much: Nemenyi's p."""
        return self._ranges.at(_whole(gaps))

    def one_gap_p(self, gaps: Floats) -> Floats:
        """That the sums of two methods named beforehand differ by at least so much."""
        return self._gaps.at(_whole(gaps))

    def least_gap(self, level: float) -> float:
        """The least gap between sums that has a ``widest_gap_p`` below ``level``."""
        step = 0.5 if (self._doubled % 2).any() else 1.0
        gaps = np.arange(0, self._doubled.size + 1, step)
        return float(gaps[(self.widest_gap_p(gaps) < level).argmax()])

    @cached_property
    def _gaps(self) -> "_Tail":
        weights = np.ones(1)
        for row in self._doubled:
            gaps = (row[:, None] - row)[~np.eye(len(row), dtype=bool)]
            weights = np.convolve(weights, np.bincount(gaps + gaps.max()) / len(gaps))
        return _Tail(np.abs(np.arange(len(weights)) - len(weights) // 2), weights)


def chance(ranks: Floats) -> Chance:
    """For data sets x methods. Only the ties matter, so most tables of one size share it."""
    return _chance(tuple(sorted(map(tuple, np.sort(_whole(ranks)).tolist()))))


def signed_rank_p(ranks: Floats, lead: Floats) -> Floats:
    """That tossing a coin for each rank's sign gives a sum as far from zero as ``lead``."""
    return _signed_sums(tuple(sorted(_whole(ranks).tolist()))).at(_whole(lead))


class _Tail:
    """The chance of a value at least so large."""

    def __init__(self, values: Integers, weights: Floats) -> None:
        self._values, positions = np.unique(values, return_inverse=True)
        above = np.bincount(positions, weights)[::-1].cumsum()[::-1]
        # What the weights lack of 1 is the observed table, which counts as one more draw.
        observed = max(0.0, round(1 - above[0], 12))
        self._chances = (np.append(above, 0) + observed).round(14).clip(max=1)

    def at(self, values: Integers) -> Floats:
        return self._chances[np.searchsorted(self._values, values)]


@lru_cache(maxsize=128)
def _chance(doubled: tuple[tuple[int, ...], ...]) -> Chance:
    return Chance(np.array(doubled))


@lru_cache(maxsize=1024)
def _signed_sums(doubled: tuple[int, ...]) -> _Tail:
    weights = np.zeros(sum(doubled) + 1)
    weights[0] = 1
    for rank in doubled:
        weights = (weights + np.roll(weights, rank)) / 2
    return _Tail(np.abs(2 * np.arange(len(weights)) - sum(doubled)), weights)


def _whole(ranks: Floats) -> Integers:
    return np.rint(2 * np.abs(ranks)).astype(np.int64)


def _every_deal(doubled: Integers) -> tuple[Integers, Floats] | None:
    """Each set of sums with its chance, or None if they are too many."""
    k = doubled.shape[1]
    if math.factorial(k) > _MOST_SUMS:
        return None
    orders = np.array(list(permutations(range(k))))
    sums = doubled[:1]
    weights: Floats = np.ones(1)
    for row in doubled[1:]:
        if len(sums) * len(orders) > _MOST_SUMS:
            return None
        # Which method has which sum does not matter, so sorted sums stand for all their orders.
        dealt = np.sort((sums[:, None] + row[orders]).reshape(-1, k))
        codes = dealt @ (int(dealt.max()) + 1) ** np.arange(k)
        _, first, positions = np.unique(codes, return_index=True, return_inverse=True)
        sums = dealt[first]
        shares = np.repeat(weights / len(orders), len(orders))
        weights = np.bincount(positions, shares).astype(float)
    return sums, weights


def _drawn_deals(doubled: Integers) -> tuple[Integers, Floats]:
    """Seeded from a frozen stream, so that the same ranks always give the same p."""
    draws = min(max(_MOST_RANKS // doubled.size, _FEWEST_DRAWS), _MOST_DRAWS)
    random, shape = np.random.RandomState(0), (draws, doubled.shape[1])
    sums = np.zeros(shape, dtype=np.int64)
    for row in doubled:
        sums += row[random.random_sample(shape).argsort()]
    return sums, np.full(draws, 1 / (draws + 1))
