"""The few kinds of picture that the lessons draw. All text is shown as typed."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from mlcore.arrays import Floats
from mlcore.plots.markup import Markup, join, svg, tag
from mlcore.ui.home.scene import scene
from mlcore.ui.lessons.lesson import Stage
from mlcore.ui.shell import elements

GREY, BLUE, ORANGE = "grey", "accent", "wrong"
GENERATED = "Generated illustrations."
_MOST_DOTS = 120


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
) -> None:
    """Bars under their headings, on one scale from 0 to ``top`` or to the longest."""
    rows = [(heading, *bar[:2]) for heading, group in groups.items() for bar in group]
    data = pd.DataFrame(rows, columns=["group", "name", "value"]).astype({"value": float})
    top = top or data["value"].fillna(0).max() or 1

    def line(name: str, value: float | None, colour: str) -> Markup:
        known = value is not None and not np.isnan(value)
        size = 100 * (value or 0) / top if known else 0
        look = {"width": f"{size:.1f}%", "background": f"var(--{colour})"}
        text = format(value, form) if known else "?" if value is None else "–"
        return join(tag("span", name), tag("span", tag("i", style=look)), tag("b", text))

    parts = [(tag("p", title), (line(*bar) for bar in group)) for title, group in groups.items()]
    _draw(tag("div", parts, class_="lesson-bars"), reading, "bars", "; ".join(groups), data)


def gallery(photos: Iterable[tuple[Sequence[str], object]], reading: str = "") -> None:
    """Each photo is its labels and what stands under it."""
    cards = [
        tag("div", scene(labels, number), tag("p", words))
        for number, (labels, words) in enumerate(photos)
    ]
    _draw(tag("div", cards, class_="lesson-photos"), f"{GENERATED} {reading}", "photos", "Photos")


def chips(names: Iterable[str], kind: str = "") -> Markup:
    return join(tag("span", name, class_=f"chip {kind}") for name in names)


def table(
    header: Sequence[object], rows: Iterable[Sequence[object]], reading: str = "", **more: Any
) -> None:
    """The first cell of a row names it. Cells are text or markup."""
    head = tag("tr", (tag("th", cell, scope="col") for cell in header))
    body = (
        tag("tr", tag("th", name, scope="row"), (tag("td", cell) for cell in cells))
        for name, *cells in rows
    )
    drawn = tag("table", tag("thead", head), tag("tbody", body), class_="lesson-table")
    _draw(drawn, reading, more.pop("key", "table"), reading or "A table", **more)


def curves(
    lines: pd.DataFrame,
    colours: Mapping[str, str],
    up: str,
    reading: str,
    *,
    at: float | None = None,
    ringed: Mapping[str, Any] | None = None,
) -> None:
    """A line for each column, along the named index. ``ringed`` gives a line's place to mark."""
    xs, ticks = lines.index.to_numpy(float), _ticks(lines.min().min(), lines.max().max())

    def picture(width: int) -> Markup:
        def x(value: Any) -> Any:
            return 54 + (width - 146) * (value - xs[0]) / (np.ptp(xs) or 1)

        def y(value: Any) -> Any:
            return 226 - 194 * (value - ticks[0]) / np.ptp(ticks)

        parts = [_text(up, 0, 15, "start", "ink"), _text(lines.index.name, x(xs.mean()), 268)]
        for tick in ticks:
            parts += [_rule(44, y(tick), width - 92, y(tick)), _text(tick, 38, y(tick) + 5, "end")]
        along = xs if len(xs) < 7 else _ticks(xs[0], xs[-1])
        parts += [_text(tick, x(tick), 246) for tick in along if xs[0] <= tick <= xs[-1]]
        if at is not None:
            parts.append(_rule(x(at), 26, x(at), 230, "ink"))
        drawn = lines.dropna(axis="columns", how="all")
        ends = drawn.ffill().iloc[-1].sort_values(ascending=False)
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
                parts.append(_text(name, width - 84, lowest, "start", colour))
        return svg(width, 274, parts)

    _draw(picture, reading, "curves", f"{up}, by {lines.index.name}", lines.reset_index())


def lanes(shown: Sequence[Lane], along: str, reading: str, *, at: float | None = None) -> None:
    """A row of dots for each lane, with a line ``at`` one value."""
    ends = np.concatenate([[*lane.values, *(lane.band or ()), at or 0] for lane in shown])
    ticks, pitch = _ticks(np.nanmin(ends), np.nanmax(ends)), 76 if len(shown) < 4 else 44
    bottom = pitch * len(shown)

    def picture(width: int) -> Markup:
        def x(value: Any) -> Any:
            return 24 + (width - 48) * (value - ticks[0]) / np.ptp(ticks)

        parts = [_text(tick, x(tick), bottom + 16) for tick in ticks]
        parts.append(_text(along, width / 2, bottom + 36))
        for number, (name, values, colour, band) in enumerate(shown):
            top, tall = pitch * number + 20, pitch - 24
            box = {"y": top, "height": tall, "rx": 4}
            parts.append(_text(name, 0, top - 5, "start", "ink"))
            parts.append(tag("rect", width=width, fill="var(--panel)", **box))
            if band and not np.isnan(band).any():
                edge = {"fill": "var(--accent-soft)", "stroke": "var(--accent)"}
                parts.append(tag("rect", x=x(band[0]), width=np.ptp(x(np.r_[band])), **box, **edge))
            dots = values[~np.isnan(values)][:_MOST_DOTS]
            heights = top + 6 + (tall - 12) * ((0.5 + 0.618 * np.arange(len(dots))) % 1)
            path = "".join(f"M{a:.0f} {b:.0f}h0" for a, b in zip(x(dots), heights, strict=True))
            size = {"stroke_width": 10 if len(dots) < 31 else 6, "stroke_linecap": "round"}
            parts.append(tag("path", d=path, stroke=f"var(--{colour})", **size))
            if at is not None:
                parts.append(_rule(x(at), top, x(at), top + tall, "ink"))
        return svg(width, bottom + 42, parts)

    rows = [(lane.name, value) for lane in shown for value in lane.values]
    _draw(picture, reading, "dots", along, pd.DataFrame(rows, columns=["lane", "value"]))


def diagram(stages: Sequence[Stage], here: Sequence[int] | None = None) -> None:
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
    _draw(tag("ol", boxes, class_=look), "", "method", "The stages of the method")


def _draw(picture: Any, reading: str, key: str, alt: str, data: Any = None, **more: Any) -> None:
    elements.drawing(picture, elements.literal(reading), key=key, alt=alt, data=data, **more)


def _ticks(low: float, high: float) -> Floats:
    """A few round numbers that reach from ``low`` to ``high``."""
    span = (high - low) or 0.1
    steps = 10 ** np.floor(np.log10(span / 5)) * np.array([1, 2, 5, 10])
    step = steps[span / steps <= 5.001][0]
    first = np.floor(low / step + 1e-9)
    return (np.arange(first, max(np.ceil(high / step - 1e-9), first + 1) + 1) * step).round(9)


def _text(words: object, x: float, y: float, anchor: str = "middle", colour: str = GREY) -> Markup:
    text = f"{words:zg}" if isinstance(words, float) else words
    fill = f"var(--{'muted' if colour == GREY else colour})"
    return tag("text", text, x=x, y=y, text_anchor=anchor, fill=fill)


def _rule(x1: float, y1: float, x2: float, y2: float, colour: str = "line") -> Markup:
    return tag("line", x1=x1, y1=y1, x2=x2, y2=y2, stroke=f"var(--{colour})", stroke_width=1.5)
