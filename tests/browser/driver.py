"""Starting the app, and using it as a person would. The benchmarks drive it with this too."""

import os
import shutil
import signal
import socket
import subprocess
import sys
import time
import urllib.request
from pathlib import Path

from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

ROOT = Path(__file__).resolve().parents[2]
TIMEOUT_MS = 90_000
PHONE = {
    "viewport": {"width": 390, "height": 844},
    "has_touch": True,
    "is_mobile": True,
    "user_agent": "Mozilla/5.0 (Linux; Android 15) AppleWebKit/537.36 Chrome/140.0 Mobile",
}
# What the app draws itself, as against Streamlit's own controls.
OURS = ".drawing, [data-testid=stHtml], [data-testid=stMarkdown], [data-testid=stHeading]"
expect.set_options(timeout=TIMEOUT_MS)


def chromium_path():
    return next(
        filter(None, map(shutil.which, ["chromium", "chromium-browser", "google-chrome"])), None
    )


def launch_chromium(playwright):
    quiet = ["--disable-background-networking", "--disable-component-update", "--disable-quic"]
    # An emulated GPU would spend a core on the progress animations.
    return playwright.chromium.launch(
        executable_path=chromium_path(), args=[*quiet, "--disable-gpu"]
    )


class Server:
    """``streamlit run app.py`` on a free loopback port, with its own MLCORE_HOME."""

    def __init__(self, home, env=None, command=None, cwd=ROOT):
        with socket.socket() as probe:
            probe.bind(("127.0.0.1", 0))
            self.port = probe.getsockname()[1]
        self.url = f"http://127.0.0.1:{self.port}"
        self.home, self.cwd = Path(home), cwd
        self.log = self.home / "server.log"
        inherited = {key: value for key, value in os.environ.items() if key != "MLCORE_DATA"}
        self.env = {**inherited, "MLCORE_HOME": str(home), **(env or {})}
        self.command = command or [sys.executable, "-m", "streamlit", "run", "app.py"]

    def start(self):
        self.home.mkdir(parents=True, exist_ok=True)
        options = [f"--server.port={self.port}", "--server.headless=true"]
        with self.log.open("a") as log:
            self.process = subprocess.Popen(
                [*self.command, *options], cwd=self.cwd, env=self.env, stdout=log, stderr=log
            )
        direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
        deadline = time.monotonic() + TIMEOUT_MS / 1000
        while self.process.poll() is None and time.monotonic() < deadline:
            try:
                direct.open(f"{self.url}/_stcore/health", timeout=5).close()
                return self
            except OSError:
                time.sleep(0.05)
        self.process.kill()
        raise RuntimeError(f"The server did not start:\n{self.log.read_text()}")

    def stop(self):
        """Ctrl-C."""
        self.process.send_signal(signal.SIGINT)
        try:
            self.process.wait(30)
        finally:
            self.process.kill()

    def restart(self):
        self.stop()
        self.start()

    __enter__ = start

    def __exit__(self, *error):
        self.stop()


