"""How soon the app answers in Chromium, beside a blank page with one slider and one chart.

    python -m benchmarks.responsiveness [tune] [inside] [server]

A repaint lasts from the key press that moves a slider to the page's last change. A slider either
goes back and forth between two settings, or onward through settings that this server has not shown.
On /tune such a setting needs new fits, so there the repaint ends when the figure marks it.
A first visit starts by asking a warm server, with nothing stored, for a page. A cold start lasts
from launching the server to the last change of its first page in a new browser profile.
"""

import sys
import tempfile
import time
from pathlib import Path
from typing import NamedTuple

import pandas as pd
from playwright.sync_api import Browser, sync_playwright

from tests.browser.driver import Server, Visitor, launch_chromium


class Moves(NamedTuple):
    """A slider's steps at an address. The first few only warm the page up.

    ``until`` is the moment at which a repaint ends, by its name in ``_WATCH``.
    """

    slider: str
    address: str
    steps: list[int] = [1, -1] * 6
    until: str = "changed"


MOST_TUNE_RATIO, MOST_RATIO, MOST_FIRST_SECONDS = 2, 3, 3
WARM_UP, STARTS = 2, 3
BLANK, APP = "blank page, s", "app, s"
MLL_BCT = "/tune?method=mll-bct"
TUNE_REPAINTS = {
    "k": Moves("Labelset size", "/tune"),
    "t, onward": Moves("Vote threshold", "/tune?lc-rakel.threshold=0.2", [1] * 10, "marked"),
    "k beside the heatmap": Moves("Labelset size", "/tune?view=heatmap"),
    "ratio": Moves("Feature ratio", MLL_BCT),
    "T": Moves("Trees per label", MLL_BCT),
    "ratio, onward": Moves("Feature ratio", MLL_BCT, [1] * 12, "marked"),
    "T, onward": Moves("Trees per label", MLL_BCT, [1] * 4 + [-1] * 10, "marked"),
}
INSIDE_REPAINTS = {
    "/label-clusters, k": Moves("Number of shelves", "/label-clusters"),
    "/label-clusters, k, onward": Moves(
        "Number of shelves", "/label-clusters?lc-rakel.labelset_size=1&seed=1", [1] * 11
    ),
    "/cf-tree, threshold": Moves("CF-Tree threshold", "/cf-tree?view=growth"),
    "/cf-tree, threshold, onward": Moves(
        "CF-Tree threshold", "/cf-tree?view=growth&mll-bct.cf_threshold=0.4&seed=1", [1] * 12
    ),
    "/cf-tree, row clusters, onward": Moves(
        "Row clusters", "/cf-tree?view=phases&phase=4&mll-bct.n_clusters=2&seed=1", [1] * 12
    ),
}
FIRST_VISITS = {"/tune": "/tune?", "/tune, MLL-BCT": f"{MLL_BCT}&", "/compare": "/compare?"}
LONG_RUN = "/tune?data=digits&method=mll-bct&view=heatmap&protocol=repeats&splits=30"

_BLANK_APP = """
import streamlit as st

power = st.slider("Power", 1, 9, 3)
st.line_chart([x**power for x in range(20)])
"""
_WATCH = """
window.times = {};
const all = selector => [...document.querySelectorAll(selector)];
const yours = () => all("[data-you]").map(mark => mark.dataset.you).join();
let yoursBefore;
addEventListener("keydown", () => {
  times = {pressed: Date.now()};
  yoursBefore = yours();
}, true);
new MutationObserver(changes => {
  if (!changes.some(isSeen)) return;
  times.changed = Date.now();
  if (yours() !== yoursBefore) times.marked ??= Date.now();
  // A point of a sweep tells its score once it has one.
  const points = all(".st-key-drawing-sweep title");
  const hasScores = points.length && points.every(point => /: \\d/.test(point.textContent));
  if (hasScores || all(".st-key-drawing-board .leading").length) times.drawn ??= Date.now();
}).observe(document, {subtree: true, childList: true, characterData: true, attributes: true});

function isSeen({type, target}) {
  const element = target.closest ? target : target.parentElement;
  // A chart's marks move by their attributes.
  if (type === "attributes") return element.closest(".vega-embed, .drawing");
  // A table's canvas holds a hidden copy for screen readers, which follows after a pause.
  return !element?.closest("canvas");
}
"""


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
    """Wait for a figure, or for a button that would start the work."""
    visitor.page.goto(visitor.server.url + address)
    shown = ".vega-embed svg, .drawing[role=figure], [class*=st-key-start-]"
    visitor.page.locator(shown).first.wait_for()
    visitor.settle()


def repaint(visitor: Visitor, slider: str, step: int, until: str = "changed") -> float:
    visitor.slide(slider, step, wait=False)
    visitor.page.wait_for_function(f"times.{until}", polling=100)
    if until == "changed":
        visitor.settle()
    else:
        # As a hand would, it moves on while the new fits still run.
        visitor.page.wait_for_timeout(300)
    return visitor.page.evaluate(f"times.{until} - times.pressed") / 1000


