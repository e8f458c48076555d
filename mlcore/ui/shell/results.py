"""Metrics and fitted models for pages: at once if stored, otherwise from the background."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any, TypeVar

import streamlit as st

from mlcore.api import plans
from mlcore.api.plans import Fit, Plan, Trial, TrialResult, Unit
from mlcore.ui.shell import background, state
from mlcore.ui.shell.elements import literal

Result = TypeVar("Result")


def outcomes(
    slot: str, title: str, trials: Sequence[Trial], *, button: str = "Run", ask: bool = False
) -> list[TrialResult]:
    """The outcomes so far, in the order of ``trials``. It shows progress and failures itself."""
    store = state.result_store()
    stored, plan = plans.scoring(title, trials, store)
    found = {outcome.trial.key: outcome for outcome in stored}
    # Whatever happens here stays in one container, so that the charts below keep their place.
    with st.container():
        if plan:
            job = background.run(slot, plan, button=button, ask=ask)
            if job:
                found |= {outcome.trial.key: outcome for outcome in list(job.items)}
            if store.problem:
                st.warning(literal(store.problem))
        else:
            background.release(slot)
        arrived = [replace(found[trial.key], trial=trial) for trial in trials if trial.key in found]
        _show_failures(arrived)
    return arrived


def fitted(slot: str, trial: Trial) -> Fit | None:
    """The trial's fitted model, or None while the page shows progress or asks first.

    The trial has the fixed rule. A change of threshold reuses the model, so decide with
    ``Fit.thresholds``, not ``predict``.
    """
    fit = _result(slot, plans.fitting(trial, state.result_store()), "Fit the model")
    return Fit.of(trial, fit, trial.fixed_thresholds) if fit else None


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
    plan = plans.computing(title, key, compute, cost, state.current_data().n_rows)
    return _result(slot, plan, button)


def _result(slot: str, plan: Plan, button: str) -> Any:
    with st.container():
        job = background.run(slot, plan, button=button)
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
