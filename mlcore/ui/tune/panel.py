"""The controls beside every view, and the scoring of settings that all views share."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

import pandas as pd
import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from mlcore.api.plans import Forecast, Recipe, Trial, digest
from mlcore.data.dataset import Dataset
from mlcore.evaluation.metrics import METRICS, Metric
from mlcore.evaluation.splits import Protocol
from mlcore.experiments.experiment import DataEntry, Experiment
from mlcore.experiments.preparation import make_trials
from mlcore.experiments.results import Results, results_of
from mlcore.experiments.sweeps import sweep_values
from mlcore.methods.registry import METHODS, Method, Parameter, Setting, Value
from mlcore.plots.markup import Markup, join, sheet, tag
from mlcore.plots.picture import Picture
from mlcore.reports.exhibits import PRINT_WIDTH
from mlcore.ui.compare.exhibits import export_picture
from mlcore.ui.shell import (
    background,
    controls,
    elements,
    results,
    sources,
    state,
    widgets,
)
from mlcore.ui.shell.glossary import explain
from mlcore.ui.shell.server import visitor

_MAIN_METRIC = "micro_f1"
# The session keeps this many finished sweeps, so that a slider need not wait for the store.
_KEPT, _MOST_KEPT = "scored", 16
_STRIP_STYLE = """
.metric-strip {display: grid; gap: .35rem .5rem; margin: 0; padding: 0 !important;
  line-height: 1.25; grid-template-columns: repeat(auto-fill, minmax(max(9rem, 15%), 1fr))}
.metric-strip dt {font-size: 15px; font-weight: 400}
.metric-strip dd {margin: 0; font-size: 1.15rem; font-weight: 600}
.metric-strip small {font-weight: 400}"""


@dataclass(frozen=True)
class TuneSetup:
    """What the page's controls stand at."""

    data: Dataset
    method: Method
    setting: Setting
    rule: str
    protocol: Protocol
    seed: int
    metric: Metric

    @property
    def parameters(self) -> Sequence[Parameter]:
        """Those that have an effect with the chosen base learner."""
        return self.method.parameters_for(self.setting)

    @property
    def main_parameters(self) -> Sequence[Parameter]:
        """Of a method that has none, its base learner's."""
        others = [p for p in self.parameters if p.learners]
        return [p for p in self.parameters if p.main] or others[:3]

    def entry(self, changes: Setting | None = None) -> Recipe:
        """The sliders' setting with these changes. Equal settings give equal entries."""
        setting = self.method.in_effect({**self.setting, **(changes or {})})
        defaults = self.method.defaults(self.data.n_labels)
        changed = {name: value for name, value in setting.items() if value != defaults.get(name)}
        return Recipe(self.method.name, settings=changed)

    def experiment(self, entries: Sequence[Recipe]) -> Experiment:
        distinct = list({entry.column: entry for entry in entries}.values())
        data = [DataEntry(self.data.name)]
        return Experiment(data, distinct, self.protocol, self.seed, self.rule)


def current_setup() -> TuneSetup:
    method = state.current_method()
    return TuneSetup(
        state.current_data(),
        method,
        state.current_setting(method),
        state.current_rule(),
        state.current_protocol(),
        state.current_seed(),
        METRICS[widgets.read_choice("metric", list(METRICS), _MAIN_METRIC)],
    )


def setup_controls(setup: TuneSetup) -> None:
    method, front = setup.method, [p.name for p in setup.main_parameters]
    titles = {name: each.title for name, each in METHODS.items()}
    widgets.select("Method", "method", titles, state.DEFAULT_METHOD, help=method.summary)
    controls.parameter_controls(method, [*front, "learner"])
    controls.text_control([setup.data])
    with st.container(horizontal=True, gap="xsmall"):
        defaults = dict.fromkeys(setup.setting)
        st.button("Defaults", on_click=state.move_sliders, args=(method, defaults))
        more = st.popover("More settings", key="more-settings", on_change="rerun")
    with more:
        controls.paper_control(method)
        controls.rule_control()
        others = [p.name for p in setup.parameters if p.name not in (*front, "learner")]
        controls.parameter_controls(method, others if more.open else [])


def toolbar(setup: TuneSetup) -> DeltaGenerator:
    """The row above a figure, to which its view adds."""
    bar = st.container(horizontal=True, vertical_alignment="center", gap="xsmall")
    headings = {name: metric.heading for name, metric in METRICS.items()}
    with bar:
        widgets.select("Main metric", "metric", headings, _MAIN_METRIC, **controls.BARE)
        controls.protocol_control()
    return bar


