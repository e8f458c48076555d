"""Generated SVG or HTML that changes in place, and reports clicks, drags and its width."""

from collections.abc import Callable
from functools import cache
from importlib.resources import files
from typing import Any

import streamlit as st

from mlcore.plots.markup import Markup

# The figure's column on a screen of 1280 pixels, and the page on a phone. A good first guess
# spares a second run.
WIDE, NARROW = 720, 358
_WIDTHS = (200, 2400)


def show(
    picture: Markup | Callable[[int], Markup],
    name: str,
    alt: str,
    on_pick: Callable[[str], None] | None,
    on_slide: Callable[[float], None] | None,
) -> Markup:
    """Gives what it drew."""
    key, widths = f"drawing-{name}", st.session_state.setdefault("_widths", {})
    guess = NARROW if "Mobi" in st.context.headers.get("User-Agent", "") else WIDE
    width = widths.get(key, guess)
    markup = picture(width) if callable(picture) else picture
    if not isinstance(markup, Markup):
        raise TypeError("A drawing is made with mlcore.plots.markup, which escapes its text.")

    def picked() -> None:
        if on_pick and (event := reported(key, "pick")):
            on_pick(str(event["value"]))

    def slid() -> None:
        if on_slide and (event := reported(key, "slide")):
            on_slide(float(event["value"]))

    def resized() -> None:
        if event := reported(key, "resize"):
            widths[key] = min(max(int(event["value"]), _WIDTHS[0]), _WIDTHS[1])

    data = {
        "markup": str(markup),
        "alt": alt,
        "width": width if callable(picture) else None,
        "limits": _WIDTHS,
    }
    component("mlcore.ui.shell", "drawing_view")(
        key=key, data=data, on_pick_change=picked, on_slide_change=slid, on_resize_change=resized
    )
    return markup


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
