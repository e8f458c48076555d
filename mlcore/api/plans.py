"""Plans: the work that a request needs, with its name and its cost.

Python and the command line wait for a plan, and a page runs it as a ``Job``. This module is all
that the pages and the commands see of the engine.
"""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

from mlcore.engine.estimates import Forecast, rough_duration
from mlcore.engine.fitting import Fit, fit_unit, fold_scores
from mlcore.engine.jobs import Job, JobBoard, Plan
from mlcore.engine.memory import TooLarge
from mlcore.engine.progress import wait_for
from mlcore.engine.recipe import Recipe, plan, results_table
from mlcore.engine.runner import Backend, run_trials, unstored_units
from mlcore.engine.store import ResultStore
from mlcore.engine.tuning import Tune, why_idle
from mlcore.engine.units import INNER_FOLDS, Trial, TrialResult, Unit, digest

__all__ = [
    "INNER_FOLDS",
    "Backend",
    "Fit",
    "Forecast",
    "Job",
    "JobBoard",
    "Plan",
    "Recipe",
    "ResultStore",
    "TooLarge",
    "Trial",
    "TrialResult",
    "Tune",
    "Unit",
    "computing",
    "digest",
    "fitting",
    "fold_scores",
    "plan",
    "results_table",
    "rough_duration",
    "run_trials",
    "run_with_progress",
    "scoring",
    "why_idle",
]


def scoring(
    title: str, trials: Sequence[Trial], store: ResultStore, cluster: Backend | None = None
) -> tuple[list[TrialResult], Plan | None]:
    """The trials' stored results, and the plan that gives all of them if any is missing."""
    stored = store.outcomes(trials)
    known = {result.trial.key for result in stored}
    pending = [trial for trial in trials if trial.key not in known]
    if not pending:
        return stored, None
    # A cluster's speed and memory are not known here.
    forecast = None if cluster else Forecast(unstored_units(pending, store), store)
    later = sum(trial.tags.get("split", 0) > 0 for trial in pending)
    return stored, Plan(
        key=digest([trial.key for trial in trials]),
        title=title,
        produce=partial(run_trials, trials, store, cluster),
        seconds=forecast.seconds() if forecast else 0.0,
        total=len(trials),
        head_start=len(stored),
        first_look=len(trials) - later if later else 0,
        rows=max(trial.data.n_rows for trial in trials),
        forecast=forecast,
    )


def run_with_progress(
    trials: Sequence[Trial],
    store: ResultStore,
    cluster: Backend | None = None,
    progress: bool | None = None,
) -> list[TrialResult]:
    """Wait for the trials' results, and give them in the order of ``trials``."""
    stored, work = scoring("Scoring", trials, store, cluster)
    results = {result.trial: result for result in (wait_for(work, progress) if work else stored)}
    return [results[trial] for trial in trials]


def computing(
    title: str, key: object, compute: Callable[[], Any], cost: float | Sequence[Unit], rows: int
) -> Plan:
    """The plan whose one result is ``compute()``, on a data set of ``rows`` rows.

    ``cost`` is a rough number of seconds, or units that take about as much time and memory.
    """
    work = partial(Plan, digest([title, key]), title, lambda: [compute()], rows=rows)
    if isinstance(cost, int | float):
        return work(cost)
    forecast = Forecast(cost)
    return work(forecast.seconds(), forecast=forecast)


def fitting(trial: Trial, store: ResultStore) -> Plan:
    """Fit the trial's pipeline. Trials that differ only in their thresholds share this plan."""
    unit = trial.units[0]
    title, fit = f"Fitting {trial.method.title}", partial(fit_unit, unit, store)
    return computing(title, unit.key, fit, [unit], trial.data.n_rows)
