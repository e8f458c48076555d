"""Agreement with Mulan (Weka's SMO and ML-kNN) on each data set's own train and test files."""

from dataclasses import replace
from functools import cache

import numpy as np
import pandas as pd
import pytest

from mlcore.evaluation.metrics import all_metrics, set_metrics
from mlcore.methods.registry import get_method
from tests.real_data import halves, material, mulan_pair

SETS = ["emotions", "scene", "birds", "medical", "genbase", "yeast", "flags"]
# Most rows of these tie at the tenth neighbour, and Weka's heap settles the tie its own way.
TIED_NEIGHBOURS = ["medical", "genbase", "enron"]


@cache
def mulan(name, method):
    table = pd.read_csv(material("reference/mulan-results.csv"))
    return table[(table.dataset == name) & (table.method == method)].set_index("metric")


def as_mulan_saw_it(name):
    """Mulan keeps genbase's protein identifier, as one column for each row. We drop it."""
    data = mulan_pair(name)
    if name == "genbase":
        data = replace(data, X=np.hstack([np.eye(data.n_rows), data.X]))
    return halves(data)


def ours(name, method, seed=0):
    X, Y, X_test, Y_test = as_mulan_saw_it(name)
    return pd.Series(
        set_metrics(Y_test, get_method(method).build(seed=seed).fit(X, Y).predict(X_test), "mulan")
    )


def assert_within(values, expected, tolerance):
    gaps = (values - expected.value[values.index]).abs()
    assert (gaps <= tolerance).all(), gaps


@pytest.mark.parametrize("name", [*SETS, "enron"])
def test_binary_relevance(name):
    assert_within(ours(name, "br"), mulan(name, "br"), 0.01)


@pytest.mark.parametrize("name", SETS)
def test_classifier_chain(name):
    assert_within(ours(name, "cc"), mulan(name, "cc"), 0.01)


@pytest.mark.parametrize("name", SETS)
def test_label_powerset(name):
    assert_within(ours(name, "lp"), mulan(name, "lp"), 0.025)


@pytest.mark.parametrize("name", SETS)
def test_rakel_over_five_seeds(name):
    mean = sum(ours(name, "rakel", seed) for seed in range(5)) / 5
    expected = mulan(name, "rakel")
    assert_within(mean, expected, 0.02 + 2 * expected.sd[mean.index])


@pytest.mark.parametrize("name", TIED_NEIGHBOURS)
def test_ml_knn_where_neighbours_tie(name):
    assert_within(ours(name, "ml-knn"), mulan(name, "ml-knn"), 0.03)


def test_ml_knn_counts_a_nominal_mismatch_once():
    assert_within(ours("flags", "ml-knn"), mulan("flags", "ml-knn"), 1e-6)


@pytest.mark.parametrize("name", ["emotions", "scene", "birds", "yeast"])
def test_ml_knn_gives_all_twelve_figures(name):
    X, Y, X_test, Y_test = halves(mulan_pair(name))
    model = get_method("ml-knn").build().fit(X, Y)
    values = all_metrics(
        Y_test, model.predict(X_test), model.predict_proba(X_test), convention="mulan"
    )
    assert_within(pd.Series(values), mulan(name, "ml-knn"), 1e-6)


def test_ml_knn_gives_mulans_very_scores():
    X, Y, X_test, _ = halves(mulan_pair("birds"))
    expected = np.loadtxt(material("reference/mulan-ml-knn-scores-birds.csv"), delimiter=",")
    scores = get_method("ml-knn").build().fit(X, Y).predict_proba(X_test)
    np.testing.assert_allclose(scores, expected, atol=1e-9)
