"""Differences between methods on one set of test rows, by a paired bootstrap."""

from collections.abc import Callable, Sequence
from functools import partial

import numpy as np
from scipy import sparse
from scipy.special import stdtrit

from mlcore.arrays import Floats, Integers, Labels
from mlcore.evaluation import metrics
from mlcore.evaluation.differences import LEVEL, Difference
from mlcore.evaluation.metrics import KNOWN_METRICS, METRICS
from mlcore.parallel import stop_if_cancelled

SAMPLES, _FEWEST_SAMPLES = 1000, 40
# With fewer rows, or groups, resampling says too little about new ones.
FEWEST_UNITS = 10
_CELLS_AT_ONCE = 2_000_000

# A metric for each line of samples x rows counts.
Weighted = Callable[[Floats], Floats]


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
    ) -> None:
        units = (
            np.arange(len(truth)) if groups is None else np.unique(groups, return_inverse=True)[1]
        )
        self._metric, self._n_units = KNOWN_METRICS[name], int(units.max()) + 1
        measures = [weighted(name, truth, *pair) for pair in answers]
        self._whole = [float(measure(np.ones((1, len(truth))))[0]) for measure in measures]
        step = max(1, _CELLS_AT_ONCE // (truth.size if _is_area(name) else len(truth)))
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

    def interval(self, position: int) -> tuple[float, float]:
        """Of one method's own value, within what the metric allows. NaN if there is none."""
        mean, margin = self._whole[position], self._margin(self._resampled[position])
        most = np.inf if self._metric.name == "coverage" else 1
        low, high = np.clip([mean - margin, mean + margin], 0, most).tolist()
        return low, high

    def _margin(self, resampled: Floats, pairs: int = 1) -> float:
        resampled, n = resampled[~np.isnan(resampled)], self._n_units
        if n < FEWEST_UNITS or len(resampled) < 2:
            return np.nan
        t = stdtrit(n - 1, 1 - (1 - LEVEL) / (2 * pairs))
        return float(t * resampled.std(ddof=1) * np.sqrt(n / (n - 1)))


def weighted(name: str, truth: Labels, predicted: Labels, scores: Floats) -> Weighted:
    """The metric as if each row were there as often as its count says."""
    if _is_area(name):
        rows = np.broadcast_to(np.arange(len(truth))[:, None], truth.shape)
        parts = (truth, scores, rows)
        curves = (
            [map(np.ravel, parts)] if "micro" in name else zip(*(p.T for p in parts), strict=True)
        )
        return partial(_areas, name, [_by_level(*curve) for curve in curves])
    if name in ("micro_f1", "macro_f1"):
        counts = [np.asarray(part, dtype=float) for part in (truth * predicted, truth, predicted)]
        if name == "micro_f1":
            counts = [part.sum(axis=1, keepdims=True) for part in counts]
        return lambda weights: metrics.f1(*(weights @ part for part in counts)).mean(axis=1)
    if name not in METRICS:
        values = metrics.precision_by_row(name, truth, scores)
    elif METRICS[name].uses_ranking:
        values = metrics.ranking_metrics_by_row(truth, scores)[name]
    else:
        values = metrics.set_metrics_by_row(truth, predicted)[name]
    return lambda weights: _ratio(weights @ np.nan_to_num(values), weights @ ~np.isnan(values))


def _is_area(name: str) -> bool:
    return name not in METRICS and not name.startswith("precision_at")


def _by_level(truth: Labels, scores: Floats, rows: Integers) -> list[sparse.csr_matrix]:
    """Rows x levels of score: the true answers, and the false ones."""
    places = (rows, metrics.score_levels(scores))
    return [sparse.csr_matrix((side.astype(float), places)) for side in (truth, 1 - truth)]


def _areas(name: str, curves: Sequence[list[sparse.csr_matrix]], weights: Floats) -> Floats:
    areas = [metrics.curve_area(name, weights @ true, weights @ false) for true, false in curves]
    return _ratio(np.nansum(areas, axis=0), (~np.isnan(areas)).sum(axis=0))


def _ratio(total: Floats, count: Floats) -> Floats:
    return total / np.where(count > 0, count, np.nan)
