"""Which values a sweep tries, and what its results say."""

import math
import statistics
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence

import numpy as np
import pandas as pd

from mlcore.engine.units import TrialResult
from mlcore.evaluation.metrics import METRICS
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


def summarise(results: pd.DataFrame, by: Sequence[str]) -> pd.DataFrame:
    """``mean``, ``sd`` and ``splits`` over the splits, for each metric and each value of ``by``.

    ``sd`` is the sample deviation, and NaN for a single split.
    """
    if results.empty:
        return pd.DataFrame(columns=[*by, "metric", "mean", "sd", "splits"])
    values = results.groupby([*by, "metric"], sort=False)["value"]
    summary = {"mean": values.mean(), "sd": values.std(), "splits": values.count()}
    return pd.DataFrame(summary).reset_index()


def summarise_outcomes(outcomes: Iterable[TrialResult], by: Sequence[str]) -> pd.DataFrame:
    """``summarise`` of the outcomes' ``results_table``, soon enough to follow a slider."""
    settings = defaultdict(list)
    for outcome in outcomes:
        if outcome.metrics:
            settings[tuple(outcome.trial.tags[name] for name in by)].append(outcome.metrics)
    rows = [
        (*setting, metric, *figures)
        for setting, splits in settings.items()
        for metric, figures in summarise_one(splits).items()
    ]
    return pd.DataFrame(rows, columns=[*by, "metric", "mean", "sd", "splits"])


def summarise_one(splits: Sequence[Mapping[str, float]]) -> dict[str, tuple[float, float, int]]:
    """One setting's mean, deviation and number of splits, for each metric."""
    summary = {}
    for name in splits[0] if splits else ():
        values = [split[name] for split in splits if not math.isnan(split[name])]
        mean = statistics.fmean(values) if values else math.nan
        squares = sum((value - mean) ** 2 for value in values)
        deviation = math.sqrt(squares / (len(values) - 1)) if values[1:] else math.nan
        summary[name] = mean, deviation, len(values)
    return summary


def best_position(means: np.ndarray, metric: str, is_default: np.ndarray) -> int:
    """Where the best mean is. The default wins a tie, as nothing then speaks for a change."""
    gains = np.nan_to_num(means if METRICS[metric].higher_is_better else -means, nan=-np.inf)
    tied = gains >= gains.max() - 1e-12
    return int((tied & is_default).argmax() if (tied & is_default).any() else tied.argmax())
