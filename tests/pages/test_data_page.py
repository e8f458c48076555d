import csv
import html
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from mlcore import load_dataset
from mlcore.data.options import ReadingOptions
from mlcore.data.sources.uploads import UploadStore
from mlcore.locations import home
from mlcore.ui.data import label_charts, leaks
from tests.pages.driver import Visitor
from tests.real_data import ROOT

INPUTS = ROOT / "tests" / "data" / "inputs"
TICKETS = ROOT / "sample_data" / "tickets.csv"
AWKWARD = ["**x**", "$a$", "<b>", "![](x)", "593.70", "=1+1"]


def label_counts(visitor):
    figure = visitor.figures()["label-frequencies"]
    bars = figure["data"][0]
    names = figure["layout"]["yaxis"].get("ticktext", bars["y"])
    return dict(zip(map(html.unescape, names), bars["x"], strict=True))


def roles(visitor):
    return {column: (role, why) for column, role, _, why in visitor.rows("columns")[1:]}


def written(path, frame):
    frame.to_csv(path, index=False)
    return path


def stored_results():
    with closing(sqlite3.connect(home() / "results.sqlite")) as store:
        return store.execute("SELECT count(*) FROM results WHERE reader != ''").fetchone()[0]


def test_each_view_of_the_sample_draws_its_rows(visitor):
    visitor.open("/data")
    counts = label_counts(visitor)
    assert (len(counts), min(counts, key=counts.get)) == (12, "fireworks")
    assert f"“fireworks” on {counts['fireworks']}." in visitor.answer()
    assert "SCUMBLE" not in visitor.text()
    assert visitor.unfold("details").rows("first-rows")[0][:2] == ["Labels", "brightness"]
    assert sum(visitor.set("view", "per-row").traces("labels-per-row")[0]["y"]) == 400
    assert sum(visitor.set("view", "labelsets").traces("labelsets")[0]["y"]) == 400
    shares = np.array(visitor.set("view", "co-occurrence").traces("co-occurrence")[0]["z"])
    Y = load_dataset("photos").Y.astype(int)
    assert np.isnan(shares).sum() == 12 + (Y.T @ Y == 0).sum() > 12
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

    owner.set("view", "columns").edit("columns", {1: {"Role": "ignore"}}, "Apply the roles")
    assert owner.answer() == "A model learns from 1 number column."
    owner.open(link.replace("/data", "/tune") + "&method=majority&splits=2").run_if_asked()
    assert stored_results() > 0
    owner.follow("Data").set("view", "columns")
    assert "Delete “tags_column.csv” from this server" in owner.text()
    assert "Deleted “tags_column.csv”" in owner.click("Yes, delete").text("success")
    assert stored_results() == 0
    assert owner.number("Rows") == "400"
    assert not [path for path in (home() / "uploads").rglob("*") if path.is_file()]
    owner.app.query_params["data"] = link.partition("data=")[2]
    owner.app.session_state["_page"] = None
    assert "You deleted that upload." in owner.settle().text("warning")


def test_a_refused_file_gets_its_line_and_the_next_upload_works(visitor):
    visitor.open("/data").upload(INPUTS / "short_row.arff")
    assert "short_row.arff, line 14: expected 5 values" in visitor.text("error")
    visitor.upload(INPUTS / "stale_c_option.arff", INPUTS / "stale_c_option.xml")
    assert not visitor.text("error")
    assert label_counts(visitor) == {"billing": 6, "returns": 3, "delivery": 2}


def test_a_mended_file_keeps_the_files_that_came_with_it(visitor, tmp_path):
    good, path = (INPUTS / "stale_c_option.arff").read_text(), tmp_path / "stale_c_option.arff"
    path.write_text(good + "\n1,2\n")
    assert visitor.open("/data").upload(path, INPUTS / "stale_c_option.xml").text("error")
    path.write_text(good)
    assert label_counts(visitor.upload(path)) == {"billing": 6, "returns": 3, "delivery": 2}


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
    visitor.set("view", "columns").unfold("data-changes").fill("Text encoding", "cp1250")
    visitor.fill("Choose labels", "The last columns").fill("How many", 2).click("Read it this way")
    assert label_counts(visitor.set("view", "frequencies")) == {"sýr": 2, "řepa": 1}
    assert visitor.number("Features") == "2"


def test_awkward_names_appear_as_typed(visitor, tmp_path):
    path = tmp_path / "**a** $b$ <i>.csv"
    rows = [
        f"{n % 3}.5,{'uv'[n % 2]}," + ",".join("01"[j >= n] for j in range(6)) for n in range(6)
    ]
    path.write_text("\n".join(["_y_,[k](x)," + ",".join(AWKWARD), *rows]))
    visitor.open("/data").upload(path).click("Use these labels")
    assert visitor.text("title") == "What is in **a** $b$ <i>?"
    assert "in “[k](x)”" in visitor.text()
    assert list(label_counts(visitor)) == AWKWARD[::-1]
    assert visitor.unfold("details").rows("first-rows")[1][0] == ", ".join(AWKWARD)
    with visitor.download("All rows (CSV)").open(newline="") as saved:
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


