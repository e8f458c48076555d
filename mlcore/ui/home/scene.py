"""An illustration of a photo, drawn from its labels. Say beside it that it is generated."""

from collections.abc import Callable, Iterable
from math import cos, pi, sin
from random import Random
from typing import Any

from mlcore.plots.markup import Markup, join, svg, tag

WIDTH, HEIGHT, HORIZON = 480, 300, 170
# From the top down to the horizon.
_SKIES = {
    "day": ("#8CCBF0", "#A3D6F3", "#BAE0F5", "#D3EBF7"),
    "sunset": ("#7B5EA7", "#D9738C", "#F59E6B", "#FDD08A"),
    "night": ("#0E1736", "#14204A", "#1C2B5C", "#28396E"),
}
# The colour of the light, and how much of it everything takes on.
_LIGHTS = {"day": ("#FFFFFF", 0.0), "sunset": ("#8A3D62", 0.24), "night": ("#101A40", 0.55)}
_LAMP, _WHITE, _DARK = "#FFE08A", "#FBFDFF", "#2B3442"
_BRIGHT = ("#E4572E", "#F6C344", "#3D6FD1", "#C85FA8")


def scene(labels: Iterable[str], variant: int = 0) -> Markup:
    """Each of ``labels`` that is in ``LABELS``, in one landscape. ``variant`` moves details."""
    labels = list(labels)
    painter = _Painter(set(labels), variant)
    layers = [
        tag("g", draw(painter), data_label=label)
        for label, draw in _LAYERS
        if label is None or label in labels
    ]
    mirror = f"translate({WIDTH}) scale(-1 1)" if variant % 2 else None
    shown = ", ".join(label for label in labels if label in LABELS) or "an empty landscape"
    name = f"Generated illustration: {shown}"
    return svg(WIDTH, HEIGHT, tag("g", layers, transform=mirror), role="img", aria_label=name)


def can_draw(label_names: Iterable[str]) -> bool:
    """Whether a scene can show every one of a data set's labels."""
    return set(label_names) <= LABELS


