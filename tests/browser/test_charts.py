"""Charts change in place, and then look as if drawn afresh."""

import pytest
from playwright.sync_api import expect

from tests.browser.driver import Server

_COUNT_SHORTCUTS = """() => {
  const animate = Plotly.animate;
  window.shortcuts = 0;
  Plotly.animate = (...given) => (shortcuts++, animate(...given));
}"""
_PAPER = "chart => chart.querySelector('.main-svg').style.background"


def change_theme(visitor, key, theme):
    """A new theme draws the whole chart again."""
    before = visitor.chart(key).evaluate(_PAPER)
    visitor.page.emulate_media(color_scheme=theme)
    chart = visitor.chart(key).element_handle()
    visitor.page.wait_for_function(f"([c, before]) => ({_PAPER})(c) != before", arg=[chart, before])
    return visitor.settle()


def test_the_tree_and_map_after_a_move_equal_those_of_its_link(visitor, new_visitor):
    visitor.open("/cf-tree?leaf=1").page.evaluate(_COUNT_SHORTCUTS)
    other = new_visitor()
    moves = [("CF-Tree threshold", 1), ("CF-Tree threshold", 2), ("CF-Tree threshold", -4)]
    for move in [*moves, ("Branching factor", -6)]:
        visitor.slide(*move)
        other.open(visitor.page.url.removeprefix(visitor.server.url))
        for key in ("cf-tree", "row-map", "leaf-labels"):
            assert visitor.drawing(key) == other.drawing(key), (move, key)
    assert visitor.page.evaluate("shortcuts") >= len(moves)
    assert not visitor.chart("row-map").locator(".textpoint").count(), "too many leaves to number"


def test_the_label_map_after_a_move_equals_that_of_its_link(visitor, new_visitor):
    visitor.open("/label-clusters").page.evaluate(_COUNT_SHORTCUTS)
    other, moves = new_visitor(), [1, 5, -8]
    for steps in moves:
        visitor.slide("Labelset size", steps)
        other.open(visitor.page.url.removeprefix(visitor.server.url))
        assert visitor.drawing("label-map") == other.drawing("label-map"), steps
    assert visitor.page.evaluate("shortcuts") >= len(moves)


def test_a_sweep_after_a_move_equals_a_whole_redraw(visitor):
    visitor.open("/tune").run_if_asked().slide("Models", 1).run_if_asked()
    visitor.slide("Models", -1).page.evaluate(_COUNT_SHORTCUTS)
    before = visitor.drawing("sweep")
    moved = visitor.slide("Models", 1).drawing("sweep")
    assert visitor.page.evaluate("shortcuts") == 1
    assert moved != before
    assert change_theme(visitor, "sweep", "dark").drawing("sweep") != moved
    assert change_theme(visitor, "sweep", "light").drawing("sweep") == moved


def test_a_move_after_zooming_shows_the_whole_chart_again(visitor):
    whole = visitor.open("/cf-tree").slide("CF-Tree threshold", 1).drawing("row-map")
    visitor.slide("CF-Tree threshold", -1).chart("row-map").hover()
    visitor.chart("row-map").get_by_role("button", name="Zoom in").click()
    visitor.page.mouse.move(0, 0)
    assert visitor.slide("CF-Tree threshold", 1).drawing("row-map") == whole


def test_the_same_mark_can_be_clicked_twice(visitor):
    visitor.open("/cf-tree")
    leaf = visitor.traces("row-map")[0]["customdata"][0]
    for _ in range(2):
        assert f"leaf={leaf}" in visitor.click_point("row-map", 0, 0).page.url
        assert "leaf=" not in visitor.choose("Leaf", "Choose a leaf, or click one").page.url


def test_a_chart_fills_the_screen_and_downloads_as_svg(visitor):
    chart = visitor.open("/label-clusters?data=digits").chart("cluster-sizes")
    svg = chart.locator(".main-svg").first
    width = svg.get_attribute("width")
    chart.hover()
    picture = visitor.download(chart.get_by_role("button", name="Download plot")).read_text()
    assert picture.startswith("<svg")
    assert picture.count('class="point"') == len(visitor.traces("cluster-sizes")[0]["x"])
    for wanted in (str(visitor.page.viewport_size["width"]), width):
        chart.hover()
        chart.get_by_role("button", name="Full screen").click()
        expect(svg).to_have_attribute("width", wanted)


@pytest.mark.parametrize("address", ["", "/", "/cf-tree"])
def test_charts_load_under_a_base_path(address, prefixed, new_visitor):
    expect(new_visitor(prefixed).open(address).main.locator(".main-svg").first).to_be_visible()


@pytest.fixture(scope="module")
def prefixed(browser, tmp_path_factory):
    server = Server(tmp_path_factory.mktemp("home"), {"STREAMLIT_SERVER_BASE_URL_PATH": "lab"})
    server.url += "/lab"
    with server:
        yield server