def test_the_header_the_separator_and_the_label_values_can_be_corrected(visitor, tmp_path):
    path = tmp_path / "walks.csv"
    path.write_text("a,b,c,d\nkm,tags,wet,far\n1.5,up/down;lake,1,2\n2.5,up/down,2,1\n4,down,1,9\n")
    visitor.open("/data").upload(path).fill("Header row", "Line 2").fill("Label columns", ["tags"])
    visitor.fill("Tag separator", "Slash").click("Use these labels")
    assert label_counts(visitor) == {"up": 2, "down": 2, "down;lake": 1}
    visitor.set("view", "columns").unfold("data-changes").fill("Label columns", ["wet", "far"])
    for meaning, value in {"yes": "1", "no": "2", "unknown": "9"}.items():
        visitor.labelled(f"Label values that mean {meaning}").options.append(value)
        visitor.labelled(f"Label values that mean {meaning}").set_value([value])
    visitor.fill("Tag separator", "Guess").click("Read it this way").set("view", "frequencies")
    assert (label_counts(visitor), visitor.number("Rows")) == ({"wet": 1, "far": 1}, "2")


def test_a_new_upload_gets_the_better_roles_and_an_old_one_keeps_its_numbers(tmp_path):
    visitor = Visitor()
    path = written(tmp_path / "desk.csv", pd.read_csv(TICKETS).head(120))
    found = roles(visitor.open("/data").upload(path).click("Use these labels"))
    better = {"id": "id", "customer": "group", "date": "time", "text": "text"}
    assert {column: role for column, (role, _) in found.items()} == better
    assert "whose row it is" in found["customer"][1]
    assert "free text" in found["text"][1]
    assert "an identifier: “id”, “text”" not in visitor.text()
    visitor.edit("columns", {3: {"Role": "number"}}, "Apply the roles")
    assert "is not a number" in visitor.text("error")

    store, owner = UploadStore(), visitor.app.session_state["_owner"]
    old = store.save(owner, [("old.csv", path.read_bytes())])
    store.choose(owner, old.id, ReadingOptions(["tags"]))
    found = roles(visitor.open(f"/data?data=upload-{old.id}&view=columns"))
    assert (found["customer"][0], found["text"][0]) == ("category", "ignore")
    assert found["text"][1].startswith("Suggested: text.")
    assert "an identifier: “id”, “text”" not in visitor.text()

    assert "Rows with the same “customer”" in visitor.set("view", "leaks").text("warning")
    assert "lowers the score" in visitor.press("together-0").run_if_asked().answer()
    n_stored = stored_results()
    visitor.set("view", "columns").click("Use the suggested roles")
    assert (n_stored > 0, stored_results()) == (True, 0)
    assert {column: role for column, (role, _) in roles(visitor).items()} == better
    assert not visitor.set("view", "leaks").text("warning")


@pytest.mark.parametrize(("shift", "said"), [(-0.3, "lowers"), (0, "too close"), (0.3, "raises")])
def test_the_score_by_group_is_called_different_only_beyond_the_noise(shift, said):
    scores = np.random.RandomState(0).normal(0.5, 0.02, (5, 2)) + np.array([0, shift])
    assert said in leaks.grouping_headline(pd.DataFrame(scores), "shop")


def test_the_labels_headlines_follow_the_data():
    table = pd.DataFrame(np.random.RandomState(0).rand(300, 5) < 0.4, columns=list("xabcd"))

    def headlines(frame):
        data = load_dataset(frame.astype(int), list("abcd"))
        pairs = label_charts.pairs_headline(label_charts.label_pairs(data, 4), data.n_rows)
        return f"{label_charts.frequency_headline(label_charts.label_frequencies(data))} {pairs}"

    assert "about equally common" in headlines(table)
    assert "No two of these" in headlines(table)
    assert "No two of these" in headlines(table.assign(d=~table["a"]))
    rare = table["a"] & table["x"]
    said = headlines(table.assign(d=rare))
    assert f"“d” on {rare.sum()}. “a” and “d” share {rare.sum()} rows" in said


def test_a_pair_of_files_with_no_name_of_its_own_is_called_after_them(visitor, tmp_path):
    pair = [
        shutil.copy(INPUTS / "tags_column.csv", tmp_path / f"{n}.csv") for n in ("train", "test")
    ]
    visitor.open("/data").upload(*pair).click("Use these labels")
    assert visitor.text("title") == "What is in train + test?"
