"""/boosted-features draws the models that are fitted, whole, outside the app."""

import re
from functools import cache

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit
from sklearn.metrics import roc_auc_score

from mlcore import MLLBCT, CrossFittedMLLBCT
from mlcore.data.sources.library import load_named
from mlcore.engine.fitting import fit_trial
from mlcore.engine.units import Trial
from mlcore.evaluation.splits import Protocol
from mlcore.methods.registry import METHODS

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


def aucs(visitor):
    """Training, then held-out: the paper's, and then the cross-fitted."""
    titles = visitor.chart_text("margins")
    return [float(number) for number in re.findall(r"AUC (\d\.\d+)", titles)]


def test_the_draws_follow_the_sliders_and_are_the_trees_questions(visitor):
    used, unused, _ = visitor.open("/boosted-features?view=draws").traces("feature-draws")
    assert np.bincount(used["x"] + unused["x"])[1:].tolist() == [6] * 100

    visitor.set("mll-bct.n_trees", 20).set("mll-bct.feature_ratio", 0.5).set("label", BOAT)
    assert "boat (51 rows)" in visitor.control("label").options
    used, unused, _ = visitor.traces("feature-draws")
    assert np.bincount(used["x"] + unused["x"])[1:].tolist() == [10] * 20
    assert visitor.query["mll-bct.feature_ratio"] == "0.5"

    visitor.set("view", "tree").set("tree", 7)
    assert "its new feature 7 of 20." in visitor.answer()
    asked = set(pd.read_csv(visitor.download("Boosted tree (CSV)"))["feature"].dropna())
    assert asked == {name for name, x in zip(used["text"], used["x"], strict=True) if x == 7}


def test_a_linked_row_goes_through_its_leaf_values_to_the_whole_models_score(visitor):
    bars, running = visitor.open(f"/boosted-features?{SETTING}&row={ROW}").traces("leaf-values")
    assert running["y"][0] + sum(bars["y"]) == pytest.approx(margins()[ROW], abs=1e-5)
    score = whole().predict_proba(PHOTOS.X[[ROW]])[0, BOAT]
    assert f"The score {score:.3f} is" in visitor.text()

    visitor.set("view", "tree")
    assert f"{bars['y'][0]:+.3f}" in visitor.drawings()["boosted-tree"]
    assert f"the value {bars['y'][0]:+.3f}:" in visitor.answer()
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

    drawn = by_row(
        [t for t in visitor.set("view", "space").traces("spaces") if t["xaxis"] == "x2"], "x"
    )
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
    ours = trees.out_of_fold(PHOTOS.X[TRAIN]), trees.margins(PHOTOS.X[TEST])
    scores = margins()[TRAIN], margins()[TEST], *ours
    expected = list(map(roc_auc_score, [y[TRAIN], y[TEST]] * 2, scores))
    assert aucs(visitor) == pytest.approx(expected, abs=6e-4)

    paper, _, cross_fitted, _ = aucs(visitor.set("shuffled", True))
    assert cross_fitted < 0.65 < 0.85 < paper
    assert visitor.answer().startswith("They leak")


def test_on_text_the_trees_ask_about_words_and_are_the_pipelines(visitor):
    data = load_named("tickets").sample(200)
    label, split = data.label_names.index("refund"), Protocol().splits(data, 0)[0]
    row, setting = split.test[0], {"n_trees": 10}
    fit = fit_trial(Trial(data, METHODS["mll-bct"], setting, split, 0))
    visitor.open(
        f"/boosted-features?data=tickets&sample=200&mll-bct.n_trees=10&label={label}&row={row}"
    )
    assert f"The score {fit.scores[0, label]:.3f} is" in visitor.answer()
    assert f"Row {row} reads: “" in visitor.text()
    assert re.search(r"(has|lacks)[\w ]* “\w", visitor.set("view", "tree").html())
    assert len(aucs(visitor.set("view", "leak").run_if_asked())) == 4


def test_a_label_too_rare_for_a_tree_says_so(visitor):
    visitor.open(f"/boosted-features?sample=30&label={PHOTOS.label_names.index('fireworks')}")
    assert re.search("fireworks is on [0-2] of the 24 training rows", visitor.text())
    assert not visitor.figures()
