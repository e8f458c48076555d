import pickle

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.multioutput import MultiOutputClassifier
from sklearn.naive_bayes import GaussianNB

import mlcore
from mlcore.cli import main
from mlcore.features.encoder import ColumnEncoder
from mlcore.features.text import Vocabulary
from mlcore.methods.registry import METHODS
from tests.models.walks import quick

NEW = pd.DataFrame({"id": ["n2", "n1"], "text": ["We were charged twice", "Nobody can sign in!"]})


@pytest.fixture(scope="module")
def tickets():
    return mlcore.load_dataset("tickets").sample(80)


def test_words_come_from_the_training_rows_and_follow_the_other_features():
    texts = ["Red apple pie", "green apple", "red red wine", "purple apple"]
    frame = pd.DataFrame({"x": [1, None, 3, 4], "body": texts, "tags": ["a", "b", "a", "b"]})
    data = mlcore.load_dataset(frame, "tags", columns={"body": "text"})
    seen = ColumnEncoder().fit(data.take([0, 1, 2])).encoded(data)
    peer = TfidfVectorizer(ngram_range=(1, 2), sublinear_tf=True).fit(texts[:3])
    words = [f"body: {word}" for word in peer.get_feature_names_out()]
    assert sparse.issparse(seen.X)
    assert seen.feature_names[: 1 + len(words)] == ["x", *words]
    assert "body: [_app]" in seen.feature_names
    expected = np.c_[data.X, peer.transform(texts).toarray()]
    np.testing.assert_allclose(seen.X[:, : 1 + len(words)].toarray(), expected)


@pytest.mark.parametrize("method", ["br", "br-xgboost"])
def test_text_without_spaces_is_learned(method):
    rows = [
        (f"{start}{topic}{end}", tag)
        for topic, tag in {"发票": "bill", "密码": "login"}.items()
        for start in ("我的", "这个", "请看", "关于")
        for end in ("不对", "有问题", "丢了")
    ]
    data = mlcore.load_dataset(pd.DataFrame(rows, columns=["body", "tags"]), "tags")
    found = mlcore.train_model(data, method).predict(pd.DataFrame({"body": ["新密码呢", "寄发票"]}))
    assert found["predicted labels"].tolist() == ["login", "bill"]


@pytest.mark.parametrize("name", [name for name in METHODS if name != "majority"])
def test_every_method_learns_from_text_and_is_saved(name, tickets, tmp_path):
    model = mlcore.train_model(tickets, name, quick(METHODS[name]), n_jobs=1)
    model.save(tmp_path / "model.mlcore")
    found = mlcore.load_model(tmp_path / "model.mlcore").predict(NEW)
    pd.testing.assert_frame_equal(found, model.predict(NEW))
    assert found["id"].tolist() == ["n2", "n1"]
    scores = model.pipeline.decision_function(tickets)
    assert scores[tickets.Y == 1].mean() > scores[tickets.Y == 0].mean() + 0.05
    is_reduced = any("This method needs few" in note for note in model.pipeline.notes)
    assert is_reduced == (METHODS[name].text != "sparse")


def test_a_method_scales_numbers_but_not_text(tickets):
    frame = tickets.frame().assign(size=np.arange(tickets.n_rows) * 2)
    data = mlcore.load_dataset(frame, "tags", columns={"text": "text", "customer": "id"})
    spans = mlcore.train_model(data, "br").estimator.scaler_.span_
    assert spans[0] == 2 * (data.n_rows - 1)
    assert (spans[1:] == 1).all()


def test_an_outside_estimator_that_needs_dense_columns_gets_them(tickets):
    result = mlcore.compare(tickets, MultiOutputClassifier(GaussianNB()), folds=2)
    assert any("truncated SVD" in note for note in result.notes)


def test_new_rows_need_their_text_but_no_group_or_time(tickets):
    model = mlcore.train_model(tickets, "br")
    found = model.predict(NEW.assign(date=["soon", None], text=["We were charged twice", None]))
    assert found["predicted labels"][0] == "billing"
    with pytest.raises(mlcore.DatasetError, match=r"lacks columns .*“text”"):
        model.predict(NEW[["id"]])


def test_what_a_worker_is_sent_has_the_same_fingerprint(tickets):
    sent = pickle.loads(pickle.dumps(tickets.for_fits()))
    assert sent.fingerprint == tickets.fingerprint


def test_a_run_on_text_replays(tickets, tmp_path):
    result = mlcore.compare(tickets, "br", folds=2, split_by="time", metrics="micro_f1")
    result.save(tmp_path / "first")
    assert (
        main(["run", str(tmp_path / "first/experiment.toml"), "--out", str(tmp_path / "again")])
        == 0
    )
    assert (tmp_path / "again/results.csv").read_text() == (
        tmp_path / "first/results.csv"
    ).read_text()


def test_runs_of_letters_are_weighed_as_by_scikit_learn():
    learned = ["a parcel, a parcel", "late  parcel\nagain", "pay late"]
    vocabulary, _ = Vocabulary.learn("text", "characters", learned, 1000, None, private=False)
    plain = TfidfVectorizer(analyzer="char_wb", ngram_range=(2, 4), sublinear_tf=True).fit(learned)
    for texts in ([*learned, "", "A LATE late\tpart"], ["", " "], ["zzz"]):
        ours = vocabulary.transform({"text": texts})
        np.testing.assert_array_equal(ours.toarray(), plain.transform(texts).toarray())