class _Painter:
    def __init__(self, labels: set[str], variant: int) -> None:
        self.labels, self.random = labels, Random(variant)
        self.time = next((time for time in ("night", "sunset") if time in labels), "day")

    def lit(self, colour: str) -> str:
        light, share = _LIGHTS[self.time]
        pairs = zip(bytes.fromhex(colour[1:]), bytes.fromhex(light[1:]), strict=True)
        return "#" + bytes(round(own + share * (cast - own)) for own, cast in pairs).hex()

    def shape(self, outline: str, colour: str) -> Markup:
        return tag("path", d=outline, fill=self.lit(colour))

    def specks(self, count: int, bottom: int, radius: float) -> Markup:
        places = [
            (self.random.randrange(WIDTH), self.random.randrange(bottom)) for _ in range(count)
        ]
        return _line("".join(f"M{x} {y}h.1" for x, y in places), _WHITE, 2 * radius)

    def sky(self) -> Markup:
        bands = [
            tag("path", d=f"M0 {top}q240 {-18 * bool(top)} 480 0V200H0z", fill=colour)
            for top, colour in zip((0, 58, 104, 142), _SKIES[self.time], strict=True)
        ]
        cloud = "M0 0a11 11 0 0 1 6-20a17 17 0 0 1 32-5a13 13 0 0 1 22 9a8 8 0 0 1 0 16z"
        clouds = [
            _put(x + self.random.randrange(50), y, size, tag("path", d=cloud, fill=_WHITE))
            for x, y, size in ((30, 52, 0.9), (250, 44, 0.7))
        ]
        return join(bands, tag("g", clouds, opacity=0.9 if self.time == "day" else 0.18))

    def night(self) -> Markup:
        moon = tag("path", d="M432 22a21 21 0 1 0 19 31a18 18 0 0 1-19-31z", fill="#FFF3C9")
        return join(self.specks(36, 140, 1), moon)

    def sun(self) -> Markup:
        return join(_line(_rays(420, 48, 29, 39, 12), "#FFD23F", 4), _disc(420, 48, 22, "#FFD23F"))

    def sunset(self) -> Markup:
        return join(_disc(292, 158, 54, "#FFE9B0", opacity=0.35), _disc(292, 158, 34, "#FFF0B8"))

    def fireworks(self) -> Markup:
        bursts = ((205, 48, 36, "#FF8FB8"), (292, 74, 28, _LAMP), (362, 40, 25, "#8FE3FF"))
        return join(
            _line(_rays(x, y, 0.3 * r, 0.75 * r, 14) + _rays(x, y, r, r + 0.2, 14), colour, 2.6)
            for x, y, r, colour in bursts
        )

    def mountain(self) -> Markup:
        peak = [
            self.shape("M-105 120L0 0L105 120z", "#8593AD"),
            self.shape("M0 0L105 120H28L6 72L16 46z", "#68758F"),
            self.shape("M0 0L37 42L19 35L8 50L-7 35L-20 46L-33 38z", _WHITE)
            if "snow" in self.labels
            else None,
        ]
        peaks = ((22, 0.72), (196, 0.66), (108, 1.05))
        return join(_put(x, HORIZON + 2 - 120 * size, size, peak) for x, size in peaks)

    def city(self) -> Markup:
        glass = self.lit("#DCEBF5") if self.time == "day" else _LAMP
        towers = []
        for number, height in enumerate((46, 78, 104, 62, 88)):
            x, top = 326 + 31 * number, HORIZON - height - self.random.randrange(10)
            panes = [
                f"M{x + left} {y}h5v6h-5z"
                for y in range(top + 7, HORIZON - 8, 12)
                for left in (6, 18)
                if self.random.random() < 0.8
            ]
            wall = ("#5C6B84", "#7A89A3", "#47546B")[number % 3]
            towers.append(self.shape(f"M{x} {top}h29V{HORIZON + 2}h-29z", wall))
            towers.append(tag("path", d="".join(panes), fill=glass))
        return join(towers)

    def land(self) -> Markup:
        far, near = self.ground()
        return join(
            self.shape(f"M0 {HORIZON}H480V300H0z", far),
            self.shape("M0 222Q130 196 270 220T480 212V300H0z", near),
        )

    def ground(self) -> tuple[str, str]:
        if "snow" in self.labels:
            return "#DDE8F3", "#F4F8FC"
        return ("#B9BFC4", "#CDD1D2") if "city" in self.labels else ("#A9C98A", "#8DB873")

    def sea(self) -> Markup:
        crests = ((110, 186), (190, 212), (372, 188), (420, 214), (128, 222), (310, 226))
        waves = "".join(f"M{x} {y}q5 4 10 0q5 4 10 0" for x, y in crests)
        glitter = "M262 176h60M272 185h40M280 194h24M287 203h10"
        return join(
            self.shape(f"M0 {HORIZON}H480V270H0z", "#2F8FCB"),
            self.shape("M0 204Q120 196 240 204T480 202V270H0z", "#46A6D9"),
            _line(waves, self.lit("#D6EFFA"), 2),
            _line(glitter, "#FFE3A3", 3) if "sunset" in self.labels else None,
            self.shape("M0 238Q140 232 260 246T480 242V300H0z", self.ground()[1]),
        )

    def beach(self) -> Markup:
        parasol = [
            _line("M0 0V-52", self.lit("#7A5B3E"), 3),
            self.shape("M-36-44a38 28 0 0 1 72 0z", _BRIGHT[0]),
            self.shape("M-13-44Q-11-60 0-63Q11-60 13-44z", _WHITE),
        ]
        return join(
            self.shape("M0 232Q140 224 260 239T480 234V300H0z", "#FFF6DF"),
            self.shape("M0 237Q140 231 260 245T480 241V300H0z", "#F2D79B"),
            self.shape("M372 258h44l-10 10h-44z", _BRIGHT[2]),
            tag("g", parasol, transform="translate(424 266) rotate(-9)"),
        )

    def pond(self, x: int, y: int) -> Markup | None:
        """Water for whatever floats, in a photo that has no sea."""
        if "sea" in self.labels:
            return None
        return tag("ellipse", cx=x, cy=y, rx=52, ry=11, fill=self.lit("#6FB7DD"))

    def boat(self) -> Markup:
        boat = [
            self.shape("M-30-10H32L21 3H-21z", "#B8432B"),
            self.shape("M2-66V-14H30z", _WHITE),
            self.shape("M-2-56V-14H-25z", "#F6C344"),
            _line("M0-68V-10", self.lit(_DARK), 2),
        ]
        return join(self.pond(222, 204), _put(222, 203, 1, boat))

    def swimmer(self) -> Markup:
        skin = self.lit("#E2A979")
        return join(
            self.pond(345, 212),
            _line("M330 211q4-20 20-13", skin, 4),
            _disc(346, 208, 7, skin),
            self.shape("M339 207a7 7 0 0 1 14 0z", _BRIGHT[0]),
            _line("M321 214q6 4 12 0q6 4 12 0q6 4 12 0q6 4 12 0", self.lit(_WHITE), 3),
        )

    def forest(self) -> Markup:
        crown = "M0-70L15-44H8L21-24H12L26-7H-26L-12-24H-21L-8-44H-15z"
        trees = [(x, 176, 0.42) for x in range(8, 150, 19)]
        trees += [
            (14, 246, 1.05),
            (92, 246, 0.85),
            (52, 254, 1.25),
            (122, 256, 0.7),
            (20, 266, 0.8),
        ]
        return join(
            _put(
                x,
                y,
                size,
                self.shape("M-3-8h6V2h-6z", "#6B4A32"),
                self.shape(crown, ("#2E7355", "#3F8A62", "#245E48")[number % 3]),
                self.shape("M0-70L10-52H-10z", _WHITE) if "snow" in self.labels else None,
            )
            for number, (x, y, size) in enumerate(trees)
        )

    def palm(self) -> Markup:
        leaf = self.shape("M0 0Q26-24 54 4Q26-8 0 0z", "#2F8F5B")
        leaves = [
            tag("g", leaf, transform=f"scale({side} 1) rotate({turn})")
            for side in (1, -1)
            for turn in (-42, -4, 34)
        ]
        trunk = _line("M66 266Q62 200 84 148", self.lit("#8A6440"), 8)
        return join(trunk, _put(84, 148, 1, leaves))

    def people(self) -> Markup:
        figures = []
        walkers = ((262, 1.0, "#E2A979"), (288, 0.7, "#B97A50"), (314, 1.05, "#8A5636"))
        for (x, size, skin), coat in zip(walkers, self.random.sample(_BRIGHT, 3), strict=True):
            body = [
                _line("M-4-20L-5 0M4-20L5 0", self.lit(_DARK), 5),
                _line("M-7-37L-14-23M7-37L14-23", skin, 3.5),
                tag("rect", x=-8, y=-42, width=16, height=25, rx=6, fill=coat),
                _disc(0, -50, 7, skin),
                tag("path", d="M-7.5-50a7.5 7.5 0 0 1 15 0q-8-5-15 0z", fill=_DARK),
            ]
            figures.append(_put(x, 268, size, body))
        return join(figures)

    def traffic(self) -> Markup:
        cars = [
            _put(
                x + self.random.randrange(24),
                291,
                1,
                tag("path", d="M-27-3v-10l9-3l7-10h20l9 10l11 3v10z", fill=colour),
                self.shape("M-13-16l4-7h7v7zM1-16v-7h7l6 7z", "#DCEBF5"),
                _line("M-14-2h.1M16-2h.1", "#1A1F28", 11),
                _disc(27, -10, 2.4, _LAMP),
            )
            for x, colour in zip((50, 128, 196, 368), _BRIGHT, strict=True)
        ]
        marks = _line("M0 287H480", self.lit(_WHITE), 2, stroke_dasharray="14 16")
        return join(self.shape("M0 273H480V300H0z", "#555D6B"), marks, cars)

    def gull(self) -> Markup:
        wings = _line("M-16 0Q-8-11 0 0Q8-11 16 0", _WHITE, 3.5)
        return join(_put(x, y, size, wings) for x, y, size in ((150, 44, 1.1), (188, 70, 0.8)))

    def kite(self) -> Markup:
        return join(
            _line("M330 92Q322 190 300 246", self.lit(_WHITE), 1),
            _line("M330 92q14 6 10 16t14 14", _BRIGHT[3], 2.5),
            self.shape("M340 36L358 62L330 92L316 54z", _BRIGHT[0]),
            self.shape("M340 36L336 58L316 54zM336 58L358 62L330 92z", _BRIGHT[1]),
        )

    def snow(self) -> Markup:
        return self.specks(70, HEIGHT, 1.8)


