"""What lies behind a run's metrics: each row's answers, each label's values, choices and times."""

import threading
import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations

import numpy as np
import pandas as pd
from cachetools import LRUCache, cached

from mlcore.arrays import Floats, Integers, Labels
from mlcore.engine.runner import gathered
from mlcore.engine.store import ResultStore
from mlcore.engine.units import Trial, TrialResult
from mlcore.evaluation.bootstrap import Bootstrap
from mlcore.evaluation.metrics import label_metrics
from mlcore.parallel import limited_threads, stop_if_cancelled

_PLACE = ["dataset", "method", "split"]
TIME_COLUMNS = ["dataset", "method", "fit seconds", "predict seconds", "training rows", "test rows"]


@dataclass(frozen=True, eq=False)
class Evidence:
    """Of the outcomes that did not fail. Scores that ``store`` has lost are fitted again."""

    outcomes: Sequence[TrialResult]
    store: ResultStore | None

    def answers(self, dataset: str, method: str) -> Iterator[tuple[Trial, Labels, Floats]]:
        """The test rows' predictions and scores, split by split."""
        trials = [outcome.settled for outcome in self.cells.get((dataset, method), ())]
        found = dict(gathered({trial: trial.units for trial in trials}, self.store))
        for trial in trials:
            if errors := [result.error for result in found[trial] if result.error]:
                raise ValueError(f"{method} could not be fitted again on {dataset}: {errors[0]}")
            yield trial, *trial.answers(found[trial])

    def _key(self, methods: Sequence[str], metric: str, dataset: str, among: Integers) -> tuple:
        cells = [self.cells.get((dataset, methods[at]), ()) for at in among]
        return metric, *(tuple(outcome.trial.key for outcome in cell) for cell in cells)

    # A page asks for every metric's at each repaint.
    @cached(LRUCache(512), _key, threading.Lock())
    def margins(self, methods: Sequence[str], metric: str, dataset: str, among: Integers) -> Floats:
        """Half of each pair's interval, by a bootstrap of one split's test rows.

        The pairs are of the methods at the positions ``among``. It is NaN for a method that was
        run elsewhere, as its answers are not at hand.
        """
        margins = np.full((len(among), len(among)), np.nan)
        found = {
            position: answer
            for position, at in enumerate(among)
            for answer in self.answers(dataset, methods[at])
        }
        if len(found) < 2:
            return margins
        trial = next(iter(found.values()))[0]
        groups = trial.split.groups_of(trial.split.test)
        answers = [(predicted, scores) for _, predicted, scores in found.values()]
        truth = trial.data.Y[trial.split.test]
        bootstrap = Bootstrap(
            metric, truth, answers, groups, trial.seed, convention=trial.convention
        )
        n_pairs = len(among) * (len(among) - 1) // 2
        for (first, row), (second, column) in combinations(enumerate(found), 2):
            difference = bootstrap.difference(first, second, n_pairs)
            margins[row, column] = margins[column, row] = difference.high - difference.mean
        return margins

    def per_label(self, dataset: str, methods: Sequence[str]) -> pd.DataFrame:
        """A row for each method and label, with means over the splits where each is defined."""
        frames = [
            pd.DataFrame(
                {"dataset": dataset, "method": method, "label": trial.data.label_names}
                | {"rows": (trial.data.Y == 1).sum(axis=0)}
                | label_metrics(trial.data.Y[trial.split.test], predicted, scores, trial.convention)
            )
            for method in methods
            for trial, predicted, scores in self.answers(dataset, method)
        ]
        keys = ["dataset", "method", "label", "rows"]
        if not frames:
            return pd.DataFrame(columns=keys)
        return pd.concat(frames).groupby(keys, sort=False, as_index=False).mean()

    @cached_property
    def choices(self) -> pd.DataFrame:
        """A row for each tuned method and split, with a column for each varied parameter."""
        figures = ["settings tried", "inner score", "untuned inner score"]
        rows = [
            {key: outcome.trial.tags[key] for key in _PLACE}
            | dict(zip(figures, (choice.tried, choice.score, choice.default_score), strict=True))
            | {name: "None" if value is None else value for name, value in choice.setting.items()}
            for outcome in self.outcomes
            if (choice := outcome.choice)
        ]
        return pd.DataFrame(rows, columns=None if rows else [*_PLACE, *figures])

    @cached_property
    def untuned(self) -> pd.DataFrame:
        """A row for each tuned method, split and metric: its value ``tuned`` and ``untuned``."""
        rows = [
            (*map(outcome.trial.tags.get, _PLACE), name, value, outcome.untuned.get(name, np.nan))
            for outcome in self.outcomes
            if outcome.choice
            for name, value in outcome.metrics.items()
        ]
        return pd.DataFrame(rows, columns=[*_PLACE, "metric", "tuned", "untuned"])

    def times(self) -> pd.DataFrame:
        """Each method is fitted anew on each set's first split, alone and on one thread.

        A run's own fits cannot tell: they share work and cores, or come from the store.
        """
        rows = []
        for outcomes in self.cells.values():
            stop_if_cancelled()
            trial = outcomes[0].settled
            (train, test), pipeline = map(trial.data.take, trial.split), trial.units[0].build(1)
            with limited_threads(1):
                start = time.perf_counter()
                pipeline.fit(train, train.Y)
                fitted = time.perf_counter()
                pipeline.decision_function(test)
                seconds = fitted - start, time.perf_counter() - fitted
            rows.append(
                (trial.data.name, trial.tags["method"], *seconds, train.n_rows, test.n_rows)
            )
        return pd.DataFrame(rows, columns=TIME_COLUMNS)

    @cached_property
    def cells(self) -> dict[tuple[str, str], list[TrialResult]]:
        """The outcomes by data set and method."""
        cells: dict[tuple[str, str], list[TrialResult]] = {}
        for outcome in self.outcomes:
            tags = outcome.trial.tags
            cells.setdefault((tags["dataset"], tags["method"]), []).append(outcome)
        return cells
