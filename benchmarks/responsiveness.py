"""How soon the app answers in Chromium, beside a blank page with one slider and one chart.

    python -m benchmarks.responsiveness

A repaint lasts from the key press that moves a slider to the page's last change. A slider either
goes back and forth between two settings, or onward through settings that this server has not shown.
A cold start lasts from launching the server, with nothing stored, to the last change of its first
page in a new browser profile. A first visit lasts from asking a warm server, with nothing stored,
for /tune or /compare to the last change of the finished page.
"""

import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

import pandas as pd
from playwright.sync_api import Browser, sync_playwright

from tests.browser.driver import Server, Visitor, launch_chromium


class Moves(NamedTuple):
    """A slider's steps, taken at each of the addresses. The first few only warm the page up."""

    slider: str
    addresses: list[str]
    steps: list[int] = [1, -1] * 11


MOST_RATIO, MOST_FIRST_SECONDS = 3, 3
WARM_UP, STARTS = 2, 3
BLANK, APP = "blank page, s", "app, s"
K, THRESHOLD = "Labelset size", "CF-Tree threshold"
STORED = Moves("Models", ["/tune?seed=1"], [1] * 22)
REPAINTS = {
    "/tune, k": Moves(K, ["/tune"]),
    "/tune, T": Moves(
        "Trees per label", ["/tune?method=mll-bct&sweep=n_trees&mll-bct.n_trees=100"]
    ),
    "/tune, m beside a sweep of k": Moves("Models", ["/tune"]),
    "/tune, m, onward": STORED,
    "/tune, k beside the heatmap": Moves(K, ["/tune?view=heatmap"]),
    "/label-clusters, k": Moves(K, ["/label-clusters"]),
    "/label-clusters, k, onward": Moves(
        K, [f"/label-clusters?lc-rakel.labelset_size=1&seed={seed}" for seed in (1, 2)], [1] * 11
    ),
    "/cf-tree, threshold": Moves(THRESHOLD, ["/cf-tree"]),
    "/cf-tree, threshold, onward": Moves(
        THRESHOLD, ["/cf-tree?mll-bct.cf_threshold=0.05&seed=1"], [1] * 23
    ),
    "/cf-tree, branching factor, onward": Moves(
        "Branching factor", ["/cf-tree?mll-bct.branching_factor=2&seed=1"], [1] * 18
    ),
    "/cf-tree, most leaf entries, onward": Moves(
        "Most leaf entries", ["/cf-tree?mll-bct.max_entries=8&seed=1"], [1] * 31
    ),
    "/cf-tree, row clusters, onward": Moves(
        "Row clusters", ["/cf-tree?view=map&mll-bct.n_clusters=2&seed=1"], [1] * 22
    ),
}
LONG_RUN = "/tune?data=digits&method=mll-bct&view=heatmap&protocol=repeats&splits=30"

_BLANK_APP = """
import plotly.graph_objects as go
import streamlit as st

power = st.slider("Power", 1, 9, 3)
st.plotly_chart(go.Figure(go.Scatter(y=[x**power for x in range(20)])), key="chart")
"""
_WATCH = """
window.times = {};
addEventListener("keydown", () => times.pressed = Date.now(), true);
new MutationObserver(changes => {
  if (changes.some(isSeen)) times.changed = Date.now();
}).observe(document, {subtree: true, childList: true, characterData: true, attributes: true});

function isSeen({type, target}) {
  const element = target.closest ? target : target.parentElement;
  // A chart's marks move by their attributes.
  if (type === "attributes") return element.closest(".js-plotly-plot, .drawing");
  // A table's canvas holds a hidden copy for screen readers, which follows after a pause.
  return !element?.closest("canvas");
}
"""

MakeServer = Callable[[Path], Server]


def blank_server(home: Path) -> Server:
    script = home.parent / "blank.py"
    script.write_text(_BLANK_APP)
    # It runs from the project's folder, and so under the same Streamlit settings.
    return Server(home, command=[sys.executable, "-m", "streamlit", "run", str(script)])


def watching(browser: Browser, server: Server) -> Visitor:
    visitor = Visitor(browser, server)
    visitor.context.add_init_script(_WATCH)
    return visitor


def arrive(visitor: Visitor, address: str) -> None:
    visitor.page.goto(visitor.server.url + address)
    visitor.page.locator(".js-plotly-plot, .drawing[role=figure]").first.wait_for()
    visitor.settle()


def cold_start(browser: Browser, server: Server) -> float:
    visitor, launched = watching(browser, server), time.time()
    with server:
        arrive(visitor, "/")
        seconds = visitor.page.evaluate("times.changed") / 1000 - launched
        visitor.context.close()
    return seconds


