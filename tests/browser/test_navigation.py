import re
from urllib.parse import urlsplit

from playwright.sync_api import expect

PAGES = ["/", "/data", "/learn", "/label-clusters", "/cf-tree", "/boosted-features", "/tune"]
PAGES += ["/compare"]


def test_each_address_draws_a_table_or_described_chart_without_a_click_or_a_network(visitor):
    hosts = set()
    visitor.page.on("request", lambda request: hosts.add(urlsplit(request.url).hostname))
    for address in PAGES:
        expect(visitor.open(address).main.locator(".drawing, td").first).to_be_attached()
        for drawing in visitor.main.locator(".drawing[role=figure]").all():
            assert drawing.get_attribute("aria-label"), address
    for address, button in {"/predict": "Find the best model", "/tag": "Tag the rest"}.items():
        expect(visitor.open(address).main.get_by_role("button", name=button)).to_be_visible()
    assert hosts - {None} == {"127.0.0.1"}


def test_the_data_set_seed_and_sliders_follow_the_visitor_forward_and_back(visitor):
    visitor.open("/label-clusters?data=digits&seed=7&view=labelsets").slide("Number of shelves", 1)
    visitor.go_to("Home")
    expect(visitor.main).to_contain_text("One row of digits")
    expect(visitor.sidebar.get_by_role("spinbutton", name="Seed")).to_have_value("7")
    assert "lc-rakel.labelset_size=4" in visitor.page.url
    assert "view=" not in visitor.page.url

    visitor.page.go_back()
    expect(visitor.drawing("labelsets")).to_be_visible()
    expect(visitor.settle().slider("Number of shelves")).to_have_value("4")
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


def test_a_menu_stays_open_through_a_choice_and_a_reload_keeps_it(visitor):
    visitor.open("/tune?splits=2&sample=100&sweep=labelset_size")
    visitor.click("2-fold cross-validation").slide("Folds", 1).slide("Folds", 1)
    visitor.page.keyboard.press("Escape")
    visitor.settle().run_if_asked().slide("Labelset size", -1).page.reload()
    expect(visitor.settle().drawing("sweep").locator("[data-you='2']")).to_be_visible()
    visitor.click("4-fold cross-validation")
    expect(visitor.slider("Folds")).to_have_value("4")
