"""The labelsets of LC-RAKEL and of RAkEL, and the votes that each label gets."""

from collections.abc import Sequence
from functools import partial

import numpy as np

from mlcore.methods.labelsets.balanced_kmeans import Groups
from mlcore.methods.labelsets.draws import Draw
from mlcore.plots.label_draws import cluster_of_label
from mlcore.plots.markup import Markup, side_name, svg, tag
from mlcore.ui.label_clusters.clusters import LC_RAKEL, current_draws, shelves_control
from mlcore.ui.shell import controls, elements, page, widgets
from mlcore.wording import counted

MOST_NAMED_LABELS = 30
_ANSWERS = {
    "lc-rakel": "Each model takes one label from every shelf.",
    "rakel": "RAkEL has no shelves. Each of its models takes k labels at random.",
}


def labelsets_view() -> None:
    drawn = current_draws()
    names = drawn.facts.names
    with page.beside():
        options = {"lc-rakel": "LC-RAKEL", "rakel": "RAkEL"}
        method = widgets.segments("Method", "drawn", options)
        shelves_control()
        controls.parameter_control(LC_RAKEL, "n_models")
        page.try_this("Switch to RAkEL, and compare the votes.")
    draw = drawn.random if method == "rakel" else drawn.clustered
    elements.drawing(
        partial(labelset_columns, draw, names, drawn.clusters),
        "Each column of dots is one model, and each grey band is a shelf.",
        key="labelsets",
        alt=f"The labels that each of {options[method]}'s models learns",
        data=lambda: {
            "model": range(1, len(draw.labelsets) + 1),
            "labels": [", ".join(names[j] for j in labels) for labels in draw.labelsets],
        },
    )
    elements.notes(draw.notes)
    page.answer(
        _ANSWERS[method],
        f"A label gets one vote from each model that learns it. Here a label gets {_votes(draw)}.",
    )


def _votes(draw: Draw) -> str:
    low, high = int(draw.votes.min()), int(draw.votes.max())
    return (f"{low} to " if low < high else "") + counted(high, "vote")


def labelset_columns(draw: Draw, names: Sequence[str], clusters: Groups, width: int) -> Markup:
    """As many models as fit, each a column of dots. Labels go in the order of their clusters."""
    homes = cluster_of_label(clusters, len(names))
    order, named = np.argsort(homes, kind="stable"), len(names) <= MOST_NAMED_LABELS
    needed = 7.8 * max(map(len, names)) + 14
    gutter = min(needed, 0.36 * width) if named else 70
    pitch = float(np.clip(320 / len(names), 17 if named else 0, 28))
    if named and gutter < needed:
        # A long name takes two lines.
        pitch = 31
    span, ys = width - gutter - (40 if named else 0), 24 + pitch * (order.argsort() + 0.5)
    shown = draw.labelsets[: int(span // 9)]
    step, count = min(span / len(shown), 40), counted(len(draw.labelsets), "model")
    title = count if len(shown) == len(draw.labelsets) else f"first {len(shown)} of {count}"
    parts = [tag("text", title, x=gutter, y=15, fill="var(--muted)")]
    for number, labels in enumerate(clusters):
        top, tall = ys[labels].min() - pitch / 2, pitch * len(labels)
        band = {"y": top + 2.5, "width": width, "height": max(tall - 5, 1), "rx": 5}
        parts.append(tag("rect", fill="var(--panel)", stroke="var(--line)", **band))
        if not named and tall > 16:
            parts.append(tag("text", f"shelf {number + 1}", x=6, y=top + tall / 2 + 5))
    if named:
        right = {"x": width - 8, "text_anchor": "end"}
        parts.append(tag("text", "votes", y=15, fill="var(--muted)", **right))
        for name, y, votes in zip(names, ys + 5, draw.votes, strict=True):
            parts.append(side_name(name, gutter - 6, y - 5))
            ink = "var(--ink)" if votes else "var(--wrong)"
            parts.append(tag("text", votes, y=y, fill=ink, font_weight=600, **right))
    for number, labels in enumerate(shown):
        x, r = gutter + step * (number + 0.5), min(0.4 * step, 6)
        stem = tag("path", d=f"M{x:.1f} {min(ys[labels]):.0f}V{max(ys[labels]):.0f}")
        dots = (tag("circle", cx=x, cy=ys[j], r=r, data_label=j, stroke="none") for j in labels)
        parts.append(tag("g", stem, dots, stroke="var(--grey)", fill="var(--accent)"))
    return svg(width, 26 + pitch * len(names), parts)
