import csv
import gc
import re
import shutil
import sqlite3
import weakref
from contextlib import closing
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from mlcore import load_dataset
from mlcore.data.dataset import Dataset
from mlcore.locations import home
from mlcore.methods.boosting.row_groups import RowGrouper
from mlcore.models.best.winner import Winner
from mlcore.ui.data import labels
from mlcore.ui.shell import sources
from tests.pages.driver import Visitor, plain
from tests.real_data import ROOT

INPUTS = ROOT / "tests" / "data" / "inputs"
TICKETS = ROOT / "sample_data" / "tickets.csv"
HALF_TAGGED = ROOT / "tests" / "formats" / "upload-3-defaults" / "0"
AWKWARD = ["**x**", "$a$", "<b>", "![](x)", "593.70", "=1+1"]


def bars(visitor, key):
    titles = re.findall(r"<title>(.*?)</title>", visitor.drawings()[key])
    return dict(plain(title).rsplit(": ", 1) for title in titles)


def label_counts(visitor):
    return {name: int(rows) for name, rows in bars(visitor.set("view", "labels"), "labels").items()}


def roles(visitor):
    return {column: role for column, role, _, _ in visitor.rows("columns")[1:]}


def written(path, frame):
    frame.to_csv(path, index=False)
    return path


def stored_results():
    with closing(sqlite3.connect(home() / "results.sqlite")) as store:
        query = "SELECT payload FROM results WHERE reader != ''"
        return [payload for (payload,) in store.execute(query)]


def test_each_view_of_the_sample_draws_its_rows(visitor):
    counts, photos = label_counts(visitor.open("/data")), load_dataset("photos")
    assert counts == dict(zip(photos.label_names, photos.Y.sum(axis=0), strict=True))
    assert f"“fireworks” on {counts['fireworks']}." in visitor.answer()
    pairs = pd.read_csv(visitor.download("Pairs (CSV)"))
    frame = photos.frame()
    assert [(frame[a] & frame[b]).sum() for a, b in pairs.to_numpy()[:, :2]] == list(pairs["both"])
    assert len(pairs) > 2
    assert "address-seed" not in visitor.keys("address-")
    assert not re.search("SCUMBLE|photos.xml", visitor.text())
    assert "listed in photos.xml" in visitor.unfold("details").text()
    assert list(visitor.views()) == ["Labels", "Columns", "Leak check"]
    tags = visitor.set("view", "columns").rows("first-rows")[1][-1].split()
    assert tags == [name for name in photos.label_names if frame[name][0]]
    assert visitor.follow("Next: Model").page == "predict"


def test_a_csv_of_tags_stays_its_owners():
    owner = Visitor().open("/data").upload(INPUTS / "tags_column.csv")
    assert "Which columns of tags_column are the labels?" in owner.text()
    assert owner.open("/data").rows("preview")[0][-1] == "Tags understood"
    tags = {"lake": 7, "steep climb": 6, "forest": 4}
    assert label_counts(owner.click("Use these labels")) == tags
    link = owner.link
    assert label_counts(owner.open(link)) == tags

    stranger = Visitor().open(link)
    assert "names a data set that is not here" in stranger.text()
    assert "yours" not in str(stranger.control("data").options)

    owner.set("view", "columns").edit("columns", {1: {"Role": "ignore"}}, "Apply the roles")
    assert owner.answer() == "A model learns from 1 number column."


