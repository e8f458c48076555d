"""The colours and markers of ``style`` for many points at once.

Plotly checks names and marker codes one at a time. It takes colours as an array of numbers, and
markers in the packed form of plotly.js, without that.
"""

from base64 import b64encode
from typing import Any

import numpy as np

from mlcore.arrays import Integers
from mlcore.plots import style

_SYMBOL_CODES = {"circle": 0, "square": 1, "diamond": 2, "cross": 3}
_SYMBOL_CODES |= {"triangle-up": 5, "triangle-down": 6, "star": 17}
_LAST = len(style.PALETTE) - 1
_STEPS = [[i / _LAST, colour] for i, colour in enumerate(style.PALETTE)]


def group_colours(groups: Integers) -> dict[str, Any]:
    """For a marker or its outline: ``style.colour`` of each point's group."""
    return {"color": groups % len(style.PALETTE), "colorscale": _STEPS, "cmin": 0, "cmax": _LAST}


def group_marks(groups: Integers) -> dict[str, Any]:
    """``group_colours``, and ``style.symbol`` of each point's group."""
    codes = np.array([_SYMBOL_CODES[name] for name in style.SYMBOLS], dtype=np.uint8)
    packed = b64encode(codes[groups % len(codes)].tobytes()).decode()
    return group_colours(groups) | {"symbol": {"dtype": "u1", "bdata": packed}}
