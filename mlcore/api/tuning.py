"""``tune``, and what it gives."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from mlcore.api.arguments import DataLike, MethodLike, request, several, with_keys
from mlcore.api.display import Shown
from mlcore.api.plans import Plan, ResultStore, Trial, TrialResult, digest, run_with_progress
from mlcore.checks import check_number
from mlcore.engine.estimates import Forecast
from mlcore.engine.progress import wait_for
from mlcore.engine.runner import unstored_units
from mlcore.engine.tuning import why_idle
from mlcore.evaluation.differences import BETTER, Placing, placing
from mlcore.evaluation.metrics import KNOWN_METRICS, Metric, further
from mlcore.evaluation.splits import Protocol
from mlcore.experiments.evidence import Evidence
from mlcore.experiments.experiment_file import Mistake, one_of
from mlcore.experiments.search import attempts_table, search, worth
from mlcore.experiments.sweeps import baseline_caution, edge_caution
from mlcore.methods.registry import METHODS
from mlcore.parallel import limited_threads
from mlcore.plots.picture import Picture
from mlcore.plots.search_history import READING, search_drawing
from mlcore.reports.exhibits import PRINT_WIDTH

_FINALISTS = ["The search's choice", "The method's defaults", "Each label's usual answer"]


class Tuning(Shown):
    """A search's attempts and its choice. ``mlcore.tune`` makes one.

    Attributes
    ----------
    best_settings : dict
        The chosen values, to pass to ``train_model`` or as a method's ``settings``.
    tuning_score : float
        Their score within the training rows. It is the best of many, so it is partly luck.
    test_score, default_score, baseline_score : float
        On rows that the search never saw: the choice, the method's defaults, and giving each
        label's usual answer.
    verdict : str
        How the choice does there against the defaults: "better", "worse" or "too close to call".
    notes : list of str
        Reasons to doubt the result.

    Examples
    --------
    >>> import mlcore
    >>> result = mlcore.tune("photos", "ml-knn", trials=3)
    >>> len(result.frame()), result.test_score > result.baseline_score
    (3, True)
    """

    def __init__(self, attempts: Sequence[TrialResult], store: ResultStore) -> None:
        best = max(attempts, key=worth)
        trial, choice = best.trial, best.choice
        assert choice
        if np.isnan(choice.score):
            raise ValueError(best.error or f"No training row has a {trial.goal.title}.")
        self._trial, self._attempts, self.tuning_score = trial, attempts, choice.score
        self.best_settings: dict[str, Any] = dict(best.settled.setting)
        placed = _tested(best.settled, trial.goal, store)
        self.test_score, self.default_score, self.baseline_score = placed.means.tolist()
        self.verdict = placed.difference(0, 1).word

        self.notes = baseline_caution(placed, 0, 2)
        if self.verdict == BETTER:
            for name, values in trial.space.items():
                parameter, value = trial.method.parameter(name), choice.setting[name]
                self.notes += edge_caution(parameter, value, values, trial.data.n_labels)
        failed = dict.fromkeys(attempt.error for attempt in attempts if attempt.error)
        self.notes += [f"A setting failed: {error}" for error in failed]

    def frame(self) -> pd.DataFrame:
        """A row for each setting that was tried, with its tuning score."""
        return attempts_table(self._attempts)

    def plot(self) -> Picture:
        """The tuning scores in their order, and then the choice's score on held-out rows."""
        tried = self.frame()
        drawing = search_drawing(PRINT_WIDTH, tried, self._trial.goal, len(tried), self.test_score)
        return Picture(drawing, tried, f"{READING} {self._shown()[0]}")

    def _shown(self) -> tuple[str, pd.DataFrame]:
        trial = self._trial
        chosen = trial.method.describe(self.best_settings, trial.data.n_labels)
        caption = (
            f"{chosen} is the best of {len(self._attempts)} settings on {trial.data.name}. It was "
            f"chosen on {len(trial.split.train):,} rows, and tested on {len(trial.split.test):,}. "
            f"Against the defaults, it is {self.verdict}."
        )
        scores = [self.test_score, self.default_score, self.baseline_score]
        return caption, pd.DataFrame({f"Held-out {trial.goal.heading}": scores}, _FINALISTS)


