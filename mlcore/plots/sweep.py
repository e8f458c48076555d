"""One metric along several parameters, side by side on one axis of scores."""

from collections.abc import Mapping, Sequence
from math import floor, log10
from typing import NamedTuple

import numpy as np

from mlcore.arrays import Floats
from mlcore.evaluation.differences import BEST, LEADING, UNFINISHED, Placing
from mlcore.methods.registry import Parameter, Value
from mlcore.plots.markup import Markup, at, join, pick, shorten, svg, tag

_LEFT, _GAP, _LEGEND, _ABOVE, _BELOW = 46, 14, 24, 28, 48
_STAR = "M0-11 3.2-4.2 10.5-3.4 5.1 1.7 6.5 8.9 0 5.3-6.5 8.9-5.1 1.7-10.5-3.4-3.2-4.2Z"


class Curve(NamedTuple):
    """``settings`` says where each of the ``values`` is in ``placed``.

    Without a ``current`` value, no "you" is drawn, and no point can be picked. ``title`` tells the
    curve from others of the same parameter. ``before`` has the scores that it had a moment ago,
    by value, which stay as a faint line.
    """

    parameter: Parameter
    values: Sequence[Value]
    placed: Placing
    settings: Sequence[int]
    current: Value
    default: Value
    title: str = ""
    before: Mapping[Value, float] = {}

    @property
    def means(self) -> Floats:
        return self.placed.means[list(self.settings)]


def value_text(value: Value) -> str:
    if isinstance(value, bool):
        return "yes" if value else "no"
    return f"{value:.3g}" if isinstance(value, float) else str(value)


def ticks(low: float, high: float, most: float) -> list[tuple[float, str]]:
    """Round values along an axis, each with its text."""
    least = (high - low) / most
    unit = 10.0 ** floor(log10(least))
    step = next(unit * times for times in (1, 2, 5, 10) if unit * times >= least)
    decimals = max(0, -floor(log10(step) + 1e-9))
    # Adding 0 turns -0 into 0.
    values = np.arange(np.ceil(low / step), high / step) * step + 0.0
    return [(value, f"{value:.{decimals}f}") for value in values.tolist()]


def steady_limits(
    scores: Sequence[float], before: tuple[float, float] | None = None
) -> tuple[float, float]:
    """An axis that holds the scores. It stays as ``before`` while they fill half of it.

    The eye can then follow a curve as a slider moves it.
    """
    low, high = float(np.nanmin(scores)), float(np.nanmax(scores))
    spread = max(high - low, 0.02)
    margin = (1.24 * spread - (high - low)) / 2
    if before and before[0] <= low - 0.04 * spread and high + 0.04 * spread <= before[1]:
        return before if before[1] - before[0] <= 2 * spread else (low - margin, high + margin)
    return low - margin, high + margin


def sweep_drawing(
    width: int,
    curves: Sequence[Curve],
    limits: tuple[float, float],
    baseline: tuple[str, float] | None = None,
    deviations: Floats | None = None,
) -> Markup:
    """A panel for each curve; on a phone, one below the other. A point reports ``curve,value``.

    With each setting's ``deviations``, its point has a bar of that length to either side.
    """
    stacked = width < 170 * len(curves)
    wide = width - _LEFT if stacked else (width - _LEFT + _GAP) / len(curves) - _GAP
    high = 120 if stacked else 230
    step = _ABOVE + high + _BELOW
    panel, panels = _Panel(wide, high, limits, deviations), []
    for number, curve in enumerate(curves):
        if stacked:
            place = at(_LEFT, _LEGEND + _ABOVE + number * step)
        else:
            place = at(_LEFT + number * (wide + _GAP), _LEGEND + _ABOVE)
        drawn = panel.draw(number, curve, baseline, stacked or number == 0)
        panels.append(tag("g", drawn, style=place))
    legend = []
    if any(curve.placed.band for curve in curves):
        swatch = tag("rect", y=3, width=22, height=14, fill="var(--accent-soft)")
        legend += [swatch, tag("text", "nothing is clearly better", x=28, y=15)]
    if baseline:
        x, name = 200 if legend else 0, f"{baseline[0]} {baseline[1]:.3f}"
        legend += [_dashed(x, x + 24, 10), tag("text", name, x=x + 30, y=15)]
    return svg(width, _LEGEND + step * (len(curves) if stacked else 1), legend, panels)


