"""Units that can share a fit, and running them together."""

from collections.abc import Iterable, Iterator

import numpy as np

from mlcore.arrays import Floats, Labels
from mlcore.engine.pipeline import LabelPipeline, shared_scores
from mlcore.engine.units import Unit, UnitResult
from mlcore.folds import Blocks
from mlcore.parallel import stop_if_cancelled


def make_batches(units: Iterable[Unit]) -> list[list[Unit]]:
    """Group the units by method, data set, split and seed, in their order and each only once."""
    batches: dict[tuple, dict[str, Unit]] = {}
    for unit in units:
        shared = (unit.data.fingerprint, unit.method.name, unit.split.key, unit.seed, unit.predicts)
        batches.setdefault((*shared, unit.private, unit.meaning), {}).setdefault(unit.key, unit)
    return [list(batch.values()) for batch in batches.values()]


def run_batch(batch: list[Unit], n_jobs: int) -> Iterator[UnitResult]:
    """Yield every unit's result as it comes. A unit that fails loses no other."""
    waiting = dict(enumerate(batch))
    try:
        for position, finished in _results(batch, n_jobs):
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


def fit_alone(unit: Unit, n_jobs: int) -> tuple[LabelPipeline, UnitResult]:
    """The unit's fitted pipeline, and its result. There may be no test rows."""
    train, test = map(unit.data.take, unit.split)
    pipeline = unit.build(n_jobs).fit(train, train.Y, _training_blocks(unit))
    scores = pipeline.decision_function(test) if test.n_rows else test.Y.astype(float)
    predicted = (pipeline.predict(test) if test.n_rows else test.Y) if unit.predicts else None
    return pipeline, _checked(unit, pipeline, scores, predicted)


def _results(batch: list[Unit], n_jobs: int) -> Iterator[tuple[int, UnitResult]]:
    if batch[0].predicts:
        yield from ((at, fit_alone(unit, n_jobs)[1]) for at, unit in enumerate(batch))
        return
    pipelines = [unit.build(n_jobs) for unit in batch]
    train, test = map(batch[0].data.take, batch[0].split)
    for at, scores in shared_scores(pipelines, train, test, _training_blocks(batch[0])):
        yield at, _checked(batch[at], pipelines[at], scores)


def _training_blocks(unit: Unit) -> Blocks | None:
    return unit.split.blocks.take(unit.split.train) if unit.split.blocks else None


def _checked(
    unit: Unit, pipeline: LabelPipeline, scores: Floats, predicted: Labels | None = None
) -> UnitResult:
    expected = (len(unit.split.test), unit.data.n_labels)
    for kind, answers in {"scores": scores, "predictions": predicted}.items():
        if answers is not None and answers.shape != expected:
            raise ValueError(
                f"The {kind} have shape {answers.shape}, not rows x labels {expected}."
            )
    if not np.isfinite(scores).all():
        raise ValueError("Some scores are not finite numbers.")
    scores = np.asarray(scores, dtype=np.float64)
    return UnitResult(unit.key, scores, notes=pipeline.notes, predicted=predicted)
