"""/cf-tree draws stage 1 of an MLL-BCT that is fitted outside the app."""

import numpy as np
import pandas as pd
import pytest
from playwright.sync_api import expect

from mlcore import MLLBCT
from mlcore.data.sources.library import load_named
from mlcore.evaluation.splits import Protocol

PHOTOS = load_named("photos")
TRAIN, TEST = Protocol("folds", 5).splits(PHOTOS, 0)[0]


def stage_1(feature, **setting):
    """Every row's leaf or cluster from 1, and the four phases."""
    model = MLLBCT(n_trees=1, cluster_feature=feature, random_state=0, **setting)
    grouper = model.fit(PHOTOS.X[TRAIN], PHOTOS.Y[TRAIN, :1]).row_grouper_
    return grouper.predict(model.scaler_.transform(PHOTOS.X)) + 1, grouper.birch_


def traces(visitor, key):
    return {trace["name"]: trace for trace in visitor.traces(key)}


def test_the_tree_the_map_and_the_download_follow_the_sliders(visitor):
    visitor.open("/cf-tree")
    assert traces(visitor, "row-map")["rows"]["customdata"] == stage_1("leaf")[0].tolist()

    visitor.slide("CF-Tree threshold", 4).slide("Branching factor", -3).slide("Row clusters", -4)
    setting = {"cf_threshold": 0.7, "branching_factor": 5, "n_clusters": 4}
    (leaves, birch), (clusters, _) = stage_1("leaf", **setting), stage_1("cluster", **setting)
    tree = traces(visitor, "cf-tree")
    assert len(tree["leaves"]["x"]) == len(birch.tree.leaves())
    assert len(tree["entries"]["x"]) == len(birch.tree.entries())
    visitor.click("By final cluster")
    assert traces(visitor, "row-map")["numbers"]["text"] == ["1", "2", "3", "4"]

    table = pd.read_csv(visitor.download("Each row's leaf and cluster"))
    assert table["leaf"].tolist() == leaves.tolist()
    assert table["cluster"].tolist() == clusters.tolist()
    assert table.loc[table["part"] == "held out", "row"].tolist() == TEST.tolist()


def test_a_click_on_a_leaf_opens_its_cf_rows_and_label_mix(visitor):
    leaves, birch = stage_1("leaf")
    boxes = list(traces(visitor.open("/cf-tree"), "cf-tree")).index("leaves")
    visitor.click_point("cf-tree", boxes, 2)
    expect(visitor.main).to_contain_text("Leaf 3's CF")
    n = birch.tree.nodes[birch.tree.leaves()[2]].cfs[:, 0].sum()
    expect(visitor.main.locator("annotation").first).to_contain_text(f"N &= {n:.0f}")
    mix = traces(visitor, "leaf-labels")["in this leaf"]
    shares = dict(zip(PHOTOS.label_names, PHOTOS.Y[leaves == 3].mean(axis=0), strict=True))
    assert dict(zip(mix["hovertext"], mix["x"], strict=True)) == pytest.approx(shares)
    listed = [int(cells[0]) for cells in visitor.rows("leaf-rows")[1:4]]
    assert listed == np.flatnonzero(leaves == 3)[:3].tolist()


def test_the_tree_grows_row_by_row_and_the_other_views_agree(visitor):
    (leaves, birch), (clusters, _) = stage_1("leaf"), stage_1("cluster")
    visitor.open("/cf-tree?view=growth")
    visitor.page.get_by_role("button", name="Split").click()
    expect(visitor.main).to_contain_text("The tree gains a new root.")
    tree = traces(visitor.settle(), "growing-tree")
    assert (len(tree["leaves"]["x"]), len(tree["entries"]["x"])) == (2, 9)
    assert len(traces(visitor.click("Back"), "growing-tree")["leaves"]["x"]) == 1
    visitor.slider("Rows inserted").press("End")
    assert len(traces(visitor.settle(), "growing-tree")["entries"]["x"]) == birch.rounds[0][1]

    panels = visitor.click("Four phases").traces("four-phases")[:4]
    first, last = birch.rounds[0][1], birch.rounds[-1][1]
    assert [len(panel["x"]) for panel in panels] == [first, last, last, PHOTOS.n_rows]

    visitor.click("One row's path")
    expect(visitor.main).to_contain_text(f"It is in leaf {leaves[TEST[0]]}.")
    expect(visitor.main).to_contain_text(f"The nearest is cluster {clusters[TEST[0]]}.")

    found, by_chance = visitor.click("Against chance").traces("leaves-against-chance")
    assert all(np.greater(found["x"], by_chance["x"]))
    expect(visitor.main).to_contain_text(
        f"That holds here: two training rows of one leaf share {found['x'][0]:.2f}"
    )
