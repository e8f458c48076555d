"""Every page calls a row by its place in the user's table, also where some rows are left out."""

import pandas as pd
import pytest

from tests.real_data import ROOT

TICKETS = pd.read_csv(ROOT / "sample_data" / "tickets.csv").head(120)
TAGGED = [row for row in TICKETS.index if row % 3]


@pytest.fixture
def owner(visitor, tmp_path):
    TICKETS.assign(tags=TICKETS["tags"][TAGGED]).to_csv(tmp_path / "desk.csv", index=False)
    visitor.open("/data?splits=2&mll-bct.n_trees=10").upload(tmp_path / "desk.csv")
    return visitor.click("Use these labels").click("They are not tagged yet")


def has_the_files_ids(table):
    return len(table) and list(table["id"]) == list(TICKETS["id"][table["row"]])


def test_inside_the_methods(owner):
    leaves = pd.read_csv(owner.follow("CF-Tree").download("Each row's leaf"))
    assert list(leaves["row"]) == TAGGED

    for title, view in {"Boosted features": "tree", "Label clusters": "ballot"}.items():
        owner.follow(title).set("view", view).set("row", 50)
        assert "row 50" in owner.answer().lower()
        assert f"Row 50 reads: “{TICKETS['text'][50]}”" in owner.text()
        # A step passes over the untagged row 51, in either direction.
        assert owner.set("row", 51).control("row").value == 52
        assert owner.set("row", 51).control("row").value == 50


def test_of_the_model(owner, quick_race):
    owner.follow("Model").click("Find the best model").set("view", "errors")
    assert has_the_files_ids(pd.read_csv(owner.download("These rows' predictions")))
    assert has_the_files_ids(owner.pick("label-errors", 0).elements("dataframe")[0].value)

    assert owner.set("view", "why").set("row", 50).answer().startswith("Row 50 ")
    assert TICKETS["text"][50] in owner.text()
