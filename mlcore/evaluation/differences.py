"""Is one method better than another on one data set, or is the gap noise?

One rule lies behind every mark, headline and interval. Among methods that are shown together, each
pair has an interval, and the intervals hold together. A method is behind if another's interval
against it leaves out 0. Everything else follows from that.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from math import comb, isnan

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import stdtrit

from mlcore.arrays import Floats, Integers
from mlcore.evaluation.metrics import Metric
from mlcore.evaluation.splits import Protocol

LEVEL = 0.95
BETTER, WORSE, TOO_CLOSE, CANNOT_TELL = "better", "worse", "too close to call", "cannot tell"
BEST, TIED, BEHIND = "best", "tied for best", "worse"
UNTESTED, UNFINISHED = "untested", "unfinished"
LEADING = (BEST, TIED)
# A smaller gap is the order of a floating-point sum.
ROUNDING = 1e-12


@dataclass(frozen=True)
class Difference:
    """The first's values less the second's, with an interval that is NaN where there is none.

    ``word`` is what to say of the first: BETTER, WORSE, TOO_CLOSE or CANNOT_TELL.
    """

    mean: float
    low: float
    high: float
    higher_is_better: bool = True

    @property
    def word(self) -> str:
        if isnan(self.low):
            return CANNOT_TELL
        if self.low <= ROUNDING and self.high >= -ROUNDING:
            return TOO_CLOSE
        return BETTER if (self.mean > 0) == self.higher_is_better else WORSE


def difference(
    first: ArrayLike,
    second: ArrayLike,
    n_train: float,
    n_test: float,
    *,
    higher_is_better: bool = True,
    pairs: int = 1,
) -> Difference:
    """Nadeau and Bengio's (2003) corrected resampled t-test, on values from the same splits.

    Splits share training rows, so their values vary less than new data would. The correction
    widens the interval for that, by the ratio of ``n_test`` to ``n_train``. If this is one of
    several ``pairs``, their intervals hold together (Bonferroni). A split where either value is
    NaN is left out, and one split alone cannot tell.

    >>> difference([0.81, 0.84, 0.80], [0.70, 0.74, 0.71], 200, 100).word
    'better'
    >>> difference([0.81, 0.74, 0.80], [0.70, 0.84, 0.71], 200, 100).word
    'too close to call'
    """
    gaps = np.asarray(first, dtype=float) - np.asarray(second, dtype=float)
    mean, margin = map(float, _mean_and_margin(gaps, n_test / n_train, pairs))
    return Difference(mean, mean - margin, mean + margin, higher_is_better)


def _mean_and_margin(gaps: Floats, test_to_train: float, pairs: int) -> tuple[Floats, Floats]:
    """The arithmetic of ``difference`` for many pairs at once. Splits lie along the last axis."""
    count = (~np.isnan(gaps)).sum(axis=-1)
    mean = np.nansum(gaps, axis=-1) / np.where(count > 0, count, np.nan)
    freedom = np.where(count > 1, count - 1, np.nan)
    variance = np.nansum((gaps - mean[..., None]) ** 2, axis=-1) / freedom
    t = stdtrit(freedom, 1 - (1 - LEVEL) / (2 * max(pairs, 1)))
    return mean, t * np.sqrt(variance * (1 / (freedom + 1) + test_to_train))


@dataclass(frozen=True)
class Placing:
    """Methods or settings on the same splits of one data set, under one metric.

    Attributes
    ----------
    standings : BEST beats every other, TIED is beaten by none, and BEHIND by at least one.
    top : where the best finished mean is, if there is any.
    gaps, margins : for each pair, the first less the second, and half of that gap's interval.
    """

    metric: Metric
    means: Floats
    standings: Sequence[str]
    top: int | None
    gaps: Floats
    margins: Floats

    def difference(self, first: int, second: int) -> Difference:
        gap, margin = float(self.gaps[first, second]), float(self.margins[first, second])
        return Difference(gap, gap - margin, gap + margin, self.metric.higher_is_better)

    @property
    def band(self) -> tuple[float, float] | None:
        """The lowest and highest mean of the leaders that score above all that are behind."""
        gains, standings = self.means * self.metric.gain(1.0), np.array(self.standings)
        best_behind = gains[standings == BEHIND].max(initial=-np.inf)
        means = self.means[np.isin(standings, LEADING) & (gains > best_behind)]
        return (float(means.min()), float(means.max())) if len(means) else None


def placing(
    values: Floats,
    finished: np.ndarray,
    metric: Metric,
    protocol: Protocol,
    resample: Callable[[Integers], Floats] | None = None,
) -> Placing:
    """``values`` is methods x splits, with NaN for a gap. Only the ``finished`` are placed.

    One split has no spread, so there ``resample`` gives the margins among the placed methods.
    Without it they are UNTESTED.
    """
    counts = (~np.isnan(values)).sum(axis=1)
    means = np.nansum(values, axis=1) / np.where(counts, counts, np.nan)
    placed = np.flatnonzero(finished & (counts > 0))
    gaps, margins = np.full((2, len(values), len(values)), np.nan)
    among, own = np.ix_(placed, placed), values[placed]
    gaps[among], margins[among] = _mean_and_margin(
        own[:, None] - own, _test_to_train(protocol), comb(len(placed), 2)
    )
    if resample and len(placed) > 1:
        margins[among] = resample(placed)
    np.fill_diagonal(margins, np.nan)

    beats = gaps * metric.gain(1.0) - margins > ROUNDING
    standings = np.where(finished, UNTESTED, UNFINISHED).astype(object)
    standings[~np.isnan(margins).all(axis=1)] = TIED
    standings[beats.any(axis=0)] = BEHIND
    if len(placed) > 1:
        standings[beats.sum(axis=1) == len(placed) - 1] = BEST
    top = int(placed[(means[placed] * metric.gain(1.0)).argmax()]) if len(placed) else None
    return Placing(metric, means, standings.tolist(), top, gaps, margins)


def on_splits(
    first: Floats, second: Floats, metric: Metric, protocol: Protocol, pairs: int = 1
) -> Difference:
    """``difference``, for values on the splits of ``protocol``."""
    ratio = _test_to_train(protocol)
    return difference(
        first, second, 1, ratio, higher_is_better=metric.higher_is_better, pairs=pairs
    )


def _test_to_train(protocol: Protocol) -> float:
    share = 1 / protocol.count if protocol.kind == "folds" else protocol.test_share
    if protocol.kind == "folds" and protocol.is_by_time:
        # On average, such a fold trains on half of the rows and tests on 1 / (count + 1).
        share = 2 / (protocol.count + 3)
    return share / (1 - share)
