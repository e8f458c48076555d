"""One metric along several parameters, side by side on one axis of scores."""

from collections.abc import Sequence
from math import floor, log10
from typing import NamedTuple

import numpy as np

from mlcore.evaluation.ties import BEST, LEADING, UNFINISHED, Placing
from mlcore.methods.registry import Parameter, Value
from mlcore.plots.markup import Markup, at, join, pick, shorten, svg, tag
from mlcore.plots.sensitivity import spans_orders

_LEFT, _GAP, _LEGEND, _ABOVE, _BELOW = 46, 14, 24, 28, 48
_STAR = "M0-11 3.2-4.2 10.5-3.4 5.1 1.7 6.5 8.9 0 5.3-6.5 8.9-5.1 1.7-10.5-3.4-3.2-4.2Z"


class Curve(NamedTuple):
    """``settings`` says where each of the ``values`` is in the placing."""

    parameter: Parameter
    values: Sequence[Value]
    settings: Sequence[int]
    current: Value
    default: Value


def value_text(value: Value) -> str:
    if isinstance(value, bool):
        return "yes" if value else "no"
    return f"{value:.3g}" if isinstance(value, float) else str(value)


def steady_limits(
    scores: Sequence[float], before: tuple[float, float] | None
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
    placed: Placing,
    limits: tuple[float, float],
    baseline: tuple[str, float] | None,
) -> Markup:
    """A panel for each curve; on a phone, one below the other. A point reports ``curve,value``."""
    stacked = width < 170 * len(curves)
    wide = width - _LEFT if stacked else (width - _LEFT + _GAP) / len(curves) - _GAP
    high = 120 if stacked else 230
    step = _ABOVE + high + _BELOW
    panels = [
        tag(
            "g",
            _Panel(wide, high, limits).draw(n, curve, placed, baseline, stacked or not n),
            style=at(
                _LEFT + (not stacked) * n * (wide + _GAP), _LEGEND + _ABOVE + stacked * n * step
            ),
        )
        for n, curve in enumerate(curves)
    ]
    legend = []
    if placed.band:
        legend += [tag("rect", y=3, width=22, height=14, fill="var(--accent-soft)")]
        legend += [tag("text", "within noise of the best", x=28, y=15)]
    if baseline:
        x = 200 * bool(legend)
        legend += [_dashed(x, x + 24, 10)]
        legend += [tag("text", f"{baseline[0]} {baseline[1]:.3f}", x=x + 30, y=15)]
    return svg(width, _LEGEND + step * (len(curves) if stacked else 1), legend, panels)


