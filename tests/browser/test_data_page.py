import csv
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

from playwright.sync_api import expect

from mlcore import load_dataset
from tests.data.mirror import mirror
from tests.real_data import ROOT, material

INPUTS = ROOT / "tests" / "data" / "inputs"
AWKWARD = ["**x**", "$a$", "<b>", "![](x)", "593.70", "=1+1"]


def figure(visitor, title):
    metric = visitor.main.get_by_test_id("stMetric").filter(
        has=visitor.page.get_by_text(title, exact=True)
    )
    return metric.get_by_test_id("stMetricValue")


def label_counts(visitor):
    names = visitor.chart("label-frequencies").locator(".ytick").all_text_contents()
    return dict(zip(names, visitor.traces("label-frequencies")[0]["x"], strict=True))


def stored_results(server):
    with closing(sqlite3.connect(server.home / "results.sqlite")) as store:
        return store.execute("SELECT count(*) FROM results WHERE reader != ''").fetchone()[0]


def test_each_view_of_the_sample_draws_its_rows(visitor):
    visitor.open("/data")
    counts = label_counts(visitor)
    assert (len(counts), min(counts, key=counts.get)) == (12, "fireworks")
    assert visitor.rows("first-rows")[0][:2] == ["Labels", "brightness"]
    assert sum(visitor.click("Labels per row").traces("labels-per-row")[0]["y"]) == 400
    assert sum(visitor.click("Labelsets").traces("labelsets")[0]["y"]) == 400
    assert len(visitor.click("Co-occurrence").traces("co-occurrence")[0]["z"]) == 12
    assert "view=co-occurrence" in visitor.page.url
    assert load_dataset(visitor.download("Mulan ARFF + XML")).Y.shape == (400, 12)


def test_a_csv_of_tags_stays_its_owners_until_it_is_deleted(own_server, new_visitor):
    server = own_server()
    owner, stranger = new_visitor(server), new_visitor(server)
    owner.open("/data").upload(INPUTS / "tags_column.csv")
    expect(owner.main.get_by_text("Which columns of tags_column are the labels?")).to_be_visible()
    owner.click("Use these labels")
    tags = {"lake": 7, "steep climb": 6, "forest": 4}
    assert label_counts(owner) == tags
    assert label_counts(owner.go_to("Home").go_to("Data")) == tags
    link = owner.page.url.removeprefix(server.url)
    assert label_counts(owner.open(link)) == tags
    server.restart()
    assert label_counts(owner.open(link)) == tags

    stranger.open(link)
    expect(stranger.main.get_by_text("names a data set that is not here")).to_be_visible()
    stranger.page.get_by_role("combobox", name="Data set").click()
    expect(stranger.page.get_by_role("option")).to_have_text(["photos", "digits"])

    owner.main.get_by_text("Change how it is read, or delete it").click()
    owner.settle().choose("Ignored columns", "hours").click("Use these labels")
    expect(figure(owner, "Features")).to_have_text("1")
    assert [row[1:] for row in owner.rows("first-rows")[:2]] == [["distance"], ["2.5"]]
    owner.open(link.replace("/data", "/tune") + "&method=majority&splits=2").run_if_asked()
    assert stored_results(server) > 0
    owner.go_to("Data").main.get_by_text("Change how it is read, or delete it").click()
    owner.settle().click("Delete this upload")
    assert stored_results(server) == 0
    expect(figure(owner, "Rows")).to_have_text("400")
    assert not [path for path in (server.home / "uploads").rglob("*") if path.is_file()]


def test_a_refused_file_gets_its_line_and_the_next_upload_works(visitor):
    visitor.open("/data").upload(INPUTS / "short_row.arff")
    refusal = visitor.main.get_by_test_id("stAlertContentError")
    expect(refusal).to_contain_text("short_row.arff, line 14: expected 5 values")
    expect(figure(visitor, "Rows")).to_have_text("400")
    visitor.upload(INPUTS / "stale_c_option.arff", INPUTS / "stale_c_option.xml")
    expect(refusal).to_have_count(0)
    assert label_counts(visitor) == {"billing": 6, "returns": 3, "delivery": 2}


