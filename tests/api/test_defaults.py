"""Whoever names only the data and its labels gets an honest score."""

import importlib
import json
import sys

import numpy as np
import pandas as pd
import pytest

import mlcore
from mlcore.cli import main
from mlcore.experiments.run_folder import read_folder
from tests.real_data import mulan_pair


def means(*arguments, **options):
    return mlcore.compare(*arguments, **options).frame().groupby("metric")["value"].mean()


def thrice(features):
    """Rows with random labels, each three times under another id."""
    random = np.random.RandomState(1)
    rows = features.assign(**{name: random.rand(len(features)) < 0.5 for name in "abc"})
    frame = pd.concat([rows] * 3, ignore_index=True)
    frame["id"] = [f"r{at}" for at in frame.index]
    return mlcore.load_dataset(frame, list("abc"))


NUMBERS = pd.DataFrame(np.random.RandomState(0).rand(150, 8)).add_prefix("x")
WORDS = np.random.RandomState(0).choice(
    [f"w{letter}{n}" for letter in "xyz" for n in range(99)], 900
)
TEXTS = pd.DataFrame({"text": [" ".join(words) for words in WORDS.reshape(150, 6)]})
NEAREST = {"method": "ml-knn", "settings": {"n_neighbors": 1}}


def test_a_test_file_is_scored_on_unless_other_splits_are_asked_for():
    medical = mulan_pair("medical")
    assert means(medical, "br")["micro_f1"] == pytest.approx(0.774, abs=0.001)
    pooled = mlcore.compare(medical, "majority", folds=3)
    assert pooled.frame()["split"].nunique() == 3
    assert "pooled" in " ".join(pooled.notes)


def test_beside_a_set_without_one_a_test_file_is_still_scored_on_and_the_run_replays(tmp_path):
    frame = NUMBERS.assign(a=NUMBERS.x0 > 0.5, b=NUMBERS.x1 > 0.5)
    pair = mlcore.load_dataset(frame[:100], ["a", "b"], test=frame[100:], name="pair")
    result = mlcore.compare([pair, "photos"], "majority", metrics=["hamming_loss"])
    assert result.frame().groupby("dataset").size().to_dict() == {"pair": 1, "photos": 5}
    assert len(result.scores("pair")) == 50
    assert "pooled" not in " ".join(result.notes)
    result.save(tmp_path / "run")
    assert main(["verify", str(tmp_path / "run")]) == 0


def test_saying_no_to_everything_has_no_macro_f1(capsys):
    medical = mulan_pair("medical")
    assert means(medical, "majority", folds=5)["macro_f1"] == 0
    as_mulan = means(medical, "majority", folds=5, convention="mulan", split_by="row")
    assert as_mulan["macro_f1"] == pytest.approx(0.329, abs=0.001)


def test_the_convention_reaches_the_command_a_sweep_and_score(capsys):
    command = ["evaluate", "photos", "--rows", "20", "--method", "majority", "--json"]
    for convention, counts in (("default", False), ("mulan", True)):
        assert main([*command, "--convention", convention]) == 0
        printed = json.loads(capsys.readouterr().out)["macro_f1"]
        data = mlcore.load_dataset("photos").sample(20)
        assert printed == pytest.approx(means(data, "majority", convention=convention)["macro_f1"])
        swept = mlcore.sweep(data, "rakel", {"k": [2]}, convention=convention, folds=2)
        assert ("Mulan's conventions" in repr(swept)) == counts
        scored = mlcore.score([[1, 0]], [[0, 0]], convention=convention)
        assert scored["macro_f1"] == (0.5 if counts else 0)


@pytest.mark.parametrize("features", [NUMBERS, NUMBERS[["x0"]], TEXTS], ids=["8", "1", "text"])
def test_copied_rows_do_not_teach_random_labels(features):
    data = thrice(features)
    assert means(data, NEAREST)["hamming_loss"] > 0.4
    assert means(data, NEAREST, split_by="row")["hamming_loss"] < 0.15