def repaint(visitor: Visitor, slider: str, step: int) -> float:
    visitor.slide(slider, step).run_if_asked()
    return visitor.page.evaluate("times.changed - times.pressed") / 1000


def repaints_in_turn(visitor: Visitor, moves: Moves, peer: Visitor | None = None) -> pd.Series:
    """Taking turns with ``peer``, so that a machine whose speed wanders treats both alike."""
    seconds = []
    for address in moves.addresses:
        if peer:
            arrive(peer, "/")
        if not visitor.open(address).run_if_asked().slider(moves.slider).count():
            visitor.unfold("more-settings")
        seconds += [
            {
                BLANK: repaint(peer, "Power", (-1) ** number) if peer else None,
                APP: repaint(visitor, moves.slider, step),
            }
            for number, step in enumerate(moves.steps)
        ][WARM_UP:]
    return pd.DataFrame(seconds, dtype=float).median()


def repaints(browser: Browser, folder: Path) -> pd.DataFrame:
    with Server(folder / "app") as earlier:
        visitor = watching(browser, earlier)
        repaints_in_turn(visitor, STORED)
        visitor.context.close()
    with blank_server(folder / "blank") as blank, Server(folder / "app") as app:
        peer, visitor = watching(browser, blank), watching(browser, app)
        seconds = {name: repaints_in_turn(visitor, moves, peer) for name, moves in REPAINTS.items()}
        peer.context.close()
        visitor.context.close()
    return pd.DataFrame(seconds).T


def cold_starts(browser: Browser, folder: Path) -> pd.DataFrame:
    servers: dict[str, MakeServer] = {BLANK: blank_server, APP: Server}
    runs = [
        {name: cold_start(browser, make(folder / f"cold-{run}")) for name, make in servers.items()}
        for run in range(STARTS)
    ]
    return pd.DataFrame({"/": pd.DataFrame(runs).median()}).T


def first_visit(browser: Browser, server: Server, address: str) -> float:
    with server:
        visitor = watching(browser, server)
        # Other data loads the code, and stores nothing that the sample can use.
        arrive(visitor, f"{address}?data=digits&sample=40&splits=2")
        asked = time.time()
        arrive(visitor, address)
        if visitor.main.locator("[class*=st-key-start-]").count():
            return float("inf")
        seconds = visitor.page.evaluate("times.changed") / 1000 - asked
        visitor.context.close()
    return seconds


def first_visits(browser: Browser, folder: Path) -> pd.Series:
    runs = [
        {
            f"/{page}": first_visit(browser, Server(folder / f"{page}-{run}"), f"/{page}")
            for page in ("tune", "compare")
        }
        for run in range(STARTS)
    ]
    return pd.DataFrame(runs).median()


def beside_a_long_run(browser: Browser, folder: Path) -> tuple[float, float]:
    """Another visitor's repaint while a run has every core, and the time that Ctrl-C takes."""
    with Server(folder / "busy") as server:
        owner, other = watching(browser, server), watching(browser, server)
        owner.open(LONG_RUN).click("Fill the heatmap", wait=False)
        owner.page.locator(".st-key-progress-sweep").wait_for()
        owner.context.close()
        seconds = repaints_in_turn(other, REPAINTS["/label-clusters, k"])[APP]
        interrupted = time.perf_counter()
    other.context.close()
    return seconds, time.perf_counter() - interrupted


def report(title: str, seconds: pd.DataFrame) -> bool:
    table = seconds.assign(ratio=seconds[APP] / seconds[BLANK])
    print(f"{title} (at most {MOST_RATIO}x)", table.round(3).to_string(), sep="\n", flush=True)
    return bool(table["ratio"].max() <= MOST_RATIO)


def main() -> bool:
    """Print the tables, and return whether every target is met."""
    with sync_playwright() as playwright, tempfile.TemporaryDirectory() as name:
        browser, folder = launch_chromium(playwright), Path(name)
        met = report("Repaint after a slider move", repaints(browser, folder))
        met &= report("First page of a cold server", cold_starts(browser, folder))
        first = first_visits(browser, folder)
        print(f"First visit (at most {MOST_FIRST_SECONDS} s)", first.round(2).to_string(), sep="\n")
        met &= bool(first.max() <= MOST_FIRST_SECONDS)
        seconds, stopping = beside_a_long_run(browser, folder)
    print(f"During another visitor's long run, /label-clusters repaints in {seconds:.2f} s.")
    print(f"Ctrl-C stops that server in {stopping:.1f} s.")
    return met


if __name__ == "__main__":
    sys.exit(not main())
