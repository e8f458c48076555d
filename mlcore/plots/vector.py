"""A Plotly figure as SVG and PDF for print, without the browser that Plotly's own export needs.

Matplotlib redraws what the figures of a report are made of: a grid of panels with scatter traces,
vertical lines and annotations.
"""

import html
import io
import textwrap
import threading
import warnings
from collections.abc import Sequence
from typing import Any

import matplotlib
import numpy as np
import plotly.graph_objects as go
from matplotlib.axes import Axes
from matplotlib.figure import Figure

# Plotly measures in pixels, and Matplotlib in points.
POINTS = 0.72
_MARKERS = {"circle": "o", "square": "s", "diamond": "D", "star": "*"}
_DASHES = {"solid": "-", "dash": "--", "dot": ":", "dashdot": "-."}
_SETTINGS: Any = {
    "font.size": 9.5,
    "text.parse_math": False,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.formatter.useoffset": False,
    # Text stays text, and the same figure gives the same bytes.
    "svg.fonttype": "none",
    "svg.hashsalt": "mlcore",
    # Publishers refuse the default, Type 3 fonts.
    "pdf.fonttype": 42,
}
_UNDATED = {"svg": {"Date": None, "Creator": None}, "pdf": {"CreationDate": None}}
# Matplotlib's settings belong to the whole process.
_drawing = threading.Lock()


def as_svg(figure: go.Figure, caption: str, width: int = 900) -> bytes:
    return drawn(figure, caption, ["svg"], width)["svg"]


def as_pdf(figure: go.Figure, caption: str, width: int = 900) -> bytes:
    return drawn(figure, caption, ["pdf"], width)["pdf"]


def drawn(
    figure: go.Figure, caption: str, suffixes: Sequence[str] = ("svg", "pdf"), width: int = 900
) -> dict[str, bytes]:
    """By suffix, from one drawing."""
    drawing = figure.to_plotly_json()
    layout, files = drawing["layout"], {}
    lines = textwrap.wrap(caption, width // 7)
    below = 15 * len(lines) + 10
    height = layout["height"] + below
    with _drawing, matplotlib.rc_context(_SETTINGS), warnings.catch_warnings():
        # The viewer's fonts draw an SVG's text. A PDF has a box for what Matplotlib's font lacks.
        warnings.filterwarnings("ignore", "Glyph .* missing")
        page = Figure((width / 100, height / 100))
        page.set_layout_engine("tight", rect=(0, below / height, 1, 1))
        page.text(0.01, 6 / height, "\n".join(lines), fontsize=8, color="0.3", va="bottom")
        panels = _panels(page, layout)
        for trace in drawing["data"]:
            _draw_trace(panels[trace.get("xaxis", "x")], trace)
        for shape in layout.get("shapes", ()):
            panel, at = panels[shape["xref"]], shape["x0"]
            # A category that no trace has would widen the axis.
            if not isinstance(at, str) or any(at in trace["x"] for trace in drawing["data"]):
                panel.axvline(at, **_line_look(shape["line"]))
        for note in layout.get("annotations", ()):
            _draw_text(panels[note.get("xref", "x").split()[0]], note)
        for suffix in suffixes:
            page.savefig(output := io.BytesIO(), format=suffix, metadata=_UNDATED[suffix])
            files[suffix] = output.getvalue()
            page.set_layout_engine("none")
    return files


def _panels(page: Figure, layout: dict[str, Any]) -> dict[str, Axes]:
    """By the name of their x axis."""
    axes = {
        f"x{key[5:]}": (layout[key], layout[f"y{key[1:]}"])
        for key in layout
        if key.startswith("xaxis")
    }
    corners = {
        name: (-round(y.get("domain", [0, 1])[1], 6), x.get("domain", [0, 1])[0])
        for name, (x, y) in axes.items()
    }
    tops, lefts = (sorted(set(edges)) for edges in zip(*corners.values(), strict=True))
    grid = page.add_gridspec(len(tops), len(lefts))
    panels = {}
    for name, (x, y) in axes.items():
        top, left = corners[name]
        panel = panels[name] = page.add_subplot(grid[tops.index(top), lefts.index(left)])
        panel.set(xlabel=_text(x.get("title", {}).get("text", "")), axisbelow=True)
        panel.grid(color="0.9")
        panel.locator_params(nbins=4)
        if x.get("type") == "log":
            panel.set_xscale("log")
            panel.xaxis.set_major_formatter("{x:g}")
        if "tickvals" in y:
            names = list(map(_text, y["ticktext"])) if y.get("showticklabels", True) else []
            panel.set_yticks(y["tickvals"], names)
        panel.set(**{key: a["range"] for key, a in (("xlim", x), ("ylim", y)) if "range" in a})
        if not x.get("visible", True):
            panel.set_axis_off()
    return panels


def _draw_trace(panel: Axes, trace: dict[str, Any]) -> None:
    x, y = list(trace["x"]), list(trace["y"])
    if trace.get("fill") == "toself":
        *colour, opacity = map(float, trace["fillcolor"].removeprefix("rgba(")[:-1].split(","))
        panel.fill(x, y, color=np.divide(colour, 255), alpha=opacity, linewidth=0)
    for key, direction in (("error_x", "xerr"), ("error_y", "yerr")):
        if bars := trace.get(key):
            size: Any = {direction: bars["array"]}
            panel.errorbar(x, y, **size, fmt="none", ecolor=bars["color"], capsize=2, linewidth=1)
    if "lines" in trace["mode"]:
        panel.plot(x, y, **_line_look(trace["line"]), solid_capstyle="butt")
    if "markers" in trace["mode"]:
        marker = trace["marker"]
        looks = [marker["symbol"], marker["size"], marker.get("color") or trace["line"]["color"]]
        points = zip(x, y, *(np.broadcast_to(look, len(x)) for look in looks), strict=True)
        for across, up, symbol, size, colour in points:
            shape = _MARKERS.get(symbol, "o")
            fill = "white" if symbol.endswith("-open") else colour
            panel.plot([across], [up], shape, color=colour, mfc=fill, ms=size * POINTS, zorder=3)


def _draw_text(panel: Axes, note: dict[str, Any]) -> None:
    if note.get("yref", "").endswith("domain"):
        panel.set_title(_text(note["text"]), fontsize=10.5)
        return
    side = note.get("xanchor", "center")
    panel.annotate(
        _text(note["text"]),
        (note["x"], note["y"]),
        xytext=({"left": 3, "right": -3}.get(side, 0), 0),
        textcoords="offset points",
        ha=side,
        va="center",
        annotation_clip=False,
    )


def _line_look(line: dict[str, Any]) -> dict[str, Any]:
    dash = _DASHES.get(line.get("dash", "solid"), "--")
    return {"color": line["color"], "linewidth": line.get("width", 2) * POINTS, "linestyle": dash}


def _text(markup: str) -> str:
    return html.unescape(markup.replace("<br>", "\n"))
