"""/boosted-features and its lesson draw the models that are fitted, whole, outside the app."""

import re
from functools import cache

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit
from sklearn.metrics import label_ranking_average_precision_score, roc_auc_score

from mlcore import MLLBCT, CrossFittedMLLBCT
from mlcore.data.sources.library import load_named
from mlcore.evaluation.splits import Protocol

PHOTOS = load_named("photos")
TRAIN, TEST = Protocol("folds", 5).splits(PHOTOS, 0)[0]
BOAT = PHOTOS.label_names.index("boat")
y, ROW = PHOTOS.Y[:, BOAT], int(TEST[3])
SETTING = f"label={BOAT}&mll-bct.n_trees=20"


@cache
def whole(estimator=MLLBCT):
    return estimator(n_trees=20, random_state=0).fit(PHOTOS.X[TRAIN], PHOTOS.Y[TRAIN])


def margins(n_trees=20):
    booster = whole().label_models_[BOAT].trees.booster
    return booster.inplace_predict(PHOTOS.X, iteration_range=(0, n_trees), predict_type="margin")


def by_row(traces, axis):
    pairs = [pair for t in traces for pair in zip(t["customdata"], t[axis], strict=True)]
    return pd.Series(dict(pairs)).sort_index()


def aucs(visitor, key):
    """Training, then held-out."""
    titles = visitor.chart_text(key)
    return [float(number) for number in re.findall(r"AUC (\d\.\d+)", titles)]


def test_the_draws_follow_the_sliders_and_are_the_trees_questions(visitor):
    used, unused, _ = visitor.open("/boosted-features").traces("feature-draws")
    assert np.bincount(used["x"] + unused["x"])[1:].tolist() == [6] * 100

    visitor.set("mll-bct.n_trees", 20).set("mll-bct.feature_ratio", 0.5).set("label", BOAT)
    assert "boat (51 rows)" in visitor.control("label").options
    used, unused, _ = visitor.traces("feature-draws")
    assert np.bincount(used["x"] + unused["x"])[1:].tolist() == [10] * 20
    assert visitor.query["mll-bct.feature_ratio"] == "0.5"

    visitor.set("view", "tree").set("tree", 7)
    assert "is its new column 7." in visitor.text()
    questions = visitor.named_traces("boosted-tree")["questions"]
    asked = {text.partition("<br>")[0] for text in questions["hovertext"]}
    assert asked == {name for name, x in zip(used["text"], used["x"], strict=True) if x == 7}


def test_a_linked_row_goes_through_its_leaf_values_to_the_whole_models_score(visitor):
    bars, running = visitor.open(f"/boosted-features?{SETTING}&row={ROW}").traces("leaf-values")
    assert running["y"][0] + sum(bars["y"]) == pytest.approx(margins()[ROW], abs=1e-5)
    score = whole().predict_proba(PHOTOS.X[[ROW]])[0, BOAT]
    assert f"The score {score:.3f} is" in visitor.text()

    visitor.set("view", "tree")
    assert f"{bars['y'][0]:+.3f}" in visitor.chart_text("boosted-tree")
    assert f"Its leaf's value, {bars['y'][0]:+.3f}, is" in visitor.text()
    visitor.click("Next held-out row").set("view", "row")
    assert f"Row {TEST[4]} is a held-out row" in visitor.text()


def test_the_cross_fitted_methods_row_gets_that_models_score_too(visitor):
    method = "method=mll-bct-cross-fitted&mll-bct-cross-fitted.n_trees=20"
    visitor.open(f"/boosted-features?{SETTING}&{method}&row={ROW}").run_if_asked()
    score = whole(CrossFittedMLLBCT).predict_proba(PHOTOS.X[[ROW]])[0, BOAT]
    assert f"the other labels, is {score:.3f}." in visitor.text()


def test_the_residuals_the_new_space_and_stage_3s_columns_are_the_models(visitor):
    visitor.open(f"/boosted-features?{SETTING}&view=residuals").click("Forward")
    drawn = by_row(visitor.traces("residuals"), "y")
    np.testing.assert_allclose(drawn, (y - expit(margins(6)))[drawn.index], atol=1e-5)

    drawn = by_row(visitor.set("view", "space").traces("new-space"), "x")
    assert drawn.index.tolist() == list(range(PHOTOS.n_rows))
    np.testing.assert_allclose(drawn, margins(), atol=1e-5)

    gains = whole().label_models_[BOAT].final.get_score(importance_type="total_gain")
    new = sum(gain for name, gain in gains.items() if int(name[1:]) >= 20 + 8)
    shares = visitor.set("view", "reliance").traces("reliance-by-kind")[0]["x"]
    assert shares[2] == pytest.approx(new / sum(gains.values()))

    visitor.set("view", "redundancy").set("mll-bct.kept_share", 0.5)
    cells, kept = visitor.traces("column-correlations")
    np.testing.assert_allclose(np.diag(cells["z"]), np.ones(20), atol=1e-6)
    assert len(kept["x"]) == 10


def test_the_leak_and_its_repair_stand_side_by_side(visitor):
    visitor.open(f"/boosted-features?{SETTING}&view=leak")
    trees = whole(CrossFittedMLLBCT).fold_trees_[BOAT]
    for key, (training, held_out) in {
        "paper-margins": (margins()[TRAIN], margins()[TEST]),
        "cross-fitted-margins": (trees.out_of_fold(PHOTOS.X[TRAIN]), trees.margins(PHOTOS.X[TEST])),
    }.items():
        expected = [roc_auc_score(y[TRAIN], training), roc_auc_score(y[TEST], held_out)]
        assert aucs(visitor, key) == pytest.approx(expected, abs=6e-4)

    visitor.set("shuffled", True)
    assert aucs(visitor, "paper-margins")[0] > 0.85
    assert aucs(visitor, "cross-fitted-margins")[0] < 0.65


def test_a_label_too_rare_for_a_tree_says_so(visitor):
    visitor.open(f"/boosted-features?sample=30&label={PHOTOS.label_names.index('fireworks')}")
    assert re.search("fireworks is on [0-2] of the 24 training rows", visitor.text())
    assert not visitor.figures()


def test_the_lessons_answers_come_from_the_models(visitor):
    visitor.open(f"/learn?lesson=mll-bct&{SETTING}&answer-stages=yes")
    assert "20 original + 8 cluster + 20 new = 48." in visitor.text()
    row, *_, score, _ = visitor.rows("widened-rows")[-1]
    assert score == f"{whole().predict_proba(PHOTOS.X[[int(row)]])[0, BOAT]:.3f}"

    visitor.set("step", "verdict").run_if_asked()
    assert "The first split of" in visitor.text()
    for shown, model in zip(visitor.rows("verdict")[2:], (MLLBCT, CrossFittedMLLBCT), strict=True):
        some = TEST[PHOTOS.Y[TEST].any(axis=1)]
        scores = whole(model).predict_proba(PHOTOS.X[some])
        expected = label_ranking_average_precision_score(PHOTOS.Y[some], scores)
        assert shown[1] == f"{expected:.3f}"
