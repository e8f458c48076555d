"""A search's attempts, in the order in which they were tried."""

import pandas as pd

from mlcore.evaluation.metrics import Metric
from mlcore.plots.markup import Markup, at, svg, tag
from mlcore.plots.sweep import score_axis, steady_limits, value_text

READING = (
    "Each grey dot is one setting, scored within the training rows. The line is the best so far. "
    "The blue diamond is the best setting, scored on held-out rows."
)
_LEFT, _TOP, _HIGH, _BELOW, _TESTED = 46, 26, 220, 44, 76


def search_drawing(
    width: int, attempts: pd.DataFrame, metric: Metric, budget: int, tested: float | None
) -> Markup:
    """``attempts`` has each one's number, then its setting, and last its score."""
    scored = attempts.dropna(subset=attempts.columns[-1])
    numbers, scores = scored["attempt"], scored.iloc[:, -1]
    low, high = limits = steady_limits([*scores, scores.iloc[0] if tested is None else tested])
    wide = width - _LEFT
    step = (wide - _TESTED) / budget

    def y(score: float) -> float:
        return _HIGH * (high - score) / (high - low)

    xs = (numbers - 0.5) * step
    best = scores.cummax() if metric.higher_is_better else scores.cummin()
    stairs = "".join(f"H{x:.1f}V{y(score):.1f}" for x, score in zip(xs, best, strict=True))
    path = f"M{xs.iloc[0]:.1f} {y(best.iloc[0]):.1f}{stairs}"
    marks = [tag("path", d=path, fill="none", stroke="var(--grey)", stroke_width=2)]
    for x, (_, *values, score) in zip(xs, scored.itertuples(index=False), strict=True):
        pairs = zip(scored.columns[1:-1], map(value_text, values), strict=True)
        told = tag("title", ", ".join(map(" = ".join, pairs)), f": {score:.3f}")
        marks.append(tag("circle", told, cx=x, cy=y(score), r=4.5, fill="var(--grey)"))
    words = [
        tag("text", number, x=(number - 0.5) * step, y=_HIGH + 18, fill="var(--muted)")
        for number in dict.fromkeys([1, (budget + 1) // 2, budget])
    ]
    words.append(tag("text", "Attempt", x=(wide - _TESTED) / 2, y=_HIGH + 38))
    if tested is not None:
        x = wide - _TESTED / 2
        diamond = tag("path", d="M0-10 10 0 0 10-10 0Z", fill="var(--accent)")
        value = tag("text", f"{tested:.3f}", y=26 if y(tested) < 34 else -15, font_weight=700)
        words.append(tag("g", diamond, value, style=at(x, y(tested))))
        words.append(tag("text", "held out", x=x, y=_HIGH + 18))
    panel = [score_axis(wide, _HIGH, limits), marks, tag("g", words, text_anchor="middle")]
    title = tag("text", metric.heading, y=15, font_weight=600)
    return svg(width, _TOP + _HIGH + _BELOW, title, tag("g", panel, style=at(_LEFT, _TOP)))
