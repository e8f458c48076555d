"""One visual language for every chart.

Draw in grey. Blue is what to look at: the chosen, the best, a right answer. Orange is an error or a
loss. A word, shape or pattern always says the same as the colour.

Where series must be told apart, ``PALETTE`` has Okabe and Ito's colours, which suit colour-blind
readers and show on white and on black. Beyond them, and in print, the marker or dash does it.
"""

import html
from collections.abc import Sequence
from typing import Any, TypeAlias

import plotly.graph_objects as go

from mlcore.arrays import Integers

BLUE, ORANGE, GREEN, PINK = "#0072B2", "#E69F00", "#009E73", "#CC79A7"
SKY, VERMILION, OLIVE, GREY = "#56B4E9", "#D55E00", "#A6A12B", "#888888"
PALETTE = (BLUE, ORANGE, GREEN, PINK, SKY, VERMILION, OLIVE, GREY)
POSITIVE, NEGATIVE, WRONG = BLUE, GREY, VERMILION
TEXT_SIZE = 15
# The CSS variables of pages and drawings, light and dark. Text is in ink, muted, accent or wrong.
THEME = {
    "paper": ("#FFFFFF", "#12151B"),
    "panel": ("#F3F5F7", "#1D222B"),
    "line": ("#D5DAE0", "#39414D"),
    "grey": ("#868E99", "#79828F"),
    "muted": ("#525B67", "#AEB6C2"),
    "ink": ("#1A1F27", "#EDEFF3"),
    "accent": ("#0B62A4", "#74B9F0"),
    "accent-soft": ("#DCECF8", "#1B3750"),
    "wrong": ("#A84300", "#FFA866"),
    "wrong-soft": ("#FCE6D4", "#4A2C16"),
}
# Next to no ink for nothing, on white and on black.
SHADES = [[0, "rgba(136,136,136,0.08)"], [1, BLUE]]
DIVERGING = [[0, VERMILION], [0.5, "#E8E8E8"], [1, BLUE]]
# Seven markers and five dashes against eight colours: pairs repeat only after 56 and 40.
SYMBOLS = ("circle", "square", "diamond", "triangle-up", "cross", "triangle-down", "star")
DASHES = ("solid", "dash", "dot", "dashdot", "longdash")

# A figure's ``data`` and ``layout`` as plotly.js takes them. ``go.Figure`` accepts one too.
Sketch: TypeAlias = dict[str, Any]


def colour(index: int) -> str:
    """The colour of label, cluster or series number ``index``, the same on every page."""
    return PALETTE[index % len(PALETTE)]


def symbol(index: int) -> str:
    return SYMBOLS[index % len(SYMBOLS)]


def dash(index: int) -> str:
    return DASHES[index % len(DASHES)]


def faint(hex_colour: str, opacity: float = 0.18) -> str:
    red, green, blue = bytes.fromhex(hex_colour[1:])
    return f"rgba({red},{green},{blue},{opacity})"


def plain(text: object, limit: int | None = None) -> str:
    """``text`` as Plotly shows it as typed. Past ``limit`` characters its middle is left out."""
    shown = str(text)
    if limit and len(shown) > limit:
        tail = (limit - 1) // 3
        shown = f"{shown[: limit - 1 - tail]}…{shown[len(shown) - tail :]}"
    return html.escape(shown, quote=False)


def name_axis(names: Sequence[str], limit: int = 28, most: int = 60) -> dict[str, Any]:
    """An axis with ``names`` at 0, 1, 2...; names such as 593.70 stay names.

    Of more than ``most`` names only every n-th is printed, so put them in the hover text too.
    """
    positions = list(range(0, len(names), max(1, -(-len(names) // most))))
    return {
        "tickmode": "array",
        "tickvals": positions,
        "ticktext": [plain(names[position], limit) for position in positions],
        "automargin": True,
        "showgrid": False,
        "zeroline": False,
    }


def figure(traces: Sequence[Any], height: int = 380, **layout: Any) -> go.Figure:
    """A figure of traces (plain dicts are quickest), in type that can be read on a projector."""
    return go.Figure(**sketch(traces, height, **layout))


def sketch(traces: Sequence[Any], height: int = 380, **layout: Any) -> Sketch:
    """``figure`` without Plotly's checks and copies, which are too slow to follow a slider.

    It must be free of the shorthands that the checks expand, such as a title given as a string.
    """
    base: dict[str, Any] = {
        "height": height,
        "margin": {"l": 10, "r": 10, "t": 36, "b": 10},
        "font": {"size": TEXT_SIZE},
        "legend": {
            "orientation": "h",
            "x": 0,
            "y": 1.02,
            "yanchor": "bottom",
            "font": {"size": TEXT_SIZE},
        },
    }
    layout = base | {"xaxis": {}, "yaxis": {}} | layout
    for name in layout:
        if name.startswith(("xaxis", "yaxis")) and "_" not in name:
            layout[name] = {"tickfont": {"size": TEXT_SIZE}, "automargin": True, **layout[name]}
    return {"data": list(traces), "layout": layout}


def group_colours(groups: Integers) -> dict[str, list[str]]:
    """For a marker or its outline: ``style.colour`` of each point's group."""
    return {"color": list(map(colour, groups.tolist()))}


def group_marks(groups: Integers) -> dict[str, list[str]]:
    """``group_colours``, and ``symbol`` of each point's group."""
    return group_colours(groups) | {"symbol": list(map(symbol, groups.tolist()))}
