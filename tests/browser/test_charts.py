"""Charts change in place, and then look as if drawn afresh."""

from io import BytesIO

import numpy as np
from matplotlib.image import imread
from playwright.sync_api import expect

from tests.browser.driver import Server

THRESHOLD = "CF-Tree threshold"


def picture(visitor, key):
    return imread(BytesIO(visitor.chart(key).screenshot()))


def look_alike(one, other):
    """Rounding can move a letter by a quarter of a pixel."""
    return one.shape == other.shape and np.abs(one - other).max() < 0.3


def test_a_chart_follows_a_slider_and_back_and_takes_the_same_click_twice(visitor):
    first = picture(visitor.open("/cf-tree?view=map"), "row-map")
    assert not look_alike(picture(visitor.slide(THRESHOLD, 1), "row-map"), first)
    visitor.page.go_back()
    assert look_alike(picture(visitor.settle(), "row-map"), first)
    leaf = visitor.traces("row-map")[0]["customdata"][0]
    for _ in range(2):
        assert f"leaf={leaf}" in visitor.click_point("row-map", 0, 0).page.url
        visitor.page.go_back()
        assert "leaf=" not in visitor.settle().page.url


def test_under_a_base_path_a_chart_loads_fills_the_screen_and_downloads(tmp_path, new_visitor):
    server = Server(tmp_path, {"STREAMLIT_SERVER_BASE_URL_PATH": "lab"})
    server.url += "/lab"
    with server:
        visitor = new_visitor(server)
        expect(visitor.open("").drawing("playground")).to_be_visible()
        chart = visitor.open("/cf-tree?view=chance").chart("leaves-against-chance")
        svg = chart.locator(".main-svg").first
        width = svg.get_attribute("width")
        button = visitor.unfold("export").main.get_by_role(
            "button", name="Leaves against chance (SVG)"
        )
        saved = visitor.download(button).read_text()
        assert saved.startswith("<svg")
        assert saved.count('class="point"') == 2 * len(
            visitor.traces("leaves-against-chance")[0]["x"]
        )
        for wanted in (str(visitor.page.viewport_size["width"]), width):
            chart.hover()
            chart.locator("..").get_by_role("button", name="Full screen").click()
            expect(svg).to_have_attribute("width", wanted)