def test_one_delete_leaves_nothing_on_disk_or_in_memory(tmp_path, quick_race):
    desk = written(tmp_path / "desk.csv", pd.read_csv(TICKETS).head(120))
    owner = Visitor().open("/data").upload(INPUTS / "tags_column.csv").click("Use these labels")
    owner.open(f"/tune?data={owner.query['data']}&method=majority&splits=2").run_if_asked()
    others, other_files = stored_results(), set((home() / "uploads").rglob("*"))

    owner.follow("Data").upload(desk).click("Use these labels")
    name = owner.query["data"]
    owner.open(f"/tune?data={name}&method=br&splits=2&sample=60").run_if_asked()
    owner.open(f"/predict?data={name}&splits=2").run_if_asked().set("view", "New rows").upload(desk)
    for title in ("Label clusters", "CF-Tree", "Boosted features", "Lessons", "Home", "Data"):
        owner.follow(title).run_if_asked()
    owner.set("view", "leaks")
    results = [payload for payload in stored_results() if payload not in others]
    held = [
        weakref.ref(data)
        for data in gc.get_objects()
        if type(data) is Dataset and data.folder and data.folder.name in name
    ]
    assert len(results) > 10
    assert len(held) > 2

    owner.set("view", "columns").click("Yes, delete")
    assert owner.text("title") == "What is in photos?"
    assert set((home() / "uploads").rglob("*")) == other_files
    assert stored_results() == others != []
    stored = b"".join(path.read_bytes() for path in home().rglob("*") if path.is_file())
    assert not [payload for payload in results if payload[-40:] in stored]
    gc.collect()
    assert not [data() for data in held if data()]


def test_no_tab_holds_the_rows_or_a_model_of_a_deleted_upload(tmp_path, quick_race):
    def alive():
        gc.collect()
        uploads = [each for each in gc.get_objects() if type(each) is Dataset and each.folder]
        return uploads + [each for each in gc.get_objects() if type(each) in (RowGrouper, Winner)]

    def new_kinds():
        return {type(each) for each in alive() if not any(each is old for old in earlier)}

    earlier = alive()
    desk = written(tmp_path / "desk.csv", pd.read_csv(TICKETS).head(120))
    owner = Visitor().open("/data?method=mll-bct&mll-bct.n_trees=10&splits=2&sample=60")
    owner.upload(desk).click("Use these labels")
    for title in ("Tune", "Compare", "Label clusters", "CF-Tree", "Boosted features", "Model"):
        for _ in owner.follow(title).views():
            owner.run_if_asked()
    owner.follow("Tag").run_if_asked().click("Accept").unfold("answers")
    assert new_kinds() == {Dataset, RowGrouper, Winner}

    # Streamlit keeps a closed tab's state, with its callbacks and its downloads.
    closed_tab = owner.app
    owner.open(f"/data?data={owner.query['data']}").click("Yes, delete")
    assert closed_tab is not owner.app and owner._downloads
    assert not new_kinds()


def test_the_data_sets_in_memory_are_capped_in_bytes():
    wide = Dataset("wide", np.empty((2**13, 2**13)), np.zeros((2**13, 2)), [], ["a", "b"])
    for name in ("first", "second"):
        sources._loaded[name,] = wide
    assert ("first",) not in sources._loaded
    assert sources._loaded.pop(("second",)) is wide


def test_a_question_is_answered_beside_the_rows_as_each_way_reads_them(visitor, tmp_path):
    visitor.open("/data").upload(Path(shutil.copy(HALF_TAGGED, tmp_path / "desk.csv")))
    visitor.click("Use these labels")
    assert visitor.answer() == "The labels are blank in 12 of the 40 rows of desk.csv."
    assert "label_values" not in visitor.text()
    last_rows = [visitor.rows(f"answer-{number}")[-1] for number in (0, 1)]
    assert [(row[0], row[-1]) for row in last_rows] == [("41", "not tagged yet"), ("41", "no tag")]
    visitor.click("They are not tagged yet")
    data = load_dataset(tmp_path / "desk.csv", "tags", label_values={"": "unknown"})
    assert roles(visitor) | {"tags": "label"} == data.roles
    assert label_counts(visitor) == dict(zip(data.label_names, data.Y.sum(axis=0), strict=True))
    assert visitor.follow("Next: Tag").page == "tag"


