"""The Why and Suspect labels views of the Predict page."""

import os

import numpy as np
import pandas as pd
import pytest

from mlcore import load_dataset, suspect_labels, train_model
from mlcore.data.sources.uploads import UploadStore
from tests.models.test_suspects import table
from tests.pages.driver import plain

LABELS = ["a", "b", "c"]


@pytest.fixture
def own(visitor, tmp_path):
    """The path of an upload, and its part of an address."""
    table().drop(columns=["site", "day"]).round(3).to_csv(path := tmp_path / "own.csv", index=False)
    visitor.open("/data").upload(path).click("Use these labels")
    return path, f"/predict?data={visitor.query['data']}"


def test_why_explains_any_held_out_or_new_row(visitor, own):
    path, link = own
    visitor.open(f"{link}&view=worst&method=br").run_if_asked().click("Why?")
    row, label = int(visitor.query["row"]), int(visitor.query["label"])
    assert visitor.answer().startswith(f"Row {row} ") and LABELS[label] in visitor.answer()
    assert "Your table disagrees" in visitor.text() and "Exact." in visitor.text()
    assert f"{'xyz'[label]} =" in plain(visitor.drawings()["reasons"])
    assert "Approximate:" in visitor.set("method", "ml-knn").run_if_asked().text()

    visitor.set("method", "br").set("rows", "new").upload(path).run_if_asked()
    shown = pd.read_csv(visitor.set("row", 7).set("label", 1).download("Reasons (CSV)"))
    model = train_model(load_dataset(path, LABELS), "br")
    expected = model.explain(pd.read_csv(path).iloc[[7]], "b")
    np.testing.assert_allclose(shown["contribution"], expected["contribution"])


def test_suspects_are_decided_undone_kept_and_downloaded(visitor, own):
    path, link = own
    data = load_dataset(path, LABELS)
    first, second, third = suspect_labels(data).head(3).itertuples()
    visitor.open(f"{link}&view=why").click("Which labels are wrong?").run_if_asked()
    assert visitor.answer().startswith(f"Row {first.row} ") and "flatters" in visitor.text()
    assert visitor.labelled("Corrected table").disabled
    visitor.click("Accept").click("Reject").click("Accept")
    visitor.press(f"undo-{third.row}-{LABELS.index(third.label)}")

    visitor.open(f"{link}&view=suspects").run_if_asked()
    assert visitor.answer().startswith(f"Row {third.row} ")
    assert "Rejected." in visitor.set("suspect", 2).text(within="suspect")
    assert visitor.answer().startswith(f"Row {second.row} ")
    expected = pd.read_csv(path)
    expected.loc[first.row, first.label] ^= 1
    pd.testing.assert_frame_equal(pd.read_csv(visitor.download("Corrected table")), expected)
    changes = pd.read_csv(visitor.download("List of changes"))
    assert changes[["row", "label"]].to_numpy().tolist() == [[first.row, first.label]]
    for change in ("add", "remove"):
        assert visitor.set("change", change).text(within="suspect").lower().startswith(change)
    assert visitor.unfold("details").elements("dataframe")


def test_a_samples_decision_is_about_the_whole_tables_row_and_damage_is_told(visitor, own):
    visitor.open(f"{own[1]}&view=suspects&sample=100").run_if_asked().click("Accept")
    assert pd.read_csv(visitor.download("List of changes"))["row"][0] in (5, 50, 95)
    kept = max(UploadStore().root.glob("*/decisions-*.zip"), key=os.path.getmtime)
    kept.write_bytes(kept.read_bytes()[:-30])
    assert "damaged" in visitor.open(visitor.link).text("error")
    assert visitor.click("Start again").labelled("Accept")
