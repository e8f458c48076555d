"""DataFrames and names as input, and the columns that a data set keeps."""

import doctest
import io

import numpy as np
import pandas as pd
import pytest

from mlcore import DatasetError, load_dataset
from mlcore.data import dataset, errors, loading
from mlcore.data.dataset import Dataset
from mlcore.data.loading import load_rows


def walks(n=12):
    random = np.random.RandomState(0)
    return pd.DataFrame(
        {
            "id": np.arange(n) + 2**60,
            "km": random.rand(n) / 3,
            "stiles": pd.array([None, *random.randint(9, size=n - 1)], dtype="Int64"),
            "ground": pd.Categorical(
                np.resize(["rock", "mud", "grass"], n), ["rock", "mud", "grass", "ice"]
            ),
            "dogs": np.resize([True, False], n),
            "signed": pd.array(np.resize([True, None, False], n), dtype="boolean"),
            "side": pd.array(np.resize(["west", "east", None], n), dtype="string"),
            "day": pd.date_range("2020-01-01", periods=n),
            "guide": np.resize(["007", "1.10"], n),
            7: random.randint(5, size=n),
            "hill": random.rand(n) < 0.5,
            "lake": random.randint(2, size=n),
        }
    )


def assert_same(one, other):
    assert (one.feature_names, one.label_names) == (other.feature_names, other.label_names)
    assert (one.fingerprint, one.n_train) == (other.fingerprint, other.n_train)


@pytest.mark.parametrize("labels", [-2, ["hill", "lake"], pd.Index(["hill", "lake"])])
def test_a_frame_gives_what_its_csv_gives_and_is_unchanged(write, labels):
    frame = walks()
    data = load_dataset(frame, labels, ignore="guide")
    read = load_dataset(write("w.csv", frame.to_csv(index=False)), -2, ignore="guide")
    assert_same(data, read)
    assert (data.schema, data.roles) == (read.schema, read.roles)
    assert list(data.identifiers["id"]) == list(read.identifiers["id"])
    assert data.X[:, 0].tolist() == frame["km"].tolist()
    pd.testing.assert_frame_equal(frame, walks())


def test_every_column_is_kept_through_pairs_and_parts(write):
    frame = walks()
    test = frame[9:].drop(columns="day").assign(ground="ice")
    files = [write(f"{len(part)}.csv", part.to_csv(index=False)) for part in (frame[:9], test)]
    for train, held in ((frame[:9], test), files):
        data = load_dataset(train, -2, test=held, ignore=["guide"]).take([10, 1, 2])
        assert " ".join(data.roles.values()) == (
            "id number number category category category category time ignore number label label"
        )
        kept = data.frame()
        assert list(kept) == list(map(str, frame))
        assert kept["guide"].tolist() == ["1.10", "007", "007"]
        assert kept["ground"].tolist() == ["mud", "grass", "ice"]
        assert [int(value) - 2**60 for value in kept["id"]] == [1, 2, 10]
        assert kept["day"].isna().tolist() == [False, False, True]


def test_a_sets_frame_loads_as_the_same_set():
    data = load_dataset(walks(), -2)
    assert_same(load_dataset(data.frame(), -2), data)


def test_tags_may_be_collections():
    tags = [["a, b", "it's"], {"c\\n"}, (), None, np.array(["it's"])]
    data = load_dataset(pd.DataFrame({"x": [1, 5, 2, 4, 3], "tags": tags}), "tags")
    assert data.frame()["tags"].tolist() == [["a, b", "it's"], ["c\\n"], [], [], ["it's"]]


def test_a_named_index_identifies_and_coded_categories_stay_categories():
    frame = pd.DataFrame({0: [0, 1, 1], 1: [1, 0, 1], 2: pd.Categorical([10, 20, 30])})
    frame = pd.concat([frame, frame]).rename_axis("walk")
    for labels in (2, [0, 1]):
        data = load_dataset(frame, labels)
        assert (data.label_names, data.feature_names) == (["0", "1"], ["2=10", "2=20", "2=30"])
        assert list(data.identifiers["walk"]) == list("012012")


def test_sparse_columns_stay_sparse():
    values = np.eye(5)[[0, 1, 2, 3, 4, 0]] * [0.1, 2, 3, 1, 1]
    data = load_dataset(pd.DataFrame(values).astype(pd.SparseDtype(float, 0)), -2)
    assert (data.X.format, data.X.toarray().tolist()) == ("csr", values[:, :3].tolist())
    assert_same(load_dataset(data.frame(), -2), data)


