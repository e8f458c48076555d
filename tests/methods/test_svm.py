"""The fast paths give what scikit-learn's public classes give."""

import sys
from functools import cache
from types import SimpleNamespace

import numpy as np
import pytest
from scipy import sparse
from sklearn import multioutput
from sklearn.linear_model import LogisticRegression
from sklearn.multiclass import OneVsRestClassifier
from sklearn.preprocessing import MinMaxScaler, minmax_scale
from sklearn.svm import SVC, LinearSVC

from mlcore import BinaryRelevance, ClassifierChain, LabelPowerset, LCRakel
from mlcore.methods.base import label_scores
from mlcore.methods.learners import libsvm as binding
from mlcore.methods.learners import svm as trainer
from mlcore.methods.learners.newton import NewtonSolver
from mlcore.methods.learners.svm import SVMTrainer
from mlcore.methods.learners.svm_models import PairSupport, PairWeights
from tests.methods.small_data import learnable

X, Y, X_TEST, Y_TEST = learnable(n_rows=200, n_labels=6)
SCALED, SCALED_TEST = map(MinMaxScaler().fit(X).transform, (X, X_TEST))
layouts = pytest.mark.parametrize("layout", [np.array, sparse.csr_matrix])


def classes_of(n_labels):
    return np.unique(Y[:, :n_labels], axis=0, return_inverse=True)[1]


def test_the_private_binding_gives_svcs_solution(capfd):
    gram, classes = SCALED @ SCALED.T, classes_of(3)
    solution = binding.solve(gram, classes)
    assert binding.binding_works()
    assert capfd.readouterr().out == ""
    svc = SVC(kernel="precomputed").fit(gram, classes)
    expected = (svc.support_, svc.n_support_, svc.dual_coef_, svc.intercept_)
    for ours, theirs in zip(solution, expected, strict=True):
        np.testing.assert_array_equal(ours, theirs)


@layouts
@pytest.mark.parametrize("n_labels, form", [(1, PairWeights), (3, PairWeights), (6, PairSupport)])
def test_both_forms_of_the_model_cast_svcs_votes(layout, n_labels, form):
    classes, svms = classes_of(n_labels), SVMTrainer(layout(SCALED))
    [model] = svms.fit_classes([classes], n_jobs=1)
    svc = SVC(kernel="precomputed").fit(svms.gram, classes)
    assert isinstance(model, form)
    expected = svc.predict(SCALED_TEST @ SCALED.T)
    np.testing.assert_array_equal(model.predict(layout(SCALED_TEST)), expected)


@pytest.mark.parametrize("changed", [None, SimpleNamespace(set_verbosity_wrap=id, fit=len)])
def test_without_the_binding_svc_casts_the_same_votes(changed, monkeypatch):
    def scores():
        repeating = (X[:, :5] > 0).astype(float)
        models = LCRakel(random_state=0), LCRakel(labelset_size=1, random_state=0)
        return [
            label_scores(model.fit(rows, Y), rows)
            for model in (*models, BinaryRelevance())
            for rows in (X, repeating)
        ]

    expected = scores()
    monkeypatch.setitem(sys.modules, "sklearn.svm._libsvm", changed)
    monkeypatch.setattr(binding, "binding_works", cache(binding.binding_works.__wrapped__))
    assert not binding.binding_works()
    np.testing.assert_array_equal(scores(), expected)


def test_merging_equal_rows_keeps_the_solution(monkeypatch):
    rows, classes = (X[:, :5] > 0).astype(float), classes_of(2)
    solve, merged = binding.solve, []
    monkeypatch.setattr(binding, "solve", lambda *given: merged.append(given[2]) or solve(*given))
    [model] = SVMTrainer(rows).fit_classes([classes], n_jobs=1)
    assert merged[0].sum() == 200 and np.count_nonzero(merged[0]) < 100
    np.testing.assert_allclose(
        model.weights.T, SVC(kernel="linear").fit(rows, classes).coef_, atol=0.01
    )


@pytest.mark.parametrize("target", [Y[:, 0], np.arange(200) == 7, np.arange(200) % 2])
def test_newtons_method_finds_linear_svcs_minimum(target):
    weights, intercept = NewtonSolver(SCALED).fit(target)
    expected = LinearSVC(dual=False, tol=1e-10).fit(SCALED, target)
    np.testing.assert_allclose(weights, expected.coef_[0], atol=1e-5)
    assert intercept == pytest.approx(expected.intercept_[0], abs=1e-5)


@pytest.mark.parametrize("newton_features", [0, 512])
@pytest.mark.parametrize("method", [LCRakel, BinaryRelevance, ClassifierChain, LabelPowerset])
def test_past_the_stated_size_a_linear_solver_takes_over_and_says_so(
    method, newton_features, monkeypatch
):
    def build(**options):
        return method(**options, **{"random_state": 0} if method is LCRakel else {})

    assert not any("linear solver" in note for note in build().fit(X, Y).notes_)
    monkeypatch.setattr(trainer, "MAX_GRAM_ROWS", 199)
    monkeypatch.setattr(trainer, "_MAX_NEWTON_FEATURES", newton_features)
    model = build(n_jobs=3).fit(X, Y)
    assert "more than 199 training rows the SVMs use a linear solver" in model.notes_[-1]
    public = build(estimator=LinearSVC(dual=False, tol=1e-8)).fit(X, Y)
    assert (model.predict(X_TEST) == public.predict(X_TEST)).mean() > 0.995
    alone = build(n_jobs=1).fit(X, Y)
    np.testing.assert_array_equal(label_scores(model, X_TEST), label_scores(alone, X_TEST))


@pytest.mark.parametrize("learner", [None, LogisticRegression()])
@pytest.mark.parametrize(
    "method, peer",
    [(BinaryRelevance, OneVsRestClassifier), (ClassifierChain, multioutput.ClassifierChain)],
)
def test_per_label_methods_match_scikit_learns(method, peer, learner):
    model = method(estimator=learner).fit(X, Y)
    expected = peer(learner or SVC(kernel="linear")).fit(minmax_scale(X), Y)
    assert hasattr(model, "predict_proba") == (learner is not None)
    np.testing.assert_allclose(
        label_scores(model, X_TEST), label_scores(expected, SCALED_TEST), atol=0.01
    )


def test_label_powerset_only_gives_combinations_that_it_saw():
    many = np.tile(Y, 3)
    predicted = LabelPowerset().fit(X, many).predict(X_TEST)
    assert set(map(tuple, predicted)) <= set(map(tuple, many))
    np.testing.assert_array_equal(predicted[:, :6], LabelPowerset().fit(X, Y).predict(X_TEST))
