"""What a race gives: the model, its score on rows that took no part, and why it won."""

import threading
import time
from collections.abc import Sequence
from dataclasses import dataclass, replace
from math import isnan

import numpy as np

from mlcore.arrays import Integers
from mlcore.data.errors import counted
from mlcore.engine.fitting import Fit
from mlcore.engine.units import Trial, Unit, UnitResult
from mlcore.evaluation.bootstrap import Bootstrap
from mlcore.evaluation.differences import BETTER, Difference
from mlcore.evaluation.metrics import Metric, metric_value
from mlcore.evaluation.splits import Split
from mlcore.methods.baselines.majority import Majority
from mlcore.models.best.entrant import NO_TIME, Entrant, Fitted, Standing
from mlcore.models.script import training_call
from mlcore.models.trained import TrainedModel, final_split
from mlcore.parallel import cancellable


@dataclass(frozen=True, eq=False)
class Winner:
    """``trial`` is its recipe on the race's split, whose test rows gave ``score``."""

    name: str
    trial: Trial
    metric: Metric
    model: TrainedModel
    score: float
    interval: tuple[float, float]
    baseline: float
    standings: Sequence[Standing]
    reasons: list[str]
    notes: list[str]
    cancelled: bool
    seconds: float
    fits: Sequence[tuple[Unit, Fitted]]

    @classmethod
    def of(
        cls,
        leader: Entrant,
        metric: Metric,
        fits: Sequence[tuple[Unit, Fitted]],
        standings: Sequence[Standing],
        lead: tuple[str, Difference] | None,
        notes: list[str],
        cancelled: bool,
        started: float,
    ) -> "Winner":
        """The first of ``fits`` scored the held-out rows. Without one, a fit from the race does."""
        assert leader.largest
        trial, (fitted_on, pipeline) = leader.trial, leader.largest
        data, split, thresholds = trial.data, trial.split, trial.fixed_thresholds
        truth = data.Y[split.test]
        # A Cancel must not stop this too.
        with cancellable(threading.Event()):
            held = fits[0][1][1] if fits else None
            scores = held.scores if held else pipeline.decision_function(data.take(split.test))
            assert scores is not None
            answers = thresholds.apply(scores), scores
            groups = groups_of(split, split.test)
            resampled = Bootstrap(metric.name, truth, [answers], groups, trial.seed, hurried=True)
            own = replace(trial, split=fitted_on)
            model = TrainedModel.of(Fit.of(own, (pipeline, UnitResult("", scores)), thresholds))
        score, interval = metric_value(metric.name, truth, *answers), resampled.interval(0)
        baseline = _usual_answer(trial, metric)
        doubts = _doubts(metric, score, interval, baseline)
        if len(fitted_on.train) < (n_rows := len(final_split(data).train)):
            doubts.append(
                f"{'The race was cancelled, so' if cancelled else 'In the time given,'} the model "
                f"learned from only {len(fitted_on.train):,} of {n_rows:,} rows. Its lines of "
                "Python fit it on all of them."
            )
        winner = cls(
            leader.name,
            trial,
            metric,
            model,
            score,
            interval,
            baseline,
            standings,
            _reasons(leader, metric, standings, lead),
            list(dict.fromkeys([*doubts, *notes, *pipeline.notes])),
            cancelled,
            time.monotonic() - started,
            fits,
        )
        figures = {"score": score, "interval": list(interval), "baseline": baseline}
        model.about["race"] = {"metric": metric.name, **figures, "code": winner.code}
        return winner

    @property
    def code(self) -> str:
        return f"import mlcore\n\nmodel = mlcore.{training_call(self.trial)}\n"

    @property
    def headline(self) -> str:
        wins = "is the best so far" if self.cancelled else "wins"
        low, high = self.interval
        interval = "" if isnan(low) else f" (95% interval {low:.3f} to {high:.3f})"
        return f"{self.name} {wins}: {self.metric.title} {self.score:.3f}{interval}."

    @property
    def detail(self) -> str:
        rows = counted(len(self.trial.split.test), "row")
        rows = f"the test file's {rows}" if self.trial.data.n_train else rows
        return (
            f"That is on {rows}, which took no part in the choice. "
            f"With no model, each label's usual answer scores {self.baseline:.3f}."
        )


def groups_of(split: Split, rows: Integers) -> Integers | None:
    """Rows of one group are alike, so a bootstrap draws them together."""
    return split.blocks.codes[rows] if split.blocks and split.by == "group" else None


def _usual_answer(trial: Trial, metric: Metric) -> float:
    train, test = (trial.data.Y[rows] for rows in trial.split)
    usual, blank = Majority().fit(np.zeros((len(train), 1)), train), np.zeros((len(test), 1))
    return metric_value(metric.name, test, usual.predict(blank), usual.predict_proba(blank))


def _doubts(
    metric: Metric, score: float, interval: tuple[float, float], baseline: float
) -> list[str]:
    if metric.gain(score) <= metric.gain(baseline):
        return ["The model does not beat giving each label's usual answer."]
    if isnan(interval[0]):
        return ["Too few rows, or groups, were held out to give the score an interval."]
    if interval[0] == interval[1]:
        return ["Every held-out row scored alike, so the interval is too narrow to trust."]
    if interval[0] <= baseline <= interval[1]:
        return ["The model's lead over each label's usual answer is within the noise."]
    return []


def _reasons(
    leader: Entrant,
    metric: Metric,
    standings: Sequence[Standing],
    lead: tuple[str, Difference] | None,
) -> list[str]:
    """What the method, its thresholds and its tuning each gave, within the training rows."""
    reasons, trial = [], leader.trial
    if lead:
        rival, gap = lead
        size = "which is more than noise" if gap.word == BETTER else "which may be noise"
        is_level = any(each.name == rival and each.round == leader.round for each in standings)
        when = "It" if is_level else "In an earlier round it"
        reasons.append(f"{when} led {rival} by {abs(gap.mean):.3f}, {size}.")
    if trial.cutoffs:
        kind = "A threshold for each label"
        kind = kind if trial.cutoffs[1:] else f"A threshold of {trial.cutoffs[0]:g}"
        gain = abs(leader.score - leader.plain_score)
        reasons.append(f"{kind} gained {gain:.3f} over the method's own.")
    elif not metric.uses_ranking:
        reasons.append("No learned threshold beat the method's own.")
    if leader.settings_tried > 1:
        tried, n_labels = counted(leader.settings_tried, "setting"), trial.data.n_labels
        reasons.append(
            f"Tuning gained {leader.tuning_gain:.3f} in {tried}, and chose "
            f"{trial.method.describe(trial.setting, n_labels)}."
            if leader.tuning_gain
            else f"Of {tried}, none beat the first."
        )
    if late := [each.name for each in standings if each.status == NO_TIME]:
        reasons.append(f"More time would give a chance to: {'; '.join(late)}.")
    return reasons
