"""Demšar's critical-difference diagram, with every name on one side, so that it fits a phone."""

import textwrap
from collections.abc import Sequence
from typing import Any

import pandas as pd
import plotly.graph_objects as go

from mlcore.plots import style

# Heights are in pixels, downwards from the axis.
BAR_STEP, NAME_STEP, RULER = 13, 36, -62
NAME_WIDTH, LETTER_WIDTH = 18, 8


def critical_difference_figure(
    average_ranks: pd.Series, difference: float, groups: Sequence[Sequence[str]]
) -> go.Figure:
    """``average_ranks`` has the best first, and each of ``groups`` is joined by a bar."""
    count = len(average_ranks)
    low, high = 1.0, max(count, 1 + difference)
    edges = low - 0.04 * (high - low), high + 0.04 * (high - low)
    first_name = BAR_STEP * len(groups) + 28
    traces, texts = _scale(count, difference)
    widest = 0
    for position, (name, rank) in enumerate(average_ranks.items()):
        depth = first_name + NAME_STEP * position
        lines = textwrap.wrap(f"{name} ({rank:.2f})", NAME_WIDTH)
        if len(lines) > 2:
            whole = f"{name} ({rank:.2f})"
            lines = textwrap.wrap(whole, len(whole) // 2 + 8)
        widest = max(widest, *map(len, lines))
        path = _line([rank, rank, edges[0]], [0, depth, depth], style.GREY, 1.5)
        traces.append(path | {"name": style.plain(name)})
        anchor = {"xanchor": "right", "align": "right"}
        texts.append(_text("<br>".join(map(style.plain, lines)), edges[0], depth) | anchor)
    for position, group in enumerate(groups, 1):
        ends = [average_ranks[group[0]] - 0.03, average_ranks[group[-1]] + 0.03]
        bar = _line(ends, [BAR_STEP * position] * 2, style.BLUE, 6)
        traces.append(bar | {"name": "No significant difference"})
    top, bottom = RULER - 26, first_name + NAME_STEP * (count - 1) + 24
    return style.figure(
        traces,
        bottom - top,
        showlegend=False,
        annotations=texts,
        margin={"l": LETTER_WIDTH * widest + 8, "r": 8, "t": 0, "b": 0},
        xaxis={"visible": False, "range": edges, "fixedrange": True},
        yaxis={"visible": False, "range": [bottom, top], "fixedrange": True},
    )


def _scale(count: int, difference: float) -> tuple[list[dict[str, Any]], list[dict[str, Any]]]:
    """The axis of ranks, and above it a ruler as long as the critical difference."""
    ticks = range(1, count + 1, -(-count // 10))
    ruler_x = [1, 1, 1, 1 + difference, 1 + difference, 1 + difference]
    ruler_y = [RULER + step for step in (-4, 4, 0, 0, -4, 4)]
    traces = [
        _line([1, count], [0, 0], style.GREY, 2),
        *(_line([tick, tick], [0, -7], style.GREY, 2) for tick in ticks),
        _line(ruler_x, ruler_y, style.BLUE, 2) | {"name": "Critical difference"},
    ]
    texts = [_text(str(tick), tick, -19) for tick in ticks]
    return traces, [*texts, _text(f"CD = {difference:.2f}", 1 + difference / 2, RULER - 14)]


def _line(x: Sequence[float], y: Sequence[float], colour: str, width: float) -> dict[str, Any]:
    line = {"color": colour, "width": width}
    return {"type": "scatter", "mode": "lines", "x": x, "y": y, "line": line, "hoverinfo": "skip"}


def _text(text: str, x: float, y: float) -> dict[str, Any]:
    return {"text": text, "x": x, "y": y, "showarrow": False, "font": {"size": style.TEXT_SIZE}}
