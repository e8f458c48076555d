"""Cells that may or may not mean that nothing is known."""

import numpy as np
import pandas as pd
import pytest

from mlcore import load_dataset
from mlcore.data.loading import load_rows

TAGGED = "x,tags\n1,a;b\n5,b\n3,a"
BLANK = {
    "new.csv": "x,tags\n4,\n2, ",
    "mixed.csv": "x,tags\n4,\n2,?",
    "new.arff": "@relation r\n@attribute x real\n@attribute tags string\n@data\n4,''\n2,''",
}


@pytest.mark.parametrize("name", BLANK)
def test_a_wholly_blank_column_of_tags_is_unknown(write, name):
    train, blank = write("train.csv", TAGGED), write(name, BLANK[name])
    data = load_dataset(train, "tags")
    rows = load_rows(blank, data.schema, data.columns)
    assert (rows.X.ravel().tolist(), (rows.Y >= 0).all(axis=1).tolist()) == ([4, 2], [False, False])
    pair = load_dataset(train, "tags", test=blank)
    assert (pair.n_rows, pair.n_train) == (3, None)
    assert f"No row of {name} has known labels" in pair.notes[-1]


def test_empty_lists_and_blanks_among_tags_are_known(write):
    data = load_dataset(write("train.csv", TAGGED + "\n7,"), "tags")
    assert data.n_rows == 4
    assert "blank in 1 of the 4 rows of train.csv" in data.notes[-1]
    assert (
        load_rows(pd.DataFrame({"x": [1], "tags": [[]]}), data.schema, data.columns).Y == 0
    ).all()


def test_na_among_codes_is_a_category_in_new_rows_too(write):
    data = load_dataset(write("t.csv", "region,a,b\nEU,0,1\nNA,1,0\nAPAC,0,1\n,1,1"), -2)
    assert data.feature_names == ["region=APAC", "region=EU", "region=NA"]
    assert any("“NA” was read as a category" in note for note in data.notes)
    rows = load_rows(write("new.csv", "region,x\nNA,1"), data.schema, data.columns)
    assert rows.X.tolist() == [[0, 0, 1]]


def test_na_among_words_is_missing_with_a_note_and_stays_so(write):
    data = load_dataset(write("t.csv", "zone,a,b\nEU,0,1\nNA,1,0\nAsia,0,1\nUS,1,1"), -2)
    assert any("“NA” was read as missing (to keep it" in note for note in data.notes)
    rows = load_rows(write("new.csv", "zone,x\nNA,1\nEU,2"), data.schema, data.columns)
    np.testing.assert_array_equal(rows.X, data.X[[1, 0]])


@pytest.mark.parametrize("first", ["EU;APAC", "Europe;NA"])
def test_na_may_be_a_tag(write, first):
    data = load_dataset(write("t.csv", f"x,tags\n1,{first}\n5,NA"), "tags")
    assert data.frame()["tags"][1] == ["NA"]
