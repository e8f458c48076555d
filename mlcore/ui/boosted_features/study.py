"""One label's stages 2 and 3 in a fitted MLL-BCT, with every row's way through them."""

from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd
from scipy.sparse import issparse
from scipy.special import expit, logit

from mlcore.arrays import Floats, Integers
from mlcore.data.dataset import Dataset
from mlcore.engine.units import Trial
from mlcore.evaluation.splits import Split

if TYPE_CHECKING:
    from mlcore.methods.boosting.label_model import LabelModel
    from mlcore.methods.boosting.mll_bct import MLLBCT

TRAINING, HELD_OUT = "training", "held-out"
_MOST_DRAWN = 300
# With fewer held-out rows of either class, an AUC says next to nothing.
FEW_ROWS = 5
# Of five folds, one then holds twice that.
_ENOUGH_ROWS = 10 * FEW_ROWS


def for_one_label(trial: Trial, label: int, *, shuffled: bool = False) -> Trial:
    """The trial without the other labels. MLL-BCT gives this one the same model either way.

    ``shuffled`` deals the label to other rows of the same part, so there is nothing to learn.
    """
    data = _one_label(trial.data, label)
    if shuffled:
        random, Y = np.random.RandomState(trial.seed), data.Y.copy()
        for rows in trial.split:
            Y[rows] = random.permutation(Y[rows])
        data = replace(data, Y=Y, label_names=[f"{data.label_names[0]}, shuffled"])
    return replace(trial, data=data)


# A new set would hash all its features again for its fingerprint.
@lru_cache(maxsize=8)
def _one_label(data: Dataset, label: int) -> Dataset:
    return replace(data, Y=data.Y[:, [label]], label_names=[data.label_names[label]])


@lru_cache(maxsize=8)
def opening_label(data: Dataset) -> int:
    """Of the most even labels, the one that the original features set apart worst.

    There the trees have most to add, and to overfit. How they then do has no say in the choice.
    """
    from sklearn.preprocessing import StandardScaler

    rarer = np.minimum(data.Y.sum(axis=0), data.n_rows - data.Y.sum(axis=0))
    even = [int(j) for j in np.argsort(-rarer, kind="stable")[:20] if rarer[j] >= _ENOUGH_ROWS]
    if len(even) < 2 or not data.X.shape[1]:
        return int(rarer.argmax())
    some = data.sample(2000)
    points = StandardScaler(with_mean=False).fit_transform(some.X)
    np.nan_to_num(points.data if issparse(points) else points, copy=False)

    def auc(label: int) -> float:
        y = some.Y[:, label]
        if not np.ptp(y):
            return 1.0
        between_means = points.T @ (y / y.sum() - (1 - y) / (1 - y).sum())
        return float(_placements(points @ between_means, y)[0].mean())

    return min(even, key=auc)


