"""MLL-BCT's stage 1 on one split, with the place of every row in it."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from mlcore.arrays import Columns, Floats, Integers, Matrix
from mlcore.data.dataset import Dataset
from mlcore.evaluation.splits import Split
from mlcore.methods.boosting.birch import Birch
from mlcore.methods.boosting.cf_tree import SPREADS, count, of_rows
from mlcore.methods.boosting.row_groups import RowGrouper
from mlcore.methods.registry import METHODS, Setting
from mlcore.parallel import one_blas_thread
from mlcore.plots.icicle import LeafLabels

MAP_ROWS = 2000


@dataclass(frozen=True, eq=False)
class RowTree:
    """The CF-Tree of the training rows. The arrays cover all rows.

    ``scaled`` is the training rows and all rows for stage 1, and ``points`` what its tree sees.
    Leaves and clusters count from 0 here and from 1 wherever a user reads them.
    """

    data: Dataset
    split: Split
    grouper: RowGrouper
    scaled: tuple[Matrix, Matrix]
    points: Floats
    leaves: Integers
    clusters: Integers

    @property
    def birch(self) -> Birch:
        return self.grouper.birch_

    @property
    def notes(self) -> list[str]:
        reduced = (
            f"The data is wide, so the tree sees each row along {self.points.shape[1]} main "
            "directions (truncated SVD), scaled to length 1."
        )
        return [reduced] * (self.grouper.directions_ is not None) + self.grouper.notes_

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

    @property
    def n_set_aside(self) -> int:
        """The training rows that stayed out of the tree, as outliers."""
        return int(count(self.birch.outliers).sum())

    def leaf_labels(self, leaves: Integers | None = None) -> LeafLabels:
        """The labels in each leaf, or in the ``leaves`` that the rows are dealt to instead."""
        leaves = self.leaves if leaves is None else leaves
        return LeafLabels.of(self.birch.tree, leaves, self.data.Y, self.data.label_names)

    def dealt_leaves(self) -> Integers:
        """The rows dealt at random to leaves of the same sizes."""
        return np.random.RandomState(self.grouper.random_state).permutation(self.leaves)

    @cached_property
    def parts(self) -> np.ndarray:
        """What each row is to the split. By time, the latest rows can be in neither part."""
        parts = np.full(self.data.n_rows, "unused", dtype=object)
        parts[self.split.train], parts[self.split.test] = "training", "held out"
        return parts

    @cached_property
    def shown_rows(self) -> Integers:
        """The rows that a map draws: all of them, or an even spread of a large set."""
        return np.unique(np.linspace(0, self.data.n_rows - 1, MAP_ROWS).round().astype(int))

    @cached_property
    def _plane(self) -> tuple[Floats, Floats, float]:
        training = self.points[self.split.train]
        centre = training.mean(axis=0)
        centred = training - centre
        with one_blas_thread:
            spreads, directions = np.linalg.eigh(centred.T @ centred)
        axes = np.zeros((len(centre), 2))
        axes[:, : len(centre)] = directions[:, ::-1][:, :2]
        # An eigenvector's sign is arbitrary; fixing it gives every machine the same map.
        axes *= np.sign(axes[np.abs(axes).argmax(axis=0), [0, 1]])
        return centre, axes, float(spreads[-2:].sum() / spreads.sum()) if spreads.any() else 1.0

    def is_of(self, data: Dataset, split: Split, seed: int) -> bool:
        own = self.data.fingerprint, self.split.key, self.grouper.random_state
        return own == (data.fingerprint, split.key, seed)

    def on_map(self, points: Floats) -> Floats:
        """Coordinates along the training rows' two main directions (PCA)."""
        centre, axes, _ = self._plane
        return (points - centre) @ axes

    @property
    def map_share(self) -> float:
        """How much of the training rows' variance the map shows."""
        return self._plane[2]

    def assignments(self) -> pd.DataFrame:
        return pd.DataFrame(self.assignment_columns())

    def assignment_columns(self) -> Columns:
        """Every row's leaf and cluster, and after them the file's identifiers if it has any."""
        places = {
            "row": np.arange(self.data.n_rows),
            "part": self.parts,
            "leaf": self.leaves + 1,
            "cluster": self.clusters + 1,
        }
        identifiers = {
            f"{name} in the file" if name in places else name: np.asarray(values, dtype=object)
            for name, values in self.data.identifiers.items()
        }
        return places | identifiers

    def descent(self, row: int) -> pd.DataFrame:
        """For each ``node`` on a row's way down: ``among`` how many CFs, and the nearest two."""
        tree, point = self.birch.tree, self.points[row]
        steps = []
        for number, _ in tree.path(point):
            distances = np.sort(np.sqrt(tree.nodes[number].squared_distances(point)))
            steps.append((number, len(distances), *np.r_[distances, np.nan][:2]))
        return pd.DataFrame(steps, columns=["node", "among", "distance", "runner-up"])

    def labels_of(self, row: int) -> list[str]:
        return [self.data.label_names[label] for label in np.flatnonzero(self.data.Y[row])]

    def label_mix(self, leaf: int) -> pd.DataFrame:
        """The share of the leaf's rows and of all rows that carry each label, commonest first."""
        inside = self.data.Y[self.leaves == leaf]
        mix = pd.DataFrame(
            {
                "label": self.data.label_names,
                "in leaf": inside.sum(axis=0) / max(len(inside), 1),
                "overall": self.data.Y.mean(axis=0),
            }
        )
        return mix.sort_values(["in leaf", "overall"], ascending=False)


def grow_row_tree(
    data: Dataset, split: Split, setting: Setting, seed: int, earlier: RowTree | None = None
) -> RowTree:
    """``setting`` holds ``MLLBCT``'s parameters for the CF-Tree.

    Any ``earlier`` tree may be given. It saves the work that the two share.
    """
    options: dict = {name.removeprefix("cf_"): value for name, value in setting.items()}
    earlier = earlier if earlier and earlier.is_of(data, split, seed) else None
    scaled = earlier.scaled if earlier else _scaled(data, split)
    grouper = RowGrouper(**options, random_state=seed)
    grouper.fit(scaled[0], keep_grown=True, earlier=earlier.grouper if earlier else None)
    points, found = grouper.points(scaled[1]), grouper.birch_
    return RowTree(
        data, split, grouper, scaled, points, found.tree.leaf_of(points), found.cluster_of(points)
    )


def _scaled(data: Dataset, split: Split) -> tuple[Matrix, Matrix]:
    """As MLL-BCT's pipeline gives the rows to stage 1, with all learned from the training rows."""
    from mlcore.features.encoder import ColumnEncoder
    from mlcore.features.scaling import FeatureScaler

    encoder = ColumnEncoder(METHODS["mll-bct"].text)
    # Not a slice of all rows: TF-IDF's last digits differ between fitting and transforming.
    training = encoder.fit_transform(data.take(split.train))
    scaler = FeatureScaler().fit(training)
    return scaler.transform(training), scaler.transform(encoder.transform(data))
