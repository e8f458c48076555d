import gzip

import numpy as np
import pandas as pd
import pytest
from pandas.testing import assert_frame_equal

from mlcore import LLSF, DatasetError, load_dataset, train_model
from mlcore.data.loading import load_rows
from mlcore.data.writing import spreadsheet_csv
from mlcore.ui.predict.new_rows import example_rows
from tests.models.walks import FEATURES, LABELS, walks, written

NEW = walks(15, seed=1)


def scores(table):
    return table.filter(like="score:").to_numpy()


def test_the_table_holds_the_estimators_own_answers(model, data, training_file):
    table, estimator = model.predict(training_file), LLSF().fit(data.X, data.Y)
    own = [*walks().columns, "row", "predicted labels", "true labels", "predicted:steep"]
    assert list(table)[: len(own)] == own
    np.testing.assert_allclose(scores(table), estimator.decision_function(data.X))
    for column, Y in (("predicted labels", estimator.predict(data.X)), ("true labels", data.Y)):
        assert table[column].tolist() == ["; ".join(np.array(LABELS)[row == 1]) for row in Y]
    np.testing.assert_array_equal(table.filter(like="predicted:"), estimator.predict(data.X))


def as_arff(frame, path):
    kinds = {"id": "string", "ground": "{sand,rock,forest}", "dogs": "{yes,no}"}
    header = "".join(f"@attribute {name} {kinds.get(name, 'numeric')}\n" for name in frame)
    rows = frame.to_csv(index=False, header=False, na_rep="?")
    path.write_text(f"@relation new\n{header}@data\n{rows}")


FORMS = {
    "new.xlsx": lambda frame, path: frame.to_excel(path, index=False),
    "new.tsv": lambda frame, path: frame.to_csv(path, sep="\t", index=False),
    "new.arff": as_arff,
    "commas.csv": lambda frame, path: frame.to_csv(path, sep=";", decimal=",", index=False),
    "new.csv.gz": lambda frame, path: path.write_bytes(gzip.compress(spreadsheet_csv(frame))),
    "new.zip": lambda frame, path: frame.to_csv(
        path, index=False, compression={"method": "zip", "archive_name": "new.csv"}
    ),
    "backwards.csv": lambda frame, path: written(frame.iloc[:, ::-1], path),
    "capitals.csv": lambda frame, path: written(frame.rename(columns=str.upper), path),
}


@pytest.mark.parametrize("name", FORMS)
def test_every_format_and_column_order_gives_the_same_table(name, model, new_file, tmp_path):
    FORMS[name](NEW.drop(columns=LABELS), tmp_path / name)
    table = model.predict(tmp_path / name)
    assert_frame_equal(table.loc[:, "row":], model.predict(new_file).loc[:, "row":])
    assert table["id"].tolist() == NEW["id"].tolist()


def test_a_row_scores_the_same_alone_as_among_others(model, new_file, tmp_path):
    together = model.predict(new_file)
    for row in range(6):
        alone = model.predict(written(NEW.iloc[[row]], tmp_path / "one.csv"))
        np.testing.assert_allclose(scores(alone), scores(together)[[row]])
        assert alone["id"].tolist() == [NEW["id"][row]]


def test_dicts_are_rows_and_come_back_with_their_answers(model, new_file):
    rows, expected = NEW.drop(columns=LABELS).to_dict("records"), model.predict(new_file)
    table = model.predict(rows)
    assert list(table) == list(expected) and table["id"].tolist() == NEW["id"].tolist()
    np.testing.assert_allclose(scores(table), scores(expected))
    np.testing.assert_allclose(scores(model.predict(rows[4])), scores(expected)[[4]])
    assert_frame_equal(model.explain(rows[0], "steep"), model.explain(NEW[:1], "steep"))
    with pytest.raises(DatasetError, match="“climb”"):
        model.predict({"km": 3})
    with pytest.raises(DatasetError, match="far"):
        model.predict(rows[0] | {"km": "far"})


