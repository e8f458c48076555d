import csv
import html
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

from mlcore import load_dataset
from mlcore.locations import home
from tests.pages.driver import Visitor
from tests.real_data import ROOT

INPUTS = ROOT / "tests" / "data" / "inputs"
AWKWARD = ["**x**", "$a$", "<b>", "![](x)", "593.70", "=1+1"]


def label_counts(visitor):
    figure = visitor.figures()["label-frequencies"]
    bars = figure["data"][0]
    names = figure["layout"]["yaxis"].get("ticktext", bars["y"])
    return dict(zip(map(html.unescape, names), bars["x"], strict=True))


def stored_results():
    with closing(sqlite3.connect(home() / "results.sqlite")) as store:
        return store.execute("SELECT count(*) FROM results WHERE reader != ''").fetchone()[0]


def test_each_view_of_the_sample_draws_its_rows(visitor):
    visitor.open("/data")
    counts = label_counts(visitor)
    assert (len(counts), min(counts, key=counts.get)) == (12, "fireworks")
    assert visitor.rows("first-rows")[0][:2] == ["Labels", "brightness"]
    assert sum(visitor.set("view", "per-row").traces("labels-per-row")[0]["y"]) == 400
    assert sum(visitor.set("view", "labelsets").traces("labelsets")[0]["y"]) == 400
    assert len(visitor.set("view", "co-occurrence").traces("co-occurrence")[0]["z"]) == 12
    assert visitor.query["view"] == "co-occurrence"
    assert load_dataset(visitor.download("Mulan ARFF + XML")).Y.shape == (400, 12)


def test_a_csv_of_tags_stays_its_owners_until_it_is_deleted():
    owner = Visitor().open("/data").upload(INPUTS / "tags_column.csv")
    assert "Which columns of tags_column are the labels?" in owner.text()
    tags = {"lake": 7, "steep climb": 6, "forest": 4}
    assert label_counts(owner.click("Use these labels")) == tags
    assert label_counts(owner.follow("Home").follow("Data")) == tags
    link = owner.link
    assert label_counts(owner.open(link)) == tags

    stranger = Visitor().open(link)
    assert "names a data set that is not here" in stranger.text()
    assert stranger.control("data").options == ["photos", "digits", "tickets"]

    owner.unfold("data-changes").fill("Ignored columns", ["hours"]).click("Use these labels")
    assert owner.number("Features") == "1"
    assert [row[1:] for row in owner.rows("first-rows")[:2]] == [["distance"], ["2.5"]]
    owner.open(link.replace("/data", "/tune") + "&method=majority&splits=2").run_if_asked()
    assert stored_results() > 0
    owner.follow("Data").unfold("data-changes").click("Delete this upload")
    assert stored_results() == 0
    assert owner.number("Rows") == "400"
    assert not [path for path in (home() / "uploads").rglob("*") if path.is_file()]


def test_a_refused_file_gets_its_line_and_the_next_upload_works(visitor):
    visitor.open("/data").upload(INPUTS / "short_row.arff")
    assert "short_row.arff, line 14: expected 5 values" in visitor.text("error")
    assert visitor.number("Rows") == "400"
    visitor.upload(INPUTS / "stale_c_option.arff", INPUTS / "stale_c_option.xml")
    assert not visitor.text("error")
    assert label_counts(visitor) == {"billing": 6, "returns": 3, "delivery": 2}


def test_the_files_of_one_set_may_come_one_at_a_time(visitor, tmp_path):
    for name in ("loaves-train.arff", "loaves-test.arff", "loaves.xml"):
        shutil.copy(INPUTS / f"escaped_apostrophe{Path(name).suffix}", tmp_path / name)
    visitor.open("/data").upload(tmp_path / "loaves-train.arff").upload(tmp_path / "loaves.xml")
    assert visitor.number("Rows") == "9"
    visitor.upload(tmp_path / "loaves-test.arff")
    assert "9 training rows and 9 test rows" in visitor.text()
    assert visitor.control("data").options == ["photos", "digits", "tickets", "loaves (yours)"]


def test_the_encoding_and_the_labels_can_be_overruled(visitor, tmp_path):
    path = tmp_path / "shops.csv"
    path.write_text("cena;chléb;sýr;řepa\n1,5;1;1;0\n2,5;1;0;0\n4;1;1;1\n", encoding="cp1250")
    visitor.open("/data").upload(path).click("Use these labels")
    assert "shops.csv was read as cp1252 text" in visitor.text()
    visitor.unfold("data-changes").fill("Text encoding", "cp1250")
    visitor.fill("Choose labels", "The last columns").fill("How many", 2).click("Use these labels")
    assert label_counts(visitor) == {"sýr": 2, "řepa": 1}
    assert visitor.number("Features") == "2"


def test_awkward_names_appear_as_typed(visitor, tmp_path):
    path = tmp_path / "**a** $b$ <i>.csv"
    rows = [
        f"{n % 3}.5,{'uv'[n % 2]}," + ",".join("01"[j >= n] for j in range(6)) for n in range(6)
    ]
    path.write_text("\n".join(["_y_,[k](x)," + ",".join(AWKWARD), *rows]))
    visitor.open("/data").upload(path).click("Use these labels")
    assert "**a** $b$ <i>" in visitor.text("subheader").splitlines()
    assert "in “[k](x)”" in visitor.text()
    assert list(label_counts(visitor)) == AWKWARD[::-1]
    assert visitor.rows("first-rows")[1][0] == ", ".join(AWKWARD)
    with visitor.download("CSV").open(newline="") as saved:
        assert next(csv.reader(saved))[-3:] == ["![](x)", "'593.70", "'=1+1"]
    figure = visitor.set("view", "co-occurrence").figures()["co-occurrence"]
    ticks = figure["layout"]["xaxis"].get("ticktext", figure["data"][0]["x"])
    assert ticks == [html.escape(name) for name in AWKWARD[::-1]]


def test_a_benchmark_set_is_one_click_away(offer):
    offer("flags")
    visitor = Visitor().open("/data").unfold("data-catalogue").click("yeast")
    assert "Could not download yeast-test.arff" in visitor.text("error")
    assert visitor.click("flags").number("Rows") == "194"
    assert visitor.query["data"] == "flags"
