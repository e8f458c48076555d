"""Rough running times, good enough to tell seconds from minutes before any work starts."""

from collections.abc import Iterable
from math import prod
from typing import Any

from mlcore.engine.batches import Batch, make_batches
from mlcore.engine.units import Unit, digest
from mlcore.parallel import core_count


def estimate_seconds(units: Iterable[Unit]) -> float:
    """Wall time to fit these units on this machine's cores, which never quite add up."""
    return sum(map(_batch_seconds, make_batches(units))) / core_count() ** 0.8


def relative_size(unit: Unit) -> tuple[float, ...]:
    """The four sizes of ``Cost``, as multiples of those at which it gives its seconds."""
    data, n_rows = unit.data, len(unit.split.train)
    return n_rows / 1000, data.n_features / 100, data.X.size / data.n_rows / 100, data.n_labels / 10


def _batch_seconds(batch: Batch) -> float:
    """Units that differ only in a nested parameter cost as much as the dearest of them."""
    fits: dict[str, float] = {}
    for unit in batch:
        nested = unit.method.cost.nested
        fit = digest({name: value for name, value in unit.setting.items() if name != nested})
        fits[fit] = max(fits.get(fit, 0.0), _unit_seconds(unit))
    return sum(fits.values())


def _unit_seconds(unit: Unit) -> float:
    cost = unit.method.cost
    defaults: dict[str, Any] = unit.method.defaults(unit.data.n_labels)
    effort = prod(
        (unit.setting.get(name) or defaults[name]) / defaults[name] for name in cost.effort
    )
    return cost.seconds * prod(map(pow, relative_size(unit), cost.powers)) * effort


def rough_duration(seconds: float) -> str:
    """``about 40 seconds``: no more exact than the estimate is."""
    if seconds < 5:
        return "a few seconds"
    if seconds < 90:
        return f"about {5 * round(seconds / 5)} seconds"
    if seconds < 5400:
        return f"about {round(seconds / 60)} minutes"
    return f"about {round(seconds / 3600)} hours"
