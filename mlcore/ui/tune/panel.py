"""The controls beside every view, and the metrics at their setting."""

import html
from dataclasses import dataclass

import numpy as np
import pandas as pd
import streamlit as st

from mlcore.data.dataset import Dataset
from mlcore.engine.recipe import Recipe, plan, results_table
from mlcore.evaluation.metrics import METRICS, Metric
from mlcore.evaluation.splits import Protocol
from mlcore.experiments.cautions import baseline_caution
from mlcore.experiments.sweeps import summarise
from mlcore.methods.registry import get_method
from mlcore.ui.shell import address, controls, pins, results, state, widgets
from mlcore.ui.shell.background import BOARD
from mlcore.ui.shell.elements import literal, notes
from mlcore.ui.shell.glossary import explain
from mlcore.ui.shell.server import visitor

# Where the session keeps the last heatmap that was filled.
FULL_HEATMAP = "_full-heatmap"

_STRIP_STYLE = """<style>
.metric-strip {display: grid; gap: .35rem .5rem; margin: 0 0 .4rem; line-height: 1.25;
  padding: 0 !important;
  grid-template-columns: repeat(auto-fill, minmax(max(6.6rem, 15%), 1fr))}
.metric-strip dt {font-size: .8rem; font-weight: 400; white-space: nowrap}
.metric-strip dd {margin: 0; font-size: 1.15rem; font-weight: 600; white-space: nowrap}
.metric-strip small {font-size: .8rem; font-weight: 400}
</style>"""


@dataclass(frozen=True)
class TuneSetup:
    """What the page's controls stand at."""

    data: Dataset
    recipe: Recipe
    protocol: Protocol
    seed: int
    metric: Metric


def setup_controls() -> TuneSetup:
    data, method = state.current_data(), controls.method_control()
    setting = controls.setting_controls(method, across=1)
    headings = {name: metric.heading for name, metric in METRICS.items()}
    metric = widgets.select(
        "Main metric", "metric", headings, "micro_f1", help=explain("Main metric")
    )
    rule = controls.rule_control()
    protocol = controls.protocol_control(data.n_train is not None)
    with st.container(horizontal=True):
        st.button(
            "Pin",
            icon=":material/push_pin:",
            help=explain("Pin"),
            disabled=pins.is_full(),
            on_click=pins.pin,
            args=(method, setting, rule, data.n_labels),
        )
        defaults = state.setting_address(method, dict.fromkeys(setting))
        st.button("Defaults", on_click=address.write, args=(defaults,))
    _stored_results()
    recipe = Recipe(method.title, method, setting, rule)
    return TuneSetup(data, recipe, protocol, state.current_seed(), METRICS[metric])


def show_metrics(setup: TuneSetup) -> None:
    """All twelve metrics at the current setting, as mean ± deviation over the splits."""
    baseline = Recipe("baseline", get_method("majority"))
    trials = plan([setup.data], [setup.recipe, baseline], setup.protocol, setup.seed)
    strip = st.empty()
    outcomes = results.outcomes("setting", "This setting", trials, button="Score this setting")
    measured = [each for each in outcomes if each.metrics] if len(outcomes) == len(trials) else []
    summary = summarise(results_table(measured), ["method"])
    own, usual = (
        {
            row.metric: (row.mean, row.sd)
            for row in summary.itertuples()
            if row.method == recipe.name
        }
        for recipe in (setup.recipe, baseline)
    )
    cells = "".join(
        _cell(metric, *own.get(name, (np.nan, np.nan))) for name, metric in METRICS.items()
    )
    # Apart, as a style sheet that came anew with every setting would restyle the page.
    st.html(_STRIP_STYLE)
    strip.html(f'<dl class="metric-strip">{cells}</dl>')
    with st.container(gap=None):
        first = [outcome for outcome in outcomes if outcome.trial is trials[0]]
        notes(f"First split: {note}" for outcome in first for note in outcome.notes)
    name = setup.metric.name
    show_cautions(
        baseline_caution(setup.metric, own[name][0], usual[name][0]) if own and usual else []
    )


def show_cautions(cautions: list[str]) -> None:
    place = st.empty()
    if cautions:
        place.warning("\n\n".join(map(literal, cautions)), icon=":material/warning:")


def cell_text(mean: float, deviation: float) -> str:
    return f"{mean:.3f}" if pd.isna(deviation) else f"{mean:.3f} ± {deviation:.3f}"


def _cell(metric: Metric, mean: float, deviation: float) -> str:
    value = "–" if np.isnan(mean) else f"{mean:.3f}"
    spread = "" if np.isnan(deviation) else f" <small>± {deviation:.3f}</small>"
    return (
        f'<div title="{html.escape(metric.help)}"><dt>{metric.heading}</dt>'
        f'<dd data-metric="{metric.name}">{value}{spread}</dd></div>'
    )


def _stored_results() -> None:
    box = st.popover("Stored results", key="stored-results", on_change="rerun", type="tertiary")
    if box.open:
        count, size = state.result_store().usage()
        box.markdown(
            "Every finished fit is stored, so going back to a setting costs nothing. "
            f"You have stored {count:,} results, in {size / 1e6:.1f} MB."
        )
        box.button("Clear my results", on_click=_clear, disabled=not count)


def _clear() -> None:
    BOARD.drop(visitor())
    st.session_state.pop(FULL_HEATMAP, None)
    state.result_store().clear()
