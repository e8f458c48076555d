"""What a race gives: the model, its score on rows that it did not learn from, and any doubts."""

import threading
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import compress
from math import isnan
from typing import NamedTuple

import numpy as np

from mlcore.arrays import Floats, Integers, Labels
from mlcore.engine.recipe import Recipe
from mlcore.engine.units import Trial
from mlcore.evaluation.bootstrap import Bootstrap
from mlcore.evaluation.judging import Judged, judge, outer_answers
from mlcore.evaluation.metrics import Metric, metric_value
from mlcore.evaluation.splits import given_test_rows
from mlcore.evaluation.thresholds import Thresholds
from mlcore.methods.unknown import frequencies
from mlcore.models.best.entrant import NO_TIME, Entrant, Standing
from mlcore.models.folds import N_FOLDS, scored_rows
from mlcore.models.trained import TrainedModel
from mlcore.models.training import judged_model
from mlcore.parallel import cancellable
from mlcore.wording import counted, listing, quoted

# A label's score says little if fewer of the scored rows have it.
FEWEST_TO_JUDGE = 10
# In bootstrap margins, to the worse and the better side. Resampling the rows misses how fits differ
# and what the last fifth of the rows adds. benchmarks/stated_score.py checks that these suffice.
_REACH_OF_FOLDS = (1.1, 2.0)


class HeldOut(NamedTuple):
    """Answers for some ``rows`` of a data set, each by a fit that did not learn from that row."""

    rows: Integers
    predicted: Labels
    probabilities: Floats


@dataclass(frozen=True, eq=False)
class Winner:
    """A race's result. It holds no row of the data.

    Attributes
    ----------
    score, interval, baseline : on the ``held_out`` rows, which ``scored_on`` describes.
    code : Python that fits the same model again.
    doubts : those of the ``notes`` that are about the score, and not about the model.
    """

    name: str
    metric: Metric
    model: TrainedModel
    held_out: HeldOut
    scored_on: str
    score: float
    interval: tuple[float, float]
    baseline: float
    code: str
    cancelled: bool
    notes: list[str]
    doubts: Sequence[str] = ()
    reasons: Sequence[str] = ()
    standings: Sequence[Standing] = ()

    @property
    def recipe(self) -> Recipe:
        setting = next(each.setting for each in self.standings if each.name == self.name)
        return Recipe(self.model.about["method"], setting, self.name)

    @property
    def headline(self) -> str:
        wins = "is the best so far" if self.cancelled else "wins"
        low, high = self.interval
        interval = "" if isnan(low) else f" (95% interval {low:.3f} to {high:.3f})"
        won = f"{self.name} {wins}: {self.metric.title} {self.score:.3f}{interval}."
        if self.metric.gain(self.score) <= self.metric.gain(self.baseline):
            return f"{won} That is no better than using no model."
        if low <= self.baseline <= high:
            return f"{won} That may be no better than using no model."
        return won

    @property
    def detail(self) -> str:
        return (
            f"The score is on {self.scored_on}. "
            f"Giving all rows the same labels scores {self.baseline:.3f}."
        )


def crowned(
    leader: Entrant,
    metric: Metric,
    candidates: Sequence[Judged],
    split_by: str | None,
    cancelled: bool,
) -> Winner:
    """``candidates`` are all that were judged on the leader's folds, the leader among them."""
    assert leader.largest and leader.judged
    trial, (fitted_on, pipeline) = leader.trial, leader.largest
    # A Cancel must not stop this too.
    with cancellable(threading.Event()):
        model = judged_model(trial, fitted_on, pipeline, leader.judged, metric)
        held_out = _held_out(leader, model, metric, candidates, split_by)
        truth, answers = trial.data.Y[held_out.rows], (held_out.predicted, held_out.probabilities)
        groups = leader.folds[0].groups_of(held_out.rows)
        resampled = Bootstrap(metric.name, truth, [answers], groups, trial.seed, hurried=True)
        # A model that has learned from more rows than its folds did is usually better than they.
        has_learned_more = fitted_on is trial.split and not trial.data.n_train
        interval = resampled.interval(0, *(_REACH_OF_FOLDS if has_learned_more else (1.0, 1.0)))
        baseline = _baseline(leader, metric, truth)
    score = metric_value(metric.name, truth, *answers)
    code = _code(trial, metric, split_by)
    figures = {"score": score, "interval": list(interval), "baseline": baseline}
    model.about["race"] = {"metric": metric.name, **figures, "code": code}
    doubts = _doubts(truth, trial.data.label_names, interval)
    notes = [*doubts, *pipeline.notes]
    if len(fitted_on.train) < len(trial.split.train):
        cause = "The race was cancelled, so" if cancelled else "In the time given,"
        rows = f"{len(fitted_on.train):,} of {len(trial.split.train):,} rows"
        notes.insert(0, f"{cause} the model learned from only {rows}. A longer race uses them all.")
    stated = _scored_on(leader, len(truth)), score, interval, baseline
    return Winner(leader.name, metric, model, held_out, *stated, code, cancelled, notes, doubts)


