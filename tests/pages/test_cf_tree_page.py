"""/cf-tree draws stage 1 of an MLL-BCT that is fitted outside the app."""

import numpy as np
import pandas as pd
import pytest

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


def test_the_tree_the_map_and_the_download_follow_the_sliders(visitor):
    visitor.open("/cf-tree")
    assert visitor.named_traces("row-map")["rows"]["customdata"] == stage_1("leaf")[0].tolist()

    setting = {"cf_threshold": 0.7, "branching_factor": 5, "n_clusters": 4}
    for name, value in setting.items():
        visitor.set(f"mll-bct.{name}", value)
    (leaves, birch), (clusters, _) = stage_1("leaf", **setting), stage_1("cluster", **setting)
    tree = visitor.named_traces("cf-tree")
    assert len(tree["leaves"]["x"]) == len(birch.tree.leaves())
    assert len(tree["entries"]["x"]) == len(birch.tree.entries())
    visitor.set("colour", "cluster")
    assert visitor.named_traces("row-map")["numbers"]["text"] == list("1234")

    table = pd.read_csv(visitor.download("Each row's leaf and cluster"))
    assert table["leaf"].tolist() == leaves.tolist()
    assert table["cluster"].tolist() == clusters.tolist()
    assert table.loc[table["part"] == "held out", "row"].tolist() == TEST.tolist()


def test_a_chosen_leaf_shows_its_cf_rows_and_label_mix(visitor):
    leaves, birch = stage_1("leaf")
    visitor.open("/cf-tree").set("leaf", 3)
    assert "Leaf 3's CF" in visitor.text()
    n = birch.tree.nodes[birch.tree.leaves()[2]].cfs[:, 0].sum()
    assert f"N &= {n:.0f}" in visitor.text("latex")
    mix = visitor.named_traces("leaf-labels")["in this leaf"]
    shares = dict(zip(PHOTOS.label_names, PHOTOS.Y[leaves == 3].mean(axis=0), strict=True))
    assert dict(zip(mix["hovertext"], mix["x"], strict=True)) == pytest.approx(shares)
    listed = [int(cells[0]) for cells in visitor.rows("leaf-rows")[1:4]]
    assert listed == np.flatnonzero(leaves == 3)[:3].tolist()


def test_the_tree_grows_row_by_row_and_the_other_views_agree(visitor):
    (leaves, birch), (clusters, _) = stage_1("leaf"), stage_1("cluster")
    visitor.open("/cf-tree?view=growth")
    visitor.click(next(button.label for button in visitor.app.button if "Split" in button.label))
    assert "The tree gains a new root." in visitor.text()
    tree = visitor.named_traces("growing-tree")
    assert (len(tree["leaves"]["x"]), len(tree["entries"]["x"])) == (2, 9)
    assert len(visitor.click("Back").named_traces("growing-tree")["leaves"]["x"]) == 1
    visitor.set("inserted", len(TRAIN))
    assert len(visitor.named_traces("growing-tree")["entries"]["x"]) == birch.rounds[0][1]

    panels = visitor.set("view", "phases").traces("four-phases")[:4]
    first, last = birch.rounds[0][1], birch.rounds[-1][1]
    assert [len(panel["x"]) for panel in panels] == [first, last, last, PHOTOS.n_rows]

    visitor.set("view", "path")
    assert f"It is in leaf {leaves[TEST[0]]}." in visitor.text()
    assert f"The nearest is cluster {clusters[TEST[0]]}." in visitor.text()

    found, by_chance = visitor.set("view", "chance").traces("leaves-against-chance")
    assert all(np.greater(found["x"], by_chance["x"]))
    assert (
        f"That holds here: two training rows of one leaf share {found['x'][0]:.2f}"
        in visitor.text()
    )
