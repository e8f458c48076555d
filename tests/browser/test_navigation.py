import re
from urllib.parse import urlsplit

from playwright.sync_api import expect

PAGES = ["/", "/data", "/learn", "/label-clusters", "/cf-tree", "/boosted-features", "/tune"]
PAGES += ["/compare", "/predict"]


def test_each_address_draws_a_table_or_described_chart_without_a_click_or_a_network(visitor):
    hosts = set()
    visitor.page.on("request", lambda request: hosts.add(urlsplit(request.url).hostname))
    for address in PAGES:
        expect(
            visitor.open(address).main.locator(".js-plotly-plot, .drawing, td").first
        ).to_be_attached()
        charts = visitor.main.locator(".chart[role=figure]").all()
        assert len(charts) == visitor.main.locator(".js-plotly-plot").count(), address
        for chart in charts:
            assert chart.locator(".js-plotly-plot").evaluate("chart => chart._fullData.length")
            assert len(chart.get_attribute("aria-label")) > 20
    assert hosts - {None} == {"127.0.0.1"}


def test_the_data_set_seed_and_sliders_follow_the_visitor_forward_and_back(visitor):
    visitor.open("/label-clusters?data=digits&seed=7&view=distances").slide("Labelset size", 1)
    visitor.go_to("Home")
    expect(visitor.main).to_contain_text("held-out row of digits")
    expect(visitor.sidebar.get_by_role("spinbutton", name="Seed")).to_have_value("7")
    assert "lc-rakel.labelset_size=4" in visitor.page.url
    assert "view=" not in visitor.page.url

    visitor.page.go_back()
    expect(visitor.chart("label-distances")).to_be_visible()
    expect(visitor.settle().slider("Labelset size")).to_have_value("4")
    visitor.page.go_forward()
    expect(visitor.drawing("playground")).to_be_visible()


def test_a_browser_that_draws_a_control_a_run_late_keeps_the_links_setting(visitor):
    held = []
    visitor.page.route(re.compile("/Multiselect"), lambda route: held.append(route))
    visitor.open("/compare?methods=br,majority&splits=2", wait=False)
    table = visitor.page.locator(".st-key-table-board")
    table.wait_for()
    visitor.click("Report", wait=False)
    table.wait_for(state="detached")
    [route] = held
    route.continue_()
    assert visitor.settle().click("Scoreboard").rows("board")[0] == ["Mean score", "BR", "Majority"]
    expect(visitor.main.get_by_test_id("stMultiSelect").first).to_contain_text("Majority")


def test_a_browser_that_still_has_a_choices_old_wording_does_not_put_it_in_the_address(visitor):
    held, lagging = [], False

    def relay(socket):
        def from_server(message):
            held.append(lambda: socket.send(message))
            while held and not lagging:
                held.pop(0)()

        socket.connect_to_server().on_message(from_server)

    visitor.page.route_web_socket(re.compile("/stream"), relay)
    leaf = visitor.open("/cf-tree?leaf=1").main.get_by_role("combobox", name="Leaf")
    lagging = True
    for _ in range(4):
        visitor.slide("CF-Tree threshold", 1, wait=False).page.wait_for_timeout(1000)
    lagging = False
    visitor.slide("CF-Tree threshold", 1)
    assert "leaf=" not in visitor.page.url
    assert leaf.input_value() == "Choose a leaf"


def test_a_menu_stays_open_through_a_choice_and_a_reload_keeps_it(visitor):
    visitor.open("/tune?splits=2&sample=100&range-labelset_size=2,3&metrics=micro_f1")
    visitor.click("2-fold cross-validation").slide("Folds", 1).slide("Folds", 1)
    visitor.page.keyboard.press("Escape")
    visitor.settle().run_if_asked().unfold("details").choose("Several metrics", "Coverage ↓")
    expect(visitor.slide("Labelset size", -1).chart("sweep")).to_contain_text("Coverage ↓")
    visitor.page.reload()
    expect(visitor.chart("sweep")).to_contain_text("4-fold")
    expect(visitor.settle().chart("sweep")).to_contain_text("Coverage ↓")
    visitor.click("4-fold cross-validation")
    expect(visitor.slider("Folds")).to_have_value("4")