def _tested(chosen: Trial, goal: Metric, store: ResultStore) -> Placing:
    """The finalists on the held-out rows, placed as a comparison on that split places them."""
    usual = replace(chosen, method=METHODS["majority"], setting={}, rule="fixed")
    finalists = zip(_FINALISTS, [chosen, replace(chosen, setting={}), usual], strict=True)
    trials = [
        replace(trial, tags={"dataset": "", "method": name}, also=further([goal.name]))
        for name, trial in finalists
    ]
    outcomes = run_with_progress(trials, store, progress=False)
    values = np.array([[outcome.metrics.get(goal.name, np.nan)] for outcome in outcomes])
    margins = partial(Evidence(outcomes, store).margins, _FINALISTS, goal.name, "")
    return placing(values, ~np.isnan(values[:, 0]), goal, Protocol(), margins)


def searching(trial: Trial, store: ResultStore) -> Plan:
    """The plan that searches for a tuned trial's setting: each attempt, and then a ``Tuning``."""

    def produce() -> Iterator[TrialResult | Tuning]:
        attempts = []
        for attempt in search(trial, store):
            attempts.append(attempt)
            yield attempt
        yield Tuning(attempts, store)

    forecast, total = Forecast(unstored_units([trial], store), store), len(trial.candidates) + 1
    key, rows = digest(["search", trial.key]), trial.data.n_rows
    return Plan(key, "The search", produce, forecast.seconds(), total, rows=rows, forecast=forecast)


def tune(
    data: DataLike,
    method: MethodLike,
    *,
    metric: str = "micro_f1",
    trials: int = 20,
    parameters: Sequence[str] | None = None,
    n_jobs: int | None = -1,
    progress: bool | None = None,
    **options: Any,
) -> Tuning:
    """Search for a method's best setting on training rows alone, and then test it once.

    The held-out rows are the data's test file if it has one, and else the first of five folds.

    Parameters
    ----------
    data : Dataset, name or path
        One data set.
    method : name or dict
        A built-in method, or a dict with an ``estimator`` and its ``space``. What a dict's
        ``settings`` give is held, and not searched.
    metric : str
        What to make best.
    trials : int
        How many settings to try, at most.
    parameters : list of str, optional
        Which to vary; by default those that ``compare(tune=...)`` varies.
    n_jobs, progress, **options
        As for ``compare``: ``seed``, ``threshold_rule``, or another protocol, whose first split
        is then used.

    Examples
    --------
    >>> import mlcore
    >>> result = mlcore.tune("photos", "ml-knn", metric="micro_f1", trials=3, seed=0)
    >>> list(result.best_settings)
    ['n_neighbors']
    >>> model = mlcore.train_model("photos", "ml-knn", result.best_settings)
    """
    check_number("trials", trials, 1, whole=True)
    one_of("metric", metric, KNOWN_METRICS, "metric")
    if len(several(data)) != 1 or len(several(method)) != 1:
        raise ValueError("tune takes one data set and one method; call it once for each.")
    if "tune" in options or "tune" in with_keys(method):
        raise Mistake("tune", "it is for compare and train_model; here, give metric and trials.")
    budget = {"metric": metric, "trials": trials, "parameters": several(parameters or [])}
    trial = request(data, with_keys(method, tune=budget), **options).trials[0]
    if trial.tune is None:
        raise Mistake("method", f"{trial.method.title} has no parameter to tune that is not held.")
    for name in trial.tune.parameters:
        if why := why_idle(trial.method, name, trial.rule, trial.goal):
            raise Mistake("parameters", f"{name} has no effect; leave it out. {why}")
    with limited_threads(n_jobs):
        return wait_for(searching(trial, ResultStore()), progress)[-1]
