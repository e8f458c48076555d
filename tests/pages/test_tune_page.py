import re
import shutil

import pandas as pd
import pytest

from mlcore import best_model, load_model
from mlcore.data.sources.library import load_named
from mlcore.engine.recipe import Recipe, plan, results_table
from mlcore.engine.runner import run_trials
from mlcore.evaluation.splits import Protocol
from mlcore.methods.registry import get_method
from mlcore.ui.shell import background
from tests.pages.driver import Visitor, plain
from tests.real_data import ROOT


def means(name, rule="fixed", seed=0, **setting):
    """What the library gives on the sample, in two folds."""
    recipe = Recipe(name, get_method(name), setting, rule)
    trials = plan([load_named("photos")], [recipe], Protocol("folds", 2), seed)
    return results_table(run_trials(trials)).groupby("metric")["value"].mean().to_dict()


def shown(values):
    return pytest.approx(values, abs=0.00051)


def curves(visitor):
    return [trace for trace in visitor.traces("sweep") if trace.get("mode") == "lines+markers"]


def yours(visitor):
    return re.findall(r'data-you="([^"]*)"', visitor.drawings()["sweep"])


def test_it_opens_on_the_main_parameters_and_a_click_sets_one(visitor):
    visitor.open("/tune?sample=100&splits=3").run_if_asked()
    assert yours(visitor) == ["3", "24", "0.5"]
    table = pd.read_csv(visitor.download("Sweep (CSV)")).query("metric == 'micro_f1'")
    assert len(table) == 4 + 8 + 9 - 2
    assert f"k = 3: {table['mean'].iloc[0]:.3f}" in visitor.drawings()["sweep"]
    assert visitor.metrics()["micro_f1"] == shown(table["mean"].iloc[0])
    assert len(pd.read_csv(visitor.download("Every split's values"))) == len(table) * 3 * 12
    assert yours(visitor.pick("sweep", "2,8").run_if_asked()) == ["3", "24", "0.9"]
    assert visitor.query["lc-rakel.threshold"] == "0.9"


def test_sliders_give_the_librarys_numbers_and_a_link_gives_them_again(visitor):
    visitor.open("/tune?splits=2&seed=4&view=pinned")
    assert visitor.metrics() == shown(means("lc-rakel", seed=4))
    setting = {"labelset_size": 4, "n_models": 22, "threshold": 0.45}
    for name, value in setting.items():
        visitor.set(f"lc-rakel.{name}", value)
    expected = shown(means("lc-rakel", seed=4, **setting))
    assert visitor.metrics() == expected
    assert Visitor().open(visitor.link).metrics() == expected

    visitor.open("/tune?splits=2&seed=4&view=pinned&mll-bct.n_trees=10").set("method", "mll-bct")
    visitor.set("mll-bct.feature_ratio", 0.35).set("rule", "per-label")
    assert visitor.metrics() == shown(
        means("mll-bct", "per-label", seed=4, feature_ratio=0.35, n_trees=10)
    )


def test_a_mistyped_address_gives_the_defaults(visitor):
    visitor.open("/tune?splits=2&view=pinned&method=x&lc-rakel.labelset_size=99&seed=-1&rule=%00")
    assert visitor.metrics() == shown(means("lc-rakel"))


def test_a_cell_of_the_heatmap_sets_the_sliders_and_its_axes_swap(visitor):
    visitor.open(
        "/tune?view=heatmap&splits=2&sample=100&range-labelset_size=2,4&range-n_models=6,8"
    )
    before = visitor.run_if_asked().pick("heatmap", 0).drawings()["heatmap"]
    assert (visitor.query["lc-rakel.labelset_size"], visitor.query["lc-rakel.n_models"]) == (
        "2",
        "6",
    )
    assert f"{visitor.metrics()['micro_f1']:.3f}you" in plain(before)
    after = visitor.set("lc-rakel.threshold", 0.7).run_if_asked().drawings()["heatmap"]
    assert after != before
    assert f"{visitor.metrics()['micro_f1']:.3f}you" in plain(after)
    for axis, other in (("across", "up"), ("up", "across"), ("up", "across")):
        was, taken = visitor.control(axis).value, visitor.control(other).value
        visitor.set(axis, taken)
        assert (visitor.control(axis).value, visitor.control(other).value) == (taken, was)


