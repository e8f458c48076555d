"""The Sweep view: sensitivity plots over one parameter."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import streamlit as st

from mlcore.data.dataset import Dataset
from mlcore.engine.recipe import Recipe, plan, results_table
from mlcore.engine.units import Trial, TrialResult, digest
from mlcore.evaluation.metrics import METRICS
from mlcore.experiments.sweeps import best_position, summarise_outcomes
from mlcore.methods.registry import METHODS, Parameter, Value
from mlcore.plots.sensitivity import Limits, ring_css, sensitivity_figure, steady_limits
from mlcore.plots.style import Sketch
from mlcore.ui.shell import address, results, sources, state, widgets
from mlcore.ui.shell.elements import chart, download_csv, plain_table
from mlcore.ui.shell.glossary import explain
from mlcore.ui.tune.panel import TuneSetup, cell_text, show_cautions
from mlcore.ui.tune.ranges import grid_cautions, move_sliders, range_control

# Those that each paper reports.
_SET_METRICS = (
    "subset_accuracy",
    "example_accuracy",
    "example_recall",
    "example_f1",
    "micro_f1",
    "macro_f1",
)
_RANKING_METRICS = ("hamming_loss", "ranking_loss", "one_error", "average_precision", "micro_f1")


class _Findings(NamedTuple):
    """What the swept slider leaves alone. ``drawn`` are the values of the first curve."""

    summary: pd.DataFrame
    cells: pd.DataFrame
    drawn: list[Value]
    cautions: list[str]


def show(setup: TuneSetup) -> None:
    method, n_labels = setup.recipe.method, setup.data.n_labels
    choice, extent, more = st.columns([3, 4, 2], vertical_alignment="center")
    with choice:
        labels = {parameter.name: parameter.label for parameter in method.parameters}
        parameter = method.parameter(
            widgets.select("Sweep", "sweep", labels, help=explain("Sweep"))
        )
    with extent:
        values = range_control(setup, parameter)
    with more:
        metrics, datasets, others = _extras(setup)

    trials = [
        trial
        for data in datasets
        for recipe in [setup.recipe, *others]
        for trial in _curve(setup, data, recipe, parameter, values, len(datasets) > 1)
    ]
    outcomes = results.outcomes(
        "sweep", f"The sweep of {parameter.short}", trials, button="Run the sweep"
    )
    measured = [outcome for outcome in outcomes if outcome.metrics]
    if not measured:
        return
    default = parameter.default_for(n_labels)
    inputs = [[outcome.trial.key, outcome.trial.tags] for outcome in measured]
    complete = len(outcomes) == len(trials)
    key = digest([inputs, method.name, parameter.name, values, metrics, setup.metric.name])
    series = trials[0].tags["series"]
    findings = _findings(key, setup, measured, parameter, values, metrics, series)
    summary = findings.summary
    limits = steady_limits(summary, metrics, st.session_state.get("_sweep-limits", {}))
    st.session_state["_sweep-limits"] = limits
    by_text = {str(value): value for value in values}

    def clicked(point: dict[str, Any]) -> None:
        value = point["x"] if point["x"] in values else by_text.get(point["x"])
        move_sliders(setup, {parameter.name: value})

    ring = ring_css(".st-key-chart-sweep", findings.drawn, setup.recipe.setting[parameter.name])
    st.html(f"<style>{ring}</style>")
    chart(
        _figure(digest([key, limits]), summary, parameter, metrics, default, limits),
        f"Each plot is one metric's mean over {setup.protocol.describe()}, with a band of one "
        "deviation: the star is the best value, the dotted line the paper's default and the ring "
        "your slider, which a click moves.",
        key="sweep",
        data=summary,
        on_click=clicked,
    )
    show_cautions(findings.cautions if complete else [])
    plain_table(findings.cells, key="sweep", alt="The sweep's means and deviations")
    per_split = partial(results_table, measured)
    download_csv("Every split's values", per_split, "sweep-per-split", type="tertiary")


@st.cache_resource(max_entries=64, show_spinner=False)
def _findings(
    key: str,
    _bench: TuneSetup,
    _outcomes: list[TrialResult],
    _parameter: Parameter,
    _values: Sequence[Value],
    _metrics: list[str],
    _series: str,
) -> _Findings:
    summary = summarise_outcomes(_outcomes, ["series", _parameter.name])
    own = summary[summary["series"].to_numpy() == _series]
    return _Findings(
        summary,
        _table(summary, _parameter, _metrics, _parameter.default_for(_bench.data.n_labels)),
        own[_parameter.name].tolist(),
        grid_cautions(_bench, own, {_parameter: _values}),
    )


@st.cache_resource(max_entries=64, show_spinner=False)
def _figure(
    key: str,
    _summary: pd.DataFrame,
    _parameter: Parameter,
    _metrics: list[str],
    _default: Value,
    _limits: Limits,
) -> Sketch:
    return sensitivity_figure(_summary, _parameter, _metrics, default=_default, limits=_limits)


def _extras(setup: TuneSetup) -> tuple[list[str], list[Dataset], list[Recipe]]:
    method = setup.recipe.method
    headings = {name: metric.heading for name, metric in METRICS.items()}
    usual = _SET_METRICS if method.name in ("lc-rakel", "rakel") else _RANKING_METRICS
    listed = {
        name: text for name, text in sources.choices().items() if name != state.current_source()
    }
    titles = {name: other.title for name, other in METHODS.items() if other is not method}
    box = st.popover(
        "Add more", width="stretch", help=explain("Overlay"), key="add-more", on_change="rerun"
    )
    if box.open:
        with box:
            widgets.several("Metrics", "metrics", headings, usual, help=explain("Metric"))
            widgets.several("Other data sets", "with-data", listed, [], help=explain("Overlay"))
            widgets.several("Other methods", "with-methods", titles, [], help=explain("Overlay"))
    metrics = widgets.read_several("metrics", headings, usual)
    names = widgets.read_several("with-data", listed, [])
    others = widgets.read_several("with-methods", titles, [])
    return (
        metrics or [setup.metric.name],
        [setup.data, *(sources.load(name, state.current_sample()) for name in names)],
        [Recipe(titles[name], METHODS[name], rule=setup.recipe.rule) for name in others],
    )


def _curve(
    setup: TuneSetup,
    data: Dataset,
    recipe: Recipe,
    parameter: Parameter,
    values: Sequence[Value],
    name_data: bool,
) -> list[Trial]:
    """One curve's trials. A method that lacks the parameter gives a level line, from one fit."""
    recipe = replace(recipe, setting=state.current_setting(recipe.method, data.n_labels))
    series = f"{recipe.name} on {data.name}" if name_data else recipe.name
    if parameter.name in recipe.setting:
        offered = recipe.method.parameter(parameter.name).values_for(data.n_labels)
        grid = {parameter.name: [value for value in values if value in offered]}
        trials = plan([data], [recipe], setup.protocol, setup.seed, grid)
    else:
        trials = [
            replace(trial, tags={**trial.tags, parameter.name: value})
            for trial in plan([data], [recipe], setup.protocol, setup.seed)
            for value in values
        ]
    return [replace(trial, tags={"series": series, **trial.tags}) for trial in trials]


def _table(
    summary: pd.DataFrame, parameter: Parameter, metrics: Sequence[str], default: Value
) -> pd.DataFrame:
    """A row for each value and a column for each metric, with a star on each curve's best."""
    rows: dict[tuple, dict[str, str]] = {}
    names, measures, *columns = (
        summary[name].to_numpy() for name in ("series", "metric", parameter.name, "mean", "sd")
    )
    several = len(set(names)) > 1
    for series, metric in dict.fromkeys(zip(names, measures, strict=True)):
        if metric not in metrics:
            continue
        curve = np.flatnonzero((names == series) & (measures == metric))
        values, means, deviations = (column[curve] for column in columns)
        best = best_position(means, metric, values == default)
        for at, (value, deviation) in enumerate(zip(values.tolist(), deviations, strict=True)):
            shown = address.as_text(value) + " (default)" * (value == default)
            row = rows.setdefault((series, value), {"Curve": series} if several else {})
            row[parameter.short] = shown
            row[METRICS[metric].heading] = cell_text(means[at], deviation) + " ★" * (at == best)
    return pd.DataFrame(list(rows.values()))
