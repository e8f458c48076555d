"""The controls that choose the model, kept low so that a view fits on a projector."""

import streamlit as st

from mlcore.engine.units import Trial
from mlcore.ui.shell import controls, state


def model_controls() -> Trial:
    with st.container(horizontal=True, vertical_alignment="bottom"):
        method = controls.method_control()
        rule = controls.rule_control()
        controls.protocol_control()
        if others := [parameter.name for parameter in method.parameters if not parameter.main]:
            with st.popover("More settings", key="more-settings"):
                controls.parameter_controls(method, others, across=1)
    main = [parameter.name for parameter in method.parameters if parameter.main]
    return state.current_trial(method, controls.parameter_controls(method, main, across=4), rule)
