import numpy as np
import pandas as pd
import pytest

from mlcore.data.sources.library import load_named
from mlcore.engine.recipe import Recipe, plan, results_table
from mlcore.engine.runner import run_trials
from mlcore.evaluation.splits import Protocol
from mlcore.methods.registry import get_method
from tests.pages.driver import Visitor


def means(name, rule="fixed", seed=0, **setting):
    """What the library gives on the sample, in two folds."""
    recipe = Recipe(name, get_method(name), setting, rule)
    trials = plan([load_named("photos")], [recipe], Protocol("folds", 2), seed)
    return results_table(run_trials(trials)).groupby("metric")["value"].mean().to_dict()


def shown(values):
    return pytest.approx(values, abs=0.00051)


def curves(visitor):
    return [trace for trace in visitor.traces("sweep") if trace.get("mode") == "lines+markers"]


def test_it_opens_on_a_sweep_of_k_with_the_default_and_the_best_marked(visitor):
    visitor.open("/tune?sample=100").run_if_asked()
    assert [curve["x"] for curve in curves(visitor)] == [[2, 3, 4, 5, 6, 7, 8]] * 6
    header, *rows = visitor.rows("sweep")
    assert rows[1][0] == "3 (default)"
    micro_f1, column = curves(visitor)[4]["y"], header.index("Micro-F1 ↑")
    assert [float(row[column].split()[0]) for row in rows] == shown(micro_f1)
    assert ["★" in row[column] for row in rows] == [y == max(micro_f1) for y in micro_f1]
    assert visitor.metrics()["micro_f1"] == shown(micro_f1[1])
    per_split = pd.read_csv(visitor.download("Every split's values"))
    assert len(per_split) == 7 * 5 * 12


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
    visitor.set("mll-bct.feature_ratio", 0.35).set("rule", "per-label").run_if_asked()
    assert visitor.metrics() == shown(
        means("mll-bct", "per-label", seed=4, feature_ratio=0.35, n_trees=10)
    )


def test_a_mistyped_address_gives_the_defaults(visitor):
    visitor.open("/tune?splits=2&view=pinned&method=x&lc-rakel.labelset_size=99&seed=-1&rule=%00")
    assert visitor.metrics() == shown(means("lc-rakel"))


def test_a_ring_follows_the_slider_along_the_curves(visitor):
    visitor.open("/tune?splits=2&sample=100&range-labelset_size=2,4").run_if_asked()
    for k, ringed in {4: [[4]] * 6, 3: [[3]] * 6, 5: []}.items():
        traces = visitor.set("lc-rakel.labelset_size", k).traces("sweep")
        assert [trace["x"] for trace in traces if trace.get("name") == "slider"] == ringed


def test_the_heatmap_frames_the_sliders_cell_and_follows_the_other_sliders(visitor):
    visitor.open(
        "/tune?view=heatmap&splits=2&sample=100&range-labelset_size=2,4&range-n_models=6,12"
    )
    visitor.run_if_asked().set("lc-rakel.labelset_size", 2).set("lc-rakel.n_models", 6)
    cells, [frame] = visitor.traces("heatmap")[0], visitor.figures()["heatmap"]["layout"]["shapes"]
    assert not np.isnan(np.array(cells["z"], dtype=float)).any()
    assert visitor.metrics()["micro_f1"] == shown(cells["z"][0][0])
    assert [frame[side] for side in ("x0", "x1", "y0", "y1")] == [-0.5, 0.5] * 2
    visitor.set("lc-rakel.threshold", 0.7).run_if_asked()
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
    assert caution in visitor.open(f"/tune?{address}").run_if_asked().text()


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
    header, *rows = visitor.rows("pinned")
    assert header == ["Metric", "A", "B"]
    assert [float(cell.split()[0]) for cell in rows[0][1:]] == shown(
        [means("lc-rakel", labelset_size=k)["hamming_loss"] for k in (3, 6)]
    )
    visitor.follow("Compare these on more data sets").set("methods", ["majority"]).run_if_asked()
    assert "LC-RAKEL (k = 6)" in visitor.rows("compare")[0]


def test_a_row_sample_is_offered_and_marked_on_every_page(visitor):
    long = "/tune?data=digits&method=mll-bct&view=heatmap&splits=8&mll-bct.n_trees=10"
    visitor.open(long).press("sample-sweep")
    assert "Row sample: results use at most 300 random rows" in visitor.text()
    assert "digits (sample of 300 rows)" in visitor.follow("Home").text()
    assert "sample" not in visitor.click("Use all rows").text()
