"""MLL-BCT: multi-label learning based on boosting clustering trees."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import xgboost

from mlcore.arrays import Floats, Integers, Labels, Matrix
from mlcore.checks import check_number
from mlcore.methods.boosting.label_model import LabelModel, StageRows
from mlcore.methods.boosting.layout import BinnedRows
from mlcore.methods.boosting.leaf_trees import LeafTrees
from mlcore.methods.boosting.row_groups import FEATURES, METHODS, RowGrouper
from mlcore.methods.boosting.staged import FEATURE_RATIO, N_TREES, SharedStages, StagedEstimator
from mlcore.methods.boosting.training import can_split, label_seed, model_seed, unsplit_notes
from mlcore.methods.declaration import Cost, Method, Parameter, Span
from mlcore.methods.unknown import frequencies
from mlcore.parallel import parallel_map
from mlcore.savable import saved_as


@saved_as("mll-bct")
@dataclass(kw_only=True, eq=False, repr=False)
class MLLBCT(StagedEstimator):
    """Group the rows, grow features for each label with boosted trees, then classify.

    docs/explanation/mll-bct.md lists the choices that the paper left open. A label's model does
    not depend on the other labels: fitting it alone gives the same numbers.

    Parameters
    ----------
    feature_ratio : float, default=0.3
        The share of the features that each stage 2 tree may use.
    n_trees : int, default=100
        T, the number of stage 2 trees for each label.
    kept_share : float, default=1.0
        The share of a label's T new columns that stage 3 sees, least redundant first. Our addition;
        1 is the paper's method.
    clustering : {"cf-tree", "k-means", "dbscan", "none"}, default="cf-tree"
        How stage 1 groups the rows.
    cluster_feature : {"cluster", "leaf"}, default="cluster"
        What the CF-Tree adds to a row: its final cluster, or the leaf that it reaches.
    cf_threshold : float, default=0.5
        The largest radius of a leaf entry, as a share of the whole data's radius.
    branching_factor : int, default=8
        The most entries in a node of the CF-Tree.
    max_entries : int, default=64
        The most entries in all its leaves together.
    n_clusters : int, default=8
        How many clusters are made from the leaf entries, or by k-means.
    absorption : {"radius", "diameter"}, default="radius"
        What ``cf_threshold`` limits, in an entry and in the whole data alike.
    set_aside_outliers : bool, default=False
        Whether sparse entries are kept out of the CF-Tree, as in BIRCH. Their rows still get a
        cluster.
    random_state : int or None, default=None
        The seed. The same seed gives the same model.
    n_jobs : int or None, default=-1
        The most threads to use; -1 is all cores. It does not change the results.

    Attributes
    ----------
    row_grouper_ : RowGrouper
        Stage 1, fitted on the output of ``scaler_``.
    layout_ : TreeLayout
        The features that the trees see, and how they are stored.
    label_models_ : list
        Stages 2 and 3 of each label; None where no tree could split.
    frequencies_ : ndarray
        Each label's share of the training rows.
    notes_ : list of str
        What the user should know about this fit.

    References
    ----------
    Wang Jin, Yu Wei, Sun Kaiwei and Deng Xin, "Multi-label learning based on boosting clustering
    trees".

    Examples
    --------
    >>> from sklearn.datasets import make_multilabel_classification
    >>> from mlcore import MLLBCT
    >>> X, Y = make_multilabel_classification(n_classes=6, random_state=0)
    >>> model = MLLBCT(n_trees=10, random_state=0).fit(X, Y)
    >>> model.predict_proba(X).shape
    (100, 6)
    """

    kept_share: float = 1.0
    clustering: str = RowGrouper.method
    cluster_feature: str = RowGrouper.feature
    cf_threshold: float = RowGrouper.threshold
    branching_factor: int = RowGrouper.branching_factor
    max_entries: int = RowGrouper.max_entries
    n_clusters: int = RowGrouper.n_clusters
    absorption: str = RowGrouper.absorption
    set_aside_outliers: bool = RowGrouper.set_aside_outliers

    def predict_proba(self, X: Matrix) -> Floats:
        """Rows x labels probabilities."""
        rows = self.stage_rows(X)
        scores = np.tile(self.frequencies_, (rows.original.num_row(), 1))

        def score(label: int) -> None:
            model = self.label_models_[label]
            if model is not None:
                scores[:, label] = model.probabilities(rows)

        parallel_map(score, range(self.n_labels_), self.n_jobs)
        return scores

    def apply(self, X: Matrix) -> Integers:
        """Each row's leaf of the CF-Tree. As in the pictures, they count from 1, left to right."""
        X = self._scaled_rows(X)
        grouper = self.row_grouper_
        if grouper.method != "cf-tree":
            raise ValueError(
                f"clustering is {grouper.method!r}, so this model has no leaves; choose 'cf-tree'."
            )
        return grouper.birch_.tree.leaf_of(grouper.points(X)) + 1

    def label_features(self, X: Matrix, label: int) -> Floats:
        """Rows x T: the features that stage 2 grew for the label in this column of Y.

        Each is the value of the leaf that the row reaches in one tree. All are 0 for a label that
        has too few rows for a tree to split.
        """
        rows = self.stage_rows(X).original
        check_number("label", label, 0, self.n_labels_ - 1, whole=True)
        model = self.label_models_[label]
        if model is None:
            return np.zeros((rows.num_row(), self.n_trees))
        return model.trees.values(model.trees.leaves(rows)).astype(np.float64)

    def stage_rows(self, X: Matrix) -> StageRows:
        """New rows in the form that ``label_models_`` read."""
        X = self._check_rows(X)
        groups = self.row_grouper_.predict(self.scaler_.transform(X))
        return StageRows(self.layout_.transform(X), groups, self.row_grouper_.n_groups_)

    def _fit_stages(self, shared: SharedStages) -> None:
        seed = model_seed(self.random_state)
        self.scaler_, self.layout_ = shared.scaler, shared.layout

        def grow(matrix: xgboost.DMatrix, y: Labels, n_trees: int) -> LeafTrees | None:
            if not can_split(y):
                return None
            return LeafTrees.grow(matrix, y, self.feature_ratio, n_trees, label_seed(seed, y))

        self.row_grouper_, grown = shared.groups_and_trees(self, self._stage_1_options(), grow)
        rows = StageRows(shared.X, self.row_grouper_.groups_, self.row_grouper_.n_groups_)
        grouped = BinnedRows(rows.grouped)

        def fit_label(label: int) -> LabelModel | None:
            trees, y = grown[label], shared.Y[:, label]
            if trees is None:
                return None
            first, own_seed = trees.first(self.n_trees), label_seed(seed, y)
            return LabelModel.fit(first, rows.original, grouped, y, self.kept_share, own_seed)

        self.label_models_ = parallel_map(fit_label, range(self.n_labels_), self.n_jobs)
        self.frequencies_ = frequencies(shared.Y)
        self.notes_ = [*self.row_grouper_.notes_, *unsplit_notes(shared.Y)]

    def _stage_1_options(self) -> dict[str, Any]:
        return {
            "method": self.clustering,
            "feature": self.cluster_feature,
            "threshold": self.cf_threshold,
            "branching_factor": self.branching_factor,
            "max_entries": self.max_entries,
            "n_clusters": self.n_clusters,
            "absorption": self.absorption,
            "set_aside_outliers": self.set_aside_outliers,
            "random_state": self.random_state,
        }

    def _check_options(self) -> None:
        super()._check_options()
        check_number("kept_share", self.kept_share, 0, 1, above_low=True)
        RowGrouper(**self._stage_1_options()).check()


