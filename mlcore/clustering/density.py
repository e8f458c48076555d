"""DBSCAN with a radius taken from the data, and a rule for rows that it has not seen."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from sklearn.cluster import DBSCAN
from sklearn.metrics import pairwise_distances_argmin_min
from sklearn.neighbors import NearestNeighbors
from sklearn.utils import resample

from mlcore.arrays import Floats, Integers

CORE_SIZE = 5
# DBSCAN lists every pair of neighbours: 800 MB if all of this many rows are close together.
MAX_ROWS = 10_000
MAX_CLUSTERS = 63
# Covers rounding in the distances, and keeps the radius above 0 when most rows are repeats.
_SLACK = 1e-6


@dataclass(eq=False)
class DenseRegions:
    """DBSCAN's core rows and their clusters, largest first. Noise is one more group, the last."""

    radius: float
    cores: Floats
    core_clusters: Integers

    @property
    def noise(self) -> int:
        return int(self.core_clusters.max()) + 1

    def cluster_of(self, points: Floats) -> Integers:
        """The cluster of the nearest core row if that lies within the radius, or else noise."""
        nearest, distance = pairwise_distances_argmin_min(points, self.cores)
        return np.where(distance <= self.radius, self.core_clusters[nearest], self.noise)


def dense_regions(points: Floats, random_state: Any) -> DenseRegions:
    """Run DBSCAN with the radius at which half of the rows are core rows."""
    if len(points) > MAX_ROWS:
        points = resample(points, replace=False, n_samples=MAX_ROWS, random_state=random_state)
    core_size = min(CORE_SIZE, len(points))
    distances, _ = NearestNeighbors(n_neighbors=core_size).fit(points).kneighbors(points)
    radius = float(np.median(distances[:, -1])) + _SLACK
    found = DBSCAN(eps=radius, min_samples=core_size).fit(points)
    sizes = np.bincount(found.labels_[found.labels_ >= 0])
    rank = np.argsort(np.argsort(-sizes, kind="stable"))
    cores = found.core_sample_indices_
    clusters = rank[found.labels_[cores]]
    kept = clusters < MAX_CLUSTERS
    return DenseRegions(radius, points[cores[kept]], clusters[kept])
