"""Which features each tree drew, and which of them it asked about."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from mlcore.teaching.boosted.study import LabelStudy


@dataclass(frozen=True, eq=False)
class Draws:
    """``drawn`` and ``used`` are trees x features; the features that most trees use come first."""

    names: list[str]
    drawn: np.ndarray
    used: np.ndarray

    @property
    def per_tree(self) -> int:
        return int(self.drawn[0].sum())

    def table(self) -> pd.DataFrame:
        """A row for each feature that a tree drew."""
        trees, features = np.nonzero(self.drawn)
        names = np.array(self.names, dtype=object)
        return pd.DataFrame(
            {"tree": trees + 1, "feature": names[features], "used": self.used[trees, features]}
        )


def feature_draws(study: LabelStudy) -> Draws:
    drawn = study.stages.trees.drawn()
    used = np.zeros_like(drawn)
    for asked, tree in zip(used, study.trees, strict=True):
        asked[np.array(tree["split_indices"])[np.array(tree["left_children"]) >= 0]] = True
    order = np.argsort(-used.sum(axis=0), kind="stable")
    return Draws([study.feature_names[f] for f in order], drawn[:, order], used[:, order])