def median_repaints(visitor: Visitor, moves: Moves, peer: Visitor) -> pd.Series:
    """The peer is timed right after, when none of the app's fits can slow it."""
    visitor.open(moves.address).run_if_asked()
    own = [repaint(visitor, moves.slider, step, moves.until) for step in moves.steps]
    # Another page ends any work in idle time.
    visitor.open("/")
    blank = [repaint(peer, "Power", step) for step in [1, -1] * 3]
    return pd.Series({BLANK: pd.Series(blank).median(), APP: pd.Series(own[WARM_UP:]).median()})


def repaints(browser: Browser, folder: Path, sliders: dict[str, Moves]) -> pd.DataFrame:
    with blank_server(folder / "blank") as blank, Server(folder / "app") as app:
        peer, visitor = watching(browser, blank), watching(browser, app)
        arrive(peer, "/")
        seconds = {name: median_repaints(visitor, moves, peer) for name, moves in sliders.items()}
        peer.context.close()
        visitor.context.close()
    return pd.DataFrame(seconds).T


def first_visit(visitor: Visitor, address: str) -> dict[str, float]:
    """The seconds until every point has a score, and until the last fold is in."""
    asked = time.time()
    arrive(visitor, address)
    times = visitor.page.evaluate("times")
    if visitor.main.locator("[class*=st-key-start-]").count():
        times = {"drawn": float("inf"), "changed": float("inf")}
    return {"drawn": times["drawn"] / 1000 - asked, "finished": times["changed"] / 1000 - asked}


def first_visits(browser: Browser, folder: Path) -> pd.DataFrame:
    visits = []
    with Server(folder / "first") as server:
        visitor = watching(browser, server)
        for name, address in FIRST_VISITS.items():
            # Other data loads the code, and no seed can use the fits of another.
            arrive(visitor, f"{address}data=digits&sample=40&splits=2")
            for seed in range(STARTS):
                visits.append({"page": name} | first_visit(visitor, f"{address}seed={seed}"))
                visitor.open("/")
        visitor.context.close()
    return pd.DataFrame(visits).groupby("page", sort=False).median()


def cold_start(browser: Browser, server: Server) -> float:
    visitor, launched = watching(browser, server), time.time()
    with server:
        arrive(visitor, "/")
        seconds = visitor.page.evaluate("times.changed") / 1000 - launched
        visitor.context.close()
    return seconds


def cold_starts(browser: Browser, folder: Path) -> pd.DataFrame:
    runs = [
        {
            BLANK: cold_start(browser, blank_server(folder / f"cold-blank-{run}")),
            APP: cold_start(browser, Server(folder / f"cold-{run}")),
        }
        for run in range(STARTS)
    ]
    return pd.DataFrame({"/": pd.DataFrame(runs).median()}).T


def beside_a_long_run(browser: Browser, folder: Path) -> tuple[float, float]:
    """Another visitor's repaint while a run has every core, and the time that Ctrl-C takes."""
    moves = INSIDE_REPAINTS["/label-clusters, k"]
    with Server(folder / "busy") as server:
        owner, other = watching(browser, server), watching(browser, server)
        owner.open(LONG_RUN).click("Fill the heatmap", wait=False)
        owner.page.locator(".st-key-progress-sweep").wait_for()
        owner.context.close()
        other.open(moves.address)
        seconds = [repaint(other, moves.slider, step) for step in moves.steps]
        interrupted = time.perf_counter()
    stopping = time.perf_counter() - interrupted
    other.context.close()
    return pd.Series(seconds[WARM_UP:]).median(), stopping


def report(title: str, seconds: pd.DataFrame, most: float) -> bool:
    table = seconds.assign(ratio=seconds[APP] / seconds[BLANK])
    print(f"{title} (at most {most}x)", table.round(3).to_string(), sep="\n", flush=True)
    return bool(table["ratio"].max() <= most)


def tune(browser: Browser, folder: Path) -> bool:
    first = first_visits(browser, folder)
    print(f"First visit, s (drawn within {MOST_FIRST_SECONDS})\n{first.round(2)}", flush=True)
    met = report("Repaint on /tune", repaints(browser, folder, TUNE_REPAINTS), MOST_TUNE_RATIO)
    return met and bool(first["drawn"].max() <= MOST_FIRST_SECONDS)


def inside(browser: Browser, folder: Path) -> bool:
    return report("Repaint", repaints(browser, folder, INSIDE_REPAINTS), MOST_RATIO)


def server(browser: Browser, folder: Path) -> bool:
    met = report("First page of a cold server", cold_starts(browser, folder), MOST_RATIO)
    seconds, stopping = beside_a_long_run(browser, folder)
    print(f"During another visitor's long run, /label-clusters repaints in {seconds:.2f} s.")
    print(f"Ctrl-C stops that server in {stopping:.1f} s.")
    return met


PARTS = {"tune": tune, "inside": inside, "server": server}


def main(names: list[str]) -> bool:
    """Print the tables of these parts, and return whether every target is met."""
    with sync_playwright() as playwright, tempfile.TemporaryDirectory() as folder:
        browser = launch_chromium(playwright)
        met = [PARTS[name](browser, Path(folder)) for name in names]
    return all(met)


if __name__ == "__main__":
    sys.exit(not main(sys.argv[1:] or list(PARTS)))
