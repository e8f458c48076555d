from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy import sparse

import mlcore
from mlcore.evaluation.leaks import find_leaks
from tests.real_data import ROOT, mulan_pair

RANDOM = np.random.RandomState(0)
CLEAN = pd.DataFrame(RANDOM.rand(300, 2), columns=["x", "y"]).assign(
    kind=RANDOM.choice(list("abcdefghijkl"), 300),
    price=RANDOM.randint(10**6, size=300),
    a=lambda frame: frame.x + RANDOM.rand(300) > 1,
    b=lambda frame: frame.y + RANDOM.rand(300) > 1.2,
)
SITES = (CLEAN.a * 2 + CLEAN.b) * 5 + RANDOM.randint(5, size=300)


def found(data):
    return [(leak.kind, leak.column) for leak in find_leaks(data)]


@pytest.mark.parametrize(
    ("frame", "expected"),
    [
        (CLEAN, []),
        (pd.concat([CLEAN, CLEAN[:30]], ignore_index=True), []),
        (CLEAN[["kind", "a", "b"]], [("duplicates", None)]),
        (CLEAN.assign(paid=(1 - CLEAN.a) * (1 + CLEAN.y)), [("giveaway", "paid")]),
        (CLEAN.assign(serial=np.arange(300) + 500), [("id", "serial")]),
    ],
)
def test_each_planted_leak_is_found_in_dense_and_in_sparse_data(frame, expected):
    data = mlcore.load_dataset(frame, ["a", "b"])
    assert found(data) == expected
    assert found(replace(data, X=sparse.csr_matrix(data.X))) == expected
    hidden = np.random.RandomState(0).rand(*data.Y.shape) < 0.3
    assert found(replace(data, Y=np.where(hidden, np.nan, data.Y))) == expected


@pytest.mark.parametrize("column", [{"site": SITES.map("s{}".format)}, {"patient_id": SITES}])
def test_a_column_that_clusters_the_rows_is_found_until_it_is_the_group(column):
    (name,), frame = column, CLEAN.assign(**column)
    as_feature = mlcore.load_dataset(frame, ["a", "b"], columns={name: "category"})
    assert ("clusters", name) in found(as_feature)
    assert found(mlcore.load_dataset(frame, ["a", "b"], columns={name: "group"})) == []


@pytest.mark.parametrize("name", ["photos", "digits", "tickets"])
def test_the_samples_are_clean(name):
    assert found(mlcore.load_dataset(name)) == []


def test_a_comparison_shows_its_leaks():
    data = mlcore.load_dataset(CLEAN.assign(paid=CLEAN.a * 2.5), ["a", "b"])
    assert "Possible leak: “paid” alone" in repr(mlcore.compare(data, "majority", folds=2))


def test_emotions_is_clean():
    assert found(mulan_pair("emotions")) == []


def test_keeping_customers_together_shows_what_they_gave_away():
    data = mlcore.load_dataset(ROOT / "sample_data/tickets.csv", "tags", simple_columns=True)
    assert ("clusters", "customer") in found(data)
    grouped = mlcore.load_dataset(ROOT / "sample_data/tickets.csv", "tags")
    assert ("clusters", "customer") not in found(grouped)
    dealt, together = (
        mlcore.compare(grouped, "br", folds=2, split_by=by, metrics=["micro_f1"]).frame()["value"]
        for by in ("row", "group")
    )
    assert dealt.min() > together.max()
