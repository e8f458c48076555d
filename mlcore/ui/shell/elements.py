"""Charts, drawings, tables, downloads and users' text, shown the same way on every page."""

import re
import string
from collections.abc import Callable, Iterable
from functools import partial
from typing import Any, TypeAlias

import pandas as pd
import plotly.graph_objects as go
import streamlit as st

from mlcore.arrays import Columns
from mlcore.data.spreadsheet import spreadsheet_csv
from mlcore.plots.markup import Markup, svg_file
from mlcore.plots.style import Sketch
from mlcore.ui.shell import drawing_view, plotly_view

_PUNCTUATION = re.compile(f"([{re.escape(string.punctuation)}])")
# Links, arrows, dashes and icons are made from the text even when it is escaped.
_REWRITTEN = re.compile(r"(?<=:)(?=\S)|(?<=\S)(?=@)|(?<=www)(?=\.)|(?<=[<>~-])(?=[>=-])")
_WORD_JOINER = "\u2060"

Data: TypeAlias = pd.DataFrame | Columns | Callable[[], pd.DataFrame | Columns]


def literal(text: object) -> str:
    """Markdown that shows ``text`` as typed. Use it for any name or message from a user's file."""
    joined = _REWRITTEN.sub(_WORD_JOINER, " ".join(str(text).splitlines()))
    return _PUNCTUATION.sub(r"\\\1", joined)


def notes(sentences: Iterable[str]) -> None:
    """What was guessed, cut or converted."""
    for sentence in sentences:
        st.caption(f":material/info: {literal(sentence)}")


def chart(
    figure: go.Figure | Sketch,
    reading: str,
    *,
    key: str,
    data: Data | None,
    alt: str | None = None,
    title: str | None = None,
    on_click: Callable[[dict[str, Any]], None] | None = None,
) -> None:
    """A chart with one sentence on how to read it (Markdown). Its SVG and data go to Export.

    ``key`` names the files, and their buttons unless ``title`` does. ``on_click`` gets the clicked
    point before the next run, so it can write to the address. ``data`` is None only for a chart
    that has none.
    """
    plotly_view.show(figure, key, alt or re.sub(r"\\(.)|\*\*", r"\1", reading), on_click)
    if reading:
        st.caption(reading)
    title = literal(title or _title(key))
    exports()[f"{key}.svg"] = partial(plotly_view.save_button, f"{title} (SVG)", key)
    if data is not None:
        export_csv(f"{title} (CSV)", data, key)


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
    that of the ``markup.slider``. With ``data``, Export offers that and, of an SVG, the picture.
    """
    drawn = drawing_view.show(picture, key, alt, on_pick, on_slide)
    if reading:
        st.caption(reading)
    if data is not None:
        title = literal(title or _title(key))
        if drawn.startswith("<svg"):
            export(f"{title} (SVG)", partial(svg_file, drawn), f"{key}.svg")
        export_csv(f"{title} (CSV)", data, key)


def _title(key: str) -> str:
    return key.replace("-", " ").capitalize()


def table(frame: Any, *, key: str, alt: str, **more: Any) -> None:
    """A DataFrame or Styler, with its cells and headers as typed."""
    with st.container(key=f"table-{key}"):
        st.dataframe(frame, alt=alt, **{"hide_index": True, **more})


def exports() -> dict[str, Callable[[], None]]:
    """What draws each button of this page's Export, by its file's name."""
    return st.session_state.setdefault("_exports", {})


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
    st.download_button(
        label,
        content,
        file_name=re.sub(r"[^\w.-]+", "-", file_name).lstrip(".-"),
        key=f"download-{file_name}",
        on_click="ignore",
        icon=":material/download:",
        **look,
    )
