import tomllib
from xml.etree import ElementTree

import numpy as np
import pytest

from mlcore.plots import markup
from mlcore.plots.markup import svg, tag
from mlcore.plots.style import THEME
from tests.real_data import ROOT


@pytest.mark.parametrize("name", ['"><script>&amp;', "</svg>", "var(--ink)", "593.70"])
def test_a_name_stays_text_in_a_drawing_and_its_file(name):
    mark = tag("text", [name, None], x=np.float32(0.5), fill="var(--accent)", **markup.pick(name))
    text = ElementTree.fromstring(markup.svg_file(svg(10, 10, mark)))[0]
    assert (text.text, text.get("x"), text.get("fill")) == (name, "0.5", THEME["accent"][0])
    assert ElementTree.fromstring(mark).get("data-pick") == name


def contrast(*colours):
    levels = np.array([list(bytes.fromhex(colour[1:])) for colour in colours]) / 255
    linear = np.where(levels <= 0.04045, levels / 12.92, ((levels + 0.055) / 1.055) ** 2.4)
    dark, light = sorted(linear @ [0.2126, 0.7152, 0.0722])
    return (light + 0.05) / (dark + 0.05)


@pytest.mark.parametrize(("index", "mode"), [(0, "light"), (1, "dark")])
def test_the_theme_meets_wcag_aa_and_is_the_apps_own(index, mode):
    colours = {name: pair[index] for name, pair in THEME.items()}
    for text in ("ink", "muted", "accent", "wrong"):
        for ground in ("paper", "panel", "accent-soft", "wrong-soft"):
            assert contrast(colours[text], colours[ground]) >= 4.5, (text, ground)
    assert contrast(colours["grey"], colours["panel"]) >= 3
    config = tomllib.loads((ROOT / ".streamlit/config.toml").read_text())["theme"][mode]
    assert set(config.values()) <= set(colours.values())
    assert (config["backgroundColor"], config["textColor"]) == (colours["paper"], colours["ink"])
