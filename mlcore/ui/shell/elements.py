"""Drawings, tables, downloads and users' text, shown the same way on every page."""

import re
import string
from collections.abc import Callable, Iterable
from functools import cache, partial
from importlib.resources import files
from typing import Any, TypeAlias

import pandas as pd
import streamlit as st

from mlcore.arrays import Columns
from mlcore.data.writing import spreadsheet_csv
from mlcore.plots.markup import Markup, svg_file
from mlcore.ui.shell import address, sources

_PUNCTUATION = re.compile(f"([{re.escape(string.punctuation)}])")
# Links, arrows, dashes and icons are made from the text even when it is escaped.
_REWRITTEN = re.compile(r"(?<=:)(?=\S)|(?<=\S)(?=@)|(?<=www)(?=\.)|(?<=[<>~-])(?=[>=-])")
_WORD_JOINER = "\u2060"
# The figure's column on a screen of 1280 pixels, and the page on a phone. A good first guess
# spares a second run.
_WIDE, _NARROW = 731, 358
_WIDTHS = (200, 2400)

Data: TypeAlias = pd.DataFrame | Columns | Callable[[], pd.DataFrame | Columns]


def literal(text: object) -> str:
    """Markdown that shows ``text`` as typed. Use it for any name or message from a user's file."""
    joined = _REWRITTEN.sub(_WORD_JOINER, " ".join(str(text).splitlines()))
    return _PUNCTUATION.sub(r"\\\1", joined)


def notes(sentences: Iterable[str]) -> None:
    """What was guessed, cut or converted."""
    for sentence in sentences:
        st.caption(f":material/info: {literal(sentence)}")


def drawing(
    picture: Markup | Callable[[int], Markup],
    reading: str = "",
    *,
    key: str,
    alt: str,
    data: Data | None = None,
    title: str | None = None,
    on_pick: Callable[[str], None] | None = None,
    on_slide: Callable[[float], None] | None = None,
) -> None:
    """SVG or HTML from ``mlcore.plots.markup``, or a function that makes it for a width in pixels.

    Before the next run, ``on_pick`` gets the value of a ``markup.pick`` as text, and ``on_slide``
    that of its one range input, which ``--value`` and any ``<output>`` follow at once. With
    ``data``, Export offers that and, of an SVG, the picture.
    """
    name, widths = f"drawing-{key}", st.session_state.setdefault("_widths", {})
    guess = _NARROW if "Mobi" in st.context.headers.get("User-Agent", "") else _WIDE
    width = widths.get(name, guess)
    drawn = picture(width) if callable(picture) else picture
    if not isinstance(drawn, Markup):
        raise TypeError("A drawing is made with mlcore.plots.markup, which escapes its text.")

    def picked() -> None:
        if on_pick and (event := reported(name, "pick")):
            on_pick(str(event["value"]))

    def slid() -> None:
        if on_slide and (event := reported(name, "slide")):
            on_slide(float(event["value"]))

    def resized() -> None:
        if event := reported(name, "resize"):
            widths[name] = min(max(int(event["value"]), _WIDTHS[0]), _WIDTHS[1])

    content = {
        "markup": str(drawn),
        "alt": alt,
        "width": width if callable(picture) else None,
        "limits": _WIDTHS,
    }
    component("mlcore.ui.shell", "drawing")(
        key=name,
        data=content,
        on_pick_change=picked,
        on_slide_change=slid,
        on_resize_change=resized,
    )
    if reading:
        st.caption(reading)
    if data is not None:
        title = literal(title or key.replace("-", " ").capitalize())
        if drawn.startswith("<svg"):
            export(f"{title} (SVG)", partial(svg_file, drawn), f"{key}.svg")
        export_csv(f"{title} (CSV)", data, key)


def reported(key: str, event: str) -> Any:
    """What the component with that key has just sent, if anything.

    An event that crosses a run can find its component's state already gone.
    """
    return st.session_state.get(key, {}).get(event)


@cache
def component(package: str, name: str, *, has_css: bool = False) -> Callable[..., object]:
    """The component whose script, and perhaps style sheet, lie under ``name`` in ``package``."""
    folder = files(package)
    script = folder.joinpath(f"{name}.js").read_text("utf-8")
    style = folder.joinpath(f"{name}.css").read_text("utf-8") if has_css else None
    return st.components.v2.component(name, js=script, css=style, isolate_styles=False)


def table(frame: Any, *, key: str, alt: str, **more: Any) -> None:
    """A DataFrame or Styler, with its cells and headers as typed."""
    with st.container(key=f"table-{key}"):
        st.dataframe(frame, alt=alt, **{"hide_index": True, **more})


def exports() -> dict[str, Callable[[], None]]:
    """What draws each button of this page's Export, by its file's name."""
    return sources.held().setdefault("exports", {})


def export_csv(label: str, data: Data, name: str) -> None:
    """``download_csv``, in the Export at the foot of the page."""
    exports()[f"{name}.csv"] = partial(download_csv, label, data, name)


def export(label: str, content: Callable[[], bytes | str], file_name: str) -> None:
    """``download``, in the Export at the foot of the page."""
    exports()[file_name] = partial(download, label, content, file_name)


def download_csv(label: str, data: Data, name: str, **look: Any) -> None:
    """A button for ``name``.csv. A callable runs only on the click, and cannot use Streamlit."""

    def content() -> bytes:
        return spreadsheet_csv(pd.DataFrame(data() if callable(data) else data))

    download(label, content, f"{name}.csv", **look)


def download(label: str, content: Callable[[], bytes | str], file_name: str, **look: Any) -> None:
    box = sources.erasable(str(address.current()))
    box["content"] = content
    st.download_button(
        label,
        lambda: box["content"](),
        file_name=re.sub(r"[^\w.-]+", "-", file_name).lstrip(".-"),
        key=f"download-{file_name}",
        on_click="ignore",
        icon=":material/download:",
        **look,
    )
