"""The Tag page's drawings: counts with their intervals, and a line for the trade or the curve."""

import numpy as np
import pandas as pd

from mlcore.arrays import Floats
from mlcore.plots.markup import Markup, at, shorten, side_name, svg, tag
from mlcore.plots.sweep import score_axis, ticks

_ROW, _LEFT, _TOP, _HIGH = 30, 50, 28, 240


def counts_picture(table: pd.DataFrame, width: int) -> Markup:
    """A line for each row of the counts. If they are by a column, each label heads its groups."""
    left = min(170, width // 3)
    scale = (width - left - 60) / max(table["high"].max(), 1)
    marks, y = [], _ROW // 2
    for label, lines in table.groupby("label", sort=False):
        if table.columns[0] != "label":
            marks.append(tag("text", shorten(label, width), y=y + 5, font_weight=700))
            y += _ROW
        for name, *_, count, low, high in lines.itertuples(index=False):
            start, end = left + scale * low, left + scale * high
            span = {"x": start, "y": y - 6, "width": end - start, "height": 12}
            marks += [
                side_name(name or "(blank)", left - 10, y),
                tag("line", x1=left, x2=start, y1=y, y2=y, stroke="var(--line)"),
                tag("rect", tag("title", f"{low:,} to {high:,}"), **span, fill="var(--grey)", rx=3),
                tag("circle", cx=left + scale * count, cy=y, r=7, fill="var(--accent)"),
                tag("text", f"{count:,}", x=end + 12, y=y + 5),
            ]
            y += _ROW
    return svg(width, y - _ROW // 2, marks)


def line_picture(solid: Floats, dashed: Floats, across: str, upwards: str, width: int) -> Markup:
    """Two lines, each of points x (across, upwards), with the titles of the axes."""
    xs, ys = np.vstack([solid, dashed]).T
    wide, top = width - _LEFT - 12, 1.05 * max(ys.max(), 0.1)

    def x_of(value: float) -> float:
        return wide * (value - xs.min()) / np.ptp(xs)

    def line(points: Floats, **look: str) -> Markup:
        places = " ".join(f"{x_of(x):.1f},{_HIGH * (1 - y / top):.1f}" for x, y in points)
        return tag("polyline", points=places, fill="none", stroke_width=3, **look)

    numbers = [
        tag("text", text, x=x_of(value), y=_HIGH + 20, text_anchor="middle", fill="var(--muted)")
        for value, text in ticks(xs.min(), xs.max(), width / 70)
    ]
    marks = [
        score_axis(wide, _HIGH, (0, top)),
        numbers,
        tag("text", upwards, x=-_LEFT, y=-12),
        tag("text", across, x=wide / 2, y=_HIGH + 42, text_anchor="middle"),
        line(dashed, stroke="var(--muted)", stroke_dasharray="6 5"),
        line(solid, stroke="var(--accent)"),
    ]
    return svg(width, _TOP + _HIGH + 50, tag("g", marks, style=at(_LEFT, _TOP)))
