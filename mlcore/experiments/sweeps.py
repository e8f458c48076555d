"""Which values a sweep tries, and what its results say."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from mlcore.data.dataset import Dataset
from mlcore.engine.recipe import Recipe, plan
from mlcore.engine.units import Trial
from mlcore.evaluation.metrics import KNOWN_METRICS
from mlcore.evaluation.splits import Protocol
from mlcore.methods.registry import Parameter, Value

MIN_STEPS, MAX_STEPS = 4, 19


def sweep_values(parameter: Parameter, n_labels: int, low: Value, high: Value) -> tuple[Value, ...]:
    """From ``low`` to ``high``, about as closely spaced as the default sweep."""
    offered, usual = parameter.values_for(n_labels), parameter.sweep_for(n_labels)
    if (low, high) == (usual[0], usual[-1]):
        return usual
    within = offered[offered.index(low) : offered.index(high) + 1]
    width = len(within) - 1
    stride = (offered.index(usual[-1]) - offered.index(usual[0])) // max(len(usual) - 1, 1)
    stride = max(1, min(stride, width // MIN_STEPS), -(-width // MAX_STEPS))
    return tuple(dict.fromkeys([*within[::stride], high]))


def plan_curve(
    data: Dataset, recipe: Recipe, protocol: Protocol, seed: int, name: str, values: Sequence[Value]
) -> list[Trial]:
    """One curve's trials. A method that lacks the parameter gives a level line, from one fit."""
    if name not in (parameter.name for parameter in recipe.method.parameters):
        level = plan([data], [recipe], protocol, seed)
        return [replace(one, tags={**one.tags, name: value}) for one in level for value in values]
    offered = recipe.method.parameter(name).values_for(data.n_labels)
    return plan([data], [recipe], protocol, seed, {name: [v for v in values if v in offered]})


def summarise(results: pd.DataFrame, by: Sequence[str]) -> pd.DataFrame:
    """``mean``, ``sd`` and ``splits`` over the splits, for each metric and each value of ``by``.

    ``sd`` is the sample deviation, and NaN for a single split.
    """
    if results.empty:
        return pd.DataFrame(columns=[*by, "metric", "mean", "sd", "splits"])
    values = results.groupby([*by, "metric"], sort=False)["value"]
    summary = {"mean": values.mean(), "sd": values.std(), "splits": values.count()}
    return pd.DataFrame(summary).reset_index()


def best_position(means: np.ndarray, metric: str, is_default: np.ndarray) -> int:
    """Where the best mean is. The default wins a tie, as nothing then speaks for a change."""
    gains = np.nan_to_num(means if KNOWN_METRICS[metric].higher_is_better else -means, nan=-np.inf)
    tied = gains >= gains.max() - 1e-12
    return int((tied & is_default).argmax() if (tied & is_default).any() else tied.argmax())
