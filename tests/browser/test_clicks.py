"""Charts as controls, and what runs on a timer."""

import re

from playwright.sync_api import expect


def test_a_click_on_a_curve_or_a_cell_moves_the_sliders(visitor):
    visitor.open("/tune?splits=2&sample=100&range-labelset_size=2,4&range-n_models=6,12")
    visitor.run_if_asked().pick("sweep", "0,2")
    expect(visitor.slider("Labelset size")).to_have_value("4")

    cell = visitor.view("Heatmap").run_if_asked().drawing("heatmap").locator("[data-pick='0']")
    cell.click(position={"x": 4, "y": 4})
    expect(visitor.slider("Labelset size")).to_have_value("2")
    expect(visitor.slider("Models")).to_have_value("6")


def test_a_click_opens_a_leaf_a_tree_or_a_labels_curves(visitor):
    expect(visitor.open("/cf-tree").pick("icicle", 3).answer()).to_contain_text("Leaf 3: ")

    visitor.open("/boosted-features?view=draws&mll-bct.n_trees=20")
    used = visitor.traces("feature-draws")[0]
    visitor.click_point("feature-draws", 0, used["x"].index(7))
    expect(visitor.main).to_contain_text("its new feature 7 of 20.")

    visitor.open("/predict").run_if_asked().pick("label-errors", 3)
    expect(visitor.page).to_have_url(re.compile("view=curves&label=3"))


def test_k_means_plays_to_its_end(visitor):
    visitor.open("/label-clusters?view=steps").slider("Move").press("End")
    narration = visitor.page.locator(".st-key-answer")
    visitor.settle().slide("Move", -2)
    expect(narration).not_to_contain_text("Done.")
    visitor.click("Play", wait=False)
    expect(narration).to_contain_text("Done.")
