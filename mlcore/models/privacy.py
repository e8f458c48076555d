"""Keeping training rows out of a model file, and saying so where a method must keep them."""

from typing import Any

import numpy as np
from scipy import sparse

from mlcore.arrays import Floats, Matrix
from mlcore.savable import SAVABLE

N_CHECK_ROWS = 12
# By their names in a file: parts that keep rows, or centres of clusters that may be single rows.
_KEEPERS = ("ml-knn", "kernel-ridge", "svm-pair-support", "row-grouper", "lift", "lf-lplc", "reel")


def keeps_rows(part: Any) -> bool:
    """Whether a fitted estimator, or any part of it, holds training rows."""
    if isinstance(part, list | tuple):
        return any(map(keeps_rows, part))
    if any(SAVABLE.get(name) is type(part) for name in _KEEPERS):
        return True
    return type(part) in SAVABLE.values() and keeps_rows(list(vars(part).values()))


def made_up_rows(X: Matrix) -> Floats:
    """Rows on which a saved model proves that it still gives its own scores.

    Each column is drawn on its own from its mean and spread, so no real row shows through. It is
    as often 0 as in ``X``. Its other values are never round, which avoids a tie.
    """
    cells = sparse.coo_matrix(X)
    is_known, (n_rows, width) = ~np.isnan(cells.data), X.shape
    columns, values = cells.col[is_known], cells.data[is_known].astype(float)
    n_filled = np.bincount(columns, minlength=width)
    n_known = n_rows - np.bincount(cells.col[~is_known], minlength=width)
    means = np.bincount(columns, values, width) / np.maximum(n_filled, 1)
    squares = np.bincount(columns, (values - means[columns]) ** 2, width)
    spreads = np.sqrt(squares / np.maximum(n_filled, 1))
    random, shape = np.random.RandomState(0), (N_CHECK_ROWS, width)
    drawn = means + spreads * random.uniform(-1, 1, shape)
    drawn[:, spreads == 0] *= random.uniform(0.99, 1, shape)[:, spreads == 0]
    return np.where(random.rand(*shape) * n_known < n_filled, drawn, 0.0)
