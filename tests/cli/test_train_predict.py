import io

import numpy as np
import pandas as pd
import pytest

from mlcore import LCRakel, load_dataset, load_model
from mlcore.cli import main
from tests.models.walks import LABELS, walks, written

TRAIN = ["train", "walks.csv", "--labels", "-6", "--method", "lc-rakel"]


@pytest.fixture(autouse=True)
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    written(walks(), "walks.csv")
    written(walks(5, seed=1).drop(columns=LABELS).assign(ground="ice"), "new.csv")
    written(walks(5).drop(columns="km"), "short.csv")
    assert main([*TRAIN, "--set", "k=2", "--set", "t=0.7", "--seed", "3", "--out", "m.mlcore"]) == 0


def test_a_saved_model_predicts_as_the_estimator_does(capsys):
    assert main(["predict", "m.mlcore", "walks.csv"]) == 0
    table = pd.read_csv(io.StringIO(capsys.readouterr().out))
    data = load_dataset("walks.csv", -6)
    estimator = LCRakel(labelset_size=2, threshold=0.7, random_state=3).fit(data.X, data.Y)
    np.testing.assert_allclose(table.filter(like="score:"), estimator.predict_proba(data.X))
    np.testing.assert_array_equal(table.filter(like="predicted:"), estimator.predict(data.X))


def test_notes_go_to_standard_error_and_the_table_to_its_file(capsys):
    assert main(["predict", "m.mlcore", "new.csv", "--out", "out.csv"]) == 0
    output = capsys.readouterr()
    assert ("“ice”" in output.err, output.out) == (True, "")
    assert pd.read_csv("out.csv", dtype=str)["id"].tolist() == [f"0010{row}" for row in range(5)]


def test_a_long_file_comes_back_line_for_line_in_its_own_dialect(tmp_path, monkeypatch):
    monkeypatch.setattr("mlcore.data.formats.reading._CHUNK_ROWS", 7)
    new = walks(30, seed=1).drop(columns=LABELS)
    new["id"] = ["-5", "+4412", "1.10", "12E3", *new["id"][4:]]
    new.to_csv("long.csv", sep=";", decimal=",", index=False)
    assert main(["predict", "m.mlcore", "long.csv", "--top", "2", "--out", "out.csv"]) == 0
    given, back = ((tmp_path / name).read_text().splitlines() for name in ("long.csv", "out.csv"))
    assert all(line.startswith(f"{own};") for own, line in zip(given, back, strict=True))
    table = pd.read_csv("out.csv", sep=";", decimal=",")
    assert table["row"].tolist() == list(range(30))
    assert (table.filter(like="predicted:").sum(axis=1) == 2).all()
    whole = load_model("m.mlcore").predict("long.csv")
    np.testing.assert_allclose(table.filter(like="score:"), whole.filter(like="score:"))


def test_a_named_set_trains_under_a_learned_rule():
    rule = ["--threshold-rule", "cardinality"]
    assert main(["train", "photos", "--method", "llsf", *rule, "--out", "photos.mlcore"]) == 0
    about = load_model("photos.mlcore").about
    assert (about["method"], about["threshold_rule"], about["rows"]) == ("llsf", rule[1], 400)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ([*TRAIN, "--out", "absent/m.mlcore"], "no folder absent"),
        ([*TRAIN, "--out", "."], "is a folder"),
        ([*TRAIN, "--out", "./walks.csv"], "would overwrite"),
        ([*TRAIN, "--set", "k=7", "--out", "m.mlcore"], "from 1 to 6"),
        (["predict", "absent.mlcore", "new.csv"], "no model file"),
        (["predict", "new.csv", "m.mlcore"], "new.csv is not a saved model"),
        (["predict", "m.mlcore", "absent.csv"], "no file at absent.csv"),
        (["predict", "m.mlcore", "short.csv", "--out", "new.csv"], "“km”"),
        (["predict", "m.mlcore", "new.csv", "--out", "new.csv"], "would overwrite"),
        (["predict", "m.mlcore", "new.csv", "--out", "m.mlcore"], "would overwrite"),
    ],
)
def test_bad_input_gets_a_message_and_changes_no_file(arguments, message, capsys, tmp_path):
    def contents():
        return {path: path.read_bytes() for path in tmp_path.glob("*.*")}

    before = contents()
    assert main(arguments) == 2
    assert message in capsys.readouterr().err
    assert contents() == before
