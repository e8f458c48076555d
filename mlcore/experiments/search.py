"""A search that learns from its attempts. Only its proposals differ from those of ``tune=``."""

from collections.abc import Iterator, Sequence

import numpy as np
import pandas as pd

from mlcore.engine.runner import gathered
from mlcore.engine.store import ResultStore
from mlcore.engine.tuning import Choice
from mlcore.engine.units import Trial, TrialResult
from mlcore.evaluation.judging import merit
from mlcore.methods.registry import Setting

RANDOM_STARTS = 6
SCORE = "tuning score"


def search(trial: Trial, store: ResultStore | None = None) -> Iterator[TrialResult]:
    """Each attempt of a tuned trial, with a ``choice`` that was judged on training rows alone.

    The first settings are those that ``tune=`` draws, and Optuna's TPE proposes the others.
    """
    # It is slow to load, and only a search needs it.
    import optuna
    from optuna.distributions import BaseDistribution, CategoricalDistribution, IntDistribution

    optuna.logging.set_verbosity(optuna.logging.WARNING)
    study = optuna.create_study(
        direction="maximize",
        sampler=optuna.samplers.TPESampler(n_startup_trials=RANDOM_STARTS, seed=trial.seed),
    )
    # Optuna picks positions in each list. Neighbouring numbers are likely to score alike.
    ordered: dict[str, list] = {name: list(values) for name, values in trial.space.items()}
    positions: dict[str, BaseDistribution] = {}
    for name, values in ordered.items():
        if all(type(value) in (int, float) for value in values):
            values.sort()
            positions[name] = IntDistribution(0, len(values) - 1)
        else:
            positions[name] = CategoricalDistribution(range(len(values)))

    tried: list[Setting] = []
    for _ in trial.candidates:
        asked = study.ask(positions)
        # What is really tried is told to the study below.
        study.tell(asked, state=optuna.trial.TrialState.FAIL)
        setting: Setting = {name: ordered[name][at] for name, at in asked.params.items()}
        if len(tried) < RANDOM_STARTS or setting in tried:
            setting = next(drawn for drawn in trial.candidates if drawn not in tried)
        tried.append(setting)
        attempt = _attempt(trial, setting, store)
        yield attempt
        places = {name: ordered[name].index(value) for name, value in setting.items()}
        value = max(worth(attempt), -1e9)
        study.add_trial(optuna.create_trial(params=places, distributions=positions, value=value))


def worth(attempt: TrialResult) -> float:
    """More is better, and an attempt that failed is the worst."""
    assert attempt.choice
    return merit(attempt.trial.goal, attempt.choice.score)


def attempts_table(attempts: Sequence[TrialResult]) -> pd.DataFrame:
    """A row for each attempt: its number, its setting and its score."""
    choices = [attempt.choice for attempt in attempts if attempt.choice]
    return pd.DataFrame(
        {"attempt": number, **choice.setting, SCORE: choice.score}
        for number, choice in enumerate(choices, 1)
    )


def _attempt(trial: Trial, setting: Setting, store: ResultStore | None) -> TrialResult:
    ((_, inner),) = gathered({trial: trial.inner_units(setting)}, store)
    try:
        return TrialResult(trial, choice=trial.choose(inner, [setting]))
    except ValueError as error:
        return TrialResult(trial, error=str(error), choice=Choice(setting, np.nan, np.nan, 1))
