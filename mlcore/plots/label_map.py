"""Labels as points: their distances, and a flat map that keeps those as well as it can."""

from dataclasses import dataclass

import numpy as np

from mlcore.arrays import Floats, Integers, Labels
from mlcore.methods.labelsets.balanced_kmeans import co_occurrence
from mlcore.parallel import one_blas_thread

MAX_MAPPED_LABELS = 400
_ROUNDS = 80


@dataclass(frozen=True)
class LabelMap:
    """Where the labels lie.

    Attributes
    ----------
    labels : the labels on the map, commonest first: all, up to ``MAX_MAPPED_LABELS``.
    distances : between those labels, in that order.
    positions : all labels x 2; NaN for one that is not on the map.
    """

    labels: Integers
    distances: Floats
    positions: Floats


def map_labels(Y: Labels) -> LabelMap:
    labels = np.argsort(-Y.sum(axis=0), kind="stable")[:MAX_MAPPED_LABELS]
    together = co_occurrence(Y[:, labels])
    rows = together.diagonal()
    distances = np.sqrt(rows[:, None] + rows - 2 * together)
    positions = np.full((Y.shape[1], 2), np.nan)
    with one_blas_thread:
        positions[labels] = _flattened(distances)
    return LabelMap(labels, distances, positions)


def _flattened(distances: Floats) -> Floats:
    """Metric scaling by SMACOF. scikit-learn has it too, but takes seconds to import."""
    squares = distances**2
    centred = squares.mean(axis=0) + squares.mean(axis=1)[:, None] - squares - squares.mean()
    # It starts from the two principal axes. The padding gives a single label two.
    spreads, axes = np.linalg.eigh(np.pad(centred / 2, (0, 1)))
    points = (axes[:-1, -2:] * np.sqrt(spreads[-2:].clip(0))) @ [1j, 1]
    for _ in range(_ROUNDS):
        gaps = np.abs(points[:, None] - points)
        pull = distances / np.where(gaps > 0, gaps, np.inf)
        points = (pull.sum(axis=1) * points - pull @ points) / len(points)
    return np.column_stack([points.real, points.imag])
