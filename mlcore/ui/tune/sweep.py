"""The Sweep view: one metric along the method's main parameters."""

import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from mlcore.api.plans import Recipe, ResultStore, digest, run_trials
from mlcore.evaluation.differences import BEST, UNFINISHED
from mlcore.experiments.preparation import make_trials
from mlcore.experiments.results import Results
from mlcore.experiments.sweeps import (
    baseline_caution,
    edge_caution,
    placed_together,
    points,
    score_alike,
)
from mlcore.methods.registry import Value
from mlcore.parallel import limited_threads, stop_if_cancelled
from mlcore.plots.sweep import Curve, steady_limits, sweep_drawing
from mlcore.ui.shell import background, controls, elements, page, sources, state, widgets
from mlcore.ui.tune import headlines, panel
from mlcore.ui.tune.panel import TuneSetup

_ALL = "all"
# Side by side, only so many values are tried: larger labelsets cost more than all else together.
_FIRST_VALUES = {"labelset_size": 4}
_BR = Recipe("br")
_USUAL_ANSWER = Recipe("majority", name="The usual answer", threshold_rule="fixed")
_IDLE_SECONDS = 60

# The values of each curve, by its parameter's name.
Values = Mapping[str, Sequence[Value]]


def show(setup: TuneSetup, fold: DeltaGenerator | None) -> None:
    swept = _swept_values(setup, fold)
    lines = {name: [setup.entry({name: value}) for value in swept[name]] for name in swept}
    entries = [entry for line in lines.values() for entry in line]
    # Progress comes and goes below the picture, which so keeps its place.
    place, metric = st.container(), setup.metric
    found = panel.score(setup, [*entries, _BR, _USUAL_ANSWER], "The sweep", "Run the sweep")
    # Each curve is placed by itself, as ``mlcore.sweep`` places it.
    curves = [_curve(setup, found, name, swept[name], lines[name]) for name in swept]
    beside = [setup.entry(), _USUAL_ANSWER]
    own = placed_together(found, beside, metric)

    def table() -> pd.DataFrame:
        parts = [
            points(found, lines[name], curve.placed).assign(parameter=name, **{name: swept[name]})
            for name, curve in zip(swept, curves, strict=True)
        ]
        return pd.concat(parts or [points(found, beside, own)], ignore_index=True)

    if any(UNFINISHED in placed.standings for placed in [own, *(c.placed for c in curves)]):
        answer = headlines.unfinished(setup, found)
    else:
        idle = [
            headlines.no_effect(setup, curve.parameter)
            for curve in curves
            if len(curve.values) > 1 and score_alike(curve.placed, curve.settings)
        ]
        answer = headlines.of_sweep(curves, idle, own.means[0], metric)
        elements.notes(baseline_caution(own, 0, 1))
        background.when_idle(partial(_prepare_moves, setup, swept, state.result_store()))
    if curves and not found.values.empty:
        with place:
            _show_curves(setup, found, curves, table, " ".join(answer))
        page.try_this("Click another point, and watch the other curves follow.")
    elif not curves:
        st.caption(sources.origin_note())
    panel.show_numbers(setup, found, table, fold)
    page.answer(*answer)


def _swept_values(setup: TuneSetup, fold: DeltaGenerator | None) -> Values:
    """Every curve goes through your own setting."""
    names = {p.name: p.label for p in setup.parameters}
    with panel.toolbar(setup):
        offered = {_ALL: "Main parameters", **names}
        chosen = widgets.select("Sweep", "sweep", offered, **controls.BARE) if names else _ALL
    swept = {}
    for parameter in setup.main_parameters if chosen == _ALL else [setup.method.parameter(chosen)]:
        most = _FIRST_VALUES.get(parameter.name) if chosen == _ALL else None
        values: list[Any] = list(panel.chosen_values(setup, parameter, fold, most))
        current: Any = setup.setting[parameter.name]
        swept[parameter.name] = values if current in values else sorted([*values, current])
    return swept


def _curve(
    setup: TuneSetup, found: Results, name: str, values: Sequence[Value], line: list[Recipe]
) -> Curve:
    """Until it is finished, it also has the scores that it had before the last move."""
    parameter, placed = setup.method.parameter(name), placed_together(found, line, setup.metric)
    default = parameter.default_for(setup.data.n_labels)
    curve = Curve(parameter, values, placed, range(len(values)), setup.setting[name], default)
    key = digest([setup.data.fingerprint, setup.method.name, setup.metric.name, name])
    finished = st.session_state.setdefault("_finished-curves", {})
    if UNFINISHED in placed.standings:
        return curve._replace(before=finished.get(key, {}))
    finished[key] = dict(zip(values, placed.means, strict=True))
    return curve


def _show_curves(
    setup: TuneSetup,
    found: Results,
    curves: Sequence[Curve],
    table: Callable[[], pd.DataFrame],
    alt: str,
) -> None:
    br = float(placed_together(found, [_BR], setup.metric).means[0])
    scores = [br, *(score for curve in curves for score in [*curve.means, *curve.before.values()])]
    if np.isnan(scores).all():
        return
    limits = steady_limits(scores, st.session_state.get("_sweep-limits"))
    st.session_state["_sweep-limits"] = limits
    baseline = None if np.isnan(br) else ("BR", br)
    draw = partial(sweep_drawing, curves=curves, limits=limits, baseline=baseline)
    moves = {
        f"{number},{at}": {curve.parameter.name: value}
        for number, curve in enumerate(curves)
        for at, value in enumerate(curve.values)
    }
    sentences = [
        f"Each curve shows the mean {setup.metric.title} as one slider moves.",
        "BR is the baseline: one linear model for each label.",
    ]
    for curve in curves:
        if BEST in curve.placed.standings:
            best = curve.values[curve.placed.standings.index(BEST)]
            sentences += edge_caution(curve.parameter, best, curve.values, setup.data.n_labels)
    panel.show_figure(
        "sweep",
        draw,
        " ".join(sentences),
        alt=alt,
        table=table,
        protocol=lambda: found.context.whole,
        moves=moves,
    )


def _prepare_moves(setup: TuneSetup, swept: Values, store: ResultStore) -> Iterator[None]:
    """Score the curves that a move to another point would need, the nearest points first."""
    deadline = time.monotonic() + _IDLE_SECONDS
    moves = [
        (abs(at - values.index(setup.setting[name])), name, at)
        for name, values in swept.items()
        for at in range(len(values))
    ]
    for _, moved, at in sorted(moves):
        entries = [
            setup.entry({moved: swept[moved][at], name: value})
            for name in swept
            if name != moved
            for value in swept[name]
        ]
        trials = make_trials(setup.experiment(entries), [setup.data])
        if time.monotonic() > deadline or not panel.is_quick(trials):
            return
        with limited_threads(1):
            list(run_trials(trials, store))
        stop_if_cancelled()
        yield
