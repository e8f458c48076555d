"""/cf-tree draws stage 1 of an MLL-BCT that is fitted outside the app."""

import re

import numpy as np
import pandas as pd
import pytest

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
    sizes = re.findall(r'([\d,]+) rows?" aria-pressed', visitor.drawings()["icicle"])
    return [int(size.replace(",", "")) for size in sizes]


def n_entries(visitor):
    return visitor.drawings()["growing-tree"].count("data-entry")


def test_the_tree_the_map_and_the_download_follow_the_sliders(visitor):
    visitor.open("/cf-tree")
    assert leaf_sizes(visitor) == np.bincount(stage_1("leaf")[0])[1:].tolist()
    assert visitor.answer().startswith("Yes: ")
    assert "condensing raised it to 0.64" in visitor.drawings()["condensing"]
    assert "0 of the leaves get a theme" in visitor.set("shuffled", True).answer()

    setting = {"cf_threshold": 0.7, "branching_factor": 5, "n_clusters": 4}
    visitor.open("/cf-tree?colour=cluster&mll-bct.branching_factor=5")
    visitor.set("mll-bct.cf_threshold", 0.7).set("mll-bct.n_clusters", 4)
    (leaves, _), (clusters, _) = stage_1("leaf", **setting), stage_1("cluster", **setting)
    assert visitor.named_traces("row-map")["rows"]["customdata"] == leaves.tolist()
    assert visitor.named_traces("row-map")["numbers"]["text"] == list("1234")

    table = pd.read_csv(visitor.download("Each row's leaf and cluster"))
    assert table["leaf"].tolist() == leaves.tolist()
    assert table["cluster"].tolist() == clusters.tolist()
    assert table.loc[table["part"] == "held out", "row"].tolist() == TEST.tolist()
    assert "It holds" in visitor.set("mll-bct.cf_threshold", 0.9).drawings()["condensing"]


def test_one_switch_gives_the_papers_binary_tree_diameter_and_outliers(visitor):
    leaves, birch = stage_1("leaf", **METHODS["mll-bct"].paper)
    visitor.open("/cf-tree").fill("Closest to the paper", True)
    assert [size for size in leaf_sizes(visitor) if size] == np.unique(leaves, return_counts=True)[
        1
    ].tolist()
    assert f"Set aside as outliers: {birch.outliers[:, 0].sum():.0f} training" in visitor.text()
    aside = visitor.set("view", "phases").named_traces("four-phases")["set aside"]
    assert len(aside["x"]) == len(birch.outliers) > 0
    visitor.set("view", "growth").set("inserted", len(TRAIN)).unfold("details")
    assert n_entries(visitor) == birch.rounds[0][1]
    assert "diameter" in visitor.text("latex")


def test_a_chosen_leaf_shows_its_cf_rows_and_label_mix(visitor):
    leaves, birch = stage_1("leaf")
    visitor.open("/cf-tree").pick("icicle", 3)
    assert re.fullmatch(rf"Leaf 3: \w+ \+ \w+, {(leaves == 3).sum()} rows.", visitor.answer())
    visitor.unfold("details")
    assert "Leaf 3's CF" in visitor.text()
    n = birch.tree.nodes[birch.tree.leaves()[2]].cfs[:, 0].sum()
    assert f"N &= {n:.0f}" in visitor.text("latex")
    mix = visitor.named_traces("leaf-labels")["in this leaf"]
    shares = dict(zip(PHOTOS.label_names, PHOTOS.Y[leaves == 3].mean(axis=0), strict=True))
    assert dict(zip(mix["hovertext"], mix["x"], strict=True)) == pytest.approx(shares)
    listed = pd.read_csv(visitor.download("Leaf 3's rows"))["row"]
    assert listed.tolist() == np.flatnonzero(leaves == 3).tolist()


def test_a_chosen_leaf_keeps_its_rows_or_is_let_go(visitor):
    visitor.open("/cf-tree?leaf=3&view=map").set("mll-bct.n_clusters", 4)
    assert visitor.query["leaf"] == "3"
    assert "leaf" not in visitor.set("mll-bct.cf_threshold", 0.7).query


def test_a_large_leafs_table_has_all_its_rows(visitor):
    visitor.open("/cf-tree?data=digits&mll-bct.cf_threshold=0.9&leaf=1")
    assert len(visitor.rows("leaf-rows")) - 1 == leaf_sizes(visitor)[0] > 500


def test_a_leaf_of_text_shows_its_rows_words(visitor):
    [(column, texts)] = load_named("tickets").sample(100).texts.items()
    head, first, *_ = visitor.open("/cf-tree?data=tickets&sample=100&leaf=1").rows("leaf-rows")
    assert first[head.index(column)] == texts[int(first[0])]


def test_the_tree_grows_row_by_row_and_the_other_views_agree(visitor):
    (leaves, birch), (clusters, _) = stage_1("leaf"), stage_1("cluster")
    visitor.open("/cf-tree?view=growth")
    assert "The tree gains a new root." in visitor.click("Next split").text()
    assert n_entries(visitor) == 9
    assert n_entries(visitor.click("Back")) == 8
    assert n_entries(visitor.set("inserted", len(TRAIN))) == birch.rounds[0][1]

    visitor.set("view", "phases")
    marks = [len(visitor.set("phase", n).traces("four-phases")[0]["x"]) for n in (1, 2, 3, 4)]
    first, last = birch.rounds[0][1], birch.rounds[-1][1]
    assert marks == [first, last, last, PHOTOS.n_rows]

    assert f"reaches leaf {leaves[TEST[0]]}:" in visitor.set("view", "path").answer()
    assert f"Its nearest cluster is {clusters[TEST[0]]}." in visitor.text()

    found, by_chance = visitor.set("view", "chance").traces("leaves-against-chance")
    assert all(np.greater(found["x"], by_chance["x"]))
    assert visitor.answer() == "The groups beat chance in 4 of 4 tests."
