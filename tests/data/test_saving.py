import csv
import io

import pandas as pd
import pytest

from mlcore import load_dataset
from mlcore.data import saving
from mlcore.data.formats.formulas import unguard
from mlcore.data.writing import spreadsheet_csv
from tests.real_data import mulan_pair

RISKY = ["=1+1", "+x", "-x", "@SUM(A1)", " =1", "\t=1", "+44 20", "-1+1", "'=1+1"]


def cells(frame):
    return list(csv.reader(io.StringIO(spreadsheet_csv(frame).decode("utf-8-sig"))))


@pytest.mark.parametrize("dtype", [object, "str", "category"])
@pytest.mark.parametrize("text", RISKY)
def test_text_that_a_spreadsheet_would_run_is_marked_as_text(text, dtype):
    frame = pd.DataFrame({text: pd.Series([text], dtype=dtype)})
    assert cells(frame) == [[f"'{text}"], [f"'{text}"]]
    assert (frame.iloc[0, 0], unguard(f"'{text}")) == (text, text)


def test_numbers_and_harmless_text_are_left_alone():
    frame = pd.DataFrame({"né": [-1.5, None], "b": ["it's", None], "c": [-2, "17"]})
    assert cells(frame) == [["né", "b", "c"], ["-1.5", "it's", "-2"], ["", "", "17"]]


@pytest.mark.parametrize("name", ["flags", "medical"])
def test_a_real_pair_reads_back_the_same(write, name):
    data = mulan_pair(name)
    zipped = load_dataset(write("a.zip", saving.mulan_zip(data)))
    meka = load_dataset(write("a.arff", saving.meka_arff(data)))
    table = load_dataset(write("a.csv", saving.table_csv(data)), -data.n_labels)
    assert zipped.n_train == data.n_train
    assert zipped.fingerprint == meka.fingerprint == data.fingerprint
    assert not (data.X != table.X).any()
    assert (table.Y == data.Y).all()
    for read in (zipped, meka, table):
        assert (read.feature_names, read.label_names) == (data.feature_names, data.label_names)


def test_identifiers_are_saved_and_a_tag_may_share_a_features_name(write):
    data = load_dataset(write("t.csv", "id,lake,tags\n=a,1,lake\nb c,2,hill\n007,4,"), "tags")
    for name, save in (("a.arff", saving.meka_arff), ("a.csv", saving.table_csv)):
        read = load_dataset(write(name, save(data)), data.label_names)
        assert (read.fingerprint, read.feature_names) == (data.fingerprint, ["lake_"])
        assert list(read.identifiers["id"]) == ["=a", "b c", "007"]
