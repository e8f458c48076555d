"""What surrounds every page: the navigation and the shared sidebar."""

import threading

import streamlit as st

from mlcore.evaluation.splits import MAX_SEED
from mlcore.ui.shell import address, server, sources, widgets
from mlcore.ui.shell.elements import literal
from mlcore.ui.shell.glossary import explain

# Address, title and icon. The file is pages/<address>.py, with underscores.
PAGES = (
    ("", "Home", "home"),
    ("data", "Data", "table"),
    ("learn", "Learn", "school"),
    ("label-clusters", "Label clusters", "bubble_chart"),
    ("cf-tree", "CF-Tree", "account_tree"),
    ("boosted-features", "Boosted features", "forest"),
    ("tune", "Tune", "tune"),
    ("compare", "Compare", "leaderboard"),
    ("predict", "Predict", "sell"),
)

# Less empty space at the top, for a projector's 720 lines; and captions that can be read on one.
_STYLE = """<style>
[data-testid="stMainBlockContainer"] {padding-top: 2.6rem; padding-bottom: 3rem}
@media (min-width: 736px) {[data-testid="stMainBlockContainer"] {padding-inline: 2.5rem}}
[data-testid="stHeader"] {background: transparent; pointer-events: none}
[data-testid="stHeader"] button {pointer-events: auto}
[data-testid="stToolbar"] {pointer-events: none}
[data-testid="stCaptionContainer"] {opacity: 0.85}
</style>"""


def run() -> None:
    pages = [
        st.Page(address.page_file(path), title=title, url_path=path or None, default=not path)
        for path, title, _ in PAGES
    ]
    page = st.navigation(pages, position="hidden")
    # A Material icon here would be fetched from Google.
    st.set_page_config(f"{page.title} · Multi-Label Lab", "🏷️", "wide", 230)
    st.html(_STYLE)
    address.enter(page.url_path)
    with st.sidebar:
        _sidebar()
    with st.container():
        _notices()
    # The home page needs no method, so a cold server shows it first and loads them meanwhile.
    if page.url_path:
        server.load_engine()
    if server.engine_loaded.is_set():
        from mlcore.ui.shell import background

        with st.sidebar:
            background.running_elsewhere()
    page.run()
    if not server.engine_loaded.is_set():
        threading.Thread(target=server.load_engine).start()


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


def _sidebar() -> None:
    # Streamlit's own menu would leave the data set and the settings out of its links.
    with st.container(key="navigation", gap="xsmall"):
        for path, title, icon in PAGES:
            address.link(path, title, icon=f":material/{icon}:", width="stretch")
    widgets.select("Data set", "data", sources.refresh(), sources.DEFAULT, help=explain("Data set"))
    widgets.number("Seed", "seed", 0, MAX_SEED, 0, help=explain("Seed"))


def _notices() -> None:
    wanted = address.read("data")
    if wanted and wanted != sources.current_source():
        st.warning(
            f"This link names a data set that is not here: {literal(wanted)}. An upload opens only "
            f"in the browser that made it. The page shows {sources.DEFAULT} instead."
        )
    if size := sources.current_sample():
        with st.container(horizontal=True, vertical_alignment="center"):
            st.warning(f"**Row sample:** results use at most {size:,} random rows of a data set.")
            st.button("Use all rows", on_click=address.write, args=({"sample": None},))
