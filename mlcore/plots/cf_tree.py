"""The CF-Tree with its root on the left and a line for each leaf, so that names stay upright."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from mlcore.arrays import Integers
from mlcore.methods.boosting.cf_tree import CFTree, count
from mlcore.plots.leaf_labels import LeafLabels
from mlcore.plots.markup import Markup, pick, shorten, svg, tag

_HEAD, _ROOT, _LETTER = 24, 14, 7.4
_MUTED: dict[str, Any] = {"fill": "var(--muted)"}
_BRANCH = "M{0:.0f} {1:.0f}C{2:.0f} {1:.0f} {2:.0f} {4:.0f} {3:.0f} {4:.0f}"


def leaves_picture(
    tree: CFTree, found: LeafLabels, width: int, *, chosen: int | None = None, picks: bool = False
) -> Markup:
    """Each leaf with its theme and its rows. With ``picks``, a leaf reports its number from 1."""
    n_leaves = len(found.sizes)
    left = max(0.24 * width, width - 440)
    room = width - left - 78
    names = [_name_lines(found.name(leaf), room) for leaf in range(n_leaves)]
    pitch = float(np.clip(400 / n_leaves, 10 + 16 * max(map(len, names)), 48))
    parts = [
        *_branches(tree, found.sizes, left, pitch, chosen),
        tag("text", "leaf and its theme", x=left + 6, y=15, **_MUTED),
        tag("text", "rows", x=width - 10, y=15, text_anchor="end", **_MUTED),
    ]
    for leaf, lines in enumerate(names):
        fill, ink = "accent-soft" if found.themes[leaf] else "panel", "ink"
        if leaf == chosen:
            fill, ink = "accent", "paper"
        y = _HEAD + pitch * (leaf + 0.5) + 5
        top = y - 8 * (len(lines) - 1)
        box = {"x": left, "y": y - 3.5 - pitch / 2, "width": width - left, "height": pitch - 3}
        marks = [
            tag("title", found.title(leaf)),
            tag("rect", rx=10, fill=f"var(--{fill})", **box),
            tag("text", leaf + 1, x=left + 17, y=y, text_anchor="middle", font_weight=700),
            (tag("text", line, x=left + 34, y=top + 16 * n) for n, line in enumerate(lines)),
            tag("text", f"{found.sizes[leaf]:,}", x=width - 10, y=y, text_anchor="end"),
        ]
        choice = pick(leaf + 1, found.title(leaf), leaf == chosen) if picks else {}
        parts.append(tag("g", marks, fill=f"var(--{ink})", data_leaf=leaf + 1, **choice))
    return svg(width, _HEAD + pitch * n_leaves, parts)


def _name_lines(name: str, room: float) -> list[str]:
    """A theme on one line if it fits, or else each of its labels on its own."""
    first, plus, second = name.partition(" + ")
    if _LETTER * len(name) <= room or not plus:
        return [shorten(name, room + 10)]
    return [shorten(first, room + 10), shorten(f"+ {second}", room + 10)]


def entries_picture(
    tree: CFTree, width: int, *, newest: tuple[int, int] | None = None, split: Sequence[int] = ()
) -> Markup:
    """Each leaf with its entries, as circles that count their rows.

    The entry at ``newest``, a node and a position in it, is blue. Nodes in ``split`` are framed.
    """
    leaves = tree.leaves()
    held = [count(tree.nodes[node].cfs).astype(int) for node in leaves]
    left = max(0.2 * width, width - 400)
    step = (width - left - 36) / tree.branching_factor
    pitch = float(np.clip(340 / len(leaves), 26, 48))
    radius = min(step / 2 - 1, pitch / 2 - 3.5)
    reached = leaves.index(newest[0]) if newest else None
    parts = [
        *_branches(tree, np.array(list(map(sum, held))), left, pitch, reached),
        tag("text", "leaf and its entries", x=left + 6, y=15, **_MUTED),
    ]
    for leaf, node in enumerate(leaves):
        y = _HEAD + pitch * (leaf + 0.5)
        box = {"x": left, "y": y + 1.5 - pitch / 2, "width": width - left - 1, "height": pitch - 3}
        frame = {"stroke": "var(--wrong)", "stroke_width": 2} if node in split else {}
        parts.append(tag("rect", rx=10, fill="var(--panel)", **box, **frame))
        parts.append(tag("text", leaf + 1, x=left + 8, y=y + 5, font_weight=700))
        for position, n_rows in enumerate(held[leaf]):
            fill, ink = ("accent", "paper") if (node, position) == newest else ("line", "ink")
            x = left + 32 + step * (position + 0.5)
            number = {"y": y + 4.5, "text_anchor": "middle", "font_size": 13, "data_entry": n_rows}
            parts.append(tag("circle", cx=x, cy=y, r=radius, fill=f"var(--{fill})"))
            parts.append(tag("text", n_rows, x=x, fill=f"var(--{ink})", **number))
    return svg(width, _HEAD + pitch * len(leaves), parts)


def _branches(
    tree: CFTree, sizes: Integers, right: float, pitch: float, chosen: int | None
) -> Iterator[Markup]:
    """From the root to the leaves at ``right``, thicker for more rows. Blue leads to ``chosen``."""
    leaf_at = {node: leaf for leaf, node in enumerate(tree.leaves())}
    levels = [[tree.root]]
    while tree.nodes[levels[-1][0]].children:
        levels.append([child for node in levels[-1] for child in tree.nodes[node].children])
    below = {n: [leaf_at[end] for end in tree.leaves_under(n)] for level in levels for n in level}
    ys = {node: _HEAD + pitch * (np.mean(leaves) + 0.5) for node, leaves in below.items()}
    xs = np.linspace(right, _ROOT, len(levels))[::-1]
    for depth, level in enumerate(levels[:-1]):
        start, end = xs[depth : depth + 2]
        for node in level:
            # The blue branch comes last, so that it lies on top.
            for child in sorted(tree.nodes[node].children, key=lambda n: chosen in below[n]):
                path = _BRANCH.format(start, ys[node], (start + end) / 2, end, ys[child])
                colour = "var(--accent)" if chosen in below[child] else "var(--grey)"
                thickness = 1 + 16 * sizes[below[child]].sum() / max(sizes.sum(), 1)
                yield tag("path", d=path, fill="none", stroke=colour, stroke_width=thickness)
    for x, level in zip(xs, levels[:-1], strict=False):
        yield from (
            tag("circle", cx=x, cy=ys[n], r=min(8, right / len(levels) / 4), **_MUTED)
            for n in level
        )
    if len(levels) > 1:
        yield tag("text", "root", y=15, **_MUTED)
