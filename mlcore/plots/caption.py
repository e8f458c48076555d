"""Words inside a figure, which stay with it wherever it is saved or pasted."""

import re
import textwrap

import plotly.graph_objects as go

from mlcore.plots import style
from mlcore.plots.markup import Markup, svg, tag

LINE_HEIGHT = 15


def with_caption(figure: go.Figure, caption: str, letters: int) -> go.Figure:
    """A copy, made taller by the lines of the caption below it."""
    lines, copy = textwrap.wrap(caption, letters), go.Figure(figure)
    layout, added = copy.layout, LINE_HEIGHT * len(lines) + 8
    # Only a title can be placed by the picture's own edge, whatever room the axes' names take.
    layout.title = {
        "text": "<br>".join(map(style.plain, lines)),
        "font": {"size": 11, "color": style.GREY, "weight": "normal"},
        "xref": "container",
        "x": 0.005,
        "xanchor": "left",
        "yref": "container",
        "y": (added - 8) / (layout.height + added),
        "yanchor": "top",
    }
    layout.height += added
    layout.margin.b += added
    return copy


def drawn_with_caption(picture: Markup, caption: str) -> Markup:
    """The same for what ``markup.svg`` made."""
    width, height = map(float, re.findall(r'viewBox="0 0 (\S+) ([^"]+)"', picture)[0])
    lines = textwrap.wrap(caption, int(width / 6))
    words = [
        tag("text", line, y=height + LINE_HEIGHT * number, font_size=11, fill="var(--muted)")
        for number, line in enumerate(lines, 1)
    ]
    content = Markup(picture.partition(">")[2].removesuffix("</svg>"))
    return svg(width, height + LINE_HEIGHT * len(lines) + 8, content, words)