@pytest.mark.parametrize("view", ["sweep", "heatmap", "pinned"])
def test_what_is_unfinished_is_marked_and_unranked_on_the_page_and_in_its_files(
    visitor, monkeypatch, view
):
    link = f"/tune?view={view}&sample=40&protocol=repeats&range-labelset_size=2,3"
    link += "&range-n_models=6,7&tune.pins=br,majority"
    visitor.open(f"{link}&splits=2").run_if_asked()
    monkeypatch.setattr(background, "UNASKED_SECONDS", -1)
    visitor.open(f"{link}&splits=9")
    assert visitor.answer().startswith("No answer yet")
    drawn = visitor.drawings()[view]
    assert "unfinished" in drawn
    assert not re.search("★|▲|▼|within noise|tied for best", drawn)
    table = pd.read_csv(visitor.download(f"{view.title()} (CSV)"))
    assert {*table[["standing", "splits", "planned_splits"]].itertuples(False, None)} == {
        ("unfinished", 2, 9)
    }
    texts = [visitor.text("caption"), table["notes"][0]]
    if view != "pinned":
        texts.append(re.sub("<.*?>", " ", visitor.download("(SVG)").read_text("utf-8")))
    assert all("at most 2 of 9 splits" in " ".join(text.split()) for text in texts)


def test_each_set_has_its_own_default_and_an_absent_one_is_explained(visitor):
    link = "/tune?splits=2&sample=40&with-data=digits"
    layout = visitor.open(f"{link}&sweep=n_models").run_if_asked().figures()["sweep"]["layout"]
    defaults = [shape["x0"] for shape in layout["shapes"] if shape["line"].get("dash")]
    assert defaults == [2 * load_named(name).n_labels for name in ("photos", "digits")]
    visitor.open(f"{link}&range-labelset_size=11,12&lc-rakel.n_models=2").run_if_asked()
    assert "LC-RAKEL on digits (sample of 40 rows) is absent" in visitor.text()


def test_a_pair_is_scored_on_its_test_file_unless_a_link_pools_it_and_is_told_so(visitor, tmp_path):
    for part in ("train", "test"):
        shutil.copy(ROOT / "sample_data/photos.arff", tmp_path / f"photos-{part}.arff")
    visitor.open("/data").upload(*tmp_path.glob("*.arff"), ROOT / "sample_data/photos.xml")
    pair = f"data={visitor.query['data']}&method=majority&methods=majority"
    for page in ("tune", "compare", "predict"):
        assert visitor.open(f"/{page}?{pair}").control("protocol").value == "given"
        assert "pooled" not in visitor.text()
        assert "pooled" in visitor.open(f"/{page}?{pair}&splits=2").text()
    assert "pooled" in visitor.set("splits", 5).text()
    assert "pooled" not in visitor.click("Use the test file").text()
    mixed = visitor.open(f"/compare?{pair}&with-data=digits").text()
    assert "5-fold" in mixed
    assert "pooled" in mixed


def test_the_base_learner_brings_its_own_sliders_and_the_paper_is_one_switch(visitor):
    visitor.open("/tune?method=br&view=pinned")
    assert visitor.keys("address-br.") == ["address-br.cost", "address-br.learner"]
    keys = visitor.set("br.learner", "random-forest").unfold("more-settings").keys("address-br.")
    assert "address-br.n_trees" in keys
    assert "address-br.cost" not in keys
    visitor.set("method", "lc-rakel").fill("Closest to the paper", True)
    assert visitor.query["lc-rakel.strict"] == "yes"
    assert not visitor.click("Defaults").labelled("Closest to the paper").value


def test_curves_of_other_methods_and_data_sets_lie_over_each_other(visitor):
    visitor.open("/tune?splits=2&sweep=threshold&metrics=micro_f1&with-methods=br&with-data=digits")
    drawn = {curve["name"]: curve["y"] for curve in curves(visitor.run_if_asked())}
    assert list(drawn) == [
        "LC-RAKEL on photos",
        "BR on photos",
        "LC-RAKEL on digits",
        "BR on digits",
    ]
    assert drawn["BR on photos"] == pytest.approx([means("br")["micro_f1"]] * 9)


def test_a_model_that_is_no_better_than_the_usual_answer_is_told_so(visitor):
    assert "does not beat the baseline" in visitor.open("/tune?method=majority").text()