class _Panel(NamedTuple):
    wide: float
    high: float
    limits: tuple[float, float]

    def y(self, score: float) -> float:
        return self.high * (self.limits[1] - score) / (self.limits[1] - self.limits[0])

    def draw(
        self,
        number: int,
        curve: Curve,
        placed: Placing,
        baseline: tuple[str, float] | None,
        with_axis: bool,
    ) -> Markup:
        xs, means = self._positions(curve.values), placed.means[list(curve.settings)]
        band = None
        if placed.band:
            top, bottom = self.y(placed.band[1]) - 3, self.y(placed.band[0]) + 3
            size = {"y": top, "width": self.wide, "height": bottom - top}
            band = tag("rect", **size, fill="var(--accent-soft)", key=f"band-{number}")
        known = [(x, self.y(mean)) for x, mean in zip(xs, means, strict=True) if not np.isnan(mean)]
        path = "L".join(f"{x:.1f} {y:.1f}" for x, y in known)
        is_line = path and not isinstance(curve.default, str | bool)
        look = {"fill": "none", "stroke": "var(--grey)", "stroke_width": 2}
        return join(
            band,
            self._scale(with_axis),
            _dashed(0, self.wide, self.y(baseline[1])) if baseline else None,
            self._you(number, xs[curve.values.index(curve.current)], curve.current),
            tag("path", d=f"M{path}", **look, key=f"line-{number}") if is_line else None,
            self._points(number, curve, xs, placed),
            self._names(curve, xs),
        )

    def _positions(self, values: Sequence[Value]) -> list[float]:
        numbers = [v for v in values if isinstance(v, int | float) and not isinstance(v, bool)]
        if len(numbers) < max(len(values), 2):
            return [(n + 0.5) * self.wide / len(values) for n in range(len(values))]
        places = np.log(numbers) if spans_orders(numbers) else np.array(numbers)
        return (16 + (self.wide - 32) * (places - places.min()) / np.ptp(places)).tolist()

    def _scale(self, with_axis: bool) -> list[Markup]:
        low, high = self.limits
        least = (high - low) / (self.high / 26)
        unit = 10.0 ** floor(log10(least))
        step = next(unit * times for times in (1, 2, 5, 10) if unit * times >= least)
        decimals = max(0, -floor(log10(step) + 1e-9))
        marks = [tag("rect", width=self.wide, height=self.high, fill="none", stroke="var(--line)")]
        for tick in np.arange(np.ceil(low / step), high / step) * step + 0.0:
            y = self.y(tick)
            marks.append(tag("line", x2=self.wide, y1=y, y2=y, stroke="var(--line)", opacity=0.6))
            if with_axis:
                look = {"text_anchor": "end", "fill": "var(--muted)"}
                marks.append(tag("text", f"{tick:.{decimals}f}", x=-6, y=y + 5, **look))
        return marks

    def _you(self, number: int, x: float, value: Value) -> Markup:
        return tag(
            "g",
            tag("line", y1=-4, y2=self.high, stroke="var(--ink)", stroke_width=1.5),
            tag("rect", x=-16, y=-23, width=32, height=20, rx=10, fill="var(--ink)"),
            tag("text", "you", y=-9, text_anchor="middle", fill="var(--paper)"),
            style=at(x, 0),
            key=f"you-{number}",
            data_you=value,
        )

    def _points(self, number: int, curve: Curve, xs: list[float], placed: Placing) -> list[Markup]:
        edges = np.r_[0, np.add(xs[1:], xs[:-1]) / 2, self.wide]
        points = []
        for n, (value, setting) in enumerate(zip(curve.values, curve.settings, strict=True)):
            mean, standing = placed.means[setting], placed.standings[setting]
            score = "" if np.isnan(mean) else f"{mean:.3f}, "
            told = f"{curve.parameter.short} = {value_text(value)}: {score}{standing}"
            column = {"x": edges[n], "width": edges[n + 1] - edges[n], "height": self.high + 22}
            parts = [tag("title", told), tag("rect", **column, fill="transparent")]
            if score:
                place = at(xs[n], self.y(mean))
                parts.append(tag("g", _mark(standing), style=place, key=f"dot-{number}-{value}"))
            chosen = pick(f"{number},{n}", told, value == curve.current)
            points.append(tag("g", parts, key=f"point-{number}-{value}", **chosen))
        return points

    def _names(self, curve: Curve, xs: list[float]) -> Markup:
        """As many values as there is room for, yours first."""
        ticks: list[tuple[float, str, Value]] = []
        pairs = sorted(zip(xs, curve.values, strict=True), key=lambda p: p[1] != curve.current)
        for x, value in pairs:
            text = shorten(value_text(value), max(self.wide / len(xs), 60))
            if all(abs(x - other) > 3.7 * len(text + said) + 5 for other, said, _ in ticks):
                ticks.append((x, text, value))
        title = f"{curve.parameter.label}, default {value_text(curve.default)}"
        title = title if len(title) * 6.3 < self.wide else shorten(curve.parameter.label, self.wide)
        return tag(
            "g",
            (
                tag("text", text, x=x, y=self.high + 18, fill="var(--muted)")
                if value != curve.current
                else tag("text", text, x=x, y=self.high + 18, font_weight=700)
                for x, text, value in ticks
            ),
            tag("text", title, x=self.wide / 2, y=self.high + 40),
            text_anchor="middle",
            pointer_events="none",
        )


def _mark(standing: str) -> Markup:
    if standing == BEST:
        return tag("path", d=_STAR, fill="var(--accent)")
    if standing == UNFINISHED:
        return tag("circle", r=4, fill="var(--paper)", stroke="var(--grey)", stroke_width=2)
    leads = standing in LEADING
    return tag("circle", r=6 if leads else 4.5, fill="var(--accent)" if leads else "var(--grey)")


def _dashed(start: float, end: float, y: float) -> Markup:
    look = {"stroke": "var(--muted)", "stroke_width": 1.5, "stroke_dasharray": "6 4"}
    return tag("line", x1=start, x2=end, y1=y, y2=y, **look)
