"""Methods over a learner of the user's choice, and the threads that such a learner sees."""

from concurrent.futures import ThreadPoolExecutor
from threading import get_ident

import numpy as np
import pytest
from sklearn import multioutput
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.dummy import DummyClassifier
from sklearn.neighbors import KNeighborsClassifier
from sklearn.preprocessing import minmax_scale
from threadpoolctl import ThreadpoolController

from mlcore import LIFT, BinaryRelevance, ClassifierChain, LCRakel
from mlcore.methods.base import label_scores
from mlcore.parallel import limited_threads
from tests.methods.small_data import learnable

X, Y, *_ = learnable()
X = minmax_scale(X)
POOLS = ThreadpoolController()


class OnlyPredicts(ClassifierMixin, BaseEstimator):
    def fit(self, X, y):
        self.inner_, self.classes_ = KNeighborsClassifier(3).fit(X, y), np.unique(y)
        return self

    def predict(self, X):
        return self.inner_.predict(X)


@pytest.mark.parametrize("learner", [OnlyPredicts(), KNeighborsClassifier(2)])
@pytest.mark.parametrize(
    "ours, theirs",
    [
        (BinaryRelevance, multioutput.MultiOutputClassifier),
        (ClassifierChain, multioutput.ClassifierChain),
    ],
)
def test_they_follow_the_learner_even_at_a_tie(ours, theirs, learner):
    model = ours(estimator=learner).fit(X, Y)
    np.testing.assert_array_equal(model.predict(X), theirs(learner).fit(X, Y).predict(X))
    assert (label_scores(model, X) == 0.5).any() == hasattr(learner, "predict_proba")
    assert not model.cutoff.exact and ours().cutoff.exact


@pytest.mark.parametrize("model", [LCRakel(estimator="svm"), LIFT(estimator=OnlyPredicts())])
def test_a_wrong_learner_gets_the_way_out(model):
    with pytest.raises(ValueError, match=r"estimator .*; choose"):
        model.fit(X, Y)


def limits(api):
    return {pool["num_threads"] for pool in POOLS.select(user_api=api).info()}


class Asks(DummyClassifier):
    def fit(self, X, y):
        self.seen_ = get_ident(), limits("blas"), limits("openmp")
        return super().fit(X, y)


def seen_in_fit(n_jobs):
    return [
        model.seen_ for model in BinaryRelevance(estimator=Asks(), n_jobs=n_jobs).fit(X, Y).models_
    ]


@pytest.mark.parametrize("n_jobs", [1, 2])
def test_a_fit_from_any_thread_has_one_blas_thread_and_restores_the_limit(n_jobs):
    with POOLS.limit(limits=2), ThreadPoolExecutor(2) as others:
        seen = [*others.map(seen_in_fit, [n_jobs] * 4), seen_in_fit(n_jobs)]
        assert limits("blas") == limits("openmp") == {2}
    for fit in seen:
        assert len({thread for thread, *_ in fit}) <= n_jobs
        assert all(blas == openmp == {1} for _, blas, openmp in fit)


def test_limited_threads_overrules_n_jobs():
    with POOLS.limit(limits=2), limited_threads(1):
        assert limits("openmp") == {1}
        assert seen_in_fit(4) == [(get_ident(), {1}, {1})] * Y.shape[1]
