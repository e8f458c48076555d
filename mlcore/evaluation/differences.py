"""Is one setting better than another on one data set, or is the gap noise?"""

from dataclasses import dataclass
from math import isnan, nan, sqrt

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import stdtrit

LEVEL = 0.95
BETTER, WORSE, TOO_CLOSE, CANNOT_TELL = "better", "worse", "too close to call", "cannot tell"
# A smaller gap is the order of a floating-point sum.
_ROUNDING = 1e-12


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
        if self.low <= _ROUNDING and self.high >= -_ROUNDING:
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
    gaps = gaps[~np.isnan(gaps)]
    count = len(gaps)
    mean = float(gaps.sum() / count) if count else nan
    if count < 2:
        return Difference(mean, nan, nan, higher_is_better)
    variance = float(((gaps - mean) ** 2).sum()) / (count - 1)
    t = float(stdtrit(count - 1, 1 - (1 - LEVEL) / (2 * max(pairs, 1))))
    margin = t * sqrt(variance * (1 / count + n_test / n_train))
    return Difference(mean, mean - margin, mean + margin, higher_is_better)
