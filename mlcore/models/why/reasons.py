"""The table of what pushed a row's score up and down."""

from collections.abc import Callable, Iterator
from copy import copy
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd
from scipy.special import expit

from mlcore.arrays import Floats, Integers, Matrix
from mlcore.data.columns.rows import Rows
from mlcore.data.dataset import Dataset
from mlcore.evaluation.hierarchy import obeying
from mlcore.features.scaling import FeatureScaler
from mlcore.methods.base import label_scores
from mlcore.methods.baselines.binary_relevance import BinaryRelevance
from mlcore.models.why.exact import Pushes, exact_pushes
from mlcore.models.why.pieces import Pieces, cut
from mlcore.models.why.sampled import sampled_pushes

if TYPE_CHECKING:
    from mlcore.models.trained import TrainedModel

COLUMNS = ["row", "kind", "column", "value", "mean", "contribution", "scale", "exact"]
# An estimate scores this many rows x labels, but no fewer or more rows than these.
_SCORES, _FEWEST_ROWS, _MOST_ROWS = 100_000, 1_500, 6_000


def reasons(
    model: "TrainedModel", rows: Dataset | Rows, chosen: Integers, label: int, top: int | None
) -> pd.DataFrame:
    """``TrainedModel.explain``, for the ``chosen`` of rows that are already read."""
    score = _scorer(model, label)
    budget = int(np.clip(_SCORES / len(model.schema.labels), _FEWEST_ROWS, _MOST_ROWS))
    kept, lines = _training_means(model), []
    means = _blended_means(model) if kept is None else kept
    for number, row in zip(chosen, cut(model.schema, model.encoder, rows, chosen), strict=True):
        total = float(score(row.X)[0])
        pushes = exact_pushes(model.estimator, row, label, means)
        if pushes and (scale := _scale(pushes.total, total)):
            total, is_exact = pushes.total, True
        else:
            pushes = sampled_pushes(score, row, means, model.check_rows, budget)
            scale, is_exact = "score", False
        named = list(_strongest(model, row, pushes, top, kept))
        others = total - pushes.base - sum(line[-1] for line in named)
        named += [("others", "", "", np.nan, others), ("base", "", "", np.nan, pushes.base)]
        lines += [(number, *line, scale, is_exact) for line in named]
    return pd.DataFrame(lines, columns=COLUMNS)


def _scorer(model: "TrainedModel", label: int) -> Callable[[Matrix], Floats]:
    if isinstance(model.estimator, BinaryRelevance) and not model.links:
        # The other labels' models play no part, and would take most of the time.
        alone = copy(model.estimator)
        alone.models_ = [alone.models_[label]]
        return lambda X: label_scores(alone, X)[:, 0]
    return lambda X: obeying(model.scores(X), model.links)[:, label]


def _scale(total: float, score: float) -> str | None:
    """None if the score is something else, as when a parent label holds it down."""
    if np.isclose(total, score, rtol=1e-6, atol=1e-6):
        return "score"
    return "log-odds" if np.isclose(expit(total), score, rtol=1e-4, atol=1e-9) else None


def _training_means(model: "TrainedModel") -> Floats | None:
    """Of the columns before the text, if the model has kept them."""
    scaler = getattr(model.estimator, "scaler_", None)
    if isinstance(scaler, FeatureScaler) and len(scaler.fill_) == model.check_rows.shape[1]:
        return scaler.fill_[: len(model.schema.feature_names)]
    return None


def _blended_means(model: "TrainedModel") -> Floats:
    blends = model.check_rows[:, : len(model.schema.feature_names)]
    return np.nansum(blends, axis=0) / np.maximum((~np.isnan(blends)).sum(axis=0), 1)


def _strongest(
    model: "TrainedModel", row: Pieces, pushes: Pushes, top: int | None, means: Floats | None
) -> Iterator[tuple[Any, ...]]:
    """Kind, column, value, mean and contribution."""
    amounts, n_features = np.r_[pushes.pieces, pushes.absent_terms], len(row.features)
    # A run of letters that the text lacks would tell a reader nothing.
    absent = [
        (own.column, term) if own.kind == "words" else None
        for own in (model.encoder.vocabularies_ if len(pushes.absent_terms) else ())
        for term in own.terms
    ]
    amounts[len(pushes.pieces) :] *= [term is not None for term in absent]
    order = np.argsort(-np.abs(amounts), kind="stable")[:top]
    for at in order[np.abs(amounts[order]) > 1e-12].tolist():
        if at < n_features:
            feature, mean = row.features[at], np.nan
            if means is not None and not feature.categories and not feature.width:
                mean = means[np.searchsorted(row.owners, at)]
            yield "column", feature.name, row.cell(at), mean, amounts[at]
        elif at < len(pushes.pieces):
            yield "word", *row.words[at - n_features], np.nan, amounts[at]
        elif term := absent[at - len(pushes.pieces)]:
            yield "absent word", *term, np.nan, amounts[at]
