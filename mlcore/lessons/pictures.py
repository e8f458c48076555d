"""The few kinds of picture that the lessons draw. All text is shown as typed."""

from collections.abc import Iterable, Mapping, Sequence
from importlib.resources import files
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from mlcore.arrays import Floats
from mlcore.lessons.lesson import Picture, Stage
from mlcore.lessons.scene import scene
from mlcore.plots.markup import Markup, join, svg, tag
from mlcore.plots.strips import BELOW_NAME, LANE_HEIGHT, LANE_PITCH, dot_lane
from mlcore.plots.sweep import score_axis, steady_limits, ticks

GREY, BLUE, ORANGE = "grey", "accent", "wrong"
GENERATED = "Generated illustrations."
STYLE = files("mlcore.lessons").joinpath("pictures.css").read_text("utf-8")
_HIGH = 196
_RULE: dict[str, Any] = {"stroke": "var(--ink)", "stroke_width": 1.5}


class Bar(NamedTuple):
    """A value of None is the student's to predict."""

    name: str
    value: float | None
    colour: str = GREY


class Lane(NamedTuple):
    """Dots along one axis, over a ``band`` if there is one."""

    name: str
    values: Floats
    colour: str = GREY
    band: tuple[float, float] | None = None


def bars(
    groups: Mapping[str, Sequence[Bar]], reading: str = "", *, form: str = ".2f", top: float = 0
) -> Picture:
    """Bars under their headings, on one scale from 0 to ``top`` or to the longest."""
    rows = [(heading, *bar[:2]) for heading, group in groups.items() for bar in group]
    data = pd.DataFrame(rows, columns=["group", "name", "value"]).astype({"value": float})
    top = top or data["value"].fillna(0).max() or 1
    parts = [
        (tag("p", title), (bar_line(bar, form, top) for bar in group))
        for title, group in groups.items()
    ]
    drawn = tag("div", parts, class_="lesson-bars")
    return Picture(drawn, "bars", "; ".join(groups), reading, data)


def bar_line(bar: Bar, form: str, top: float) -> Markup:
    size, text = 0.0, "?" if bar.value is None else "–"
    if bar.value is not None and not np.isnan(bar.value):
        size, text = 100 * bar.value / top, format(bar.value, form)
    fill = tag("i", style={"width": f"{size:.1f}%", "background": f"var(--{bar.colour})"})
    return tag("div", tag("span", bar.name), tag("span", fill), tag("b", text))


def gallery(photos: Iterable[tuple[Sequence[str], object]]) -> Picture:
    """Each photo is its labels and what stands under it."""
    cards = [
        tag("div", scene(labels, number), tag("p", words))
        for number, (labels, words) in enumerate(photos)
    ]
    return Picture(tag("div", cards, class_="lesson-photos"), "photos", "Photos", GENERATED)


def chips(names: Iterable[str], kind: str = "") -> Markup:
    return join(tag("span", name, class_=f"chip {kind}") for name in names)


def table(header: Sequence[object], rows: Iterable[Sequence[object]], reading: str = "") -> Picture:
    """The first cell of a row names it. Cells are text or markup."""
    head = tag("tr", (tag("th", cell, scope="col") for cell in header))
    body = (
        tag("tr", tag("th", name, scope="row"), (tag("td", cell) for cell in cells))
        for name, *cells in rows
    )
    drawn = tag("table", tag("thead", head), tag("tbody", body), class_="lesson-table")
    return Picture(drawn, "table", reading or "A table", reading)


