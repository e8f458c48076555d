"""One recipe in a race: its fits against the clock, and its score so far."""

import time
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from math import nan
from typing import NamedTuple

import numpy as np

from mlcore.arrays import Floats, Labels
from mlcore.engine.estimates import Forecast, estimate_seconds
from mlcore.engine.fitting import fit_unit
from mlcore.engine.jobs import Job
from mlcore.engine.pipeline import LabelPipeline
from mlcore.engine.store import ResultStore
from mlcore.engine.units import Trial, Unit, UnitResult
from mlcore.evaluation.metrics import Metric, metric_value
from mlcore.evaluation.splits import Split
from mlcore.evaluation.thresholds import best_cutoffs
from mlcore.methods.registry import Setting
from mlcore.parallel import core_count, limited_threads, stop_if_cancelled

WAITING, FITTING, TUNING, RACING = "waiting", "fitting", "tuning", "in the race"
BEHIND, NO_TIME, FAILED = "clearly behind", "out of time", "failed"
WINNER, CLOSE = "the winner", "too close to call"
# A fit's time grows as its rows to about this power.
GROWTH = 1.2
_POLL_SECONDS = 0.02

Fitted = tuple[LabelPipeline, UnitResult]


class OutOfTime(Exception):
    """A fit was given up, or not begun."""


class Standing(NamedTuple):
    """An entrant at one moment. Its scores are from its last round, on training rows.

    ``plain_score`` is what its setting scores at the method's own threshold.
    """

    name: str
    setting: Setting
    status: str
    round: int
    score: float
    plain_score: float
    settings_tried: int
    seconds: float


@dataclass(eq=False)
class Entrant:
    """``trial`` has its setting, the cutoffs learned so far, and the race's own split."""

    name: str
    trial: Trial
    store: ResultStore
    status: str = WAITING
    round: int = 0
    score: float = nan
    plain_score: float = nan
    # What tuning has added to the score.
    tuning_gain: float = 0.0
    settings_tried: int = 1
    seconds: float = 0.0
    answers: tuple[Labels, Floats] | None = None
    # Its fit on the most rows, which is the model if the race must stop.
    largest: tuple[Split, LabelPipeline] | None = None
    _scores: dict[str, Floats] = field(default_factory=dict)
    # The seconds of its last fit, for each training row to the power of GROWTH.
    _pace: float | None = None

    @property
    def standing(self) -> Standing:
        scores = (self.round, self.score, self.plain_score)
        tried = self.settings_tried * (self.round > 0)
        return Standing(self.name, self.trial.setting, self.status, *scores, tried, self.seconds)

    def unit(self, split: Split) -> Unit:
        return replace(self.trial, split=split).units[0]

    def moved(self, setting: Setting) -> "Entrant":
        """The same method with another setting, and nothing fitted."""
        other = Entrant(self.name, replace(self.trial, setting=setting, cutoffs=()), self.store)
        if self._pace:
            old, new = (Forecast(e.trial.units, self.store).given([]) for e in (self, other))
            other._pace = self._pace * new / old
        return other

    def cost(self, splits: Sequence[Split], like: Split) -> float:
        """The seconds of the fits that it lacks. Before any fit, by the estimate for ``like``."""
        pace = self._pace or estimate_seconds([self.unit(like)], self.store) / effort([like])
        return pace * effort(self.lacking(splits))

    def lacking(self, splits: Sequence[Split]) -> list[Split]:
        return [split for split in splits if split.key not in self._scores]

    def fit(self, split: Split, deadline: float) -> Fitted:
        """In a thread, which is left behind at the deadline: a library's call cannot be stopped."""
        unit, cores = self.unit(split), core_count()

        def produce() -> list[Fitted]:
            with limited_threads(cores):
                return [fit_unit(unit, self.store)]

        stop_if_cancelled()
        job, started = Job(self.name, 1, 0.0), time.monotonic()
        job.start(produce)
        try:
            while not job.ended.wait(_POLL_SECONDS):
                stop_if_cancelled()
                if time.monotonic() > deadline:
                    raise OutOfTime
        finally:
            job.stop.set()
            self.seconds += (taken := time.monotonic() - started)
        if job.error:
            raise ValueError(job.error)
        pipeline, result = job.items[0]
        self._scores[split.key] = result.scores
        self._pace = taken / effort([split])
        if not self.largest or len(split.train) > len(self.largest[0].train):
            self.largest = split, pipeline
        return pipeline, result

    def judge(self, folds: Sequence[Split], metric: Metric) -> None:
        """Learn cutoffs from the folds' scores together, and score with them."""
        truth = self.trial.data.Y[np.concatenate([fold.test for fold in folds])]
        scores = np.vstack([self._scores[fold.key] for fold in folds])
        own = replace(self.trial, cutoffs=()).fixed_thresholds
        trial = replace(self.trial, cutoffs=best_cutoffs(metric, truth, scores, own))
        said = trial.fixed_thresholds.apply(scores)
        self.plain_score = metric_value(metric.name, truth, own.apply(scores), scores)
        self.score = metric_value(metric.name, truth, said, scores)
        self.trial, self.answers = trial, (said, scores)

    def leave(self, status: str) -> None:
        self.status, self.largest, self.answers, self._scores = status, None, None, {}


def effort(splits: Sequence[Split]) -> float:
    return sum(len(split.train) ** GROWTH for split in splits)


def activity(standings: Sequence[Standing]) -> str:
    """What the race is at, such as ``tuning ECC``."""
    return "".join(f"{s.status} {s.name}" for s in standings if s.status in (FITTING, TUNING))
