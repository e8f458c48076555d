"""One label's XGBoost model, trained on one thread. Labels run side by side instead."""

import zlib
from collections.abc import Callable
from typing import Any

import numpy as np
import xgboost
from sklearn.utils import check_random_state

from mlcore.arrays import Floats, Integers, Labels
from mlcore.methods.boosting.layout import MAX_BINS
from mlcore.methods.unknown import frequencies
from mlcore.parallel import stop_if_cancelled

MOST_TREES = 10_000
FINAL_ROUNDS = 100
FINAL_TREES = {"max_depth": 4, "learning_rate": 0.1, "colsample_bytree": 0.3, "subsample": 0.8}


class _Booster(xgboost.Booster):
    """Our columns have no names. Saying so here spares each round the calls that look them up."""

    feature_names = feature_types = None


def boost(
    matrix: xgboost.DMatrix,
    y: Integers,
    n_rounds: int,
    seed: int,
    options: dict[str, Any],
    before_round: Callable[[int], None] | None = None,
    weights: Floats | None = None,
) -> xgboost.Booster:
    """Boost on the log loss, starting from the label's frequency. Unknown rows weigh nothing.

    XGBoost's random state belongs to the thread, and any booster that is set up there resets
    it. So a booster is grown in one go, and ``before_round`` must not use another.
    """
    matrix.set_label(y == 1)
    # Always set, as the matrix still has the weights of the label before.
    matrix.set_weight(np.where(np.isnan(y), 0, 1 if weights is None else weights))
    fixed = {"objective": "binary:logistic", "max_bin": MAX_BINS, "nthread": 1}
    booster = _Booster(
        {**fixed, "base_score": float(frequencies(y)), "seed": seed, **options}, [matrix]
    )
    for round_number in range(n_rounds):
        stop_if_cancelled()
        if before_round:
            before_round(round_number)
        booster.update(matrix, round_number)
    # A slice is a plain Booster: the trees, without the histograms and buffers of training.
    return booster[:n_rounds]


def can_split(y: Integers) -> bool:
    """Whether the rows' Hessians, p(1 - p) each, fill two children of weight 1."""
    positives, negatives = int((y == 1).sum()), int((y == 0).sum())
    return positives * negatives >= 2 * max(1, positives + negatives)


def unsplit_notes(Y: Labels) -> list[str]:
    """A sentence on the labels that get no trees, if there are any."""
    count = sum(not can_split(y) for y in Y.T)
    if not count:
        return []
    return [
        f"{count} of {Y.shape[1]} labels had too few positive or negative training rows for a "
        "tree to split. Such a label's score is its training frequency."
    ]


def model_seed(random_state: Any) -> int:
    return int(check_random_state(random_state).randint(2**31))


def label_seed(seed: int, y: Integers) -> int:
    """A seed made from the label's values, so its model is the same alone as among others."""
    return zlib.crc32(np.nan_to_num(y, nan=2).astype(np.uint8).tobytes(), seed)
