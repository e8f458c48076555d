import io
import re
import shutil
import zipfile

import pandas as pd
import pytest
from playwright.sync_api import expect

from mlcore.cli import main
from mlcore.data.sources.library import load_named
from mlcore.experiments.presets import recorded_folder
from tests.browser.driver import ROOT
from tests.data.mirror import mirror
from tests.real_data import material

QUICK = "/compare?methods=br,majority&splits=2"
NAME = "**x** $a$ <b>"


def mean_of(cell):
    return float(cell.split()[0])


def test_the_sample_is_compared_without_a_click_and_table_chart_and_csv_agree(visitor):
    header, photos, average = visitor.open("/compare").run_if_asked().rows("compare")
    assert header == ["Data set", "LC-RAKEL", "RAkEL", "MLL-BCT", "BR", "ML-kNN"]
    assert (photos[0], average[0]) == ("photos", "Average rank")
    means = list(map(mean_of, photos[1:]))
    assert visitor.traces("compare")[0]["x"] == pytest.approx(means, abs=1e-4)
    table = visitor.page.locator(".st-key-table-compare")
    expect(table.locator("caption")).to_have_text("Hamming loss ↓")
    expect(table.locator("tbody b")).to_have_text(photos[1 + means.index(min(means))])
    saved = pd.read_csv(visitor.download("CSV"))
    assert saved.filter(like=" mean").iloc[0].tolist() == pytest.approx(means, abs=1e-4)
    assert "\\toprule" in visitor.download("LaTeX").read_text()
    assert len(visitor.rows("overview")) == 1 + 12

    visitor.click("Significance")
    expect(visitor.main.get_by_text("too few to conclude anything")).to_be_visible()


def test_choices_pins_and_settings_become_columns_and_outlive_a_reload(visitor):
    visitor.open(
        f"{QUICK}&metrics=micro_f1,coverage&tune.pins=rakel~labelset_size:2~rule:cardinality"
    )
    visitor.choose("Methods", "ML-kNN").choose("More data sets", "digits")
    visitor.click("Vary a setting", wait=False).choose("Setting", "ML-kNN: Neighbours (k)")
    visitor.page.keyboard.press("Escape")
    visitor.page.reload()
    visitor.settle().choose("Metric", "Every metric")
    header, *rows = visitor.rows("compare-coverage")
    assert header[1:] == [
        *("BR", "Majority", "ML-kNN", "ML-kNN (k = 2)", "ML-kNN (k = 20)"),
        "RAkEL (k = 2, cardinality threshold)",
    ]
    assert [row[0] for row in rows] == ["photos", "digits", "Average rank"]
    assert visitor.rows("compare")[-1][2] == "6.00"


def test_a_setting_that_fails_gives_its_reason_and_leaves_the_rest_ranked(visitor):
    visitor.open(f"{QUICK}&tune.pins=rakel~labelset_size:40")
    expect(
        visitor.main.get_by_text("failed 2 times on photos: labelset_size is 40")
    ).to_be_visible()
    assert visitor.rows("compare")[-1] == ["Average rank", "1.00", "2.00", "–"]


def test_recorded_results_are_marked_and_tested(visitor):
    visitor.open("/compare?study=mll-bct&metric=micro_f1")
    expect(visitor.main.get_by_text("Recorded earlier, not computed here")).to_be_visible()
    values = pd.read_csv(recorded_folder("mll-bct") / "results.csv")
    values = values.query("metric == 'micro_f1' and method != 'br-xgboost'")
    means = values.pivot_table("value", "dataset", "method")
    rank = means.rank(axis=1, ascending=False).mean()["mll-bct"]
    assert visitor.rows("compare")[-1][1] == f"{rank:.2f}"

    visitor.click("Significance")
    expect(visitor.chart("critical_difference_micro_f1")).to_contain_text(f"MLL-BCT ({rank:.2f})")
    assert [row[1] for row in visitor.rows("friedman")[1:]] == [str(len(means))] * 5
    assert sum(map(int, visitor.rows("wilcoxon_scores")[-1][1:])) == 0
    assert len(visitor.rows("holm_micro_f1")) == 1 + 6
    assert len(visitor.click("Wilcoxon").rows("wilcoxon_micro_f1")) == 1 + 21

    visitor.open("/compare?study=sensitivity&on=birds")
    line = visitor.traces("sensitivity")[1]
    assert (line["name"], line["x"]) == ("birds", [0.1, 0.3, 0.5, 0.7, 0.9])


