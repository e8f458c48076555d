"""Comparisons and sweeps as lists of trials, and their outcomes as a tidy table."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import product

import pandas as pd

from mlcore.data.dataset import Dataset
from mlcore.engine.units import Trial, TrialResult
from mlcore.evaluation.splits import Protocol
from mlcore.methods.registry import Method, Setting, Value


@dataclass(frozen=True)
class Recipe:
    """A method under one setting and threshold rule. ``name`` heads its column in tables."""

    name: str
    method: Method
    setting: Setting = field(default_factory=dict)
    rule: str = "fixed"


def plan(
    datasets: Sequence[Dataset],
    recipes: Sequence[Recipe],
    protocol: Protocol,
    seed: int,
    grid: Mapping[str, Sequence[Value]] | None = None,
) -> list[Trial]:
    """Every recipe on the same splits of every data set, at each point of ``grid``.

    Trials are tagged with ``dataset``, ``method``, ``split`` (from 0) and the grid's parameters.
    """
    grid = grid or {}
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
        )
        for data in datasets
        for number, split in enumerate(protocol.splits(data, seed))
        for recipe in recipes
        for point in points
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
