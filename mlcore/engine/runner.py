"""From trials to outcomes, fitting only what is not stored."""

import threading
import time
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import nullcontext
from dataclasses import replace
from functools import partial
from pathlib import Path

from mlcore.engine.batches import make_batches, run_batch
from mlcore.engine.estimates import note_timing
from mlcore.engine.memory import threads_that_fit
from mlcore.engine.store import ResultStore
from mlcore.engine.threads import on_threads
from mlcore.engine.units import Trial, TrialResult, Unit, UnitResult
from mlcore.parallel import stop_if_cancelled

# In place of this machine's threads, it gives a result for every unit of the batches, in any order.
Backend = Callable[[Sequence[list[Unit]]], Iterator[UnitResult]]


# Units that some run in this process is fitting now.
_claimed: set[tuple[Path, str]] = set()
_claiming = threading.Lock()


def run_units(
    units: Sequence[Unit], store: ResultStore | None = None, backend: Backend | None = None
) -> Iterator[UnitResult]:
    """Each distinct unit's scores: the stored ones first, then the others as they are fitted."""
    missing = {unit.key: unit for unit in units}
    if store:
        yield from _take_stored(missing, store)
    batches = make_batches(missing.values())
    if backend:
        yield from _kept(backend(batches), missing, store) if store else backend(batches)
        return
    threads = threads_that_fit(missing.values())
    run = partial(_fit_once, store, threads) if store else run_batch
    yield from on_threads(batches, run, threads)


def _fit_once(
    store: ResultStore, cores: int, batch: list[Unit], n_jobs: int
) -> Iterator[UnitResult]:
    """Fit what no other run has fitted meanwhile, or is fitting: a class may open one link."""
    while batch:
        with _claiming:
            mine = {unit.key: unit for unit in batch if (store.path, unit.key) not in _claimed}
            claims = {(store.path, key) for key in mine}
            _claimed.update(claims)
        batch = [unit for unit in batch if unit.key not in mine]
        try:
            yield from _take_stored(mine, store)
            if mine:
                yield from _kept(_timed(list(mine.values()), n_jobs, cores, store), mine, store)
        finally:
            with _claiming:
                _claimed.difference_update(claims)
        if batch:
            stop_if_cancelled()
            time.sleep(0.05)


def _timed(batch: list[Unit], n_jobs: int, cores: int, store: ResultStore) -> Iterator[UnitResult]:
    """The timing is kept before the last result is out, as the run may end with that."""
    start, fitted = time.monotonic(), 0
    for finished in run_batch(batch, n_jobs):
        fitted += finished.error is None
        if fitted == len(batch):
            note_timing(store, batch, time.monotonic() - start, n_jobs, cores)
        yield finished


def _take_stored(units: dict[str, Unit], store: ResultStore) -> Iterator[UnitResult]:
    """Yield the stored units, and remove them from ``units``."""
    stored = store.stored(list(units.values()))
    for key in [key for key in units if key in stored]:
        stop_if_cancelled()
        # Another writer may have pushed it out since.
        if finished := store.finished(units[key]):
            del units[key]
            yield finished


def _kept(
    results: Iterator[UnitResult], units: dict[str, Unit], store: ResultStore
) -> Iterator[UnitResult]:
    for finished in results:
        store.keep_finished(units[finished.key], finished)
        yield finished


def unstored_units(trials: Sequence[Trial], store: ResultStore) -> list[Unit]:
    """What it takes to measure trials that have no outcome yet."""
    units = [unit for trial in trials for unit in trial.units]
    # A candidate stands in for the fit of the one that will be chosen.
    units += [trial.settled(trial.candidates[-1]).units[0] for trial in trials if trial.tune]
    return store.lacking(units)


def run_trials(
    trials: Sequence[Trial], store: ResultStore | None = None, backend: Backend | None = None
) -> Iterator[TrialResult]:
    """One outcome for each trial, as they come."""
    known = store.outcomes(trials) if store else []
    yield from known

    measured = {outcome.trial for outcome in known}
    pending = [trial for trial in trials if trial not in measured]
    untuned = {trial: trial.units for trial in pending if not trial.tune}
    # A cluster gets all the work at once. Here it goes split by split, so that progress shows.
    rounds: dict[object, list[Trial]] = defaultdict(list)
    for trial in pending:
        if trial.tune:
            rounds[None if backend else (trial.data, trial.split.key)].append(trial)
    with store.held_open() if store and pending else nullcontext():
        for trial, results in gathered(untuned, store, backend):
            yield _outcome(trial, results, store)
        for tuned in rounds.values():
            yield from _run_tuned(tuned, store, backend)


def gathered(
    needs: Mapping[Trial, Sequence[Unit]],
    store: ResultStore | None = None,
    backend: Backend | None = None,
) -> Iterator[tuple[Trial, list[UnitResult]]]:
    """Each trial with the results of the units that it needs, as soon as it has them all."""
    units = [unit for own in needs.values() for unit in own]
    waiting_on: dict[str, dict[Trial, None]] = defaultdict(dict)
    for trial, own in needs.items():
        for unit in own:
            waiting_on[unit.key][trial] = None
    uses_left = Counter(unit.key for unit in units)
    arrived: dict[str, UnitResult] = {}
    for finished in run_units(units, store, backend) if units else ():
        arrived[finished.key] = finished
        for trial in waiting_on[finished.key]:
            if all(unit.key in arrived for unit in needs[trial]):
                yield trial, [arrived[unit.key] for unit in needs[trial]]
                # Scores are large, so they are held no longer than a trial needs them.
                for unit in needs[trial]:
                    uses_left[unit.key] -= 1
                    if not uses_left[unit.key]:
                        del arrived[unit.key]


def _run_tuned(
    trials: Sequence[Trial], store: ResultStore | None, backend: Backend | None
) -> Iterator[TrialResult]:
    """First every choice, and then each chosen setting beside the untuned one."""
    finals = {}
    for trial, inner in gathered({trial: trial.units[1:] for trial in trials}, store, backend):
        try:
            choice = trial.choose(inner)
        except ValueError as error:
            yield TrialResult(trial, error=str(error))
        else:
            finals[trial] = choice, trial.settled(choice.setting), trial.settled({})
    both = [final for _, *pair in finals.values() for final in pair]
    outcomes = {outcome.trial: outcome for outcome in run_trials(both, store, backend)}
    for trial, (choice, chosen, untuned) in finals.items():
        beside = outcomes[untuned].metrics
        outcome = replace(outcomes[chosen], trial=trial, choice=choice, untuned=beside)
        if store and outcome.error is None:
            store.keep_outcome(outcome)
        yield outcome


def _outcome(trial: Trial, results: list[UnitResult], store: ResultStore | None) -> TrialResult:
    stop_if_cancelled()
    if errors := [result.error for result in results if result.scores is None]:
        return TrialResult(trial, error=errors[0])
    outcome = TrialResult(trial, trial.measure(results), notes=results[0].notes)
    if store:
        store.keep_outcome(outcome)
    return outcome
