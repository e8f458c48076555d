"""A race's standings: a lane for each entrant, on one axis of the metric."""

from collections.abc import Sequence
from functools import partial
from math import inf, isfinite, nan
from typing import NamedTuple

import numpy as np
import pandas as pd

from mlcore.evaluation.metrics import Metric
from mlcore.models.best.entrant import WINNER, Standing
from mlcore.models.best.winner import Winner
from mlcore.plots.markup import Markup, at, shorten, svg, tag
from mlcore.ui.shell import elements

_LANE, _LEFT, _RIGHT, _AXIS = 44, 18, 64, 44


class Lane(NamedTuple):
    """``place`` is on the metric's axis, and ``figure`` is written beside it."""

    name: str
    status: str
    place: float
    figure: str
    interval: tuple[float, float] = (nan, nan)


def show_race(standings: Sequence[Standing], metric: Metric) -> None:
    lanes = [Lane(s.name, s.status, s.score, f"{s.score:.3f}") for s in _ranked(standings, metric)]
    _show(lanes, standings, metric, "The scores so far. Each round uses more of your rows.")


def show_result(winner: Winner) -> None:
    """Rivals left in different rounds, so each stands at its gap from the winner in its own."""
    first, *rivals = _ranked(winner.standings, winner.metric)
    lanes = [Lane(first.name, first.status, winner.score, f"{winner.score:.3f}", winner.interval)]
    for rival in rivals:
        gap = f"{rival.gap:+.3f}".replace("-", "−")
        lanes.append(Lane(rival.name, rival.status, winner.score + rival.gap, gap))
    usual = "the same labels for all rows"
    lanes.append(Lane("No model", usual, winner.baseline, f"{winner.baseline:.3f}"))
    reading = "The bar is where the winner's score on new rows is likely to lie."
    _show(lanes, winner.standings, winner.metric, reading)


def _ranked(standings: Sequence[Standing], metric: Metric) -> list[Standing]:
    def place(each: Standing) -> tuple[bool, float]:
        return each.status != WINNER, -metric.gain(each.gap) if isfinite(each.gap) else inf

    return sorted(standings, key=place)


def _show(lanes: list[Lane], standings: Sequence[Standing], metric: Metric, reading: str) -> None:
    elements.drawing(
        partial(race_drawing, lanes=lanes, metric=metric),
        reading,
        key="race",
        alt="; ".join(f"{lane.name}: {lane.status}" for lane in lanes),
        data=pd.DataFrame(standings).astype({"setting": str}),
    )


def race_drawing(width: int, lanes: Sequence[Lane], metric: Metric) -> Markup:
    """The first lane is the leader's. The axis starts at 0, so that a tiny gap looks tiny."""
    ends = [value for lane in lanes for value in (lane.place, *lane.interval) if isfinite(value)]
    top = np.ceil(10 * max([0.1, *ends])) / 10

    def x(value: float) -> float:
        return round(_LEFT + max(value, 0) / top * (width - _LEFT - _RIGHT), 1)

    marks = []
    for number, lane in enumerate(lanes):
        colour, weight = ("var(--grey)", None) if number else ("var(--accent)", 700)
        own = [
            tag("text", shorten(lane.name, width / 2), y=14, font_weight=weight),
            tag("text", lane.status, x=width, y=14, text_anchor="end", fill="var(--muted)"),
            tag("line", x1=_LEFT, x2=x(top), y1=28, y2=28, stroke="var(--line)"),
        ]
        low, high = lane.interval
        if isfinite(high):
            span = {"x": x(low), "width": x(high) - x(low)}
            own.append(tag("rect", y=23, height=10, rx=5, fill=colour, opacity=0.35, **span))
        if isfinite(lane.place):
            after = x(high if isfinite(high) else lane.place) + 10
            own += [
                tag("circle", cx=x(lane.place), cy=28, r=7, fill=colour, key=f"dot-{lane.name}"),
                tag("rect", x=after - 2, y=19, width=54, height=18, fill="var(--paper)"),
                tag("text", lane.figure, x=after, y=33, font_weight=weight),
            ]
        marks.append(tag("g", own, style=at(0, _LANE * number), key=lane.name))
    bottom, look = _LANE * len(lanes), {"text_anchor": "middle", "fill": "var(--muted)"}
    for tick in np.linspace(0, top, 3):
        marks.append(tag("text", f"{tick:.3g}", x=x(tick), y=bottom + 12, **look))
    title = f"{metric.title} ({'higher' if metric.higher_is_better else 'lower'} is better)"
    marks.append(tag("text", title, x=x(top / 2), y=bottom + 34, **look))
    return svg(width, bottom + _AXIS, marks)
