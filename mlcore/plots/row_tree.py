"""MLL-BCT's stage 1 on one split, with the place of every row in it."""

from functools import cached_property

import numpy as np
import pandas as pd

from mlcore.arrays import Integers, Matrix
from mlcore.data.dataset import Dataset
from mlcore.evaluation.splits import Split
from mlcore.methods.boosting.cf_tree import SPREADS, of_rows
from mlcore.methods.boosting.row_groups import RowGrouper
from mlcore.methods.registry import METHODS, Setting
from mlcore.plots.leaf_labels import LeafLabels
from mlcore.plots.row_text import row_table

SHAPE = ("branching_factor", "absorption", "set_aside_outliers")
TREE_PARAMETERS = ("cf_threshold", "max_entries", "n_clusters", *SHAPE)
SECONDS_PER_ROW = 3e-4


class RowTree:
    """The CF-Tree of the training rows, at a ``setting`` of ``MLLBCT``'s ``TREE_PARAMETERS``.

    Any ``earlier`` tree may be given. It saves the work that the two share.

    The arrays cover all rows. ``scaled`` is the training rows and all rows for stage 1, and
    ``points`` what its tree sees. Leaves and clusters count from 0 here, and from 1 on screen.
    """

    def __init__(
        self,
        data: Dataset,
        split: Split,
        setting: Setting,
        seed: int,
        earlier: "RowTree | None" = None,
    ) -> None:
        self.data, self.split = data, split
        self._origin: tuple[object, ...] = data.fingerprint, split.key, seed
        if earlier and earlier._origin != self._origin:
            earlier = None
        self.scaled: tuple[Matrix, Matrix] = earlier.scaled if earlier else _scaled(data, split)
        options: dict = {name.removeprefix("cf_"): value for name, value in setting.items()}
        self.grouper: RowGrouper = RowGrouper(**options, random_state=seed)
        lender = earlier.grouper if earlier else None
        self.birch = self.grouper.fit(self.scaled[0], keep_grown=True, earlier=lender).birch_
        self.points = self.grouper.points(self.scaled[1])
        self.leaves = self.birch.tree.leaf_of(self.points)
        self.clusters = self.birch.cluster_of(self.points)

    @cached_property
    def scale(self) -> float:
        """The radius or diameter of all training rows, of which the threshold is a share."""
        whole = of_rows(self.points[self.split.train]).sum(axis=0)
        return float(SPREADS[self.grouper.absorption](whole))

    @property
    def condensed_threshold(self) -> float | None:
        """To what phase 2 raised the threshold, in the slider's unit; None if it did not."""
        last = self.birch.tree.threshold
        return last / self.scale if last > self.birch.rounds[0][0] and self.scale else None

    def leaf_labels(self, leaves: Integers | None = None) -> LeafLabels:
        """The labels in each leaf, or in the ``leaves`` that the rows are dealt to instead."""
        leaves = self.leaves if leaves is None else leaves
        return LeafLabels(self.birch.tree, leaves, self.data.Y, self.data.label_names)

    def dealt_leaves(self) -> Integers:
        """The rows dealt at random to leaves of the same sizes."""
        return np.random.RandomState(self.grouper.random_state).permutation(self.leaves)

    def assignments(self) -> pd.DataFrame:
        """Every row's ids from the file, its part of the split, its leaf and its cluster."""
        # When the split is by time, the latest rows can be in neither part.
        parts = np.full(self.data.n_rows, "unused", dtype=object)
        parts[self.split.train], parts[self.split.test] = "training", "held out"
        places = {"part": parts, "leaf": self.leaves + 1, "cluster": self.clusters + 1}
        return row_table(self.data, places)


def _scaled(data: Dataset, split: Split) -> tuple[Matrix, Matrix]:
    """As MLL-BCT's pipeline gives the rows to stage 1, with all learned from the training rows."""
    from mlcore.features.encoder import ColumnEncoder
    from mlcore.features.scaling import FeatureScaler

    encoder = ColumnEncoder(METHODS["mll-bct"].text)
    # Not a slice of all rows: TF-IDF's last digits differ between fitting and transforming.
    training = encoder.fit_transform(data.take(split.train))
    scaler = FeatureScaler().fit(training)
    return scaler.transform(training), scaler.transform(encoder.transform(data))