def test_new_rows_line_up_with_their_frame():
    data = load_dataset(walks(), -2)
    new = walks().iloc[:2, ::-1].drop(columns=["hill", "lake"]).reindex([1, 99, 0])
    rows = load_rows(new.assign(note="x"), data.schema, data.columns)
    np.testing.assert_array_equal(rows.X[[2, 0]], data.X[:2])
    assert np.isnan(rows.Y).all()
    assert list(rows.carried)[-1] == "note"


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"path": walks().assign(lake=[0] * 11 + [3])[5:]}, "the DataFrame, row 11: “3”"),
        (
            {"path": walks().assign(km=[*np.arange(10) / 2, "far", "?!"])},
            "DataFrame, row 10: “far”",
        ),
        ({"path": walks()[:0]}, "is empty"),
        ({"path": np.eye(3)}, "pandas.DataFrame"),
        ({"path": io.StringIO()}, "save an open file"),
        ({"path": None}, "a path or a DataFrame"),
        ({"path": "fotos"}, "no file at fotos.*“photos”"),
        ({"path": "x,y\n" * 999}, "no file at"),
        ({"labels": None}, "likely ones are “hill”, “lake”"),
        *(({"labels": y}, "list of column names") for y in (2.0, True, np.eye(2), [[0]], walks())),
        ({"test": 0.2}, "test cannot be this float"),
        ({"ignore": 3}, "list of column names"),
        ({"encoding": 8}, "Give a text encoding"),
    ],
)
def test_a_wrong_argument_gets_the_way_out(arguments, message):
    with pytest.raises(DatasetError, match=message):
        load_dataset(**{"path": walks(), "labels": -2} | arguments)


def test_a_file_comes_before_a_name(write, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "digits").mkdir()
    write("photos", "x,a,b\n1,0,1\n2,1,0")
    assert (load_dataset("photos", -2).n_rows, load_dataset("digits").n_features) == (2, 64)


def test_a_sample_is_the_first_rows_of_one_fixed_shuffle():
    data = load_dataset("photos")
    rows = np.sort(np.random.RandomState(0).permutation(data.n_rows)[:9])
    np.testing.assert_array_equal(data.sample(9).X, data.X[rows])
    assert data.sample(10**6) is data


def test_any_set_shows_as_a_short_table():
    names = [f"<b>{n}\n" + '"' * 500 for n in range(300)]
    data = Dataset(names[0], np.eye(300), np.eye(300), names, names, names, 200)
    assert len(repr(data)) < 1200
    assert data.describe()[["rows", "cardinality", "labelsets"]].tolist() == [300, 1, 300]


@pytest.mark.parametrize("module", [dataset, errors, loading])
def test_the_examples_run(module):
    result = doctest.testmod(module)
    assert result.attempted and not result.failed


def test_rows_counted_from_the_end_stay_test_rows():
    pair = load_dataset(walks()[:8], -2, test=walks()[8:])
    part = pair.take([-1, 0, 1])
    assert part.n_train == 2
    np.testing.assert_array_equal(part.X, pair.X[[0, 1, 11]])
    with pytest.raises(ValueError, match="row numbers from 0 to 11"):
        pair.take([12])


def test_columns_that_arrow_holds_give_what_plain_ones_do():
    frame = walks().rename(columns=str).assign(tags=[["a"], ["a", "b"]] * 6, place=[[0, 1.5]] * 12)
    held = pd.read_parquet(io.BytesIO(frame.to_parquet()), dtype_backend="pyarrow")
    plain, data = (load_dataset(own, "tags") for own in (frame, held))
    assert_same(data, plain)
    assert data.roles == plain.roles


def test_floats_of_32_bits_can_be_categories():
    frame = pd.DataFrame({"dose": np.float32([0.1, 0.2, 0.3]), "a": [0, 1, 1], "b": [1, 0, 1]})
    assert load_dataset(frame, -2, columns={"dose": "category"}).X.tolist() == np.eye(3).tolist()


def test_lists_of_named_objects_are_options_as_they_are_tags():
    lists = [[{"name": name} for name in row] for row in ("u", "vu", "wv", "uw")]
    data = load_dataset(pd.DataFrame({"kit": lists, "tags": ["a", "b"] * 2}), "tags")
    assert data.feature_names == ["kit=u", "kit=v", "kit=w"]


@pytest.mark.parametrize("length", ["D", "M", "Q", "Y"])
def test_periods_order_the_rows(length):
    frame = walks().assign(day=pd.period_range("2020", periods=12, freq=length)[::-1])
    data = load_dataset(frame, -2)
    assert data.blocks["time"].codes.tolist() == list(range(12))[::-1]
