"""Differences between methods on one set of test rows, by a paired bootstrap."""

from collections.abc import Sequence

import numpy as np
from scipy.special import stdtrit

from mlcore.arrays import Floats, Integers, Labels
from mlcore.evaluation.differences import LEVEL, Difference
from mlcore.evaluation.metrics import DEFAULT, KNOWN_METRICS, is_area, weighted
from mlcore.parallel import stop_if_cancelled

SAMPLES, _FEWEST_SAMPLES = 1000, 40
# With fewer rows, or groups, resampling says too little about new ones.
FEWEST_UNITS = 10
_CELLS_AT_ONCE = 2_000_000


class Bootstrap:
    """Every method is measured on the same resamples of the rows, or of whole ``groups``.

    If ``hurried``, large data gets fewer resamples, so that they take about a second at most.
    """

    def __init__(
        self,
        name: str,
        truth: Labels,
        answers: Sequence[tuple[Labels, Floats]],
        groups: Integers | None = None,
        seed: int = 0,
        hurried: bool = False,
        convention: str = DEFAULT,
    ) -> None:
        units = (
            np.arange(len(truth)) if groups is None else np.unique(groups, return_inverse=True)[1]
        )
        self._metric, self._n_units = KNOWN_METRICS[name], int(units.max()) + 1
        measures = [weighted(name, truth, *pair, convention) for pair in answers]
        self._whole = [float(measure(np.ones((1, len(truth))))[0]) for measure in measures]
        step = max(1, _CELLS_AT_ONCE // (truth.size if is_area(name) else len(truth)))
        random, parts, n = np.random.RandomState(seed), [], self._n_units
        samples = min(max(4 * step, _FEWEST_SAMPLES), SAMPLES) if hurried else SAMPLES
        for start in range(0, samples, step):
            stop_if_cancelled()
            drawn = random.randint(n, size=(min(step, samples - start), n))
            drawn += n * np.arange(len(drawn))[:, None]
            counts = np.bincount(drawn.ravel(), minlength=drawn.size).reshape(drawn.shape)
            weights = counts[:, units].astype(float)
            parts.append([measure(weights) for measure in measures])
        self._resampled = np.hstack(parts)

    def difference(self, first: int, second: int, pairs: int = 1) -> Difference:
        """Of two positions in ``answers``. ``pairs`` is as for ``differences.difference``.

        The interval is t times the resamples' deviation. Their own tails would need many more
        resamples once the level is shared between pairs.
        """
        mean = self._whole[first] - self._whole[second]
        margin = self._margin(self._resampled[first] - self._resampled[second], pairs)
        return Difference(mean, mean - margin, mean + margin, self._metric.higher_is_better)

    def interval(self, position: int, worse: float = 1, better: float = 1) -> tuple[float, float]:
        """Of one method's own value, within what the metric allows. NaN if there is none.

        ``worse`` and ``better`` stretch its two sides.
        """
        mean, margin = self._whole[position], self._margin(self._resampled[position])
        down, up = (worse, better) if self._metric.higher_is_better else (better, worse)
        most = np.inf if self._metric.name == "coverage" else 1
        low, high = np.clip([mean - down * margin, mean + up * margin], 0, most).tolist()
        return low, high

    def _margin(self, resampled: Floats, pairs: int = 1) -> float:
        resampled, n = resampled[~np.isnan(resampled)], self._n_units
        if n < FEWEST_UNITS or len(resampled) < 2:
            return np.nan
        t = stdtrit(n - 1, 1 - (1 - LEVEL) / (2 * pairs))
        return float(t * resampled.std(ddof=1) * np.sqrt(n / (n - 1)))
