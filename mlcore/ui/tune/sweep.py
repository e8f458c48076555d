"""The Sweep view: one metric along the method's main parameters."""

from collections.abc import Sequence
from itertools import product
from typing import Any

import pandas as pd
import plotly.graph_objects as go
import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from mlcore.engine.recipe import Recipe
from mlcore.evaluation.metrics import METRICS
from mlcore.evaluation.ties import BEST
from mlcore.experiments.cautions import baseline_caution, edge_caution
from mlcore.experiments.sweeps import Scored
from mlcore.methods.registry import METHODS, Parameter, Value
from mlcore.plots.caption import with_caption
from mlcore.plots.markup import Markup
from mlcore.plots.sensitivity import READING, sensitivity_figure
from mlcore.plots.sweep import Curve, steady_limits, sweep_drawing
from mlcore.ui.shell import controls, elements, page, sources, state, widgets
from mlcore.ui.shell.glossary import explain
from mlcore.ui.tune import headlines, panel
from mlcore.ui.tune.panel import TuneSetup

_ALL = "all"
# Side by side, only so many values are tried: larger labelsets cost more than all else together.
_FIRST_VALUES = {"labelset_size": 4}
_BASELINE = "BR is the baseline: one linear model for each label."


def show(setup: TuneSetup, side: DeltaGenerator, fold: DeltaGenerator | None) -> None:
    names = {p.name: p.label for p in setup.parameters}
    with panel.toolbar(setup):
        offered = {_ALL: "Main parameters", **names}
        chosen = widgets.select("Sweep", "sweep", offered, **controls.BARE) if names else _ALL
    swept = setup.main_parameters if chosen == _ALL else [setup.method.parameter(chosen)]
    if not swept:
        _show_alone(setup)
        return
    metrics, others = _overlays(setup, fold)
    if metrics or others:
        _show_overlays([setup, *others], swept[0], metrics or [setup.metric.name], fold)
        return
    recipes, curves = {setup.recipe().name: setup.recipe()}, []
    for parameter in swept:
        most = _FIRST_VALUES.get(parameter.name) if chosen == _ALL else None
        values = panel.chosen_values(setup, parameter, fold, most)
        curves.append(_curve(setup, parameter, values, recipes))
    _show_curves(setup, curves, list(recipes.values()), fold)
    with side:
        page.try_this("Click another point, and watch the other curves follow.")


def _curve(
    setup: TuneSetup, parameter: Parameter, tried: Sequence[Value], recipes: dict[str, Recipe]
) -> Curve:
    """Through your own setting. Its recipes join ``recipes``."""
    current = setup.setting[parameter.name]
    values: list[Any] = list(tried if current in tried else sorted([*tried, current], key=_number))
    own = [setup.recipe({parameter.name: value}) for value in values]
    recipes |= {recipe.name: recipe for recipe in own}
    settings = [list(recipes).index(recipe.name) for recipe in own]
    return Curve(parameter, values, settings, current, parameter.default_for(setup.data.n_labels))


def _number(value: Any) -> float:
    return 0 if isinstance(value, str) else value


def _beside_baselines(setup: TuneSetup) -> tuple[Scored, list[str]]:
    """Your setting, BR and each label's usual answer; and a caution if that one does as well."""
    recipes = [
        setup.recipe(),
        Recipe("BR, the baseline", METHODS["br"], rule=setup.rule),
        Recipe("The usual answer", METHODS["majority"]),
    ]
    [own] = panel.score("setting", "This setting", "Score this setting", (setup, recipes))
    you, _, usual = own.placing(setup.metric).means
    return own, baseline_caution(setup.metric, you, usual) if own.finished[::2].all() else []


def _show_alone(setup: TuneSetup) -> None:
    own, cautions = _beside_baselines(setup)
    page.answer(f"{setup.method.title} has no setting to tune.", " ".join(cautions))
    panel.show_table("sweep", [own], [setup.metric.name])
    panel.offer("sweep", own)