class Visitor:
    """One person's browser, with cookies of its own. ``page`` is Playwright's.

    With ``phone``, the screen is 390 pixels wide, and ``click``, ``pick`` and ``go_to`` tap it.
    """

    def __init__(self, browser, server, width=1280, height=720, theme="light", phone=False):
        self.server, self.phone = server, phone
        screen = PHONE if phone else {"viewport": {"width": width, "height": height}}
        self.context = browser.new_context(**screen, color_scheme=theme, reduced_motion="reduce")
        self.context.set_default_timeout(TIMEOUT_MS)
        self.page = self.context.new_page()
        self.main = self.page.get_by_test_id("stMain")
        self.sidebar = self.page.get_by_test_id("stSidebar")

    def open(self, path, wait=True):
        self.page.goto(self.server.url + path)
        self.page.get_by_test_id("stSidebarUserContent").get_by_text(
            "Data set", exact=True
        ).wait_for(state="attached")
        return self.settle() if wait else self

    def settle(self):
        """Wait until the page has run, its background work has ended and its charts are drawn."""
        self.page.evaluate("window.quietSince = null")
        self.page.wait_for_function(_QUIET, polling=50)
        expect(self.page.get_by_text("This page ran into a fault")).to_have_count(0, timeout=1000)
        return self

    def go_to(self, title):
        if self.phone:
            self.page.get_by_test_id("stExpandSidebarButton").tap()
        self.press(self.page.locator(".st-key-navigation").get_by_role("link", name=title))
        return self.settle()

    def press(self, target):
        target.tap() if self.phone else target.click()

    def click(self, name, wait=True):
        """A button, or an option in a row of buttons."""
        button = self.page.get_by_role("button", name=name, exact=True)
        self.press(button.or_(self.page.get_by_role("radio", name=name, exact=True)).first)
        return self.settle() if wait else self

    def view(self, title):
        self.press(self.page.locator(".st-key-views").get_by_role("radio", name=title, exact=True))
        return self.settle()

    def unfold(self, key):
        """Open a fold, such as ``details`` or ``export``."""
        self.press(self.page.locator(f".st-key-{key} summary").first)
        return self.settle()

    def answer(self):
        return self.page.locator(".st-key-answer p").first

    def drawing(self, key):
        return self.page.locator(f".st-key-drawing-{key} .drawing")

    def pick(self, key, value):
        """The mark of a drawing that reports ``value``."""
        self.press(self.drawing(key).locator(f'[data-pick="{value}"]').first)
        return self.settle()

    def swipe(self, target, right=0, down=0):
        """Move a finger from the middle of ``target``, by so many pixels."""
        target.scroll_into_view_if_needed()
        box, touch = target.bounding_box(), self.context.new_cdp_session(self.page)
        x, y = box["x"] + box["width"] / 2, box["y"] + box["height"] / 2
        for step in range(9):
            points = [{"x": x + right * step / 8, "y": y + down * step / 8}]
            kind = "touchMove" if step else "touchStart"
            touch.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": points})
        touch.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})
        return self.settle()

    def scrolled(self):
        return self.main.evaluate("main => main.scrollTop")

    def overflow(self):
        """What runs off the side of the screen."""
        return self.main.evaluate(_OVERFLOW)

    def barriers(self, within=OURS):
        """What axe-core finds serious or critical in the elements that match ``within``."""
        found = Axe().run(self.page, within, {"resultTypes": ["violations"]}).response
        return [
            f"{rule['id']}: {node['html'][:160]} {node['failureSummary'][:260]}"
            for rule in found["violations"]
            if rule["impact"] in ("serious", "critical")
            for node in rule["nodes"]
        ]

    def run_if_asked(self):
        """Whether work waits for a click depends on the cores, so a test must allow for both."""
        offers = self.page.locator("[class*=st-key-start-] button:visible")
        while offers.count():
            offers.first.click()
            self.settle()
        return self

    def slider(self, label):
        return (
            self.page.get_by_test_id("stSlider").filter(has_text=label).get_by_role("slider").first
        )

    def slide(self, label, steps, wait=True):
        """Move a slider by arrow keys, to the left if ``steps`` is negative."""
        slider = self.slider(label)
        for _ in range(abs(steps)):
            slider.press("ArrowRight" if steps > 0 else "ArrowLeft")
        return self.settle() if wait else self

    def choose(self, label, option, wait=True):
        """Pick from a drop-down list, or add to a multiple choice."""
        box = self.page.get_by_role("combobox", name=label).first
        box.click()
        box.fill(option)
        self.page.get_by_role("option", name=option, exact=True).click()
        self.page.keyboard.press("Escape")
        return self.settle() if wait else self

    def upload(self, *paths):
        if (button := self.page.locator("[class*=st-key-bring-] button:visible")).count():
            self.press(button)
            self.settle()
        self.page.locator("input[type=file]").first.set_input_files(list(map(str, paths)))
        return self.settle()

    def rows(self, key):
        """A table's rows in view, headers first, as the texts of their cells."""
        table = self.page.locator(f".st-key-table-{key}")
        table.scroll_into_view_if_needed()
        table.locator("td").first.wait_for(state="attached")
        return table.evaluate(
            "t => [...t.querySelectorAll('tr')].map(r => [...r.children].map(c => c.textContent))"
        )

    def download(self, button):
        """The path of what a button, given by its locator or name, downloads."""
        if isinstance(button, str):
            button = (
                self.page.get_by_test_id("stDownloadButton")
                .filter(has_text=button)
                .get_by_role("button")
                .first
            )
        with self.page.expect_download() as download:
            button.click()
        return Path(download.value.path())

    def screenshot(self, path):
        """The whole page, however long."""
        size = self.page.viewport_size
        needed = self.main.evaluate("main => main.scrollHeight")
        self.page.set_viewport_size({**size, "height": max(needed, size["height"])})
        self.page.wait_for_timeout(600)
        self.page.screenshot(path=path)
        self.page.set_viewport_size(size)


# Sliders wait 200 ms before they report, so quiet must last longer than that.
_QUIET = """() => {
  const all = selector => [...document.querySelectorAll(selector)];
  const busy = all('[data-testid=stApp]')[0]?.dataset.testScriptState !== 'notRunning'
    || all('[class*=st-key-progress-], [data-testid=stSkeleton], [data-stale=true]').length
    || all('.stBidiComponent').some(
      view => !view.querySelector('.main-svg, .drawing[aria-busy=false]') && view.offsetWidth);
  window.quietSince = busy ? null : (window.quietSince ?? performance.now());
  return !busy && performance.now() - window.quietSince > 600;
}"""

_OVERFLOW = """main => {
  const edge = main.getBoundingClientRect().right + 1;
  const beyond = e => e.getBoundingClientRect().right > edge && e.checkVisibility();
  return [...main.querySelectorAll('*')]
    .filter(e => !e.closest('svg *, canvas, .stDataFrame *'))
    .filter(e => !e.matches('.stSlider input'))  // Clipped away; the handle is what shows.
    .filter(e => beyond(e) && !beyond(e.parentElement))
    .map(e => `${e.localName}: ${e.textContent.slice(0, 60)}`);
}"""
