"""Rows as dots on a line from no to yes, those with a label above those without it."""

from collections.abc import Mapping

import numpy as np

from mlcore.arrays import Floats
from mlcore.plots.label_study import LabelStudy
from mlcore.plots.markup import Markup, shorten, svg, tag

_MOST_DOTS = 400
# A lane's name takes its top, and its dots the rest.
LANE_HEIGHT, LANE_PITCH, BELOW_NAME = 56, 60, 22
_PANEL = 182


def dot_lane(name: str, xs: Floats, colour: str, top: float, width: int, *under: object) -> Markup:
    """A strip with a dot at each of ``xs``. ``under`` are marks, placed from the strip's top."""
    shown = np.random.RandomState(0).permutation(xs)[:_MOST_DOTS]
    ys = np.random.RandomState(1).uniform(BELOW_NAME + 4, LANE_HEIGHT - 7, len(shown))
    radius = 4 if len(shown) > 10 else 5
    dots = (
        tag("circle", cx=round(x), cy=round(y), r=radius) for x, y in zip(shown, ys, strict=True)
    )
    if len(shown) < len(xs):
        name += f" ({len(shown)} drawn)"
    return tag(
        "g",
        tag("rect", width=width, height=LANE_HEIGHT, rx=6, fill="var(--panel)"),
        under,
        tag("text", name, x=8, y=17, fill="var(--muted)"),
        tag("g", dots, fill=f"var(--{colour})", fill_opacity=0.75),
        transform=f"translate(0,{top})",
    )


def strips_picture(
    study: LabelStudy, panels: Mapping[str, tuple[Floats, str]], width: int
) -> Markup:
    """By its title, a panel has a score for every row, and the name of the part that it draws."""
    parts: list[object] = []
    muted, end = {"fill": "var(--muted)"}, {"x": width, "text_anchor": "end"}
    for number, (title, (scores, part)) in enumerate(panels.items()):
        rows, auc, top = study.parts[part], study.auc(scores)[part], _PANEL * number
        # A few far rows would push all the others into one spot.
        low, high = np.quantile(scores, [0.01, 0.99])
        xs = 10 + (width - 20) * np.clip((scores - low) / (high - low or 1), 0, 1)
        foot = top + 2 * LANE_PITCH + 42
        parts += [
            tag("text", title, y=top + 17, font_weight=700, font_size=17),
            tag("text", "" if np.isnan(auc) else f"{auc:.0%} in order", y=top + 17, **end),
            tag("text", "← looks like no", y=foot, **muted),
            tag("text", "looks like yes →", y=foot, **muted, **end),
        ]
        for lane, (word, colour) in enumerate([("with", "accent"), ("without", "grey")]):
            alike = xs[rows[study.y[rows] == 1 - lane]]
            name = f"Rows {word} “{shorten(study.name, width - 220)}”: {len(alike):,}"
            parts.append(dot_lane(name, alike, colour, top + 26 + LANE_PITCH * lane, width))
    return svg(width, _PANEL * len(panels) - 12, parts)