def reasons(leader: Entrant, standings: Sequence[Standing]) -> list[str]:
    """What tuning gave the winner, how it says yes or no, and who lacked the time."""
    assert leader.judged
    found, trial = [], leader.trial
    tried = counted(leader.settings_tried, "setting")
    if leader.tuning_gain:
        chosen = trial.method.describe(trial.setting, trial.data.n_labels)
        found.append(f"Tuning gained {leader.tuning_gain:.2g} in {tried}, and chose {chosen}.")
    elif leader.settings_tried > 1:
        found.append(f"Of {tried}, none beat the first.")
    found.append(leader.judged.thresholds.describe())
    late = [each.name for each in standings if each.status == NO_TIME]
    if late:
        found.append(f"More time would give a chance to: {'; '.join(late)}.")
    return found


def _held_out(
    leader: Entrant,
    model: TrainedModel,
    metric: Metric,
    candidates: Sequence[Judged],
    split_by: str | None,
) -> HeldOut:
    """The model's answers for the test file, or else the pooled answers of outer folds."""
    data = leader.trial.data
    if data.n_train:
        test = given_test_rows(data, split_by)
        probabilities, predicted = model.answers(data.take(test))
        return HeldOut(test, predicted, probabilities)
    rows, sizes = scored_rows(leader.folds), [len(fold.test) for fold in leader.folds]
    folds = np.arange(len(sizes)).repeat(sizes)
    if len(sizes) == 1:
        # A single fold is dealt into parts, which choose for each other.
        folds = np.arange(len(rows)) % N_FOLDS
    predicted, probabilities = outer_answers(metric, data.Y[rows], folds, candidates)
    order = rows.argsort()
    return HeldOut(rows[order], predicted[order], probabilities[order])


def _baseline(leader: Entrant, metric: Metric, truth: Labels) -> float:
    """The score of giving every row the same labels, chosen for the metric as a model's are.

    By F1, saying no to every rare label scores 0, which even a model that knows nothing beats.
    """
    seen = leader.trial.data.Y[scored_rows(leader.folds)]
    usual, half = frequencies(seen), Thresholds(np.full(seen.shape[1], 0.5))
    judged = judge(metric, seen, np.broadcast_to(usual, seen.shape), half)
    return metric_value(metric.name, truth, *judged.answers(np.broadcast_to(usual, truth.shape)))


def _scored_on(leader: Entrant, n_rows: int) -> str:
    data, by = leader.trial.data, leader.folds[0].by
    if data.n_train and n_rows < data.n_rows - data.n_train:
        return f"the test file's {counted(n_rows, 'row')} without a copy among the training rows"
    if data.n_train:
        return f"the test file's {counted(n_rows, 'row')}, which took no part in the choice"
    rows = f"all {n_rows:,} rows" if n_rows == data.n_rows else counted(n_rows, "row")
    column = quoted(data.column_with(by) or by)
    unseen = {
        "group": f"saw no row with the same {column}",
        "time": f"saw only rows with an earlier {column}",
        "copies": "saw neither that row nor a copy of it",
    }
    return f"{rows}, each labelled by a fit that {unseen.get(by, 'did not see that row')}"


def _doubts(truth: Labels, names: Sequence[str], interval: tuple[float, float]) -> list[str]:
    doubts = []
    if isnan(interval[0]):
        doubts.append("Too few rows, or groups, were scored to give the score an interval.")
    if interval[0] == interval[1]:
        doubts.append("Every row scored alike, so the interval is too narrow to trust.")
    rare = list(compress(names, (truth == 1).sum(axis=0) < FEWEST_TO_JUDGE))
    if rare:
        doubts.append(
            f"Too rare to judge, with under {FEWEST_TO_JUDGE} of the scored rows: {listing(rare)}."
        )
    return doubts


def _code(trial: Trial, metric: Metric, split_by: str | None) -> str:
    """The call that gives the trial's model, from a data set named ``data``."""
    arguments = ["data", repr(trial.method.name), repr(dict(trial.setting))]
    arguments += [f"metric={metric.name!r}", f"seed={trial.seed}"]
    if split_by:
        arguments.append(f"split_by={split_by!r}")
    lines = "".join(f"    {argument},\n" for argument in arguments)
    return f"import mlcore\n\nmodel = mlcore.train_model(\n{lines})\n"
