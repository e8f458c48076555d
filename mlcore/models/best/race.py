"""A race of recipes against the clock, within a split's training rows."""

import time
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace

import numpy as np

from mlcore.arrays import Integers
from mlcore.data.dataset import Dataset
from mlcore.data.errors import counted
from mlcore.engine.store import ResultStore
from mlcore.engine.units import INNER_FOLDS, Trial, Unit
from mlcore.evaluation.bootstrap import Bootstrap
from mlcore.evaluation.differences import WORSE, Difference
from mlcore.evaluation.leaks import leak_notes
from mlcore.evaluation.metrics import Metric
from mlcore.evaluation.splits import Protocol, Split
from mlcore.models.best import entrant as status
from mlcore.models.best.entrant import GROWTH, Entrant, Fitted, OutOfTime, Standing, effort
from mlcore.models.best.short_list import neighbours, short_list
from mlcore.models.best.winner import Winner, groups_of
from mlcore.models.trained import final_split
from mlcore.parallel import Cancelled

FEWEST_ROWS = 10
# On large data the first rounds use samples, from this many rows and then four times as many.
_FIRST_SAMPLE = 1500
# With this many rows to score, one fold is enough to tune on.
_ENOUGH_ROWS = 4000
_TUNED = 2
# Work is planned to end by the first share of the time, and given up at the second.
_PLANNED, _LAST_MOMENT = 0.95, 1.1

Standings = tuple[Standing, ...]


def held_out_split(data: Dataset, split_by: str | None, seed: int) -> Split:
    """The given test file, or else the first of five folds."""
    _check_rows(data)
    protocol = Protocol("given" if data.n_train else "folds", split_by=split_by)
    return protocol.suited_to(data).splits(data, seed)[0]


def _check_rows(data: Dataset) -> None:
    if (n_rows := data.n_train or data.n_rows) < FEWEST_ROWS:
        raise ValueError(
            f"{data.name} has {counted(n_rows, 'row')}, too few to choose a model and then test "
            f"it. Add rows, to {FEWEST_ROWS} at the least, or train one method of your choice."
        )


