"""What ``train_model`` does unasked."""

import io
import re
import zipfile

import numpy as np
import pandas as pd
import pytest
from sklearn.feature_selection import VarianceThreshold
from sklearn.naive_bayes import GaussianNB
from sklearn.pipeline import make_pipeline

import mlcore
from mlcore.cli import main
from mlcore.engine.recipe import Recipe
from tests.real_data import ROOT


@pytest.fixture(scope="module")
def photos():
    return mlcore.load_dataset("photos")


@pytest.fixture(scope="module")
def tickets():
    """The first 150 tagged rows to learn from, and the others."""
    table = pd.read_csv(ROOT / "sample_data" / "tickets.csv")[["text", "tags"]].dropna()
    return mlcore.load_dataset(table[:150], "tags"), table[150:]


def test_few_texts_give_a_model_that_labels_every_row_with_probabilities(tickets):
    data, fresh = tickets
    table = mlcore.train_model(data, "br", {"learner": "logistic"}).predict(fresh[["text"]])
    assert (table["predicted labels"] != "").all()
    truth = fresh["tags"].str.replace(" *; *", ";", regex=True).str.get_dummies(";")
    truth = truth[data.label_names].to_numpy()
    assert mlcore.score(truth, table.filter(like="predicted:").to_numpy())["micro_f1"] > 0.6
    scores = table.filter(like="score:").to_numpy()
    for low, high in ((0.1, 0.5), (0.5, 1)):
        inside = (low < scores) & (scores <= high)
        assert truth[inside].mean() == pytest.approx(scores[inside].mean(), abs=0.1)


def test_the_command_chooses_the_rule_too(tmp_path):
    out = str(tmp_path / "m.mlcore")
    assert main(["train", "photos", "--rows", "60", "--method", "br", "--out", out]) == 0
    assert mlcore.load_model(out).about["threshold_rule"] == "auto"


@pytest.mark.parametrize(
    ("method", "more", "cutoff"),
    [
        ("br", {"thresholds": -0.3}, -0.3),
        ("br", {"thresholds": np.linspace(-1, 1, 12)}, np.linspace(-1, 1, 12)),
        ("br", {"threshold_rule": "fixed"}, 0),
        ("rakel", {"setting": {"threshold": 0.3}}, 0.3),
        ({"method": "rakel", "settings": {"threshold": 0.3}}, {}, 0.3),
        (mlcore.Rakel(threshold=0.3), {}, 0.3),
    ],
)
def test_a_threshold_of_your_own_is_kept_on_the_methods_own_scale(photos, method, more, cutoff):
    model = mlcore.train_model(photos.sample(80), method, **more)
    np.testing.assert_array_equal(model.pipeline.predict(photos), model.scores(photos.X) >= cutoff)


def test_a_threshold_within_a_wrapped_learner_is_not_the_models(photos):
    learner = make_pipeline(VarianceThreshold(threshold=1e-9), GaussianNB())
    model = mlcore.train_model(photos, mlcore.Rakel(n_models=4, estimator=learner))
    assert model.about["threshold_rule"] == "auto"


@pytest.mark.parametrize(
    "wrong", [{"thresholds": [0, 1]}, {"thresholds": "low"}, {"threshold_rule": "per-label"}]
)
def test_wrong_thresholds_are_named(photos, wrong):
    with pytest.raises(ValueError, match="thresholds"):
        mlcore.train_model(photos, "br", **{"thresholds": 0} | wrong)


@pytest.mark.parametrize("door", ["train", "race"])
def test_a_hierarchy_is_obeyed_unasked(door, tmp_path, monkeypatch):
    random = np.random.RandomState(0)
    X, kinds = random.rand(60, 2).round(2), random.choice(["a", "a/x", "a/x", "a/x/y", "b"], 60)
    head = "@relation r\n@attribute u numeric\n@attribute v numeric\n"
    head += "@attribute class hierarchical a,a/x,a/x/y,b\n@data\n"
    path = tmp_path / "tree.arff"
    path.write_text(head + "".join(f"{u},{v},{k}\n" for (u, v), k in zip(X, kinds, strict=True)))
    data, listed = mlcore.load_dataset(path), [[Recipe("ml-knn", name="ML-kNN")]]
    monkeypatch.setattr("mlcore.models.best.race.short_list", lambda data, metric: listed)
    model = mlcore.train_model(data, "ml-knn") if door == "train" else mlcore.best_model(data)
    table = model.predict(pd.DataFrame(random.rand(300, 2), columns=["u", "v"]))
    for kind in ("score", "predicted"):
        assert (table[f"{kind}:a/x"] <= table[f"{kind}:a"]).all()
        assert (table[f"{kind}:a/x/y"] <= table[f"{kind}:a/x"]).all()
    assert set(model.predict(table[["u", "v"]], top=1)["predicted labels"]) <= {"a", "b"}


def test_a_model_file_holds_no_contact_and_no_rare_word_and_its_check_rows_are_made_up():
    table = pd.read_csv(ROOT / "sample_data" / "tickets.csv")[["text", "tags"]].dropna()[:60]
    table["text"] += [f" Call 0171 555{row:04}, or ask for qz{row // 2}x." for row in range(60)]
    table["sender"] = [f"user{row % 6}@example.org" for row in range(60)]
    table["team"] = ["zebra", "zebra", *["north", "south"] * 29]
    roles = {"sender": "category", "team": "category"}
    model = mlcore.train_model(mlcore.load_dataset(table, "tags", columns=roles), "br")
    with zipfile.ZipFile(io.BytesIO(model.to_bytes())) as archive:
        held = archive.read("model.json").decode()
    assert "north" in held and "call" in held
    assert not re.findall(
        r"0171|5550\d{3}(?=\")|example|qz\d+x|zebra", "".join(re.findall('".*?"', held))
    )
    # A check row that was mixed from real ones would hold nearly all of their terms.
    has_term = model.encoder.transform(table).toarray() > 0
    assert (
        has_term @ (model.check_rows > 0).T.astype(int) / has_term.sum(axis=1)[:, None]
    ).max() < 0.8


@pytest.mark.parametrize(("method", "keeps"), [("br", 0), ("ecc", 0), ("ml-knn", 1), ("lift", 1)])
def test_a_method_that_keeps_rows_says_so_where_it_is_saved(method, keeps, tmp_path, capsys):
    out = str(tmp_path / "m.mlcore")
    main(["train", "photos", "--rows", "30", "--method", method, "--out", out])
    assert capsys.readouterr().err.count("keeps training rows") == keeps
