"""The Sweep view: sensitivity plots over one parameter."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import product
from typing import Any

import numpy as np
import pandas as pd
import streamlit as st

from mlcore.data.dataset import Dataset
from mlcore.engine.recipe import Recipe, results_table
from mlcore.evaluation.metrics import METRICS
from mlcore.experiments.sweeps import best_position, plan_curve, summarise
from mlcore.methods.registry import METHODS, Parameter, Value
from mlcore.plots.sensitivity import sensitivity_figure, steady_limits
from mlcore.ui.shell import address, results, sources, state, widgets
from mlcore.ui.shell.elements import chart, download_csv, table, worded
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

    trials = []
    for data, recipe in product(datasets, [setup.recipe, *others]):
        recipe = replace(recipe, setting=state.current_setting(recipe.method, data.n_labels))
        series = f"{recipe.name} on {data.name}" if len(datasets) > 1 else recipe.name
        curve = plan_curve(data, recipe, setup.protocol, setup.seed, parameter.name, values)
        trials += [replace(trial, tags={"series": series, **trial.tags}) for trial in curve]
    outcomes = results.outcomes(
        "sweep", f"The sweep of {parameter.short}", trials, button="Run the sweep"
    )
    measured = [outcome for outcome in outcomes if outcome.metrics]
    if not measured:
        return
    default = parameter.default_for(n_labels)
    per_split = results_table(measured)
    summary = summarise(per_split, ["series", parameter.name])
    limits = steady_limits(summary, metrics, st.session_state.get("_sweep-limits", {}))
    st.session_state["_sweep-limits"] = limits
    by_text = {str(value): value for value in values}

    def clicked(point: dict[str, Any]) -> None:
        value = point["x"] if point["x"] in values else by_text.get(point["x"])
        move_sliders(setup, {parameter.name: value})

    current = setup.recipe.setting[parameter.name]
    chart(
        sensitivity_figure(
            summary, parameter, metrics, default=default, limits=limits, current=current
        ),
        f"Each plot is one metric's mean over {setup.protocol.describe()}, with a band of one "
        "deviation: the star is the best value, the dotted line the paper's default and the ring "
        "your slider, which a click moves.",
        key="sweep",
        data=summary,
        on_click=clicked,
    )
    own = summary[summary["series"] == trials[0].tags["series"]]
    complete = len(outcomes) == len(trials)
    show_cautions(grid_cautions(setup, own, {parameter: values}) if complete else [])
    cells = _table(summary, parameter, metrics, default)
    # Left to itself, the column would fit only the bare numbers.
    wide = {parameter.short: st.column_config.Column(width=110, pinned=True)}
    table(cells, key="sweep", alt="The sweep's means and deviations", column_config=wide)
    download_csv("Every split's values", per_split, "sweep-per-split", type="tertiary")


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


def _table(
    summary: pd.DataFrame, parameter: Parameter, metrics: Sequence[str], default: Value
) -> Any:
    """A row for each value and a column for each metric, with a star on each curve's best."""
    numbers: dict[tuple, dict[str, Any]] = {}
    texts: dict[tuple, dict[str, str]] = {}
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
        heading = METRICS[metric].heading
        for at, value in enumerate(values.tolist()):
            shown = address.as_text(value) + " (default)" * (value == default)
            row = numbers.setdefault((series, value), {"Curve": series} if several else {})
            row |= {parameter.short: shown if isinstance(value, bool | str) else value}
            row[heading] = means[at]
            words = texts.setdefault((series, value), {parameter.short: shown})
            words[heading] = cell_text(means[at], deviations[at]) + " ★" * (at == best)
    return worded(pd.DataFrame(list(numbers.values())), pd.DataFrame(list(texts.values())))
