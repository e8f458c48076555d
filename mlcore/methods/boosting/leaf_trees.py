"""MLL-BCT's stage 2: boosted trees whose leaf values are one label's new features."""

import json
import re
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import xgboost

from mlcore.arrays import Floats, Integers
from mlcore.methods.boosting.training import boost
from mlcore.savable import saved_as

DEPTH = 3
LEARNING_RATE = 0.1
_LARGE_ANSWER = 2**16
# XGBoost samples columns by weight. This one against 0 leaves it no choice.
_CERTAIN = np.float32(1e20)


@saved_as("leaf-trees")
@dataclass(frozen=True, eq=False)
class LeafTrees:
    """One label's boosting sequence.

    Attributes
    ----------
    node_values : trees x nodes; at a leaf, its value.
    packed_draws : trees x features as bits; see ``drawn``.
    """

    booster: xgboost.Booster
    node_values: Floats
    packed_draws: Integers

    @classmethod
    def grow(
        cls, matrix: xgboost.DMatrix, y: Integers, feature_ratio: float, n_trees: int, seed: int
    ) -> Self:
        """Fit each tree to the residuals, on a fresh share of the features.

        XGBoost does not tell which columns it samples, so we draw them and hand them over.
        """
        width = matrix.num_col()
        n_drawn = max(1, round(feature_ratio * width))
        lots = np.random.RandomState(seed).random_sample((n_trees, width))
        drawn = lots <= np.partition(lots, n_drawn - 1, axis=1)[:, [n_drawn - 1]]
        # XGBoost rounds the number of columns down.
        share = min(1.0, (n_drawn + 0.5) / width)
        options = {"max_depth": DEPTH, "learning_rate": LEARNING_RATE, "colsample_bytree": share}
        weights = drawn * _CERTAIN

        def hand_over(tree: int) -> None:
            matrix.set_float_info("feature_weights", weights[tree])

        booster = boost(matrix, y, n_trees, seed, options, hand_over)
        return cls(booster, _node_values(booster), np.packbits(drawn, axis=1))

    def first(self, n_trees: int) -> "LeafTrees":
        """The very trees that ``grow`` gives for this smaller number."""
        if n_trees == len(self.node_values):
            return self
        return LeafTrees(
            self.booster[:n_trees], self.node_values[:n_trees], self.packed_draws[:n_trees]
        )

    def drawn(self) -> np.ndarray:
        """Trees x features: whether the tree was allowed to split on the feature."""
        width = self.booster.num_features()
        return np.unpackbits(self.packed_draws.astype(np.uint8), axis=1, count=width).astype(bool)

    def leaves(self, rows: xgboost.DMatrix) -> Integers:
        """Rows x trees: the number of the node at which the row ends."""
        # A booster holds on to its last answer, so a large one is asked of a copy.
        large = rows.num_row() * len(self.node_values) > _LARGE_ANSWER
        booster = self.booster[:] if large else self.booster
        reached = booster.predict(rows, pred_leaf=True, validate_features=False)
        return reached.reshape(rows.num_row(), -1).astype(np.intp)

    def values(self, leaves: Integers) -> Floats:
        """Rows x trees: the values of those leaves, which are the label-specific features."""
        n_trees, n_nodes = self.node_values.shape
        return self.node_values.take(leaves + n_nodes * np.arange(n_trees))


def tree_tables(booster: xgboost.Booster) -> list[dict[str, Any]]:
    """Each tree in XGBoost's JSON schema: lists with an item for each node."""
    return json.loads(booster.save_raw("json"))["learner"]["gradient_booster"]["model"]["trees"]


def _node_values(booster: xgboost.Booster) -> Floats:
    table = np.zeros((booster.num_boosted_rounds(), 2 ** (DEPTH + 1) - 1), dtype=np.float32)
    # Reading this one field is much quicker than all of ``tree_tables``.
    found = re.findall(rb'"split_conditions":(\[[^\]]*\])', booster.save_raw("json"))
    for row, values in zip(table, json.loads(b"[%b]" % b",".join(found)), strict=True):
        row[: len(values)] = values
    return table
