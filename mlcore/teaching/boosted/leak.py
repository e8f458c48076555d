"""Stage 2's margin as the paper's form and the cross-fitted one hand it to stage 3."""

from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from mlcore.arrays import Floats, Matrix
from mlcore.evaluation.splits import Split
from mlcore.teaching.boosted.study import LabelStudy

if TYPE_CHECKING:
    from mlcore.methods.cross_fitted import CrossFittedMLLBCT

_BINS = 24


def cross_fitted_margins(
    model: "CrossFittedMLLBCT", X: Matrix, split: Split, label: int = 0
) -> Floats:
    """A margin for each row of ``X``. ``model`` was fitted on ``split.train``."""
    trees, (train, test) = model.fold_trees_[label], split
    if trees is None:
        raise ValueError("This label has too few training rows to cross-fit; choose another.")
    rows, margins = model.layout_.transform(X), np.empty(X.shape[0])
    margins[train], margins[test] = trees.out_of_fold(rows[train]), trees.margins(rows[test])
    return margins


def margin_histogram(study: LabelStudy, margins: Floats) -> pd.DataFrame:
    """By ``part`` and ``truth``, the ``rows`` and their ``share`` in bins about each ``margin``."""
    edges = np.histogram_bin_edges(margins, _BINS)
    tables = []
    for part, rows in study.parts.items():
        for truth in (0, 1):
            counts = np.histogram(margins[rows[study.y[rows] == truth]], edges)[0]
            bins = {"margin": (edges[:-1] + edges[1:]) / 2, "rows": counts}
            shares = counts / max(counts.sum(), 1)
            tables.append(pd.DataFrame({"part": part, "truth": truth, **bins, "share": shares}))
    return pd.concat(tables, ignore_index=True)
