"""From a partly tagged sheet to a finished one, in Python and on the command line."""

import huggingface_hub
import numpy as np
import openpyxl
import pandas as pd
import pytest

from mlcore import load_dataset, load_model, tag_rest
from mlcore.api.tagging import Tagging
from mlcore.cli import main
from mlcore.tagging.sheet import Edits, Sheet
from sample_data.make_feedback import THEMES, feedback

TABLE = feedback(500, np.random.RandomState(1))
TRUTH = TABLE["themes"].str.get_dummies("; ")
IS_TAGGED = np.arange(len(TABLE)) % 10 < 3


def partly(table, is_tagged=IS_TAGGED):
    return table.assign(themes=table["themes"].where(is_tagged, ""))


def loaded(table):
    return load_dataset(table, "themes", label_values={"": "unknown"})


def true_answers(table, rows):
    return {row: table["themes"].iloc[row].split("; ") for row in rows}


def of_kind(frame, kind):
    return frame[[f"{kind}:{name}" for name in TRUTH]].to_numpy()


@pytest.fixture(scope="module")
def tagging(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("MLCORE_HOME", str(tmp_path_factory.mktemp("home")))
        return tag_rest(loaded(partly(TABLE)), precision=0.8, seconds=600)


@pytest.fixture
def unplugged(monkeypatch):
    def refuse(*arguments, **options):
        raise ConnectionError

    monkeypatch.setattr(huggingface_hub, "try_to_load_from_cache", lambda *arguments: None)
    monkeypatch.setattr(huggingface_hub, "file_exists", refuse)


def test_every_row_comes_back_with_hand_tags_kept_and_the_promise_held(tagging):
    frame, truth = tagging.frame(), TRUTH.to_numpy()
    pd.testing.assert_frame_equal(frame[list(TABLE)], partly(TABLE))
    assert (frame["source"] == "hand").tolist() == IS_TAGGED.tolist()
    predicted, sure = of_kind(frame, "predicted"), of_kind(frame, "sure")
    assert (predicted[IS_TAGGED] == truth[IS_TAGGED]).all()
    assert (predicted == frame["tags"].str.get_dummies("; ").to_numpy()).all()
    is_sure = (frame["source"] == "sure").to_numpy()
    assert is_sure.sum() > 100 and (predicted[is_sure] == sure[is_sure]).all()
    assert (sure <= predicted).all() and truth[~IS_TAGGED][sure[~IS_TAGGED] == 1].mean() >= 0.8


def test_a_precision_out_of_reach_says_what_can_be_promised(tagging):
    lax = Tagging(tagging.suggestions, Edits(), 0.2).frame()
    assert lax["tags"].equals(tagging.frame()["tags"])
    strict = Tagging(tagging.suggestions, Edits(), 0.999)
    assert "sure" not in set(strict.frame()["source"])
    assert "No tag can be promised" in strict.headline and " can." in strict.headline
    curve = tagging.learning_curve()
    assert curve["score"].is_monotonic_increasing and curve["rows"].iloc[-1] == 600
    assert curve["precision"].iloc[-1] > tagging.trade()["precision"].max()


def test_counts_hold_the_truth_overall_and_by_a_column(tagging):
    for counts, true in (
        (tagging.counts().set_index("label"), TRUTH.sum()),
        (
            tagging.counts("hotel").set_index(["hotel", "label"]),
            TRUTH.groupby(TABLE["hotel"]).sum(),
        ),
    ):
        true = (true.stack() if true.ndim == 2 else true)[counts.index].to_numpy()
        assert ((counts["low"] <= true) & (true <= counts["high"])).mean() >= 0.85
        assert (counts["high"] - counts["low"]).max() < 50
    with pytest.raises(ValueError, match="no column “town”"):
        tagging.counts("town")


def test_rows_picked_by_doubt_teach_but_stay_out_of_the_promise_and_the_counts(tagging):
    rows = tagging.next_rows(25, "doubt").index
    assert not IS_TAGGED[rows].any()
    # Even absurd answers leave the estimate alone.
    absurd = Edits({row: ["noise"] for row in rows})
    answered = Tagging(tagging.suggestions, absurd, 0.8)
    assert tagging.suggestions.sample(absurd).tolist() == np.flatnonzero(IS_TAGGED).tolist()
    assert answered.counts()["count"].tolist() == tagging.counts()["count"].tolist()
    learned = tagging.with_answers(true_answers(TABLE, rows), seconds=600)
    assert learned.model.about["rows"] == IS_TAGGED.sum() + 25
    assert set(learned.frame()["source"][rows]) == {"hand"}
    with pytest.raises(ValueError, match="Row 0 is tagged in the file"):
        tagging.with_answers({0: []})
    with pytest.raises(ValueError, match="no label 'view'"):
        tagging.with_answers({rows[0]: ["view"]})


def test_the_top_of_a_sorted_sheet_needs_a_random_batch_and_no_network(unplugged):
    table = TABLE.sort_values("hotel", ignore_index=True)
    first = tag_rest(loaded(partly(table, table.index < 120)), precision=0.5, seconds=600)
    assert any("could not be downloaded" in note for note in first.notes)
    assert set(first.frame()["source"]) == {"hand", "check"} and first.trade().empty
    with pytest.raises(ValueError, match=r"differ from the others in “hotel”.*25 random rows"):
        first.counts()
    by_doubt = Edits(true_answers(table, first.next_rows(25, "doubt").index))
    assert Tagging(first.suggestions, by_doubt, 0.5).needs_random_rows
    later = first.with_answers(true_answers(table, first.next_rows(25).index), seconds=600)
    counts = later.counts().set_index("label").assign(true=TRUTH.sum())
    assert counts["true"].between(counts["low"], counts["high"]).mean() >= 0.85
    assert "sure" in set(later.frame()["source"])
    # The same rows may as well be tagged in the file.
    asked = first.next_rows(25).index
    in_file = Sheet(loaded(partly(table, (table.index < 120) | table.index.isin(asked))))
    assert in_file.telling_column == "hotel"
    assert set(in_file.random_sample(Edits())) == set(asked)


def test_sentences_win_here_and_their_saved_model_needs_no_network(tagging, tmp_path, unplugged):
    assert tagging.model.about["setting"]["text"] == "both"
    tagging.model.save(tmp_path / "model.mlcore")
    row = {"hotel": "City", "comment": "Deafening, and very loud."}
    found = load_model(tmp_path / "model.mlcore").predict(row)
    assert found["predicted labels"].tolist() == ["noise"]
    pd.testing.assert_frame_equal(found, tagging.model.predict(row))


def test_too_few_tagged_rows_are_asked_for():
    with pytest.raises(ValueError, match="Tag at least 10"):
        tag_rest(loaded(partly(TABLE, TABLE.index < 5)))


def test_a_row_with_some_known_labels_keeps_them():
    random = np.random.RandomState(0)
    km = random.rand(120)
    table = pd.DataFrame({"km": km, "long": km > 0.5, "flat": km < 0.3}).astype(float)
    table.loc[60:, "flat"] = table.loc[80:, "long"] = np.nan
    table.loc[70, "long"] = 1 - table.loc[70, "long"]
    data = load_dataset(table, ["long", "flat"], label_values={"": "unknown"})
    frame = tag_rest(data, seconds=3).frame()
    assert frame["predicted:long"][:80].tolist() == table["long"][:80].tolist()
    assert (frame["predicted:flat"] == (km < 0.3)).mean() > 0.9
    assert (frame["source"] == "hand").sum() == 60


def test_the_command_gives_the_workbook_back_with_its_tags_and_counts(tmp_path, capsys):
    path, out = tmp_path / "survey.xlsx", tmp_path / "tagged.xlsx"
    table = partly(TABLE)[:200].assign(source="web")
    with pd.ExcelWriter(path) as workbook:
        table.to_excel(workbook, sheet_name="Answers", index=False)
    command = ["tag", str(path), "--labels", "themes", "--out", str(out)]
    assert main([*command, "--label-value", "=no"]) == 2
    assert "Every row of survey has its tags" in capsys.readouterr().err
    assert main([*command, "--describe", "wifi", "Internet"]) == 0
    assert openpyxl.load_workbook(out).sheetnames == ["Answers", "Counts"]
    back = pd.read_excel(out, sheet_name=None, keep_default_na=False)
    rows, is_tagged = back["Answers"], IS_TAGGED[:200]
    pd.testing.assert_frame_equal(rows[list(table)][is_tagged], table[is_tagged])
    assert (rows["themes"][~is_tagged] != "").mean() > 0.9
    assert (
        main(["tag", str(out), "--sheet", "Answers", "--labels", "themes", "--out", str(path)]) == 2
    )
    assert "a model's tags" in capsys.readouterr().err
    assert set(back["Counts"]["label"]) <= set(THEMES)


def test_doubts_of_the_races_score_are_left_out_however_they_are_worded(monkeypatch):
    monkeypatch.setattr("mlcore.models.best.race.leak_notes", lambda *arguments: ["Beware."])
    walks = pd.DataFrame({"km": [1, 2, 8, 9] * 30, "tags": ["easy", "easy", "long", "long"] * 30})
    walks.loc[walks.index % 3 == 0, "tags"] = ""
    tagging = tag_rest(load_dataset(walks, "tags", label_values={"": "unknown"}), seconds=3)
    doubts = [note for note in tagging.model.notes if note == "Beware." or "interval" in note]
    assert len(doubts) == 2
    assert set(tagging.notes).isdisjoint(doubts)
