"""Drawings, tables, downloads and users' text, shown the same way on every page."""

import re
import string
from collections.abc import Callable, Iterable
from functools import partial
from typing import Any, TypeAlias

import pandas as pd
import streamlit as st

from mlcore.arrays import Columns
from mlcore.data.writing import spreadsheet_csv
from mlcore.plots.markup import Markup, svg_file
from mlcore.ui.shell import drawing_view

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
        title = literal(title or key.replace("-", " ").capitalize())
        if drawn.startswith("<svg"):
            export(f"{title} (SVG)", partial(svg_file, drawn), f"{key}.svg")
        export_csv(f"{title} (CSV)", data, key)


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
