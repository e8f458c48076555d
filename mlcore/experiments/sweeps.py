"""Which values a sweep tries, what its results say, and reasons to doubt them."""

from collections.abc import Sequence
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from mlcore.arrays import Floats
from mlcore.engine.recipe import Recipe
from mlcore.evaluation.differences import (
    BETTER,
    ROUNDING,
    UNFINISHED,
    Difference,
    Placing,
    on_splits,
    placing,
)
from mlcore.evaluation.metrics import Metric
from mlcore.experiments.results import Results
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


def placed_together(results: Results, entries: Sequence[Recipe], metric: Metric) -> Placing:
    """Some settings on the one data set. None has a standing before all have finished."""
    values, have_ended = _on_each_split(results, entries, metric)
    is_finished = have_ended and not np.isnan(values).all()
    margins = None
    if results.evidence and values.shape[1] == 1:
        columns = [entry.column for entry in entries]
        margins = partial(results.evidence.margins, columns, metric.name, results.planned.index[0])
    finished = np.full(len(entries), is_finished)
    return placing(values, finished, metric, results.experiment.protocol, margins)


def gaps_to(
    results: Results, entries: Sequence[Recipe], placed: Placing, usual: int
) -> list[Difference]:
    """Each setting's gap to the one at ``usual``, with intervals that hold together.

    Those of ``placed`` must allow for every pair, which in a large grid would hide any gain.
    """
    if UNFINISHED in placed.standings or results.planned.iloc[0] == 1:
        return [placed.difference(at, usual) for at in range(len(entries))]
    rows, _ = _on_each_split(results, entries, placed.metric)
    # Settings with the very same scores are one comparison.
    n_pairs, protocol = max(len(np.unique(rows, axis=0)) - 1, 1), results.experiment.protocol
    return [on_splits(row, rows[usual], placed.metric, protocol, n_pairs) for row in rows]


def score_alike(placed: Placing, places: Sequence[int]) -> bool:
    """Whether these settings have the very same score on every split."""
    among = np.ix_(places, places)
    spread = np.abs(placed.gaps[among]) + np.nan_to_num(placed.margins[among])
    return bool((spread <= ROUNDING).all())


def points(results: Results, entries: Sequence[Recipe], placed: Placing) -> pd.DataFrame:
    """A row for each of the settings that were placed together."""
    values = pd.DataFrame(_on_each_split(results, entries, placed.metric)[0])
    return pd.DataFrame(
        {
            "method": [entry.column for entry in entries],
            "metric": placed.metric.name,
            "mean": placed.means,
            "sd": values.std(axis=1),
            "splits": values.count(axis=1),
            "planned_splits": results.planned.iloc[0],
            "standing": placed.standings,
        }
    )


def edge_caution(
    parameter: Parameter, best: Value, tried: Sequence[Any], n_labels: int
) -> list[str]:
    """If the best is the lowest or highest number that was tried, and there are more beyond it."""
    if len(tried) < 2 or any(type(value) not in (int, float) for value in tried):
        return []
    offered = parameter.values_for(n_labels)
    if best not in (min(tried), max(tried)) or best in (*offered[:1], *offered[-1:]):
        return []
    side = "above" if best == max(tried) else "below"
    return [f"Values of {parameter.short} {side} {best} were not tried, and may be better."]


def baseline_caution(placed: Placing, model: int, usual: int) -> list[str]:
    """``model`` and ``usual`` are the places of a model, and of giving the usual answer."""
    if placed.difference(model, usual).word == BETTER:
        return []
    return [
        f"This model's {placed.metric.title} of {placed.means[model]:.3f} is not clearly better "
        f"than no model. Always giving each label's usual answer gets {placed.means[usual]:.3f}."
    ]


def _on_each_split(
    results: Results, entries: Sequence[Recipe], metric: Metric
) -> tuple[Floats, bool]:
    """Settings x splits, with NaN for a gap; and whether every one has been measured."""
    dataset, n_splits = results.planned.index[0], results.planned.iloc[0]
    cells = [results.by_split.get((dataset, entry.column, metric.name), {}) for entry in entries]
    values = np.array([[cell.get(split, np.nan) for split in range(n_splits)] for cell in cells])
    return values, all(len(cell) == n_splits for cell in cells)
