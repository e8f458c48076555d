"""Rough running times, good enough to tell seconds from minutes before any work starts."""

from collections.abc import Iterable

from mlcore.experiments.batches import Batch, make_batches
from mlcore.experiments.units import Unit
from mlcore.parallel import core_count


def estimate_seconds(units: Iterable[Unit]) -> float:
    """Wall time to fit these units on this machine's cores."""
    return sum(map(_batch_seconds, make_batches(units))) / core_count() ** 0.8


def _batch_seconds(batch: Batch) -> float:
    data, method = batch[0].data, batch[0].method
    n_rows = len(batch[0].split.train)
    values = data.X.size * n_rows / data.n_rows
    per_label = 0.02 + 1e-6 * values if "bct" in method.name else 0.002 + 1e-8 * n_rows**2
    return len(batch) * data.n_labels * per_label


def rough_duration(seconds: float) -> str:
    """``about 40 seconds``: no more exact than the estimate is."""
    if seconds < 5:
        return "a few seconds"
    if seconds < 90:
        return f"about {5 * round(seconds / 5)} seconds"
    if seconds < 5400:
        return f"about {round(seconds / 60)} minutes"
    return f"about {round(seconds / 3600)} hours"
