import re
import shutil

import pandas as pd
import pytest

import mlcore
from mlcore.ui.shell import background
from mlcore.ui.shell.background import BOARD
from tests.pages.driver import Visitor, plain
from tests.real_data import ROOT


def means(name, rule="fixed", seed=0, **setting):
    """What the library gives on the opening data, in two folds."""
    method = {"method": name, "settings": setting}
    result = mlcore.compare("songs", method, folds=2, seed=seed, threshold_rule=rule)
    return result.frame().groupby("metric")["value"].mean().to_dict()


def shown(values):
    return pytest.approx(values, abs=0.00051)


def yours(visitor):
    return re.findall(r'data-you="([^"]*)"', visitor.drawings()["sweep"])


def test_the_first_sweep_has_a_gain_a_tie_and_a_loss_as_pythons_has(visitor):
    visitor.open("/tune").run_if_asked()
    assert visitor.control("data").value == "songs"
    assert "generated" in visitor.text("caption")
    assert yours(visitor) == ["3", "10", "0.5"]
    assert visitor.answer().startswith("k = 4 beats your setting by")
    assert "Clearly worse: k = 2" in visitor.text(within="answer")
    assert "Too close to call" in visitor.text(within="answer")
    table = pd.read_csv(visitor.download("Sweep (CSV)"))
    for name, curve in table.groupby("parameter"):
        values = curve[name].astype(float if name == "threshold" else int)
        in_python = mlcore.sweep("songs", "lc-rakel", {name: values}).plot().frame()
        assert curve["mean"].tolist() == pytest.approx(in_python["mean"].tolist())
        assert curve["standing"].tolist() == in_python["standing"].tolist()
    assert visitor.download("(PDF)").read_bytes().startswith(b"%PDF")
    assert yours(visitor.pick("sweep", "2,8").run_if_asked()) == ["3", "10", "0.9"]
    assert visitor.query["lc-rakel.threshold"] == "0.9"


def test_the_first_heatmap_shows_the_gain_and_the_loss_that_the_sweep_does(visitor):
    drawn = visitor.open("/tune?view=heatmap").run_if_asked().drawings()["heatmap"]
    assert visitor.answer().startswith("k = 4 with")
    for cell in ("k = 2, m = 10: worse", "k = 3, m = 12: too close", "k = 4, m = 10: better"):
        assert cell in drawn


def test_the_first_comparison_has_a_tie_at_the_top_and_clear_losers(visitor):
    board = visitor.open("/compare").run_if_asked().drawings()["board"]
    assert visitor.control("data").value == "songs"
    assert "generated" in visitor.text("caption")
    assert 'class="leading"' in board
    methods = ["lc-rakel", "rakel", "br", "cc", "ml-knn"]
    standing = mlcore.compare("songs", methods).plot().frame().set_index("method")["standing"]
    assert standing["LC-RAKEL"] == standing["RAkEL"] == standing["ML-kNN"] == "tied for best"
    assert standing["BR"] == standing["CC"] == "worse"


def test_the_toolbar_names_the_metric_that_is_drawn_and_saved(visitor):
    link = "/tune?sample=60&splits=2&sweep=threshold&metric=macro_f1&metrics=hamming_loss"
    assert visitor.open(link).run_if_asked().control("metric").value == "macro_f1"
    assert "Macro-F1" in visitor.text(within="answer")
    assert set(pd.read_csv(visitor.download("Sweep (CSV)"))["metric"]) == {"macro_f1"}


def test_a_chosen_set_is_the_same_on_every_page(visitor):
    assert visitor.open("/tune?method=majority").follow("Home").control("data").value == "photos"
    visitor.set("data", "digits").set("data", "photos").follow("Tune")
    assert visitor.control("data").value == "photos"
    assert "The songs" not in visitor.text()
    assert "Only Tune and Compare open on them" in Visitor().open("/tune?method=majority").text()


