"""LC-RAKEL's clusters and labelsets beside RAkEL's, from the training labels alone.

Clusters and models count from 0 in code, and from 1 wherever a user reads them.
"""

from collections.abc import Sequence
from functools import cached_property
from typing import Any

import numpy as np
from numpy.random import RandomState

from mlcore.arrays import Integers, Labels
from mlcore.data.caching import per_dataset
from mlcore.data.dataset import Dataset
from mlcore.evaluation.splits import Protocol
from mlcore.methods.labelsets.balanced_kmeans import Groups, balanced_kmeans, cluster_cap
from mlcore.methods.labelsets.draws import draw_at_random, draw_from_clusters
from mlcore.methods.labelsets.frequency_control import explain_clusters
from mlcore.methods.registry import Setting
from mlcore.plots.shelves import LabelFacts

_VERDICTS = {
    "co-occurrence": "Labels on one shelf occur together more often than chance would give.",
    "frequency": "Common labels share a shelf, and so do rare ones.",
    "both": "Labels on one shelf often occur together, and are about equally common.",
    "neither": "These shelves show no clear pattern.",
}


class Drawn:
    """What LC-RAKEL and RAkEL draw from the training labels ``Y``, without fitting a model.

    If it ``is_control``, the clusters are random ones, matched to k-means' in frequency.
    """

    def __init__(
        self, Y: Labels, names: Sequence[str], seed: int, k: int, m: int, n_passes: int, way: str
    ) -> None:
        self.Y, self.facts = Y, LabelFacts.of(Y, names)
        self.n_passes, self.is_control = n_passes, way != "k-means"
        self.random = draw_at_random(Y, k, m, RandomState(seed))
        self.clustered = draw_from_clusters(
            Y, k, m, RandomState(seed), n_passes=n_passes, clustering=way
        )
        self.clusters = self.clustered.clusters
        self.cap = cluster_cap(Y.shape[1], len(self.clusters))

    @cached_property
    def answer(self) -> tuple[str, str]:
        return clusters_answer(self.Y, self.clusters)

    @cached_property
    def plain_clusters(self) -> Groups:
        """What k-means gives from the same start with no cap, in the order of ``clusters``."""
        from scipy.optimize import linear_sum_assignment

        starts = [label for [label] in self.clustered.passes[0].centres]
        passes = balanced_kmeans(self.facts.together, starts, self.Y.shape[1], self.n_passes)
        plain = passes[-1].clusters
        shared = [[len(set(ours) & set(other)) for other in plain] for ours in self.clusters]
        return [plain[number] for number in linear_sum_assignment(shared, maximize=True)[1]]

    @property
    def displaced(self) -> dict[int, tuple[int, int]]:
        """The labels that the cap moves: their cluster without it, and with it."""
        before = cluster_of_label(self.plain_clusters, self.Y.shape[1])
        after = cluster_of_label(self.clusters, self.Y.shape[1])
        return {j: (before[j], after[j]) for j in np.flatnonzero(before != after).tolist()}


def draw_labelsets(data: Dataset, protocol: Protocol, seed: int, setting: Setting) -> Drawn:
    """The draws on the protocol's first split, at LC-RAKEL's whole ``setting``."""
    names = "labelset_size", "n_models", "n_passes", "clustering"
    return _drawn(data, protocol, seed, *(setting[name] for name in names))


@per_dataset
def _drawn(data: Dataset, protocol: Protocol, seed: int, *values: Any) -> Drawn:
    train = protocol.splits(data, seed)[0].train
    return Drawn(data.Y[train], data.label_names, seed, *values)


def cluster_of_label(clusters: Groups, n_labels: int) -> Integers:
    """Each label's cluster, or -1 while it has none."""
    homes = np.full(n_labels, -1)
    for cluster, labels in enumerate(clusters):
        homes[labels] = cluster
    return homes


def clusters_answer(Y: Labels, clusters: Groups) -> tuple[str, str]:
    """Whether occurring together or frequency explains the clusters, and the statistics."""
    if len(clusters) == 1:
        return "All labels share one shelf.", ""
    if len(clusters) == Y.shape[1]:
        return "Each label has its own shelf.", ""
    found = explain_clusters(Y == 1, clusters)
    return _VERDICTS[found.verdict], (
        f"Two labels on one shelf have a mean correlation of {found.correlation:z.2f}. If equally "
        f"common labels swap shelves at random, it is {found.matched_correlation:z.2f}. The "
        f"shelves explain {max(found.banding, 0):.0%} of the variance in how common labels are."
    )
