"""The CF-Tree as an icicle, over the labels of the rows in its leaves."""

import textwrap
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from scipy.special import bdtrc

from mlcore.arrays import Floats, Integers, Labels
from mlcore.data.errors import counted
from mlcore.methods.boosting.cf_tree import CFTree, count
from mlcore.plots.markup import Markup, join, pick, shorten, side_name, svg, tag

MOST_LABELS = 12
NO_THEME = "mixed"
_LEAST_SHARE = 0.25
_LEAF_HEIGHT, _ROW_HEIGHT = 112, 19


@dataclass(frozen=True, eq=False)
class LeafLabels:
    """``counts`` is leaves x labels: how many of a leaf's ``sizes`` rows have the label."""

    names: Sequence[str]
    sizes: Integers
    counts: Integers

    @classmethod
    def of(cls, tree: CFTree, leaves: Integers, Y: Labels, names: Sequence[str]) -> "LeafLabels":
        """``leaves`` is the leaf of each row of ``Y``."""
        counts = np.zeros((len(tree.leaves()), Y.shape[1]), dtype=np.int64)
        rows, labels = np.nonzero(Y)
        np.add.at(counts, (leaves[rows], labels), 1)
        return cls(names, np.bincount(leaves, minlength=len(counts)), counts)

    @cached_property
    def shares(self) -> Floats:
        return self.counts / np.maximum(self.sizes, 1)[:, None]

    @cached_property
    def overall(self) -> Floats:
        return self.counts.sum(axis=0) / max(self.sizes.sum(), 1)

    @cached_property
    def themes(self) -> list[list[int]]:
        """For each leaf, up to two labels that are common in it, and more so than by chance."""
        luck = bdtrc(self.counts - 1, self.sizes[:, None], self.overall) * len(self.names)
        excess = (self.shares - self.overall) * ((luck <= 0.05) & (self.shares >= _LEAST_SHARE))
        return [
            [int(j) for j in np.argsort(-row, kind="stable")[:2] if row[j] > 0] for row in excess
        ]

    def name(self, leaf: int) -> str:
        return " + ".join(self.names[label] for label in self.themes[leaf]) or NO_THEME

    def title(self, leaf: int) -> str:
        return f"Leaf {leaf + 1}: {self.name(leaf)}, {counted(int(self.sizes[leaf]), 'row')}"

    def shown(self) -> list[int]:
        """The themes, and then the commonest labels, in the order of the leaves where they peak."""
        themes = {label for theme in self.themes for label in theme}
        chosen = sorted(range(len(self.names)), key=lambda j: (j not in themes, -self.overall[j]))
        peaks = ((self.shares - self.overall) * np.sqrt(self.sizes)[:, None]).argmax(axis=0)
        return sorted(chosen[:MOST_LABELS], key=lambda label: peaks[label])


class Box(NamedTuple):
    """A node, from ``left`` to ``right`` in shares of the whole width. ``leaf`` is None above."""

    node: int
    depth: int
    left: float
    right: float
    leaf: int | None


def boxes(tree: CFTree, sizes: Any) -> list[Box]:
    """Every node, the leaves in their order. A leaf's width is its size, but never nothing."""
    widths = np.maximum(sizes, max(np.sum(sizes), 1) * min(0.012, 0.3 / len(sizes)))
    edges = np.r_[0, np.cumsum(widths)] / widths.sum()
    place = {node: leaf for leaf, node in enumerate(tree.leaves())}

    def below(node: int, depth: int) -> Iterator[Box]:
        under = tree.leaves_under(node)
        yield Box(node, depth, edges[place[under[0]]], edges[place[under[-1]] + 1], place.get(node))
        for child in tree.nodes[node].children:
            yield from below(child, depth + 1)

    return list(below(tree.root, 0))


