"""Charts as controls, and what runs on a timer."""

from playwright.sync_api import expect


def test_a_click_on_a_curve_or_a_cell_moves_the_sliders(visitor):
    visitor.open(
        "/tune?data=photos&splits=2&sample=100&range-labelset_size=2,4&range-n_models=6,12"
    )
    visitor.run_if_asked().pick("sweep", "0,2")
    expect(visitor.slider("Labelset size")).to_have_value("4")

    cell = visitor.view("Heatmap").run_if_asked().drawing("heatmap").locator("[data-pick='0']")
    cell.click(position={"x": 4, "y": 4})
    expect(visitor.slider("Labelset size")).to_have_value("2")
    expect(visitor.slider("Models")).to_have_value("6")


def test_a_click_opens_a_leaf(visitor):
    expect(visitor.open("/cf-tree").pick("leaves", 3).answer()).to_contain_text("Leaf 3 (")


def test_k_means_plays_to_its_end(visitor):
    visitor.open("/label-clusters?view=steps").slider("Move").press("End")
    narration = visitor.page.locator(".st-key-answer")
    visitor.settle().slide("Move", -2)
    expect(narration).not_to_contain_text("Done.")
    visitor.click("Play", wait=False)
    expect(narration).to_contain_text("Done.")
