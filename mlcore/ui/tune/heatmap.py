"""The Heatmap view: one metric over two parameters, against their defaults."""

from functools import partial
from typing import Any

import numpy as np
import pandas as pd
import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from mlcore.evaluation.differences import UNFINISHED
from mlcore.experiments.sweeps import gaps_to, placed_together, points, score_alike
from mlcore.methods.registry import Parameter
from mlcore.plots.parameter_grid import Cell, grid_drawing
from mlcore.plots.sweep import value_text
from mlcore.ui.shell import controls, page, widgets
from mlcore.ui.tune import headlines, panel
from mlcore.ui.tune.panel import TuneSetup


def show(setup: TuneSetup, fold: DeltaGenerator | None) -> None:
    with panel.toolbar(setup):
        across, up = _axis_controls(setup)
    xs, ys = (panel.chosen_values(setup, parameter, fold) for parameter in (across, up))
    grid = [{across.name: x, up.name: y} for y in ys for x in xs]
    default = {p.name: p.default_for(setup.data.n_labels) for p in (across, up)}
    settings = grid if default in grid else [*grid, default]
    entries, usual = [setup.entry(setting) for setting in settings], settings.index(default)
    # Progress comes and goes below the picture, which so keeps its place.
    place, metric = st.container(), setup.metric
    found = panel.score(setup, entries, "The heatmap", "Fill the heatmap")
    placed = placed_together(found, entries, metric)
    is_finished = UNFINISHED not in placed.standings
    gaps = gaps_to(found, entries, placed, usual)[: len(grid)]
    cells = [
        Cell(mean, metric.gain(gap.mean), gap.word) if is_finished else Cell(mean, 0, UNFINISHED)
        for mean, gap in zip(placed.means, gaps, strict=False)
    ]
    if is_finished:
        if default in grid:
            cells[usual] = cells[usual]._replace(word="the default")
        places = np.arange(len(grid)).reshape(len(ys), len(xs))
        idle = [
            headlines.no_effect(setup, parameter)
            for parameter, lines in ((across, places), (up, places.T))
            if len(lines[0]) > 1 and all(score_alike(placed, line) for line in lines.tolist())
        ]
        others = {
            " with ".join(f"{p.short} = {value_text(point[p.name])}" for p in (across, up)): gap
            for point, gap in zip(grid, gaps, strict=True)
            if point != default
        }
        answer = headlines.of_heatmap(others, idle, metric)
    else:
        answer = headlines.unfinished(setup, found)
    marked = {
        name: (setting[across.name], setting[up.name])
        for name, setting in {"you": setup.setting, "default": default}.items()
    }

    def table() -> pd.DataFrame:
        return pd.DataFrame(settings).join(points(found, entries, placed))

    draw = partial(grid_drawing, axes=[(across, xs), (up, ys)], cells=cells, marked=marked)
    marks = "▲ is clearly better than the default, and ▼ is clearly worse."
    reading = (
        f"Each cell has the mean {metric.title}. {marks if is_finished else '† is not ranked yet.'}"
    )
    if not np.isnan(placed.means).all():
        with place:
            panel.show_figure(
                "heatmap",
                draw,
                reading,
                alt=" ".join(answer),
                table=table,
                protocol=lambda: found.context.whole,
                moves={str(at): point for at, point in enumerate(grid)},
            )
        page.try_this("Click a cell to move the sliders there.")
    panel.show_numbers(setup, found, table, fold)
    page.answer(*answer)


def _axis_controls(setup: TuneSetup) -> tuple[Parameter, Parameter]:
    offered = {p.name: p for p in [*setup.main_parameters, *setup.parameters]}
    across = offered.pop(_axis("Across", offered))
    return across, offered[_axis("Up", offered)]


def _axis(title: str, offered: dict[str, Parameter]) -> str:
    wording = {name: f"{title}: {parameter.short}" for name, parameter in offered.items()}
    look: dict[str, Any] = controls.BARE | {"width": 140}
    return widgets.select(title, title.lower(), wording, None, **look)
