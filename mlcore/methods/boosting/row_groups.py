"""MLL-BCT's stage 1: a group number for every row, found without the labels."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from sklearn.cluster import DBSCAN, KMeans
from sklearn.metrics import pairwise_distances_argmin_min
from sklearn.neighbors import NearestNeighbors
from sklearn.utils import resample
from sklearn.utils.extmath import randomized_svd

from mlcore.arrays import Floats, Integers, Matrix, dense
from mlcore.checks import check_choice, check_number
from mlcore.methods.boosting.birch import Birch, birch
from mlcore.methods.boosting.cf_tree import SPREADS, nearest_centroid
from mlcore.parallel import one_blas_thread, openmp_threads
from mlcore.savable import saved_as

CORE_SIZE = 5
# DBSCAN lists every pair of neighbours: 800 MB if all of this many rows are close together.
MAX_ROWS = 10_000
MAX_CLUSTERS = 63
# Covers rounding in the distances, and keeps the radius above 0 when most rows are repeats.
_SLACK = 1e-6


@saved_as("dense-regions")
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


METHODS = ("cf-tree", "k-means", "dbscan", "none")
FEATURES = ("cluster", "leaf")
# Phase 3 compares all pairs of entries.
MOST_ENTRIES = 1024
# Centroids are dense, so data with more columns than WIDEST is projected onto a few directions.
WIDEST = 300
REDUCED_WIDTH = 64


@saved_as("row-grouper")
@dataclass(kw_only=True, eq=False)
class RowGrouper:
    """Group scaled rows with a CF-Tree, k-means or DBSCAN (docs/explanation/cf-tree.md).

    Training rows and new rows get their group by one rule, so ``groups_`` is ``predict(X)``.

    Parameters
    ----------
    feature : with a CF-Tree, whether a row's group is its phase 4 cluster or its leaf.
    threshold : the largest radius of an entry in phase 1, as a share of the data's radius.
    max_entries : phase 2 raises the threshold until the entries are no more than this.
    n_clusters : for phase 3 and k-means. Too few entries or distinct rows give fewer.

    Attributes
    ----------
    groups_ : each training row's group, from 0 to ``n_groups_ - 1``. A group can be empty.
    notes_ : sentences for the user.
    birch_ : the CF-Tree's four phases. ``centres_`` (k-means) or ``regions_`` (DBSCAN) otherwise.
    """

    method: str = "cf-tree"
    feature: str = "cluster"
    threshold: float = 0.5
    branching_factor: int = 8
    max_entries: int = 64
    n_clusters: int = 8
    absorption: str = "radius"
    set_aside_outliers: bool = False
    random_state: Any = None

    def check(self) -> None:
        """Raise ``ValueError`` for an impossible setting, by the name that ``MLLBCT`` gives it."""
        check_choice("clustering", self.method, METHODS)
        check_choice("cluster_feature", self.feature, FEATURES)
        check_choice("absorption", self.absorption, tuple(SPREADS))
        check_choice("set_aside_outliers", self.set_aside_outliers, (False, True))
        check_number("cf_threshold", self.threshold, 0)
        check_number("branching_factor", self.branching_factor, 2, MOST_ENTRIES, whole=True)
        check_number("max_entries", self.max_entries, 1, MOST_ENTRIES, whole=True)
        check_number("n_clusters", self.n_clusters, 1, MOST_ENTRIES, whole=True)

    def fit(self, X: Matrix, *, keep_grown: bool = False, earlier: Self | None = None) -> Self:
        """``keep_grown`` keeps phase 1's tree in ``birch_.grown``, for drawing.

        ``earlier`` has kept its tree of the same rows and seed. Phase 1 is not run again if
        its settings are the same.
        """
        self.check()
        self.notes_: list[str] = []
        self.directions_: Floats | None = earlier.directions_ if earlier else None
        if X.shape[1] > WIDEST and self.method != "none" and not earlier:
            self.directions_ = _main_directions(X, self.random_state)
        if self.method == "none":
            self.n_groups_, self.groups_ = 1, self.predict(X)
            return self
        points = self.points(X)
        if self.method == "cf-tree":
            self.n_groups_ = self._fit_tree(points, keep_grown, earlier)
        elif self.method == "k-means":
            self.n_groups_ = self._fit_k_means(points)
        else:
            self.regions_ = dense_regions(points, self.random_state)
            self.n_groups_ = self.regions_.noise + 1
        self.groups_ = self._group_of(points)
        return self

    def predict(self, X: Matrix) -> Integers:
        if self.method == "none":
            return np.zeros(X.shape[0], dtype=np.int64)
        return self._group_of(self.points(X))

    def points(self, X: Matrix) -> Floats:
        """The rows in the dense space where they are grouped."""
        if self.directions_ is None:
            return np.ascontiguousarray(dense(X), dtype=np.float64)
        # At their own lengths, a few long documents would take every cluster but one.
        with one_blas_thread:
            points = X @ self.directions_
        return points / np.maximum(np.linalg.norm(points, axis=1, keepdims=True), 1e-6)

    def _group_of(self, points: Floats) -> Integers:
        if self.method == "k-means":
            return nearest_centroid(points, self.centres_)
        if self.method == "dbscan":
            return self.regions_.cluster_of(points)
        if self.feature == "leaf":
            return self.birch_.tree.leaf_of(points)
        return self.birch_.cluster_of(points)

    def _fit_tree(self, points: Floats, keep_grown: bool, earlier: Self | None) -> int:
        grown, growth = None, (self.threshold, self.branching_factor, self.absorption)
        if earlier and (earlier.threshold, earlier.branching_factor, earlier.absorption) == growth:
            grown = earlier.birch_.grown
        self.birch_: Birch = birch(
            points,
            threshold=self.threshold,
            branching_factor=self.branching_factor,
            max_entries=self.max_entries,
            n_clusters=self.n_clusters,
            absorption=self.absorption,
            set_aside_outliers=self.set_aside_outliers,
            keep_grown=keep_grown,
            grown=grown,
        )
        if self.feature == "leaf":
            return len(self.birch_.tree.leaves())
        found = len(self.birch_.centres)
        if found < self.n_clusters:
            self.notes_.append(
                f"The CF-Tree has too few entries for {self.n_clusters} clusters, so stage 1 "
                f"made {found}. A lower threshold or a higher limit on entries can give more."
            )
        return found

    def _fit_k_means(self, points: Floats) -> int:
        found = min(self.n_clusters, len({row.tobytes() for row in points.round(6) + 0.0}))
        if found < self.n_clusters:
            self.notes_.append(
                f"Too few rows differ for {self.n_clusters} clusters, so stage 1 made {found}."
            )
        # OpenMP threads add up a centre in any order, which would change its last digits.
        with openmp_threads(1):
            k_means = KMeans(found, n_init=3, random_state=self.random_state).fit(points)
        self.centres_ = k_means.cluster_centers_
        return found


def _main_directions(X: Matrix, random_state: Any) -> Floats:
    """Columns x directions, by the randomised SVD behind scikit-learn's ``TruncatedSVD``."""
    # More threads would change the last digits, and with them perhaps the tree.
    with one_blas_thread:
        directions = randomized_svd(X, REDUCED_WIDTH, n_iter=5, random_state=random_state)[2]
    return np.ascontiguousarray(directions.T)