def test_a_sheet_is_asked_for_and_another_can_be_picked(visitor, tmp_path):
    with pd.ExcelWriter(tmp_path / "book.xlsx") as book:
        for sheet, tags in {"walks": ["hill;lake", "lake"], "meals": ["hot;soup", "hot"]}.items():
            frame = pd.DataFrame({f"size of {sheet}": [1.5, 2.5, 3.5, 4.5], "tags": tags * 2})
            frame.to_excel(book, sheet_name=sheet, index=False)
    visitor.open("/data").upload(tmp_path / "book.xlsx")
    assert visitor.rows("answer-1")[1][-1] == "hot soup"
    visitor.click("The sheet “meals”").click("Use these labels")
    visitor.unfold("data-changes").fill("Sheet", "walks").click("Read it this way")
    assert label_counts(visitor) == {"lake": 4, "hill": 2}


@pytest.mark.parametrize("button", ["For a class", "MEKA"])
def test_an_exported_set_opens_for_the_whole_class(visitor, tmp_path, monkeypatch, button):
    desk = written(tmp_path / "desk.csv", pd.read_csv(TICKETS).head(120))
    visitor.open("/data").upload(desk).click("Use these labels")
    assert roles(visitor) == {"id": "id", "customer": "group", "date": "time", "text": "text"}
    visitor.edit("columns", {3: {"Role": "number"}}, "Apply the roles")
    assert "is not a number" in visitor.text("error")
    visitor.edit("columns", {1: {"Role": "category"}, 2: {"Role": "group"}}, "Apply the roles")
    exported = visitor.download(button)
    monkeypatch.setenv("MLCORE_DATA", str(exported.parent))
    sources.forget("desk")
    student = Visitor().open("/data?data=desk&view=columns")
    assert roles(student) == roles(visitor)
    assert roles(student)["customer"] == "category"
    assert label_counts(student) == label_counts(visitor)


def test_a_mended_test_file_under_a_new_name_is_asked_about(visitor, tmp_path):
    good = (INPUTS / "tags_column.csv").read_text()
    for name, text in {"train.csv": good, "test.csv": "a\n1,2,3\n", "fixed.csv": good}.items():
        (tmp_path / name).write_text(text)
    visitor.open("/data").upload(tmp_path / "train.csv", tmp_path / "test.csv")
    visitor.upload(tmp_path / "fixed.csv").open("/data").click(r"It replaces “test\.csv”")
    visitor.click("Use these labels").set("view", "labels")
    assert re.search(r"on (\d+) training rows and \1 test rows", visitor.text())
    assert "replace" not in visitor.open("/data").text()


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
    assert "on 9 rows" in visitor.set("view", "labels").text()
    visitor.upload(tmp_path / "loaves-test.arff").set("view", "labels")
    assert "9 training rows and 9 test rows" in visitor.text()
    assert [name for name in visitor.control("data").options if "yours" in name] == [
        "loaves (yours)"
    ]


def test_the_encoding_and_the_labels_can_be_overruled(visitor, tmp_path):
    path = tmp_path / "shops.csv"
    path.write_text("cena;chléb;sýr;řepa\n1,5;1;1;0\n2,5;1;0;0\n4;1;1;1\n", encoding="cp1250")
    visitor.open("/data").upload(path).click("Use these labels")
    assert "shops.csv was read as cp1250 text" in visitor.text("info")
    visitor.set("view", "columns").unfold("data-changes").fill("Text encoding", "cp1250")
    visitor.fill("Choose labels", "The last columns").fill("How many", 2).click("Read it this way")
    assert "Encoding: “cp1250”" in visitor.text()
    assert not visitor.text("info")
    assert label_counts(visitor) == {"sýr": 2, "řepa": 1}


