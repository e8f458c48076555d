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
    expect(owner.drawing("heatmap")).to_contain_text(re.compile(r"0\.\d{3}"))

    expect(other.open("/label-clusters").drawing("shelves")).to_contain_text("beach")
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
    expect(owner.drawing("heatmap")).to_contain_text(re.compile(r"0\.\d{3}"))
    server.restart()
    expect(owner.open(LONG).page.get_by_role("button", name="Fill the heatmap")).to_be_visible()
    assert not re.search("Traceback|The fragment with id", server.log.read_text())


def test_a_long_comparison_fills_in_outlives_a_reload_and_can_be_cancelled(visitor):
    long = "methods=majority,mll-bct-cross-fitted&splits=30&data=digits&with-data=photos&seed=9"
    long += "&metric=hamming_loss"
    visitor.open(f"/compare?{long}").click("Run the comparison", wait=False)
    expect(visitor.page.locator(".st-key-table-compare")).to_contain_text("digits")
    visitor.page.reload()
    expect(visitor.main.get_by_text(re.compile("Comparison: .* of 120 done"))).to_be_visible()
    visitor.click("Cancel")
    expect(visitor.main.get_by_role("button", name="Resume")).to_be_visible()
    digits, photos, _ = visitor.rows("compare")[1:]
    assert 0 < float(digits[1].split()[0]) < 0.5
    assert photos == ["photos", "–", "–"]


def test_ten_visitors_at_once_get_their_pages(own_server, new_visitor):
    server = own_server()
    charts = {"/tune?sweep=threshold": "sweep", "/cf-tree?view=phases": "four-phases"}
    visits = [(new_visitor(server), list(charts)[number % 2]) for number in range(10)]
    for visitor, page in visits:
        # Ten browsers draw on the cores that the server has too.
        visitor.context.set_default_timeout(3 * TIMEOUT_MS)
        joint = "&" if "?" in page else "?"
        visitor.page.goto(f"{server.url}{page}{joint}sample=100&splits=2", wait_until="commit")
    drawn = {}
    for visitor, page in visits:
        visitor.drawing(charts[page]).wait_for()
        markup = visitor.settle().drawing(charts[page]).inner_html()
        assert "<path" in markup and markup == drawn.setdefault(page, markup)
    assert "Traceback" not in server.log.read_text()
