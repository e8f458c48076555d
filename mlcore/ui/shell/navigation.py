"""What surrounds every page: the navigation and the shared sidebar."""

from importlib.resources import files
from itertools import pairwise

import streamlit as st

from mlcore.evaluation.splits import MAX_SEED
from mlcore.plots import markup
from mlcore.ui.shell import address, elements, page, sources, startup, widgets
from mlcore.ui.shell.elements import literal
from mlcore.ui.shell.glossary import explain

# Titles by address. The file is pages/<address>.py, with underscores.
GROUPS = {
    "Learn": {"": "Home", "learn": "Lessons"},
    "Look inside": {
        "label-clusters": "Label clusters",
        "cf-tree": "CF-Tree",
        "boosted-features": "Boosted features",
    },
    "Experiment": {"tune": "Tune", "compare": "Compare"},
    "Your data": {"data": "Data", "predict": "Model", "tag": "Tag"},
}
PAGES = {path: title for group in GROUPS.values() for path, title in group.items()}
_FOLLOWING = dict(pairwise(PAGES))
_STYLE = markup.STYLE + files("mlcore.ui.shell").joinpath("style.css").read_text("utf-8")


def run() -> None:
    pages = [
        st.Page(address.page_file(path), title=title, url_path=path or None, default=not path)
        for path, title in PAGES.items()
    ]
    current = st.navigation(pages, position="hidden")
    # A Material icon here would be fetched from Google.
    st.set_page_config(f"{current.title} · Multi-Label Lab", "🏷️", "wide", 220)
    st.html(markup.sheet(_STYLE))
    address.enter(current.url_path)
    with st.sidebar:
        _sidebar(current.url_path)
    with st.container(key="notices"):
        _notices()
        # Compare says this of each of its sets, and Data scores nothing.
        if current.url_path not in ("compare", "data"):
            _pooled_notice()
    # On a cold server, the home page first shows what needs no method.
    if current.url_path:
        startup.load_engine()
    if startup.engine_loaded.is_set():
        from mlcore.ui.shell import background

        background.begin(current.url_path)
        with st.sidebar:
            background.running_elsewhere()
    following = _FOLLOWING.get(current.url_path)
    page.next_page(following, PAGES[following] if following else "")
    elements.exports().clear()
    current.run()
    page.end()


def show_error(error: Exception) -> bool:
    """A message in place of a traceback. Streamlit logs the traceback in the server's terminal."""
    if isinstance(error, ValueError):
        st.error(literal(error))
    else:
        st.error(
            f"This page ran into a fault ({type(error).__name__}). Nothing stored is lost. "
            "Try another setting; the details are in the server's terminal."
        )
    return True


def _sidebar(current: str) -> None:
    # Streamlit's own menu would leave the data set and the settings out of its links.
    with st.container(key="navigation", gap=None):
        for group, titles in GROUPS.items():
            st.caption(group)
            for path, title in titles.items():
                address.link(path, title, width="stretch")
    widgets.select(
        "Data set",
        "data",
        sources.refresh(),
        sources.opening(),
        help=explain("Data set"),
        # Pages open on different sets, so a choice is always written down.
        instead=lambda name: address.write({"data": name}),
    )
    if current not in GROUPS["Your data"]:
        widgets.number("Seed", "seed", 0, MAX_SEED, 0, help=explain("Seed"))


def _notices() -> None:
    wanted = address.read("data")
    if wanted and wanted != sources.current_source():
        st.warning(
            f"This link names a data set that is not here: {literal(wanted)}. "
            f"{sources.why_absent(wanted)} The page shows {sources.opening()} instead."
        )
    if size := sources.current_sample():
        with st.container(horizontal=True, vertical_alignment="center"):
            st.warning(f"**Row sample:** results use at most {size:,} random rows of a data set.")
            st.button("Use all rows", on_click=address.write, args=({"sample": None},))


def _pooled_notice() -> None:
    if any(map(address.read, ("protocol", "splits", "stratified"))):
        startup.load_engine()
        from mlcore.ui.shell import controls

        controls.pooled_notice()
