"""A label that is unknown is not a no."""

import numpy as np
import pytest
from sklearn.base import clone
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import f1_score, roc_auc_score
from sklearn.multioutput import MultiOutputClassifier

from mlcore import MLLBCT, BinaryRelevance, LCRakel, MLkNN, RakelD
from mlcore.folds import Blocks
from mlcore.methods.base import fit_any, label_scores
from mlcore.methods.registry import METHODS
from tests.methods.small_data import learnable
from tests.methods.test_contract import build
from tests.real_data import halves, mulan_pair

X, Y, X_TEST, Y_TEST = learnable()
BY_CELL = ["br", "br-random-forest", "br-xgboost", "lift", "mll-bct", "mll-bct-cross-fitted"]
BY_CELL += ["kernel-ridge"]
BY_LABELSET = ["lc-rakel", "rakel", "rakeld"]
BY_ROW = [name for name, method in METHODS.items() if not method.build().takes_unknown_labels]


def hidden(Y, share):
    return np.where(np.random.RandomState(0).rand(*Y.shape) < share, np.nan, Y)


def one_unknown_in_each_row(Y):
    return np.where(np.arange(len(Y))[:, None] % Y.shape[1] == np.arange(Y.shape[1]), np.nan, Y)


@pytest.mark.parametrize("name", BY_CELL + BY_LABELSET)
def test_it_learns_though_no_row_is_complete(name):
    holed = one_unknown_in_each_row(Y)
    model = build(METHODS[name], {"labelset_size": 2} if name in BY_LABELSET else {})
    blocks = Blocks("group", np.arange(len(Y)) // 2)
    [(_, shared)] = type(model).score_variants([model], X, holed, X_TEST, blocks)
    scores = label_scores(clone(model).fit(X, holed, blocks=blocks), X_TEST)
    np.testing.assert_array_equal(shared, scores)
    assert roc_auc_score(Y_TEST, scores) > 0.6


@pytest.mark.parametrize("name", [*BY_CELL, "majority", "lc-rakel", "rakel"])
def test_a_label_that_is_only_ever_yes_or_never_known_needs_no_model(name):
    holed = np.column_stack([Y[:, :3], hidden(np.ones(len(Y)), 0.7), np.full(len(Y), np.nan)])
    model = build(METHODS[name], {"labelset_size": 1} if name in BY_LABELSET else {})
    predicted = model.fit(X, holed).predict(X_TEST)
    assert predicted[:, 3].all() and not predicted[:, 4].any()


@pytest.mark.parametrize("name", BY_ROW)
def test_any_other_method_learns_from_the_complete_rows_and_says_so(name):
    holed, model = Y.astype(float), build(METHODS[name])
    holed[50:, 0] = np.nan
    expected = label_scores(clone(model).fit(X[:50], Y[:50]), X_TEST)
    [(_, scores)] = type(model).score_variants([model], X, holed, X_TEST)
    np.testing.assert_array_equal(scores, expected)
    assert "50 of the 80 training rows" in model.notes_[0]


def test_an_outside_estimator_learns_from_the_complete_rows_and_says_so():
    holed, model = Y.astype(float), MultiOutputClassifier(LogisticRegression())
    holed[50:, 0] = np.nan
    expected = label_scores(clone(model).fit(X[:50], Y[:50]), X_TEST)
    np.testing.assert_array_equal(label_scores(fit_any(model, X, holed), X_TEST), expected)
    assert "50 of the 80 training rows" in model.notes_[0]


def test_a_label_of_br_is_that_of_a_fit_on_its_known_rows():
    # The first two rows, which stay known, hold each column's ends, so the scaling is the same.
    features = np.vstack([X.min(axis=0), X.max(axis=0), X[2:]])
    holed = np.vstack([Y[:2], hidden(Y[2:], 0.3)])
    scores = BinaryRelevance().fit(features, holed).decision_function(X_TEST)
    for label, known in enumerate(~np.isnan(holed.T)):
        alone = BinaryRelevance().fit(features[known], Y[known][:, [label]])
        np.testing.assert_allclose(scores[:, label], alone.decision_function(X_TEST)[:, 0], 1e-6)


def test_a_label_of_mll_bct_is_the_same_whatever_is_unknown_of_the_others():
    holed = np.column_stack([hidden(Y[:, 0], 0.5), Y[:, 1]])
    model = MLLBCT(n_trees=5, random_state=0, n_jobs=1)
    scores = [model.fit(X, labels).predict_proba(X_TEST)[:, 1] for labels in (holed, Y[:, :2])]
    np.testing.assert_array_equal(*scores)


@pytest.mark.parametrize(
    "model",
    [
        MLkNN(),
        LCRakel(labelset_size=4),
        RakelD(labelset_size=4),
        MultiOutputClassifier(LogisticRegression()),
    ],
)
def test_without_a_complete_row_the_error_names_a_method_that_needs_none(model):
    with pytest.raises(ValueError, match="such as BR"):
        fit_any(model, X, one_unknown_in_each_row(Y))


@pytest.mark.parametrize("name", ["br", "mll-bct"])
def test_hiding_30_percent_of_emotions_labels_costs_little(name):
    X, Y, X_test, Y_test = halves(mulan_pair("emotions"))
    model = METHODS[name].build(n_jobs=1)
    whole, holed = (
        f1_score(Y_test, model.fit(X, labels).predict(X_test), average="micro")
        for labels in (Y, hidden(Y, 0.3))
    )
    assert holed >= whole - 0.05
