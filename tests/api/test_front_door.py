"""The functions that a notebook calls."""

import json
import threading
from importlib import import_module

import numpy as np
import pandas as pd
import pytest
from sklearn.base import BaseEstimator, clone
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import f1_score, hamming_loss, label_ranking_loss
from sklearn.multiclass import OneVsRestClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, StandardScaler

import mlcore
from mlcore.cli import main
from mlcore.evaluation.splits import Protocol
from mlcore.methods.registry import METHODS
from tests.models.walks import FEATURES, LABELS, walks

DATA = mlcore.load_dataset("photos").sample(120)
PIPELINE = make_pipeline(StandardScaler(), OneVsRestClassifier(LogisticRegression(C=0.5)))
QUICK = {"folds": 2, "metrics": ["micro_f1", "hamming_loss"]}
FITS = []


class Cautious(BaseEstimator):
    """Says yes at 0.8, which its scores do not show."""

    def __init__(self, power=1):
        self.power = power

    def fit(self, X, Y):
        FITS.append(threading.get_ident())
        if self.power < 0:
            raise ValueError("power must be positive")
        self.weights_ = np.linalg.lstsq(X, Y)[0]
        return self

    def predict_proba(self, X):
        return (X @ self.weights_).clip(0, 1) ** self.power

    def predict(self, X):
        return (self.predict_proba(X) > 0.8).astype(int)


def values(result, method, metric="micro_f1"):
    frame = result.frame()
    return frame[(frame.method == method) & (frame.metric == metric)].value.tolist()


def by_hand(estimator):
    return [
        f1_score(DATA.Y[test], model.predict(DATA.X[test]), average="micro")
        for train, test in Protocol("folds", 2).splits(DATA, 0)
        for model in [clone(estimator).fit(DATA.X[train], DATA.Y[train])]
    ]


def test_compare_gives_the_numbers_of_the_command_line(capsys):
    method = {"method": "lc-rakel", "settings": {"k": 2}, "threshold_rule": "cardinality"}
    result = mlcore.compare("photos", [method], folds=2, seed=3)
    assert list(result.frame()) == ["dataset", "method", "split", "metric", "value"]
    flags = "--method lc-rakel --set k=2 --threshold-rule cardinality --folds 2 --seed 3 --json"
    assert main(["clear"]) == 0
    capsys.readouterr()
    assert main(["evaluate", "photos", *flags.split(), "--jobs", "1"]) == 0
    means = result.frame().groupby("metric").value.mean().to_dict()
    assert json.loads(capsys.readouterr().out) == pytest.approx(means, abs=1e-12)


def test_an_estimators_own_predict_decides_also_from_the_store():
    wrapped = mlcore.BinaryRelevance(estimator=LogisticRegression())
    methods = [Cautious(), {"estimator": Cautious(), "cutoff": 0.5}, PIPELINE, wrapped]
    result = mlcore.compare(DATA, methods, **QUICK)
    assert values(result, "Cautious") == pytest.approx(by_hand(Cautious()))
    assert values(result, "Cautious (2)") != values(result, "Cautious")
    assert values(result, "Pipeline") == pytest.approx(by_hand(PIPELINE))
    assert values(result, "BinaryRelevance") == pytest.approx(by_hand(wrapped))


@pytest.mark.parametrize("rule", ["fixed", "per-label"])
def test_a_method_by_name_by_path_and_as_an_estimator_scores_the_same(rule):
    methods = ["llsf", "lc-rakel", {"estimator": "mlcore:LLSF", "name": "path"}, mlcore.LCRakel()]
    result = mlcore.compare(DATA, methods, threshold_rule=rule, **QUICK)
    for metric in QUICK["metrics"]:
        assert values(result, "path", metric) == values(result, "llsf", metric)
        assert values(result, "LCRakel", metric) == values(result, "lc-rakel", metric)


def test_a_second_call_fits_only_what_is_new_and_n_jobs_limits_the_threads(capsys):
    FITS.clear()
    first = mlcore.compare(DATA, [Cautious()], folds=6, n_jobs=1, progress=True)
    assert (len(FITS), len(set(FITS))) == (6, 1)
    assert "6 of 6 done" in capsys.readouterr().err
    assert mlcore.compare(DATA, [Cautious()], folds=6).frame().equals(first.frame())
    mlcore.compare(DATA, [Cautious(), Cautious(power=2)], folds=6)
    assert len(FITS) == 12


def test_a_failing_method_loses_no_other():
    with pytest.warns(UserWarning, match=r"Cautious failed on 2 splits.*power must be positive"):
        result = mlcore.compare(DATA, ["br", Cautious(power=-1)], **QUICK)
    assert set(result.frame().method) == {"br"}
    with pytest.raises(ValueError, match="power must be positive"):
        mlcore.compare(DATA, [Cautious(power=-1)], **QUICK)


