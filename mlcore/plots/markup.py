"""Drawings as SVG or HTML, built so that text stays text.

A drawing takes its colours from the variables of ``style.THEME``, as in ``fill="var(--accent)"``.
"""

import html
import re
import textwrap
from collections.abc import Iterable, Mapping
from numbers import Integral, Real
from typing import Any

from mlcore.plots.style import TEXT_SIZE, THEME

_VOID = {"br", "hr", "img", "input"}
_COLOURS = "".join(f"--{name}:light-dark({light},{dark});" for name, (light, dark) in THEME.items())
_VARIABLE = re.compile(rf"var\(--({'|'.join(THEME)})\)")
_PLACE = re.compile(r'style="([^"]*)transform:translate\(([^,"]+)px,([^)"]+)px\);?')
_TEXT = f"font-size:{TEXT_SIZE}px;color:var(--ink);fill:var(--ink)"
# What every drawing relies on, in the app and in the lessons' file.
STYLE = f"""
:root{{{_COLOURS}}}
.drawing{{{_TEXT};container-type:inline-size;line-height:1.3}}
.drawing svg{{display:block;width:100%;height:auto}}
.drawing [data-pick]{{cursor:pointer;touch-action:manipulation}}
.drawing :focus{{outline:none}}
.drawing :focus-visible{{outline:3px solid var(--accent);outline-offset:2px}}
@media (prefers-reduced-motion:no-preference){{
.drawing [data-key]{{transition:.4s ease;
transition-property:transform,opacity,fill,stroke,background-color,width,height,x,y,cx,cy,r,d}}
}}"""


class Markup(str):
    """SVG or HTML that needs no more escaping."""


def tag(name: str, /, *children: object, **attributes: Any) -> Markup:
    """One element. Children are elements, text, None or iterables of those.

    In an attribute's name, ``_`` becomes ``-`` (``class_`` is ``class``), and None leaves it out.
    ``style`` can be a dict. ``key`` names a mark, which then glides to its place in the next
    drawing.

    >>> tag("text", "R&D", x=1 / 3, text_anchor="end")
    '<text x="0.333" text-anchor="end">R&amp;D</text>'
    """
    written = "".join(
        f' {_attribute(key)}="{html.escape(_value(value))}"'
        for key, value in attributes.items()
        if value is not None
    )
    return Markup(f"<{name}{written}>" + ("" if name in _VOID else f"{join(children)}</{name}>"))


def join(*children: object) -> Markup:
    """Several children as one."""
    return Markup("".join(map(_child, children)))


def svg(width: float, height: float, /, *children: object, **attributes: Any) -> Markup:
    """A picture in these units, which is scaled to the width of its place."""
    box = f"0 0 {_value(width)} {_value(height)}"
    return tag("svg", children, xmlns="http://www.w3.org/2000/svg", viewBox=box, **attributes)


def content_and_size(picture: Markup) -> tuple[Markup, float, float]:
    """What ``svg`` was given, for a larger picture to hold."""
    width, height = map(float, re.findall(r'viewBox="0 0 (\S+) ([^"]+)"', picture)[0])
    return Markup(picture.partition(">")[2].removesuffix("</svg>")), width, height


def stacked(titled: Iterable[tuple[str, Markup]]) -> Markup:
    """SVG pictures one below the other, each under its title."""
    parts, top, widest = [], 0.0, 0.0
    for title, picture in titled:
        content, width, height = content_and_size(picture)
        parts.append(tag("text", shorten(title, width), y=top + 16, font_weight=700))
        parts.append(tag("g", content, transform=f"translate(0,{_value(top + 26)})"))
        top, widest = top + height + 36, max(widest, width)
    return svg(widest, top - 10, parts)


def sheet(css: str) -> Markup:
    """A drawing's own rules. They hold for the whole page, and must hold no user's text."""
    return Markup(f"<style>{css}</style>")


def at(x: float, y: float) -> dict[str, str]:
    """The ``style`` that puts an SVG mark at a place to which it can glide."""
    return {"transform": f"translate({_value(x)}px,{_value(y)}px)"}


def pick(value: object, label: str | None = None, chosen: bool | None = None) -> dict[str, Any]:
    """The attributes of a mark that reports ``value`` on a click, a tap, Enter or Space.

    ``label`` names a mark that has no text. Such marks must not lie inside each other.
    """
    return {
        "data_pick": str(value),
        "role": "button",
        "tabindex": 0,
        "aria_label": label,
        "aria_pressed": None if chosen is None else bool(chosen),
    }


def shorten(text: str, width: float) -> str:
    """``text`` without its middle, if it would be wider than about ``width`` pixels."""
    limit = max(int(width / (0.52 * TEXT_SIZE)), 2)
    tail = (limit - 1) // 3
    return text if len(text) <= limit else f"{text[: limit - 1 - tail]}…{text[len(text) - tail :]}"


def side_name(name: str, right: float, middle: float) -> Markup:
    """SVG text at the left of a chart's row, ending at ``right``. A long name takes two lines."""
    first, *rest = textwrap.wrap(name, max(int(right / (0.52 * TEXT_SIZE)), 2)) or [""]
    lines = [first, shorten(" ".join(rest), right)] if rest else [first]
    top = middle + 12 - 7 * len(lines)
    spans = (tag("tspan", line, x=right, y=top + 14 * n) for n, line in enumerate(lines))
    return tag("text", tag("title", name), spans, text_anchor="end")


def svg_file(picture: Markup) -> str:
    """What ``svg`` made, as a file for paper: in the light colours, with no variable left."""
    rules = sheet(f"svg{{{_TEXT};font-family:'Source Sans 3',Calibri,sans-serif}}")
    text = picture.removesuffix("</svg>") + rules + "</svg>"

    def coloured(code: re.Match[str]) -> str:
        # Only browsers take a place from a style.
        placed = _PLACE.sub(r'transform="translate(\2,\3)" style="\1', code[0])
        return _VARIABLE.sub(lambda found: THEME[found[1]][0], placed)

    return re.sub(r"<style>.*?</style>|<[^>]*>", coloured, text, flags=re.S)


def _child(child: object) -> str:
    if isinstance(child, Markup):
        return child
    if isinstance(child, Iterable) and not isinstance(child, str):
        return "".join(map(_child, child))
    return "" if child is None else html.escape(str(child), quote=False)


def _attribute(name: str) -> str:
    return "data-key" if name == "key" else name.rstrip("_").replace("_", "-")


def _value(value: object) -> str:
    if isinstance(value, Mapping):
        return ";".join(f"{name}:{_value(each)}" for name, each in value.items())
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, Real) and not isinstance(value, Integral):
        return f"{round(float(value), 3):.10g}"
    return str(value)
