"""How much a label's new columns repeat each other, on the training rows."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from mlcore.arrays import Floats, Integers
from mlcore.parallel import one_blas_thread
from mlcore.teaching.boosted.study import LabelStudy

ENOUGH = 0.9


@dataclass(frozen=True, eq=False)
class Redundancy:
    """Of the ``trees`` whose columns vary.

    Attributes
    ----------
    held : the share of the standardised columns' variance in their first 1, 2... main directions.
    """

    trees: Integers
    correlations: Floats
    held: Floats

    @property
    def n_needed(self) -> int:
        """The fewest directions that hold ``ENOUGH`` of the variance."""
        return int(np.searchsorted(self.held, ENOUGH - 1e-9)) + 1

    def closest_pair(self) -> tuple[int, int, float]:
        """The two trees whose columns are most alike, and their correlation."""
        firsts, seconds = np.triu_indices(len(self.trees), 1)
        best = np.abs(self.correlations[firsts, seconds]).argmax()
        a, b = firsts[best], seconds[best]
        return int(self.trees[a]), int(self.trees[b]), float(self.correlations[a, b])

    def correlation_table(self) -> pd.DataFrame:
        names = pd.Index([f"tree {tree + 1}" for tree in self.trees], name="column")
        return pd.DataFrame(self.correlations, names, names).reset_index()

    def held_table(self) -> pd.DataFrame:
        return pd.DataFrame({"directions": np.arange(len(self.held)) + 1, "variance": self.held})


def redundancy(study: LabelStudy) -> Redundancy | None:
    """None unless two columns vary."""
    columns = study.columns[study.split.train]
    trees = np.flatnonzero(np.ptp(columns, axis=0))
    if len(trees) < 2:
        return None
    with one_blas_thread:
        correlations = np.asarray(np.corrcoef(columns[:, trees].T))
        spreads = np.linalg.eigvalsh(correlations)[::-1].clip(0)
    return Redundancy(trees, correlations, spreads.cumsum() / spreads.sum())