def test_a_sweep_tries_every_combination_with_the_numbers_of_compare():
    result = mlcore.sweep(DATA, "lc-rakel", {"k": range(2, 4), "t": np.array([0.3, 0.5])}, **QUICK)
    frame = result.frame().set_index(["labelset_size", "threshold", "metric"]).sort_index()
    assert (len(frame), set(frame.method)) == (2 * 2 * 2 * 2, {"lc-rakel"})
    alone = mlcore.compare(DATA, {"method": "lc-rakel", "settings": {"k": 2, "t": 0.3}}, **QUICK)
    assert frame.value[2, 0.3, "micro_f1"].tolist() == values(alone, alone.frame().method[0])
    drawn = result.plot("micro_f1")
    assert drawn.frame()["labelset_size"].tolist() == [2, 3, 2, 3]
    assert drawn.frame()["mean"][0] == pytest.approx(frame.value[2, 0.3, "micro_f1"].mean())
    assert "LC-RAKEL (t = 0.3)" in drawn.svg()


def test_an_estimator_of_your_own_can_be_swept():
    result = mlcore.sweep(DATA, Cautious(), {"power": [1, 2]}, **QUICK)
    frame = result.frame().query("power == 2 and metric == 'micro_f1'")
    assert frame.value.tolist() == pytest.approx(by_hand(Cautious(2)))
    assert result.plot().frame()["metric"].tolist() == ["micro_f1"] * 2


def test_a_saved_result_replays_elsewhere_with_its_data_and_estimator(tmp_path):
    data = mlcore.load_dataset(walks().fillna(0), labels=LABELS)
    result = mlcore.compare([data], ["br", PIPELINE], folds=2, metrics=["micro_f1"])
    result.save(tmp_path / "run")
    moved = (tmp_path / "run").rename(tmp_path / "moved")
    assert main(["run", str(moved / "experiment.toml"), "--out", str(tmp_path / "again")]) == 0
    for folder in (moved, tmp_path / "again"):
        pd.testing.assert_frame_equal(pd.read_csv(folder / "results.csv"), result.frame())


def test_a_saved_result_holds_the_module_that_an_estimators_class_came_from(tmp_path, monkeypatch):
    source = (
        "from sklearn.tree import DecisionTreeClassifier\nclass Tree(DecisionTreeClassifier): ...\n"
    )
    (tmp_path / "my_trees.py").write_text(source)
    monkeypatch.syspath_prepend(tmp_path)
    mlcore.compare(DATA, import_module("my_trees").Tree(), folds=2, metrics="micro_f1").save(
        tmp_path / "run"
    )
    assert (tmp_path / "run" / "my_trees.py").read_text() == source
    assert '"my_trees.py" = "sha256 ' in (tmp_path / "run" / "experiment.toml").read_text()


def test_an_estimator_without_source_is_saved_with_a_warning(tmp_path):
    model = make_pipeline(FunctionTransformer(lambda X: X), Cautious())
    with pytest.warns(UserWarning, match=r"lambda.*cannot be imported.*define Pipeline in"):
        mlcore.compare(DATA, model, folds=2, metrics="micro_f1").save(tmp_path)
    assert len(pd.read_csv(tmp_path / "results.csv")) == 2


def test_a_search_is_measured_against_the_real_default():
    crippled = {"method": "lc-rakel", "settings": {"threshold": 0.95, "n_models": 2}}
    result = mlcore.tune(DATA, crippled, trials=3)
    assert result.default_score == values(mlcore.compare(DATA, "lc-rakel"), "lc-rakel")[0]
    assert result.test_score < result.default_score
    assert result.best_settings.keys() == {"threshold", "n_models", "labelset_size", "cost"}
    assert list(result.frame()) == ["attempt", "labelset_size", "cost", "tuning score"]
    assert result.plot().frame().equals(result.frame())
    assert f"{result.test_score:.3f}" in result.plot().svg()


def test_an_estimator_with_a_space_gets_the_choice_that_its_built_in_twin_gets():
    tried = METHODS["ml-knn"].parameter("n_neighbors").sweep_for(12)
    mine = {"estimator": mlcore.MLkNN(), "name": "Mine", "space": {"n_neighbors": tried}}
    result = mlcore.compare(DATA, [mine, "ml-knn"], tune="micro_f1", **QUICK)
    own, twin = (rows.drop(columns="method") for _, rows in result.choices().groupby("method"))
    assert own.to_numpy().tolist() == twin.to_numpy().tolist()
    searched = mlcore.tune(DATA, mine, folds=2)
    assert searched.best_settings == {"n_neighbors": own["n_neighbors"].iloc[0]}


def test_results_show_as_short_tables_in_which_names_stay_text():
    named = {"method": "br", "name": "<b>x</b>"}
    for result in (
        mlcore.compare(DATA, [named, "majority"], folds=2),
        mlcore.sweep(DATA, "ml-knn", {"k": range(1, 30)}, folds=2),
        mlcore.tune(DATA, "ml-knn", trials=2),
    ):
        assert 100 < len(repr(result)) < 2500
        assert "<table" in result._repr_html_()
        assert "<b>" not in result._repr_html_()
        assert "<b>" not in result.plot().svg()
        assert len(result.plot().frame()) >= 2


