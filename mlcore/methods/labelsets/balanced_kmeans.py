"""Balanced k-means over labels, as in HOMER. A label is a point: its 0/1 column of ``Y``."""

from bisect import insort
from dataclasses import dataclass
from math import ceil
from typing import Literal, NamedTuple, TypeAlias

import numpy as np

from mlcore.arrays import Floats, Labels
from mlcore.parallel import one_blas_thread

MAX_PASSES = 100

Groups: TypeAlias = list[list[int]]


class Step(NamedTuple):
    """One thing that happened to a label.

    ``place`` puts it in ``cluster``, ``evict`` throws it out of ``cluster``, which is over the cap,
    and ``refill`` moves it to ``cluster``, which the pass left empty.
    """

    kind: Literal["place", "evict", "refill"]
    label: int
    cluster: int


@dataclass(frozen=True)
class Pass:
    """One round of placing every label.

    Attributes
    ----------
    centres : for each cluster, the labels whose mean is its centre during this pass.
    distances : labels x clusters, Euclidean.
    clusters : the members when the pass ends.
    """

    centres: Groups
    distances: Floats
    steps: list[Step]
    clusters: Groups


def cluster_cap(n_labels: int, n_clusters: int) -> int:
    return ceil(n_labels / n_clusters)


def co_occurrence(Y: Labels, weights: Floats | None = None) -> Floats:
    """Labels x labels: the rows known to have both. Every distance follows from these counts."""
    columns = (np.asarray(Y) == 1).astype(np.float64)
    with one_blas_thread:
        return columns.T @ (columns if weights is None else columns * weights[:, None])


def balanced_kmeans(
    together: Floats, starts: list[int], cap: int, n_passes: int = MAX_PASSES
) -> list[Pass]:
    """Every pass, from centres at the labels ``starts``. The last one holds the result.

    ``together`` is ``co_occurrence(Y)``. With a cap of all the labels this is plain k-means.
    """
    passes: list[Pass] = []
    centres = [[label] for label in starts]
    while len(passes) < n_passes:
        distances = centre_distances(together, centres)
        clusters, steps = _place_labels(distances, cap)
        passes.append(Pass(centres, distances, steps, clusters))
        if clusters == centres:
            break
        centres = clusters
    return passes


def centre_distances(together: Floats, centres: Groups) -> Floats:
    """Labels x centres, where a centre is the mean of a group of labels."""
    members = np.zeros((len(together), len(centres)))
    for centre, labels in enumerate(centres):
        members[labels, centre] = 1
    sizes = members.sum(axis=0)
    with one_blas_thread:
        overlap = together @ members
    # Whole numbers until the one division, so equal distances are equal on every machine.
    scaled = np.outer(together.diagonal(), sizes**2) - 2 * sizes * overlap
    # Rows' weights need not be whole, and their rounding can dip below 0.
    return np.sqrt((scaled + (members * overlap).sum(axis=0)).clip(0) / sizes**2)


def _place_labels(distances: Floats, cap: int) -> tuple[Groups, list[Step]]:
    distance = distances.tolist()
    # A label never returns to a cluster that evicted it, so it walks down its list of choices.
    choices = [iter(row) for row in distances.argsort(axis=1, kind="stable").tolist()]
    members: list[list[tuple[float, int]]] = [[] for _ in distance[0]]
    steps = []
    for label in range(len(distance)):
        while True:
            cluster = next(choices[label])
            insort(members[cluster], (distance[label][cluster], label))
            steps.append(Step("place", label, cluster))
            if len(members[cluster]) <= cap:
                break
            _, label = members[cluster].pop()
            steps.append(Step("evict", label, cluster))
    for cluster, held in enumerate(members):
        if not held:
            donor = max((other for other in members if len(other) > 1), key=lambda other: other[-1])
            _, label = donor.pop()
            held.append((distance[label][cluster], label))
            steps.append(Step("refill", label, cluster))
    return [sorted(label for _, label in held) for held in members], steps