def test_awkward_names_appear_as_typed(visitor, tmp_path):
    path = tmp_path / "**a** $b$ <i>.csv"
    rows = [
        f"{n % 3}.5,{'uv'[n % 2]}," + ",".join("01"[j >= n] for j in range(6)) for n in range(6)
    ]
    path.write_text("\n".join(["_y_,[k](x)," + ",".join(AWKWARD), *rows]))
    visitor.open("/data").upload(path).click("Use these labels")
    assert visitor.text("title") == "What is in **a** $b$ <i>?"
    assert visitor.rows("first-rows")[0][1:3] == ["_y_", "[k](x)"]
    assert visitor.rows("first-rows")[1][-1] == " ".join(AWKWARD)
    assert list(label_counts(visitor)) == AWKWARD[::-1]
    with visitor.download("Tagged rows (CSV)").open(newline="") as saved:
        assert next(csv.reader(saved))[-3:] == ["![](x)", "593.70", "'=1+1"]


def test_a_benchmark_set_is_one_click_away(offer):
    offer("flags")
    visitor = Visitor().open("/data").unfold("data-catalogue").click("yeast")
    assert "Could not download yeast-test.arff" in visitor.text("error")
    assert "129 training rows" in visitor.click("flags").text()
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
    visitor.fill("Tag separator", "Guess").click("Read it this way")
    assert visitor.rows("first-rows")[-1][-1] == "wet 1 unknown"
    assert label_counts(visitor) == {"wet": 2, "far": 1}


def test_a_leak_is_named_and_its_column_can_become_the_group(visitor, tmp_path):
    desk = written(tmp_path / "desk.csv", pd.read_csv(TICKETS).head(120))
    visitor.open("/data").upload(desk).click("Use these labels")
    visitor.edit("columns", {1: {"Role": "category"}}, "Apply the roles")
    assert "Rows with the same “customer”" in visitor.set("view", "leaks").text("warning")
    assert roles(visitor.click("Keep each “customer” together"))["customer"] == "group"
    assert visitor.set("view", "leaks").answer() == "The check finds no leak."


def test_the_headline_and_the_pairs_follow_the_known_cells():
    table = pd.DataFrame(np.random.RandomState(0).rand(300, 5) < 0.4, columns=list("xabcd"))

    def found(frame):
        data = load_dataset(frame.astype(float), list("abcd"))
        return labels.headline(labels.label_counts(data)), labels.label_pairs(data).values.tolist()

    assert found(table) == ("The labels are about equally common.", [])
    assert found(table.assign(d=~table["a"]))[1] == []
    # Two labels that are known in the same few rows do not go together for that.
    hidden = table.astype(float)
    hidden.loc[100:, ["a", "b"]] = np.nan
    assert found(hidden)[1] == []
    rare = table["a"] & table["x"]
    headline, pairs = found(table.assign(d=rare))
    assert f"“d” on {rare.sum()}." in headline
    assert pairs == [["a", "d", rare.sum(), pytest.approx(table["a"].sum() * rare.mean())]]


def test_a_sparse_files_first_rows_keep_features_and_labels_apart(visitor, tmp_path):
    header = "".join(f"@attribute {name} {{0,1}}\n" for name in ("wet", "far", "mud", "hill"))
    rows = "{0 1,2 1}\n{1 1,3 1}\n{0 1,1 1,2 1,3 1}\n"
    (tmp_path / "walks.arff").write_text(f"@relation 'walks: -C 2'\n{header}@data\n{rows}")
    assert visitor.open("/data").upload(tmp_path / "walks.arff").rows("first-rows")[1][1:] == [
        "mud",
        "wet",
    ]


def test_a_hierarchy_is_drawn_branch_by_branch(visitor, tmp_path):
    nested = '<label name="a"><label name="b"><label name="c"/></label></label>'
    (tmp_path / "tree.xml").write_text(f"<labels>{nested}</labels>")
    (tmp_path / "tree.csv").write_text("km,a,b,c\n1.5,1,1,1\n2.5,1,1,0\n4,1,0,0\n")
    visitor.open("/data").upload(*tmp_path.glob("tree.*")).set("view", "labels")
    assert bars(visitor, "hierarchy") == {"a": "3", "b": "2"}
    assert bars(visitor.set("branch", 0), "hierarchy") == {"b": "2", "c": "1"}
