"""Our cross-fitted form of MLL-BCT. It is not in the paper."""

from collections.abc import Hashable
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import xgboost
from scipy.special import expit, logit
from sklearn.linear_model import LogisticRegression

from mlcore.arrays import Floats, Integers, Labels, Matrix
from mlcore.checks import check_choice, check_number
from mlcore.folds import Fold
from mlcore.methods.boosting.kernel_ridge import PENALTIES, KernelRidge, landmark_count
from mlcore.methods.boosting.layout import BinnedRows, with_groups
from mlcore.methods.boosting.staged import FEATURE_RATIO, N_TREES, SharedStages, StagedEstimator
from mlcore.methods.boosting.training import boost, can_split, label_seed, model_seed
from mlcore.methods.declaration import Cost, Method, Parameter, Span
from mlcore.methods.unknown import fewest_of_a_kind, frequencies
from mlcore.parallel import parallel_map
from mlcore.savable import saved_as

_FINAL_ROUNDS = 30
# The fold of a row that every booster has seen, or that comes before their rows in time.
_NO_FOLD = 255
_FINAL_TREES = {
    "max_depth": 3,
    "learning_rate": 0.03,
    "colsample_bytree": 0.5,
    "subsample": 0.8,
    "reg_lambda": 10,
}


# XGBoost's own least child weight, 1, asks for 100 rows in a leaf of a label that 1% of rows have.
_TREES = {"max_depth": 4, "learning_rate": 0.1, "subsample": 0.8, "min_child_weight": 0.05}


def stratified_folds(y: Integers, n_folds: int, lots: Floats) -> Integers:
    """Each row's fold: the negatives and then the positives are dealt round, ordered by lot.

    scikit-learn's ``StratifiedKFold`` warns or refuses when a class has fewer rows than folds.
    """
    return (np.lexsort((lots, y)).argsort() % n_folds).astype(np.uint8)


@saved_as("fold-trees")
@dataclass(frozen=True, eq=False)
class FoldTrees:
    """One label's stage 2. Booster k has not seen the training rows whose ``folds`` is k."""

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
        kept: list[Fold] | None = None,
    ) -> Self:
        """``kept`` are folds by group or time, in place of stratified ones."""
        random = np.random.RandomState(seed)
        if kept is None:
            drawn = stratified_folds(y, n_folds, random.random_sample(len(y)))
            kept = [
                (np.flatnonzero(drawn != k), np.flatnonzero(drawn == k)) for k in np.unique(drawn)
            ]
        kept = [(train, test) for train, test in kept if fewest_of_a_kind(y[train])]
        if sum(len(test) for _, test in kept) < len(y):
            # Otherwise no booster might learn from the latest rows.
            kept.append((np.arange(len(y)), np.arange(0)))
        options = {**_TREES, "colsample_bytree": feature_ratio}
        boosters, folds = [], np.full(len(y), _NO_FOLD, dtype=np.uint8)
        for fold, (train, test) in enumerate(kept):
            folds[test] = fold
            # A weight of 0 leaves a row out, and all folds can share one binned matrix.
            weights = np.bincount(train, minlength=len(y)).astype(np.float32)
            own_seed = random.randint(2**31)
            boosters.append(boost(matrix, y, n_trees, own_seed, options, weights=weights))
        return cls(boosters, folds)

    def first(self, n_trees: int) -> "FoldTrees":
        """The very trees that ``grow`` gives for this smaller number."""
        return FoldTrees([booster[:n_trees] for booster in self.boosters], self.folds)

    def out_of_fold(self, X: Matrix, usual: float = 0.0) -> Floats:
        """Each training row's margin from the booster that did not see it, or else ``usual``."""
        margins = np.full(len(self.folds), usual)
        for fold, booster in enumerate(self.boosters):
            rows = np.flatnonzero(self.folds == fold)
            if len(rows):
                margins[rows] = booster.inplace_predict(X[rows], predict_type="margin")
        return margins

    def margins(self, X: Matrix) -> Floats:
        """Each new row's mean margin from all the boosters."""
        each = [booster.inplace_predict(X, predict_type="margin") for booster in self.boosters]
        return np.mean(each, axis=0, dtype=np.float64)