def curves(
    lines: pd.DataFrame,
    colours: Mapping[str, str],
    up: str,
    reading: str,
    *,
    at: float | None = None,
    ringed: Mapping[str, Any] | None = None,
) -> Picture:
    """A line for each column, along the named index. ``ringed`` gives a line's place to mark."""
    xs, drawn = lines.index.to_numpy(float), lines.dropna(axis="columns", how="all")
    low, high = steady_limits(drawn.to_numpy().ravel().tolist())
    along = [(x, f"{x:g}") for x in xs] if len(xs) < 7 else ticks(xs[0], xs[-1] + 1e-6, 6)
    ends = drawn.ffill().iloc[-1].sort_values(ascending=False)

    def picture(width: int) -> Markup:
        wide = width - 134

        def x(value: Any) -> Any:
            return 10 + (wide - 20) * (value - xs[0]) / (np.ptp(xs) or 1)

        def y(value: Any) -> Any:
            return _HIGH * (high - value) / (high - low)

        parts = [
            *score_axis(wide, _HIGH, (low, high)),
            *(_text(text, x(tick), _HIGH + 18) for tick, text in along),
            _text(lines.index.name, wide / 2, _HIGH + 40),
        ]
        if at is not None:
            parts.append(tag("line", x1=x(at), x2=x(at), y2=_HIGH, **_RULE))
        lowest = 0.0
        for name, end in ends.items():
            colour, line = colours.get(str(name), GREY), drawn[name].dropna()
            points = " ".join(f"{x(a):.1f},{y(b):.1f}" for a, b in line.items())
            look = {"fill": "none", "stroke": f"var(--{colour})", "stroke_width": 3}
            dashes = "7 4" if colour == ORANGE else None
            parts.append(tag("polyline", points=points, stroke_dasharray=dashes, **look))
            if ringed and name in ringed:
                place = {"cx": x(ringed[str(name)]), "cy": y(line[ringed[str(name)]]), "r": 6}
                parts.append(tag("circle", **place, **look | {"stroke": "var(--ink)"}))
            if name in colours:
                lowest = max(y(end) + 5, lowest + 16)
                parts.append(_text(name, wide + 6, lowest, "start", colour))
        panel = tag("g", parts, transform="translate(46,32)")
        return svg(width, _HIGH + 78, tag("text", up, y=15), panel)

    return Picture(picture, "curves", f"{up}, by {lines.index.name}", reading, lines.reset_index())


def lanes(shown: Sequence[Lane], along: str, reading: str, *, at: float) -> Picture:
    """A row of dots for each lane, with a line ``at`` one value."""
    ends = np.concatenate([[*lane.values, *(lane.band or ()), at] for lane in shown])
    (low, high), bottom = steady_limits(ends.tolist()), LANE_PITCH * len(shown)

    def picture(width: int) -> Markup:
        def x(value: Any) -> Any:
            return 20 + (width - 40) * (value - low) / (high - low)

        parts = [_text(text, x(tick), bottom + 14) for tick, text in ticks(low, high, width / 60)]
        parts.append(_text(along, width / 2, bottom + 34))
        for number, (name, values, colour, band) in enumerate(shown):
            top, under = LANE_PITCH * number, None
            if band and not np.isnan(band).any():
                box = {"x": x(band[0]), "y": BELOW_NAME, "height": LANE_HEIGHT - BELOW_NAME}
                edge = {"fill": "var(--accent-soft)", "stroke": "var(--accent)", "rx": 4}
                under = tag("rect", width=x(band[1]) - x(band[0]), **box, **edge)
            parts.append(dot_lane(name, x(values[~np.isnan(values)]), colour, top, width, under))
            reach = {"y1": top + BELOW_NAME - 2, "y2": top + LANE_PITCH}
            parts.append(tag("line", x1=x(at), x2=x(at), **reach, **_RULE))
        return svg(width, bottom + 40, parts)

    rows = [(lane.name, value) for lane in shown for value in lane.values]
    return Picture(picture, "dots", along, reading, pd.DataFrame(rows, columns=["lane", "value"]))


def diagram(stages: Sequence[Stage], here: Sequence[int] | None = None) -> Picture:
    """The whole method; small, with the stages ``here`` marked, if those are given."""

    def box(number: int, stage: Stage) -> Markup:
        name = tag("b", f"{number} {stage.name}")
        if here is not None:
            return tag("li", name, aria_current="step" if number in here else None)
        strokes = zip(stage.sketch, (GREY, BLUE), strict=True)
        paths = (tag("path", d=d, stroke=f"var(--{colour})") for d, colour in strokes)
        return tag("li", svg(120, 60, paths, aria_hidden=True), name, tag("p", stage.text))

    boxes = (box(number, stage) for number, stage in enumerate(stages, 1))
    look = "lesson-method " + ("whole" if here is None else "small")
    return Picture(tag("ol", boxes, class_=look), "method", "The stages of the method")


def _text(words: object, x: float, y: float, anchor: str = "middle", colour: str = GREY) -> Markup:
    fill = f"var(--{'muted' if colour == GREY else colour})"
    return tag("text", words, x=x, y=y, text_anchor=anchor, fill=fill)
