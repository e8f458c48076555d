"""All that the encoder learns comes from its training rows."""

import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone

import mlcore
from mlcore.arrays import dense
from mlcore.engine.pipeline import LabelPipeline
from mlcore.features.encoder import MOST_TERMS, ColumnEncoder

WALKS = pd.DataFrame(
    {
        "km": [1.0, 8, 2, 9, 3, 7, 5],
        "ground": ["mud", "rock", "sand", "rock", "mud", "sand", "ice"],
        "note": [f"a {word} walk" for word in ("calm", "hard", "slow", "far", "ok", "wet", "icy")],
        "tags": ["easy", "long", "easy", "long", "easy", "long", "easy;long"],
    }
)


def test_a_category_that_only_a_held_out_row_has_changes_nothing():
    def encoded(last):
        frame = WALKS.assign(ground=[*WALKS["ground"][:6], last])
        data = mlcore.load_dataset(frame, "tags", ignore="note")
        return ColumnEncoder().fit_transform(data.take(np.arange(6)))

    np.testing.assert_array_equal(encoded("ice"), encoded("mud"))


def test_a_pipeline_takes_a_data_frame():
    data, frame = mlcore.load_dataset(WALKS, "tags"), WALKS.drop(columns="tags")
    pipeline = LabelPipeline(ColumnEncoder(), mlcore.BinaryRelevance())
    scores = clone(pipeline).fit(frame, pd.DataFrame(data.Y)).decision_function(frame.iloc[:, ::-1])
    np.testing.assert_array_equal(scores, pipeline.fit(data, data.Y).decision_function(data))


@pytest.mark.parametrize("text", MOST_TERMS)
def test_rows_are_encoded_alike_in_any_form(text):
    data = mlcore.load_dataset(WALKS, "tags")
    encoder = ColumnEncoder(text).fit(data.take(np.arange(6)))
    X, records = dense(encoder.transform(data)), WALKS.to_dict("records")
    assert X.shape[1] == len(encoder.get_feature_names_out())
    assert X[6, :4].tolist() == [5, 0, 0, 0]
    for rows in (WALKS, WALKS.astype(str), records):
        np.testing.assert_array_equal(dense(encoder.transform(rows)), X)
    np.testing.assert_array_equal(dense(encoder.transform(records[2])), X[[2]])
    with pytest.raises(mlcore.DatasetError, match=r"lacks .*“km”"):
        encoder.transform({"ground": "mud", "note": ""})


def test_trees_get_the_words_that_tell_the_labels(monkeypatch):
    monkeypatch.setitem(MOST_TERMS, "words", {"words": 30})
    random = np.random.RandomState(0)
    common = [f"filler{number}" for number in range(40)]
    rows = [
        (" ".join([*random.choice(common, 20), f"sign{row % 10}"]), "ab"[row % 2])
        for row in range(200)
    ]
    data = mlcore.load_dataset(pd.DataFrame(rows, columns=["body", "tags"]), "tags")
    names = ColumnEncoder("words").fit(data).get_feature_names_out()
    assert {f"body: sign{number}" for number in range(10)} <= set(names)


@pytest.mark.parametrize("text", MOST_TERMS)
def test_a_private_encoder_keeps_no_contacts_and_nothing_rare(text):
    bodies = [
        f"Ring +44 (0)20 7946-{row % 3}958 or mail q.zx{row % 3}@example.org about the {topic}"
        for row, topic in enumerate(["parcel", "invoice"] * 6 + ["jukebox"] * 2)
    ]
    frame = pd.DataFrame(
        {
            "body": bodies,
            "via": ["desk@example.org", "020 7946 0958", "10000-19999"] * 4 + ["pigeon"] * 2,
            "tags": ["a", "b"] * 7,
        }
    )
    data = mlcore.load_dataset(frame, "tags", columns={"body": "text", "via": "category"})
    encoder = ColumnEncoder(text, private=True)
    X = encoder.fit_transform(data)
    terms = " ".join(term for own in encoder.vocabularies_ for term in own.terms)
    assert "parcel" in terms
    assert not set("0123456789@jkqxz") & set(terms)
    assert encoder.features_[0].categories == ("10000-19999",)
    np.testing.assert_allclose(dense(encoder.transform(frame)), dense(X), atol=1e-12)
