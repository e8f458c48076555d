"""``score``."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from mlcore.api.arguments import plain, several
from mlcore.arrays import Floats, dense
from mlcore.evaluation.metrics import CONVENTIONS, KNOWN_METRICS, METRICS, metric_value, set_metrics
from mlcore.experiments.experiment_file import one_of


def score(
    Y: Any,
    predicted: Any,
    scores: Any = None,
    *,
    metrics: str | Sequence[str] | None = None,
    convention: str = "default",
) -> dict[str, float]:
    """The metrics of predictions that were made anywhere, by name.

    Parameters
    ----------
    Y : array, sparse matrix or DataFrame of shape (rows, labels)
        The true labels, as 0 and 1. NaN is unknown, and is not counted.
    predicted : the same
        The predicted labels, as 0 and 1.
    scores : the same, optional
        Higher for a likelier label. With them come the four ranking metrics too.
    metrics : list of str, optional
        Only these, which may be beyond the usual twelve, such as ``"macro_auc"``.
    convention : {"default", "mulan"}
        As for ``compare``.

    Examples
    --------
    >>> import mlcore
    >>> mlcore.score([[1, 0], [1, 1]], [[1, 0], [0, 1]])["hamming_loss"]
    0.25
    """
    one_of("convention", convention, CONVENTIONS, "convention")
    truth = _labels("Y", Y)
    said = _labels("predicted", predicted, truth.shape)
    asked = [] if metrics is None else several(plain(metrics))
    names = [one_of("metrics", name, KNOWN_METRICS, "metric") for name in asked]
    ranking = [name for name in names if KNOWN_METRICS[name].uses_ranking]
    if scores is None and ranking:
        raise ValueError(f"{ranking[0]} needs scores; give them as the third argument.")
    if scores is None and not names:
        return set_metrics(truth, said, convention)
    ranked = said if scores is None else _matrix("scores", scores, truth.shape)
    return {name: metric_value(name, truth, said, ranked, convention) for name in names or METRICS}


def _labels(name: str, given: Any, shape: tuple[int, ...] | None = None) -> np.ndarray:
    matrix = _matrix(name, given, shape)
    if not np.isin(matrix[~np.isnan(matrix)], (0, 1)).all():
        raise ValueError(f"{name} must hold only 0 and 1. Give probabilities or margins as scores.")
    return matrix


def _matrix(name: str, given: Any, shape: tuple[int, ...] | None) -> Floats:
    try:
        matrix = np.asarray(dense(given), dtype=float)
    except (TypeError, ValueError):
        matrix = np.empty(0)
    is_number = ~np.isinf(matrix) if name == "Y" else np.isfinite(matrix)
    if matrix.ndim != 2 or not matrix.size or not is_number.all():
        raise ValueError(
            f"{name} must be finite numbers, with a row for each example and a column for each "
            "label. MultiLabelBinarizer of scikit-learn makes that from lists of labels."
        )
    if shape not in (None, matrix.shape):
        raise ValueError(f"{name} has shape {matrix.shape} but Y has {shape}; they must match.")
    return matrix
