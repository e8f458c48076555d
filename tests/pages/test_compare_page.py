import html
import io
import re
import shutil
import zipfile

import pandas as pd
import pytest

from mlcore.cli import main
from mlcore.data.sources.library import load_named
from mlcore.experiments.presets import recorded_folder
from mlcore.locations import home
from mlcore.methods.registry import METHODS
from tests.pages.driver import Visitor, plain
from tests.real_data import ROOT

QUICK = "/compare?data=photos&methods=br,majority&splits=2&metric=hamming_loss"
SMALL = "data=photos&sample=60&splits=2"
NAME = "**x** $a$ <b>"


def mean_of(cell):
    return float(cell.split()[0])


def test_the_scoreboard_leads_to_a_table_and_chart_that_agree_with_it_and_the_csv(visitor):
    header, *board = visitor.open(f"/compare?{SMALL}").run_if_asked().rows("board")
    assert header[1:] == ["LC-RAKEL", "RAkEL", "BR", "CC", "ML-kNN"]
    assert [row[0] for row in board if len(row) == 1] == ["Choosing labels", "Ranking labels"]
    assert len(board) == 2 + 12
    assert len(visitor.unfold("details").rows("overview")) == 1 + 12
    _, photos = visitor.pick("board", "hamming_loss").rows("compare")
    assert photos[0] == "photos (sample of 60 rows)"
    means = list(map(mean_of, photos[1:]))
    assert [float(cell.strip("★")) for cell in board[1][1:]] == pytest.approx(means, abs=0.00051)
    drawn = re.findall(r": (0\.\d+), ", visitor.drawings()["compare"])
    assert list(map(float, drawn)) == pytest.approx(means, abs=0.00056)
    table = visitor.html("table-compare")
    assert "Hamming loss ↓</caption>" in table
    best = [plain(cell) for cell in re.findall(r"<b>.*?</b>", table)]
    assert photos[1 + means.index(min(means))] in best
    saved = pd.read_csv(visitor.download("CSV"))
    assert saved["mean"].tolist() == pytest.approx(means, abs=0.00051)
    assert "\\toprule" in visitor.download("LaTeX").read_text()
    assert visitor.click("All metrics").rows("board")[0] == header

    visitor.set("view", "significance")
    assert "That holds for this data alone" in visitor.text()


def test_choices_and_settings_become_columns_and_outlive_a_reload(visitor):
    visitor.open(f"{QUICK}&sample=200&metrics=micro_f1,coverage")
    visitor.set("methods", ["br", "majority", "ml-knn"]).set("with-data", ["digits"])
    visitor.set("vary", "ml-knn.n_neighbors").run_if_asked()
    visitor.open(visitor.link).set("metric", "coverage")
    header, *rows = visitor.rows("compare")
    assert header[1:] == ["BR", "Majority", "ML-kNN", "ML-kNN (k = 2)", "ML-kNN (k = 20)"]
    assert [row[0].split(" (")[0] for row in rows] == ["photos", "digits", "Average rank"]
    assert visitor.set("metric", "micro_f1").rows("compare")[-1][2] == "5.00"


def test_a_method_that_fails_gives_its_reason_and_leaves_the_rest_ranked(visitor, monkeypatch):
    def refuse(*arguments, **keywords):
        raise ValueError("It cannot be done.")

    monkeypatch.setattr(METHODS["ml-knn"].estimator, "score_variants", refuse)
    visitor.open(f"{QUICK}&methods=br,majority,ml-knn&seed=9")
    assert "failed 2 times on photos: It cannot be done." in visitor.text()
    assert [cell[-3:] for cell in visitor.rows("compare")[1][1:]] == ["(1)", "(2)", "–"]


def test_recorded_results_are_marked_and_tested(visitor):
    visitor.open("/compare?study=mll-bct&metric=micro_f1")
    assert "Recorded earlier, not computed here" in visitor.text()
    values = pd.read_csv(recorded_folder("mll-bct") / "results.csv")
    values = values.query("metric == 'micro_f1' and method != 'br-xgboost'")
    means = values.pivot_table("value", "dataset", "method")
    rank = means.rank(axis=1, ascending=False).mean()["mll-bct"]
    assert visitor.rows("compare")[-1][1] == f"{rank:.2f}"

    visitor.set("view", "significance").unfold("details")
    assert visitor.answer() == "On Micro-F1, no method is shown to be better on data in general."
    assert f"MLL-BCT ({rank:.2f})" in visitor.drawings()["ranks"]
    assert [row[1] for row in visitor.rows("friedman")[1:]] == [str(len(means))] * 5
    assert sum(map(int, visitor.rows("wilcoxon_scores")[-1][1:])) == 0
    pairs = visitor.rows("pairs_micro_f1")[1:]
    assert (len(pairs), sum(row[4] != "" for row in pairs)) == (21, 6)

    visitor.open("/compare?study=sensitivity")
    assert "Micro-F1 ↑ on birds" in visitor.drawings()["sensitivity"]


def test_a_preset_waits_for_its_button_and_says_what_stands_in_for_absent_data(visitor):
    visitor.open("/compare?study=lc-rakel&form=quick&sample=60&metric=micro_f1")
    assert "Without them it runs on photos, songs, digits" in visitor.text()
    assert not visitor.keys("table-compare")
    header, *rows = visitor.click("Run the experiment").rows("compare")
    assert header[1:] == ["LC-RAKEL", "RAkEL", "BR", "CC", "ML-kNN"]
    assert rows[2][0] == "digits (sample of 60 rows)"
    assert sum(map(float, rows[-1][1:])) == 15