@saved_as("mll-bct-cross-fitted")
@dataclass(kw_only=True, eq=False, repr=False)
class CrossFittedMLLBCT(StagedEstimator):
    """MLL-BCT whose last stage learns only from scores of rows that their makers had not seen.

    This form is ours, not the paper's; see docs/explanation/cross-fitted.md. Each
    label gets a boosted margin and a kernel ridge score. One logistic regression, shared by all
    labels, blends them with the label's frequency. A small XGBoost model then corrects each
    label's blend, from the blends of all labels and the row's CF-Tree cluster.

    Parameters
    ----------
    feature_ratio : float, default=0.3
        The share of the features that each stage 2 tree may use.
    n_trees : int, default=100
        T, the number of stage 2 trees for each label.
    n_folds : int, default=5
        Inner folds, stratified for each label unless the data is split by group or time. Each has
        its own T trees.
    use_ridge : bool, default=True
        Whether the ridge score joins the blend.
    random_state : int or None, default=None
        The seed. The same seed gives the same model.
    n_jobs : int or None, default=-1
        The most threads to use; -1 is all cores. It does not change the results.

    Attributes
    ----------
    fold_trees_ : list
        Each label's stage 2; None for a label with under two positives or negatives.
    blend_ : ndarray
        The intercept, then the weights of the frequency, the margin and the ridge score.
    boosters_ : list
        Each label's correction; None where no tree could split.
    notes_ : list of str
        What the user should know about this fit.

    Examples
    --------
    >>> from sklearn.datasets import make_multilabel_classification
    >>> from mlcore import CrossFittedMLLBCT
    >>> X, Y = make_multilabel_classification(n_classes=6, random_state=0)
    >>> model = CrossFittedMLLBCT(n_trees=10, random_state=0).fit(X, Y)
    >>> model.predict_proba(X).shape
    (100, 6)
    """

    n_folds: int = 5
    use_ridge: bool = True

    def predict_proba(self, X: Matrix) -> Floats:
        """Rows x labels probabilities."""
        X = self._check_rows(X)
        scaled, rows = self.scaler_.transform(X), self.layout_.transform(X)
        ridge_scores = self.ridge_.scores(scaled) if self.ridge_ else None
        blended = self._blended(self._opinions(rows, ridge_scores, training=False))
        columns = self._final_input(blended, self.row_grouper_.predict(scaled))

        def score(label: int) -> Floats:
            start, booster = np.ascontiguousarray(blended[:, label]), self.boosters_[label]
            if booster is None:
                return expit(start)
            return booster.inplace_predict(columns, base_margin=start).astype(np.float64)

        scores = np.column_stack(parallel_map(score, range(self.n_labels_), self.n_jobs))
        return np.where(np.isin(self.frequencies_, (0, 1)), self.frequencies_, scores)

    def _fit_stages(self, shared: SharedStages) -> None:
        Y, seed = shared.Y, model_seed(self.random_state)
        self.scaler_, self.layout_ = shared.scaler, shared.layout
        self.frequencies_, known = frequencies(Y), ~np.isnan(Y)
        self.log_odds_ = logit(((Y == 1).sum(axis=0) + 0.5) / (known.sum(axis=0) + 1))
        kept = shared.blocks.folds(self.n_folds, seed) if shared.blocks else None

        def grow(matrix: xgboost.DMatrix, y: Labels, n_trees: int) -> FoldTrees | None:
            # Both classes must remain, whichever fold is left out.
            if fewest_of_a_kind(y) < 2:
                return None
            own_seed = label_seed(seed, y)
            return FoldTrees.grow(
                matrix, y, self.feature_ratio, n_trees, self.n_folds, own_seed, kept
            )

        grouping = {"random_state": self.random_state}
        self.row_grouper_, grown = shared.groups_and_trees(self, grouping, grow)
        self.fold_trees_ = [each and each.first(self.n_trees) for each in grown]
        self.ridge_, left_out = None, None
        if self.use_ridge and len(Y) > 1:
            # The ridge fits all labels at once. At its label's mean, an unknown cell says nothing.
            targets = Y if known.all() else np.where(known, Y, self.frequencies_)
            self.ridge_, left_out = shared.once(
                ("ridge", seed, len(kept or ())),
                lambda: KernelRidge.fit(shared.scaled, targets, seed, kept),
            )
        opinions = self._opinions(shared.X, left_out, training=True)
        self.blend_ = _fit_blend(opinions, Y)
        self.boosters_ = self._fit_corrections(self._blended(opinions), Y, seed)
        self.notes_ = list(self.row_grouper_.notes_)
        rare = self.fold_trees_.count(None)
        if rare:
            self.notes_.append(
                f"{rare} of {self.n_labels_} labels had under two positive or negative training "
                "rows, too few to cross-fit. Such a label gets no boosted trees."
            )

    def _opinions(self, X: Matrix, ridge_scores: Floats | None, *, training: bool) -> Floats:
        """Rows x labels x what the blend weighs."""
        usual = np.tile(self.log_odds_, (X.shape[0], 1))

        def margins(label: int) -> Floats:
            trees = self.fold_trees_[label]
            if trees is None:
                return usual[:, label]
            return trees.out_of_fold(X, self.log_odds_[label]) if training else trees.margins(X)

        boosted = np.column_stack(parallel_map(margins, range(self.n_labels_), self.n_jobs))
        # The root spreads out small scores, as log odds do, yet stays finite at 0.
        smooth = [] if ridge_scores is None else [np.sqrt(ridge_scores.clip(0))]
        return np.stack([usual, boosted, *smooth], axis=-1)

    def _blended(self, opinions: Floats) -> Floats:
        return self.blend_[0] + (opinions * self.blend_[1:]).sum(axis=-1)

    def _final_input(self, blended: Floats, groups: Integers) -> Matrix:
        return with_groups(blended.astype(np.float32), groups, self.row_grouper_.n_groups_)

    def _fit_corrections(
        self, blended: Floats, Y: Labels, seed: int
    ) -> list[xgboost.Booster | None]:
        rows = BinnedRows(self._final_input(blended, self.row_grouper_.groups_))

        def fit_label(label: int) -> xgboost.Booster | None:
            y = Y[:, label]
            if not can_split(y):
                return None
            rows.matrix().set_base_margin(blended[:, label])
            return boost(rows.matrix(), y, _FINAL_ROUNDS, label_seed(seed, y), _FINAL_TREES)

        return parallel_map(fit_label, range(self.n_labels_), self.n_jobs)

    def _stage_2_key(self) -> tuple[Hashable, ...]:
        return *super()._stage_2_key(), self.n_folds

    def _check_options(self) -> None:
        super()._check_options()
        check_number("n_folds", self.n_folds, 2, 20, whole=True)
        check_choice("use_ridge", self.use_ridge, (True, False))