def _put(x: float, y: float, size: float, *parts: object) -> Markup:
    return tag("g", parts, transform=f"translate({x:.0f} {y:.0f}) scale({size})")


def _disc(x: float, y: float, radius: float, colour: str, **more: Any) -> Markup:
    return tag("circle", cx=x, cy=y, r=radius, fill=colour, **more)


def _line(path: str, colour: str, width: float, **more: Any) -> Markup:
    look = {"fill": "none", "stroke_linecap": "round", **more}
    return tag("path", d=path, stroke=colour, stroke_width=width, **look)


def _rays(x: float, y: float, start: float, end: float, count: int) -> str:
    ways = [(cos(2 * pi * ray / count), sin(2 * pi * ray / count)) for ray in range(count)]
    return "".join(
        f"M{x + start * dx:.1f} {y + start * dy:.1f}L{x + end * dx:.1f} {y + end * dy:.1f}"
        for dx, dy in ways
    )


# From the back to the front. None is in every scene.
_LAYERS: tuple[tuple[str | None, Callable[[_Painter], Markup]], ...] = (
    (None, _Painter.sky),
    ("night", _Painter.night),
    ("sun", _Painter.sun),
    ("sunset", _Painter.sunset),
    ("fireworks", _Painter.fireworks),
    ("mountain", _Painter.mountain),
    ("city", _Painter.city),
    (None, _Painter.land),
    ("sea", _Painter.sea),
    ("beach", _Painter.beach),
    ("boat", _Painter.boat),
    ("swimmer", _Painter.swimmer),
    ("forest", _Painter.forest),
    ("palm", _Painter.palm),
    ("kite", _Painter.kite),
    ("people", _Painter.people),
    ("traffic", _Painter.traffic),
    ("gull", _Painter.gull),
    ("snow", _Painter.snow),
)
LABELS = frozenset(label for label, _ in _LAYERS if label)
