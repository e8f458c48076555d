"""Test files and rows to predict follow the training file's encoding."""

import json

import numpy as np
import pytest

from mlcore import DatasetError, load_dataset
from mlcore.data.columns.schema import Schema
from mlcore.data.formats.source import Source
from mlcore.data.loading import load_rows

TRAIN = """id,size,frame,wifi,a,b
r1,1.5,wood,yes,0,1
r2,2.5,steel,no,1,0
r3,3.5,cane,no,1,1
r4,4.5,wood,yes,0,0
"""
NAMES = ["size", "frame=cane", "frame=steel", "frame=wood", "wifi"]


@pytest.fixture
def train(write):
    return write("train.csv", TRAIN)


def test_a_test_file_is_matched_by_name_and_teaches_nothing(write, train):
    test = write("test.csv", "b,a,WiFi,frame,size,id\n1,0,TRUE,Steel,9,t1\n0,1,0,glass,8,t2")
    alone, pair = load_dataset(train, -2), load_dataset(train, -2, test=test)
    assert (pair.n_train, pair.feature_names, pair.schema) == (4, NAMES, alone.schema)
    np.testing.assert_array_equal(pair.X, [*alone.X, [9, 0, 1, 0, 1], [8, 0, 0, 0, 0]])
    assert pair.Y[4:].tolist() == [[0, 1], [1, 0]]
    assert list(pair.identifiers["id"]) == ["r1", "r2", "r3", "r4", "t1", "t2"]
    assert any("“frame” has values that training never saw (“glass”)" in n for n in pair.notes)


def test_arff_values_declared_in_another_order_mean_the_same(write):
    text = (
        "@relation 'r: -C 2'\n@attribute a {%s}\n@attribute b {0,1}\n@attribute c {%s}\n@data\n%s"
    )
    train = write("train.arff", text % ("0,1", "low,high", "1,0,high\n0,1,low"))
    test = write("test.arff", text % ("1,0", "high,low", "{}\n{0 0,1 1,2 low}"))
    pair = load_dataset(train, test=test)
    assert (pair.X.ravel().tolist(), pair.Y.tolist()) == ([1, 0, 1, 0], [[1, 0], [0, 1]] * 2)


def test_a_mismatch_names_the_columns(write, train):
    test = write("test.csv", "width,frame,wifi,a,b\n1,wood,no,1,0")
    with pytest.raises(DatasetError, match=r"lacks .*“size”. It has “width” instead"):
        load_dataset(train, -2, test=test)


def test_new_rows_need_no_labels_and_the_schema_survives_json(train):
    data = load_dataset(train, -2)
    schema = data.schema
    stored = Schema.from_dict(json.loads(json.dumps(schema.to_dict())))
    rows = load_rows(Source("new.csv", b"id,wifi,frame,size\n007,perhaps,,2"), stored, data.columns)
    assert stored == schema
    np.testing.assert_array_equal(rows.X, [[2, np.nan, np.nan, np.nan, np.nan]])
    assert (np.isnan(rows.Y).all(), list(rows.identifiers["id"])) == (True, ["007"])
    assert "(“perhaps”) in 1 row (first: new.csv, line 2)" in rows.notes[-1]


def test_a_new_row_with_an_unknown_label_is_kept_and_marked(write, train):
    data = load_dataset(train, -2)
    new = write("new.csv", "size,frame,wifi,a,b\n1,wood,no,1,0\n2,wood,no,?,1")
    rows = load_rows(new, data.schema, data.columns)
    assert (rows.X[:, 0].tolist(), (rows.Y >= 0).all(axis=1).tolist()) == ([1, 2], [True, False])


def test_text_where_training_had_numbers_is_refused(write, train):
    data = load_dataset(train, -2)
    new = write("new.csv", "size,frame,wifi\nlarge,wood,no")
    with pytest.raises(DatasetError, match="line 2: “large” in the column “size” is not a number"):
        load_rows(new, data.schema, data.columns)
