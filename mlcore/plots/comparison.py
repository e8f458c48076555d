"""Methods side by side on one metric, with a panel for each data set."""

from math import ceil

import numpy as np
import pandas as pd

from mlcore.evaluation.ranking import Standings
from mlcore.plots.markup import Markup, at, shorten, side_name, svg, tag
from mlcore.plots.sweep import standing_mark, ticks

_ROW, _TITLE, _AXIS, _GAP, _NARROWEST = 30, 26, 30, 22, 130
_LETTER_WIDTH = 8


def comparison_points(standings: Standings) -> pd.DataFrame:
    """A row for each data set and method that has a mean."""
    frames = {
        "mean": standings.mean,
        "sd": standings.deviation,
        "rank": standings.ranks,
        "splits": standings.splits,
        "finished": standings.finished,
        "standing": standings.places,
    }
    n_datasets, n_methods = standings.mean.shape
    points = pd.DataFrame(
        {
            "dataset": standings.mean.index.repeat(n_methods),
            "method": np.tile(standings.mean.columns, n_datasets),
            "metric": standings.metric.name,
            **{name: frame.to_numpy().ravel() for name, frame in frames.items()},
            "planned_splits": standings.planned.to_numpy().repeat(n_methods),
        }
    )
    return points[points["mean"].notna().to_numpy()].reset_index(drop=True)


def comparison_drawing(width: int, points: pd.DataFrame, axis_title: str) -> Markup:
    """Each panel has its own scale, as data sets differ far more than methods do."""
    methods, panels = list(points["method"].unique()), list(points.groupby("dataset", sort=False))
    left = min(_LETTER_WIDTH * max(map(len, methods)) + 12, 0.42 * width)
    most_across = max(1, int((width - left) // (_NARROWEST + _GAP)))
    down = ceil(len(panels) / most_across)
    across = ceil(len(panels) / down)
    wide, step = (width - left) / across - _GAP, _TITLE + _ROW * len(methods) + _AXIS
    parts = []
    for number, (dataset, rows) in enumerate(panels):
        line, column = divmod(number, across)
        top = line * step + _TITLE
        if column == 0:
            parts += [
                side_name(method, left - 10, top + _ROW * (position + 0.5))
                for position, method in enumerate(methods)
            ]
        panel = _panel(str(dataset), rows, methods, wide)
        parts.append(tag("g", panel, style=at(left + column * (wide + _GAP), top)))
    middle = (left + width - _GAP) / 2
    title = tag("text", axis_title, x=middle, y=down * step + 10, text_anchor="middle")
    return svg(width, down * step + 18, parts, title)


def _panel(dataset: str, rows: pd.DataFrame, methods: list[str], wide: float) -> list[Markup]:
    means, spreads = rows["mean"].to_numpy(), rows["sd"].fillna(0).to_numpy()
    low, high = (means - spreads).min(), (means + spreads).max()
    margin, height = max(high - low, 0.01) * 14 / wide + 0.002, _ROW * len(methods)
    low, high = low - margin, high + margin

    def x(value: float) -> float:
        return wide * (value - low) / (high - low)

    marks = [
        tag("text", shorten(dataset, wide + _GAP), x=wide / 2, y=-8, text_anchor="middle"),
        tag("rect", width=wide, height=height, fill="none", stroke="var(--line)"),
    ]
    for tick, text in ticks(low, high, wide / 60):
        marks.append(tag("line", x1=x(tick), x2=x(tick), y2=height, stroke="var(--line)"))
        look = {"text_anchor": "middle", "fill": "var(--muted)"}
        marks.append(tag("text", text, x=x(tick), y=height + 18, **look))
    for method, mean, spread, standing in zip(
        rows["method"], means, spreads, rows["standing"], strict=True
    ):
        y = _ROW * (methods.index(method) + 0.5)
        ends = {"x1": x(mean - spread), "x2": x(mean + spread), "y1": y, "y2": y}
        marks.append(tag("line", **ends, stroke="var(--grey)", stroke_width=1.5))
        told = tag("title", f"{method}: {mean:.4f}, {standing}")
        marks.append(tag("g", told, standing_mark(standing), style=at(x(mean), y)))
    return marks