def _show_curves(
    setup: TuneSetup, curves: Sequence[Curve], recipes: list[Recipe], fold: DeltaGenerator | None
) -> None:
    # Progress comes and goes below the picture, which so keeps its place.
    place, metric = st.container(), setup.metric
    own, cautions = _beside_baselines(setup)
    [found] = panel.score("sweep", "The sweep", "Run the sweep", (setup, recipes))
    placed, br = found.placing(metric), float(own.placing(metric).means[1])
    headline, detail = headlines.of_sweep(curves, placed, metric)
    if own.finished[0] and not found.finished.all():
        detail = f"Your own setting has {metric.title} {own.placing(metric).means[0]:.3f}. {detail}"
    for curve in curves:
        if found.finished.all() and BEST in placed.standings and placed.top in curve.settings:
            best = curve.values[curve.settings.index(placed.standings.index(BEST))]
            cautions += edge_caution(curve.parameter, best, curve.values, setup.data.n_labels)
    page.answer(headline, " ".join(cautions) or detail)
    if pd.isna(placed.means).all():
        return
    baseline = ("BR", br) if own.finished[1] and pd.notna(br) else None
    limits = steady_limits([*placed.means, br], st.session_state.get("_sweep-limits"))
    st.session_state["_sweep-limits"] = limits

    def picked(point: str) -> None:
        for number, curve in enumerate(curves):
            for at, value in enumerate(curve.values):
                if point == f"{number},{at}":
                    setup.move_sliders({curve.parameter.name: value})

    def picture(width: int) -> Markup:
        return sweep_drawing(width, curves, placed, limits, baseline)

    with place:
        elements.drawing(picture, key="sweep", alt=f"{headline} {detail}", on_pick=picked)
        reading = f"Mean {metric.heading} as one slider moves and the others stay. {_BASELINE}"
        panel.offer("sweep", found, picture(720), reading)
    if fold:
        with fold:
            panel.show_table("sweep", [found], [metric.name])


def _overlays(setup: TuneSetup, fold: DeltaGenerator | None) -> tuple[list[str], list[TuneSetup]]:
    """Further metrics, and the page's setup on each further data set and method."""
    offers = {
        "metrics": {name: metric.heading for name, metric in METRICS.items()},
        "with-data": {k: v for k, v in sources.choices().items() if k != state.current_source()},
        "with-methods": {k: v.title for k, v in METHODS.items() if v is not setup.method},
    }
    if fold:
        labels = ("Several metrics", "Other data sets", "Other methods")
        for column, label, key in zip(fold.columns(3), labels, offers, strict=True):
            with column:
                widgets.several(label, key, offers[key], [], help=explain("Overlay"))
    metrics, names, methods = (widgets.read_several(key, offers[key], []) for key in offers)
    datasets = [setup.data, *(sources.load(name, state.current_sample()) for name in names)]
    pairs = product(datasets, [setup.method, *(METHODS[name] for name in methods)])
    return metrics, [setup.on(*pair) for pair in pairs][1:]


def _show_overlays(
    setups: list[TuneSetup], parameter: Parameter, metrics: list[str], fold: DeltaGenerator | None
) -> None:
    """A plot for each metric, and in it a curve for each setup, along one parameter."""
    first, name, place = setups[0], parameter.name, st.container()
    tried = panel.chosen_values(first, parameter, fold)
    several = len({id(setup.data) for setup in setups}) > 1
    groups, points, notes = [], [], []
    for setup in setups:
        series, n_labels = (
            setup.method.title + f" on {setup.data.name}" * several,
            setup.data.n_labels,
        )
        own = next((p for p in setup.parameters if p.name == name), None)
        values = [value for value in tried if not own or value in own.values_for(n_labels)]
        if not values:
            notes.append(f"{series} is absent: it allows no {parameter.short} in this range.")
            continue
        if len(values) < len(tried):
            notes.append(f"{series} is cut short: it allows only some of these values.")
        recipes = [setup.recipe({name: value}) for value in values] if own else [setup.recipe()]
        groups.append((setup, recipes))
        # A method that lacks the parameter is a level line, from one fit.
        methods = [recipe.name for recipe in recipes] * (1 if own else len(values))
        columns = {"series": series, "method": methods, name: values}
        points.append(pd.DataFrame(columns | {"default": own and own.default_for(n_labels)}))
    found = panel.score("sweep", "The sweep", "Run the sweep", *groups)
    summary = pd.concat(
        at.merge(each.summary(metrics).drop(columns=name, errors="ignore"), on="method")
        for at, each in zip(points, found, strict=True)
    ).dropna(subset="mean")
    curve = Curve(parameter, tried, range(len(tried)), None, tried[0])
    metric = METRICS[metrics[0]]
    page.answer(
        *headlines.of_curve(points[0]["series"][0], curve, found[0].placing(metric), metric)
    )
    if summary.empty:
        return
    caption = " ".join(dict.fromkeys([*notes, *(each.context.brief for each in found)]))

    def clicked(point: dict[str, Any]) -> None:
        for value in tried:
            if point["x"] in (value, str(value)):
                first.move_sliders({name: value})

    figure = sensitivity_figure(summary, parameter, metrics, first.setting[name])
    with place:
        captioned = with_caption(go.Figure(figure), caption, 56)
        elements.chart(captioned, READING, key="sweep", data=summary, on_click=clicked)
        elements.notes(notes)
    elements.export_csv(
        "Every split's values", lambda: pd.concat(e.per_split() for e in found), "sweep-per-split"
    )
    if fold:
        with fold:
            panel.show_table("sweep", found, metrics)
