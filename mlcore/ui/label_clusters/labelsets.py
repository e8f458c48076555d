"""The labelsets of LC-RAKEL and of RAkEL, and the votes that each label gets."""

from collections.abc import Sequence
from functools import partial

import numpy as np

from mlcore.data.errors import counted
from mlcore.methods.labelsets.balanced_kmeans import Groups
from mlcore.methods.labelsets.draws import Draw
from mlcore.plots.labelset_tables import cluster_of_label, labelset_table, rows_in_common
from mlcore.plots.markup import Markup, side_name, svg, tag
from mlcore.ui.label_clusters.clusters import show_labels
from mlcore.ui.label_clusters.current import LC_RAKEL, current_draws, show_settings
from mlcore.ui.shell import controls, elements, page, widgets

MOST_NAMED_LABELS = 30
_READINGS = {
    "LC-RAKEL": "Each column is one model, with exactly one label from every shelf.",
    "RAkEL": "RAkEL draws blindly: a model can take two labels from one shelf and miss another.",
}


def labelsets_view() -> None:
    drawn = current_draws()
    figure, beside = page.figure_and_controls()
    with beside:
        controls.parameter_controls(LC_RAKEL, ["labelset_size", "n_models"], across=1)
        show_settings()
        page.try_this("Lower m until a label has no vote. It can then never be predicted.")
    with figure:
        draws = {"LC-RAKEL": drawn.clustered, "RAkEL": drawn.random}
        options = {title.lower(): title for title in draws}
        method = options[
            widgets.segments("Drawn by", "drawn", options, label_visibility="collapsed")
        ]
        elements.drawing(
            partial(labelset_columns, draws[method], drawn.facts.names, drawn.clusters),
            _READINGS[method],
            key="labelsets",
            alt=f"The labels that each of {method}'s models holds",
            data=partial(labelset_table, {method: draws[method].labelsets}, drawn.facts.names),
        )
        elements.notes(draws[method].notes)
    ours, theirs = drawn.clustered, drawn.random
    models = counted(len(ours.labelsets), "model")
    detail = f"Under RAkEL it gets {_votes(theirs)}."
    if len(drawn.clusters) > 1:
        a, b = (rows_in_common(draw.labelsets, drawn.Y) for draw in (ours, theirs))
        detail += (
            f" Two labels of one model share {a:.1f} training rows on average; there, {b:.1f}."
        )
    page.answer(f"From LC-RAKEL's {models}, a label gets {_votes(ours)}.", detail)
    if fold := page.details():
        both = {"LC-RAKEL": ours.labelsets, "RAkEL": theirs.labelsets}
        with fold:
            table = labelset_table(both, drawn.facts.names)
            show_labels(table, "labelsets", "Every model's labelset under both methods", height=250)


def _votes(draw: Draw) -> str:
    low, high = int(draw.votes.min()), int(draw.votes.max())
    return (f"{low} to " if low < high else "") + counted(high, "vote")


def labelset_columns(draw: Draw, names: Sequence[str], clusters: Groups, width: int) -> Markup:
    """As many models as fit, each a column of dots. Labels go in the order of their clusters."""
    homes = cluster_of_label(clusters, len(names))
    order, named = np.argsort(homes, kind="stable"), len(names) <= MOST_NAMED_LABELS
    needed = 7.8 * max(map(len, names)) + 14
    gutter = min(needed, 0.36 * width) if named else 70
    pitch = 31 if named and gutter < needed else float(np.clip(320 / len(names), 17 * named, 28))
    span, ys = width - gutter - 40 * named, 24 + pitch * (order.argsort() + 0.5)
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
