"""MLL-BCT's stage 3: one label's final classifier, on the original and the added columns."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import xgboost

from mlcore.arrays import Floats, Integers, Matrix
from mlcore.methods.boosting.layout import BinnedRows, with_columns, with_groups
from mlcore.methods.boosting.leaf_trees import LeafTrees
from mlcore.methods.boosting.training import FINAL_ROUNDS, FINAL_TREES, boost
from mlcore.savable import saved_as


class StageRows:
    """Rows as the stages read them, made once for all labels.

    Attributes
    ----------
    original : the features alone, for stage 2.
    grouped : the features, then a 0/1 column for each group of stage 1.
    """

    def __init__(self, X: Matrix, groups: Integers, n_groups: int) -> None:
        self.original = xgboost.DMatrix(X, nthread=1)
        self.grouped = with_groups(X, groups, n_groups)


@saved_as("boosted-label")
@dataclass(frozen=True, eq=False)
class LabelModel:
    """Stages 2 and 3 for one label.

    Attributes
    ----------
    kept : the trees whose columns the final classifier sees.
    usual : each such column's commonest value. Taking it off makes the column sparse.
    """

    trees: LeafTrees
    kept: Integers
    usual: Floats
    final: xgboost.Booster

    @classmethod
    def fit(
        cls,
        trees: LeafTrees,
        original: xgboost.DMatrix,
        grouped: BinnedRows,
        y: Integers,
        kept_share: float,
        seed: int,
    ) -> Self:
        leaves = trees.leaves(original)
        values = trees.values(leaves)
        # A tree that found no split gives a constant, which cannot be split on either.
        kept = np.flatnonzero(leaves[0] > 0)
        n_kept = max(1, round(kept_share * values.shape[1]))
        if n_kept < len(kept):
            kept = kept[least_redundant(values[:, kept], n_kept)]
        fullest = [np.bincount(leaves[:, tree]).argmax() for tree in kept]
        usual = trees.node_values[kept, np.array(fullest, dtype=np.intp)]
        matrix = grouped.matrix_with(values[:, kept] - usual)
        return cls(trees, kept, usual, boost(matrix, y, FINAL_ROUNDS, seed, FINAL_TREES))

    def probabilities(self, rows: StageRows) -> Floats:
        values = self.trees.values(self.trees.leaves(rows.original))
        widened = with_columns(rows.grouped, values[:, self.kept] - self.usual)
        return self.final.inplace_predict(widened).astype(np.float64)


def least_redundant(columns: Floats, count: int) -> Integers:
    """Choose columns one by one: each has the most variance that the chosen ones leave over."""
    centred = columns - columns.mean(axis=0, dtype=np.float64)
    # Not BLAS, whose rounding, and so the choice among near twins, depends on its threads.
    left_over = np.einsum("ri,rj->ij", centred, centred)
    negligible = 1e-9 * left_over.diagonal().max()
    chosen = np.zeros(columns.shape[1], dtype=bool)
    for _ in range(count):
        best = left_over.diagonal().argmax()
        if left_over[best, best] <= negligible:
            break
        chosen[best] = True
        left_over -= np.outer(left_over[best], left_over[best]) / left_over[best, best]
    return np.flatnonzero(chosen)
