"""Label clusters and labelsets as tables, and what sets one draw apart from another.

Clusters and models count from 0 in code, and from 1 wherever a user reads them.
"""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from mlcore.arrays import Integers, Labels
from mlcore.methods.labelsets.balanced_kmeans import Groups, co_occurrence


def cluster_of_label(clusters: Groups, n_labels: int) -> Integers:
    """Each label's cluster, or -1 while it has none."""
    homes = np.full(n_labels, -1)
    for cluster, labels in enumerate(clusters):
        homes[labels] = cluster
    return homes


def listed(labels: Sequence[int], names: Sequence[str]) -> str:
    return ", ".join(names[label] for label in labels)


def cluster_table(clusters: Groups, names: Sequence[str]) -> pd.DataFrame:
    return pd.DataFrame(
        {
            "Cluster": range(1, len(clusters) + 1),
            "Size": [len(labels) for labels in clusters],
            "Labels": [listed(labels, names) for labels in clusters],
        }
    )


def labelset_table(draws: dict[str, Groups], names: Sequence[str]) -> pd.DataFrame:
    """A row for each model, and a column for each method's labelset."""
    columns = {
        method: pd.Series([listed(labelset, names) for labelset in labelsets])
        for method, labelsets in draws.items()
    }
    table = pd.DataFrame(columns).fillna("")
    return table.set_axis(table.index + 1).rename_axis("Model").reset_index()


def rows_in_common(labelsets: Groups, Y: Labels) -> float:
    """The mean number of rows that have both labels of a pair within a labelset; NaN if k = 1."""
    members = np.array(labelsets)
    first, second = np.triu_indices(members.shape[1], 1)
    if not len(first):
        return float("nan")
    return float(co_occurrence(Y)[members[:, first], members[:, second]].mean())