def icicle_picture(
    tree: CFTree,
    found: LeafLabels,
    width: int,
    *,
    chosen: int | None = None,
    picks: bool = True,
    set_aside: int = 0,
) -> Markup:
    """A leaf reports its number from 1. ``set_aside`` counts the rows that the tree left out."""
    labels, nodes = found.shown(), boxes(tree, found.sizes)
    longest = max(len(found.names[label]) for label in labels)
    gutter = float(np.clip(7.8 * longest + 8, 92, max(0.29 * width, 130)))
    span, depth = width - gutter - 2, nodes[-1].depth
    level = min(18, 54 / max(depth, 1))
    top = depth * level + 2
    strip = top + _LEAF_HEIGHT + 3
    heat = strip + 20 * (1 + bool(set_aside))
    pitch = _ROW_HEIGHT if len(labels) > 8 and gutter > 7.8 * longest + 6 else 31
    bottom = heat + pitch * len(labels)

    def aside(text: str, y: float, **look: Any) -> Markup:
        return side_name(text, gutter - 6, y - 5, **look)

    muted, entries = {"fill": "var(--muted)"}, count(tree.entries())
    parts: list[object] = [
        aside("root", 14, **muted) if depth else None,
        aside(counted(len(found.sizes), "leaf", "leaves"), top + 56, **muted),
        aside("rows", strip - 10, **muted),
        aside(counted(len(entries), "entry", "entries"), strip + 12, **muted),
        (aside(found.names[j], heat + pitch * (n + 0.5) + 5) for n, j in enumerate(labels)),
    ]
    if set_aside:
        wide = span * set_aside / (set_aside + entries.sum())
        parts.append(aside("outliers", strip + 32, **muted))
        words = f"{counted(set_aside, 'row')} set aside"
        parts.append(tag("text", words, x=gutter + wide + 4, y=strip + 33, fill="var(--wrong)"))
        parts.append(_rect(gutter, strip + 22, wide, 12, "wrong"))
    for box in nodes:
        x, w = gutter + span * box.left, span * (box.right - box.left)
        if (leaf := box.leaf) is None:
            parts.append(_rect(x, 2 + box.depth * level, w, level - min(3, level / 3), "line"))
            continue
        is_chosen, inside = leaf == chosen, count(tree.nodes[box.node].cfs)
        fill = "accent" if is_chosen else "accent-soft" if found.themes[leaf] else "panel"
        starts = x + w * (inside.cumsum() - inside) / inside.sum()
        shares = found.shares[leaf, labels]
        column = [
            tag("title", found.title(leaf)),
            tag("rect", x=x, y=top, width=w, height=bottom - top, fill="transparent"),
            _rect(x, top, w, _LEAF_HEIGHT, fill, data_leaf=leaf + 1),
            _leaf_words(found, leaf, x, top, w, "paper" if is_chosen else "ink"),
            (
                _rect(start, strip + 2, w * n / inside.sum(), 12, "grey", gap=1)
                for start, n in zip(starts, inside, strict=True)
            ),
            (
                _rect(x, heat + pitch * n, w, pitch - 1, "accent", opacity=0.04 + 0.96 * share)
                for n, share in enumerate(shares)
            ),
        ]
        if is_chosen:
            frame = {"fill": "none", "stroke": "var(--ink)", "stroke_width": 2}
            column.append(tag("rect", x=x - 1, y=top, width=w, height=bottom - top, **frame))
        parts.append(tag("g", column, **_choice(found, leaf, chosen, picks)))
    return svg(width, bottom + 2, parts)


def _choice(found: LeafLabels, leaf: int, chosen: int | None, picks: bool) -> dict[str, Any]:
    return pick(leaf + 1, found.title(leaf), leaf == chosen) if picks else {}


