"""Checks of arguments, whose messages give the allowed values."""

from collections.abc import Sequence
from numbers import Integral, Real
from typing import Any

import numpy as np


def check_number(
    name: str,
    value: object,
    low: float,
    high: float = np.inf,
    *,
    whole: bool = False,
    above_low: bool = False,
    reason: str = "",
) -> None:
    """Raise ``ValueError`` with the allowed range unless ``value`` lies in it."""
    is_number = isinstance(value, Integral if whole else Real) and not isinstance(value, bool)
    number: Any = value
    in_range = is_number and np.isfinite(number) and low <= number <= high
    if in_range and not (above_low and number == low):
        return
    if above_low:
        allowed = f"above {low:g}" + (f" and at most {high:g}" if high < np.inf else "")
    else:
        allowed = f"from {low:g} to {high:g}" if high < np.inf else f"of at least {low:g}"
    kind = "a whole number" if whole else "a number"
    but = f", but {reason}" if reason else ""
    shown = value if isinstance(value, Real) else repr(value)
    raise ValueError(f"{name} is {shown}{but}; choose {kind} {allowed}.")


def check_choice(name: str, value: object, choices: Sequence[object]) -> None:
    """Raise ``ValueError`` with the allowed values unless ``value`` is among them."""
    if value not in choices:
        raise ValueError(f"{name} is {value!r}; choose one of {', '.join(map(repr, choices))}.")