def test_a_threshold_and_a_top_replace_the_models_own_rule(data):
    model = train_model(data, "br")
    chances = scores(model.predict(NEW))

    def said(**rule):
        return model.predict(NEW, **rule).filter(like="predicted:").to_numpy()

    best_two = chances >= np.sort(chances)[:, [-2]]
    np.testing.assert_array_equal(said(threshold=0.7), chances >= 0.7)
    np.testing.assert_array_equal(said(top=2), best_two)
    np.testing.assert_array_equal(said(top=2, threshold=0.7), best_two & (chances >= 0.7))
    assert said(top=99).all()
    for wrong in ({"threshold": 70}, {"top": 0}):
        with pytest.raises(ValueError, match=f"{next(iter(wrong))} is"):
            said(**wrong)


def test_labels_change_no_score_and_unknown_ones_lose_no_row(model, new_file, tmp_path):
    frame = NEW.astype(dict.fromkeys(model.labels, "Int64"))
    frame.loc[2, list(model.labels)] = None
    table = model.predict(written(frame, tmp_path / "some.csv"))
    np.testing.assert_array_equal(scores(table), scores(model.predict(new_file)))
    assert np.flatnonzero(table["true labels"] == "?").tolist() == [2]


def test_an_unseen_category_is_named_and_its_row_is_kept(model, tmp_path):
    frame = NEW.assign(ground=["ice", *NEW["ground"][1:]])
    table = model.predict(written(frame, tmp_path / "ice.csv"))
    assert len(table) == 15
    assert any("“ground”" in note and "“ice”" in note for note in table.attrs["notes"])


def test_a_missing_column_is_named_beside_the_one_found_instead(model, tmp_path):
    path = written(NEW.rename(columns={"climb": "ascent"}), tmp_path / "renamed.csv")
    with pytest.raises(DatasetError, match=r"“climb”.*“ascent”"):
        model.predict(path)


def test_an_identifier_named_like_an_answer_hides_neither(model, tmp_path):
    frame = NEW[FEATURES].assign(**{"predicted labels": [f"guess {row}" for row in range(15)]})
    table = model.predict(written(frame, tmp_path / "clash.csv"))
    assert table.columns.is_unique
    assert table["predicted labels (input)"][3] == "guess 3"


def test_a_formula_stays_text_in_the_file_and_as_typed_in_the_table(tmp_path):
    frame = walks().rename(columns={"steep": "=1+1"}).assign(id=lambda f: "=A" + f["id"])
    path = written(frame, tmp_path / "formulas.csv")
    table = train_model(load_dataset(path, -6), "llsf").predict(path, out=tmp_path / "out.csv")
    cells = pd.read_csv(tmp_path / "out.csv", header=None, dtype=str, na_filter=False).stack()
    assert not cells.str.startswith("=").any()
    assert table["id"][0] == "=A00000"
    assert table["predicted labels"].str.startswith("=1+1").any()


def test_the_example_file_reads_back_as_its_rows(tmp_path):
    frame = walks()
    frame.loc[57, "ground"] = frame.loc[55, "dogs"] = None
    data = load_dataset(written(frame, tmp_path / "gaps.csv"), LABELS)
    (tmp_path / "example.csv").write_bytes(spreadsheet_csv(example_rows(data)))
    rows = load_rows(tmp_path / "example.csv", data.schema, data.columns)
    np.testing.assert_array_equal(rows.X, data.X[-10:])
    assert np.isnan(rows.Y).all()


def test_a_given_test_file_stays_unseen(training_file, new_file, tmp_path):
    pair = load_dataset(training_file, LABELS, test=written(NEW, tmp_path / "test.csv"))
    tables = [
        train_model(data, "llsf", threshold_rule="per-label").predict(new_file)
        for data in (pair, load_dataset(training_file, LABELS))
    ]
    assert_frame_equal(*tables)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"method": "lft"}, "lift"),
        ({"method": "lift", "setting": {"ratio": 0.2}}, "cluster_ratio"),
        ({"method": "lift", "threshold_rule": "best"}, "per-label"),
        ({"method": "lift", "seed": -1}, "from 0 to"),
    ],
)
def test_a_wrong_argument_gets_the_choices(arguments, message, data):
    with pytest.raises(ValueError, match=message):
        train_model(data, **arguments)
