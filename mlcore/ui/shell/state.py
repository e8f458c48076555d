"""What all pages share: the data set, seed, protocol and current model, read from the address."""

from collections.abc import Sequence
from functools import reduce
from typing import Any

import streamlit as st

from mlcore.api.plans import ResultStore, Trial
from mlcore.data.dataset import Dataset
from mlcore.evaluation.metrics import CONVENTIONS, DEFAULT
from mlcore.evaluation.splits import (
    FOLDS,
    MAX_SEED,
    TEST_SHARE,
    Protocol,
    Split,
    make_protocol,
    split_ways,
)
from mlcore.evaluation.thresholds import RULES
from mlcore.methods.registry import METHODS, Method, Parameter, Setting, Span, Value
from mlcore.ui.shell import address, sources
from mlcore.ui.shell.server import visitor
from mlcore.ui.shell.sources import current_data as current_data
from mlcore.ui.shell.sources import current_sample as current_sample
from mlcore.ui.shell.sources import current_source as current_source
from mlcore.ui.shell.widgets import read_choice, read_number

DEFAULT_METHOD = "lc-rakel"
MAX_SPLITS = 30


def current_seed() -> int:
    return read_number("seed", 0, 0, MAX_SEED)


def current_protocol() -> Protocol:
    return protocol_for([current_data()])


def protocol_for(datasets: Sequence[Dataset]) -> Protocol:
    """The address's protocol, or the nearest that all the sets allow."""
    kind, ways = address.read("protocol"), shared_ways(datasets)
    asked: dict[str, Any] = {
        "split_by": read_choice("split-by", ways, None) if len(ways) > 1 else None,
        "convention": read_choice("convention", CONVENTIONS, DEFAULT),
    }
    if kind != "given" or not any(data.n_train for data in datasets):
        asked["stratified"] = read_choice("stratified", (True, False), False)
        if kind == "repeats":
            asked["repeats"] = read_number("splits", 5, 1, MAX_SPLITS)
            asked["test_share"] = read_number("test", TEST_SHARE, 0.1, 0.9)
        elif kind == "folds" or address.read("splits"):
            asked["folds"] = read_number("splits", FOLDS, 2, MAX_SPLITS)
    # A slider cannot be refused as an argument can, so it gives way to the data.
    return reduce(Protocol.suited_to, datasets, make_protocol(**asked)).settled(datasets)


def shared_ways(datasets: Sequence[Dataset]) -> list[str]:
    """What all the sets can be split by, the default first."""
    first, *others = map(split_ways, datasets)
    return [by for by in first if all(by in ways for ways in others)]


def current_split() -> Split:
    """The protocol's first split. Every page that draws one model draws that of this split."""
    return current_protocol().splits(current_data(), current_seed())[0]


def current_method() -> Method:
    return METHODS[read_choice("method", list(METHODS), DEFAULT_METHOD)]


def current_rule() -> str:
    return read_choice("rule", list(RULES), "fixed")


def current_setting(method: Method) -> dict[str, Value]:
    """Every parameter of ``method``, as its sliders stand on any page."""
    n_labels = current_data().n_labels
    setting = {p.name: _current_value(method, p, n_labels) for p in method.parameters}
    return setting | text_setting([current_data()])


def text_setting(datasets: Sequence[Dataset]) -> dict[str, Value]:
    """The address's way to read text, which all methods share. Empty if that is the usual one."""
    way = read_choice("text", ["sentences", "both"], "")
    return {"text": way} if way and any(data.texts for data in datasets) else {}


def current_trial(method: Method, setting: Setting | None = None, rule: str = "fixed") -> Trial:
    """``method`` on the current data, split and seed; at its sliders' setting unless given one."""
    setting = current_setting(method) if setting is None else setting
    data, convention = current_data(), current_protocol().convention
    return Trial(
        data, method, setting, current_split(), current_seed(), rule, convention=convention
    )


def setting_key(method: Method, name: str) -> str:
    """A parameter's key in the address."""
    return name if name == "text" else f"{method.name}.{name}"


def move_sliders(method: Method, setting: Setting) -> None:
    """On every page. A value of None puts its slider back to the default."""
    address.write({setting_key(method, name): value for name, value in setting.items()})


def result_store() -> ResultStore:
    """One for the whole visit, so that a page learns of a problem that its job ran into."""
    if "_store" not in st.session_state:
        st.session_state["_store"] = ResultStore(visitor=visitor(), is_public=sources.is_public)
    return st.session_state["_store"]


def _current_value(method: Method, parameter: Parameter, n_labels: int) -> Value:
    key, domain = setting_key(method, parameter.name), parameter.domain_for(n_labels)
    default = parameter.default_for(n_labels)
    if isinstance(domain, Span) and isinstance(default, int | float):
        return read_number(key, default, domain.low, domain.high)
    return read_choice(key, parameter.values_for(n_labels), default)
