"""What the sweep and the heatmap share: choosing a range, and doubting the best point in it."""

from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd

from mlcore.experiments.cautions import edge_caution, spread_caution
from mlcore.experiments.sweeps import best_position, sweep_values
from mlcore.methods.registry import Parameter, Setting, Value
from mlcore.ui.shell import address, state, widgets
from mlcore.ui.shell.glossary import explain
from mlcore.ui.tune.panel import TuneSetup

Axes = Mapping[Parameter, Sequence[Value]]


def range_control(setup: TuneSetup, parameter: Parameter) -> tuple[Value, ...]:
    """The values to try. A choice such as the kind of clustering is always tried whole."""
    n_labels = setup.data.n_labels
    offered, usual = parameter.values_for(n_labels), parameter.sweep_for(n_labels)
    if isinstance(usual[0], str | bool):
        return usual
    low, high = widgets.span(
        f"Range of {parameter.short}",
        f"range-{parameter.name}",
        offered,
        (usual[0], usual[-1]),
        help=explain("Sweep range"),
    )
    return sweep_values(parameter, n_labels, low, high)


def move_sliders(setup: TuneSetup, setting: Setting) -> None:
    address.write(state.setting_address(setup.recipe.method, setting))


def best_point(setup: TuneSetup, cells: pd.DataFrame, axes: Axes) -> dict | None:
    """The best of the main metric's rows in a summary, with its parameters, mean and deviation."""
    rows = np.flatnonzero(cells["metric"] == setup.metric.name)
    if not len(rows):
        return None
    means, is_default = cells["mean"].to_numpy(), _is_default(setup, cells, axes)
    best = rows[best_position(means[rows], setup.metric.name, is_default[rows])]
    return dict(zip(cells.columns, cells.to_numpy(object)[best], strict=True))


def grid_cautions(setup: TuneSetup, cells: pd.DataFrame, axes: Axes) -> list[str]:
    """For a grid whose results are all in."""
    best, cautions = best_point(setup, cells, axes), []
    if best:
        for parameter, values in axes.items():
            cautions += edge_caution(parameter, best[parameter.name], values, setup.data.n_labels)
        at_default = _is_default(setup, cells, axes) & (cells["metric"] == setup.metric.name)
        for default in cells.loc[at_default, "mean"]:
            cautions += spread_caution(setup.metric, best["mean"], default, best["sd"])
    return cautions


def _is_default(setup: TuneSetup, cells: pd.DataFrame, axes: Axes) -> np.ndarray:
    n_labels = setup.data.n_labels
    return np.all([cells[p.name].to_numpy() == p.default_for(n_labels) for p in axes], axis=0)
