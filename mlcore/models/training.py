"""Fitting a model for use, whose probabilities and thresholds come from inner folds."""

from dataclasses import replace

import numpy as np

from mlcore.engine.fitting import Fit, fit_choice, fit_trial, fit_unit, fold_scores
from mlcore.engine.pipeline import LabelPipeline
from mlcore.engine.store import ResultStore
from mlcore.engine.units import Trial
from mlcore.evaluation.judging import AUTO, Judged, judge
from mlcore.evaluation.metrics import Metric
from mlcore.evaluation.splits import Split
from mlcore.models.folds import FEWEST_ROWS, judging_folds, scored_rows
from mlcore.models.trained import TrainedModel


def model_for_use(trial: Trial, metric: Metric, store: ResultStore) -> TrainedModel:
    """With too few rows for folds, the method keeps its own scores and threshold."""
    if len(trial.split.train) < FEWEST_ROWS:
        return TrainedModel.of(fit_trial(trial, store))
    if trial.tune:
        trial = trial.settled(fit_choice(trial, store).setting)
    whole = trial.units[0]
    folds = judging_folds(trial.data, trial.split, trial.seed)
    pipeline, _ = fit_unit(whole, store)
    scores = np.vstack(fold_scores([replace(whole, split=fold) for fold in folds], store))
    truth = trial.data.Y[scored_rows(folds)]
    judged = judge(metric, truth, scores, trial.fixed_thresholds, trial.links)
    return judged_model(trial, trial.split, pipeline, judged, metric)


def judged_model(
    trial: Trial, fitted_on: Split, pipeline: LabelPipeline, judged: Judged, metric: Metric
) -> TrainedModel:
    """The fitted pipeline, with the probabilities and thresholds that its folds taught."""
    fit = Fit(replace(trial, split=fitted_on), pipeline, judged.probabilities, judged.predicted)
    model = TrainedModel.of(fit)
    return replace(
        model,
        about=model.about | {"threshold_rule": AUTO, "metric": metric.name},
        calibration=judged.calibration,
        thresholds=judged.thresholds,
        links=judged.links,
        own_predict=False,
    )
