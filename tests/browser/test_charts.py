"""Charts change in place, and then look as if drawn afresh."""

from io import BytesIO

import numpy as np
import pytest
from matplotlib.image import imread
from playwright.sync_api import expect

from mlcore.ui.shell import bursts
from tests.browser.driver import Server

THRESHOLD = "CF-Tree threshold"
# Plotly keeps its data on each mark that it draws.
_IS_BEHIND = "chart => !chart.querySelector('.scatterlayer .point').__data__"
_PAPER = "chart => chart.querySelector('.main-svg').style.background"


def picture(visitor, key):
    return imread(BytesIO(visitor.chart(key).screenshot()))


def look_alike(one, other):
    """Rounding can move a letter by a quarter of a pixel."""
    return one.shape == other.shape and np.abs(one - other).max() < 0.3


def plotly_is_behind(visitor, key):
    return visitor.chart(key).evaluate(_IS_BEHIND)


def quick_moves(visitor, other, moves, keys):
    """Hold the charts after each move to those of its link. Count those drawn without Plotly."""
    quick = dict.fromkeys(keys, 0)
    for move in moves:
        visitor.slide(*move).run_if_asked()
        other.open(visitor.page.url.removeprefix(visitor.server.url))
        for key in keys:
            assert look_alike(picture(visitor, key), picture(other, key)), (move, key)
            quick[key] += plotly_is_behind(visitor, key)
    return list(quick.values())


@pytest.mark.parametrize(("address", "theme"), [("?leaf=1", "light"), ("?colour=cluster", "dark")])
def test_the_tree_and_map_after_a_move_equal_those_of_its_link(address, theme, new_visitor):
    visitor, other = new_visitor(theme=theme).open(f"/cf-tree{address}"), new_visitor(theme=theme)
    moves = [(THRESHOLD, 1), (THRESHOLD, 10), (THRESHOLD, -12), ("Branching factor", -6)]
    assert min(quick_moves(visitor, other, moves, ["cf-tree", "row-map"])) >= 2


@pytest.mark.parametrize(("view", "key"), [("path", "row-path"), ("phases", "four-phases")])
def test_another_view_after_a_move_equals_that_of_its_link(view, key, visitor, new_visitor):
    visitor.open(f"/cf-tree?view={view}")
    assert quick_moves(visitor, new_visitor(), [(THRESHOLD, 2)], [key]) == [1]


def test_the_label_map_after_a_move_equals_that_of_its_link(visitor, new_visitor):
    moves = [("Labelset size", steps) for steps in (1, 5, -8)]
    assert quick_moves(visitor.open("/label-clusters"), new_visitor(), moves, ["label-map"]) == [3]


def test_a_heatmap_after_a_move_equals_that_of_its_link(visitor, new_visitor):
    visitor.open("/tune?view=heatmap&splits=2&range-labelset_size=2,4").run_if_asked()
    moves = [("Labelset size", 1), ("Labelset size", 1), ("Vote threshold", 2)]
    assert quick_moves(visitor, new_visitor(), moves, ["heatmap"]) == [2]


def test_arrows_and_bold_text_are_left_to_plotly(visitor, new_visitor):
    visitor.open("/label-clusters?view=steps")
    assert quick_moves(visitor, new_visitor(), [("Move", 2), ("Move", 1)], ["balanced-kmeans"]) == [
        0
    ]


@pytest.mark.parametrize("address", ["/tune", "/tune?sweep=threshold&splits=2"])
def test_a_sweep_after_a_move_is_what_plotly_draws(address, visitor):
    visitor.open(address).run_if_asked().slide("Models", 1).run_if_asked().slide("Models", -1)
    before = picture(visitor, "sweep")
    moved = picture(visitor.slide("Models", 1), "sweep")
    assert plotly_is_behind(visitor, "sweep")
    assert not look_alike(moved, before)
    visitor.point_at("sweep")
    assert not plotly_is_behind(visitor, "sweep")
    assert look_alike(picture(visitor, "sweep"), moved)


def test_pointing_after_a_move_tells_of_the_new_marks(visitor):
    chart = visitor.open("/cf-tree").slide(THRESHOLD, 6).chart("cf-tree")
    assert plotly_is_behind(visitor, "cf-tree")
    box = chart.locator(".scatterlayer .point").last.bounding_box()
    visitor.page.mouse.move(box["x"] + box["width"] / 2, box["y"] + box["height"] / 2, steps=3)
    told = chart.locator(".hoverlayer").filter(has_text="Entry in leaf").text_content()
    assert told == visitor.traces("cf-tree")[-2]["hovertext"][-1]
    assert not plotly_is_behind(visitor.slide(THRESHOLD, -1), "cf-tree"), "it is pointed at"


def test_a_move_and_back_survives_pointing_a_new_theme_and_a_new_size(visitor):
    def there_and_back():
        assert plotly_is_behind(visitor.slide(THRESHOLD, 1).slide(THRESHOLD, -1), "row-map")

    first = picture(visitor.open("/cf-tree"), "row-map")
    there_and_back()
    visitor.point_at("row-map")
    assert look_alike(picture(visitor, "row-map"), first)
    there_and_back()
    for theme in ("dark", "light"):
        chart, before = visitor.chart("row-map"), visitor.chart("row-map").evaluate(_PAPER)
        visitor.page.emulate_media(color_scheme=theme)
        changed = f"([chart, before]) => ({_PAPER})(chart) != before"
        visitor.page.wait_for_function(changed, arg=[chart.element_handle(), before])
    assert look_alike(picture(visitor.settle(), "row-map"), first)
    there_and_back()
    size = visitor.page.viewport_size
    for width in (1000, size["width"]):
        visitor.page.set_viewport_size(size | {"width": width})
        visitor.settle()
    assert look_alike(picture(visitor, "row-map"), first)


def test_a_move_after_zooming_shows_the_whole_chart_again(visitor):
    whole = picture(visitor.open("/cf-tree").slide(THRESHOLD, 1), "row-map")
    visitor.slide(THRESHOLD, -1).chart("row-map").hover()
    visitor.chart("row-map").get_by_role("button", name="Zoom in").click()
    visitor.page.mouse.move(0, 0)
    assert look_alike(picture(visitor.slide(THRESHOLD, 1), "row-map"), whole)


def test_a_chart_never_rests_on_a_copy_that_the_browser_may_have_dropped(visitor):
    frames = []
    visitor.page.on(
        "websocket", lambda socket: socket.on("framereceived", lambda f: frames.append(f))
    )
    visitor.open("/cf-tree").slide(THRESHOLD, 1).slide(THRESHOLD, -1)
    kinds = {bursts.ForwardMsg.FromString(frame).WhichOneof("type") for frame in frames}
    assert "delta" in kinds
    assert "ref_hash" not in kinds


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
    saved = visitor.download(chart.get_by_role("button", name="Download plot")).read_text()
    assert saved.startswith("<svg")
    assert saved.count('class="point"') == len(visitor.traces("cluster-sizes")[0]["x"])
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