def test_score_agrees_with_scikit_learn():
    scores = np.random.RandomState(0).rand(*DATA.Y.shape)
    found = mlcore.score(pd.DataFrame(DATA.Y), scores > 0.5, scores)
    assert found["hamming_loss"] == pytest.approx(hamming_loss(DATA.Y, scores > 0.5))
    tagged = DATA.Y.any(axis=1)
    assert found["ranking_loss"] == pytest.approx(
        label_ranking_loss(DATA.Y[tagged], scores[tagged])
    )
    assert (len(found), len(mlcore.score(DATA.Y, DATA.Y))) == (12, 8)


def test_your_own_estimator_predicts_a_frame_and_says_why_it_cannot_be_saved(tmp_path):
    data, new = mlcore.load_dataset(walks().fillna(0), labels=LABELS), walks(9, 1).fillna(0)
    model = mlcore.train_model(data, Cautious())
    table = model.predict(new[FEATURES])
    rows = mlcore.load_dataset(walks().fillna(0), labels=LABELS, test=new).X[-9:]
    expected = Cautious().fit(data.X, data.Y).predict(rows)
    assert table.filter(like="predicted:").to_numpy().tolist() == expected.tolist()
    with pytest.raises(ValueError, match=r"Cautious.*cannot be saved.*pickle"):
        model.save(tmp_path / "model.mlcore")
    assert not (tmp_path / "model.mlcore").exists()

    built_in = mlcore.train_model(data, mlcore.LCRakel(labelset_size=2, threshold=0.7))
    built_in.save(tmp_path / "model.mlcore")
    assert mlcore.load_model(tmp_path / "model.mlcore").predict(new).equals(built_in.predict(new))


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: mlcore.compare(walks(), ["br"]), "load_dataset.frame, labels="),
        (lambda: mlcore.compare(DATA.X, ["br"]), "what load_dataset returns"),
        (lambda: mlcore.compare("fotos", ["br"]), "Try “photos”"),
        (lambda: mlcore.compare(DATA, []), "list at least one"),
        (lambda: mlcore.compare(DATA, [3]), "a method's name"),
        (lambda: mlcore.compare(DATA, ["rakle"]), "choose from lc-rakel"),
        (lambda: mlcore.compare(DATA, [{"method": "br", "rule": "x"}]), "threshold_rule"),
        (lambda: mlcore.compare(DATA, "br", folds="5"), "write a whole number"),
        (lambda: mlcore.compare(DATA, "br", metrics=["f1"]), "Choose from hamming_loss"),
        (lambda: mlcore.compare(DATA, "br", given_test=True), "has no test file"),
        (lambda: mlcore.compare(DATA, "br", n_jobs="all"), "-1 for all cores"),
        (lambda: mlcore.compare(DATA, "br", **QUICK).plot("coverage"), "Choose from micro_f1"),
        (lambda: mlcore.compare(DATA, "br", **QUICK).save(None), "not a folder"),
        (lambda: mlcore.sweep(DATA, "rakel", {"size": [2]}), "Choose from labelset_size"),
        (lambda: mlcore.sweep(DATA, "rakel", {"k": 2}), "write a list"),
        (lambda: mlcore.sweep(DATA, "rakel", {"k": [2, 99]}), "from 1 to 12"),
        (lambda: mlcore.sweep(DATA, "rakel", [2, 3]), "write as in"),
        (lambda: mlcore.sweep(DATA, "rakel", {"k": [2]}, fold=3), "Did you mean folds"),
        (lambda: mlcore.tune(DATA, "majority"), "no parameter to tune"),
        (lambda: mlcore.tune(DATA, "rakel", metric="f1"), "Choose from"),
        (lambda: mlcore.tune(DATA, "rakel", trials=0), "at least 1"),
        (lambda: mlcore.tune(DATA, Cautious()), "say which values to try"),
        (lambda: mlcore.tune(DATA, "rakel", parameters="t", metric="coverage"), "no effect"),
        (lambda: mlcore.score(DATA.Y, DATA.Y / 2), "as scores"),
        (lambda: mlcore.score(DATA.Y, DATA.Y[:3]), "must match"),
        (lambda: mlcore.score([["a"], ["a", "b"]], DATA.Y), "MultiLabelBinarizer"),
        (lambda: mlcore.train_model(walks(), "br"), "load_dataset.frame"),
        (lambda: mlcore.train_model(DATA, None), "a method's name"),
        (lambda: mlcore.train_model(DATA, "rakel", 3), "give a dict"),
        (lambda: mlcore.train_model(DATA, "br").predict(DATA.X), "DataFrame"),
        (lambda: mlcore.train_model(DATA, "br").save(None), "not a path"),
        (lambda: mlcore.load_model(None), "path of a model file"),
    ],
)
def test_a_wrong_argument_names_the_way_out(call, message):
    with pytest.raises(ValueError, match=message):
        call()