KEPT_SHARE = Parameter(
    "kept_share",
    "Share of columns kept",
    "Keep only this share of a label's T columns, the least redundant. 1 is the paper's method.",
    default=1.0,
    domain=Span(0.05, 1.0, 0.05),
    sweep=(0.05, 0.1, 0.25, 0.5, 0.75, 1.0),
    main=False,
)
STAGE_1 = (
    Parameter(
        "clustering",
        "Row clustering",
        "How stage 1 groups the rows. The paper's method is the CF-Tree.",
        default=MLLBCT.clustering,
        domain=METHODS,
        main=False,
    ),
    Parameter(
        "cluster_feature",
        "Added feature",
        "What the CF-Tree adds to a row: its final cluster, or the leaf that it reaches.",
        default=MLLBCT.cluster_feature,
        domain=FEATURES,
        main=False,
    ),
    Parameter(
        "cf_threshold",
        "CF-Tree threshold",
        "The largest radius of a leaf entry, as a share of the radius of all the rows.",
        default=MLLBCT.cf_threshold,
        domain=Span(0.05, 1.2, 0.05),
        sweep=Span(0.1, 0.9, 0.2),
        main=False,
    ),
    Parameter(
        "branching_factor",
        "Branching factor",
        "The most entries that a node of the CF-Tree holds before it splits.",
        default=MLLBCT.branching_factor,
        domain=Span(2, 20),
        sweep=(2, 4, 8, 16),
        main=False,
    ),
    Parameter(
        "max_entries",
        "Most leaf entries",
        "The CF-Tree is condensed until its leaves hold no more entries than this.",
        default=MLLBCT.max_entries,
        domain=Span(8, 256, 8),
        sweep=(16, 32, 64, 128, 256),
        main=False,
    ),
    Parameter(
        "n_clusters",
        "Row clusters",
        "How many clusters of rows the CF-Tree or k-means ends with.",
        default=MLLBCT.n_clusters,
        domain=Span(2, 32),
        sweep=(2, 4, 8, 16, 32),
        main=False,
    ),
    Parameter(
        "absorption",
        "Absorb by",
        "What the threshold limits: the rows' distance from their centroid, or from each other.",
        default=MLLBCT.absorption,
        domain=("radius", "diameter"),
        main=False,
    ),
    Parameter(
        "set_aside_outliers",
        "Set outliers aside",
        "Entries with under a quarter of the average rows leave the CF-Tree, and shape no cluster.",
        default=MLLBCT.set_aside_outliers,
        domain=(False, True),
        main=False,
    ),
)


def _memory(Y: Labels, n_features: int, setting: Any) -> float:
    """One label's rows x T leaves, their places in the table of values, and those values."""
    return (8 + 8 + 4) * len(Y) * setting["n_trees"]


METHOD = Method(
    "mll-bct",
    "MLL-BCT",
    "Clusters the rows, makes features for each label from boosted trees, then runs XGBoost.",
    MLLBCT,
    (FEATURE_RATIO, N_TREES, KEPT_SHARE, *STAGE_1),
    cost=Cost(2.4, (1, 0, 0.6, 0.8), ("n_trees",), memory=_memory),
    text="words",
    paper={"branching_factor": 2, "absorption": "diameter", "set_aside_outliers": True},
    order=80,
)
