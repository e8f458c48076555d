"""The table of what pushed a row's score up and down."""

from collections.abc import Callable, Iterator
from copy import copy
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import expit

from mlcore.arrays import Floats, Integers, Matrix
from mlcore.data.dataset import Dataset
from mlcore.engine.pipeline import LabelPipeline
from mlcore.evaluation.calibration import Calibration, shown_scores
from mlcore.features.scaling import FeatureScaler
from mlcore.methods.base import label_scores
from mlcore.methods.baselines.binary_relevance import BinaryRelevance
from mlcore.models.why.exact import Pushes, exact_pushes
from mlcore.models.why.pieces import Pieces, cut
from mlcore.models.why.sampled import sampled_pushes

COLUMNS = ["row", "kind", "column", "value", "mean", "contribution", "scale", "exact"]
# An estimate scores this many rows x labels, but no fewer or more rows than these.
_SCORES, _FEWEST_ROWS, _MOST_ROWS = 100_000, 1_500, 6_000


def reasons(
    model: LabelPipeline,
    made_up: Floats,
    rows: Dataset,
    chosen: Integers,
    label: int,
    top: int | None,
) -> pd.DataFrame:
    """``TrainedModel.explain``, for the ``chosen`` rows. ``made_up`` stand for ordinary ones."""
    own_score, score = _own_scorer(model, label), _scorer(model, label)
    n_labels = label_scores(model.method, made_up[:1]).shape[1]
    budget = int(np.clip(_SCORES / n_labels, _FEWEST_ROWS, _MOST_ROWS))
    n_given = model.encoder.n_given_columns
    kept, lines = _training_means(model, made_up.shape[1]), []
    means = made_up[:, :n_given].mean(axis=0) if kept is None else kept
    for number, row in zip(chosen, cut(model.encoder, rows, chosen), strict=True):
        own, total = float(own_score(row.X)[0]), float(score(row.X)[0])
        pushes = exact_pushes(model.method, row, label, means)
        scale = _scale(pushes.total, own) if pushes else None
        # A parent label may hold the score down.
        is_exact = scale is not None and bool(np.isclose(_calibrated(model, label, own), total))
        if pushes is None or not is_exact:
            pushes, scale = sampled_pushes(score, row, means, made_up, budget), "score"
        elif model.calibration:
            pushes, scale = _stretched(pushes, scale, model.calibration, label), "log-odds"
        total = pushes.total if is_exact else total
        named = list(_strongest(model, row, pushes, top, kept))
        others = total - pushes.base - sum(line[-1] for line in named)
        named += [("others", "", "", np.nan, others), ("base", "", "", np.nan, pushes.base)]
        lines += [(number, *line, scale, is_exact) for line in named]
    return pd.DataFrame(lines, columns=COLUMNS)


def _own_scorer(model: LabelPipeline, label: int) -> Callable[[Matrix], Floats]:
    """The method's own score for the label, before any calibration or hierarchy."""
    if isinstance(model.method, BinaryRelevance):
        # The other labels' models play no part, and would take most of the time.
        alone = copy(model.method)
        alone.models_ = [alone.models_[label]]
        return lambda X: label_scores(alone, X)[:, 0]
    return lambda X: label_scores(model.method, X)[:, label]


def _scorer(model: LabelPipeline, label: int) -> Callable[[Matrix], Floats]:
    """The score that the user sees."""
    if model.links:
        return lambda X: shown_scores(
            label_scores(model.method, X), model.calibration, model.links
        )[:, label]
    own = _own_scorer(model, label)
    return lambda X: _calibrated(model, label, own(X))


def _calibrated(model: LabelPipeline, label: int, scores: Any) -> Any:
    return expit(model.calibration.log_odds_of(scores, label)) if model.calibration else scores


def _stretched(pushes: Pushes, scale: str | None, calibration: Calibration, label: int) -> Pushes:
    """All stretched alike, to lead from the calibrated log-odds of the base to those of the row."""
    total = pushes.total if abs(pushes.total - pushes.base) > 1e-9 else pushes.base + 1e-9
    ends = np.array([pushes.base, total])
    start, end = calibration.log_odds_of(expit(ends) if scale == "log-odds" else ends, label)
    factor = (end - start) / (total - pushes.base)
    return Pushes(float(start), factor * pushes.pieces, factor * pushes.absent_terms)


def _scale(total: float, score: float) -> str | None:
    """What the pushes add up to. None if it is neither the score nor its log-odds."""
    if np.isclose(total, score, rtol=1e-6, atol=1e-6):
        return "score"
    return "log-odds" if np.isclose(expit(total), score, rtol=1e-4, atol=1e-9) else None


def _training_means(model: LabelPipeline, width: int) -> Floats | None:
    """Of the columns before the text, if the model has kept them."""
    scaler = getattr(model.method, "scaler_", None)
    if isinstance(scaler, FeatureScaler) and len(scaler.fill_) == width:
        return scaler.fill_[: model.encoder.n_given_columns]
    return None


def _strongest(
    model: LabelPipeline, row: Pieces, pushes: Pushes, top: int | None, means: Floats | None
) -> Iterator[tuple[Any, ...]]:
    """Kind, column, value, mean and contribution."""
    amounts, n_features = np.r_[pushes.pieces, pushes.absent_terms], len(row.features)
    # A run of letters that the text lacks would tell a reader nothing.
    absent = [
        (own.column, term if own.kind == "words" else "")
        for own in (model.encoder.vocabularies_ if len(pushes.absent_terms) else ())
        for term in own.terms
    ]
    amounts[[len(pushes.pieces) + at for at, (_, term) in enumerate(absent) if not term]] = 0
    order = np.argsort(-np.abs(amounts), kind="stable")[:top]
    for at in order[np.abs(amounts[order]) > 1e-12].tolist():
        if at < n_features:
            feature, mean = row.features[at], np.nan
            if means is not None and feature.role == "number" and not feature.width:
                mean = means[np.searchsorted(row.owners, at)]
            yield "column", feature.name, row.cell(at), mean, amounts[at]
        elif at < len(pushes.pieces):
            yield "word", *row.words[at - n_features], np.nan, amounts[at]
        else:
            yield "absent word", *absent[at - len(pushes.pieces)], np.nan, amounts[at]
