"""The Heatmap view: one metric over two parameters, against their defaults."""

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from mlcore.evaluation.ties import UNFINISHED
from mlcore.methods.registry import Parameter
from mlcore.plots.markup import Markup
from mlcore.plots.parameter_grid import Cell, grid_drawing
from mlcore.plots.sweep import value_text
from mlcore.ui.shell import address, controls, elements, page, widgets
from mlcore.ui.tune import headlines, panel
from mlcore.ui.tune.panel import TuneSetup


def show(setup: TuneSetup, side: DeltaGenerator, fold: DeltaGenerator | None) -> None:
    with panel.toolbar(setup):
        across, up = _axis_controls(setup)
    xs, ys = (panel.chosen_values(setup, parameter, fold) for parameter in (across, up))
    points = [{across.name: x, up.name: y} for y in ys for x in xs]
    default = {p.name: p.default_for(setup.data.n_labels) for p in (across, up)}
    wanted = [setup.recipe(point) for point in [default, *points]]
    recipes = {recipe.name: recipe for recipe in wanted}
    position = {name: at for at, name in enumerate(recipes)}
    place, metric = st.container(), setup.metric
    [found] = panel.score("sweep", "The heatmap", "Fill the heatmap", (setup, [*recipes.values()]))
    placed, finished, cells = found.placing(metric), found.finished, []
    for at in (position[recipe.name] for recipe in wanted[1:]):
        gap, whole = found.difference(metric, at, 0), finished[at] and finished[0]
        gain, word = (metric.gain(gap.mean), gap.word) if whole else (0, UNFINISHED)
        cells.append(Cell(placed.means[at], gain, word))
    names = [
        ", ".join(f"{p.short} = {value_text(at[p.name])}" for p in (across, up)) for at in points
    ]
    complete = finished.all()
    answer = (
        headlines.of_heatmap(cells, names, metric) if complete else headlines.unfinished(placed)
    )
    page.answer(*answer)
    if not found.done.any():
        return
    marked = {
        name: (setting[across.name], setting[up.name])
        for name, setting in {"you": setup.setting, "default": default}.items()
    }

    def picked(number: str) -> None:
        setup.move_sliders({str(at): point for at, point in enumerate(points)}.get(number, {}))

    def picture(width: int) -> Markup:
        return grid_drawing(width, [(across, xs), (up, ys)], cells, marked)

    reading = f"Mean {metric.heading}. Against the default, ▲ is better and ▼ worse beyond noise."
    reading += " † is unfinished." * (not complete)
    with place:
        elements.drawing(picture, key="heatmap", alt=" ".join(answer), on_pick=picked)
        panel.offer("heatmap", found, picture(720), reading)
    with side:
        outside = marked["you"][0] not in xs or marked["you"][1] not in ys
        page.try_this("Your setting is not on this grid. " * outside + "Click a cell to go there.")
    if fold:
        with fold:
            panel.show_table("heatmap", [found], [metric.name])


def _axis_controls(setup: TuneSetup) -> tuple[Parameter, Parameter]:
    """To choose for one axis what the other has swaps them."""
    offered = {p.name: p for p in [*setup.main_parameters, *setup.parameters]}
    before, up = st.session_state.get("_axes", ()), address.read("up")
    if up in before and up == widgets.read_choice("across", [*offered], next(iter(offered))):
        address.write({"across": before[1], "up": before[0]})
    across = _axis("Across", offered, next(iter(offered)))
    other = next(name for name in offered if name != across)
    if address.read("up") == across:
        address.write({"up": None})
    up = _axis("Up", offered, other)
    st.session_state["_axes"] = across, up
    return offered[across], offered[up]


def _axis(title: str, offered: dict[str, Parameter], default: str) -> str:
    wording = {name: f"{title}: {parameter.short}" for name, parameter in offered.items()}
    return widgets.select(title, title.lower(), wording, default, **controls.BARE | {"width": 140})
