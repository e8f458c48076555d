"""Film the running app for the README: ``python -m docs.animation``. It needs Chromium."""

import io
import tempfile
from pathlib import Path

from PIL import Image, ImageDraw
from playwright.sync_api import Locator, sync_playwright

from tests.browser.driver import Server, Visitor, launch_chromium

TARGET = Path(__file__).with_name("app.gif")
_ARROW = [(0, 0), (0, 24), (6, 19), (10, 28), (14, 26), (10, 17), (18, 17)]
# A screenshot is slower than a glide, so glides are made endless, and wound on by hand.
_SLOW = ".drawing [data-key] { transition: all 1000s ease }"
_WIND = """share => document.getAnimations()
  .filter(glide => glide instanceof CSSTransition)
  .forEach(glide => { glide.currentTime = share * 1e6 })"""


class Film:
    """Screenshots with a pointer drawn in, and how many milliseconds each one stays."""

    def __init__(self, visitor: Visitor) -> None:
        self.visitor, self.page = visitor, visitor.page
        self.frames: list[Image.Image] = []
        self.durations: list[int] = []
        self.pointer = (640.0, 600.0)

    def shoot(self, milliseconds: int) -> None:
        self.screen = Image.open(io.BytesIO(self.page.screenshot())).convert("RGB")
        self._keep(milliseconds)

    def go_to(self, title: str) -> None:
        self.visitor.go_to(title).run_if_asked()
        self.shoot(800)

    def reach(self, x: float, y: float) -> None:
        x0, y0 = self.pointer
        for share in (0.1, 0.35, 0.65, 0.9, 1):
            self.pointer = x0 + share * (x - x0), y0 + share * (y - y0)
            self._keep(60)

    def click(self, target: Locator) -> None:
        box = target.bounding_box()
        assert box
        self.reach(box["x"] + box["width"] / 2, box["y"] + box["height"] / 2)
        self.page.mouse.click(*self.pointer)
        self.visitor.settle().run_if_asked()

    def drag(self, slider: Locator, values: list[float]) -> None:
        """The slider runs from 0 to 1, and its handle is the output beside it."""
        track = slider.bounding_box()
        handle = self.page.locator(".threshold output").bounding_box()
        assert track and handle
        start = float(slider.input_value())
        x, y = track["x"] + track["width"] * start, handle["y"] + handle["height"]
        self.reach(x, y)
        for value in values:
            self.pointer = x + (value - start) * _travel(self.page.locator(".scores [role=img]")), y
            slider.fill(str(value))
            self.visitor.settle()
            self.shoot(220)
        self._keep(600)

    def glide(self, hold: int) -> None:
        for share in (0.12, 0.24, 0.36, 0.5, 0.7):
            self.page.evaluate(_WIND, share)
            self.shoot(70)
        self.page.evaluate(_WIND, 1)
        self.shoot(hold)

    def save(self) -> None:
        # One palette for all frames, so that each stores only what has changed.
        strip = Image.new("RGB", (640, 360 * len(self.frames)))
        for number, frame in enumerate(self.frames):
            strip.paste(frame.resize((640, 360), Image.Resampling.NEAREST), (0, 360 * number))
        palette = strip.quantize(255, Image.Quantize.MAXCOVERAGE, kmeans=2)
        first, *rest = (
            frame.quantize(palette=palette, dither=Image.Dither.NONE) for frame in self.frames
        )
        first.save(TARGET, save_all=True, append_images=rest, duration=self.durations, loop=0)

    def _keep(self, milliseconds: int) -> None:
        frame, (x, y) = self.screen.copy(), self.pointer
        ImageDraw.Draw(frame).polygon([(x + a, y + b) for a, b in _ARROW], "black", "white")
        self.frames.append(frame)
        self.durations.append(milliseconds)


def _travel(bars: Locator) -> float:
    box = bars.first.bounding_box()
    assert box
    return box["width"]


def act(film: Film) -> None:
    visitor = film.visitor.open("/").run_if_asked()
    film.shoot(800)
    film.drag(visitor.drawing("playground").get_by_role("slider"), [0.44, 0.38, 0.31, 0.25, 0.2])

    visitor.open("/label-clusters?balance=no")
    film.shoot(900)
    slow = film.page.add_style_tag(content=_SLOW)
    film.click(visitor.main.get_by_text("Balance", exact=True).first)
    film.glide(1200)
    slow.evaluate("sheet => sheet.remove()")

    film.go_to("CF-Tree")
    film.click(visitor.drawing("leaves").locator("[data-pick='9']").first)
    film.shoot(1300)

    film.go_to("Tune")
    film.click(visitor.drawing("sweep").locator("[data-pick='0,2']").first)
    film.shoot(1300)

    visitor.open("/compare").run_if_asked()
    film.shoot(2000)


def main() -> None:
    with tempfile.TemporaryDirectory() as home, Server(home) as server, sync_playwright() as tool:
        film = Film(Visitor(launch_chromium(tool), server))
        act(film)
    film.save()
    print(f"{TARGET}: {sum(film.durations) / 1000:.1f} s, {TARGET.stat().st_size / 1e6:.2f} MB")


if __name__ == "__main__":
    main()
