"""BIRCH's four phases: grow a CF-Tree, condense it, cluster its entries, assign the rows again."""

from dataclasses import dataclass, replace

import numpy as np

from mlcore.arrays import Floats, Integers
from mlcore.methods.boosting.cf_tree import (
    CFTree,
    centroid,
    count,
    nearest_centroid,
    of_rows,
    radius,
    squared_length,
)
from mlcore.parallel import stop_if_cancelled
from mlcore.savable import saved_as

_LEAST_RAISE = 1.03


@saved_as("birch")
@dataclass(eq=False)
class Birch:
    """The outcome of the four phases.

    Attributes
    ----------
    data_radius : the radius of all training rows together.
    grown : phase 1's tree. It can be as large as the data, so it is kept only on request.
    rounds : (threshold, number of entries) of phase 1's tree and of each rebuild in phase 2.
    tree : phase 2's tree.
    entry_clusters : phase 3's cluster of each of ``tree.entries()``.
    centres : the clusters' centroids, to which phase 4 assigns rows.
    """

    data_radius: float
    grown: CFTree | None
    rounds: list[tuple[float, int]]
    tree: CFTree
    entry_clusters: Integers
    centres: Floats

    def cluster_of(self, points: Floats) -> Integers:
        """Phase 4."""
        return nearest_centroid(points, self.centres)

    def with_clusters(self, n_clusters: int) -> "Birch":
        """Phase 3 again, on the same trees."""
        clusters, centres = _clusters(self.tree, n_clusters)
        return replace(self, entry_clusters=clusters, centres=centres)


def birch(
    points: Floats,
    *,
    threshold: float,
    branching_factor: int,
    max_entries: int,
    n_clusters: int,
    keep_grown: bool = False,
    grown: CFTree | None = None,
) -> Birch:
    """Run the phases on dense rows. ``threshold`` is a share of the radius of all of them.

    ``grown`` is phase 1's tree, if these rows and settings have given one before.
    """
    rows = of_rows(points)
    data_radius = float(radius(rows.sum(axis=0)))
    tree = grown = grown or CFTree(threshold * data_radius, branching_factor).extend(rows)
    rounds = [(tree.threshold, len(tree.entries()))]
    while rounds[-1][1] > max_entries:
        raised = _raised_threshold(tree, rounds[-1][1] / max_entries, data_radius)
        tree = CFTree(raised, branching_factor).extend(tree.entries())
        rounds.append((tree.threshold, len(tree.entries())))
    kept = grown if keep_grown else None
    return Birch(data_radius, kept, rounds, tree, *_clusters(tree, n_clusters))


def _clusters(tree: CFTree, n_clusters: int) -> tuple[Integers, Floats]:
    """Each entry's cluster, and the clusters' centroids."""
    entries = tree.entries()
    clusters = ward(entries, n_clusters)
    sums = np.array([entries[clusters == each].sum(axis=0) for each in range(clusters.max() + 1)])
    return clusters, centroid(sums)


def _raised_threshold(tree: CFTree, excess: float, data_radius: float) -> float:
    """The next threshold for a tree that has ``excess`` times too many entries."""
    now = tree.threshold
    # Long strides save rebuilds, but at the data's own radius everything falls into one entry.
    stride = min(now * excess**0.1, now + (data_radius - now) / 3)
    # The floor lifts a threshold of 0 when equal rows have landed in different entries.
    return max(stride, _LEAST_RAISE * now, _typical_merge(tree), 1e-6 * data_radius)


def _typical_merge(tree: CFTree) -> float:
    """The radius at which half of the leaves could merge two of their entries."""
    entries = tree.entries()
    sizes = np.array([len(tree.nodes[leaf].cfs) for leaf in tree.leaves()])
    leaf_of = np.repeat(np.arange(len(sizes)), sizes)
    tightest = np.full(len(sizes), np.inf)
    for apart in range(1, sizes.max()):
        first = np.flatnonzero(leaf_of[:-apart] == leaf_of[apart:])
        np.minimum.at(tightest, leaf_of[first], radius(entries[first] + entries[first + apart]))
    return float(np.median(tightest[sizes > 1]))


def ward(entries: Floats, n_clusters: int) -> Integers:
    """Ward's clustering of CFs, numbered in the order of the entries.

    Each step merges the two groups whose rows' squared error grows least. SciPy's and
    scikit-learn's Ward take no weights, and would count a stray row as much as a dense region.
    """
    groups, owner = entries.copy(), np.arange(len(entries))
    sizes, centres, is_gone = count(groups), centroid(groups), np.zeros(len(groups), bool)

    def costs_of_joining(group: int) -> Floats:
        weights = sizes * sizes[group] / (sizes + sizes[group])
        costs = weights * squared_length(centres - centres[group])
        costs[is_gone] = costs[group] = np.inf
        return costs

    costs = np.array([costs_of_joining(group) for group in range(len(groups))])
    for _ in range(len(entries) - n_clusters):
        stop_if_cancelled()
        kept, merged = sorted(divmod(int(costs.argmin()), len(costs)))
        groups[kept] += groups[merged]
        centres[kept], is_gone[merged] = centroid(groups[kept]), True
        owner[owner == merged] = kept
        costs[merged] = costs[:, merged] = np.inf
        costs[kept] = costs[:, kept] = costs_of_joining(kept)
    return np.unique(owner, return_inverse=True)[1]
