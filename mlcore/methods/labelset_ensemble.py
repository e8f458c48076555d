"""What RAkEL and LC-RAKEL share: a powerset model for each labelset, and their vote."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any, Self

import numpy as np
from sklearn.utils import check_random_state

from mlcore.arrays import Floats, Integers, Labels, Matrix
from mlcore.checks import check_choice, check_number
from mlcore.clustering.balanced_kmeans import Groups, Pass
from mlcore.methods.base import MultiLabelEstimator
from mlcore.methods.powerset import PowersetTrainer
from mlcore.methods.scaling import FeatureScaler
from mlcore.parallel import one_blas_thread, parallel_map

_PAPER_LABELSET_SIZE = 3


@dataclass(frozen=True)
class LabelsetPool:
    """The labelsets that a method may draw: how many there are, and a way to draw one."""

    size: int
    draw_one: Callable[[], Iterable[int]]
    passes: list[Pass] = field(default_factory=list)


@dataclass(frozen=True)
class Draw:
    """All that is settled before any model is fitted.

    Attributes
    ----------
    n_possible : how many different labelsets could have been drawn.
    votes : for each label, how many labelsets hold it.
    passes : the balanced k-means that made the label clusters; empty for RAkEL.
    """

    labelsets: Groups
    n_possible: int
    votes: Integers
    passes: list[Pass]
    notes: list[str]


class LabelsetEnsemble(MultiLabelEstimator, ABC):
    """A subclass says which labelsets may be drawn."""

    def __init__(
        self,
        *,
        labelset_size: int = _PAPER_LABELSET_SIZE,
        n_models: int | None = None,
        threshold: float = 0.5,
        strict: bool = False,
        estimator: Any = None,
        random_state: Any = None,
        n_jobs: int | None = -1,
    ) -> None:
        self.labelset_size = labelset_size
        self.n_models = n_models
        self.threshold = threshold
        self.strict = strict
        self.estimator = estimator
        self.random_state = random_state
        self.n_jobs = n_jobs

    @abstractmethod
    def _pool(self, Y: Labels, size: int, random: np.random.RandomState) -> LabelsetPool: ...

    def draw(self, Y: Labels) -> Draw:
        """The labelsets that ``fit`` uses. A larger ``n_models`` keeps the earlier ones."""
        n_labels = Y.shape[1]
        size, notes = self.labelset_size, []
        # The default must work on any data; any other impossible size is a mistake.
        if size == _PAPER_LABELSET_SIZE and n_labels < size:
            size = n_labels
            notes.append(f"k was cut from {self.labelset_size} to {size}, the number of labels.")
        has = f"this data set has {n_labels} label{'s' * (n_labels > 1)}"
        check_number("labelset_size", size, 1, n_labels, whole=True, reason=has)
        wanted = 2 * n_labels if self.n_models is None else self.n_models
        check_number("n_models", wanted, 1, whole=True)
        check_number("threshold", self.threshold, 0, 1)
        check_choice("strict", self.strict, (False, True))

        pool = self._pool(Y, size, check_random_state(self.random_state))
        if pool.size < wanted:
            notes.append(f"m was cut from {wanted} to {pool.size}: no more labelsets exist.")
        drawn: dict[tuple[int, ...], None] = {}
        # Redrawing repeats takes about m log m draws even when every labelset is wanted.
        while len(drawn) < min(wanted, pool.size):
            drawn[tuple(sorted(pool.draw_one()))] = None
        labelsets = [list(labelset) for labelset in drawn]
        votes = np.bincount(np.ravel(labelsets), minlength=n_labels)
        if n_unheard := int((votes == 0).sum()):
            are, score = ("s are", "they score") if n_unheard > 1 else (" is", "it scores")
            notes.append(f"{n_unheard} label{are} in no labelset, so {score} 0. Raise m or k.")
        return Draw(labelsets, pool.size, votes, pool.passes, notes)

    def fit(self, X: Matrix, Y: Any) -> Self:
        X, Y = self._check_training(X, Y)
        draw = self.draw(Y)
        self.scaler_ = FeatureScaler().fit(X)
        with one_blas_thread:
            trainer = PowersetTrainer(self.scaler_.transform(X), self.estimator)
            self.models_ = parallel_map(
                lambda labelset: trainer.fit(Y[:, labelset]), draw.labelsets, self.n_jobs
            )
        self._keep(draw)
        self.notes_ = draw.notes + trainer.notes
        return self

    def _keep(self, draw: Draw) -> None:
        self.labelsets_ = draw.labelsets

    def ballots(self, X: Matrix) -> list[Labels]:
        """For each model, rows x k: its 0/1 votes on the labels of its labelset."""
        X = self._check_rows(X)
        X = self.scaler_.transform(X)
        with one_blas_thread:
            return parallel_map(lambda model: model.predict(X), self.models_, self.n_jobs)

    def predict_proba(self, X: Matrix) -> Floats:
        """Rows x labels: the share of yes among the models that hold the label, or 0 if none do."""
        ballots = self.ballots(X)
        return vote_shares(self.labelsets_, ballots, self.n_labels_)

    def predict(self, X: Matrix) -> Labels:
        """Rows x labels, 0/1."""
        return self.decide(self.predict_proba(X))

    def decide(self, shares: Floats) -> Labels:
        """Which vote shares make a yes."""
        return (shares > self.threshold if self.strict else shares >= self.threshold).astype(int)

    @classmethod
    def score_variants(
        cls, models: Sequence[Self], X: Matrix, Y: Labels, X_test: Matrix
    ) -> Iterator[tuple[int, Floats]]:
        """All settings share one Gram matrix, and no labelset is fitted twice."""
        if not models or any(model.estimator is not models[0].estimator for model in models):
            yield from super().score_variants(models, X, Y, X_test)
            return
        first = models[0]
        X, Y = first._check_training(X, Y)
        scaler = FeatureScaler().fit(X)
        X_test = scaler.transform(first._check_rows(X_test))
        with one_blas_thread:
            trainer = PowersetTrainer(scaler.transform(X), first.estimator)

        def ballot(labelset: tuple[int, ...]) -> Labels:
            return trainer.fit(Y[:, labelset]).predict(X_test)

        ballots: dict[tuple[int, ...], Labels] = {}
        for position, model in enumerate(models):
            with one_blas_thread:
                draw = model.draw(Y)
                labelsets = [tuple(labelset) for labelset in draw.labelsets]
                new = [labelset for labelset in labelsets if labelset not in ballots]
                ballots.update(zip(new, parallel_map(ballot, new, model.n_jobs), strict=True))
            model.notes_ = draw.notes + trainer.notes
            cast = [ballots[labelset] for labelset in labelsets]
            yield position, vote_shares(draw.labelsets, cast, Y.shape[1])


def vote_shares(labelsets: Groups, ballots: list[Labels], n_labels: int) -> Floats:
    """Rows x labels: yes votes over all votes."""
    yes = np.zeros((n_labels, len(ballots[0])), dtype=np.int32)
    for labelset, ballot in zip(labelsets, ballots, strict=True):
        yes[labelset] += ballot.T
    votes = np.bincount(np.ravel(labelsets), minlength=n_labels)
    return np.ascontiguousarray(yes.T) / np.maximum(votes, 1)