def test_a_preset_waits_for_its_button_and_says_what_stands_in_for_absent_data(visitor):
    visitor.open("/compare?study=lc-rakel&form=quick&sample=120")
    expect(visitor.main.get_by_text("Without them it runs on photos, digits")).to_be_visible()
    expect(visitor.page.locator(".st-key-table-compare")).to_have_count(0)
    header, *rows = visitor.click("Run the experiment").rows("compare")
    assert header[1:] == ["LC-RAKEL", "RAkEL", "BR", "CC", "ML-kNN"]
    assert rows[1][0] == "digits (sample of 120 rows)"
    assert sum(map(float, rows[-1][1:])) == 15


def test_a_presets_data_sets_are_one_click_away(own_server, new_visitor):
    files = {f"/flags/{path.name}": path.read_bytes() for path in material("data/flags").iterdir()}
    with mirror(files) as address:
        visitor = new_visitor(own_server(MLCORE_MIRROR=address, no_proxy="127.0.0.1"))
        visitor.open("/compare?study=sensitivity&form=quick")
        download = visitor.main.get_by_role("button", name="Download them")
        download.click()
        expect(visitor.main.get_by_text("Could not download emotions")).to_be_visible()
        expect(visitor.main.get_by_text("Without them it runs on flags.")).to_be_visible()
        files |= {
            f"/emotions/{p.name}": p.read_bytes() for p in material("data/emotions").iterdir()
        }
        download.click()
        expect(download).to_have_count(0)
        expect(visitor.main.get_by_role("button", name="Run the experiment")).to_be_visible()


def test_a_long_comparison_fills_in_outlives_a_reload_and_can_be_cancelled(visitor):
    long = "methods=majority,mll-bct-cross-fitted&splits=30&data=digits&with-data=photos&seed=9"
    visitor.open(f"/compare?{long}").click("Run the comparison", wait=False)
    table = visitor.page.locator(".st-key-table-compare")
    expect(table).to_contain_text("digits")
    visitor.page.reload()
    expect(visitor.main.get_by_text(re.compile("Comparison: .* of 120 done"))).to_be_visible()
    visitor.click("Cancel")
    expect(visitor.main.get_by_role("button", name="Resume")).to_be_visible()
    digits, photos, _ = visitor.rows("compare")[1:]
    assert 0 < mean_of(digits[1]) < 0.5
    assert photos == ["photos", "–", "–"]


def test_own_scores_are_ranked_with_the_rest_for_their_owner_alone(visitor, new_visitor, tmp_path):
    visitor.open(f"{QUICK}&view=scores")
    with zipfile.ZipFile(visitor.download("Splits")) as splits:
        scores = pd.read_csv(io.BytesIO(splits.read("1-photos-scores.csv")))
    photos = load_named("photos")
    scores[photos.label_names] = photos.Y[scores["row"]]
    scores.to_csv(tmp_path / "scores.csv", index=False)
    visitor.upload(tmp_path / "scores.csv")
    visitor.page.get_by_role("textbox", name="Name").fill(NAME)
    visitor.click("Rank it with the rest")
    expect(visitor.main.get_by_text(f"{NAME} has scores for 2 of the 2 splits")).to_be_visible()
    header, row, _ = visitor.open(QUICK).rows("compare")
    assert header[-1] == NAME
    assert (mean_of(row[-1]), row[-1][-3:]) == (0, "(1)")
    expect(visitor.chart("compare")).to_contain_text(NAME)
    assert new_visitor().open(QUICK).rows("compare")[0] == header[:-1]


def test_an_export_with_an_upload_replays_and_the_app_opens_the_folder(visitor, tmp_path):
    for suffix in ("arff", "xml"):
        shutil.copy(ROOT / "sample_data" / f"photos.{suffix}", tmp_path)
    visitor.open("/data").upload(tmp_path / "photos.arff", tmp_path / "photos.xml")
    expect(visitor.page).to_have_url(re.compile("data=upload"))
    upload = visitor.page.url.partition("?")[2]
    visitor.open(f"{QUICK}&{upload}&with-data=photos&metrics=micro_f1&stratified=yes&seed=3")
    table = visitor.rows("compare")
    assert [row[0] for row in table[1:3]] == ["photos (1)", "photos"]
    with zipfile.ZipFile(visitor.click("Export").download("Everything")) as export:
        export.extractall(tmp_path / "export")
    out = tmp_path / "out"
    assert main(["run", str(tmp_path / "export" / "experiment.toml"), "--out", str(out)]) == 0
    assert (out / "results.csv").read_bytes() == (tmp_path / "export/results.csv").read_bytes()

    visitor.open("/compare?study=folder")
    visitor.main.locator("input[type=file]").last.set_input_files(out / "results.csv")
    expect(visitor.main.get_by_text("The folder lacks “experiment.toml”")).to_be_visible()
    visitor.settle().upload(out)
    assert visitor.rows("compare") == table
