"""Running times, from each method's declared cost and the fits that this machine has finished."""

import time
from collections import Counter
from collections.abc import Iterable
from math import prod
from typing import Any

import numpy as np

from mlcore.engine.batches import make_batches
from mlcore.engine.store import ResultStore, Timing
from mlcore.engine.units import Unit, digest
from mlcore.features.encoder import encoded_size
from mlcore.methods.declaration import Cost
from mlcore.methods.registry import METHODS
from mlcore.parallel import core_count

# Cores never quite add up: n of them do the work of n to this power.
_CORES_POWER = 0.8
# Keeping the time of every fit as quick as this would slow a sweep down.
_QUICK_SECONDS = 0.2
# Distances between fits, as squared logarithms of their sizes' ratios.
_SAME_FIT, _ANOTHER_METHOD, _DECLARED = 0.01, 30.0, 6.0
_REFRESH_SECONDS = 1.0

Size = tuple[float, ...]


class Forecast:
    """The wall time of fitting some units on this machine, which improves as fits finish.

    The timings come from ``store``, by default the user's own.
    """

    def __init__(self, units: Iterable[Unit], store: ResultStore | None = None) -> None:
        self.units = list(units)
        batches = make_batches(self.units)
        self._costs = {_kind(unit): unit.method.cost_for(unit.setting) for unit, *_ in batches}
        self._counts = Counter((_kind(batch[0]), _size(batch)) for batch in batches)
        self._store, self._cores = store or ResultStore(), core_count()
        self._seconds, self._made = 0.0, -np.inf

    def seconds(self) -> float:
        """Of the whole, however much of it is done."""
        if self._counts and time.monotonic() - self._made > _REFRESH_SECONDS:
            self._seconds, self._made = self.given(self._store.timings()), time.monotonic()
        return self._seconds

    def given(self, timings: Iterable[Timing]) -> float:
        """Each declared cost is corrected by how far off it was for the most similar fits."""
        costs = {name: method.cost for name, method in METHODS.items()} | self._costs
        known = [timing for timing in timings if timing.method in costs and _is_sound(timing)]
        names = np.array([timing.method for timing in known], dtype=str)
        sizes = np.log([timing.size for timing in known]).reshape(-1, 5)
        misses = np.log([t.seconds / _declared(costs[t.method], t.size) for t in known])
        total = 0.0
        for (name, size), count in self._counts.items():
            apart = _SAME_FIT + ((sizes - np.log(size)) ** 2).sum(axis=1)
            weights = (apart + _ANOTHER_METHOD * (names != name)) ** -2
            correction = np.exp(weights @ misses / (weights.sum() + _DECLARED**-2))
            total += count * _declared(costs[name], size) * correction
        return float(total / self._cores**_CORES_POWER)


def note_timing(
    store: ResultStore, batch: list[Unit], wall: float, threads: int, cores: int
) -> None:
    """Keep the batch's time as work for one core. It had ``threads`` of the run's ``cores``."""
    timing = Timing(_kind(batch[0]), _size(batch), wall * threads / cores ** (1 - _CORES_POWER))
    # A quick fit still replaces a slow one, such as the first, which pays for imports.
    fit = (timing.method, timing.size)
    if max(wall, store.timed.get(fit, np.inf)) >= _QUICK_SECONDS:
        store.timed[fit] = wall
        store.keep_timing(timing)


def relative_size(unit: Unit) -> Size:
    """The four sizes of ``Cost``, as multiples of those at which it gives its seconds."""
    data, n_rows = unit.data, len(unit.split.train)
    width, stored = encoded_size(data, unit.method.text)
    return n_rows / 1000, width / 100, stored / 100, data.n_labels / 10


def _kind(unit: Unit) -> str:
    """Fits with another base learner say no more of this one than another method's do."""
    learner = unit.setting.get("learner") or "svm"
    return unit.method.name if learner == "svm" else f"{unit.method.name} {learner}"


def _size(batch: list[Unit]) -> Size:
    """Then the effort. Units that differ only in a nested parameter cost as the dearest does."""
    fits: dict[str, float] = {}
    for unit in batch:
        nested = unit.method.cost.nested
        fit = digest({name: value for name, value in unit.setting.items() if name != nested})
        fits[fit] = max(fits.get(fit, 0.0), _effort(unit))
    return tuple(float(f"{size:.3g}") for size in (*relative_size(batch[0]), sum(fits.values())))


def _effort(unit: Unit) -> float:
    """Its time as a multiple of what the powers give for its sizes."""
    cost, data = unit.method.cost_for(unit.setting), unit.data
    defaults: dict[str, Any] = unit.method.defaults(data.n_labels)
    # A value that the fit will refuse counts as the default.
    setting = defaults | {
        name: value
        for name, value in unit.setting.items()
        if isinstance(value, int | float) and value > 0
    }
    if cost.instead and (seconds := cost.instead(data.X, data.Y, len(unit.split.train), setting)):
        return seconds / _declared(cost, (*relative_size(unit), 1))
    return prod(setting[name] / defaults[name] for name in cost.effort)


def _declared(cost: Cost, size: Size) -> float:
    return cost.seconds * prod(map(pow, size, (*cost.powers, 1)))


def _is_sound(timing: Timing) -> bool:
    numbers = (*timing.size, timing.seconds)
    return len(timing.size) == 5 and all(1e-9 < number < 1e9 for number in numbers)


def rough_duration(seconds: float) -> str:
    """``about 40 seconds``: no more exact than the estimate is."""
    if seconds < 5:
        return "a few seconds"
    if seconds < 90:
        return f"about {5 * round(seconds / 5)} seconds"
    if seconds < 5400:
        return f"about {round(seconds / 60)} minutes"
    return f"about {round(seconds / 3600)} hours"
