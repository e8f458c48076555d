"""Widgets whose values live in the address.

``key`` is the query parameter. A value that the address lacks, or that is not on offer, gives
``default``. Further keywords go to the Streamlit widget. A list, a number or a row of buttons also
takes ``instead``: a function that gets the new choice, and writes to the address itself.

Each widget also gets its current value as Streamlit's default. A value set through the state is
sent only once, so a slow browser that first draws the widget a run later would reset it.
"""

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any, TypeVar

import streamlit as st

from mlcore.ui.shell import address
from mlcore.wording import link_text

Option = TypeVar("Option")
Number = TypeVar("Number", int, float)


def read_number(key: str, default: Number, low: float, high: float) -> Number:
    """The address's number for ``key``, of the type of ``default``, without drawing a widget."""
    try:
        number = type(default)(address.read(key) or "")
    except ValueError:
        return default
    return number if low <= number <= high else default


def read_choice(key: str, options: Sequence[Option], default: Option) -> Option:
    """The address's choice for ``key``, without drawing a widget."""
    text = address.read(key)
    return next((option for option in options if link_text(option) == text), default)


def read_several(key: str, options: Iterable[Option], default: Sequence[Option]) -> list[Option]:
    """The address's choices for ``key``, without drawing a widget."""
    text = address.read(key)
    by_text = {link_text(option): option for option in options}
    parts = dict.fromkeys((text or "").split(","))
    return list(default) if text is None else [by_text[part] for part in parts if part in by_text]


def slider(
    label: str, key: str, low: Number, high: Number, default: Number, step: Number, **more: Any
) -> Number:
    if low >= high:
        st.caption(f"{label}: {low}, the only possible value.")
        return low
    value = read_number(key, default, low, high)
    binding = _bind(key, value, default, (low, high, step))
    return st.slider(label, low, high, value, step, **binding, **more)


def number(label: str, key: str, low: int, high: int, default: int, **more: Any) -> int:
    value = read_number(key, default, low, high)
    binding = _bind(key, value, default, (low, high), more.pop("instead", None))
    return st.number_input(label, low, high, value, 1, **binding, **more)


def stops(label: str, key: str, options: Sequence[Option], default: Option, **more: Any) -> Option:
    """A slider over values that are not evenly spaced."""
    if len(options) == 1:
        st.caption(f"{label}: {options[0]}, the only possible value.")
        return options[0]
    value = read_choice(key, options, default)
    binding = _bind(key, value, default, tuple(options))
    return st.select_slider(label, options, value, format_func=link_text, **binding, **more)


def span(
    label: str, key: str, options: Sequence[Option], default: tuple[Option, Option], **more: Any
) -> tuple[Option, Option]:
    """A slider with two ends."""
    if len(options) == 1:
        return options[0], options[0]
    texts = (address.read(key) or "").split(",")
    ends = [option for option in options if link_text(option) in texts]
    value = (ends[0], ends[-1]) if ends else default
    binding = _bind(key, value, default, tuple(options))
    return st.select_slider(label, options, value, format_func=link_text, **binding, **more)


def select(
    label: str, key: str, options: Mapping[Option, str], default: Option | None = None, **more: Any
) -> Option:
    """A drop-down list of {value: wording}. The wording is shown as typed."""
    value, keywords = _choice(key, options, default, more.pop("instead", None))
    return st.selectbox(label, list(options), list(options).index(value), **keywords, **more)


def segments(
    label: str, key: str, options: Mapping[Option, str], default: Option | None = None, **more: Any
) -> Option:
    """A row of buttons of {value: wording}, which wraps. The wording is Markdown."""
    value, keywords = _choice(key, options, default, more.pop("instead", None))
    return st.segmented_control(
        label, list(options), default=value, required=True, **keywords, **{"wrap": True, **more}
    )


def several(
    label: str, key: str, options: Mapping[Option, str], default: Sequence[Option], **more: Any
) -> list[Option]:
    """Any number of {value: wording}. Values must hold no comma."""
    value = read_several(key, options, default)
    binding = _bind(key, value, list(default), options)
    return st.multiselect(
        label, list(options), value, format_func=_wording(options), **binding, **more
    )


def toggle(label: str, key: str, default: bool = False, **more: Any) -> bool:
    value = read_choice(key, (True, False), default)
    return st.toggle(label, value, **_bind(key, value, default), **more)


def _choice(
    key: str, options: Mapping[Option, str], default: Option | None, instead: Callable | None
) -> tuple[Option, dict[str, Any]]:
    """The chosen option, and the keywords of its widget."""
    first = next(iter(options)) if default is None else default
    value = read_choice(key, list(options), first if first in options else next(iter(options)))
    binding = _bind(key, value, first, options, instead)
    return value, {"format_func": _wording(options), **binding}


def _wording(options: Mapping[Option, str]) -> Callable[[Option], str]:
    """Streamlit tells options apart by their wording, so a repeated one gets a number."""
    seen: dict[str, int] = {}
    distinct = {}
    for option, text in options.items():
        seen[text] = seen.get(text, 0) + 1
        distinct[option] = text if seen[text] == 1 else f"{text} ({seen[text]})"
    return lambda option: distinct.get(option, str(option))


def _bind(
    key: str, value: object, default: object, offer: object = None, instead: Callable | None = None
) -> dict[str, Any]:
    """The keywords that tie a widget to the address, having set it to ``value``."""
    state, name = st.session_state, f"address-{key}"
    drawn = state.setdefault("_drawn", {})
    shown = [tuple(offer.items()) if isinstance(offer, Mapping) else offer]
    # Setting it on every run would pull a slider back from under the hand that is moving it.
    if name not in state or state[name] != value or drawn.get(key) != shown:
        state[name], drawn[key] = value, shown

    def changed() -> None:
        new = state[name]
        chosen = new if isinstance(new, list) else [new]
        # A browser that is a run behind sends an option's old wording, which comes through as text.
        if isinstance(offer, Mapping) and any(each not in offer for each in chosen):
            return
        if instead:
            instead(new)
        else:
            address.write({key: None if new == default else new})

    return {"key": name, "on_change": changed}
