"""Units that can share a fit, and running them together."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from mlcore.arrays import Floats
from mlcore.engine.units import Unit
from mlcore.methods.registry.declaration import DECISION_PARAMETERS
from mlcore.parallel import one_blas_thread, stop_if_cancelled

# Units of one method on one split of one data set, with one seed.
Batch = list[Unit]


@dataclass(frozen=True)
class UnitResult:
    """A unit's test scores and the notes of its fit, or the reason why it has none."""

    key: str
    scores: Floats | None = None
    error: str | None = None
    notes: tuple[str, ...] = ()


def make_batches(units: Iterable[Unit]) -> list[Batch]:
    """Group the units in their order, each distinct one once."""
    batches: dict[tuple, dict[str, Unit]] = {}
    for unit in units:
        shared = (unit.data.fingerprint, unit.method.name, unit.split.key, unit.seed)
        batches.setdefault(shared, {}).setdefault(unit.key, unit)
    return [list(batch.values()) for batch in batches.values()]


def run_batch(batch: Batch, n_jobs: int) -> Iterator[UnitResult]:
    """Yield every unit's result as it comes. A unit that fails loses no other."""
    waiting = dict(enumerate(batch))
    try:
        models = [build_model(unit, n_jobs) for unit in batch]
        for position, scores in _scores(batch, models):
            finished = finish(batch[position], models[position], scores)
            del waiting[position]
            yield finished
            stop_if_cancelled()
    except Exception as error:
        if len(batch) == 1:
            yield UnitResult(batch[0].key, error=reason(error))
            return
        # Any of them may be at fault, so each gets a fit of its own.
        for unit in waiting.values():
            yield from run_batch([unit], n_jobs)


def reason(error: Exception) -> str:
    """An error in words for the user."""
    if isinstance(error, MemoryError):
        return "The fit ran out of memory; try a sample of the rows."
    return str(error) if isinstance(error, ValueError) else f"{type(error).__name__}: {error}"


def build_model(unit: Unit, n_jobs: int) -> Any:
    """The unit's unfitted estimator."""
    setting = {key: value for key, value in unit.setting.items() if key not in DECISION_PARAMETERS}
    return unit.method.build(setting, unit.seed, n_jobs)


def _scores(batch: Batch, models: list[Any]) -> Iterator[tuple[int, Floats]]:
    from mlcore.methods.base import MultiLabelEstimator

    data, split = batch[0].data, batch[0].split
    # An outside estimator has no shared fits, and runs one setting after another.
    family = models[0] if isinstance(models[0], MultiLabelEstimator) else MultiLabelEstimator
    with one_blas_thread:
        X, Y = data.X[split.train], data.Y[split.train]
        yield from family.score_variants(models, X, Y, data.X[split.test])


def finish(unit: Unit, model: Any, scores: Floats) -> UnitResult:
    expected = (len(unit.split.test), unit.data.n_labels)
    if scores.shape != expected:
        raise ValueError(f"The scores have shape {scores.shape}, not rows x labels {expected}.")
    if not np.isfinite(scores).all():
        raise ValueError("Some scores are not finite numbers.")
    notes = tuple(getattr(model, "notes_", ()))
    return UnitResult(unit.key, np.asarray(scores, dtype=np.float64), notes=notes)
