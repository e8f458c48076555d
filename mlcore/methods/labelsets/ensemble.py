"""What RAkEL and LC-RAKEL share: a powerset model for each labelset, and their vote."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from mlcore.arrays import Floats, Labels, Matrix
from mlcore.checks import check_choice, check_number
from mlcore.folds import Blocks
from mlcore.methods.base import Cutoff, WeightedEstimator
from mlcore.methods.declaration import Parameter, Span, Value
from mlcore.methods.labelsets.balanced_kmeans import Groups
from mlcore.methods.labelsets.draws import PAPER_LABELSET_SIZE, Draw
from mlcore.methods.labelsets.label_powerset import fit_powersets, predict_each
from mlcore.methods.learners.choice import Learner, WrapsLearner
from mlcore.parallel import one_blas_thread


@dataclass(kw_only=True, eq=False, repr=False)
class LabelsetEnsemble(WrapsLearner, WeightedEstimator, ABC):
    """A subclass says how the labelsets are drawn."""

    labelset_size: int = PAPER_LABELSET_SIZE
    n_models: int | None = None
    threshold: float = 0.5
    strict: bool = False

    takes_unknown_labels = True

    @abstractmethod
    def draw(self, Y: Labels, weights: Floats | None = None) -> Draw:
        """The labelsets that ``fit`` would use, without fitting anything."""

    def _fit(self, X: Matrix, Y: Labels, weights: Floats | None) -> None:
        _ = self.cutoff  # A bad threshold is refused before the work, not at predict.
        draw = self.draw(Y, weights)
        trainer = self._learner().trainer(self._fit_scaler(X, weights), weights)
        self.models_ = fit_powersets(trainer, Y, draw.labelsets, self.n_jobs)
        self.labelsets_ = draw.labelsets
        if draw.clusters:
            self.label_clusters_ = draw.clusters
        self.notes_ = draw.notes + trainer.notes

    def ballots(self, X: Matrix) -> list[Labels]:
        """For each model, rows x k: its 0/1 votes on the labels of its labelset."""
        X = self._scaled_rows(X)
        with one_blas_thread:
            return predict_each(self.models_, X, self.n_jobs)

    def predict_proba(self, X: Matrix) -> Floats:
        """Rows x labels: the share of yes among the models that hold the label, or 0 if none do."""
        ballots = self.ballots(X)
        return vote_shares(self.labelsets_, ballots, self.n_labels_)

    @property
    def cutoff(self) -> Cutoff:
        check_number("threshold", self.threshold, 0, 1)
        check_choice("strict", self.strict, (False, True))
        return Cutoff(float(self.threshold), bool(self.strict))

    @classmethod
    def score_variants(
        cls,
        models: Sequence[Self],
        X: Matrix,
        Y: Labels,
        X_test: Matrix,
        blocks: Blocks | None = None,
    ) -> Iterator[tuple[int, Floats]]:
        """Settings with the same learner share one Gram matrix, and fit no labelset twice."""
        for model in models:
            model._check_options()
        kinds = [(model._learner(), model.prescaled) for model in models]
        for first, kind in enumerate(kinds):
            if kinds.index(kind) == first:
                alike = {at: models[at] for at, other in enumerate(kinds) if other == kind}
                yield from cls._score_alike(alike, kind[0], X, Y, X_test)

    @classmethod
    def _score_alike(
        cls, models: dict[int, Self], learner: Learner, X: Matrix, Y: Labels, X_test: Matrix
    ) -> Iterator[tuple[int, Floats]]:
        first = next(iter(models.values()))
        X, Y, *_ = first._check_training(X, Y)
        with one_blas_thread:
            trainer = learner.trainer(first._fit_scaler(X), None)
        X_test = first._scaled_rows(X_test)

        ballots: dict[tuple[int, ...], Labels] = {}
        for position, model in models.items():
            with one_blas_thread:
                draw = model.draw(Y)
                labelsets = [tuple(labelset) for labelset in draw.labelsets]
                new = [labelset for labelset in labelsets if labelset not in ballots]
                fitted = fit_powersets(trainer, Y, new, model.n_jobs)
                ballots.update(zip(new, predict_each(fitted, X_test, model.n_jobs), strict=True))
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


# Past this a labelset has nearly as many classes as the data has rows.
_LARGEST_OFFERED_K = 20


def _k_sweep(n_labels: int) -> Span:
    return Span(2, min(n_labels - 1, 8)) if n_labels > 3 else Span(1, n_labels)


def _m_sweep(n_labels: int) -> tuple[Value, ...]:
    return tuple(sorted({max(1, halves * n_labels // 2) for halves in range(1, 9)}))


ENSEMBLE_PARAMETERS = (
    Parameter(
        "labelset_size",
        "Labelset size",
        "How many labels each model predicts together. LC-RAKEL makes this many label clusters.",
        default=3,
        domain=lambda n_labels: Span(1, min(n_labels, _LARGEST_OFFERED_K)),
        sweep=_k_sweep,
        symbol="k",
        automatic=lambda n_labels: min(n_labels, 3),
    ),
    Parameter(
        "n_models",
        "Models",
        "How many labelsets are drawn, each with its own model. The paper takes two per label.",
        default=None,
        domain=lambda n_labels: Span(1, 4 * n_labels),
        sweep=_m_sweep,
        symbol="m",
        automatic=lambda n_labels: 2 * n_labels,
    ),
    Parameter(
        "threshold",
        "Vote threshold",
        "The share of its votes that a label needs in order to be predicted.",
        default=0.5,
        domain=Span(0.05, 1.0, 0.05),
        sweep=Span(0.1, 0.9, 0.1),
        symbol="t",
    ),
    Parameter(
        "strict",
        "A tie is a no",
        "A label needs more than t, as the paper's text says, rather than at least t, as in Mulan.",
        default=False,
        domain=(False, True),
        main=False,
    ),
)
