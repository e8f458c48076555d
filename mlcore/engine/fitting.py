"""A trial's fitted pipeline itself, for the pages that look inside it and for a saved model."""

import time
from collections.abc import Sequence
from copy import copy
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from mlcore.arrays import Floats, Labels
from mlcore.data.dataset import Dataset
from mlcore.engine.batches import fit_alone
from mlcore.engine.estimates import note_timing
from mlcore.engine.memory import threads_that_fit
from mlcore.engine.pipeline import LabelPipeline
from mlcore.engine.runner import gathered, run_units
from mlcore.engine.store import ResultStore
from mlcore.engine.tuning import Choice
from mlcore.engine.units import Trial, Unit, UnitResult
from mlcore.evaluation.hierarchy import obeying
from mlcore.evaluation.thresholds import Thresholds


@dataclass(frozen=True)
class Fit:
    """The pipeline fitted on ``trial.split.train``, with its answers for ``trial.split.test``."""

    trial: Trial
    pipeline: LabelPipeline
    scores: Floats
    predicted: Labels

    @classmethod
    def of(
        cls, trial: Trial, fitted: tuple[LabelPipeline, UnitResult], thresholds: Thresholds
    ) -> "Fit":
        """Other thresholds need no other fit, so trials can share what ``fit_unit`` gave."""
        pipeline, result = copy(fitted[0]), fitted[1]
        assert result.scores is not None
        pipeline.links = trial.links
        scores, predicted = obeying(result.scores, trial.links), result.predicted
        if predicted is None:
            pipeline.thresholds, predicted = thresholds, thresholds.apply(scores)
        return cls(trial, pipeline, scores, obeying(predicted, trial.links))

    @cached_property
    def encoded(self) -> Dataset:
        """All the trial's rows as ``model`` sees them, with a column for each word of any text."""
        return self.pipeline.encoder.encoded(self.trial.data)

    @property
    def model(self) -> Any:
        """The method's own estimator."""
        return self.pipeline.method

    @property
    def thresholds(self) -> Thresholds:
        """Where the method's own ``predict`` decides, those that it most likely uses."""
        return self.pipeline.thresholds or self.trial.fixed_thresholds

    @property
    def truth(self) -> Labels:
        return self.trial.data.Y[self.trial.split.test]


def fit_unit(unit: Unit, store: ResultStore | None = None) -> tuple[LabelPipeline, UnitResult]:
    """The fitted pipeline and its test scores, of which there may be none."""
    threads, start = threads_that_fit([unit]), time.monotonic()
    pipeline, result = fit_alone(unit, threads)
    if store:
        note_timing(store, [unit], time.monotonic() - start, threads, threads)
    if store and len(unit.split.test):
        store.keep_finished(unit, result)
    return pipeline, result


def fold_scores(units: Sequence[Unit], store: ResultStore | None = None) -> list[Floats]:
    """Each unit's test scores. The first fit that fails raises a ``ValueError``."""
    scores = {}
    for finished in run_units(units, store):
        if finished.scores is None:
            raise ValueError(finished.error)
        scores[finished.key] = finished.scores
    return [scores[unit.key] for unit in units]


def fit_choice(trial: Trial, store: ResultStore | None = None) -> Choice:
    """What a tuned trial's inner folds choose."""
    ((_, inner),) = gathered({trial: trial.units[1:]}, store)
    return trial.choose(inner)


def fit_trial(trial: Trial, store: ResultStore | None = None) -> Fit:
    """Of a tuned trial, the fit of its choice."""
    if trial.tune:
        trial = trial.settled(fit_choice(trial, store).setting)
    fitted = fit_unit(trial.units[0], store)
    return Fit.of(trial, fitted, trial.thresholds(fold_scores(trial.units[1:], store)))
