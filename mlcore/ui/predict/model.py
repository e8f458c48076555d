"""The page's model: its controls, its fit on the first split, and its fit on all the rows."""

from dataclasses import replace

import streamlit as st

from mlcore.data.errors import counted, quoted
from mlcore.engine.fitting import Fit
from mlcore.engine.units import Trial
from mlcore.models.trained import TrainedModel, final_split
from mlcore.ui.shell import address, controls, elements, page, results, state, widgets
from mlcore.ui.shell.glossary import explain


def model_controls(*, is_scored: bool) -> Trial:
    data, method = state.current_data(), controls.method_control()
    if state.with_race_cutoffs(state.current_trial(method, rule=state.current_rule())).cutoffs:
        st.caption("This is the race's winner, with the thresholds that it learned.")
        st.button(
            "Use a threshold rule", on_click=address.write, args=({state.RACE_CUTOFFS: None},)
        )
    else:
        controls.rule_control()
    if names := [parameter.name for parameter in method.parameters]:
        with st.popover("Settings", key="more-settings", width="stretch"):
            controls.parameter_controls(method, names, across=1)
    if is_scored:
        controls.protocol_control()
    trial = state.with_race_cutoffs(state.current_trial(method, rule=state.current_rule()))
    if data.hierarchy and widgets.toggle("Obey the hierarchy", "obey", help=explain("Hierarchy")):
        return replace(trial, hierarchy=True)
    return trial


def held_out_fit(trial: Trial) -> Fit | None:
    """None while the page shows progress or asks first."""
    controls.pooled_notice()
    fit = results.fitted("held-out", trial)
    if fit is None:
        page.answer(
            f"{trial.method.title} has yet to learn.",
            f"It is to be scored on {scored_rows(trial)}.",
        )
    return fit


def scored_rows(trial: Trial) -> str:
    """Which rows the scores are of, to follow "on"."""
    data, split = trial.data, trial.split
    rows, learned = counted(len(split.test), "row"), f"{len(split.train):,}"
    if data.n_train and state.current_protocol().kind == "given":
        return f"the test file's {rows}, after learning from the training file's {learned}"
    rows = counted(len(split.test), "held-out row") + " of both files" * bool(data.n_train)
    if data.schema and split.by == "group":
        rows += f" with an unseen {quoted(str(data.schema.group))}"
    if data.schema and split.by == "time":
        rows += f" with a later {quoted(str(data.schema.time))}"
    return f"{rows}, after learning from {learned} others"


def final_trial(trial: Trial) -> Trial:
    return replace(trial, split=final_split(trial.data, trial.split.by))


def final_rows(trial: Trial) -> str:
    data = trial.data
    rows = counted(data.n_train or data.n_rows, "row") + " of the training file" * bool(
        data.n_train
    )
    return f"For use, {trial.method.title} learns from all {rows}, with none held out."


def final_model(trial: Trial) -> TrainedModel | None:
    """None while the page shows progress or asks first."""
    fit = results.fitted("final", final_trial(trial), button="Fit on all rows")
    if fit is None:
        return None
    elements.notes(fit.pipeline.notes)
    return TrainedModel.of(fit)
