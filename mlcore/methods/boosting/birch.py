"""BIRCH's four phases: grow a CF-Tree, condense it, cluster its entries, assign the rows again."""

from dataclasses import dataclass

import numpy as np

from mlcore.arrays import Floats, Integers
from mlcore.methods.boosting.cf_tree import (
    SPREADS,
    CFTree,
    centroid,
    count,
    nearest_centroid,
    of_rows,
    squared_length,
)
from mlcore.parallel import stop_if_cancelled
from mlcore.savable import saved_as

_LEAST_RAISE = 1.03
# BIRCH's authors call an entry sparse if it has under a quarter of the average entry's rows.
_SPARSE_SHARE = 0.25


@saved_as("birch")
@dataclass(eq=False)
class Birch:
    """The outcome of the four phases.

    Attributes
    ----------
    grown : phase 1's tree. It can be as large as the data, so it is kept only on request.
    rounds : (threshold, number of entries) of phase 1's tree and of each rebuild in phase 2. A
        rebuild that only sets sparse entries aside keeps the threshold.
    tree : phase 2's tree.
    entry_clusters : phase 3's cluster of each of ``tree.entries()``.
    centres : the clusters' centroids, to which phase 4 assigns rows.
    outliers : the CFs that stayed outside ``tree``. They shape no cluster, but their rows get one.
    """

    grown: CFTree | None
    rounds: list[tuple[float, int]]
    tree: CFTree
    entry_clusters: Integers
    centres: Floats
    outliers: Floats

    def cluster_of(self, points: Floats) -> Integers:
        """Phase 4."""
        return nearest_centroid(points, self.centres)


def birch(
    points: Floats,
    *,
    threshold: float,
    branching_factor: int,
    max_entries: int,
    n_clusters: int,
    absorption: str = "radius",
    set_aside_outliers: bool = False,
    keep_grown: bool = False,
    grown: CFTree | None = None,
) -> Birch:
    """Run the phases on dense rows. ``threshold`` is a share of their radius, or diameter.

    ``grown`` is phase 1's tree, if these rows and settings have given one before.
    """
    rows = of_rows(points)
    scale = float(SPREADS[absorption](rows.sum(axis=0)))
    tree = grown = grown or CFTree(threshold * scale, branching_factor, absorption).extend(rows)
    rounds, aside = [(tree.threshold, len(tree.entries()))], [rows[:0]]
    while True:
        entries = tree.entries()
        is_sparse = count(entries) < _SPARSE_SHARE * count(entries).mean()
        if set_aside_outliers and is_sparse.any():
            aside.append(entries[is_sparse])
            tree = CFTree(tree.threshold, branching_factor, absorption).extend(entries[~is_sparse])
            rounds.append((tree.threshold, len(tree.entries())))
        if rounds[-1][1] <= max_entries:
            break
        raised = _raised_threshold(tree, rounds[-1][1] / max_entries, scale)
        tree = CFTree(raised, branching_factor, absorption).extend(tree.entries())
        rounds.append((tree.threshold, len(tree.entries())))
    set_aside = np.vstack(aside)
    is_outlier = np.array([not tree.absorb(cf) for cf in set_aside], dtype=bool)
    entries = tree.entries()
    clusters = ward(entries, n_clusters)
    sums = np.array([entries[clusters == each].sum(axis=0) for each in range(clusters.max() + 1)])
    kept = grown if keep_grown else None
    return Birch(kept, rounds, tree, clusters, centroid(sums), set_aside[is_outlier])


def _raised_threshold(tree: CFTree, excess: float, scale: float) -> float:
    """The next threshold for a tree that has ``excess`` times too many entries."""
    now = tree.threshold
    # Long strides save rebuilds, but at the data's own scale everything falls into one entry.
    stride = min(now * excess**0.1, now + (scale - now) / 3)
    # The floor lifts a threshold of 0 when equal rows have landed in different entries.
    return max(stride, _LEAST_RAISE * now, _typical_merge(tree), 1e-6 * scale)


def _typical_merge(tree: CFTree) -> float:
    """The threshold at which half of the leaves could merge two of their entries."""
    entries = tree.entries()
    sizes = np.array([len(tree.nodes[leaf].cfs) for leaf in tree.leaves()])
    leaf_of = np.repeat(np.arange(len(sizes)), sizes)
    tightest = np.full(len(sizes), np.inf)
    for apart in range(1, sizes.max()):
        first = np.flatnonzero(leaf_of[:-apart] == leaf_of[apart:])
        merged = entries[first] + entries[first + apart]
        np.minimum.at(tightest, leaf_of[first], SPREADS[tree.absorption](merged))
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
