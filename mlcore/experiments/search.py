"""Finding the best setting on training rows alone, then testing it once."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from math import prod

import numpy as np
import pandas as pd

from mlcore.engine.memory import threads_that_fit
from mlcore.engine.runner import run_trials, unstored_units
from mlcore.engine.store import ResultStore
from mlcore.engine.units import INNER_FOLDS, Trial, digest
from mlcore.evaluation.differences import difference
from mlcore.evaluation.metrics import Metric
from mlcore.experiments.cautions import baseline_caution, edge_caution, noise_caution
from mlcore.methods.registry import Parameter, Setting, Value, get_method

RANDOM_STARTS = 6
# In a small space the sampler repeats itself; after this many repeats in a row it has settled.
MAX_REPEATS = 50


@dataclass(frozen=True)
class Candidate:
    """A setting's mean and deviation over the inner folds; NaN, with the reason, if it failed."""

    setting: Setting
    score: float
    spread: float
    error: str | None = None
    folds: tuple[float, ...] = ()


@dataclass(frozen=True)
class Verdict:
    """The chosen attempt and the default's, with what they and the baseline score when tested."""

    chosen: Candidate
    default: Candidate
    chosen_test: float
    default_test: float
    baseline_test: float
    cautions: list[str]


@dataclass(frozen=True)
class Search:
    """Tries up to ``budget`` settings of ``names`` with Optuna's TPE, the defaults first.

    ``trial`` gives the data, method, split, seed and rule, and the parameters that stay fixed.
    """

    trial: Trial
    names: Sequence[str]
    metric: Metric
    budget: int

    @property
    def key(self) -> str:
        start = replace(self.trial, setting=self._start).key
        return digest(["search", start, sorted(self.names), self.metric.name, self.budget])

    def inner_trials(self, setting: Setting) -> list[Trial]:
        """What one attempt runs: cross-validation that never leaves the training rows."""
        rule = "fixed" if self.metric.uses_ranking else self.trial.rule
        folds = self.trial.split.inner_folds(INNER_FOLDS, self.trial.seed)
        return [replace(self.trial, setting=setting, split=fold, rule=rule) for fold in folds]

    def run(self, store: ResultStore | None = None) -> Iterator[Candidate | Verdict]:
        """Each attempt as it ends, and then the verdict."""
        # The last fits are the largest, so a search that cannot end does not begin.
        threads_that_fit(self.trial.units)
        attempts = []
        for attempt in self._attempts(partial(self._attempt, store=store)):
            attempts.append(attempt)
            yield attempt
        scored = [attempt for attempt in attempts if not np.isnan(attempt.score)]
        if not scored:
            raise ValueError(attempts[0].error or f"No training row has a {self.metric.title}.")
        chosen = max(scored, key=lambda attempt: self.metric.gain(attempt.score))
        yield self._verdict(chosen, self._default(attempts, store), store)

    def is_stored(self, store: ResultStore) -> bool:
        """Whether every attempt has been fitted, so that ``run`` would only read them."""

        def read(setting: Setting) -> Candidate:
            if unstored_units(self.inner_trials(setting), store):
                raise LookupError
            return self._attempt(setting, store)

        try:
            # The first needs no sampler, which is slow to import.
            return bool(read(self._start) and list(self._attempts(read)))
        except LookupError:
            return False

    def table(self, verdict: Verdict) -> pd.DataFrame:
        """The choice beside the default and the baseline."""
        chosen = self.trial.method.describe(verdict.chosen.setting, self.trial.data.n_labels)
        rows = [
            (f"Chosen: {chosen}", verdict.chosen.score, verdict.chosen_test),
            ("The paper's default", verdict.default.score, verdict.default_test),
            ("Baseline: each label's usual answer", np.nan, verdict.baseline_test),
        ]
        return pd.DataFrame(rows, columns=[self.metric.heading, "Tuning score", "Held-out score"])

    def _default(self, attempts: Sequence[Candidate], store: ResultStore | None) -> Candidate:
        """Of every parameter, also of those that the search holds at other values."""
        defaults = self.trial.method.defaults(self.trial.data.n_labels)
        if defaults | dict(attempts[0].setting) == defaults:
            return attempts[0]
        return self._attempt(defaults, store)

    @property
    def _parameters(self) -> list[Parameter]:
        method = self.trial.method
        varies = "learner" in self.names
        applying = method.parameters if varies else method.parameters_for(self.trial.setting)
        return [p for p in applying if p.name in self.names]

    @property
    def _start(self) -> dict[str, Value]:
        n_labels = self.trial.data.n_labels
        return {**self.trial.setting, **{p.name: p.default_for(n_labels) for p in self._parameters}}

    def _attempts(self, attempt: Callable[[Setting], Candidate]) -> Iterator[Candidate]:
        import optuna

        optuna.logging.set_verbosity(optuna.logging.WARNING)
        default = self._start
        values = {p.name: p.values_for(self.trial.data.n_labels) for p in self._parameters}
        # Optuna picks positions on the sliders, so that any result can be set on them.
        space: dict[str, optuna.distributions.BaseDistribution] = {
            name: optuna.distributions.CategoricalDistribution(range(len(offered)))
            if isinstance(offered[0], str | bool)
            else optuna.distributions.IntDistribution(0, len(offered) - 1)
            for name, offered in values.items()
        }
        sampler = optuna.samplers.TPESampler(n_startup_trials=RANDOM_STARTS, seed=self.trial.seed)
        study = optuna.create_study(direction="maximize", sampler=sampler)
        study.enqueue_trial({name: values[name].index(default[name]) for name in values})
        seen: dict[str, Candidate] = {}
        limit, repeats = min(self.budget, prod(map(len, values.values()))), 0
        while len(seen) < limit and repeats < MAX_REPEATS:
            asked = study.ask(space)
            setting = default | {name: values[name][at] for name, at in asked.params.items()}
            key = digest(setting)
            repeats = repeats + 1 if key in seen else 0
            if key not in seen:
                seen[key] = attempt(setting)
                yield seen[key]
            study.tell(asked, np.nan_to_num(self.metric.gain(seen[key].score), nan=-1e9))

    def _attempt(self, setting: Setting, store: ResultStore | None) -> Candidate:
        trials = self.inner_trials(setting)
        by_key = {outcome.trial.key: outcome for outcome in run_trials(trials, store)}
        outcomes = [by_key[trial.key] for trial in trials]
        if errors := [outcome.error for outcome in outcomes if outcome.error]:
            return Candidate(setting, np.nan, np.nan, errors[0])
        folds = tuple(outcome.metrics[self.metric.name] for outcome in outcomes)
        scores = pd.Series(folds).sort_values()
        return Candidate(setting, float(scores.mean()), float(scores.std()), folds=folds)

    def _verdict(self, chosen: Candidate, default: Candidate, store: ResultStore | None) -> Verdict:
        finalists = [
            replace(self.trial, setting=chosen.setting),
            replace(self.trial, setting=default.setting),
            replace(self.trial, method=get_method("majority"), setting={}, rule="fixed"),
        ]
        tested = {
            outcome.trial.key: outcome.metrics.get(self.metric.name, np.nan)
            for outcome in run_trials(finalists, store)
        }
        chosen_test, default_test, baseline_test = (tested[trial.key] for trial in finalists)
        n_labels = self.trial.data.n_labels
        cautions = [
            caution
            for p in self._parameters
            for caution in edge_caution(p, chosen.setting[p.name], p.values_for(n_labels), n_labels)
        ]
        if default.folds:
            gain = difference(chosen.folds, default.folds, INNER_FOLDS - 1, 1)
            cautions += noise_caution(self.metric, gain)
        cautions += baseline_caution(self.metric, chosen_test, baseline_test)
        return Verdict(chosen, default, chosen_test, default_test, baseline_test, cautions)