class Race:
    """The test rows of ``split`` serve only to score the winner. A race is run once."""

    def __init__(
        self,
        data: Dataset,
        split: Split,
        metric: Metric,
        seconds: float,
        seed: int,
        store: ResultStore,
        started: float | None = None,
    ) -> None:
        _check_rows(data)
        self._data, self._split, self._metric, self._seed = data, split, metric, seed
        self._seconds, self._started = seconds, started or time.monotonic()
        whole = final_split(data, split.by)
        # The fit that is scored, and then the one for use. With a test file they are the same.
        self._last_fits = [split, whole][: 1 + (len(whole.train) > len(split.train))]
        self._forms = [
            [Entrant(r.name, Trial(data, r.method, r.setting, split, seed), store) for r in forms]
            for forms in short_list(data, metric)
        ]
        self._entrants = [forms[0] for forms in self._forms]
        self._notes: list[str] = []
        # The leader, the runner-up and their gap, when two were last compared.
        self._lead: tuple[str, str, Difference] | None = None
        self._fits: list[tuple[Unit, Fitted]] = []

    def run(self) -> Iterator[Standings | Winner]:
        """The standings whenever they change, and at last the winner, also after a Cancel."""
        cancelled = False
        try:
            self._notes += leak_notes(self._data, [self._split])
            for _ in self._steps():
                yield self._standings
        except (Cancelled, KeyboardInterrupt):
            if not self._leader:
                raise
            cancelled = True
        if not (leader := self._leader):
            raise ValueError(self._why_no_model())
        for other in self._entrants:
            if other.status in (status.WAITING, status.FITTING, status.TUNING, status.RACING):
                other.status = status.CLOSE if other.round == leader.round else status.NO_TIME
        leader.status = status.WINNER
        lead = self._lead[1:] if self._lead and self._lead[0] == leader.name else None
        told = (self._standings, lead, self._notes, cancelled)
        yield Winner.of(leader, self._metric, self._fits, *told, self._started)

    def _steps(self) -> Iterator[None]:
        rounds, is_tuned = self._rounds(), False
        for number, folds in enumerate(rounds, 1):
            yield from self._round(number, folds)
            if not self._leader or self._leader.round < number:
                break
            is_enough = sum(len(fold.test) for fold in folds) >= _ENOUGH_ROWS
            if not is_tuned and (is_enough or folds is rounds[-1]):
                is_tuned = True
                yield from self._tune(folds)
                self._drop_losers(folds)
        if leader := self._leader:
            leader.status = status.FITTING
            yield
            with suppress(OutOfTime):
                self._finish(leader)

    def _rounds(self) -> list[list[Split]]:
        """Samples of the first fold if it is large, then that fold, and then all the folds."""
        folds = self._split.inner_folds(INNER_FOLDS, self._seed)
        rounds, size = [], _FIRST_SAMPLE
        while 2 * size <= len(folds[0].train):
            test = self._some(folds[0].test, min(size, _ENOUGH_ROWS - 1))
            rounds.append([replace(folds[0], train=self._some(folds[0].train, size), test=test)])
            size *= 4
        return [*rounds, folds[:1], folds]

    def _round(self, number: int, folds: list[Split]) -> Iterator[None]:
        for at, entrant in enumerate(self._ranked() or list(self._entrants)):
            if number == 1 and self._leader:
                forms = self._forms[at]
                entrant = next((f for f in forms if self._affords(f, folds)), entrant)
                self._entrants[at] = entrant
            entrant.status, leads = status.FITTING, entrant is self._leader
            yield
            outcome = self._attempt(entrant, folds, number)
            if outcome == status.RACING:
                entrant.status = outcome
            elif leads:
                # The others must not pass it only because they are quicker.
                entrant.status = status.RACING
                return
            else:
                entrant.leave(outcome)
        self._drop_losers(folds)
        yield

    def _tune(self, folds: list[Split]) -> Iterator[None]:
        """Each leader moves a step at a time for as long as that helps, and time allows."""
        for entrant in self._ranked()[:_TUNED]:
            at, seen = self._entrants.index(entrant), {entrant.trial.units[0].key}
            waiting = list(neighbours(entrant.trial))
            while waiting:
                other = entrant.moved(waiting.pop(0))
                if other.trial.units[0].key in seen or not self._affords(other, folds):
                    continue
                seen.add(other.trial.units[0].key)
                entrant.status = status.TUNING
                yield
                self._attempt(other, folds, entrant.round)
                gain = self._metric.gain(other.score - entrant.score)
                tally = (entrant.settings_tried + 1, entrant.seconds + other.seconds)
                if gain > 0:
                    other.tuning_gain = entrant.tuning_gain + gain
                    entrant = self._entrants[at] = other
                    waiting = list(neighbours(entrant.trial))
                entrant.status, (entrant.settings_tried, entrant.seconds) = status.RACING, tally

    def _attempt(self, entrant: Entrant, folds: list[Split], number: int) -> str:
        """Fit and score it on the folds, if that leaves time to finish. Gives its new status."""
        deadline = self._moment(_LAST_MOMENT)
        if time.monotonic() > deadline or (self._leader and not self._affords(entrant, folds)):
            return status.NO_TIME
        if leader := self._leader:
            # Were it slower than this, it could not make its own last fits in time.
            work = effort(entrant.lacking(folds))
            own = self._left * work / (work + effort(self._last_fits))
            deadline = time.monotonic() + min(1.2 * own, self._left - self._reserve(leader, folds))
        try:
            for fold in entrant.lacking(folds):
                entrant.fit(fold, deadline)
        except OutOfTime:
            return status.NO_TIME
        except ValueError as error:
            self._notes.append(f"{entrant.name} failed: {error}")
            return status.FAILED
        entrant.judge(folds, self._metric)
        entrant.round = number
        return status.RACING

    def _affords(self, entrant: Entrant, folds: list[Split]) -> bool:
        reserve = max(self._reserve(e, folds) for e in (entrant, self._leader or entrant))
        return entrant.cost(folds, folds[0]) + reserve <= self._left

    def _reserve(self, entrant: Entrant, folds: Sequence[Split]) -> float:
        return entrant.cost(self._last_fits, folds[0])

    def _drop_losers(self, folds: list[Split]) -> None:
        """Those that the leader beats by more than the noise of these rows."""
        if len(ranked := self._ranked()) < 2:
            return
        rows = np.concatenate([fold.test for fold in folds])
        answers = [entrant.answers for entrant in ranked if entrant.answers]
        truth, groups = self._data.Y[rows], groups_of(self._split, rows)
        resampled = Bootstrap(self._metric.name, truth, answers, groups, self._seed, hurried=True)
        self._lead = ranked[0].name, ranked[1].name, resampled.difference(0, 1)
        for at, entrant in enumerate(ranked[1:], 1):
            if resampled.difference(at, 0).word == WORSE:
                entrant.leave(status.BEHIND)

    def _finish(self, leader: Entrant) -> None:
        """The last fits; or if time is too short for them, one on as many rows as it allows."""
        assert leader.largest
        fits, deadline = self._last_fits, self._moment(_LAST_MOMENT)
        room = self._moment(1) - time.monotonic()
        if leader.cost(fits, self._split) > room:
            share = min(1.0, max(0.0, 0.8 * room / leader.cost(fits[:1], self._split)))
            size = int(share ** (1 / GROWTH) * len(self._split.train))
            some = replace(self._split, train=self._some(self._split.train, size))
            fits = [some] if size > len(leader.largest[0].train) else []
        for split in fits:
            try:
                self._fits.append((leader.unit(split), leader.fit(split, deadline)))
            except ValueError as error:
                self._notes.append(f"{leader.name} failed on {len(split.train):,} rows: {error}")
                return

    def _ranked(self) -> list[Entrant]:
        """Those that are still in, and have come as far as any. The earlier wins a tie."""
        alive = [entrant for entrant in self._entrants if entrant.answers]
        furthest = max((entrant.round for entrant in alive), default=0)
        return sorted(
            (entrant for entrant in alive if entrant.round == furthest),
            key=lambda entrant: -np.nan_to_num(self._metric.gain(entrant.score), nan=-np.inf),
        )

    @property
    def _leader(self) -> Entrant | None:
        return next(iter(self._ranked()), None)

    @property
    def _standings(self) -> Standings:
        return tuple(entrant.standing for entrant in self._entrants)

    @property
    def _left(self) -> float:
        return self._moment(_PLANNED) - time.monotonic()

    def _moment(self, share: float) -> float:
        return self._started + share * self._seconds

    def _some(self, rows: Integers, size: int) -> Integers:
        return np.sort(np.random.RandomState(self._seed).permutation(rows)[:size])

    def _why_no_model(self) -> str:
        if all(entrant.status == status.FAILED for entrant in self._entrants):
            return f"No method could be fitted. {self._notes[-len(self._entrants)]}"
        return (
            f"A limit of {self._seconds:g} s is too short for even the quickest fit on "
            f"{self._data.name}. Give the race more time."
        )
