"""The ways in. A card's picture is an emblem of its page, and shows no data."""

from base64 import b64encode
from collections.abc import Callable

import streamlit as st

from mlcore.plots.markup import Markup, join, svg, tag
from mlcore.plots.style import GREY, faint
from mlcore.ui.shell import address

# An image cannot read the theme, so this blue lies between the light one and the dark one.
_BLUE, _FAINT = "#2F86C8", faint(GREY, 0.4)


def show_starts() -> None:
    with st.container(horizontal=True, key="starts"):
        address.link("learn", "Start lesson 1", {"lesson": "labels", "step": "start"})
        address.link("data", "Use your own data")


def show_cards() -> None:
    st.header("Look inside two methods, then put them to work", anchor=False)
    with st.container(key="cards"):
        for target, values, title, text, emblem in _CARDS:
            with st.container(key=f"card-{target}", gap="xxsmall"):
                image = b64encode(svg(240, 100, emblem()).encode()).decode()
                st.html(tag("img", src=f"data:image/svg+xml;base64,{image}", alt=""))
                address.link(target, title, values)
                st.caption(text)


def _box(x: float, y: float, width: float, height: float, colour: str, radius: int = 3) -> Markup:
    return tag("rect", x=x, y=y, width=width, height=height, rx=radius, fill=colour)


def _line(path: str, colour: str = GREY, width: float = 2) -> Markup:
    return tag("path", d=path, fill="none", stroke=colour, stroke_width=width)


def _dot(x: float, y: float, colour: str, radius: float = 5) -> Markup:
    return tag("circle", cx=x, cy=y, r=radius, fill=colour)


def _shelves() -> Markup:
    seats = [
        _box(32 + 46 * seat, 14 + 27 * shelf, 38, 14, _BLUE if seat == taken else _FAINT, 7)
        for shelf, taken in enumerate((1, 2, 0))
        for seat in range(4)
    ]
    return join(_line("M26 32H214M26 59H214M26 86H214"), _line("M97 21L143 48L51 75", _BLUE), seats)


def _icicle() -> Markup:
    nodes = [(30, 12, 180), (30, 27, 104), (137, 27, 73)]
    leaves = [(30, 58), (91, 43), (137, 30), (170, 40)]
    cells = [
        _box(x, 60 + 11 * label, width, 8, _BLUE if label == leaf % 3 else faint(GREY, 0.18), 2)
        for leaf, (x, width) in enumerate(leaves)
        for label in range(3)
    ]
    nodes += [(x, 42, width) for x, width in leaves]
    return join((_box(x, y, width, 12, _FAINT) for x, y, width in nodes), cells)


def _trees() -> Markup:
    return join(
        tag(
            "g",
            _line("M-24 60L-14 40L0 18L14 40L24 60M-14 40L-8 60M14 40L8 60"),
            [_dot(x, y, GREY, 4) for x, y in ((0, 18), (-14, 40), (14, 40))],
            [_dot(x, 60, _BLUE if x == reached else GREY) for x in (-24, -8, 8, 24)],
            _box(reached - 7, 73, 14, 14, _BLUE),
            transform=f"translate({middle})",
        )
        for middle, reached in ((50, -8), (120, 24), (190, 8))
    )


def _sweep() -> Markup:
    points = ((42, 74), (80, 42), (120, 27), (160, 33), (198, 56))
    curve = _line("M" + "L".join(f"{x} {y}" for x, y in points))
    dots = [_dot(x, y, _BLUE if y < 36 else GREY) for x, y in points]
    return join(_box(28, 18, 184, 20, faint(_BLUE)), _line("M28 88H212", _FAINT), curve, dots)


def _scoreboard() -> Markup:
    return join(
        _box(34 + 44 * method, 14 + 19 * metric, 40, 15, _BLUE if method in best else _FAINT)
        for metric, best in enumerate(((1,), (1, 2), (3,), (0, 1)))
        for method in range(4)
    )


def _tagged_rows() -> Markup:
    return join(
        [_box(28, y, 84, 14, _FAINT), _line(f"M120 {y + 7}h14m-5-5l5 5l-5 5")]
        + [_box(142 + 25 * label, y, 21, 14, _BLUE, 7) for label in range(count)]
        for y, count in ((18, 2), (43, 3), (68, 1))
    )


_CARDS: tuple[tuple[str, dict[str, str], str, str, Callable[[], Markup]], ...] = (
    ("label-clusters", {}, "Group the labels", "LC-RAKEL: which labels go together?", _shelves),
    ("cf-tree", {}, "Group the rows", "MLL-BCT: which rows are alike?", _icicle),
    ("boosted-features", {}, "Grow features", "MLL-BCT: small trees make new columns.", _trees),
    ("tune", {}, "Tune a method", "Which settings matter, and which tie?", _sweep),
    ("compare", {}, "Compare methods", "Which one wins, and is the gap real?", _scoreboard),
    ("predict", {"view": "new-rows"}, "Label new rows", "Put a model to use.", _tagged_rows),
)