def test_sliders_give_the_librarys_numbers_and_a_link_gives_them_again(visitor):
    visitor.open("/tune?splits=2&seed=4&sweep=threshold&method=x&lc-rakel.n_models=99&rule=%00")
    assert visitor.metrics() == shown(means("lc-rakel", seed=4))
    setting = {"labelset_size": 4, "n_models": 11, "threshold": 0.45}
    for name, value in setting.items():
        visitor.set(f"lc-rakel.{name}", value)
    expected = shown(means("lc-rakel", "per-label", seed=4, **setting))
    assert visitor.set("rule", "per-label").metrics() == expected
    assert Visitor().open(visitor.link).metrics() == expected


def test_idle_time_prepares_every_move_to_a_point(visitor, monkeypatch):
    visitor.uses_idle_time = True
    visitor.open("/tune?splits=2&sample=60&seed=7&range-n_models=9,10&range-threshold=0.4,0.5")
    for job in BOARD.running(visitor.app.session_state["_owner"]).values():
        assert job.ended.wait(60) and not job.error
    visitor.uses_idle_time = False
    monkeypatch.setattr(background, "UNASKED_SECONDS", -1)
    assert not visitor.pick("sweep", "0,0").keys("start-")
    assert not visitor.answer().startswith("No answer")


def test_a_cell_of_the_heatmap_sets_the_sliders_and_its_axes_differ(visitor):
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
    visitor.set("up", "threshold").set("across", "threshold")
    assert visitor.control("up").value == "labelset_size"


@pytest.mark.parametrize("view", ["sweep", "heatmap"])
def test_there_is_no_verdict_or_mark_before_all_the_evidence(visitor, monkeypatch, view):
    link = f"/tune?data=photos&view={view}&sample=40&splits=3&sweep=labelset_size"
    visitor.open(f"{link}&range-labelset_size=2,3&range-n_models=24,25").run_if_asked()
    monkeypatch.setattr(background, "UNASKED_SECONDS", -1)
    visitor.open(f"{link}&range-labelset_size=2,4&range-n_models=24,25")
    assert visitor.answer().startswith("No answer yet")
    assert not re.search("▲|▼|accent|tied for best|too close", visitor.drawings()[view])
    table = pd.read_csv(visitor.download(f"{view.title()} (CSV)"))
    assert set(table["standing"]) == {"unfinished"}
    assert set(table["splits"]) == {0, 3}
    words = re.sub("<.*?>", " ", visitor.download("(SVG)").read_text("utf-8"))
    assert re.search(r"No\s+results", words)


@pytest.mark.parametrize(
    ("link", "said"),
    [
        ("rule=per-label&sweep=threshold", "t has no effect here. The threshold rule learns"),
        ("metric=ranking_loss&sweep=threshold", "t has no effect here. Ranking loss looks at"),
        ("rule=cardinality&range-labelset_size=2,3&range-n_models=9,10", "t has no effect here"),
        ("rule=cardinality&view=heatmap&up=threshold&range-labelset_size=2,3", "t has no effect"),
        (
            "method=mll-bct&mll-bct.n_trees=10&mll-bct.clustering=none&sweep=branching_factor"
            "&range-branching_factor=7,8",
            "branching factor has no effect here. Every value gives the same score",
        ),
    ],
)
def test_a_parameter_without_effect_is_not_called_a_tie(visitor, link, said):
    visitor.open(f"/tune?splits=2&sample=100&{link}").run_if_asked()
    assert said.lower() in " ".join(visitor.text(within="answer").lower().split())


def test_a_search_leaves_out_a_threshold_that_is_learned(visitor):
    visitor.open("/tune?view=search&rule=per-label&splits=2&sample=40&budget=5")
    assert "Vote threshold (t)" not in visitor.control("search-lc-rakel").options


