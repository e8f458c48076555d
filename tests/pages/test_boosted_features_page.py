"""/boosted-features draws the models that are fitted, whole, outside the app."""

import re
from functools import cache
from itertools import pairwise

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import roc_auc_score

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


def margins():
    return whole().label_features(PHOTOS.X, BOAT).sum(axis=1)


def aucs(visitor, key):
    return [int(n) / 100 for n in re.findall(r"(\d+)% in order", visitor.drawings()[key])]


def test_the_page_opens_on_a_tree_whose_leaf_is_the_models_new_feature(visitor):
    features = whole().label_features(PHOTOS.X, BOAT)
    visitor.open(f"/boosted-features?{SETTING}&row={ROW}")
    assert f"Row {ROW} ends in a leaf with the value {features[ROW, 0]:+z.2f}." in visitor.answer()
    visitor.set("row", int(TEST[4])).set("tree", 7)
    assert f"{features[TEST[4], 6]:+z.2f}" in visitor.answer()
    assert "7 new columns" in visitor.drawings()["boosted-tree"]
    saved = pd.read_csv(visitor.download("Each row's new features"))
    np.testing.assert_allclose(saved.filter(like="tree "), features, atol=1e-6)


def test_the_new_space_draws_the_held_out_rows_and_names_a_gap_that_may_be_luck(visitor):
    visitor.open(f"/boosted-features?label={BOAT}&view=space")
    assert visitor.drawings()["spaces"].count("<circle") == 2 * len(TEST)
    assert pd.read_csv(visitor.download("Spaces (CSV)"))["row"].tolist() == [*TEST, *TEST]
    old, new = aucs(visitor, "spaces")
    assert new - old > 0.05
    assert re.fullmatch("The new features do better here, .* may be luck.", visitor.answer())


def test_the_leak_shows_on_a_shuffled_label_and_cross_fitting_repairs_it(visitor):
    def expected(training, held_out):
        both = roc_auc_score(y[TRAIN], training), roc_auc_score(y[TEST], held_out)
        return pytest.approx(both, abs=0.006)

    visitor.open(f"/boosted-features?{SETTING}&view=leak")
    assert aucs(visitor, "margins") == expected(margins()[TRAIN], margins()[TEST])
    trees = whole(CrossFittedMLLBCT).fold_trees_[BOAT]
    ours = expected(trees.out_of_fold(PHOTOS.X[TRAIN]), trees.margins(PHOTOS.X[TEST]))
    assert aucs(visitor.set("repaired", True), "margins") == ours

    assert aucs(visitor.set("shuffled", True), "margins")[0] < 0.65
    assert aucs(visitor.set("repaired", False), "margins")[0] > 0.85
    assert visitor.answer().startswith("Yes")
    assert "only luck" in visitor.text(within="answer")


def test_on_text_the_questions_are_about_words_and_the_rows_own_words_answer_them(visitor):
    data = load_named("tickets").sample(200)
    label, [texts] = data.label_names.index("refund"), data.texts.values()
    visitor.open(f"/boosted-features?data=tickets&sample=200&mll-bct.n_trees=10&label={label}")
    row, answers = visitor.control("row").value, []
    assert f"Row {row} reads: “" in visitor.text()
    for tree in range(1, 7):
        drawn = visitor.set("tree", tree).drawings()["boosted-tree"]
        way = re.findall(r'"node on"><small>(\w*)</small><p[^>]*>(.*?)</p>', drawn)
        for (_, question), (answer, _) in pairwise(way):
            asked = re.fullmatch(r"\w+ “(\w+)”.*\?", question)
            if asked and (answer == "yes" or question.endswith("”?")):
                has_word = asked[1] in re.findall(r"\w+", texts[row].lower())
                answers.append((answer == "yes") == has_word)
    assert answers and all(answers)


def test_a_label_too_rare_for_a_tree_says_so(visitor):
    visitor.open(f"/boosted-features?sample=30&label={PHOTOS.label_names.index('fireworks')}")
    assert re.search("It is on [0-2] of the 24 training rows", visitor.text())
    assert not visitor.drawings()
