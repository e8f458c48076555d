"""The cross-fitted stage 2: no training row gets its margin from trees that have seen it."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import xgboost

from mlcore.arrays import Floats, Integers, Matrix
from mlcore.methods.boosting.training import boost
from mlcore.savable import saved_as

# XGBoost's own least child weight, 1, asks for 100 rows in a leaf of a label that 1% of rows have.
_TREES = {"max_depth": 4, "learning_rate": 0.1, "subsample": 0.8, "min_child_weight": 0.05}


def can_cross_fit(y: Integers) -> bool:
    """Whether both classes remain, whichever fold is left out."""
    return 2 <= y.sum() <= len(y) - 2


def stratified_folds(y: Integers, n_folds: int, lots: Floats) -> Integers:
    """Each row's fold: the negatives and then the positives are dealt round, ordered by lot.

    scikit-learn's ``StratifiedKFold`` warns or refuses when a class has fewer rows than folds.
    """
    return (np.lexsort((lots, y)).argsort() % n_folds).astype(np.uint8)


@saved_as("fold-trees")
@dataclass(frozen=True, eq=False)
class FoldTrees:
    """One label's boosters. Number k has not seen the training rows whose ``folds`` is k."""

    boosters: list[xgboost.Booster]
    folds: Integers

    @classmethod
    def grow(
        cls,
        matrix: xgboost.DMatrix,
        y: Integers,
        feature_ratio: float,
        n_trees: int,
        n_folds: int,
        seed: int,
    ) -> Self:
        random = np.random.RandomState(seed)
        folds = stratified_folds(y, n_folds, random.random_sample(len(y)))
        options = {**_TREES, "colsample_bytree": feature_ratio}
        boosters = []
        for fold in np.unique(folds):
            # A weight of 0 leaves a row out, and all folds can share one binned matrix.
            matrix.set_weight(folds != fold)
            boosters.append(boost(matrix, y, n_trees, random.randint(2**31), options))
        return cls(boosters, folds)

    def first(self, n_trees: int) -> "FoldTrees":
        """The very trees that ``grow`` gives for this smaller number."""
        return FoldTrees([booster[:n_trees] for booster in self.boosters], self.folds)

    def out_of_fold(self, X: Matrix) -> Floats:
        """Each training row's margin from the booster that did not see it."""
        margins = np.empty(len(self.folds))
        for fold, booster in enumerate(self.boosters):
            rows = np.flatnonzero(self.folds == fold)
            margins[rows] = booster.inplace_predict(X[rows], predict_type="margin")
        return margins

    def margins(self, X: Matrix) -> Floats:
        """Each new row's mean margin from all the boosters."""
        each = [booster.inplace_predict(X, predict_type="margin") for booster in self.boosters]
        return np.mean(each, axis=0, dtype=np.float64)
