"""Label clusters as shelves of seats, with arcs between labels that occur together."""

import re
import textwrap
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from math import ceil
from typing import NamedTuple

import numpy as np

from mlcore.arrays import Floats, Labels
from mlcore.methods.labelsets.balanced_kmeans import Groups, co_occurrence
from mlcore.plots.markup import Markup, at, join, shorten, svg, tag
from mlcore.wording import counted

# With more labels than this, a shelf names only its commonest.
MOST_NAMED = 40
_MOST_ARCS = 12
_GUTTER, _GAP, _LETTER, _LINE = 26, 8, 7.2, 16
# A correlation counts from this many standard errors.
_CLEAR = 3
_CURVE = "M{:.0f},{:.0f}C{:.0f},{:.0f} {:.0f},{:.0f} {:.0f},{:.0f}"
_PLAIN_WORD = re.compile("[A-Za-z][a-z]+")
_SMALL = {"font_size": 13, "fill": "var(--paper)"}


@dataclass(frozen=True, eq=False)
class LabelFacts:
    """The labels of ``n_rows`` rows. ``together`` counts the rows that have both of two."""

    names: Sequence[str]
    together: Floats
    n_rows: int

    @classmethod
    def of(cls, Y: Labels, names: Sequence[str]) -> "LabelFacts":
        return cls(names, co_occurrence(Y == 1), len(Y))

    @property
    def rows(self) -> Floats:
        return self.together.diagonal()

    def correlations(self, labels: Sequence[int]) -> Floats:
        """Between those labels; 0 where chance, or a single shared row, could have made it."""
        both = self.together[np.ix_(labels, labels)]
        share = both.diagonal() / self.n_rows
        spread = np.sqrt(share * (1 - share)).clip(1e-9)
        found = (both / self.n_rows - np.outer(share, share)) / np.outer(spread, spread)
        clear = (np.abs(found) * np.sqrt(self.n_rows) >= _CLEAR) & ((found < 0) | (both > 1))
        return np.where(clear, found, 0)


class Seat(NamedTuple):
    """A place on a shelf, by its top left corner. It holds a ``label``, ``words`` or nothing."""

    x: float
    y: float
    shelf: int
    label: int | None
    words: str


