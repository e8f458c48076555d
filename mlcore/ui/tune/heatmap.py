"""The Heatmap view: the main metric over two parameters."""

from collections.abc import Mapping, Sequence
from typing import Any

import pandas as pd
import streamlit as st

from mlcore.engine.recipe import plan, results_table
from mlcore.engine.units import digest
from mlcore.experiments.sweeps import summarise
from mlcore.methods.registry import Value
from mlcore.plots.parameter_grid import grid_figure
from mlcore.ui.shell import results, widgets
from mlcore.ui.shell.elements import chart
from mlcore.ui.shell.glossary import explain
from mlcore.ui.tune.panel import FULL_HEATMAP, TuneSetup, show_cautions
from mlcore.ui.tune.ranges import best_point, grid_cautions, move_sliders, range_control


def show(setup: TuneSetup) -> None:
    method = setup.recipe.method
    labels = {parameter.name: parameter.label for parameter in method.parameters}
    axes = {}
    columns = st.columns(4)
    for at, (key, title) in enumerate({"across": "Across", "up": "Up"}.items()):
        with columns[2 * at]:
            parameter = method.parameter(
                widgets.select(title, key, labels, help=explain("Heatmap"))
            )
        with columns[2 * at + 1]:
            axes[parameter] = range_control(setup, parameter)
        del labels[parameter.name]

    grid = {parameter.name: values for parameter, values in axes.items()}
    summary, complete = _summary(setup, grid)
    cells = summary[summary["metric"] == setup.metric.name]

    def clicked(point: dict[str, Any]) -> None:
        positions = zip(grid.items(), (point["x"], point["y"]), strict=True)
        move_sliders(setup, {name: values[int(at)] for (name, values), at in positions})

    best = best_point(setup, cells, axes) if complete else None
    chart(
        grid_figure(cells, axes, setup.metric, best=best, current=setup.recipe.setting),
        f"Each cell is one setting's mean {setup.metric.title}, lighter is better and the star is "
        "the best; click a cell to move the sliders, and the frame, there."
        + ("" if complete else " Until the run ends, a cell may hold only some of its splits."),
        key="heatmap",
        data=summary,
        on_click=clicked,
    )
    show_cautions(grid_cautions(setup, cells, axes) if complete else [])


def _summary(setup: TuneSetup, grid: Mapping[str, Sequence[Value]]) -> tuple[pd.DataFrame, bool]:
    """The results so far, and whether that is all. A full grid outlasts moves of its sliders."""
    recipe = setup.recipe
    setting = {**recipe.setting, **grid}
    inputs = [recipe.method.name, setting, list(grid), recipe.rule, setup.seed]
    splits = [split.key for split in setup.protocol.splits(setup.data, setup.seed)]
    key = digest([setup.data.fingerprint, splits, inputs])
    kept = st.session_state.get(FULL_HEATMAP, {}).get(key)
    trials = plan([setup.data], [recipe], setup.protocol, setup.seed, grid) if kept is None else []
    # Also with no trials, to hold its place on the page and stop an earlier grid's work.
    outcomes = results.outcomes("sweep", "The heatmap", trials, button="Fill the heatmap")
    if kept is not None:
        return kept, True
    summary = summarise(results_table(outcomes), list(grid))
    if sum(bool(outcome.metrics) for outcome in outcomes) == len(trials):
        st.session_state[FULL_HEATMAP] = {key: summary}
    return summary, len(outcomes) == len(trials)
