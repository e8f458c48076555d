from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit
from sklearn.linear_model import LogisticRegression
from sklearn.multiclass import OneVsRestClassifier
from sklearn.neighbors import KNeighborsClassifier
from xgboost import XGBClassifier

from mlcore import BinaryRelevance, load_dataset, load_model, train_model
from mlcore.features.text import Vocabulary
from mlcore.models.why import reasons
from mlcore.models.why.words import word_shares
from tests.models.test_released_models import SAMPLES

FILLER = ["parcel", "morning", "thanks", "order", "street", "again", "please", "today"]
LOGISTIC = {"method": "br", "learner": "logistic"}
EXACT = {
    "svm": ("br",),
    "logistic": (LOGISTIC,),
    "xgboost": ("br", {"learner": "xgboost", "n_trees": 10}),
    "br-xgboost": ("br-xgboost", {"n_trees": 10}),
    "llsf": ("llsf",),
    "own learner": BinaryRelevance(estimator=LogisticRegression()),
    "own trees": BinaryRelevance(estimator=XGBClassifier(n_estimators=5, n_jobs=1)),
    "own estimator": OneVsRestClassifier(LogisticRegression()),
}
ESTIMATED = {
    "cross-fitted": ("mll-bct-cross-fitted", {"n_trees": 20, "n_folds": 2}),
    "ecc": ("ecc", {"n_chains": 3}),
    "extra-trees": ("extra-trees", {"n_trees": 20}),
    "lc-rakel": ("lc-rakel", {"labelset_size": 2}),
}
CAUSES = {"heavy": ("kg", "0.95"), "red": ("colour", "red"), "refund": ("note", "refund")}
NEW = pd.DataFrame(
    {"kg": 0.95, "cm": [0.9, 0.1], "colour": "red", "note": ["Please, REFUND my order!", ""]}
)


def parcels():
    random = np.random.default_rng(0)
    table = pd.DataFrame(random.random((150, 2)), columns=["kg", "cm"])
    table["colour"] = random.choice(["red", "green", "blue"], 150, p=[0.6, 0.2, 0.2])
    asks = random.random(150) < 0.4
    words = [[*random.choice(FILLER, 3), *["refund"] * int(own)] for own in asks]
    table["note"] = [" ".join(random.permutation(own)) for own in words]
    return table.assign(heavy=table["kg"] > 0.6, red=table["colour"] == "red", refund=asks)


@pytest.fixture(scope="module")
def data():
    return load_dataset(parcels(), list(CAUSES), columns={"note": "text"})


def trained(data, method):
    if isinstance(method, tuple):
        return train_model(data, *method)
    model = train_model(data, "br")
    return replace(model, estimator=method.fit(model.encoder.transform(data), data.Y))


def assert_adds_up(model, rows, label, table):
    totals = table.groupby("row")["contribution"].sum()
    totals = totals.where(table.groupby("row")["scale"].first() == "score", expit(totals))
    np.testing.assert_allclose(totals, model.predict(rows)[f"score:{label}"], atol=1e-5)


@pytest.mark.parametrize("name", EXACT | ESTIMATED)
def test_a_planted_number_category_or_word_comes_first_and_all_adds_up(data, name):
    model = trained(data, (EXACT | ESTIMATED)[name])
    for label, cause in CAUSES.items():
        table = model.explain(NEW, label, top=None)
        assert tuple(table.loc[0, ["column", "value"]]) == cause
        assert table.loc[0, "contribution"] > 0
        assert set(table["exact"]) == {name in EXACT}
        assert set(table.query("kind == 'word'")["value"]) <= {"please", "refund", "order", "my"}
        assert_adds_up(model, NEW, label, table)
        # These trees also heed runs of letters that a text lacks.
        if name not in ("xgboost", "own trees"):
            assert table.query("kind == 'others'")["contribution"].abs().max() < 1e-5


def test_a_weight_counts_from_the_columns_mean_and_a_gap_for_nothing(data):
    model = train_model(data, LOGISTIC)
    table = model.explain(NEW.assign(kg=[parcels()["kg"].mean(), None]), "heavy")
    assert "kg" not in set(table["column"])
    short = model.explain(NEW.head(1), "heavy", top=1)
    assert short["kind"].tolist() == ["column", "others", "base"]
    assert short.loc[0, "mean"] == pytest.approx(parcels()["kg"].mean())
    assert_adds_up(model, NEW.head(1), "heavy", short)


def test_trees_can_give_a_missing_word_as_their_reason(data):
    table = train_model(data, *EXACT["br-xgboost"]).explain(NEW.tail(1), "refund")
    assert table.loc[0, ["kind", "value"]].tolist() == ["absent word", "refund"]


def test_among_many_columns_an_estimate_finds_the_cause_and_repeats():
    X = np.random.default_rng(0).random((200, 60))
    table = pd.DataFrame(X).add_prefix("x").assign(a=X[:, 41] > 0.5, b=X[:, 7] > 0.5)
    model = train_model(load_dataset(table, ["a", "b"]), *ESTIMATED["extra-trees"])
    row = table.head(1).assign(x41=0.02)
    why = model.explain(row, "a")
    assert why.loc[0, "column"] == "x41" and why.loc[0, "contribution"] < 0
    pd.testing.assert_frame_equal(why, model.explain(row, "a"))


def test_an_estimator_with_nothing_to_show_and_a_score_held_down_by_a_parent_are_estimated(data):
    held_down = replace(train_model(data, LOGISTIC), links=[(0, 2)])
    for model in (trained(data, KNeighborsClassifier()), held_down):
        table = model.explain(NEW.tail(1), "heavy")
        assert not table["exact"].any()
        assert_adds_up(model, NEW.tail(1), "heavy", table)


@pytest.mark.parametrize("kind", ["words", "characters"])
def test_every_term_of_a_text_is_shared_out_among_its_words(kind):
    text = "I don't want it,  DON'T!!! 退款 a Straße 😀 x-ray"
    vocabulary, X = Vocabulary.learn("note", kind, [text], 10_000, None, private=False)
    shares = word_shares(text, kind, {term: at for at, term in enumerate(vocabulary.terms)})
    totals = pd.DataFrame(shares).sum(axis=1)
    np.testing.assert_allclose(totals.reindex(range(X.shape[1])), 1)
    assert {"don't", "退", "strasse", "😀"} <= set(shares)


@pytest.mark.parametrize("path", SAMPLES, ids=lambda path: f"{path.parent.name}/{path.stem}")
def test_a_released_model_of_any_method_explains_itself(path, monkeypatch):
    monkeypatch.setattr(reasons, "_MOST_ROWS", 1)
    rows = path.with_name("rows.arff" if path.stem.startswith("sparse") else "rows.csv")
    model = load_model(path)
    if rows.suffix == ".csv" and "notation" not in path.parent.name:
        rows = pd.read_csv(rows).head(2)
    label = model.labels[-1]
    table = model.explain(rows, label)
    assert_adds_up(model, rows, label, table)
    assert set(table["column"]) <= {
        "",
        *model.encoder.text_columns_,
        *(f.name for f in model.encoder.features_),
    }


def test_a_wrong_label_or_count_is_refused_with_the_way_out(data):
    model = train_model(data, "br")
    with pytest.raises(ValueError, match=r"label is 'Heavy'; give one name from “heavy”, “red”"):
        model.explain(NEW, "Heavy")
    with pytest.raises(ValueError, match="top"):
        model.explain(NEW, "heavy", top=0)
