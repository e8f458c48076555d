"""What lies behind a run's metrics: each row's answers, each label's values, choices and times."""

import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from mlcore.arrays import Floats, Labels
from mlcore.engine.runner import gathered
from mlcore.engine.store import ResultStore
from mlcore.engine.units import Trial, TrialResult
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
        trials = [outcome.settled for outcome in self._cells.get((dataset, method), ())]
        found = dict(gathered({trial: trial.units for trial in trials}, self.store))
        for trial in trials:
            if errors := [result.error for result in found[trial] if result.error]:
                raise ValueError(f"{method} could not be fitted again on {dataset}: {errors[0]}")
            yield trial, *trial.answers(found[trial])

    def per_label(self, dataset: str, methods: Sequence[str]) -> pd.DataFrame:
        """A row for each method and label, with means over the splits where each is defined."""
        frames = [
            pd.DataFrame(
                {"dataset": dataset, "method": method, "label": trial.data.label_names}
                | {"rows": trial.data.Y.sum(axis=0)}
                | label_metrics(trial.data.Y[trial.split.test], predicted, scores)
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
            | dict(choice.setting)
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

    @property
    def first_trials(self) -> list[Trial]:
        """Of each method on each data set, with what tuning chose there."""
        return [outcomes[0].settled for outcomes in self._cells.values()]

    def times(self) -> pd.DataFrame:
        """Each of ``first_trials`` is fitted anew, alone and on one thread.

        A run's own fits cannot tell: they share work and cores, or come from the store.
        """
        rows = []
        for trial in self.first_trials:
            stop_if_cancelled()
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
    def _cells(self) -> dict[tuple[str, str], list[TrialResult]]:
        cells: dict[tuple[str, str], list[TrialResult]] = {}
        for outcome in self.outcomes:
            tags = outcome.trial.tags
            cells.setdefault((tags["dataset"], tags["method"]), []).append(outcome)
        return cells
