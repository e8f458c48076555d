"""Contributions that a model has of its own: linear weights, and XGBoost's."""

from typing import Any, NamedTuple

import numpy as np
import xgboost

from mlcore.arrays import Floats, Integers, Matrix, dense
from mlcore.features.scaling import FeatureScaler
from mlcore.methods.baselines.binary_relevance import BinaryRelevance
from mlcore.methods.baselines.label_ridge import LabelRidge
from mlcore.methods.boosting.br_xgboost import BRXGBoost
from mlcore.methods.label_specific.llsf import LLSF
from mlcore.methods.learners.choice import BoostedClasses, Logistic
from mlcore.methods.learners.svm_models import Hyperplane
from mlcore.models.why.pieces import Pieces, summed


class Pushes(NamedTuple):
    """What each piece adds to ``base``. Trees also heed the terms that a text lacks."""

    base: float
    pieces: Floats
    absent_terms: Floats = np.zeros(0)

    @property
    def total(self) -> float:
        return float(self.base + self.pieces.sum() + self.absent_terms.sum())


def exact_pushes(estimator: Any, row: Pieces, label: int, means: Floats) -> Pushes | None:
    """None if the model has none. The caller checks that they add up to its score."""
    scaler = getattr(estimator, "scaler_", None)
    if isinstance(estimator, BRXGBoost) and (booster := estimator.boosters_[label]) is not None:
        layout = estimator.layout_
        return _of_trees(row, booster, layout.transform(row.X), layout.columns_, np.nan)
    if type(estimator) is LLSF and label in estimator.modelled_:
        weights = estimator.weights_[:, estimator.modelled_.tolist().index(label)]
        # It makes each row one unit long.
        length = np.linalg.norm(dense(estimator.scaler_.transform(row.X))) or 1.0
        return _of_plane(row, weights[:-1] / length, weights[-1], scaler, means)
    if isinstance(estimator, LabelRidge):
        weights = estimator.weights_[:, label].copy()
        hint = estimator.n_features_in_ - estimator.n_labels_ + label
        weights[estimator.scaler_.columns_ == hint] += estimator.hint_weight_
        return _of_plane(row, weights, estimator.intercepts_[label] - 0.5, scaler, means)
    if isinstance(estimator, BinaryRelevance):
        model = estimator.models_[label]
    elif len(getattr(estimator, "estimators_", ())) > label:
        model, scaler = estimator.estimators_[label], None
    else:
        return None
    X = scaler.transform(row.X) if scaler else row.X
    columns = scaler.columns_ if scaler else np.arange(X.shape[1])
    if isinstance(model, Hyperplane):
        return _of_plane(row, model.weights, model.intercept, scaler, means)
    if isinstance(model, Logistic):
        return _of_plane(row, model.weights[:, 1], model.intercepts[1], scaler, means)
    if isinstance(model, BoostedClasses):
        return _of_trees(row, model.booster, X, columns, 0)
    if isinstance(model, xgboost.XGBModel) and model.n_features_in_ == len(columns):
        return _of_trees(row, model.get_booster(), X, columns, model.missing)
    if hasattr(model, "coef_") and len(weights := dense(model.coef_).ravel()) == len(columns):
        intercept = np.ravel(getattr(model, "intercept_", 0.0))[0]
        return _of_plane(row, weights, intercept, scaler, means)
    return None


def _of_plane(
    row: Pieces, weights: Floats, intercept: float, scaler: FeatureScaler | None, means: Floats
) -> Pushes:
    """A column counts by its distance from its mean, and a word by being there."""
    if scaler:
        intercept -= float(weights @ (scaler.shift_ / scaler.span_))
        weights = summed(scaler.columns_, weights / scaler.span_, row.X.shape[1])
    own, of_text = np.split(weights, [len(means)])
    columns = row.by_feature(own * np.nan_to_num(row.values - means))
    return Pushes(float(intercept + own @ means), np.r_[columns, row.text @ of_text])


def _of_trees(
    row: Pieces, booster: xgboost.Booster, X: Matrix, columns: Integers, missing: float
) -> Pushes | None:
    if row.shares.shape != row.text.shape:
        return None
    found = booster.predict(xgboost.DMatrix(X, missing=missing, nthread=1), pred_contribs=True)
    if found.shape != (1, len(columns) + 1):
        return None
    pushes = summed(columns, found[0, :-1], row.X.shape[1])
    of_terms = pushes[len(row.owners) :]
    absent = of_terms * (row.shares.getnnz(axis=0) == 0)
    return Pushes(float(found[0, -1]), np.r_[row.by_feature(pushes), row.shares @ of_terms], absent)
