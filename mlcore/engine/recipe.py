"""Comparisons and sweeps as lists of trials, and their outcomes as a tidy table."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import product

import pandas as pd

from mlcore.data.dataset import Dataset
from mlcore.data.roles import grouped_by
from mlcore.engine.tuning import Tune
from mlcore.engine.units import Trial, TrialResult
from mlcore.evaluation.metrics import further
from mlcore.evaluation.splits import Protocol
from mlcore.methods.registry import Method, Setting, Value


@dataclass(frozen=True)
class Recipe:
    """A method under one setting and threshold rule. ``name`` heads its column in tables."""

    name: str
    method: Method
    setting: Setting = field(default_factory=dict)
    rule: str = "fixed"
    hierarchy: bool = False
    tune: Tune | None = None


def plan(
    datasets: Sequence[Dataset],
    recipes: Sequence[Recipe],
    protocol: Protocol,
    seed: int,
    grid: Mapping[str, Sequence[Value]] | None = None,
    metrics: Iterable[str] = (),
) -> list[Trial]:
    """Every recipe on the same splits of every data set, at each point of ``grid``.

    Trials are tagged with ``dataset``, ``method``, ``split`` (from 0) and the grid's parameters.
    They measure the usual twelve metrics, and any others among ``metrics``.
    """
    grid, also = grid or {}, further(metrics)
    points = [dict(zip(grid, values, strict=True)) for values in product(*grid.values())]
    return [
        Trial(
            data,
            recipe.method,
            {**recipe.setting, **point},
            split,
            seed,
            recipe.rule,
            tags={"dataset": data.name, "method": recipe.name, **point, "split": number},
            hierarchy=recipe.hierarchy,
            tune=recipe.tune,
            also=also,
        )
        for data in datasets
        for number, split in enumerate(protocol.splits(data, seed))
        for recipe in recipes
        for point in points
    ]


def plan_grouping(
    data: Dataset, column: str, recipe: Recipe, folds: int = 5, seed: int = 0
) -> list[Trial]:
    """The score with and without keeping rows together that share a value of ``column``.

    The features are the same in both. The tag ``split_by`` is "row" or "group".
    """
    grouped = grouped_by(data, column)
    together = Protocol("folds", folds, split_by="group").suited_to(grouped)
    return [
        replace(trial, tags={**trial.tags, "split_by": by})
        for by, rows in {"row": data, "group": grouped}.items()
        for trial in plan([rows], [recipe], replace(together, split_by=by), seed)
    ]


def results_table(outcomes: Iterable[TrialResult]) -> pd.DataFrame:
    """A row for each trial and metric: the tags, ``metric`` and ``value``. Failures have none."""
    rows = [
        {**outcome.trial.tags, "metric": name, "value": value}
        for outcome in outcomes
        for name, value in outcome.metrics.items()
    ]
    return pd.DataFrame(
        rows, columns=None if rows else ["dataset", "method", "split", "metric", "value"]
    )
