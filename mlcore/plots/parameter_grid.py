"""One metric over the values of two parameters, against the default."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from mlcore.evaluation.differences import BETTER, UNFINISHED, WORSE
from mlcore.methods.registry import Parameter, Value
from mlcore.plots.markup import Markup, at, pick, shorten, svg, tag
from mlcore.plots.sweep import value_text

_TOP, _BELOW, _HEIGHT = 28, 48, 330
_LOOKS = {BETTER: ("accent", "▲"), WORSE: ("wrong", "▼")}


class Cell(NamedTuple):
    """``gain`` is over the default, and ``word`` is that of their difference, or UNFINISHED."""

    mean: float
    gain: float
    word: str


def grid_drawing(
    width: int,
    axes: Sequence[tuple[Parameter, Sequence[Value]]],
    cells: Sequence[Cell],
    marked: dict[str, tuple[Value, Value]],
) -> Markup:
    """``cells`` go row by row, from below; each reports its number. ``marked`` names two."""
    (across, xs), (up, ys) = axes
    left = 12 + 8 * max(len(value_text(y)) for y in ys)
    wide, high = (width - left) / len(xs), max((_HEIGHT - _TOP - _BELOW) / len(ys), 34)
    bottom = _TOP + high * len(ys)
    most = max((abs(cell.gain) for cell in cells if abs(cell.gain) > 0), default=1)
    marks = []
    for number, cell in enumerate(cells):
        row, column = divmod(number, len(xs))
        names = [name for name, place in marked.items() if place == (xs[column], ys[row])]
        told = f"{across.short} = {xs[column]}, {up.short} = {ys[row]}: {cell.word}"
        marks.append(
            tag(
                "g",
                tag("title", told),
                _cell(cell, most, wide, high, names),
                style=at(left + column * wide, bottom - (row + 1) * high),
                **pick(number, told, "you" in names),
            )
        )
    every = int(np.ceil(8.5 * max(len(value_text(x)) for x in xs) / wide))
    ticks = [
        tag("text", value_text(x), x=left + (n + 0.5) * wide, y=bottom + 18, text_anchor="middle")
        for n, x in enumerate(xs)
        if n % every == 0
    ] + [
        tag("text", value_text(y), x=left - 7, y=bottom - (n + 0.5) * high + 5, text_anchor="end")
        for n, y in enumerate(ys)
    ]
    return svg(
        width,
        bottom + _BELOW,
        tag("text", shorten(f"↑ {up.label}", width), y=16, font_weight=600),
        tag(
            "text", f"{across.label} →", x=width, y=bottom + 41, text_anchor="end", font_weight=600
        ),
        tag("g", ticks, fill="var(--muted)"),
        marks,
    )


def _cell(cell: Cell, most: float, wide: float, high: float, names: list[str]) -> list[Markup]:
    colour, sign = _LOOKS.get(cell.word, ("", ""))
    box = {"x": 1, "y": 1, "width": wide - 2, "height": high - 2, "rx": 3}
    parts = [tag("rect", **box, fill="var(--panel)")]
    if colour:
        strength = 0.12 + 0.28 * abs(cell.gain) / most
        parts.append(tag("rect", **box, fill=f"var(--{colour})", fill_opacity=strength))
    if names:
        look = {"stroke_width": 2.5} if "you" in names else {"stroke_dasharray": "4 3"}
        parts.append(tag("rect", **box, fill="none", stroke="var(--ink)", **look))
    number = f"{cell.mean:.3f}" if wide >= 62 else f"{cell.mean:.2f}".removeprefix("0")
    sign = "†" if cell.word == UNFINISHED else sign
    lines = [sign if wide < 38 or np.isnan(cell.mean) else sign + number]
    if names:
        lines.append(", ".join(names) if wide >= 80 else names[0][: 3 if wide < 48 else 7])
    for line, text in enumerate(lines):
        y = high / 2 + 13 * line + (-1 if names else 5)
        size = 12 if line else None
        parts.append(tag("text", text, x=wide / 2, y=y, text_anchor="middle", font_size=size))
    return parts
