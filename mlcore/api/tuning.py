"""``tune``, and what it gives."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import pandas as pd
import plotly.graph_objects as go

from mlcore.api.arguments import DataLike, MethodLike, request, several
from mlcore.api.display import Shown
from mlcore.checks import check_number
from mlcore.engine.progress import progress_bar
from mlcore.engine.store import ResultStore
from mlcore.engine.tuning import Tune
from mlcore.evaluation.metrics import KNOWN_METRICS, further
from mlcore.experiments.experiment_file import Mistake, one_of
from mlcore.experiments.search import Candidate, Search, Verdict
from mlcore.parallel import limited_threads
from mlcore.plots.search_history import attempts_table, search_figure


class Tuning(Shown):
    """A search's attempts and its choice. ``mlcore.tune`` makes one.

    Attributes
    ----------
    best_settings : dict
        The chosen values, to pass to ``train_model`` or as a method's ``settings``.
    tuning_score : float
        Their score within the training rows. As the best of many, it flatters.
    test_score, default_score, baseline_score : float
        On rows that the search never saw: the choice, the method's defaults, and giving each
        label's usual answer.
    notes : list of str
        Reasons to doubt the result.

    Examples
    --------
    >>> import mlcore
    >>> result = mlcore.tune("photos", "ml-knn", trials=3)
    >>> len(result.frame()), result.test_score > result.baseline_score
    (3, True)
    """

    def __init__(self, search: Search, attempts: Sequence[Candidate], verdict: Verdict) -> None:
        self._search, self._attempts, self._verdict = search, attempts, verdict
        self.best_settings: dict[str, Any] = dict(verdict.chosen.setting)
        self.tuning_score, self.test_score = verdict.chosen.score, verdict.chosen_test
        self.default_score, self.baseline_score = verdict.default_test, verdict.baseline_test
        failed = dict.fromkeys(attempt.error for attempt in attempts if attempt.error)
        self.notes = verdict.cautions + [f"A setting failed: {error}" for error in failed]

    def frame(self) -> pd.DataFrame:
        """A row for each setting that was tried, with its tuning score."""
        return attempts_table(self._attempts, self._search.names)

    def plot(self) -> go.Figure:
        """The tuning scores in their order, and then the choice's score on held-out rows."""
        return search_figure(
            self.frame(), self._search.metric, len(self._attempts), self.test_score
        )

    def _shown(self) -> tuple[str, pd.DataFrame]:
        trial, table = self._search.trial, self._search.table(self._verdict)
        caption = (
            f"The best of {len(self._attempts)} settings on {trial.data.name}, chosen on "
            f"{len(trial.split.train):,} rows and tested on {len(trial.split.test):,} others."
        )
        return caption, table.set_index(table.columns[0])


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
        A built-in method. What a dict's ``settings`` give is held, and not searched.
    metric : str
        What to make best.
    trials : int
        How many settings to try, at most.
    parameters : list of str, optional
        Which to vary; by default the method's main ones.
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
    asked = request(data, method, **options)
    if asked.datasets[0].n_train and not options.keys() & {"folds", "repeats", "stratified"}:
        asked = request(asked.datasets, method, **{"given_test": True, **options})
    if asked.experiment.methods[0].estimator:
        raise Mistake("method", "an estimator declares no ranges; give it to sweep, with values.")
    if asked.experiment.methods[0].tune:
        raise Mistake("tune", "it is for compare and train_model; here, give metric and trials.")
    trial = replace(asked.trials()[0], also=further([metric]))
    declared = trial.method.parameters
    if not declared:
        raise Mistake("method", f"{trial.method.name} has no parameter to tune; choose another.")
    by_name = {key: p.name for p in declared for key in (p.name, p.symbol) if key}
    applying = [p.name for p in trial.method.parameters_for(trial.setting)]
    usual = [
        p.name for p in declared if p.main and p.name in applying and p.name not in trial.setting
    ]
    usual = usual or [p.name for p in Tune().varied(trial.method, trial.setting)]
    names = [
        by_name[one_of("parameters", name, by_name, f"{trial.method.name} parameter")]
        for name in (usual if parameters is None else several(parameters))
    ]
    if "learner" not in names and (idle := [name for name in names if name not in applying]):
        raise Mistake("parameters", f"{idle[0]} has no effect with this learner; leave it out.")
    if not names:
        raise Mistake("parameters", f"none is left to vary; choose from {', '.join(by_name)}.")
    search = Search(trial, list(dict.fromkeys(names)), KNOWN_METRICS[metric], trials)
    attempts: list[Candidate] = []
    with limited_threads(n_jobs), progress_bar(trials, progress) as bar:
        for step in search.run(ResultStore()):
            if isinstance(step, Verdict):
                return Tuning(search, attempts, step)
            attempts.append(step)
            bar.update()
    raise AssertionError("A search ends with its verdict.")
