import re

from playwright.sync_api import expect

from tests.browser.driver import TIMEOUT_MS

# 900 fits: minutes of work on any machine, of which the tests let only seconds happen.
LONG = "/tune?data=digits&method=mll-bct&view=heatmap&protocol=repeats&splits=30"


def start(visitor):
    visitor.open(LONG)
    expect(visitor.main).to_contain_text(re.compile(r"The heatmap needs about \d+ \w+"))
    return visitor.click("Fill the heatmap", wait=False)


def done(visitor, at_least):
    """Wait until the progress bar has counted that many results, and give its count."""
    bar = visitor.page.locator(".st-key-progress-sweep")
    expect(bar).to_contain_text("of 900 done")
    while True:
        count = int(re.search(r"(\d+) of 900 done, .+ left", bar.inner_text())[1])
        if count >= at_least:
            return count
        expect(bar).not_to_contain_text(f": {count} of 900")


def test_a_run_outlives_the_page_and_the_server_and_only_its_owner_stops_it(
    own_server, new_visitor
):
    server = own_server()
    owner, other = start(new_visitor(server)), new_visitor(server)
    first = done(owner, 1)
    expect(owner.chart("heatmap")).to_contain_text(re.compile(r"0\.\d{3}"))

    assert len(other.open("/label-clusters").traces("cluster-sizes")[0]["y"]) > 0
    expect(other.sidebar).not_to_contain_text("The heatmap")
    expect(other.open(LONG).page.get_by_role("button", name="Cancel")).to_have_count(0)

    owner.go_to("Home")
    owner.sidebar.get_by_role("link", name="Show").click()
    done(owner, first + 1)
    before_restart = done(owner.open(LONG, wait=False), first + 1)
    server.restart()
    assert done(owner.open(LONG, wait=False), 0) >= before_restart

    owner.click("Cancel")
    expect(owner.main).to_contain_text(re.compile(r"Cancelled\..+ of 900 results are in"))
    expect(owner.chart("heatmap")).to_contain_text(re.compile(r"0\.\d{3}"))
    server.restart()
    expect(owner.open(LONG).page.get_by_role("button", name="Fill the heatmap")).to_be_visible()
    assert "Traceback" not in server.log.read_text()


def test_a_row_sample_is_offered_and_marked_on_every_page(visitor):
    visitor.open(LONG).page.locator(".st-key-sample-sweep button:visible").click()
    expect(visitor.main).to_contain_text("Row sample: results use at most 300 random rows")
    expect(visitor.go_to("Home").main).to_contain_text("digits (sample of 300 rows)")
    expect(visitor.click("Use all rows").main).not_to_contain_text("sample")


def test_ten_visitors_at_once_get_their_pages(own_server, new_visitor):
    server = own_server()
    charts = {"/tune": "sweep", "/label-clusters": "label-map", "/cf-tree": "cf-tree"}
    visits = [(new_visitor(server), list(charts)[number % 3]) for number in range(10)]
    for visitor, page in visits:
        # Ten browsers draw on the cores that the server has too.
        visitor.context.set_default_timeout(3 * TIMEOUT_MS)
        visitor.page.goto(server.url + page, wait_until="commit")
    drawn = {}
    for visitor, page in visits:
        visitor.chart(charts[page]).wait_for()
        traces = visitor.settle().traces(charts[page])
        assert traces == drawn.setdefault(page, traces)
    assert "Traceback" not in server.log.read_text()
