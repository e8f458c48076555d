"""From trials to outcomes, fitting only what is not stored."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence

from mlcore.experiments.batches import Batch, Finished, make_batches
from mlcore.experiments.store import ResultStore
from mlcore.experiments.threads import on_threads
from mlcore.experiments.units import Outcome, Trial, Unit
from mlcore.parallel import checkpoint

# Gives one Finished for every unit of the batches, in any order.
Backend = Callable[[Sequence[Batch]], Iterator[Finished]]


def run_units(
    units: Sequence[Unit], store: ResultStore | None = None, backend: Backend = on_threads
) -> Iterator[Finished]:
    """Each distinct unit's scores: the stored ones first, then the others as they are fitted."""
    missing = {unit.key: unit for unit in units}
    if store:
        stored = store.stored(units)
        for key in [key for key in missing if key in stored]:
            checkpoint()
            # Another writer may have pushed it out since.
            if (scores := store.scores(missing[key])) is not None:
                del missing[key]
                yield Finished(key, scores)
    for finished in backend(make_batches(missing.values())):
        if store and finished.scores is not None:
            store.keep_scores(missing[finished.key], finished.scores)
        yield finished


def run_trials(
    trials: Sequence[Trial], store: ResultStore | None = None, backend: Backend = on_threads
) -> Iterator[Outcome]:
    """One outcome for each trial, as they come."""
    known = store.metrics(trials) if store else {}
    yield from (Outcome(trial, known[trial.key]) for trial in trials if trial.key in known)

    pending = [trial for trial in trials if trial.key not in known]
    units = [unit for trial in pending for unit in trial.units]
    waiting_on: dict[str, list[Trial]] = defaultdict(list)
    for trial in pending:
        for unit in trial.units:
            waiting_on[unit.key].append(trial)
    uses_left = Counter(unit.key for unit in units)
    arrived: dict[str, Finished] = {}
    for finished in run_units(units, store, backend):
        arrived[finished.key] = finished
        for trial in waiting_on[finished.key]:
            if all(unit.key in arrived for unit in trial.units):
                yield _outcome(trial, [arrived[unit.key] for unit in trial.units], store)
                # Scores are large, so they are held no longer than a trial needs them.
                for unit in trial.units:
                    uses_left[unit.key] -= 1
                    if not uses_left[unit.key]:
                        del arrived[unit.key]


def _outcome(trial: Trial, results: list[Finished], store: ResultStore | None) -> Outcome:
    checkpoint()
    if errors := [result.error for result in results if result.scores is None]:
        return Outcome(trial, error=errors[0])
    metrics = trial.measure([result.scores for result in results if result.scores is not None])
    if store:
        store.keep_metrics(trial, metrics)
    return Outcome(trial, metrics)