def test_a_pair_is_scored_on_its_test_file_unless_a_link_pools_it_and_is_told_so(visitor, tmp_path):
    for part in ("train", "test"):
        shutil.copy(ROOT / "sample_data/photos.arff", tmp_path / f"photos-{part}.arff")
    visitor.open("/data").upload(*tmp_path.glob("*.arff"), ROOT / "sample_data/photos.xml")
    pair = f"data={visitor.query['data']}&method=majority&methods=majority"
    for page in ("compare", "tune"):
        assert visitor.open(f"/{page}?{pair}").control("protocol").value == "given"
        assert "pooled" not in visitor.text()
        assert "pooled" in visitor.open(f"/{page}?{pair}&splits=2").text()
    assert "pooled" in visitor.set("splits", 5).text()
    assert "pooled" not in visitor.click("Use the test file").text()
    mixed = visitor.open(f"/compare?{pair}&with-data=digits").text()
    assert "given test file, or else 5-fold" in mixed
    assert "pooled" not in mixed


def test_the_page_says_which_test_rows_were_not_scored(visitor, tmp_path):
    header, _, body = (ROOT / "sample_data/photos.arff").read_text().partition("@data\n")
    for part, rows in (("train", slice(300)), ("test", slice(250, 400))):
        lines = body.splitlines(keepends=True)[rows]
        (tmp_path / f"photos-{part}.arff").write_text("".join([header, "@data\n", *lines]))
    visitor.open("/data").upload(*tmp_path.glob("*.arff"), ROOT / "sample_data/photos.xml")
    said = visitor.open(f"/tune?data={visitor.query['data']}&method=br").text()
    assert re.search(r"50 of the test file.{1,2}s 150 rows are copies", said)


def test_the_base_learner_brings_its_own_sliders_and_the_paper_is_one_switch(visitor, monkeypatch):
    monkeypatch.setattr(background, "UNASKED_SECONDS", -1)
    visitor.open("/tune?method=br")
    assert visitor.keys("address-br.") == ["address-br.cost", "address-br.learner"]
    keys = visitor.set("br.learner", "random-forest").unfold("more-settings").keys("address-br.")
    assert "address-br.n_trees" in keys
    assert "address-br.cost" not in keys
    visitor.set("method", "lc-rakel").fill("Closest to the paper", True)
    assert visitor.query["lc-rakel.strict"] == "yes"
    assert not visitor.click("Defaults").labelled("Closest to the paper").value


def test_a_model_that_is_no_better_than_the_usual_answer_is_told_so(visitor):
    assert "not clearly better than no model" in visitor.open("/tune?method=majority").text()


def test_a_search_is_pythons_and_can_move_the_sliders(visitor):
    visitor.open("/tune?splits=2&view=search&budget=5").run_if_asked()
    found = mlcore.tune("songs", "lc-rakel", trials=5, folds=2)
    tried = pd.read_csv(visitor.download("Search (CSV)")).drop(columns="notes")
    pd.testing.assert_frame_equal(tried, found.frame())
    assert "beats the default" in visitor.answer()
    assert f"{found.test_score:.3f}" in visitor.drawings()["search"]
    visitor.click("Move the sliders there")
    assert visitor.control("lc-rakel.labelset_size").value == found.best_settings["labelset_size"]


def test_long_work_offers_a_row_sample_once_which_every_page_marks(visitor, monkeypatch):
    monkeypatch.setattr(background, "UNASKED_SECONDS", -1)
    visitor.open("/tune?data=digits&method=mll-bct").unfold("details")
    assert visitor.keys("sample-") == ["sample-sweep"]
    visitor.press("sample-sweep")
    assert "Row sample: results use at most 300 random rows" in visitor.text()
    assert "Row sample" in visitor.follow("Home").text()
    assert "Row sample" not in visitor.click("Use all rows").text()


def test_two_labels_leave_one_value_of_k_and_every_view_still_answers(visitor, tmp_path):
    rows = [f"{n % 7},{n % 5},{int(n % 7 > 3)},{int(n % 5 > 2)}" for n in range(30)]
    (tmp_path / "two.csv").write_text("\n".join(["x,y,label_a,label_b", *rows]))
    data = (
        visitor.open("/data").upload(tmp_path / "two.csv").click("Use these labels").query["data"]
    )
    assert yours(visitor.open(f"/tune?data={data}&splits=2").run_if_asked()) == ["2", "4", "0.5"]
    assert all(visitor.run_if_asked().answer() for _ in visitor.views())
