"""What both forms of MLL-BCT share, above all how several settings reuse each other's stages."""

import hashlib
import pickle
import threading
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from operator import call
from typing import Any, Self, TypeVar

import xgboost
from cachetools import LRUCache, cached
from sklearn.base import clone

from mlcore.arrays import Floats, Labels, Matrix
from mlcore.checks import check_number
from mlcore.features.scaling import FeatureScaler
from mlcore.folds import Blocks
from mlcore.methods.base import Cutoff, MultiLabelEstimator, Training
from mlcore.methods.boosting.layout import BinnedRows, TreeLayout
from mlcore.methods.boosting.row_groups import RowGrouper
from mlcore.methods.boosting.training import MOST_TREES
from mlcore.methods.declaration import Parameter, Span
from mlcore.parallel import one_blas_thread, parallel_map

Result = TypeVar("Result")


@dataclass(kw_only=True, eq=False, repr=False)
class StagedEstimator(MultiLabelEstimator):
    """Row groups, then boosted trees for each label, then a final classifier for each."""

    feature_ratio: float = 0.3
    n_trees: int = 100
    random_state: Any = None
    n_jobs: int | None = -1

    takes_unknown_labels = True
    cutoff = Cutoff(0.5, strict=True)

    def _fit_training(self, training: Training) -> None:
        self._fit_stages(SharedStages(training, [self]))

    @classmethod
    def score_variants(
        cls,
        models: Sequence[Self],
        X: Matrix,
        Y: Labels,
        X_test: Matrix,
        blocks: Blocks | None = None,
    ) -> Iterator[tuple[int, Floats]]:
        """Run stage 1 once for each of its settings, and stage 2 once for all values of T."""
        sharing = defaultdict(list)
        for position, model in enumerate(models):
            model._check_options()
            sharing[model._stage_2_key()].append(position)
        shared = SharedStages(cls()._check_training(X, Y, blocks=blocks), models, remember=True)
        for positions in sharing.values():
            for position in positions:
                # A copy, so that a long sweep holds one fitted model at a time.
                model = clone(models[position])
                model._check_training(X, Y)
                with one_blas_thread:
                    model._fit_stages(shared)
                models[position].notes_ = model.notes_
                yield position, model.predict_proba(X_test)

    def _fit_stages(self, shared: "SharedStages") -> None:
        raise NotImplementedError

    def _stage_2_key(self) -> tuple[Hashable, ...]:
        """All that stage 2's trees depend on, but for their number."""
        return self.feature_ratio, self.random_state

    def _check_options(self) -> None:
        check_number("feature_ratio", self.feature_ratio, 0, 1, above_low=True)
        check_number("n_trees", self.n_trees, 1, MOST_TREES, whole=True)


@cached(
    LRUCache(200 * 2**20, getsizeof=lambda grouper: len(pickle.dumps(grouper))),
    key=lambda X, options: (hashlib.sha256(pickle.dumps(X)).digest(), repr(options)),
    lock=threading.Lock(),
)
def remembered_grouper(X: Matrix, options: dict[str, Any]) -> RowGrouper:
    """Stage 1 of recent runs, so that moving the ratio or T slider builds no CF-Tree again."""
    return RowGrouper(**options).fit(X)


class SharedStages:
    """One training set, and the stages that are run on it when a model first asks for them.

    Attributes
    ----------
    X, scaled : the rows as ``layout`` and as ``scaler`` give them.
    remember : whether stage 1 is shared with earlier and later runs in this process.
    """

    def __init__(
        self, training: Training, models: Sequence[StagedEstimator], remember: bool = False
    ) -> None:
        X, self.Y, self.blocks, self.remember = training.X, training.Y, training.blocks, remember
        self.scaler, self.layout = FeatureScaler().fit(X), TreeLayout().fit(X)
        self.X, self.scaled = self.layout.transform(X), self.scaler.transform(X)
        self._models = models
        self._made: dict[Hashable, Any] = {}
        self._latest_trees: dict[Hashable, list[Any]] = {}

    def once(self, key: Hashable, make: Callable[[], Result]) -> Result:
        if key not in self._made:
            self._made[key] = make()
        return self._made[key]

    def groups_and_trees(
        self,
        model: StagedEstimator,
        grouping: dict[str, Any],
        grow: Callable[[xgboost.DMatrix, Labels, int], Result],
    ) -> tuple[RowGrouper, list[Result]]:
        """Stage 1, and each label's ``grow(matrix, y, n_trees)`` with trees for every model."""
        group = partial(self.once, tuple(grouping.items()), partial(self._stage_1, grouping))
        key = model._stage_2_key()
        if key not in self._latest_trees:
            most = max(m.n_trees for m in (model, *self._models) if m._stage_2_key() == key)
            rows = BinnedRows(self.X)

            def grow_label(y: Labels) -> Result:
                return grow(rows.matrix(), y, most)

            # Stage 1 is a Python loop on one core, so stage 2 starts on the others meanwhile.
            jobs: list[Any] = [group, *(partial(grow_label, y) for y in self.Y.T)]
            self._latest_trees = {key: parallel_map(call, jobs, model.n_jobs)[1:]}
        return group(), self._latest_trees[key]

    def _stage_1(self, grouping: dict[str, Any]) -> RowGrouper:
        if self.remember and isinstance(grouping["random_state"], int):
            return remembered_grouper(self.scaled, grouping)
        return RowGrouper(**grouping).fit(self.scaled)


FEATURE_RATIO = Parameter(
    "feature_ratio",
    "Feature ratio",
    "The share of the original features that each boosted tree draws at random.",
    default=0.3,
    domain=Span(0.05, 1.0, 0.05),
    sweep=Span(0.1, 0.9, 0.2),
    symbol="ratio",
)
N_TREES = Parameter(
    "n_trees",
    "Trees per label",
    "How many boosted trees stage 2 grows for each label. In MLL-BCT each gives one new column.",
    default=100,
    domain=Span(10, 300, 10),
    sweep=Span(40, 140, 20),
    symbol="T",
)
