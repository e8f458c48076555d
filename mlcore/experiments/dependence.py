"""Does modelling label dependence help on a data set? (docs/how-to/fair-comparison.md)"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from mlcore.data.caching import per_dataset
from mlcore.data.dataset import Dataset
from mlcore.engine.recipe import Recipe, plan
from mlcore.engine.runner import Backend, gathered
from mlcore.engine.store import ResultStore
from mlcore.engine.units import Trial, Unit, UnitResult
from mlcore.evaluation.differences import BETTER, CANNOT_TELL, WORSE, on_splits
from mlcore.evaluation.metrics import METRICS, set_metrics
from mlcore.evaluation.splits import Protocol
from mlcore.evaluation.thresholds import RULES

# Of predicted labels alone, as a labelset's scores do not rank the labels.
ASKED = ("subset_accuracy", "example_f1", "hamming_loss", "micro_f1", "macro_f1")
# Not ensembles, which also gain by averaging.
RIVALS = {"cc": "a chain", "lp": "labelsets"}
PROTOCOL = Protocol("folds", 5, rounds=2)
YES, NO = "yes", "no"
_CONTROL = Recipe("br-random-forest", {"n_trees": 50}, "forests", threshold_rule="per-label")
_LINEAR = ("svm", "logistic")


@dataclass(frozen=True)
class Question:
    """BR against a chain and against labelsets, all over one ``learner``."""

    data: Dataset
    learner: str
    protocol: Protocol
    seed: int

    def __post_init__(self) -> None:
        if self.data.n_labels < 2:
            raise ValueError(f"{self.data.name} has one label, so none can depend on another.")

    @property
    def units(self) -> list[Unit]:
        """Without the control's, which is fitted only where there is a gain to explain."""
        return [unit for trial in self._trials(("br", *RIVALS)) for unit in trial.units]

    def describe(self) -> str:
        return (
            f"On {self.data.name}, by {self.protocol.describe()}, seed {self.seed}. "
            f"All have the learner {self.learner}, and thresholds tuned for each metric on inner "
            "folds."
        )

    def answer(
        self, store: ResultStore | None = None, backend: Backend | None = None
    ) -> pd.DataFrame:
        """A row for each metric. The interval is of the better rival's value less BR's."""
        values, rows = self._measured(("br", *RIVALS), store, backend), []
        for metric in map(METRICS.__getitem__, ASKED):
            gaps = {
                name: on_splits(
                    values[name][metric.name].to_numpy(),
                    values["br"][metric.name].to_numpy(),
                    metric,
                    self.protocol,
                    pairs=len(RIVALS) * len(ASKED),
                )
                for name in RIVALS
            }
            best = max(
                gaps, key=lambda name: (gaps[name].word == BETTER, metric.gain(gaps[name].mean))
            )
            gap = gaps[best]
            answer, reason = {
                BETTER: (YES, f"BR loses to {RIVALS[best]}"),
                WORSE: (NO, "BR is better"),
                CANNOT_TELL: (CANNOT_TELL, "too few splits"),
            }.get(gap.word, (NO, "too close to call"))
            # A chain of linear models is no longer linear, and can gain by that alone.
            if answer == YES and self.learner in _LINEAR:
                if "forests" not in values:
                    values |= self._measured(["forests"], store, backend)
                if metric.gain((values["forests"] - values[best])[metric.name].mean()) >= 0:
                    answer, reason = NO, "forests gain as much without it"
            means = {name: own[metric.name].mean() for name, own in values.items()}
            interval = {"rival": best, "difference": gap.mean, "low": gap.low, "high": gap.high}
            rows.append(
                {"metric": metric.name, "answer": answer, "reason": reason} | interval | means
            )
        return pd.DataFrame(rows)

    def _trials(self, names: Sequence[str]) -> list[Trial]:
        setting = {"learner": self.learner}
        recipes = [
            _CONTROL
            if name == _CONTROL.name
            else Recipe(name, setting, name, threshold_rule="per-label")
            for name in names
        ]
        return plan([self.data], recipes, self.protocol, self.seed)

    def _measured(
        self, names: Sequence[str], store: ResultStore | None, backend: Backend | None
    ) -> dict[str, pd.DataFrame]:
        """For each of these methods, splits x metrics."""
        trials = self._trials(names)
        arrivals = gathered({trial: trial.units for trial in trials}, store, backend)
        found = {trial: _with_best_thresholds(trial, results) for trial, results in arrivals}
        return {
            name: pd.DataFrame([found[trial] for trial in trials if trial.tags["method"] == name])
            for name in names
        }


@per_dataset
def training_rows(data: Dataset) -> Dataset:
    """Without any test file, as the answer may decide which method is then scored on that."""
    if not data.n_train:
        return data
    return data.take(np.arange(data.n_train), f"the training rows of {data.name}")


def headline(answers: pd.DataFrame) -> str:
    helped = [METRICS[name].title for name in answers["metric"][answers["answer"] == YES]]
    if helped:
        return f"Yes: modelling label dependence helps on {', '.join(helped)}."
    if (answers["answer"] == CANNOT_TELL).all():
        return "There are too few splits to tell."
    return "No: modelling label dependence shows no gain of its own here."


def _with_best_thresholds(trial: Trial, results: Sequence[UnitResult]) -> Mapping[str, float]:
    """Each metric under the rule that suits it on the inner folds.

    Under one rule for all, BR would lose wherever that rule does not suit the metric.
    """
    for result in results:
        if result.error:
            raise ValueError(f"{trial.method.title} failed: {result.error}")
    scores, *inner = [result.scores for result in results if result.scores is not None]
    Y, rows = trial.data.Y, np.concatenate([unit.split.test for unit in trial.units[1:]])
    rules = [replace(trial, rule=rule).thresholds(inner) for rule in RULES]
    judged = [set_metrics(Y[rows], rule.apply(np.vstack(inner))) for rule in rules]
    tested = [set_metrics(Y[trial.split.test], rule.apply(scores)) for rule in rules]
    return {
        name: tested[int(np.argmax([METRICS[name].gain(own[name]) for own in judged]))][name]
        for name in ASKED
    }
