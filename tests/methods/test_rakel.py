"""Labelsets, votes and shared fits of RAkEL and LC-RAKEL."""

import doctest
from math import comb, prod

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.svm import SVC
from sklearn.tree import DecisionTreeClassifier

from mlcore import BinaryRelevance, LabelPowerset, LCRakel, Rakel
from mlcore.methods.labelsets import lc_rakel
from mlcore.methods.learners import libsvm as binding
from mlcore.methods.learners import svm as trainer
from tests.methods.small_data import learnable

X, Y, X_TEST, _ = learnable(n_labels=8)
both = pytest.mark.parametrize("ensemble", [LCRakel, Rakel])


@both
@given(st.integers(1, 8), st.integers(1, 80), st.integers(0, 1000))
def test_labelsets_are_distinct_cut_to_those_that_exist_and_kept_as_m_grows(ensemble, k, m, seed):
    draw = ensemble(labelset_size=k, n_models=m, random_state=seed).draw(Y)
    assert all(len(set(labelset)) == k for labelset in draw.labelsets)
    if ensemble is LCRakel:
        clusters = draw.passes[-1].clusters
        assert all(len(set(s) & set(cluster)) == 1 for s in draw.labelsets for cluster in clusters)
        possible = prod(map(len, clusters))
    else:
        possible = comb(8, k)
    assert len({frozenset(s) for s in draw.labelsets}) == len(draw.labelsets) == min(m, possible)
    assert (f"m was cut from {m} to {possible}" in " ".join(draw.notes)) == (m > possible)
    more = ensemble(labelset_size=k, n_models=m + 5, random_state=seed).draw(Y)
    assert more.labelsets[:m] == draw.labelsets


@both
def test_drawing_does_not_list_the_combinations(ensemble):
    many = np.random.RandomState(0).randint(2, size=(20, 300))
    draw = ensemble(labelset_size=60, random_state=0).draw(many)
    assert len(draw.labelsets) == 600


@both
def test_labels_are_drawn_evenly(ensemble):
    draws = [ensemble(labelset_size=2, n_models=2, random_state=s).draw(Y) for s in range(400)]
    np.testing.assert_allclose(sum(draw.votes for draw in draws), 200, rtol=0.2)


@both
def test_a_score_is_the_share_of_yes_among_the_labelsets_powerset_models(ensemble):
    model = ensemble(n_models=5, random_state=1).fit(X, Y)
    votes = np.full((5, len(X_TEST), 8), np.nan)
    for ballot, labelset in zip(votes, model.labelsets_, strict=True):
        ballot[:, labelset] = LabelPowerset().fit(X, Y[:, labelset]).predict(X_TEST)
    expected = np.ma.masked_invalid(votes).mean(axis=0).filled(0)
    np.testing.assert_allclose(model.predict_proba(X_TEST), expected)


def test_a_tie_is_a_yes_unless_strict():
    model = LCRakel(labelset_size=2, random_state=0).fit(X, Y)
    ties = model.predict_proba(X_TEST) == 0.5
    lenient, strict = model.predict(X_TEST), model.set_params(strict=True).predict(X_TEST)
    assert ties.any()
    np.testing.assert_array_equal(lenient - strict, ties)


@both
def test_a_label_in_no_labelset_scores_zero_and_the_user_is_told(ensemble):
    model = ensemble(n_models=1, random_state=0).fit(X, Y)
    assert not np.delete(model.predict_proba(X_TEST), model.labelsets_[0], axis=1).any()
    assert "5 labels are in no labelset" in model.notes_[0]


@both
def test_the_ends_of_k_are_binary_relevance_and_label_powerset(ensemble):
    for k, plain in ((1, BinaryRelevance()), (8, LabelPowerset())):
        predicted = ensemble(labelset_size=k).fit(X, Y).predict(X_TEST)
        np.testing.assert_array_equal(predicted, plain.fit(X, Y).predict(X_TEST))


def test_too_large_a_k_is_refused_but_the_default_is_cut():
    with pytest.raises(ValueError, match=r"is 9, but this data set has 8 labels; .* from 1 to 8"):
        LCRakel(labelset_size=9).fit(X, Y)
    model = LCRakel().fit(X, Y[:, :2])
    assert model.labelsets_ == [[0, 1]] and "k was cut from 3 to 2" in model.notes_[0]


def test_the_fit_uses_the_clusters_and_labelsets_of_draw():
    model = LCRakel(random_state=3)
    draw = model.draw(Y)
    model.fit(X, Y)
    assert (model.label_clusters_, model.labelsets_) == (draw.passes[-1].clusters, draw.labelsets)


def counted(monkeypatch, module, name):
    calls, real = [], getattr(module, name)
    monkeypatch.setattr(module, name, lambda *given: calls.append(given) or real(*given))
    return calls


@both
def test_a_sweep_of_m_and_t_is_one_fit_and_k_shares_the_gram_matrix(ensemble, monkeypatch):
    solves = counted(monkeypatch, binding, "solve")
    grams = counted(monkeypatch, trainer, "inner_products")
    models = [
        ensemble(labelset_size=k, n_models=m, threshold=t, random_state=0)
        for k in (2, 3)
        for m in (4, 12, 8)
        for t in (0.3, 0.5)
    ]
    assert len(list(ensemble.score_variants(models, X, Y, X_TEST))) == 12
    assert (len(solves), len(grams)) == (2 * 12, 1)


def test_variants_with_different_learners_do_not_share_models():
    learners = [None, DecisionTreeClassifier(max_features=1), SVC()]
    models = [Rakel(estimator=learner, random_state=0) for learner in learners]
    for position, scores in list(Rakel.score_variants(models, X, Y, X_TEST)):
        np.testing.assert_array_equal(scores, models[position].fit(X, Y).predict_proba(X_TEST))


def test_the_docstrings_example_runs():
    result = doctest.testmod(lc_rakel)
    assert result.attempted and not result.failed
