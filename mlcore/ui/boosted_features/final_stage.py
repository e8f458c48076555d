"""What stage 3 makes of the original, cluster and new columns, over all rows and for one."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from mlcore.arrays import dense
from mlcore.ui.boosted_features.study import LabelStudy

ORIGINAL, CLUSTER, NEW = KINDS = ("original", "cluster", "new")


class RowScore(NamedTuple):
    """Stage 3's margin for a row is ``usual`` plus the ``pushes`` of each kind of column."""

    usual: float
    pushes: dict[str, float]
    score: float

    @property
    def margin(self) -> float:
        return self.usual + sum(self.pushes.values())


def final_columns(study: LabelStudy) -> pd.DataFrame:
    """Stage 3's input in its order: each ``column``'s name and ``kind``."""
    n_groups = study.model.row_grouper_.n_groups_
    # A single group says nothing, and gets no column.
    groups = range(n_groups if n_groups > 1 else 0)
    return pd.DataFrame(
        [(name, ORIGINAL) for name in study.feature_names]
        + [(f"{group_noun(study)} {group + 1}", CLUSTER) for group in groups]
        + [(f"tree {tree + 1}", NEW) for tree in study.stages.kept],
        columns=["column", "kind"],
    )


def group_noun(study: LabelStudy) -> str:
    return study.model.cluster_feature if study.model.clustering == "cf-tree" else "cluster"


def column_gains(study: LabelStudy) -> pd.DataFrame:
    """``final_columns`` with each one's share of stage 3's ``gain``, the largest first."""
    columns = final_columns(study)
    found = study.stages.final.get_score(importance_type="total_gain")
    gains = np.array([found.get(f"f{position}", 0.0) for position in columns.index])
    shares = columns.assign(gain=gains / (gains.sum() or 1))
    return shares.sort_values("gain", ascending=False, kind="stable")


def kind_shares(gains: pd.DataFrame) -> pd.DataFrame:
    """By kind: its ``count`` of columns, and its share of the ``columns`` and of the ``gain``."""
    kinds = gains.groupby("kind")["gain"].agg(count="size", gain="sum").reindex(KINDS, fill_value=0)
    return kinds.assign(columns=kinds["count"] / len(gains))


def row_score(study: LabelStudy, row: int) -> RowScore:
    """The pushes are sums of XGBoost's SHAP values; the score is the estimator's own."""
    import xgboost

    X = study.data.X[[row]]
    matrix = xgboost.DMatrix(study.stages.final_input(study.model.stage_rows(X)), nthread=1)
    *each, usual = study.stages.final.predict(matrix, pred_contribs=True)[0].tolist()
    pushes = pd.Series(each).groupby(final_columns(study)["kind"]).sum()
    score = study.model.predict_proba(X)[0, study.label]
    return RowScore(usual, pushes.reindex(KINDS, fill_value=0.0).to_dict(), float(score))


def widened_rows(study: LabelStudy, n_rows: int, n_each: int) -> pd.DataFrame:
    """A few held-out rows, with and without the label in turn, as the stages add to them.

    Columns are (stage, name); of the original and the new ones there are the first ``n_each``.
    """
    test = study.split.test
    turn = pd.Series(test).groupby(study.y[test]).cumcount().to_numpy()
    rows = test[np.lexsort((-study.y[test], turn))[:n_rows]]
    X, model = study.data.X[rows], study.model
    given = dense(X[:, :n_each]).T
    groups = model.row_grouper_.predict(model.scaler_.transform(X))
    new = study.columns[rows, :n_each].T
    return pd.DataFrame(
        {
            ("Given", "row"): rows,
            **{
                ("Given", f"{n} "): x for n, x in zip(study.data.feature_names, given, strict=False)
            },
            ("Stage 1", group_noun(study)): groups + 1,
            **{("Stage 2", f"tree {tree}"): values for tree, values in enumerate(new, 1)},
            ("Stage 3", "score"): model.predict_proba(X)[:, study.label],
            ("Truth", "has it"): np.where(study.y[rows], "yes", "no"),
        }
    )
