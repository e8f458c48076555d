"""A race's standings: a lane for each entrant, from its own threshold to the learned ones."""

from collections.abc import Sequence

import numpy as np

from mlcore.evaluation.metrics import Metric
from mlcore.models.best.entrant import BEHIND, FAILED, NO_TIME, WINNER, Standing
from mlcore.plots.markup import Markup, at, shorten, svg, tag

_LANE, _MARGIN = 50, 56
_OUT = (BEHIND, NO_TIME, FAILED)


def race_drawing(width: int, standings: Sequence[Standing], metric: Metric) -> Markup:
    """The lanes are in the order of the race, and better is always to the right."""

    def place(each: Standing) -> tuple[bool, int, float]:
        return each.status != WINNER, -each.round, -np.nan_to_num(metric.gain(each.score))

    values = [metric.gain(v) for s in standings for v in (s.score, s.plain_score) if np.isfinite(v)]
    high = max(values, default=1.0)
    # A wider scale than the scores need, so that a tiny gap looks tiny.
    span = max(high - min(values, default=0.0), 0.1 * abs(high)) or 1.0

    def x(value: float) -> float:
        return width - _MARGIN - (high - metric.gain(value)) / span * (width - _MARGIN - 10)

    ranked, lanes = sorted(standings, key=place), []
    for each in standings:
        leads = each is ranked[0] and each.round > 0
        colour = (
            "var(--accent)" if leads else "var(--grey)" if each.status in _OUT else "var(--ink)"
        )
        status = f"{each.status} in round {each.round}" if each.status == BEHIND else each.status
        marks = [
            tag("text", shorten(each.name, width / 2), y=14, font_weight=700 if leads else None),
            tag("text", status, x=width, y=14, text_anchor="end", fill="var(--muted)"),
            tag("line", x2=width, y1=29, y2=29, stroke="var(--line)"),
        ]
        if np.isfinite(each.score):
            start, end = x(each.plain_score), x(each.score)
            look = {"stroke": colour, "stroke_width": 2}
            marks += [
                tag("path", d=f"M{start:.1f} 29H{end:.1f}", key=f"gain-{each.name}", **look),
                tag("circle", cx=start, cy=29, r=5, fill="var(--paper)", **look),
                tag("circle", cx=end, cy=29, r=7, fill=colour, key=f"score-{each.name}"),
                tag("rect", x=end + 8, y=20, width=46, height=18, fill="var(--paper)"),
                tag("text", f"{each.score:.3f}", x=end + 11, y=34),
            ]
        lanes.append(tag("g", marks, style=at(0, _LANE * ranked.index(each)), key=each.name))
    return svg(width, _LANE * len(standings) - 8, lanes)