def chosen_values(
    setup: TuneSetup, parameter: Parameter, fold: DeltaGenerator | None, most: int | None = None
) -> tuple[Value, ...]:
    """The values to try; unless a range is set in the ``fold``, the first ``most`` of the usual."""
    n_labels, key = setup.data.n_labels, f"range-{parameter.name}"
    offered, usual = parameter.values_for(n_labels), parameter.sweep_for(n_labels)[:most]
    if isinstance(usual[0], str | bool):
        return usual
    if fold:
        with fold:
            label, hint = f"Range of {parameter.short}", explain("Sweep range")
            widgets.span(label, key, offered, (usual[0], usual[-1]), help=hint)
    ends = sorted(widgets.read_several(key, offered, []), key=offered.index)
    return sweep_values(parameter, n_labels, ends[0], ends[-1]) if ends else usual


def score(setup: TuneSetup, entries: Sequence[Recipe], title: str, button: str) -> Results:
    """Your setting and the entries, as far as they have come. It shows progress, or asks."""
    experiment = setup.experiment([setup.entry(), *entries])
    key, kept = digest([setup.data.fingerprint, experiment]), sources.held().setdefault(_KEPT, {})
    trials = [] if key in kept else make_trials(experiment, [setup.data])
    # Also with no trials, to hold its place on the page and stop earlier work.
    outcomes = results.outcomes("sweep", title, trials, button=button)
    if key in kept:
        return kept[key]
    own = [trial for trial in trials if trial.tags["method"] == setup.entry().column]
    # While the whole waits for a click, your own setting is scored alone.
    if len(outcomes) < len(trials) and is_quick(own) and not is_quick(trials):
        outcomes = [outcome for outcome in outcomes if outcome.trial not in own]
        outcomes += results.outcomes("setting", "Your setting", own)
    found = results_of(experiment, [setup.data], outcomes, store=state.result_store())
    if sum(outcome.error is None for outcome in outcomes) == len(trials):
        sources.held()[_KEPT] = dict([*kept.items(), (key, found)][-_MOST_KEPT:])
    return found


def is_quick(trials: Sequence[Trial]) -> bool:
    """Whether they would start without a click, even if none were stored."""
    seconds = Forecast(unit for trial in trials for unit in trial.units).seconds()
    return background.is_quick(seconds, any(trial.tags["split"] for trial in trials))


def show_figure(
    key: str,
    draw: Callable[[int], Markup],
    reading: str,
    *,
    alt: str,
    table: Callable[[], pd.DataFrame],
    protocol: Callable[[], str],
    moves: Mapping[str, Setting],
) -> None:
    """A view's figure and its files, whose caption is the ``reading`` and the ``protocol``.

    ``moves`` has the setting that a click on each mark moves the sliders to.
    """
    method = state.current_method()

    def picked(mark: str) -> None:
        state.move_sliders(method, moves.get(mark, {}))

    def caption() -> str:
        return f"{reading} {protocol()}"

    words = elements.literal(f"{reading} {sources.origin_note()}".strip())
    elements.drawing(draw, words, key=key, alt=alt, on_pick=picked)
    export_picture(
        key.capitalize(),
        key,
        lambda: Picture(draw(PRINT_WIDTH), table(), caption()),
        lambda: table().assign(notes=caption()),
    )


def show_numbers(
    setup: TuneSetup, found: Results, table: Callable[[], pd.DataFrame], fold: DeltaGenerator | None
) -> None:
    """What may change the numbers' meaning; and under Details, all of them."""
    # That a test file is pooled stands at the top of every page.
    is_on_test_file = setup.protocol.uses_test_file(setup.data)
    elements.notes([*found.notes["leaks"], *(found.notes["pooled"] if is_on_test_file else ())])
    elements.export_csv(
        "Every split's values", lambda: found.values.assign(notes=found.context.whole), "per-split"
    )
    if not fold:
        return
    own = found.values[found.values["method"] == setup.entry().column]
    figures = own.groupby("metric", sort=False)["value"].agg(["mean", "std"])
    cells = [
        tag(
            "div",
            tag("dt", METRICS[name].heading),
            tag(
                "dd",
                f"{mean:.3f}",
                None if pd.isna(deviation) else tag("small", f" ± {deviation:.3f}"),
                data_metric=name,
            ),
            title=METRICS[name].help,
        )
        for name, mean, deviation in figures.itertuples()
    ]
    numbers = dict.fromkeys(["mean", "sd"], st.column_config.NumberColumn(format="%.3f"))
    with fold:
        if own["split"].nunique() == setup.protocol.n_splits:
            st.caption("Your setting, by every metric: the mean ± the deviation over the splits.")
            st.html(join(sheet(_STRIP_STYLE), tag("dl", cells, class_="metric-strip")))
        elements.table(table(), key="points", alt="Each setting's mean", column_config=numbers)
        st.caption(elements.literal(found.context.brief))


def offer_to_clear() -> None:
    count, size = state.result_store().usage()
    with st.container(horizontal=True, vertical_alignment="center"):
        st.caption(
            f"Every finished fit is stored. Yours take {size / 1e6:.1f} MB.", width="content"
        )
        st.button("Clear my results", on_click=_clear, disabled=not count, type="tertiary")


def _clear() -> None:
    background.BOARD.drop(visitor())
    sources.held().pop(_KEPT, None)
    state.result_store().clear()
