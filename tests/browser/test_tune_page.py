import numpy as np
import pandas as pd
import pytest
from playwright.sync_api import expect

from mlcore.data.sources.library import load_named
from mlcore.engine.recipe import Recipe, plan, results_table
from mlcore.engine.runner import run_trials
from mlcore.evaluation.splits import Protocol
from mlcore.methods.registry import get_method


def means(name, rule="fixed", seed=0, **setting):
    """What the library gives on the sample, in two folds."""
    recipe = Recipe(name, get_method(name), setting, rule)
    trials = plan([load_named("photos")], [recipe], Protocol("folds", 2), seed)
    return results_table(run_trials(trials)).groupby("metric")["value"].mean().to_dict()


def shown(values):
    return pytest.approx(values, abs=0.00051)


def curves(visitor):
    return [trace for trace in visitor.traces("sweep") if trace["mode"] == "lines+markers"]


def test_it_opens_on_a_sweep_of_k_with_the_default_and_the_best_marked(visitor):
    visitor.open("/tune")
    assert [curve["x"] for curve in curves(visitor)] == [[2, 3, 4, 5, 6, 7, 8]] * 6
    header, *rows = visitor.rows("sweep")
    assert rows[1][0] == "3 (default)"
    micro_f1, column = curves(visitor)[4]["y"], header.index("Micro-F1 ↑")
    assert [float(row[column].split()[0]) for row in rows] == shown(micro_f1)
    assert ["★" in row[column] for row in rows] == [y == max(micro_f1) for y in micro_f1]
    assert visitor.metrics()["micro_f1"] == shown(micro_f1[1])
    per_split = pd.read_csv(visitor.download("Every split's values"))
    assert len(per_split) == 7 * 5 * 12


def test_a_menu_stays_open_through_a_choice_and_keeps_it_when_closed(visitor):
    visitor.open("/tune?splits=2&range-labelset_size=2,3&metrics=micro_f1")
    visitor.click("2-fold cross-validation").slide("Folds", 1).slide("Folds", 1)
    visitor.page.keyboard.press("Escape")
    visitor.settle().run_if_asked().click("Add more").choose("Metrics", "Coverage ↓")
    visitor.main.get_by_role("heading", name="Tune").click()
    visitor.settle().slide("Labelset size", -1)
    assert visitor.rows("sweep")[0] == ["k", "Micro-F1 ↑", "Coverage ↓"]
    expect(visitor.main).to_contain_text("mean over 4-fold cross-validation")
    visitor.click("4-fold cross-validation")
    expect(visitor.slider("Folds")).to_have_value("4")


def test_sliders_give_the_librarys_numbers_and_a_link_gives_them_again(visitor, new_visitor):
    visitor.open("/tune?splits=2&seed=4&view=pinned")
    assert visitor.metrics() == shown(means("lc-rakel", seed=4))
    visitor.slide("Labelset size", 1).slide("Models", -2).slide("Vote threshold", -1)
    expected = shown(means("lc-rakel", seed=4, labelset_size=4, n_models=22, threshold=0.45))
    assert visitor.metrics() == expected
    assert (
        new_visitor().open(visitor.page.url.removeprefix(visitor.server.url)).metrics() == expected
    )

    visitor.choose("Method", "MLL-BCT").slide("Feature ratio", 1).slide("Trees per label", -3)
    visitor.choose("Threshold rule", "One per label").run_if_asked()
    assert visitor.metrics() == shown(
        means("mll-bct", "per-label", seed=4, feature_ratio=0.35, n_trees=70)
    )


def test_a_mistyped_address_gives_the_defaults(visitor):
    visitor.open("/tune?splits=2&view=pinned&method=x&lc-rakel.labelset_size=99&seed=-1&rule=%00")
    assert visitor.metrics() == shown(means("lc-rakel"))


def ringed(visitor):
    """Where each marker with an outline stands."""
    markers = visitor.point_at("sweep").locator(".scatterlayer .point")
    return markers.evaluate_all(
        "all => all.filter(p => getComputedStyle(p).strokeWidth != '0px').map(p => p.__data__.x)"
    )


def test_a_click_on_a_curve_or_a_cell_moves_the_sliders(visitor):
    visitor.open("/tune?splits=2&range-labelset_size=2,4&range-n_models=6,12").run_if_asked()
    visitor.click_point("sweep", trace=1, point=2)
    expect(visitor.slider("Labelset size")).to_have_value("4")
    assert ringed(visitor) == [4] * 6
    assert ringed(visitor.slide("Labelset size", -1)) == [3] * 6
    assert ringed(visitor.slide("Labelset size", 2)) == []
    assert ringed(visitor.click_point("sweep", trace=1, point=2)) == [4] * 6

    visitor.click("Heatmap").run_if_asked()
    cells, targets = visitor.traces("heatmap")[:2]
    assert not np.isnan(np.array(cells["z"], dtype=float)).any()
    visitor.click_point("heatmap", trace=1, point=targets["text"].index("k = 2, m = 6"))
    expect(visitor.slider("Labelset size")).to_have_value("2")
    expect(visitor.slider("Models")).to_have_value("6")
    assert visitor.metrics()["micro_f1"] == shown(cells["z"][0][0])
    frame = visitor.traces("heatmap")[2]
    assert [(min(frame[axis]), max(frame[axis])) for axis in "xy"] == [(-0.5, 0.5)] * 2
    visitor.slide("Vote threshold", 4).run_if_asked()
    assert visitor.traces("heatmap")[0]["z"] != cells["z"]
    assert visitor.metrics()["micro_f1"] == shown(visitor.traces("heatmap")[0]["z"][0][0])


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


@pytest.mark.parametrize(
    ("address", "caution"),
    [
        ("range-labelset_size=2,3", "is at the edge of the range"),
        ("sweep=n_models&range-n_models=20,28", "smaller than the spread"),
        ("method=majority", "does not beat the baseline"),
    ],
)
def test_cautions_appear_by_themselves(visitor, address, caution):
    expect(visitor.open(f"/tune?{address}").run_if_asked().main).to_contain_text(caution)


def test_a_search_ends_in_a_verdict_that_can_be_pinned_beside_another_setting(visitor):
    visitor.open("/tune?splits=2&view=search&budget=5").click("Pin").click("Start the search")
    attempts, _, held_out = visitor.traces("search")
    _, chosen, default, baseline = visitor.rows("verdict")
    assert float(chosen[1]) == shown(max(attempts["y"]))
    assert float(chosen[2]) == shown(held_out["y"][0])
    assert float(default[1]) == shown(attempts["y"][0])
    assert float(baseline[2]) < float(chosen[2])
    expect(visitor.main).to_contain_text("flatter")

    visitor.slide("Labelset size", 3).click("Pin").click("Pinned")
    header, *rows = visitor.rows("pinned")
    assert header == ["Metric", "A", "B"]
    assert [float(cell.split()[0]) for cell in rows[0][1:]] == shown(
        [means("lc-rakel", labelset_size=k)["hamming_loss"] for k in (3, 6)]
    )
    visitor.main.get_by_role("link", name="Compare these").click()
    assert "LC-RAKEL (k = 6)" in visitor.settle().run_if_asked().rows("compare")[0]
