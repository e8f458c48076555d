"""Demšar's critical-difference diagram, with every name on one side, so that it fits a phone."""

from collections.abc import Sequence
from math import ceil

import pandas as pd

from mlcore.plots.markup import Markup, side_name, svg, tag

_RULER, _AXIS, _BAR_STEP, _NAME_STEP = 24, 70, 12, 32
_LETTER_WIDTH = 8


def critical_difference_drawing(
    width: int, average_ranks: pd.Series, difference: float, groups: Sequence[Sequence[str]]
) -> Markup:
    """``average_ranks`` has the best first, and each of ``groups`` is joined by a bar."""
    names = [f"{name} ({rank:.2f})" for name, rank in average_ranks.items()]
    left = min(_LETTER_WIDTH * max(map(len, names)) + 24, width / 2)
    count, first_name = len(names), _AXIS + _BAR_STEP * len(groups) + 24

    def x(rank: float) -> float:
        return left + (width - left - 12) * (rank - 1) / max(count - 1, difference)

    ruler = f"M{x(1)} {_RULER - 4}v8m0-4H{x(1 + difference)}m0-4v8"
    parts = [
        tag("text", f"CD = {difference:.2f}", x=x(1), y=_RULER - 9),
        _path(ruler, "accent", 2),
        _path(f"M{x(1)} {_AXIS}H{x(count)}", "grey", 2),
    ]
    for tick in range(1, count + 1, ceil(count / 10)):
        parts.append(_path(f"M{x(tick)} {_AXIS}v-7", "grey", 2))
        parts.append(tag("text", tick, x=x(tick), y=_AXIS - 13, text_anchor="middle"))
    for position, (name, rank) in enumerate(zip(names, average_ranks, strict=True)):
        depth = first_name + _NAME_STEP * position
        parts.append(_path(f"M{x(rank)} {_AXIS}V{depth}H{left - 14}", "grey", 1.5))
        parts.append(side_name(name, left - 20, depth))
    for position, group in enumerate(groups, 1):
        start, end = x(average_ranks[group[0]]) - 4, x(average_ranks[group[-1]]) + 4
        parts.append(_path(f"M{start} {_AXIS + _BAR_STEP * position}H{end}", "accent", 6))
    return svg(width, first_name + _NAME_STEP * (count - 1) + 18, parts)


def _path(steps: str, colour: str, width: float) -> Markup:
    return tag("path", d=steps, fill="none", stroke=f"var(--{colour})", stroke_width=width)
