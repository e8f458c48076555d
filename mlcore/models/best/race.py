"""A race of recipes against the clock, on the folds of a data set's training rows."""

import time
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from math import ceil, inf

import numpy as np

from mlcore.arrays import Integers
from mlcore.data.dataset import Dataset
from mlcore.engine.recipe import Recipe
from mlcore.engine.store import ResultStore
from mlcore.evaluation.bootstrap import Bootstrap
from mlcore.evaluation.differences import WORSE
from mlcore.evaluation.judging import Judged, merit
from mlcore.evaluation.leaks import leak_notes
from mlcore.evaluation.metrics import Metric
from mlcore.evaluation.splits import Split
from mlcore.features.sentences import NoSentenceModel, sentence_model
from mlcore.features.vectors import joined_texts
from mlcore.models.best import entrant as status
from mlcore.models.best.entrant import GROWTH, Entrant, OutOfTime, Standing, effort
from mlcore.models.best.short_list import neighbours, short_list
from mlcore.models.best.winner import Winner, crowned, reasons
from mlcore.models.folds import (
    ENOUGH_ROWS,
    FEWEST_ROWS,
    N_FOLDS,
    final_split,
    judging_folds,
    scored_rows,
)
from mlcore.parallel import Cancelled
from mlcore.wording import counted

# The first entrant warms up alone on these samples, so that there is a model at once.
_WARM_UP = (100, 400)
# On large data the first rounds use samples, from this many rows and then four times as many.
_FIRST_SAMPLE = 1500
_FEWEST_SCORED = 500
_TUNED = 2
# Work is planned to end by the first share of the time, and given up at the second.
_PLANNED, _LAST_MOMENT = 0.95, 1.1

Standings = tuple[Standing, ...]


