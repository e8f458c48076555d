"""A trial's fitted model itself, for the pages that look inside it or predict with it."""

from dataclasses import dataclass
from typing import Any

from mlcore.arrays import Floats, Labels
from mlcore.engine.batches import build_model, finish
from mlcore.engine.runner import run_units
from mlcore.engine.store import ResultStore
from mlcore.engine.units import Trial, Unit
from mlcore.evaluation.thresholds import Thresholds
from mlcore.parallel import one_blas_thread


@dataclass(frozen=True)
class Fit:
    """The model fitted on ``trial.split.train``, with its scores for ``trial.split.test``."""

    trial: Trial
    model: Any
    scores: Floats
    thresholds: Thresholds

    @property
    def truth(self) -> Labels:
        return self.trial.data.Y[self.trial.split.test]

    @property
    def predicted(self) -> Labels:
        return self.thresholds.apply(self.scores)


def fit_unit(unit: Unit, store: ResultStore | None = None) -> tuple[Any, Floats]:
    """The fitted estimator and its test scores, of which there may be none."""
    from mlcore.methods.base import label_scores

    data, (train, test) = unit.data, unit.split
    with one_blas_thread:
        model = build_model(unit, n_jobs=-1).fit(data.X[train], data.Y[train])
        if not len(test):
            return model, data.Y[test].astype(float)
        scores = label_scores(model, data.X[test])
    if store:
        store.keep_finished(unit, finish(unit, model, scores))
    return model, scores


def fit_thresholds(trial: Trial, store: ResultStore | None = None) -> Thresholds:
    """The trial's thresholds, learned from inner folds of its training rows if its rule says so."""
    inner = trial.units[1:]
    scores = {}
    for finished in run_units(inner, store):
        if finished.scores is None:
            raise ValueError(finished.error)
        scores[finished.key] = finished.scores
    return trial.thresholds([scores[unit.key] for unit in inner])


def fit_trial(trial: Trial, store: ResultStore | None = None) -> Fit:
    return Fit(trial, *fit_unit(trial.units[0], store), fit_thresholds(trial, store))
