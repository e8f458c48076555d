"""The controls beside every view, and the scoring of settings that all views share."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from mlcore.data.dataset import Dataset
from mlcore.engine.recipe import Recipe, plan
from mlcore.engine.units import digest
from mlcore.engine.versions import library_versions
from mlcore.evaluation.context import Context
from mlcore.evaluation.leaks import leak_notes
from mlcore.evaluation.metrics import METRICS, Metric
from mlcore.evaluation.splits import Protocol
from mlcore.evaluation.thresholds import RULES
from mlcore.experiments.results import pooled
from mlcore.experiments.sweeps import Scored, scored, sweep_values
from mlcore.methods.registry import Method, Parameter, Setting, Value
from mlcore.plots.caption import drawn_with_caption
from mlcore.plots.markup import Markup, join, sheet, svg_file, tag
from mlcore.ui.shell import address, controls, elements, pins, results, state, widgets
from mlcore.ui.shell.background import BOARD
from mlcore.ui.shell.glossary import explain
from mlcore.ui.shell.server import visitor

_MAIN_METRIC = "micro_f1"
# The session keeps this many finished sweeps, so that a slider need not wait for the store.
_KEPT, _MOST_KEPT = "_scored", 16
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

    def recipe(self, changes: Setting | None = None) -> Recipe:
        setting = self.method.in_effect({**self.setting, **(changes or {})})
        name = self.method.describe(setting, self.data.n_labels)
        return Recipe(name, self.method, setting, self.rule)

    def on(self, data: Dataset, method: Method) -> "TuneSetup":
        setting, protocol = state.current_setting(method, data.n_labels), state.protocol_for([data])
        return replace(self, data=data, method=method, setting=setting, protocol=protocol)

    def move_sliders(self, setting: Setting) -> None:
        address.write(state.setting_address(self.method, setting))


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
    method, front = controls.method_control(), [p.name for p in setup.main_parameters]
    controls.parameter_controls(method, front, across=1)
    controls.learner_control(method)
    with st.container(horizontal=True, gap="xsmall"):
        pin = (method, setup.recipe().setting, setup.rule, setup.data.n_labels)
        st.button("Pin", help=explain("Pin"), disabled=pins.is_full(), on_click=pins.pin, args=pin)
        st.button("Defaults", on_click=setup.move_sliders, args=(dict.fromkeys(setup.setting),))
        with (more := st.popover("More settings", key="more-settings", on_change="rerun")):
            controls.paper_control(method)
            controls.rule_control()
            others = [p.name for p in setup.parameters if p.name not in (*front, "learner")]
            controls.parameter_controls(method, others if more.open else [], across=1)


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


def score(
    slot: str, title: str, button: str, *groups: tuple[TuneSetup, Sequence[Recipe]]
) -> list[Scored]:
    """Each group's recipes as far as they have come. It shows progress, or asks, by itself."""
    key = digest(
        [
            [setup.data.fingerprint, setup.data.name, setup.protocol, setup.seed]
            + [(each.name, each.method.name, each.setting, each.rule) for each in recipes]
            for setup, recipes in groups
        ]
    )
    kept = st.session_state.setdefault(_KEPT, {})
    plans = [] if key in kept else [plan([s.data], each, s.protocol, s.seed) for s, each in groups]
    # Also with no trials, to hold its place on the page and stop earlier work.
    trials = [trial for trials in plans for trial in trials]
    outcomes = results.outcomes(slot, title, trials, button=button)
    if key in kept:
        return kept[key]
    by_trial = {id(outcome.trial): outcome for outcome in outcomes}
    found = [
        scored(
            recipes,
            setup.protocol,
            [by_trial[id(trial)] for trial in trials if id(trial) in by_trial],
            setup.data.name,
            _about(setup, recipes),
        )
        for (setup, recipes), trials in zip(groups, plans, strict=True)
    ]
    if all(each.finished.all() for each in found):
        st.session_state[_KEPT] = dict([*kept.items(), (key, found)][-_MOST_KEPT:])
    return found


def _about(setup: TuneSetup, recipes: Sequence[Recipe]) -> Context:
    told = f"On {setup.data.name}, {setup.protocol.describe()}, seed {setup.seed}."
    if len(rules := {recipe.rule for recipe in recipes}) == 1:
        told += f" Threshold rule: {RULES[rules.pop()].lower()}."
    splits = setup.protocol.splits(setup.data, setup.seed)
    caveats = (*pooled(setup.protocol, [setup.data]), *leak_notes(setup.data, splits))
    return Context(told, caveats, f"Made with {library_versions()}.")


def offer(key: str, found: Scored, picture: Markup | None = None, reading: str = "") -> None:
    """The notes under a figure, and its files, which carry the same notes."""
    st.caption(elements.literal(f"{reading} {found.context.brief}".strip()))
    title = key.capitalize()
    if picture:
        captioned = partial(drawn_with_caption, picture, f"{reading} {found.context.whole}")
        elements.export(f"{title} (SVG)", lambda: svg_file(captioned()), f"{key}.svg")
    elements.export_csv(f"{title} (CSV)", found.summary, key)
    elements.export_csv("Every split's values", found.per_split, f"{key}-per-split")


def show_table(key: str, found: Sequence[Scored], metrics: Sequence[str]) -> None:
    rows = [row for each in found for row in each.summary(metrics).itertuples()]
    cells = [
        {"Data set": row.dataset, "Setting": row.method, "Metric": METRICS[str(row.metric)].heading}
        | {"Mean": row.mean, "Deviation": row.sd, "Splits": row.splits, "Standing": row.standing}
        for row in rows
    ]
    numbers = dict.fromkeys(["Mean", "Deviation"], st.column_config.NumberColumn(format="%.3f"))
    elements.table(cells, key=key, alt="Each setting's mean and standing", column_config=numbers)


def show_scores(setup: TuneSetup) -> None:
    """Every metric at the current setting, as mean ± deviation over the splits."""
    [own] = score("scores", "This setting", "Score this setting", (setup, [setup.recipe()]))
    if own.finished.all():
        cells = [
            tag(
                "div",
                tag("dt", METRICS[row["metric"]].heading),
                tag(
                    "dd",
                    f"{row['mean']:.3f}",
                    tag("small", f" ± {row['sd']:.3f}") if row["splits"] > 1 else None,
                    data_metric=row["metric"],
                ),
                title=METRICS[row["metric"]].help,
            )
            for row in own.summary().to_dict("records")
        ]
        st.html(join(sheet(_STRIP_STYLE), tag("dl", cells, class_="metric-strip")))
    count, size = state.result_store().usage()
    with st.container(horizontal=True, vertical_alignment="center"):
        st.caption(
            f"Every finished fit is stored. Yours take {size / 1e6:.1f} MB.", width="content"
        )
        st.button("Clear my results", on_click=_clear, disabled=not count, type="tertiary")


def _clear() -> None:
    BOARD.drop(visitor())
    st.session_state.pop(_KEPT, None)
    state.result_store().clear()
