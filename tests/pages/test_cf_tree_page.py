"""/cf-tree draws stage 1 of an MLL-BCT that is fitted outside the app."""

import re

import numpy as np
import pandas as pd

from mlcore import MLLBCT
from mlcore.data.sources.library import load_named
from mlcore.evaluation.splits import Protocol
from mlcore.methods.registry import METHODS

PHOTOS = load_named("photos")
TRAIN, TEST = Protocol("folds", 5).splits(PHOTOS, 0)[0]


def stage_1(feature, **setting):
    """Every row's leaf or cluster from 1, and the four phases."""
    model = MLLBCT(n_trees=1, cluster_feature=feature, random_state=0, **setting)
    grouper = model.fit(PHOTOS.X[TRAIN], PHOTOS.Y[TRAIN, :1]).row_grouper_
    return grouper.predict(model.scaler_.transform(PHOTOS.X)) + 1, grouper.birch_


def leaf_sizes(visitor):
    sizes = re.findall(r'([\d,]+) rows?" aria-pressed', visitor.drawings()["leaves"])
    return [int(size.replace(",", "")) for size in sizes]


def n_entries(visitor):
    return visitor.drawings()["growing-tree"].count("data-entry")


def test_the_slider_acts_from_where_it_starts_and_the_download_follows_it(visitor):
    first = leaf_sizes(visitor.open("/cf-tree"))
    assert first == np.bincount(stage_1("leaf")[0])[1:].tolist()
    assert visitor.answer().startswith("Yes: ")
    assert "0 of the leaves get a theme" in visitor.set("shuffled", True).answer()
    visitor.set("shuffled", False)
    assert leaf_sizes(visitor.set("mll-bct.max_entries", 72)) != first
    assert leaf_sizes(visitor.set("mll-bct.max_entries", 56)) != first

    model = MLLBCT(n_trees=1, max_entries=56, random_state=0)
    model.fit(PHOTOS.X[TRAIN], PHOTOS.Y[TRAIN, :1])
    table = pd.read_csv(visitor.download("Each row's leaf and cluster"))
    assert table["leaf"].tolist() == model.apply(PHOTOS.X).tolist()
    assert table["cluster"].tolist() == stage_1("cluster", max_entries=56)[0].tolist()
    assert table.loc[table["part"] == "held out", "row"].tolist() == TEST.tolist()


def test_a_tree_that_is_small_enough_offers_the_threshold_and_keeps_it(visitor):
    visitor.open("/cf-tree?mll-bct.cf_threshold=0.8").set("mll-bct.cf_threshold", 0.3)
    assert "so the threshold was raised to 0.6" in visitor.text()


def test_one_switch_gives_the_papers_binary_tree_diameter_and_outliers(visitor):
    leaves, birch = stage_1("leaf", **METHODS["mll-bct"].paper)
    visitor.open("/cf-tree").unfold("more-settings").fill("Closest to the paper", True)
    assert np.trim_zeros(leaf_sizes(visitor), "b") == np.bincount(leaves)[1:].tolist()
    aside = visitor.set("view", "phases").set("phase", 2).drawings()["four-phases"]
    assert aside.count('"outlier"') == len(birch.outliers) > 0
    assert "diameter" in visitor.set("view", "growth").unfold("details").text("latex")


def test_a_chosen_leaf_lists_its_rows_until_the_tree_changes(visitor):
    inside = np.flatnonzero(stage_1("leaf")[0] == 3)
    visitor.open("/cf-tree").pick("leaves", 3)
    assert re.fullmatch(rf"Leaf 3 \(\w+ \+ \w+\) holds {len(inside)} rows.", visitor.answer())
    assert pd.read_csv(visitor.download("Leaf 3's rows"))["row"].tolist() == inside.tolist()
    assert "leaf" not in visitor.set("mll-bct.max_entries", 32).query


def test_a_leafs_download_has_its_rows_ids_and_words(visitor):
    data = load_named("tickets")
    visitor.open("/cf-tree?data=tickets&sample=100&leaf=1")
    rows = pd.read_csv(visitor.download("Leaf 1's rows"), dtype=str)
    assert data.identifiers and data.texts and len(rows) == leaf_sizes(visitor)[0]
    for name, values in (data.identifiers | data.texts).items():
        assert rows[name].tolist() == [values[int(row)] for row in rows["row"]]


def test_the_tree_grows_row_by_row_under_one_threshold(visitor):
    visitor.open("/cf-tree?view=growth&inserted=1")
    assert "the leaf splits" in visitor.click("Next split").answer()
    assert n_entries(visitor) == 9
    assert n_entries(visitor.click("Back")) == 8
    detail = visitor.click("Forward").text(within="answer")
    [radius] = re.findall(r"radius of ([\d.]+)\. That is over the threshold of 0\.50", detail)
    assert float(radius) > 0.5
    assert f"= {radius}" in visitor.unfold("details").text("latex")


def test_the_four_phases_open_on_the_first(visitor):
    _, birch = stage_1("leaf")
    assert visitor.open("/cf-tree?view=phases").control("phase").value == 1
    marks = [
        visitor.set("phase", n).drawings()["four-phases"].count('"group"') for n in (1, 2, 3, 4)
    ]
    first, last = birch.rounds[0][1], birch.rounds[-1][1]
    assert marks == [first, last, last, PHOTOS.n_rows]
