from xml.etree import ElementTree

import pandas as pd
import pytest

from mlcore.plots.markup import at, svg, tag
from mlcore.plots.picture import Picture

NAME = "<b>R&D</b> $x$"
DRAWING = svg(300, 60, tag("text", NAME, style=at(50, 40), fill="var(--accent)"))


def test_a_saved_picture_has_its_places_colours_and_caption_without_a_browser(tmp_path):
    picture = Picture(DRAWING, pd.DataFrame({"x": [1]}), "Five folds.")
    picture.save(tmp_path / "figure.SVG")
    name, caption = ElementTree.parse(tmp_path / "figure.SVG").findall(".//{*}text")
    assert (name.text, caption.text) == (NAME, "Five folds.")
    assert (name.get("transform"), name.get("fill")) == ("translate(50,40)", "#0B62A4")
    picture.save(tmp_path / "figure.pdf")
    assert b"/FontFile2" in (tmp_path / "figure.pdf").read_bytes()
    with pytest.raises(ValueError, match=r"End it in \.pdf or \.svg"):
        picture.save(tmp_path / "figure.doc")
