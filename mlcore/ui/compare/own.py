"""The visitor's own comparison: any methods and settings on any data sets."""

from collections.abc import Sequence

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from mlcore.data.errors import counted
from mlcore.evaluation.metrics import KNOWN_METRICS, METRICS
from mlcore.experiments.experiment import Experiment, MethodEntry, Variant
from mlcore.methods.registry import METHODS
from mlcore.ui.compare import dependence
from mlcore.ui.compare.fairness import Footing, footing_control
from mlcore.ui.compare.running import Shown, run_live
from mlcore.ui.shell import address, controls, page, pins, sources, state, widgets
from mlcore.ui.shell.glossary import explain

# Quick enough to be there on arrival. MLL-BCT alone takes three times as long as these five.
DEFAULT_METHODS = ("lc-rakel", "rakel", "br", "cc", "ml-knn")


def show(progress: DeltaGenerator) -> Shown | None:
    """Draws its controls. Long work asks, and shows how far it is, in ``progress``."""
    current, choices = state.current_source(), dict(sources.choices())
    titles = {name: method.title for name, method in METHODS.items()}
    # A link may vary a method's setting without naming the method.
    named = [name for name in METHODS if (address.read("vary") or "").startswith(f"{name}.")]
    usual = list(dict.fromkeys([*DEFAULT_METHODS, *named * (address.read("methods") is None)]))
    methods = widgets.several(
        "Methods", "methods", titles, usual, help=explain("Method"), wrap=True
    )
    hint, besides = explain("More data sets"), f"Besides {choices.pop(current)}"
    others = widgets.several(
        "More data sets", "with-data", choices, [], placeholder=besides, help=hint, wrap=True
    )
    names = [current, *others]
    datasets = [sources.load(name, state.current_sample()) for name in names]
    protocol = controls.protocol_control(datasets, with_rounds=True)
    with st.popover("More options"):
        footing = footing_control()
        headings = {name: metric.heading for name, metric in KNOWN_METRICS.items()}
        metrics = widgets.several(
            "Metrics",
            "metrics",
            headings,
            [],
            placeholder="The usual twelve",
            help=explain("Metric"),
        )
        rule = controls.rule_control()
        varied = _varied(methods, min(data.n_labels for data in datasets), footing)
    pinned = _pinned(rule)
    dependence.offer()
    entries = [*map(footing.entry, methods), *varied, *pinned]
    distinct = {Variant(entry, entry.settings).name: entry for entry in entries}
    if not distinct:
        page.answer("Choose at least one method.")
        return None
    experiment = Experiment(
        [], list(distinct.values()), protocol, state.current_seed(), rule, metrics or list(METRICS)
    )
    with progress:
        return run_live(experiment, names, button="Run the comparison")


def _varied(methods: Sequence[str], n_labels: int, footing: Footing) -> list[MethodEntry]:
    """One of the methods at several values of one parameter."""
    offered = {
        state.setting_key(METHODS[name], parameter.name): (METHODS[name], parameter)
        for name in methods
        for parameter in METHODS[name].parameters
    }
    wording = {key: f"{method.title}: {p.label}" for key, (method, p) in offered.items()}
    key = widgets.select(
        "Vary a setting", "vary", {"none": "None", **wording}, help=explain("Vary a setting")
    )
    if key not in offered:
        return []
    method, parameter = offered[key]
    values = {value: address.as_text(value) for value in parameter.values_for(n_labels)}
    usual = [value for value in parameter.sweep_for(n_labels) if value in values]
    ends = list(dict.fromkeys(usual[:1] + usual[-1:]))
    chosen = widgets.several(
        "Values", f"values-{parameter.name}", values, ends, help=parameter.help
    )
    return [footing.entry(method.name, **{parameter.name: value}) for value in chosen]


def _pinned(rule: str) -> list[MethodEntry]:
    recipes = pins.pinned()
    label = f"With {counted(len(recipes), 'pinned setting')}"
    if not recipes or not widgets.toggle(label, "pinned", True, help=explain("Pin")):
        return []
    return [
        MethodEntry(
            recipe.method.name,
            settings={name: value for name, value in recipe.setting.items() if value is not None},
            threshold_rule=None if recipe.rule == rule else recipe.rule,
        )
        for recipe in recipes
    ]