def test_copied_rows_flatter_neither_a_search_nor_its_test():
    found = mlcore.tune(thrice(NUMBERS), "ml-knn", metric="hamming_loss", trials=4)
    assert min(found.tuning_score, found.test_score) > 0.35


def test_nested_labels_are_obeyed_where_the_training_labels_obey_them(tmp_path):
    random = np.random.RandomState(0)
    frame = NUMBERS.assign(animal=random.rand(150) < 0.5)
    frame = frame.assign(dog=frame.animal & (frame.x0 > 0.1), cat=random.rand(150) < 0.5)
    (frame * 1).to_csv(tmp_path / "pets.csv", index=False)
    nested = '<label name="animal"><label name="dog"/><label name="cat"/></label>'
    (tmp_path / "pets.xml").write_text(f"<labels>{nested}</labels>")
    data = mlcore.load_dataset(tmp_path / "pets.csv", tmp_path / "pets.xml")

    def above_parent(child, **options):
        rows = mlcore.compare(data, "ml-knn", **options).scores()
        return (rows[f"score:{child}"] > rows["score:animal"]).any()

    assert not above_parent("dog")
    assert above_parent("cat")
    assert above_parent("dog", hierarchy=False)


MODEL = """
from sklearn.tree import DecisionTreeClassifier

class Tree(DecisionTreeClassifier):
    def fit(self, X, Y):
        from {helper} import FLIP
        return super().fit(X, 1 - Y if FLIP else Y)
"""


def test_an_estimator_is_fitted_again_when_a_module_that_it_imports_changes(tmp_path, monkeypatch):
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setattr(sys, "dont_write_bytecode", True)
    helper = tmp_path / "flipping_helper.py"
    helper.write_text("FLIP = True")
    (tmp_path / "flipping_model.py").write_text(MODEL.format(helper=helper.stem))
    tree = importlib.import_module("flipping_model").Tree()
    wrong = means("photos", tree, folds=2)["hamming_loss"]
    helper.write_text("FLIP = False")
    # Python still runs the code that it loaded, whose scores must not pass for the new code's.
    assert means("photos", tree, folds=2)["hamming_loss"] == wrong > 0.5
    importlib.reload(sys.modules[helper.stem])
    assert means("photos", tree, folds=2)["hamming_loss"] < 0.5


@pytest.mark.parametrize(
    "name", ["results.csv", "datasets.csv", "record.json", "report.html", "tables/micro_f1.tex"]
)
def test_a_run_does_not_replace_a_file_that_no_run_wrote(name, tmp_path, capsys):
    study = 'datasets = ["photos"]\nmethods = ["majority"]\nfolds = 2\nmetrics = ["micro_f1"]'
    (tmp_path / "study.toml").write_text(study)
    (tmp_path / "tables").mkdir()
    (tmp_path / name).write_text("mine")
    assert main(["run", str(tmp_path / "study.toml"), "--out", str(tmp_path)]) == 2
    assert f"would overwrite your own {tmp_path / name}" in capsys.readouterr().err
    assert (tmp_path / name).read_text() == "mine"


def test_a_set_by_time_has_the_same_interval_beside_other_sets(tmp_path):
    dated = mlcore.load_dataset("tickets", ignore="customer").sample(150)
    others = [mlcore.load_dataset("photos").sample(60)]
    alone, mixed = (mlcore.compare([dated, *more], ["br", "majority"]) for more in ([], others))
    mixed.save(tmp_path / "run")
    stored = read_folder(tmp_path / "run")
    gap = stored.standings(stored.everything)["micro_f1"].placings[dated.name].difference(0, 1)
    for result in (alone, mixed):
        tests = result.tests("micro_f1").set_index("dataset")
        assert tests.loc[dated.name, ["low", "high"]].tolist() == pytest.approx([gap.low, gap.high])
    assert f"{dated.name} is split by time." in mixed.notes
