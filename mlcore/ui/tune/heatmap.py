"""The Heatmap view: the main metric over two parameters."""

from collections.abc import Mapping, Sequence
from typing import Any

import pandas as pd
import streamlit as st

from mlcore.experiments.plans import plan
from mlcore.experiments.sweeps import summarise_outcomes
from mlcore.experiments.units import digest
from mlcore.methods.registry import Value
from mlcore.plots.parameter_grid import grid_figure
from mlcore.teaching.glossary import explain
from mlcore.ui import results, widgets
from mlcore.ui.elements import chart
from mlcore.ui.tune.panel import FULL_HEATMAP, Bench, show_cautions
from mlcore.ui.tune.ranges import best_point, grid_cautions, move_sliders, range_control


def show(bench: Bench) -> None:
    method = bench.entrant.method
    labels = {parameter.name: parameter.label for parameter in method.parameters}
    axes = {}
    columns = st.columns(4)
    for at, (key, title) in enumerate({"across": "Across", "up": "Up"}.items()):
        with columns[2 * at]:
            parameter = method.parameter(
                widgets.select(title, key, labels, help=explain("Heatmap"))
            )
        with columns[2 * at + 1]:
            axes[parameter] = range_control(bench, parameter)
        del labels[parameter.name]

    grid = {parameter.name: values for parameter, values in axes.items()}
    summary, complete = _summary(bench, grid)
    cells = summary[summary["metric"] == bench.metric.name]

    def clicked(point: dict[str, Any]) -> None:
        positions = zip(grid.items(), (point["x"], point["y"]), strict=True)
        move_sliders(bench, {name: values[int(at)] for (name, values), at in positions})

    best = best_point(bench, cells, axes) if complete else None
    chart(
        grid_figure(cells, axes, bench.metric, best=best, current=bench.entrant.setting),
        f"Each cell is one setting's mean {bench.metric.title}, lighter is better and the star is "
        "the best; click a cell to move the sliders, and the frame, there."
        + ("" if complete else " Until the run ends, a cell may hold only some of its splits."),
        key="heatmap",
        data=summary,
        on_click=clicked,
    )
    show_cautions(grid_cautions(bench, cells, axes) if complete else [])


def _summary(bench: Bench, grid: Mapping[str, Sequence[Value]]) -> tuple[pd.DataFrame, bool]:
    """The results so far, and whether that is all. A full grid outlasts moves of its sliders."""
    entrant = bench.entrant
    setting = {**entrant.setting, **grid}
    inputs = [entrant.method.name, setting, list(grid), entrant.rule, bench.seed]
    splits = [split.key for split in bench.protocol.splits(bench.data, bench.seed)]
    key = digest([bench.data.fingerprint, splits, inputs])
    kept = st.session_state.get(FULL_HEATMAP, {}).get(key)
    trials = plan([bench.data], [entrant], bench.protocol, bench.seed, grid) if kept is None else []
    # Also with no trials, to hold its place on the page and stop an earlier grid's work.
    outcomes = results.outcomes("sweep", "The heatmap", trials, button="Fill the heatmap")
    if kept is not None:
        return kept, True
    summary = summarise_outcomes(outcomes, list(grid))
    if sum(bool(outcome.metrics) for outcome in outcomes) == len(trials):
        st.session_state[FULL_HEATMAP] = {key: summary}
    return summary, len(outcomes) == len(trials)
