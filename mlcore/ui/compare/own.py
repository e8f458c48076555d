"""The visitor's own comparison: any methods and settings on any data sets."""

from collections.abc import Sequence

import streamlit as st

from mlcore.api.plans import Recipe, Tune
from mlcore.evaluation.metrics import KNOWN_METRICS, METRICS
from mlcore.experiments.experiment import Experiment
from mlcore.experiments.experiment_file import resolved
from mlcore.methods.registry import METHODS, Setting
from mlcore.ui.compare.running import Shown, run_live
from mlcore.ui.shell import controls, page, sources, state, widgets
from mlcore.ui.shell.glossary import explain
from mlcore.wording import link_text

# Quick enough to be there on arrival. MLL-BCT alone takes three times as long as these five.
DEFAULT_METHODS = ("lc-rakel", "rakel", "br", "cc", "ml-knn")
_LEARNERS = {
    "svm": "Linear SVM",
    "logistic": "Logistic regression",
    "random-forest": "Random forest",
    "xgboost": "XGBoost",
}


def show() -> Shown | None:
    """Draws its controls. Long work asks first, and shows how far it is."""
    current, choices = state.current_source(), dict(sources.choices())
    titles = {name: method.title for name, method in METHODS.items()}
    with page.beside():
        methods = widgets.several(
            "Methods", "methods", titles, DEFAULT_METHODS, help=explain("Method"), wrap=True
        )
        hint, besides = explain("More data sets"), f"Besides {choices.pop(current)}"
        others = widgets.several(
            "More data sets", "with-data", choices, [], placeholder=besides, help=hint, wrap=True
        )
        names = [current, *others]
        datasets = [sources.load(name, state.current_sample()) for name in names]
        protocol = controls.protocol_control(datasets, with_rounds=True)
        with st.popover("More options"):
            learner, tune = learner_control(), _tuning_control()
            controls.text_control(datasets)
            words = "Where a method's defaults depart from its paper, follow the paper."
            paper = widgets.toggle("Closest to the paper", "paper", help=words)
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
            varied = _varied(methods, min(data.n_labels for data in datasets))
    if origin := sources.origin_note():
        st.caption(origin)
    distinct = {}
    for name, held in [*((name, {}) for name in methods), *varied]:
        settings = {**state.text_setting(datasets), **held}
        if "learner" in METHODS[name].defaults(n_labels=2):
            settings.setdefault("learner", learner)
        recipe = resolved(Recipe(name, settings, paper=paper), tune)
        distinct[recipe.column] = recipe
    if not distinct:
        page.answer("Choose at least one method.")
        return None
    experiment = Experiment(
        [], list(distinct.values()), protocol, state.current_seed(), rule, metrics or list(METRICS)
    )
    return run_live(experiment, names, button="Run the comparison")


def learner_control() -> str:
    words = "The classifier inside each method that wraps one."
    return widgets.select("Base learner", "learner", _LEARNERS, help=words)


def _tuning_control() -> Tune | None:
    titles = {"none": "No tuning"} | {name: m.title for name, m in KNOWN_METRICS.items()}
    words = "Each split chooses every method's setting on its training rows alone."
    metric = widgets.select("Tune every method for", "tune-for", titles, help=words)
    if metric not in KNOWN_METRICS:
        return None
    words = "The same for every method. Each costs three fits in each split."
    return Tune(metric, widgets.slider("Settings to try", "trials", 2, 50, 10, 1, help=words))


def _varied(methods: Sequence[str], n_labels: int) -> list[tuple[str, Setting]]:
    """One of the methods, with a setting for each of several values of one parameter."""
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
    values = {value: link_text(value) for value in parameter.values_for(n_labels)}
    usual = [value for value in parameter.sweep_for(n_labels) if value in values]
    ends = list(dict.fromkeys(usual[:1] + usual[-1:]))
    chosen = widgets.several(
        "Values", f"values-{parameter.name}", values, ends, help=parameter.help
    )
    return [(method.name, {parameter.name: value}) for value in chosen]
