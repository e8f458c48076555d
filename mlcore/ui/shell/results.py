"""Metrics and fitted models for pages: at once if stored, otherwise from the background."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from typing import TypeVar

import streamlit as st

from mlcore.engine.estimates import estimate_seconds
from mlcore.engine.fitting import Fit, fit_thresholds, fit_unit
from mlcore.engine.jobs import Job
from mlcore.engine.pipeline import LabelPipeline
from mlcore.engine.runner import run_trials, unstored_units
from mlcore.engine.units import Trial, TrialResult, Unit, UnitResult, digest
from mlcore.ui.shell import background, state
from mlcore.ui.shell.elements import literal
from mlcore.ui.shell.server import visitor

Result = TypeVar("Result")


def outcomes(
    slot: str, title: str, trials: Sequence[Trial], *, button: str = "Run", ask: bool = False
) -> list[TrialResult]:
    """The outcomes so far, in the order of ``trials``. It shows progress and failures itself."""
    store = state.result_store()
    found = {outcome.trial.key: outcome for outcome in store.outcomes(trials)}
    pending = [trial for trial in trials if trial.key not in found]
    # Whatever happens here stays in one container, so that the charts below keep their place.
    with st.container():
        if pending:
            units = unstored_units(pending, store)
            work = background.Work(
                key=digest([trial.key for trial in trials]),
                title=title,
                produce=partial(run_trials, trials, store),
                seconds=estimate_seconds(units),
                total=len(trials),
                head_start=len(trials) - len(pending),
                rows=max(trial.data.n_rows for trial in trials),
                units=units,
            )
            if job := background.run(slot, work, button=button, ask=ask):
                found |= {outcome.trial.key: outcome for outcome in list(job.items)}
            if store.problem:
                st.warning(literal(store.problem))
        else:
            background.release(slot)
        arrived = [replace(found[trial.key], trial=trial) for trial in trials if trial.key in found]
        _show_failures(arrived)
    return arrived


def fitted(slot: str, trial: Trial, *, button: str = "Fit the model") -> Fit | None:
    """The trial's fitted model, or None while the page shows progress or asks first.

    A change of threshold reuses the model, so decide with ``Fit.thresholds``, not ``predict``.
    """
    store = state.result_store()
    first, *inner = trial.units
    title = _fitting(first)
    fit = computed(slot, first.key, title, partial(fit_unit, first, store), [first], button=button)
    if fit is None:
        return None
    if not inner:
        return Fit.of(trial, fit, trial.thresholds([]))
    stored = store.stored(inner)
    thresholds = computed(
        f"{slot}-thresholds",
        trial.key,
        "Learning the thresholds",
        partial(fit_thresholds, trial, store),
        [unit for unit in inner if unit.key not in stored],
        button="Learn the thresholds",
    )
    return Fit.of(trial, fit, thresholds) if thresholds else None


def keep_fitted(unit: Unit, fit: tuple[LabelPipeline, UnitResult]) -> None:
    """Let ``fitted`` find a fit that other work has made."""
    key = digest([_fitting(unit), unit.key])
    if not background.BOARD.get(visitor(), key):
        background.BOARD.start(visitor(), key, Job(_fitting(unit), 1, 0), lambda: [fit])


def _fitting(unit: Unit) -> str:
    return f"Fitting {unit.method.title}"


def computed(
    slot: str,
    key: object,
    title: str,
    compute: Callable[[], Result],
    cost: float | Sequence[Unit],
    *,
    button: str = "Run",
) -> Result | None:
    """``compute()`` from the background, kept in memory under ``key``; None until it is there.

    ``cost`` is a rough number of seconds, or units that take about as much time and memory.
    """
    work = background.Work(
        key=digest([title, key]),
        title=title,
        produce=lambda: [compute()],
        seconds=cost if isinstance(cost, int | float) else estimate_seconds(cost),
        rows=state.current_data().n_rows,
        units=() if isinstance(cost, int | float) else cost,
    )
    with st.container():
        job = background.run(slot, work, button=button)
    return job.items[0] if job and job.items else None


def _show_failures(arrived: Sequence[TrialResult]) -> None:
    failures = Counter(
        (item.trial.tags.get("method", item.trial.method.title), item.trial.data.name, item.error)
        for item in arrived
        if item.error
    )
    for (method, data, error), count in failures.most_common(5):
        times = f" {count} times" if count > 1 else ""
        st.error(literal(f"{method} failed{times} on {data}: {error}"))