def _leaf_words(found: LeafLabels, leaf: int, x: float, top: float, w: float, ink: str) -> Markup:
    """Its name, upright if there is room and else turned, and its number of rows."""
    words = [found.names[label] for label in found.themes[leaf]] or [NO_THEME]
    look = {"text_anchor": "middle", "fill": f"var(--{ink})"}
    size, middle, room = f"{found.sizes[leaf]:,}", x + (w - 2) / 2, _LEAF_HEIGHT - 20
    upright = w >= min(7.4 * max(map(len, words)) + 18, room)
    lines = [words[0], *(f"+ {word}" for word in words[1:])]
    if upright:
        letters, most = max(int(w / 7.8), 4), 5 // len(lines)
        lines = [
            part
            for line in lines
            for part in textwrap.wrap(line, letters, max_lines=most, placeholder="…")
        ]
    else:
        joined = " ".join(lines)
        lines = lines[: int(w // 16)] if w >= 32 or 7.2 * len(joined) > room else [joined]
        lines = [line if len(line) <= 12 else shorten(line, room - 8) for line in lines if w >= 16]
    turn = f"translate({middle:.1f} {top + room / 2 + 2:.1f})" + ("" if upright else " rotate(-90)")
    texts = (tag("text", line, y=16 * n + 13 - 8 * len(lines)) for n, line in enumerate(lines))
    rows = tag("text", size, x=middle, y=top + _LEAF_HEIGHT - 5, font_weight=600, **look)
    return join(tag("g", texts, transform=turn, **look), rows if w > 8 * len(size) + 2 else None)


def entries_picture(
    tree: CFTree,
    width: int,
    *,
    path: Sequence[int] = (),
    split: Sequence[int] = (),
    entry: int | None = None,
) -> Markup:
    """The tree over its entries, each a bar as tall as its rows.

    The nodes of ``path`` are blue, as is the ``entry`` at that position among all. Those that have
    just ``split`` are framed.
    """
    held = [count(tree.nodes[leaf].cfs) for leaf in tree.leaves()]
    nodes = boxes(tree, [len(sizes) + 0.4 for sizes in held])
    gutter, depth, tallest = 58, nodes[-1].depth, max(max(map(max, held)), 4)
    level = min(36, 130 / (depth + 1))
    span, floor = (
        min(width - gutter, 46 * sum(len(sizes) + 0.4 for sizes in held)),
        (depth + 1) * level + 130,
    )
    firsts = np.cumsum([0, *map(len, held)])
    levels = {depth * level: "leaves", floor - 26: "entries"} | ({0: "root"} if depth else {})
    parts: list[object] = [
        tag("text", word, y=y + min(level, 30) / 2 + 6, fill="var(--muted)")
        for y, word in levels.items()
    ]
    for box in nodes:
        x, w, y = gutter + span * box.left, span * (box.right - box.left), 2 + box.depth * level
        frame = {"stroke": "var(--wrong)", "stroke_width": 3} if box.node in split else {}
        fill, ink = ("accent", "paper") if box.node in path else ("line", "ink")
        parts.append(_rect(x, y, w, level * 0.85, fill, gap=4, key=f"node-{box.node}", **frame))
        if box.leaf is None:
            continue
        if w > 22 and level > 17:
            middle = {"x": x + w / 2 - 2, "y": y + level * 0.42 + 5, "text_anchor": "middle"}
            parts.append(tag("text", box.leaf + 1, fill=f"var(--{ink})", **middle))
        step = w / (len(held[box.leaf]) + 0.4)
        for place, n in enumerate(held[box.leaf]):
            left, tall = x + step * place, max(96 * n / tallest, 3)
            fill = "accent" if firsts[box.leaf] + place == entry else "grey"
            parts.append(_rect(left, floor - tall, step, tall, fill, data_entry=int(n)))
            if step > 17 or fill == "accent":
                above = {"x": left + step / 2 - 1, "y": floor - tall - 4, "text_anchor": "middle"}
                parts.append(tag("text", int(n), **above))
    return svg(width, floor + 4, parts)


def _rect(x: float, y: float, w: float, h: float, fill: str, gap: float = 2, **more: Any) -> Markup:
    place = {"x": round(x, 1), "y": y, "width": round(max(w - gap, 0.6 * w), 1), "height": h}
    return tag("rect", fill=f"var(--{fill})", **place, **more)
