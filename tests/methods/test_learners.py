"""The choice of base learner: each equals its library's own, in every method that wraps one."""

import pickle

import numpy as np
import pytest
from scipy import sparse
from sklearn.ensemble import RandomForestClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.preprocessing import minmax_scale
from sklearn.svm import SVC, LinearSVC
from xgboost import XGBClassifier

from mlcore import BinaryRelevance, Rakel
from mlcore.data.sources.library import load_named
from mlcore.engine.units import Unit
from mlcore.evaluation.splits import Protocol
from mlcore.methods.base import label_scores
from mlcore.methods.learners import svm
from mlcore.methods.learners.choice import LEARNER_PARAMETERS
from mlcore.methods.registry import METHODS
from tests.methods.small_data import learnable

X, Y, *_ = learnable(n_labels=3)
X = minmax_scale(X)
WRAPPING = [name for name, method in METHODS.items() if "learner" in method.defaults(2)]
SETTING = {"cost": 4.0, "n_trees": 3, "min_samples_leaf": 2, "max_depth": 2, "learning_rate": 0.3}
FOREST_SEED = np.random.RandomState(0).randint(2**31 - 1)
THEIRS = {
    "logistic": LogisticRegression(C=4),
    "random-forest": RandomForestClassifier(3, min_samples_leaf=2, random_state=FOREST_SEED),
    "xgboost": XGBClassifier(n_estimators=3, max_depth=2, learning_rate=0.3, missing=0, n_jobs=1),
}


@pytest.mark.parametrize("learner", THEIRS)
@pytest.mark.parametrize("name", WRAPPING)
def test_a_learner_equals_its_librarys_and_the_cutoff_follows_it(name, learner):
    method = METHODS[name]
    few = {"n_chains": 2} if name == "ecc" else {}
    setting = SETTING | few | {"learner": learner}
    ours = method.build(setting, n_jobs=1).fit(X, Y)
    theirs = method.build(few | {"estimator": THEIRS[learner]}, n_jobs=1).fit(X, Y)
    scores, cutoff = label_scores(ours, X), method.cutoff(setting)
    np.testing.assert_allclose(scores, label_scores(theirs, X), atol=1e-6)
    np.testing.assert_allclose(scores, label_scores(ours, sparse.csr_matrix(X)), atol=1e-6)
    np.testing.assert_array_equal(cutoff.apply(scores), ours.predict(X))
    assert cutoff.exact and cutoff.score == 0.5


@pytest.mark.parametrize("name", ["br", "cc", "lp", "rakel"])
def test_the_shared_svms_take_c(name):
    ours, theirs, usual = (
        label_scores(METHODS[name].build(setting).fit(X, Y), X)
        for setting in ({"cost": 8}, {"estimator": SVC(C=8, kernel="linear")}, {})
    )
    np.testing.assert_allclose(ours, theirs, atol=0.02)
    assert abs(ours - usual).max() > 0.3


@pytest.mark.parametrize("weights", [None, np.ones(len(X))])
def test_the_solvers_for_many_rows_take_c(monkeypatch, weights):
    monkeypatch.setattr(svm, "MAX_GRAM_ROWS", 10)
    ours = BinaryRelevance(cost=8).fit(X, Y, weights)
    theirs = BinaryRelevance(estimator=LinearSVC(C=8, tol=1e-8)).fit(X, Y)
    np.testing.assert_allclose(ours.decision_function(X), theirs.decision_function(X), atol=0.02)


def test_settings_share_fits_only_with_the_same_learner():
    forest = {"learner": "random-forest", "n_trees": 2}
    settings = [{}, {"cost": 16}, forest, forest | {"random_state": 1}, {"labelset_size": 1}]
    models = [Rakel(**{"labelset_size": 2, "random_state": 0} | each) for each in settings]
    shared = dict(Rakel.score_variants(models, X, Y, X))
    for position, model in enumerate(models):
        np.testing.assert_array_equal(shared[position], model.fit(X, Y).predict_proba(X))


def test_another_learners_settings_are_not_shown_and_stay_out_of_keys():
    data, br = load_named("photos"), METHODS["br"]
    split = Protocol("folds", 2).splits(data, 0)[0]

    def key(**setting):
        return Unit(data, br, setting, split, 0).key

    assert key() == key(learner="svm", n_trees=20) != key(cost=2.0)
    assert key(learner="xgboost") == key(learner="xgboost", cost=2.0)
    assert key(learner="xgboost") != key(learner="xgboost", n_trees=20)
    assert [p.name for p in br.parameters_for({})] == ["cost", "learner"]
    assert br.describe({"n_trees": 20}, 6) == "BR"


def test_a_learner_and_an_estimator_together_are_refused():
    with pytest.raises(ValueError, match="choose one of them"):
        BinaryRelevance(learner="logistic", estimator=SVC()).fit(X, Y)


def test_a_pickle_from_before_the_choice_has_the_svm():
    model = BinaryRelevance().fit(X, Y)
    expected = model.decision_function(X)
    for name in ("random_state", *(parameter.name for parameter in LEARNER_PARAMETERS)):
        delattr(model, name)
    old = pickle.loads(pickle.dumps(model))
    assert old.get_params() == BinaryRelevance().get_params()
    np.testing.assert_array_equal(old.fit(X, Y).decision_function(X), expected)