def test_the_files_of_one_set_may_come_one_at_a_time(visitor, tmp_path):
    for name in ("loaves-train.arff", "loaves-test.arff", "loaves.xml"):
        shutil.copy(INPUTS / f"escaped_apostrophe{Path(name).suffix}", tmp_path / name)
    visitor.open("/data").upload(tmp_path / "loaves-train.arff").upload(tmp_path / "loaves.xml")
    expect(figure(visitor, "Rows")).to_have_text("9")
    visitor.upload(tmp_path / "loaves-test.arff")
    expect(visitor.main.get_by_text("9 training rows and 9 test rows")).to_be_visible()
    visitor.page.get_by_role("combobox", name="Data set").click()
    expect(visitor.page.get_by_role("option")).to_have_text(["photos", "digits", "loaves (yours)"])


def test_the_encoding_and_the_labels_can_be_overruled(visitor, tmp_path):
    path = tmp_path / "shops.csv"
    path.write_text("cena;chléb;sýr;řepa\n1,5;1;1;0\n2,5;1;0;0\n4;1;1;1\n", encoding="cp1250")
    visitor.open("/data").upload(path).click("Use these labels")
    expect(visitor.main.get_by_text("shops.csv was read as cp1252 text")).to_be_visible()
    visitor.main.get_by_text("Change how it is read, or delete it").click()
    visitor.settle().choose("Text encoding", "cp1250")
    visitor.main.get_by_text("The last columns").click()
    count = visitor.settle().main.get_by_role("spinbutton", name="How many")
    count.fill("2")
    count.press("Enter")
    visitor.settle().click("Use these labels")
    assert label_counts(visitor) == {"sýr": 2, "řepa": 1}
    expect(figure(visitor, "Features")).to_have_text("2")


def test_awkward_names_appear_as_typed(visitor, tmp_path):
    path = tmp_path / "**a** $b$ <i>.csv"
    rows = [
        f"{n % 3}.5,{'uv'[n % 2]}," + ",".join("01"[j >= n] for j in range(6)) for n in range(6)
    ]
    path.write_text("\n".join(["_y_,[k](x)," + ",".join(AWKWARD), *rows]))
    visitor.open("/data").upload(path).click("Use these labels")
    expect(visitor.main.get_by_role("heading", name="**a** $b$ <i>", exact=True)).to_be_visible()
    expect(visitor.main.get_by_text("in “[k](x)”")).to_be_visible()
    assert list(label_counts(visitor)) == AWKWARD[::-1]
    assert visitor.rows("first-rows")[1][0] == ", ".join(AWKWARD)
    with visitor.download("CSV").open(newline="") as saved:
        assert next(csv.reader(saved))[-3:] == ["![](x)", "'593.70", "'=1+1"]
    visitor.click("Co-occurrence")
    assert visitor.chart("co-occurrence").locator("g.xtick").all_text_contents() == AWKWARD[::-1]
    expect(visitor.main.locator("img, .katex")).to_have_count(0)


def test_a_benchmark_set_is_one_click_away(own_server, new_visitor):
    files = {f"/flags/{path.name}": path.read_bytes() for path in material("data/flags").iterdir()}
    with mirror(files) as address:
        visitor = new_visitor(own_server(MLCORE_MIRROR=address, no_proxy="127.0.0.1")).open("/data")
        visitor.main.get_by_text("Or open a benchmark set").click()
        visitor.settle().main.get_by_role("button", name="yeast").click()
        expect(visitor.main.get_by_text("Could not download yeast-test.arff")).to_be_visible()
        visitor.settle().main.get_by_role("button", name="flags").click()
        expect(figure(visitor, "Rows")).to_have_text("194")
        assert "data=flags" in visitor.settle().page.url