class _Panel(NamedTuple):
    wide: float
    high: float
    limits: tuple[float, float]
    deviations: Floats | None

    def y(self, score: float) -> float:
        return self.high * (self.limits[1] - score) / (self.limits[1] - self.limits[0])

    def draw(
        self, number: int, curve: Curve, baseline: tuple[str, float] | None, with_axis: bool
    ) -> Markup:
        xs, leading, band = self._positions(curve.values), curve.placed.band, None
        if leading:
            top, bottom = self.y(leading[1]) - 3, self.y(leading[0]) + 3
            size = {"y": top, "width": self.wide, "height": bottom - top}
            band = tag("rect", **size, fill="var(--accent-soft)", key=f"band-{number}")
        before = np.array([curve.before.get(value, np.nan) for value in curve.values])
        is_line = not isinstance(curve.values[0], str | bool)
        lines = [
            self._line(xs, before, opacity=0.3, key=f"before-{number}"),
            self._line(xs, curve.means, key=f"line-{number}"),
        ]
        return join(
            band,
            score_axis(self.wide, self.high, self.limits, with_axis),
            _dashed(0, self.wide, self.y(baseline[1])) if baseline else None,
            self._heading(number, curve, xs),
            self._bars(curve, xs, curve.means),
            lines if is_line else None,
            self._points(number, curve, xs),
            self._names(curve, xs),
        )

    def _line(self, xs: list[float], scores: Floats, **look: object) -> Markup | None:
        known = [(x, score) for x, score in zip(xs, scores, strict=True) if not np.isnan(score)]
        path = "L".join(f"{x:.1f} {self.y(score):.1f}" for x, score in known)
        look |= {"fill": "none", "stroke": "var(--grey)", "stroke_width": 2}
        return tag("path", d=f"M{path}", **look) if known else None

    def _positions(self, values: Sequence[Value]) -> list[float]:
        numbers = [v for v in values if isinstance(v, int | float) and not isinstance(v, bool)]
        if len(numbers) < max(len(values), 2):
            return [(n + 0.5) * self.wide / len(values) for n in range(len(values))]
        spans_orders = min(numbers) > 0 and max(numbers) >= 50 * min(numbers)
        places = np.log(numbers) if spans_orders else np.array(numbers)
        return (16 + (self.wide - 32) * (places - places.min()) / np.ptp(places)).tolist()

    def _bars(self, curve: Curve, xs: list[float], means: Floats) -> list[Markup]:
        if self.deviations is None:
            return []
        return [
            tag(
                "line", x1=x, x2=x, y1=self.y(mean - sd), y2=self.y(mean + sd), stroke="var(--grey)"
            )
            for x, mean, sd in zip(xs, means, self.deviations[list(curve.settings)], strict=True)
            if sd > 0
        ]

    def _heading(self, number: int, curve: Curve, xs: list[float]) -> Markup:
        """Above the panel: where you stand, or else the curve's title."""
        if curve.current is None:
            title = shorten(curve.title, self.wide)
            return tag("text", title, x=self.wide / 2, y=-8, text_anchor="middle")
        x, value = xs[curve.values.index(curve.current)], curve.current
        return tag(
            "g",
            tag("line", y1=-4, y2=self.high, stroke="var(--ink)", stroke_width=1.5),
            tag("rect", x=-16, y=-23, width=32, height=20, rx=10, fill="var(--ink)"),
            tag("text", "you", y=-9, text_anchor="middle", fill="var(--paper)"),
            style=at(x, 0),
            key=f"you-{number}",
            data_you=value,
        )

    def _points(self, number: int, curve: Curve, xs: list[float]) -> list[Markup]:
        edges = np.r_[0, np.add(xs[1:], xs[:-1]) / 2, self.wide]
        points = []
        for n, (value, setting) in enumerate(zip(curve.values, curve.settings, strict=True)):
            mean, standing = curve.placed.means[setting], curve.placed.standings[setting]
            score = "" if np.isnan(mean) else f"{mean:.3f}, "
            told = f"{curve.parameter.short} = {value_text(value)}: {score}{standing}"
            column = {"x": edges[n], "width": edges[n + 1] - edges[n], "height": self.high + 22}
            parts = [tag("title", told), tag("rect", **column, fill="transparent")]
            if score:
                place = at(xs[n], self.y(mean))
                parts.append(
                    tag("g", standing_mark(standing), style=place, key=f"dot-{number}-{value}")
                )
            chosen = {}
            if curve.current is not None:
                chosen = pick(f"{number},{n}", told, value == curve.current)
            points.append(tag("g", parts, key=f"point-{number}-{value}", **chosen))
        return points

    def _names(self, curve: Curve, xs: list[float]) -> Markup:
        """As many values as there is room for, yours first."""
        named: list[tuple[float, str, Value]] = []
        pairs = sorted(zip(xs, curve.values, strict=True), key=lambda p: p[1] != curve.current)
        for x, value in pairs:
            text = shorten(value_text(value), max(self.wide / len(xs), 60))
            if all(abs(x - other) > 3.7 * len(text + said) + 5 for other, said, _ in named):
                named.append((x, text, value))
        title = curve.parameter.label
        if curve.default is not None:
            title += f", default {value_text(curve.default)}"
        title = title if len(title) * 6.3 < self.wide else shorten(curve.parameter.label, self.wide)
        return tag(
            "g",
            (
                tag("text", text, x=x, y=self.high + 18, fill="var(--muted)")
                if value != curve.current
                else tag("text", text, x=x, y=self.high + 18, font_weight=700)
                for x, text, value in named
            ),
            tag("text", title, x=self.wide / 2, y=self.high + 40),
            text_anchor="middle",
            pointer_events="none",
        )


def score_axis(
    wide: float, high: float, limits: tuple[float, float], with_numbers: bool = True
) -> list[Markup]:
    """A panel's frame, with a level line at each round score."""
    marks = [tag("rect", width=wide, height=high, fill="none", stroke="var(--line)")]
    for tick, text in ticks(*limits, high / 26):
        y = high * (limits[1] - tick) / (limits[1] - limits[0])
        marks.append(tag("line", x2=wide, y1=y, y2=y, stroke="var(--line)", opacity=0.6))
        if with_numbers:
            marks.append(tag("text", text, x=-6, y=y + 5, text_anchor="end", fill="var(--muted)"))
    return marks


def standing_mark(standing: str) -> Markup:
    """A star for the best, blue where nothing is clearly better, and hollow if unfinished."""
    if standing == BEST:
        return tag("path", d=_STAR, fill="var(--accent)")
    if standing == UNFINISHED:
        return tag("circle", r=4, fill="var(--paper)", stroke="var(--grey)", stroke_width=2)
    leads = standing in LEADING
    return tag("circle", r=6 if leads else 4.5, fill="var(--accent)" if leads else "var(--grey)")


def _dashed(start: float, end: float, y: float) -> Markup:
    look = {"stroke": "var(--muted)", "stroke_width": 1.5, "stroke_dasharray": "6 4"}
    return tag("line", x1=start, x2=end, y1=y, y2=y, **look)