class Race:
    """Each of the ``entrants`` is a list of forms, from the best to the quickest. Run it once."""

    def __init__(
        self,
        data: Dataset,
        metric: Metric,
        seconds: float,
        seed: int = 0,
        split_by: str | None = None,
        entrants: Sequence[Sequence[Recipe]] | None = None,
        tune: bool = True,
        started: float | None = None,
    ) -> None:
        self._started, whole = started or time.monotonic(), final_split(data, split_by)
        if len(whole.train) < FEWEST_ROWS:
            raise ValueError(
                f"{data.name} has {counted(len(whole.train), 'row')}, too few to choose a model "
                f"and test it. Add rows, to {FEWEST_ROWS} at the least, or train one method of "
                "your choice."
            )
        self._data, self._metric, self._seconds, self._seed = data, metric, seconds, seed
        self._whole, self._folds, self._split_by = whole, judging_folds(data, whole, seed), split_by
        store, self._n_tuned = ResultStore(), _TUNED if tune else 0
        self._forms = [
            [Entrant(r.column, r.trial(data, whole, seed, private=True), store) for r in forms]
            for forms in entrants or short_list(data, metric)
        ]
        self._entrants = [forms[0] for forms in self._forms]
        self._leaks: list[str] = []
        self._failures: list[str] = []
        # Every setting that was judged in each round, as any of them might have won.
        self._candidates: dict[int, list[Judged]] = defaultdict(list)

    def run(self) -> Iterator[Standings | Winner]:
        """The standings whenever they change, and at last the winner, also after a Cancel."""
        cancelled = False
        try:
            for _ in self._steps():
                yield self._standings
        except (Cancelled, KeyboardInterrupt):
            if not self._leader:
                raise
            cancelled = True
        leader = self._leader
        assert leader and leader.judged
        for other in self._entrants:
            if other.status in (status.WAITING, status.FITTING, status.TUNING, status.RACING):
                unfinished = status.CLOSE if other.round == leader.round > 0 else status.NO_TIME
                other.status = status.STOPPED if cancelled else unfinished
        leader.status = status.WINNER
        candidates = self._candidates[leader.round] if leader.round else [leader.judged]
        winner = crowned(leader, self._metric, candidates, self._split_by, cancelled)
        yield replace(
            winner,
            standings=self._standings,
            reasons=reasons(leader, self._standings),
            notes=list(dict.fromkeys(winner.notes + self._leaks + self._failures)),
            doubts=[*winner.doubts, *self._leaks],
        )

    def _steps(self) -> Iterator[None]:
        yield from self._warm_up()
        self._leaks = leak_notes(self._data, self._folds[:1])
        rounds = self._rounds()
        is_tuned = False
        for number, folds in enumerate(rounds, 1):
            yield from self._round(number, folds)
            if not self._leader or self._leader.round < number:
                break
            if not is_tuned and (len(scored_rows(folds)) >= ENOUGH_ROWS or number == len(rounds)):
                is_tuned = True
                yield from self._tune(folds)
                self._drop_losers(folds)
        leader = self._leader
        if not leader:
            raise ValueError(f"No method could be fitted. {self._failures[0]}")
        leader.status = status.FITTING
        yield
        self._last_fit(leader)

    def _warm_up(self) -> Iterator[None]:
        """Refuse at once if not even the smallest fit has time, or else make that fit."""
        first = self._entrants[0]
        samples = [self._sample(size) for size in _WARM_UP if self._is_worth_sampling(size)]
        smallest = samples[0] if samples else self._folds[0]
        needed = first.cost([smallest], smallest)
        if needed > self._seconds:
            raise ValueError(
                f"A limit of {self._seconds:g} s is too short for even the quickest fit on "
                f"{self._data.name}. Give the race {counted(ceil(2 * needed), 'second')} or more."
            )
        for sample in samples:
            first.status = status.FITTING
            yield
            if self._attempt(first, [sample], 0) != status.RACING:
                break

    def _rounds(self) -> list[list[Split]]:
        """Samples of the first fold if it is large, then that fold, and then all the folds."""
        rounds, size = [], _FIRST_SAMPLE
        while self._is_worth_sampling(size):
            rounds.append([self._sample(size)])
            size *= 4
        rounds.append(self._folds[:1])
        return [*rounds, self._folds] if len(self._folds) > 1 else rounds

    def _round(self, number: int, folds: list[Split]) -> Iterator[None]:
        for at, entrant in enumerate(self._ranked() if number > 1 else list(self._entrants)):
            if number == 1 and at:
                entrant = next((f for f in self._forms[at] if self._affords(f, folds)), entrant)
                self._entrants[at] = entrant
            entrant.status, leads = status.FITTING, entrant is self._leader
            yield
            outcome = self._read_texts(entrant) if number == 1 else None
            outcome = outcome or self._attempt(entrant, folds, number)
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

    def _read_texts(self, entrant: Entrant) -> str | None:
        """Make any sentence vectors, so that they slow no fit. Gives the status if that fails."""
        meaning = entrant.trial.units[0].meaning
        if meaning is None:
            return None
        if not self._affords(entrant, self._folds[:1]):
            return status.NO_TIME
        try:
            model = sentence_model(meaning.model_name)
        except NoSentenceModel as error:
            self._failures.append(f"{entrant.name} failed: {error} The race went on with words.")
            return status.FAILED
        started = time.monotonic()
        for share in model.prepare(joined_texts(self._data.texts)):
            needed = (time.monotonic() - started) * (1 - share) / share if share else 0
            if self._leader and needed > self._left / 2:
                return status.NO_TIME
        return None

    def _tune(self, folds: list[Split]) -> Iterator[None]:
        """Each leader moves a step at a time for as long as that helps, and time allows."""
        for entrant in self._ranked()[: self._n_tuned]:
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
                tally = (entrant.settings_tried + 1, entrant.seconds + other.seconds)
                gain = self._metric.gain(other.score - entrant.score) if other.judged else 0
                if gain > 0:
                    other.tuning_gain = entrant.tuning_gain + gain
                    entrant = self._entrants[at] = other
                    waiting = list(neighbours(entrant.trial))
                entrant.status, (entrant.settings_tried, entrant.seconds) = status.RACING, tally

    def _attempt(self, entrant: Entrant, folds: list[Split], number: int) -> str:
        """Fit and judge it on the folds, if that leaves time to finish. Gives its new status."""
        if not self._affords(entrant, folds):
            return status.NO_TIME
        deadline = self._deadline(entrant, folds)
        try:
            for fold in entrant.lacking(folds):
                entrant.fit(fold, deadline)
        except OutOfTime:
            return status.NO_TIME
        except ValueError as error:
            self._failures.append(f"{entrant.name} failed: {error}")
            return status.FAILED
        self._candidates[number].append(entrant.finish_round(number, folds, self._metric))
        return status.RACING

    def _affords(self, entrant: Entrant, folds: list[Split]) -> bool:
        """Any one fit of the leader's gives a better model. A rival must be able to go on."""
        leader = self._leader
        if leader is None:
            return True
        if entrant is leader:
            last = [self._whole] if len(folds) > 1 else []
            return leader.cost([*folds, *last], folds[0]) <= self._left
        reserve = max(self._reserve(each, folds) for each in (entrant, leader))
        return entrant.cost(folds, folds[0]) + reserve <= self._left

    def _deadline(self, entrant: Entrant, folds: list[Split]) -> float:
        """The first fit has none, so that a race which starts ends with a model."""
        leader = self._leader
        if leader is None or entrant is leader:
            return self._moment(_LAST_MOMENT) if leader else inf
        # Were it slower than this, it could not make its own later fits in time.
        work = effort(entrant.lacking(folds))
        own = self._left * work / (work + effort(self._after(folds)))
        return time.monotonic() + min(1.2 * own, self._left - self._reserve(leader, folds))

    def _reserve(self, entrant: Entrant, folds: list[Split]) -> float:
        return entrant.cost(self._after(folds), folds[0])

    def _after(self, folds: list[Split]) -> list[Split]:
        """The fits that a winner needs beyond those of this round."""
        return [fold for fold in self._folds if fold not in folds] + [self._whole]

    def _drop_losers(self, folds: list[Split]) -> None:
        """Those that the leader beats by more than the noise of these rows."""
        ranked, rows = self._ranked(), scored_rows(folds)
        if len(ranked) < 2:
            return
        answers = [(e.judged.predicted, e.judged.probabilities) for e in ranked if e.judged]
        truth, groups = self._data.Y[rows], folds[0].groups_of(rows)
        resampled = Bootstrap(self._metric.name, truth, answers, groups, self._seed, hurried=True)
        for at, entrant in enumerate(ranked[1:], 1):
            if resampled.difference(at, 0).word == WORSE:
                entrant.leave(status.BEHIND)

    def _last_fit(self, leader: Entrant) -> None:
        """On all the rows; or, if it has only seen a sample, on as large a one as time allows.

        Probabilities that were learned from a small sample's scores would not suit a whole fit.
        """
        if leader.folds[0] not in self._folds:
            share = max(0.0, 0.8 * self._left / leader.cost([self._whole], self._whole))
            size = int(share ** (1 / GROWTH) * len(self._whole.train))
            if size > len(leader.folds[0].train):
                self._attempt(leader, [self._sample(size)], leader.round + 1)
        elif leader.cost([self._whole], self._whole) <= self._moment(1) - time.monotonic():
            try:
                with suppress(OutOfTime):
                    leader.fit(self._whole, self._moment(_LAST_MOMENT))
            except ValueError as error:
                self._failures.append(f"{leader.name} failed on all the rows: {error}")

    def _ranked(self) -> list[Entrant]:
        """Those that are still in, and have come as far as any. The earlier wins a tie."""
        alive = [entrant for entrant in self._entrants if entrant.judged]
        furthest = max((entrant.round for entrant in alive), default=0)
        return sorted(
            (entrant for entrant in alive if entrant.round == furthest),
            key=lambda entrant: -merit(self._metric, entrant.score),
        )

    @property
    def _leader(self) -> Entrant | None:
        return next(iter(self._ranked()), None)

    @property
    def _standings(self) -> Standings:
        return tuple(entrant.standing(self._leader or entrant) for entrant in self._entrants)

    @property
    def _left(self) -> float:
        """The seconds for fits. The end needs a judging a fold, a baseline and a bootstrap."""
        closing = (N_FOLDS + 3) * max(entrant.judging_seconds for entrant in self._entrants)
        return self._moment(_PLANNED) - time.monotonic() - closing

    def _moment(self, share: float) -> float:
        return self._started + share * self._seconds

    def _is_worth_sampling(self, size: int) -> bool:
        return 2 * size <= len(self._folds[0].train)

    def _sample(self, size: int) -> Split:
        """The first fold, with only this many training rows and no more test rows than needed."""
        fold = self._folds[0]
        n_scored = min(max(size, _FEWEST_SCORED), ENOUGH_ROWS)
        return replace(
            fold, train=self._some(fold.train, size), test=self._some(fold.test, n_scored)
        )

    def _some(self, rows: Integers, size: int) -> Integers:
        return np.sort(np.random.RandomState(self._seed).permutation(rows)[:size])
