"""The Tag page. The browser's test has the keys, the restart and the workbook."""

import json
import os

import numpy as np
import pandas as pd
import pytest

from mlcore import load_dataset, suspect_labels
from mlcore.data.sources.decisions import Decisions
from mlcore.data.sources.uploads import UploadStore
from mlcore.features import sentences
from sample_data.make_feedback import feedback
from tests.models.test_suspects import table

LABELS = ["a", "b", "c"]


@pytest.fixture
def own(visitor, tmp_path):
    """The path of an upload, and its part of an address."""
    table().drop(columns=["site", "day"]).round(3).to_csv(path := tmp_path / "own.csv", index=False)
    visitor.open("/data").upload(path).click("Use these labels")
    return path, f"/tag?data={visitor.query['data']}"


def test_the_page_opens_on_a_partly_tagged_sample_with_one_button(visitor):
    assert visitor.open("/tag").answer().startswith("300 rows already tagged, and 1,200 to go")
    assert visitor.labelled("Tag the rest")


def test_suspects_are_decided_undone_kept_and_downloaded(visitor, own):
    path, link = own
    data = load_dataset(path, LABELS)
    first, second, third = suspect_labels(data).head(3).itertuples()
    visitor.open(f"{link}&view=download")
    assert visitor.labelled("Corrected table").disabled
    assert visitor.open(link).run_if_asked().answer().startswith(f"Row {first.row} ")
    for change in ("add", "remove"):
        assert visitor.set("change", change).text(within="suspect").lower().startswith(change)
    assert visitor.set("change", "any").set("suspect", 2).answer().startswith(f"Row {second.row} ")
    visitor.set("suspect", 1).click("Accept").click("Reject").click("Accept")
    visitor.unfold("answers").click("Undo this answer")

    visitor.open(link).run_if_asked()
    assert visitor.answer().startswith(f"Row {third.row} ")
    assert "1 change accepted, 1 rejected" in visitor.text()
    assert visitor.unfold("details").rows("row")[0] == list(pd.read_csv(path))

    assert "flatters" in visitor.set("view", "download").text()
    expected = pd.read_csv(path)
    expected.loc[first.row, first.label] ^= 1
    pd.testing.assert_frame_equal(pd.read_csv(visitor.download("Corrected table")), expected)
    changes = pd.read_csv(visitor.download("List of changes"))
    assert changes[["row", "label"]].to_numpy().tolist() == [[first.row, first.label]]
    counts = {row[0]: int(row[1]) for row in visitor.set("view", "counts").rows("counts")[1:]}
    assert counts == expected[LABELS].sum().to_dict()


def test_a_samples_decision_is_about_the_whole_tables_row_and_damage_is_told(visitor, own):
    visitor.open(f"{own[1]}&sample=100").run_if_asked().click("Accept")
    changes = pd.read_csv(visitor.set("view", "download").download("List of changes"))
    assert changes["row"][0] in (5, 50, 95)
    kept = max(UploadStore().root.rglob("decisions-*"), key=os.path.getmtime)
    kept.write_bytes(kept.read_bytes()[:-30])
    assert "damaged" in visitor.set("view", "check").text("error")
    assert visitor.click("Start again").labelled("Accept")


def test_a_sorted_sheet_asks_for_random_rows_and_then_counts_and_promises(visitor, tmp_path):
    whole = feedback(200, np.random.RandomState(1)).sort_values("hotel", ignore_index=True)
    path = tmp_path / "sorted.csv"
    whole.assign(themes=whole["themes"].where(whole.index < 50, "?")).to_csv(path, index=False)
    visitor.open("/data").upload(path).click("Use these labels")
    visitor.open(f"/tag?data={visitor.query['data']}&view=counts").click("Tag the rest")
    assert "differ from the others in “hotel”" in visitor.text(within="answer")

    def card():
        return json.loads(visitor.keyed(visitor.keys("batch-")[0]).proto.json)

    visitor.click("Tag random rows")
    rows = [row["position"] for row in card()["rows"]]
    owner, source = visitor.app.session_state["_owner"], visitor.query["data"]
    decisions = Decisions(owner, source, UploadStore().load(owner, source.removeprefix("upload-")))
    with decisions.changing() as decided:
        decided.answers = {row: whole["themes"][row].split("; ") for row in rows}
    assert "has learned 25 answers" in visitor.settle().text()
    assert not set(rows) & {row["position"] for row in card()["rows"]}
    visitor.unfold("answers").click("Undo this answer")
    assert "has learned 24 answers" in visitor.text()

    assert "95% interval" in visitor.set("view", "counts").set("by", "hotel").text()
    n_labels = whole["themes"][:50].str.get_dummies("; ").shape[1]
    assert len(visitor.rows("counts")) == 1 + 3 * n_labels
    assert "are sure" in visitor.set("view", "download").set("precision", 50).answer()
    assert "the score may rise" in visitor.unfold("curve").text()
    assert set(visitor.drawings()) == {"trade", "learning-curve"}
    back = pd.read_csv(visitor.download("Tagged table"))
    assert back["source"].value_counts()["hand"] == 74

    assert list(UploadStore().root.rglob("vectors-*"))
    visitor.open(f"/data?data={source}&view=columns").click("Yes, delete")
    assert not list(UploadStore().root.rglob("vectors-*")) and not sentences._vectors