def test_a_preset_takes_the_sets_that_the_data_page_downloads(offer):
    offer("flags")
    visitor = Visitor().open("/data").unfold("data-catalogue").click("flags")
    visitor.open("/compare?study=sensitivity&form=quick")
    assert "Not on this machine: emotions. Without them it runs on flags." in visitor.text()


def test_own_scores_are_ranked_with_the_rest_for_their_owner_alone(visitor, tmp_path):
    visitor.open(f"{QUICK}&view=export").unfold("own-method")
    with zipfile.ZipFile(visitor.download("Splits")) as splits:
        scores = pd.read_csv(io.BytesIO(splits.read("1-photos-scores.csv")))
    photos = load_named("photos")
    scores[photos.label_names] = photos.Y[scores["row"]]
    scores.to_csv(tmp_path / "scores.csv", index=False)
    visitor.labelled("Name").set_value(NAME)
    visitor.upload(tmp_path / "scores.csv", submit="Rank it with the rest")
    assert f"{NAME} has scores for 2 of the 2 splits" in visitor.text()
    header, row = visitor.open(QUICK).rows("compare")
    assert header[-1] == NAME
    assert (mean_of(row[-1]), row[-1][-3:]) == (0, "(1)")
    assert html.escape(NAME) in visitor.drawings()["compare"]
    assert Visitor().open(QUICK).rows("compare")[0] == header[:-1]
    assert list((home() / "uploads").glob("*/scores.zip"))
    visitor.set("view", "export").unfold("own-method").click("Remove")
    assert not list((home() / "uploads").glob("*/scores.zip"))


def test_an_export_with_an_upload_replays_and_the_app_opens_the_folder(visitor, tmp_path):
    for suffix in ("arff", "xml"):
        shutil.copy(ROOT / "sample_data" / f"photos.{suffix}", tmp_path)
    visitor.open("/data").upload(tmp_path / "photos.arff", tmp_path / "photos.xml")
    upload = f"data={visitor.query['data']}"
    assert upload.startswith("data=upload")
    visitor.open(
        f"{QUICK}&{upload}&with-data=photos&metrics=micro_f1&metric=micro_f1&stratified=yes&seed=3"
    )
    table = visitor.rows("compare")
    assert [row[0] for row in table[1:3]] == ["photos (1)", "photos"]
    with zipfile.ZipFile(visitor.set("view", "export").download("Everything")) as export:
        export.extractall(tmp_path / "export")
    out = tmp_path / "out"
    assert main(["run", str(tmp_path / "export" / "experiment.toml"), "--out", str(out)]) == 0
    assert (out / "results.csv").read_bytes() == (tmp_path / "export/results.csv").read_bytes()

    visitor.open("/compare?study=folder")
    visitor.upload(out / "results.csv", to=-1)
    assert "The folder lacks “experiment.toml”" in visitor.text()
    (tmp_path / "datasets.csv").write_text("dataset")
    files = [out / name for name in ("results.csv", "experiment.toml", "record.json")]
    visitor.upload(*files, tmp_path / "datasets.csv", to=-1)
    assert "“datasets.csv” and record.json are not of the same run" in visitor.text("error")
    visitor.upload(*files, tmp_path / "datasets.csv", out / "datasets.csv", to=-1)
    assert len(list((home() / "uploads").glob("*/run.zip"))) == 1
    visitor.open("/compare?study=folder&metric=micro_f1")
    assert visitor.rows("compare") == table


def test_splits_are_by_group_time_or_row_on_every_page_and_a_leak_is_told(visitor):
    visitor.open("/compare?data=tickets&methods=majority&splits=2")
    assert visitor.control("split-by").options == ["Group", "Time", "Row"]
    assert "cross-validation by group" in visitor.text("caption")
    assert "Possible leak" in visitor.set("split-by", "row").text("warning")
    visitor.set("split-by", "time").open(f"{visitor.follow('Home').link}&method=majority")
    assert (
        "cross-validation by time" in visitor.follow("Tune").keyed("protocol").proto.popover.label
    )
    assert not visitor.open(QUICK).keys("address-split-by")


def test_tuning_intervals_and_downloads_unfold_from_one_comparison(visitor):
    options = "tune-for=macro_auc&trials=2&paper=yes&rounds=2&metrics=macro_auc"
    visitor.open(f"/compare?methods=rakel,majority&{SMALL}&{options}&view=significance")
    _, pair = visitor.run_if_asked().rows("intervals_macro_auc")
    assert [*pair[:2], pair[-1]] == ["RAkEL (as in the paper, tuned)", "Majority", "better"]
    assert visitor.keyed("protocol").proto.popover.label == "2 × 2-fold cross-validation"
    visitor.set("view", "results").unfold("details")
    (chosen,) = visitor.elements("dataframe", within="table-tuning")
    assert chosen.value["settings tried"].tolist() == [2] * 4
    with zipfile.ZipFile(visitor.set("view", "export").download("Each row's scores")) as scores:
        assert len(pd.read_csv(scores.open("scores-1.csv"))) == 2 * 2 * 60
    with zipfile.ZipFile(visitor.download("Everything")) as everything:
        assert "figures/macro_auc.pdf" in everything.namelist()
        everything.extractall(home() / "sent")
    assert main(["verify", str(home() / "sent")]) == 0


def test_the_page_answers_whether_label_dependence_helps(visitor):
    visitor.open(f"/compare?study=dependence&{SMALL}")
    assert len(visitor.run_if_asked().rows("dependence")) == 1 + 5
    assert visitor.answer().startswith("No: ")