class Shelves:
    """Where everything goes in ``width`` pixels. Each shelf runs from common labels to rare ones.

    ``named`` labels are never among those that a long shelf leaves out, and ``last`` ones go to
    its end. Labels in no cluster wait below the shelves.
    """

    def __init__(
        self,
        facts: LabelFacts,
        clusters: Groups,
        width: int,
        *,
        named: Sequence[int] = (),
        last: Sequence[int] = (),
        arcs: bool = True,
    ) -> None:
        self.facts, self.n_shelves = facts, len(clusters)
        n_labels = len(facts.names)
        cap, many = ceil(n_labels / len(clusters)), n_labels > MOST_NAMED
        waiting = sorted(set(range(n_labels)).difference(*clusters))
        groups = [*clusters, waiting] if waiting else clusters
        # Room for a whole word, or half a name; among many labels, for all but the very longest.
        needs = [
            max([min(len(name), 10), len(name) / 2 + 2, *map(len, name.split())])
            for name in facts.names
        ]
        least = np.clip(_LETTER * np.quantile(needs, 0.99 if many else 1) + 6, 64, 150) + _GAP
        fitting = int(width // (_GUTTER + _GAP + cap * least))
        columns = int(np.clip(fitting, 1, ceil(len(clusters) / 4)))
        room = width / columns - _GUTTER - (_GAP if columns > 1 else 0)
        across = int(np.clip(room // least, 1, cap))
        across = across if many else ceil(cap / ceil(cap / across))
        self.seat_width = room / across - _GAP
        lines = min(3, max(len(self._wrapped(name)) for name in facts.names))
        self.seat_height = 22 + _LINE * (min(lines, 2) if many else lines)
        most = max(across * max(6 // len(clusters), 1), 2) if many else n_labels
        tallest = min(max(cap, *map(len, clusters)), most)
        n_lines = ceil(tallest / across) + (ceil(len(clusters) / columns) - 1) * ceil(
            min(cap, most) / across
        )
        rise = float(np.clip(370 / n_lines - self.seat_height, 14, 60)) if arcs else 14

        self.seats: list[Seat] = []
        self.boards: list[tuple[float, float, float, float]] = []
        top = bottom = 0.0
        for shelf, labels in enumerate(groups):
            is_floor = shelf == len(clusters)
            column = 0 if is_floor else shelf % columns
            top, left = top if column else bottom, column * width / columns
            held = self._held(labels, most, set(named), set(last))
            free = 0 if is_floor else max(min(cap, most) - len(held), 0)
            per_line = across * (columns if is_floor else 1)
            for place, (label, words) in enumerate([*held, *[(None, "")] * free]):
                line, step = divmod(place, per_line)
                x = left + _GUTTER + step * (self.seat_width + _GAP)
                y = top + rise + 4 + line * (self.seat_height + rise)
                self.seats.append(Seat(x, y, shelf, label, words))
            end = self.seats[-1].y + self.seat_height + 6
            self.boards.append((left, top + 4, room + _GUTTER, end))
            bottom = max(bottom, end + 4)
        self.width, self.height, self._rise = width, bottom + 2, rise + 4
        self.seat_of = {seat.label: seat for seat in self.seats if seat.label is not None}

    def lines(self, text: str) -> list[str]:
        """``text`` as it fits a seat."""
        lines, most = self._wrapped(text), (self.seat_height - 22) // _LINE
        if len(lines) <= most:
            return lines
        return [*lines[: most - 1], shorten(" ".join(lines[most - 1 :]), self.seat_width)]

    def arcs(self, opacity: float) -> Iterator[Markup]:
        """Lines between the most correlated pairs of the labels that are named on a shelf."""
        labels = sorted(j for j, seat in self.seat_of.items() if seat.shelf < self.n_shelves)
        found = np.triu(self.facts.correlations(labels), 1) if labels else np.zeros((0, 0))
        for flat in np.argsort(-found, axis=None, kind="stable")[:_MOST_ARCS]:
            if found.flat[flat] > 0:
                pair = labels[flat // len(labels)], labels[flat % len(labels)]
                a, b = sorted((self.seat_of[j] for j in pair), key=lambda seat: (seat.y, seat.x))
                yield tag(
                    "path",
                    d=self._curve(a, b),
                    fill="none",
                    stroke="var(--accent)" if a.shelf == b.shelf else "var(--grey)",
                    stroke_dasharray=None if a.shelf == b.shelf else "5 4",
                    stroke_width=1 + 5 * found.flat[flat],
                    opacity=opacity,
                    key="arc-{}-{}".format(*pair),
                )

    def _curve(self, a: Seat, b: Seat) -> str:
        lean = np.sign(b.x - a.x) * self.seat_width * 0.3 / (1 + abs(b.x - a.x) / 150)
        x0, x1 = a.x + self.seat_width / 2 + lean, b.x + self.seat_width / 2 - lean
        if a.y == b.y:
            y = a.y - (self._rise - 4) * min(0.55 + (x1 - x0) / 700, 1.2)
            return _CURVE.format(x0, a.y, x0, y, x1, y, x1, b.y)
        y0 = a.y + self.seat_height
        return _CURVE.format(x0, y0, x0, (y0 + b.y) / 2, x1, (y0 + b.y) / 2, x1, b.y)

    def _wrapped(self, text: str) -> list[str]:
        room = max(int((self.seat_width - 4) / _LETTER), 4)
        # A plain word reads better cut short than broken. A code may differ only at its end.
        words = [
            word[: room - 1] + "…" if len(word) > room and _PLAIN_WORD.fullmatch(word) else word
            for word in text.split()
        ]
        # Letters differ in width, so a line of several words keeps some slack.
        room = min(room, max([int(0.9 * room), *map(len, words)]))
        return textwrap.wrap(" ".join(words), room) or [""]

    def _held(
        self, labels: list[int], most: int, named: set[int], last: set[int]
    ) -> list[tuple[int | None, str]]:
        rows, shown = self.facts.rows, labels
        if len(labels) > most:
            shown = sorted(labels, key=lambda j: (j not in named, -rows[j]))[: most - 1]
        order = sorted(shown, key=lambda j: (j in last, -rows[j]))
        held: list[tuple[int | None, str]] = [(j, self.facts.names[j]) for j in order]
        if len(shown) < len(labels):
            held.append((None, f"+ {len(labels) - len(shown):,}"))
        return held


def shelves_picture(
    facts: LabelFacts,
    clusters: Groups,
    width: int,
    *,
    marked: Mapping[int, str] | None = None,
    chosen: Sequence[int] = (),
    arcs: bool = True,
) -> Markup:
    """``marked`` labels are orange, with a few words each. A thread joins the ``chosen`` ones."""
    marked = marked or {}
    named = [*chosen, *(marked if len(marked) == 1 else ())]
    laid = Shelves(
        facts, clusters, width, named=named, last=list(marked) if arcs else [], arcs=arcs
    )
    w, h = laid.seat_width, laid.seat_height
    parts: list[object] = []
    for shelf, (x, top, length, end) in enumerate(laid.boards):
        if shelf == laid.n_shelves:
            turned = f"translate({x + 17:.0f} {top + h + 24:.0f}) rotate(-90)"
            parts.append(tag("text", "to place", transform=turned, fill="var(--muted)"))
            continue
        parts += [
            tag("rect", x=x, y=top, width=length, height=end - top, rx=6, fill="var(--panel)"),
            tag("rect", x=x, y=end - 1, width=length, height=4, rx=2, fill="var(--grey)"),
            tag("text", shelf + 1, x=x + 13, y=end - h / 2, text_anchor="middle", font_weight=700),
        ]
    if arcs:
        parts += laid.arcs(opacity=0.2 if chosen else 0.85)
    if len(chosen) > 1:
        seats = sorted((laid.seat_of[label] for label in chosen), key=lambda seat: seat.shelf)
        path = "M" + "L".join(f"{seat.x + w / 2:.0f} {seat.y + h / 2:.0f}" for seat in seats)
        thread = {"stroke": "var(--accent)", "stroke_width": 6, "stroke_linejoin": "round"}
        parts.append(tag("path", d=path, fill="none", key="thread", **thread))
    empty = {"fill": "none", "stroke": "var(--grey)", "stroke_dasharray": "2 4", "rx": 6}
    for seat in laid.seats:
        if seat.label is None:
            parts.append(tag("rect", x=seat.x, y=seat.y, width=w, height=h, **empty))
            middle = {"x": seat.x + w / 2, "y": seat.y + h / 2 + 5, "text_anchor": "middle"}
            parts.append(tag("text", seat.words, **middle) if seat.words else None)
    # In the labels' own order, so that an element stays in its place and can glide.
    for label, seat in sorted(laid.seat_of.items()):
        place = {"style": at(seat.x, seat.y), "key": f"label-{label}", "data_shelf": seat.shelf + 1}
        parts.append(tag("g", _label(laid, label, marked.get(label), label in chosen), **place))
    return svg(width, laid.height, parts)


def _label(laid: Shelves, label: int, mark: str | None, chosen: bool) -> Markup:
    w, h, rows = laid.seat_width, laid.seat_height, laid.facts.rows
    name, lines = laid.facts.names[label], laid.lines(laid.facts.names[label])
    fill, edge = ("paper", "grey") if mark is None else ("wrong-soft", "wrong")
    fill, edge, ink = ("accent", "accent", "paper") if chosen else (fill, edge, "ink")
    first = (h - 6 - _LINE * len(lines)) / 2 + 13 + (2 if mark else 0)
    middle = {"x": w / 2, "text_anchor": "middle", "fill": f"var(--{ink})"}
    bar = (w - 12) * rows[label] / max(rows.max(), 1)
    pill = 6.4 * len(mark or "") + 10
    return join(
        tag("title", f"{name}: {counted(int(rows[label]), 'row')}"),
        tag("rect", width=w, height=h, rx=6, fill=f"var(--{fill})", stroke=f"var(--{edge})"),
        tag("rect", x=6, y=h - 7, width=bar, height=3, fill="var(--grey)"),
        (tag("text", line, y=first + _LINE * n, **middle) for n, line in enumerate(lines)),
        [
            tag("rect", x=w - pill, y=-9, width=pill, height=16, rx=8, fill="var(--wrong)"),
            tag("text", mark, x=w - pill / 2, y=3, text_anchor="middle", **_SMALL),
        ]
        if mark
        else None,
    )
