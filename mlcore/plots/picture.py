"""A drawing as Python gives it: to look at, or to save for a paper."""

import builtins
import sys
import tempfile
import textwrap
import webbrowser
from pathlib import Path

import pandas as pd

from mlcore.files import write_file
from mlcore.plots.markup import Markup, content_and_size, svg, svg_file, tag

_LINE_HEIGHT, _LETTER_WIDTH, _MARGIN = 15, 6, 8


class Picture:
    """The figure that the app draws. A notebook shows it, and ``save`` writes it for a paper.

    Parameters
    ----------
    drawing, table, caption
        The SVG, the numbers in it, and the words below it. A ``plot`` function gives all three.

    Examples
    --------
    >>> import mlcore
    >>> picture = mlcore.compare("photos", ["br", "majority"], folds=2).plot()
    >>> picture.frame()["method"].tolist()
    ['BR', 'Majority']
    >>> picture.pdf()[:4]
    b'%PDF'
    """

    def __init__(self, drawing: Markup, table: pd.DataFrame, caption: str = "") -> None:
        self._drawing, self._table = with_caption(drawing, caption), table

    def frame(self) -> pd.DataFrame:
        """The numbers that it draws, for a figure of your own."""
        return self._table.copy()

    def svg(self) -> str:
        """As SVG, in the colours for paper."""
        return svg_file(self._drawing)

    def pdf(self) -> bytes:
        """As PDF, with its fonts inside."""
        # It is slow to load, and only a file needs it.
        import vl_convert

        return vl_convert.svg_to_pdf(self.svg())

    def save(self, path: str | Path) -> None:
        """Write the figure.

        Parameters
        ----------
        path : str or Path
            A name that ends in ``.pdf`` or ``.svg``.
        """
        path = Path(path).expanduser()
        suffix = path.suffix.lower()
        if suffix not in (".pdf", ".svg"):
            raise ValueError(f"A figure cannot be saved as {path.name}. End it in .pdf or .svg.")
        write_file(path, self.pdf() if suffix == ".pdf" else self.svg().encode())

    def show(self) -> None:
        """Show it in the notebook, or else in the browser."""
        # A notebook makes this a built-in name.
        display = getattr(builtins, "display", None)
        if display and "ipykernel" in sys.modules:
            display(self)
            return
        page = Path(tempfile.mkdtemp(), "figure.html")
        page.write_text(f'<meta charset="utf-8">{self.svg()}', encoding="utf-8")
        webbrowser.open(page.as_uri())

    def _repr_svg_(self) -> str:
        return self.svg()

    def __repr__(self) -> str:
        return "A figure. Call .show() to see it, or .save('figure.pdf')."


def with_caption(drawing: Markup, caption: str) -> Markup:
    """What ``markup.svg`` made, with a margin, and with words below that go wherever it goes."""
    content, width, height = content_and_size(drawing)
    lines = textwrap.wrap(caption, int(width / _LETTER_WIDTH))
    words = [
        tag("text", line, y=height + _LINE_HEIGHT * number, font_size=11, fill="var(--muted)")
        for number, line in enumerate(lines, 1)
    ]
    whole = {
        "width": width + 2 * _MARGIN,
        "height": height + _LINE_HEIGHT * len(lines) + 2 * _MARGIN,
    }
    paper = tag("rect", **whole, fill="var(--paper)")
    inner = tag("g", content, words, transform=f"translate({_MARGIN},{_MARGIN})")
    return svg(whole["width"], whole["height"], paper, inner, **whole)
