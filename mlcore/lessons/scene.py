"""An illustration of a photo, drawn from its labels. Say beside it that it is generated."""

from collections.abc import Iterable
from functools import partial
from random import Random

from jinja2 import Environment, PackageLoader

from mlcore.plots.markup import Markup

TEMPLATES = Environment(
    loader=PackageLoader("mlcore.lessons"), autoescape=True, trim_blocks=True, lstrip_blocks=True
)
_IN_THE_SKY = {"night", "sun", "sunset", "fireworks", "kite", "gull", "snow"}
_ON_LAND = {"mountain", "city", "beach", "forest", "palm", "people", "traffic"}
LABELS = _IN_THE_SKY | _ON_LAND | {"sea", "boat", "swimmer"}
# The colour of the light, and how much of it everything takes on.
_LIGHTS = {"day": ("#FFFFFF", 0.0), "sunset": ("#8A3D62", 0.24), "night": ("#101A40", 0.55)}


def scene(labels: Iterable[str], variant: int = 0) -> Markup:
    """Each of ``labels`` that is in ``LABELS``, in one landscape. ``variant`` moves details."""
    drawn = [label for label in labels if label in LABELS]
    time = next((time for time in ("night", "sunset") if time in drawn), "day")
    picture = TEMPLATES.get_template("scene.svg").render(
        labels=drawn, time=time, lit=partial(_lit, time), random=Random(variant), variant=variant
    )
    return Markup("".join(line.strip() for line in picture.splitlines()))


def can_draw(label_names: Iterable[str]) -> bool:
    """Whether a scene can show every one of a data set's labels."""
    return set(label_names) <= LABELS


def _lit(time: str, colour: str) -> str:
    light, share = _LIGHTS[time]
    pairs = zip(bytes.fromhex(colour[1:]), bytes.fromhex(light[1:]), strict=True)
    return "#" + bytes(round(own + share * (cast - own)) for own, cast in pairs).hex()
