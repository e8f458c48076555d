"""Controls for the shared state: methods, their parameters, the threshold rule and the protocol."""

from collections.abc import Sequence
from dataclasses import replace
from functools import reduce
from typing import Any

import streamlit as st

from mlcore.data.dataset import Dataset
from mlcore.evaluation.metrics import DEFAULT, MULAN
from mlcore.evaluation.splits import Protocol
from mlcore.evaluation.thresholds import RULES
from mlcore.methods.declaration import TEXT_PARAMETERS
from mlcore.methods.registry import Method, Span, Value
from mlcore.ui.shell import address, state, widgets
from mlcore.ui.shell.glossary import explain
from mlcore.wording import link_text

# For a list in a row of controls, whose options speak for themselves.
BARE: dict[str, Any] = {"width": 172, "label_visibility": "collapsed"}
_PROTOCOLS = {"given": "Given test file", "folds": "Cross-validation", "repeats": "Random splits"}
_MAX_ROUNDS = 10


def text_control(datasets: Sequence[Dataset]) -> None:
    """How every method reads text, if a set has any."""
    if any(data.texts for data in datasets):
        options = {"words": "Words", "sentences": "Sentence vectors", "both": "Both"}
        widgets.select("Text", "text", options, help=TEXT_PARAMETERS["text"].help)


def paper_control(method: Method) -> None:
    """One switch for all the settings in which the method's paper differs from the defaults."""
    if not method.paper:
        return
    key, setting = f"paper-{method.name}", state.current_setting(method)
    is_on = all(setting[name] == value for name, value in method.paper.items())

    def switched() -> None:
        values = method.paper if st.session_state[key] else dict.fromkeys(method.paper)
        state.move_sliders(method, values)

    st.session_state[key] = is_on
    told = [f"{method.parameter(k).title}: {link_text(v)}." for k, v in method.paper.items()]
    st.toggle("Closest to the paper", is_on, key=key, on_change=switched, help=" ".join(told))


def rule_control() -> str:
    return widgets.select("Threshold rule", "rule", RULES, help=explain("Threshold rule"))


def parameter_control(method: Method, name: str, **words: Any) -> Value:
    """One parameter's slider, list or switch. Its value is shared by all pages.

    ``words`` are a ``title`` and a ``help`` that suit this page better than the declared ones.
    """
    parameter, n_labels = replace(method.parameter(name), **words), state.current_data().n_labels
    key, label = state.setting_key(method, name), parameter.label
    domain = parameter.domain_for(n_labels)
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


def parameter_controls(method: Method, names: Sequence[str]) -> None:
    """The controls of those ``names`` that the method has with its current base learner."""
    in_effect = method.in_effect(state.current_setting(method))
    for name in names:
        if name in in_effect:
            parameter_control(method, name)


def row_control(data: Dataset, first: int, **look: Any) -> int:
    """One of the rows of ``data``. On screen, a row's number is its place in the user's table."""
    places = data.positions

    def step(wanted: int) -> None:
        # Untagged rows and a row sample leave gaps, which a step crosses in its own direction.
        nearest = places[places >= wanted][0] if wanted > shown else places[places <= wanted][-1]
        address.write({"row": nearest})

    low, high, usual = places[[0, -1, first]].tolist()
    shown = widgets.number(
        "Row", "row", low, high, usual, help=explain("Row"), instead=step, **look
    )
    return int(places.searchsorted(shown))


def protocol_control(
    datasets: Sequence[Dataset] | None = None, *, with_rounds: bool = False
) -> Protocol:
    """A button that names the protocol and opens its settings; by default, the current set's.

    ``with_rounds``, it also offers to deal the folds several times.
    """
    datasets = datasets or [state.current_data()]
    protocol, is_pair = state.protocol_for(datasets), any(data.n_train for data in datasets)
    on_test_file = any(map(protocol.uses_test_file, datasets))
    kind = "given" if on_test_file else protocol.kind
    with_rounds &= kind == "folds" and protocol.split_by != "time"
    if with_rounds:
        rounds = widgets.read_number("rounds", 1, 1, _MAX_ROUNDS)
        protocol = reduce(Protocol.suited_to, datasets, replace(protocol, rounds=rounds))
    wording, ways = protocol.describe(), state.shared_ways(datasets)
    if is_pair and not on_test_file:
        # Else a slider that returns to its default would bring the test file back.
        address.write({"protocol": protocol.kind})
    label = wording[0].upper() + wording[1:]
    # The help is inside: a tooltip on the button would cover the last control.
    with st.popover(label, key="protocol", wrap=True):
        kinds = {key: text for key, text in _PROTOCOLS.items() if is_pair or key != "given"}
        # For a pair no choice is the default, so that each is written into the address.
        default = "" if is_pair else "folds"
        widgets.segments("Protocol", "protocol", kinds, default, help=explain("Protocol"))
        if len(ways) > 1:
            by = {way: way.capitalize() for way in ways}
            widgets.segments("Split by", "split-by", by, help=explain("Split by"))
        if kind == "folds":
            widgets.slider("Folds", "splits", 2, state.MAX_SPLITS, 5, 1, help=explain("Folds"))
        if with_rounds:
            words = "Deal the rows into folds this many times. It narrows the intervals."
            widgets.slider("Repeat the folds", "rounds", 1, _MAX_ROUNDS, 1, 1, help=words)
        if protocol.kind == "repeats" and protocol.split_by != "time":
            widgets.slider("Repeats", "splits", 1, state.MAX_SPLITS, 5, 1, help=explain("Repeats"))
        if protocol.kind == "repeats":
            widgets.slider("Test share", "test", 0.1, 0.9, 0.5, 0.05, help=explain("Test share"))
        if not on_test_file and protocol.split_by != "time":
            widgets.toggle("Stratified", "stratified", help=explain("Stratified"))
        conventions = {DEFAULT: "Leave out", MULAN: "Count, as Mulan does"}
        hint = "A label that is never true or predicted, or a row with no true label to rank."
        widgets.segments("With nothing to find", "convention", conventions, help=hint)
    return protocol


def pooled_notice() -> None:
    """Say so if the address splits a set anew that came with a test file."""
    if state.current_data().n_train and state.current_protocol().kind != "given":
        with st.container(horizontal=True, vertical_alignment="center"):
            st.warning("**The test file is pooled** with the training rows, and split anew.")
            st.button("Use the test file", on_click=address.write, args=({"protocol": "given"},))