def _fit_blend(opinions: Floats, Y: Labels) -> Floats:
    """One set of weights for all labels, so that the rare ones borrow from the common ones."""
    telling = ~np.isnan(Y) & (fewest_of_a_kind(Y) > 0)
    if not telling.any():
        return np.zeros(1 + opinions.shape[-1])
    blend = LogisticRegression(solver="newton-cholesky")
    # scikit-learn 1.10 replaces C by its inverse, alpha.
    blend.set_params(**({"alpha": 0.1} if "alpha" in blend.get_params() else {"C": 10}))
    blend.fit(opinions[telling], Y[telling])
    return np.r_[blend.intercept_, blend.coef_[0]]


def _memory(Y: Labels, n_features: int, setting: Any) -> float:
    """The ridge's similarities and their centred copy, and its scores under each penalty."""
    if not setting["use_ridge"]:
        return 0.0
    return 8.0 * (2 * len(Y) * landmark_count(len(Y)) + len(PENALTIES) * Y.size)


METHOD = Method(
    "mll-bct-cross-fitted",
    "Cross-fitted MLL-BCT (ours)",
    "Our form, not the paper's: its last stage learns from out-of-fold tree and ridge scores.",
    CrossFittedMLLBCT,
    (
        FEATURE_RATIO,
        N_TREES,
        Parameter(
            "n_folds",
            "Inner folds",
            "Each fold of the training rows gets its margins from trees grown on the others.",
            default=5,
            domain=Span(2, 10),
            sweep=(2, 3, 5, 10),
            main=False,
        ),
        Parameter(
            "use_ridge",
            "Ridge score",
            "Blend the trees' margin with a kernel ridge score, which helps rare labels most.",
            default=True,
            domain=(False, True),
            main=False,
        ),
    ),
    cost=Cost(6.7, (1, 0, 0.6, 0.8), ("n_trees", "n_folds"), memory=_memory),
    text="words",
    order=90,
)