def test_a_search_is_held_against_the_real_default_and_opens_finished_for_others(visitor):
    link = "/tune?splits=2&sample=100&view=search&budget=5&search-lc-rakel=labelset_size"
    real = visitor.open(link).click("Start the search").rows("verdict")[2]
    link += "&lc-rakel.threshold=0.95&lc-rakel.n_models=3"
    rows = visitor.open(link).click("Start the search").rows("verdict")
    assert rows[2] == real
    assert "worse than the default" in visitor.answer()
    assert Visitor().open(link).rows("verdict") == rows


def test_a_search_ends_in_a_verdict_that_can_be_pinned_beside_another_setting(visitor):
    visitor.open("/tune?splits=2&view=search&budget=5").click("Pin").click("Start the search")
    attempts, _, held_out = visitor.traces("search")
    _, chosen, default, baseline = visitor.rows("verdict")
    assert float(chosen[1]) == shown(max(attempts["y"]))
    assert float(chosen[2]) == shown(held_out["y"][0])
    assert float(default[1]) == shown(attempts["y"][0])
    assert float(baseline[2]) < float(chosen[2])
    assert "flatter" in visitor.text()

    visitor.set("lc-rakel.labelset_size", 6).click("Pin").set("view", "pinned")
    header, _, hamming, *_ = visitor.rows("pinned")
    assert header[1:] == ["A", "B"]
    assert [float(cell.strip("★")) for cell in hamming[1:]] == shown(
        [means("lc-rakel", labelset_size=k)["hamming_loss"] for k in (3, 6)]
    )
    visitor.follow("Next: Compare these on more data sets").set(
        "methods", ["majority"]
    ).run_if_asked()
    assert "LC-RAKEL (k = 6)" in visitor.rows("board")[0]


def test_a_row_sample_is_offered_and_marked_on_every_page(visitor):
    long = "/tune?data=digits&method=mll-bct&view=heatmap&splits=8&mll-bct.n_trees=10"
    visitor.open(long).press("sample-sweep")
    assert "Row sample: results use at most 300 random rows" in visitor.text()
    assert "Row sample" in visitor.follow("Home").text()
    assert "sample" not in visitor.click("Use all rows").text()


def test_two_labels_leave_one_value_of_k_and_every_view_still_answers(visitor, tmp_path):
    rows = [f"{n % 7},{n % 5},{int(n % 7 > 3)},{int(n % 5 > 2)}" for n in range(30)]
    (tmp_path / "two.csv").write_text("\n".join(["x,y,label_a,label_b", *rows]))
    data = (
        visitor.open("/data").upload(tmp_path / "two.csv").click("Use these labels").query["data"]
    )
    assert yours(visitor.open(f"/tune?data={data}&splits=2").run_if_asked()) == ["2", "4", "0.5"]
    assert all(visitor.run_if_asked().answer() for _ in visitor.views())


def test_one_button_gives_the_best_model_which_predict_then_shows(visitor, monkeypatch):
    listed = [[Recipe(name, get_method(name), {})] for name in ("majority", "br")]
    monkeypatch.setattr("mlcore.models.best.race.short_list", lambda data, metric: listed)
    expected = best_model("photos", "macro_f1", 3600)
    visitor.open("/tune?view=best&metric=macro_f1&seconds=3600").click("Find the best model")
    assert visitor.answer().startswith(f"br wins: Macro-F1 {expected.score:.3f} (95% interval")
    assert "clearly behind in round 1" in plain(visitor.drawings()["race"])
    assert " ".join(expected.reasons) in visitor.text()
    assert visitor.unfold("details").app.code[0].value == expected.code.strip()
    cutoffs = expected.thresholds.cutoffs.tolist()
    assert load_model(visitor.download("Model")).thresholds.cutoffs.tolist() == cutoffs

    visitor.follow("Label new rows").set("view", "save")
    assert load_model(visitor.download("Model")).thresholds.cutoffs.tolist() == cutoffs
    assert f"thresholds=[{cutoffs[0]}," in visitor.download("Script").read_text()
    # Another split would test on rows that the cutoffs were learned from.
    visitor.open(f"{visitor.link}&seed=1")
    assert not load_model(visitor.download("Model")).thresholds.cutoffs.any()
