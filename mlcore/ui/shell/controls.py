"""Controls for the shared state: methods, their parameters, the threshold rule and the protocol."""

from collections.abc import Sequence
from contextlib import nullcontext
from typing import Any

import streamlit as st

from mlcore.evaluation.splits import Protocol
from mlcore.evaluation.thresholds import RULES
from mlcore.methods.registry import METHODS, Method, Parameter, Span, Value
from mlcore.ui.shell import address, state, widgets
from mlcore.ui.shell.glossary import explain

_PROTOCOLS = {"folds": "Cross-validation", "repeats": "Random splits", "given": "Given test file"}


def method_control() -> Method:
    titles = {name: method.title for name, method in METHODS.items()}
    summary = state.current_method().summary
    return METHODS[widgets.select("Method", "method", titles, state.DEFAULT_METHOD, help=summary)]


def paper_control(method: Method) -> None:
    """One switch for all the settings in which the method's paper differs from the defaults."""
    if not method.paper:
        return
    key, setting = f"paper-{method.name}", state.current_setting(method)
    is_on = all(setting[name] == value for name, value in method.paper.items())

    def switched() -> None:
        values = method.paper if st.session_state[key] else dict.fromkeys(method.paper)
        address.write(state.setting_address(method, values))

    st.session_state[key] = is_on
    told = [f"{method.parameter(k).title}: {address.as_text(v)}." for k, v in method.paper.items()]
    st.toggle("Closest to the paper", is_on, key=key, on_change=switched, help=" ".join(told))


def rule_control() -> str:
    return widgets.select("Threshold rule", "rule", RULES, help=explain("Threshold rule"))


def parameter_control(method: Method, name: str, n_labels: int | None = None) -> Any:
    """One parameter's slider, list or switch. Its value is shared by all pages."""
    n_labels = n_labels or state.current_data().n_labels
    return _control(state.setting_key(method, name), method.parameter(name), n_labels)


def parameter_controls(
    method: Method, names: Sequence[str], n_labels: int | None = None, across: int = 3
) -> dict[str, Value]:
    """Those parameters, ``across`` in a row. Gives the whole setting."""
    width = min(len(names), across)
    for start in range(0, len(names), across):
        columns: Sequence[Any] = st.columns(width, gap="medium") if width > 1 else [nullcontext()]
        for column, name in zip(columns, names[start:], strict=False):
            with column:
                parameter_control(method, name, n_labels)
    return state.current_setting(method, n_labels)


def setting_controls(method: Method, across: int = 3) -> dict[str, Value]:
    """The main parameters, and the others folded away. Gives the whole setting."""
    main = [p.name for p in method.parameters if p.main]
    setting = parameter_controls(method, main, across=across)
    if others := [p.name for p in method.parameters if not p.main]:
        more = st.expander("More settings", key="more-settings", on_change="rerun")
        if more.open:
            with more:
                parameter_controls(method, others, across=across)
    return setting


def protocol_control(has_test_file: bool) -> Protocol:
    """A button that names the protocol and opens its settings."""
    protocol = state.current_protocol(has_test_file)
    wording = protocol.describe()
    with st.popover(wording[0].upper() + wording[1:], key="protocol", help=explain("Protocol")):
        kinds = {key: text for key, text in _PROTOCOLS.items() if has_test_file or key != "given"}
        widgets.segments("Protocol", "protocol", kinds, help=explain("Protocol"))
        if protocol.kind == "folds":
            widgets.slider("Folds", "splits", 2, state.MAX_SPLITS, 5, 1, help=explain("Folds"))
        if protocol.kind == "repeats":
            widgets.slider("Repeats", "splits", 1, state.MAX_SPLITS, 5, 1, help=explain("Repeats"))
            widgets.slider("Test share", "test", 0.1, 0.9, 0.5, 0.05, help=explain("Test share"))
        if protocol.kind != "given":
            widgets.toggle("Stratified", "stratified", help=explain("Stratified"))
    return protocol


def _control(key: str, parameter: Parameter, n_labels: int) -> Value:
    label, domain = parameter.label, parameter.domain_for(n_labels)
    default: Any = parameter.default_for(n_labels)
    if isinstance(domain, Span):
        low, high, step = map(type(default), (domain.low, domain.high, domain.step))
        return widgets.slider(label, key, low, high, default, step, help=parameter.help)
    if isinstance(default, bool):
        return widgets.toggle(label, key, default, help=parameter.help)
    if isinstance(default, str):
        options = {option: str(option) for option in domain}
        return widgets.select(label, key, options, default, help=parameter.help)
    return widgets.stops(label, key, domain, default, help=parameter.help)
