"""What all pages share: the data set, seed, protocol and current model, read from the address."""

from collections.abc import Sequence
from dataclasses import replace
from functools import reduce
from math import isfinite

import streamlit as st

from mlcore.data.dataset import Dataset
from mlcore.engine.store import ResultStore
from mlcore.engine.units import Trial
from mlcore.evaluation.splits import MAX_SEED, SPLIT_BY, Protocol, Split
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
RACE_CUTOFFS = "race.cutoffs"


def current_seed() -> int:
    return read_number("seed", 0, 0, MAX_SEED)


def current_protocol() -> Protocol:
    return protocol_for([current_data()])


def protocol_for(datasets: Sequence[Dataset]) -> Protocol:
    """The address's protocol, or the nearest that all the sets allow.

    Sets that come with a test file are scored on it, unless the address asks for other splits.
    """
    stratified, kind = read_choice("stratified", (True, False), False), address.read("protocol")
    ways = split_ways(datasets)
    # Sets whose groups or times differ in kind are each split by their own.
    usual = ways[0] if len(ways) > 1 else None
    by = read_choice("split-by", ways, usual) if any(data.blocks for data in datasets) else None
    asks_for_splits = kind in ("folds", "repeats") or address.read("splits") or stratified
    if all(data.n_train for data in datasets) and (kind == "given" or not asks_for_splits):
        protocol = Protocol("given", split_by=by)
    elif kind == "repeats":
        count, share = read_number("splits", 5, 1, MAX_SPLITS), read_number("test", 0.5, 0.1, 0.9)
        protocol = Protocol("repeats", count, share, stratified, by)
    else:
        count = read_number("splits", 5, 2, MAX_SPLITS)
        protocol = Protocol("folds", count, stratified=stratified, split_by=by)
    return reduce(Protocol.suited_to, datasets, protocol)


def split_ways(datasets: Sequence[Dataset]) -> list[str]:
    """What all the sets can be split by, the usual first."""
    return [by for by in SPLIT_BY if by == "row" or all(by in data.blocks for data in datasets)]


def current_split() -> Split:
    """The protocol's first split. Every page that draws one model draws that of this split."""
    data, protocol = current_data(), current_protocol()
    if protocol.kind == "folds" and protocol.count > data.n_rows:
        protocol = Protocol("folds", max(data.n_rows, 2))
    return protocol.splits(data, current_seed())[0]


def current_method() -> Method:
    return METHODS[read_choice("method", list(METHODS), DEFAULT_METHOD)]


def current_rule() -> str:
    return read_choice("rule", list(RULES), "fixed")


def current_setting(method: Method, n_labels: int | None = None) -> dict[str, Value]:
    """Every parameter of ``method``, as its sliders stand on any page."""
    n_labels = n_labels or current_data().n_labels
    return {p.name: _current_value(method, p, n_labels) for p in method.parameters}


def current_trial(method: Method, setting: Setting | None = None, rule: str = "fixed") -> Trial:
    """``method`` on the current data, split and seed; at its sliders' setting unless given one."""
    setting = current_setting(method) if setting is None else setting
    return Trial(current_data(), method, setting, current_split(), current_seed(), rule)


def setting_key(method: Method, name: str) -> str:
    """A parameter's key in the address."""
    return f"{method.name}.{name}"


def setting_address(method: Method, setting: Setting) -> dict[str, object]:
    """For ``address.write`` or a link: the values that move the sliders to ``setting``."""
    return {setting_key(method, name): value for name, value in setting.items()}


def trial_address(trial: Trial) -> dict[str, object]:
    """For a link: the values that make ``trial`` the current model, with its given cutoffs."""
    setting = trial.method.defaults(trial.data.n_labels) | dict(trial.setting)
    values = {"method": trial.method.name, "rule": trial.rule}
    cutoffs = {RACE_CUTOFFS: [_fit_name(trial), *trial.cutoffs]}
    return {**values, **setting_address(trial.method, setting), **cutoffs}


def with_race_cutoffs(trial: Trial) -> Trial:
    """They hold only for the fit that they were learned for: another may test on their rows."""
    name, *texts = (address.read(RACE_CUTOFFS) or "").split(",")
    try:
        cutoffs = tuple(map(float, texts))
    except ValueError:
        return trial
    are_sound = len(cutoffs) in (1, trial.data.n_labels) and all(map(isfinite, cutoffs))
    if are_sound and trial.rule == "fixed" and name == _fit_name(trial):
        return replace(trial, cutoffs=cutoffs)
    return trial


def _fit_name(trial: Trial) -> str:
    return trial.units[0].key[:8]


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
