"""One recipe in a race: its fits against the clock, and its score so far."""

import time
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from math import nan
from typing import NamedTuple

import numpy as np

from mlcore.arrays import Floats
from mlcore.engine.estimates import Forecast, note_timing
from mlcore.engine.fitting import fit_unit
from mlcore.engine.jobs import Job, Plan
from mlcore.engine.pipeline import LabelPipeline
from mlcore.engine.store import ResultStore
from mlcore.engine.units import Trial, Unit
from mlcore.evaluation.judging import Judged, judge
from mlcore.evaluation.metrics import Metric
from mlcore.evaluation.splits import Split
from mlcore.methods.registry import Setting
from mlcore.models.folds import scored_rows
from mlcore.parallel import core_count, limited_threads, stop_if_cancelled

WAITING, FITTING, TUNING, RACING = "waiting", "fitting", "tuning", "in the race"
BEHIND, NO_TIME, FAILED, STOPPED = "clearly behind", "out of time", "failed", "stopped by Cancel"
WINNER, CLOSE = "the winner", "too close to call"
# A fit's time grows as its rows to about this power.
GROWTH = 1.2
_POLL_SECONDS = 0.02


class OutOfTime(Exception):
    """A fit was given up, or not begun."""


class Standing(NamedTuple):
    """An entrant at one moment.

    ``score`` is from its last round, on the rows that also chose its thresholds. ``gap`` is that
    score less the leader's in the same round.
    """

    name: str
    setting: Setting
    status: str
    round: int
    score: float
    gap: float
    settings_tried: int
    seconds: float


@dataclass(eq=False)
class Entrant:
    """A method and setting, as a ``trial`` on all the training rows, with its progress.

    Attributes
    ----------
    round : the last one that it finished. The first entrant's warm-up is round 0.
    values : its score in each round.
    folds, judged : the folds of that round, and what they taught.
    largest : its fit on the most rows, which is the model if the race must stop.
    """

    name: str
    trial: Trial
    store: ResultStore
    status: str = WAITING
    round: int = 0
    values: dict[int, float] = field(default_factory=dict)
    folds: Sequence[Split] = ()
    judged: Judged | None = None
    largest: tuple[Split, LabelPipeline] | None = None
    tuning_gain: float = 0.0
    settings_tried: int = 1
    seconds: float = 0.0
    judging_seconds: float = 0.0
    _scores: dict[str, Floats] = field(default_factory=dict)
    # The seconds of its last fit, for each training row to the power of GROWTH.
    _pace: float | None = None

    @property
    def score(self) -> float:
        return self.values.get(self.round, nan)

    def standing(self, leader: "Entrant") -> Standing:
        gap = self.score - leader.values.get(self.round, nan)
        tried = self.settings_tried if self.values else 0
        progress = self.status, self.round, self.score, gap, tried, self.seconds
        return Standing(self.name, self.trial.setting, *progress)

    def unit(self, split: Split) -> Unit:
        return replace(self.trial.units[0], split=split)

    def moved(self, setting: Setting) -> "Entrant":
        """The same method with another setting, and nothing fitted."""
        other = Entrant(self.name, replace(self.trial, setting=setting), self.store)
        other.values = dict(self.values)
        if self._pace:
            old, new = (Forecast(e.trial.units, self.store).given([]) for e in (self, other))
            other._pace = self._pace * new / old
        return other

    def cost(self, splits: Sequence[Split], like: Split) -> float:
        """The seconds of the fits that it lacks. Before any fit, by the estimate for ``like``."""
        pace = self._pace or Forecast([self.unit(like)], self.store).seconds() / effort([like])
        return pace * effort(self.lacking(splits))

    def lacking(self, splits: Sequence[Split]) -> list[Split]:
        return [split for split in splits if split.key not in self._scores]

    def fit(self, split: Split, deadline: float) -> None:
        """In a thread, which is left behind at the deadline: a library's call cannot be stopped."""
        unit, cores = self.unit(split), core_count()

        def produce() -> list[object]:
            with limited_threads(cores):
                return [fit_unit(unit)]

        stop_if_cancelled()
        job, started = Job(Plan(unit.key, self.name, produce, 0.0), self.store), time.monotonic()
        job.start()
        try:
            while not job.ended.wait(_POLL_SECONDS):
                stop_if_cancelled()
                if time.monotonic() > deadline:
                    raise OutOfTime
        finally:
            job.stop.set()
            taken = time.monotonic() - started
            self.seconds += taken
        if job.error:
            raise ValueError(job.error)
        # Only the timing is stored: nothing would read the scores again.
        note_timing(self.store, [unit], taken, cores, cores)
        pipeline, result = job.items[0]
        self._scores[split.key] = result.scores
        self._pace = taken / effort([split])
        if not self.largest or len(split.train) > len(self.largest[0].train):
            self.largest = split, pipeline

    def finish_round(self, number: int, folds: Sequence[Split], metric: Metric) -> Judged:
        """Judge the scores of all the folds together."""
        trial, started = self.trial, time.monotonic()
        truth = trial.data.Y[scored_rows(folds)]
        scores = np.vstack([self._scores[fold.key] for fold in folds])
        judged = judge(metric, truth, scores, trial.fixed_thresholds, trial.links)
        self.judged, self.folds, self.round = judged, folds, number
        self.values[number], self.judging_seconds = judged.value, time.monotonic() - started
        return judged

    def leave(self, status: str) -> None:
        self.status, self.largest, self.judged, self._scores = status, None, None, {}


def effort(splits: Sequence[Split]) -> float:
    return sum(len(split.train) ** GROWTH for split in splits)


def activity(standings: Sequence[Standing]) -> str:
    """What the race is at, such as ``tuning ECC``."""
    return "".join(f"{s.status} {s.name}" for s in standings if s.status in (FITTING, TUNING))
