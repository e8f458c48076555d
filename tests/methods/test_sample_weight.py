"""A row's weight counts as that many copies of it."""

import numpy as np
import pytest
from scipy import sparse
from sklearn.linear_model import LogisticRegression
from sklearn.neighbors import KNeighborsClassifier
from xgboost import XGBClassifier

from mlcore.methods.base import label_scores
from mlcore.methods.boosting.training import FINAL_TREES, label_seed, model_seed
from mlcore.methods.learners import svm
from mlcore.methods.registry import METHODS
from tests.methods.small_data import learnable

X, Y, X_TEST, _ = learnable(n_labels=5)
X[::9, 0] = np.nan
COUNTS = np.random.RandomState(0).randint(4, size=len(X))
OVER_SVMS = ["br", "cc", "lp", "rakel", "lc-rakel", "rakeld", "pruned-sets", "homer"]


def assert_as_repeated(model, rows=X):
    repeated = np.arange(len(Y)).repeat(COUNTS)
    expected = label_scores(model.fit(rows[repeated], Y[repeated]), X_TEST)
    weighted = label_scores(model.fit(rows, Y, sample_weight=COUNTS), X_TEST)
    plain = label_scores(model.fit(rows[COUNTS > 0], Y[COUNTS > 0]), X_TEST)
    # The solvers stop at a tolerance, which may turn a vote.
    assert abs(weighted - expected).mean() < 0.05 * abs(plain - expected).mean()


@pytest.mark.parametrize("layout", [np.array, sparse.csr_matrix])
@pytest.mark.parametrize("name", [*OVER_SVMS, "llsf", "llsf-dl", "majority"])
def test_weights_equal_repeated_rows(name, layout):
    assert_as_repeated(METHODS[name].build(), layout(X))


def test_chains_on_all_rows_with_weights_equal_repeated_rows():
    assert_as_repeated(METHODS["ecc"].build({"n_chains": 2, "bootstrap": False}))


@pytest.mark.parametrize("learner", ["logistic", "xgboost"])
def test_a_chosen_learner_gets_the_weights(learner):
    assert_as_repeated(METHODS["br"].build({"learner": learner, "n_trees": 5}))


def test_extra_trees_with_weights_equal_repeated_rows():
    assert_as_repeated(METHODS["extra-trees"].build({"n_trees": 10}))


@pytest.mark.parametrize("name", OVER_SVMS)
def test_a_wrapped_learner_gets_the_weights_or_is_refused(name):
    assert_as_repeated(METHODS[name].build({"estimator": LogisticRegression(tol=1e-6)}))
    with pytest.raises(ValueError, match="KNeighborsClassifier takes no sample_weight"):
        METHODS[name].build({"estimator": KNeighborsClassifier()}).fit(X, Y, COUNTS)


def test_the_solver_for_many_rows_takes_weights(monkeypatch):
    monkeypatch.setattr(svm, "MAX_GRAM_ROWS", 10)
    assert_as_repeated(METHODS["br"].build())


def test_br_xgboost_equals_xgboosts_weighted_classifier():
    # Two values in a column leave only one way to bin it.
    rows, y, weights = 1.0 + (X > 0), Y[:, 0], COUNTS + 0.5
    ours = METHODS["br-xgboost"].build({"n_trees": 10}).fit(rows, Y[:, :1], weights)
    theirs = XGBClassifier(
        n_estimators=10,
        base_score=np.average(y, weights=weights),
        random_state=label_seed(model_seed(0), y),
        n_jobs=1,
        **FINAL_TREES,
    ).fit(rows, y, sample_weight=weights)
    np.testing.assert_allclose(ours.predict_proba(rows), theirs.predict_proba(rows)[:, 1:], 1e-5)


@pytest.mark.parametrize("weights", [-COUNTS, COUNTS[1:], 0 * COUNTS, COUNTS * np.nan])
def test_impossible_weights_are_refused(weights):
    with pytest.raises(ValueError, match="sample_weight"):
        METHODS["br"].build().fit(X, Y, weights)