@dataclass(frozen=True, eq=False)
class LabelStudy:
    """``model`` was fitted on ``split.train`` and has trees for ``label``.

    Arrays cover all rows of ``data``. Trees count from 0 here, and from 1 on screen.
    """

    data: Dataset
    split: Split
    model: "MLLBCT"
    label: int = 0
    # With its text not yet encoded, for another fit.
    given: Dataset | None = None

    @property
    def name(self) -> str:
        return self.data.label_names[self.label]

    @property
    def y(self) -> Integers:
        return self.data.Y[:, self.label]

    @property
    def n_trees(self) -> int:
        return self.model.n_trees

    @property
    def parts(self) -> dict[str, Integers]:
        return {TRAINING: self.split.train, HELD_OUT: self.split.test}

    def part_of(self, row: int) -> str:
        """By time, the latest rows can be in neither part."""
        return next((part for part, rows in self.parts.items() if row in rows), "later")

    @property
    def stages(self) -> "LabelModel":
        found = self.model.label_models_[self.label]
        if found is None:
            raise ValueError(f"{self.name} has too few training rows for a tree to split.")
        return found

    @cached_property
    def feature_names(self) -> list[str]:
        """Of the features that the trees see: not the constant or nearly empty ones."""
        return [self.data.feature_names[column] for column in self.model.layout_.columns_]

    @cached_property
    def trees(self) -> list[dict[str, Any]]:
        """Stage 2 in XGBoost's JSON schema."""
        from mlcore.methods.boosting.leaf_trees import tree_tables

        return tree_tables(self.stages.trees.booster)

    @cached_property
    def leaves(self) -> Integers:
        """Rows x trees: the node at which the row ends."""
        return self.stages.trees.leaves(self.model.stage_rows(self.data.X).original)

    @cached_property
    def columns(self) -> Floats:
        """Rows x trees: the new columns."""
        return self.stages.trees.values(self.leaves)

    @property
    def frequency(self) -> float:
        return float(self.model.frequencies_[self.label])

    @cached_property
    def margins(self) -> Floats:
        """Rows x (T + 1): stage 2's margin with none of its trees, with one, and so on."""
        start = np.full(self.data.n_rows, logit(self.frequency))
        return np.column_stack([start, self.columns]).cumsum(axis=1)

    def probabilities(self, n_trees: int) -> Floats:
        return expit(self.margins[:, n_trees])

    def residuals(self, n_trees: int) -> Floats:
        """What the first ``n_trees`` leave for the next tree to fit."""
        return self.y - self.probabilities(n_trees)

    @cached_property
    def losses(self) -> pd.DataFrame:
        """Each part's log loss, by the number of trees added."""
        each = np.logaddexp(0, self.margins * np.where(self.y, -1, 1)[:, None])
        means = {part: each[rows].mean(axis=0) for part, rows in self.parts.items()}
        return pd.DataFrame(means).rename_axis("trees")

    @cached_property
    def drawn_rows(self) -> pd.DataFrame:
        """The ``row``, ``part`` and ``truth`` of the rows that a picture of dots shows.

        Of each part's positives and negatives it takes an even spread, so rare positives all stay.
        """
        chosen = []
        for part, rows in self.parts.items():
            for truth in (0, 1):
                alike = rows[self.y[rows] == truth]
                spread = np.linspace(0, len(alike) - 1, min(len(alike), _MOST_DRAWN))
                chosen += [(row, part, truth) for row in alike[spread.round().astype(int)]]
        return pd.DataFrame(sorted(chosen), columns=["row", "part", "truth"])

    def auc(self, scores: Floats) -> dict[str, float]:
        """By part. NaN where the rows all have the label, or all lack it."""
        from sklearn.metrics import roc_auc_score

        return {
            part: float(roc_auc_score(self.y[rows], scores[rows]))
            if np.ptp(self.y[rows])
            else np.nan
            for part, rows in self.parts.items()
        }

    def auc_lead(self, scores: Floats, other: Floats | None = None) -> int | None:
        """1 or -1 if an AUC is higher or lower beyond the noise, else 0; None on too few rows.

        It sets ``scores`` against ``other`` on the held-out rows, or else its training rows
        against its held-out ones. The standard errors are DeLong's.
        """
        train, test = self.split
        if min(self.y[test].sum(), (1 - self.y[test]).sum()) < FEW_ROWS:
            return None
        held_out = _placements(scores[test], self.y[test])
        if other is None:
            trained = _placements(scores[train], self.y[train])
            lead, parts = trained[0].mean() - held_out[0].mean(), [*trained, *held_out]
        else:
            rival = _placements(other[test], self.y[test])
            parts = [ours - theirs for ours, theirs in zip(held_out, rival, strict=True)]
            lead = parts[0].mean()
        error = np.sqrt(sum(part.var(ddof=1) / len(part) for part in parts))
        return int(np.sign(lead)) if abs(lead) > 2 * error else 0

    def first_row(self) -> int:
        """A row to begin with: held out, and with the label if one has it."""
        return int(self.split.test[self.y[self.split.test].argmax()])


def _placements(scores: Floats, y: Integers) -> list[Floats]:
    """For the positives, and for the negatives: the share of the others that each is ahead of.

    Either has the AUC as its mean.
    """
    ranks = pd.Series(scores).rank() - pd.Series(scores).groupby(y).rank()
    beaten = ranks.to_numpy()
    return [beaten[y == 1] / (y == 0).sum(), 1 - beaten[y == 0] / (y == 1).sum()]
