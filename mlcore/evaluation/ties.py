"""Which of several settings are within noise of the best."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from mlcore.arrays import Floats
from mlcore.evaluation.differences import CANNOT_TELL, TOO_CLOSE, Difference, difference
from mlcore.evaluation.metrics import Metric
from mlcore.evaluation.splits import Protocol

BEST, TIED, BEHIND = "best", "tied for best", "worse"
UNTESTED, UNFINISHED = "untested", "unfinished"
LEADING = (BEST, TIED)


@dataclass(frozen=True)
class Placing:
    """Each setting's mean and standing. ``top`` is where the best finished mean is, if any."""

    means: Floats
    standings: Sequence[str]
    top: int | None

    @property
    def band(self) -> tuple[float, float] | None:
        """The lowest and highest mean that is within noise of the best."""
        means = self.means[np.isin(self.standings, LEADING)]
        return (float(means.min()), float(means.max())) if len(means) else None


def on_splits(
    first: Floats, second: Floats, metric: Metric, protocol: Protocol, pairs: int = 1
) -> Difference:
    """``difference``, for values on the splits of ``protocol``."""
    share = 1 / protocol.count if protocol.kind == "folds" else protocol.test_share
    if protocol.kind == "folds" and protocol.split_by == "time":
        # On average, such a fold trains on half of the rows and tests on 1 / (count + 1).
        share = 2 / (protocol.count + 3)
    return difference(
        first, second, 1 - share, share, higher_is_better=metric.higher_is_better, pairs=pairs
    )


def placing(values: Floats, finished: np.ndarray, metric: Metric, protocol: Protocol) -> Placing:
    """``values`` is settings x splits, with NaN for a gap. Only the ``finished`` are placed.

    A setting is BEST only if it beats every other. Else those that are too close to call against
    the best mean are TIED, and so is any whose mean lies between theirs: a better mean never
    stands behind a worse one. With one split, or one setting, they are UNTESTED.
    """
    counts = (~np.isnan(values)).sum(axis=1)
    means = np.nansum(values, axis=1) / np.where(counts, counts, np.nan)
    gains, placed = means * metric.gain(1.0), np.flatnonzero(finished & (counts > 0))
    standings = np.where(finished, UNTESTED, UNFINISHED).astype(object)
    if not len(placed):
        return Placing(means, standings.tolist(), None)
    top = int(placed[gains[placed].argmax()])
    words = np.array([on_splits(values[at], values[top], metric, protocol).word for at in placed])
    if len(placed) > 1 and CANNOT_TELL not in words:
        leading = placed[gains[placed] >= gains[placed[words == TOO_CLOSE]].min()]
        standings[placed] = BEHIND
        standings[leading] = TIED if len(leading) > 1 else BEST
    return Placing(means, standings.tolist(), top)
