"""The Heatmap view: the main metric over two parameters."""

from typing import Any

import streamlit as st

from mlcore.experiments.plans import plan, results_table
from mlcore.experiments.sweeps import summarise
from mlcore.plots.parameter_grid import grid_figure
from mlcore.teaching.glossary import explain
from mlcore.ui import results, widgets
from mlcore.ui.elements import chart
from mlcore.ui.tune.panel import Bench, show_cautions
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
    trials = plan([bench.data], [bench.entrant], bench.protocol, bench.seed, grid)
    outcomes = results.outcomes("sweep", "The heatmap", trials, button="Fill the heatmap")
    summary = summarise(results_table(outcomes), list(grid))
    cells = summary[summary["metric"] == bench.metric.name]
    complete = len(outcomes) == len(trials)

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
