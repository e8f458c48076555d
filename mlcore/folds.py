"""Folds that keep a group together, or train on the past alone.

Outer splits, the inner folds of thresholds and searches, and the folds within a method all come
from ``Blocks``. A method gets those of its training rows as an argument of ``fit``.
"""

import heapq
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np

from mlcore.arrays import Integers

# Training rows and test rows, each in rising order.
Fold = tuple[Integers, Integers]


@dataclass(frozen=True, eq=False)
class Blocks:
    """Rows with the same code are never parted. Times rise with it, and -1 is an unknown time.

    ``hold_copies`` says whether a copy that a method makes of a row goes where that row goes.
    """

    by: Literal["group", "time", "copies"]
    codes: Integers
    hold_copies: bool = True

    def take(self, rows: Integers) -> "Blocks":
        codes = self.codes[rows]
        codes[codes >= 0] = np.unique(codes[codes >= 0], return_inverse=True)[1]
        return Blocks(self.by, codes, self.hold_copies)

    @property
    def sizes(self) -> Integers:
        return np.bincount(self.codes[self.codes >= 0])

    @property
    def most_folds(self) -> int:
        """The earliest rows have no past to learn from, so they are never tested."""
        return len(self.sizes) - (self.by == "time")

    def folds(self, count: int, seed: int) -> list[Fold]:
        """Up to ``count`` folds of like size; none if the rows cannot be parted.

        By time, the fold that tests the latest rows comes first.
        """
        sizes = self.sizes
        if len(sizes) < 2:
            return []
        count = min(count, self.most_folds)
        if self.by == "time":
            cuts = self._cuts(np.arange(1, count + 1) / (count + 1))
            return [
                self._between(*ends) for ends in zip(cuts, [*cuts[1:], len(sizes)], strict=True)
            ][::-1]
        # The largest groups go first, each to the fold that has the fewest rows so far.
        order = np.random.RandomState(seed).permutation(len(sizes))
        loads, homes = [(0, fold) for fold in range(count)], np.empty(len(sizes), dtype=int)
        for group in order[np.argsort(-sizes[order], kind="stable")].tolist():
            load, homes[group] = loads[0]
            heapq.heapreplace(loads, (load + int(sizes[group]), loads[0][1]))
        return [self.holding_out(np.flatnonzero(homes == fold)) for fold in range(count)]

    def share(self, test_share: float, random: np.random.RandomState) -> Fold:
        """About this share of the rows held out: random groups, or the latest rows."""
        sizes = self.sizes
        if self.by == "time":
            return self._between(self._cuts([1 - test_share])[0], len(sizes))
        order = random.permutation(len(sizes))
        last = np.abs(sizes[order].cumsum()[:-1] - test_share * sizes.sum()).argmin()
        return self.holding_out(order[: last + 1])

    def holding_out(self, groups: Integers) -> Fold:
        is_test = np.isin(self.codes, groups)
        return np.flatnonzero(~is_test), np.flatnonzero(is_test)

    def _cuts(self, shares: Any) -> list[int]:
        """The codes that begin nearest to these shares of the rows, each later than the last."""
        before = self.sizes.cumsum()
        cuts = [0]
        for at, share in enumerate(shares):
            nearest = int(np.abs(before - share * before[-1]).argmin()) + 1
            cuts.append(min(max(nearest, cuts[-1] + 1), len(before) - len(shares) + at))
        return cuts[1:]

    def _between(self, start: int, end: int) -> Fold:
        codes = self.codes
        is_past, is_test = (codes >= 0) & (codes < start), (codes >= start) & (codes < end)
        return np.flatnonzero(is_past), np.flatnonzero(is_test)
