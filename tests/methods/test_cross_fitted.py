"""The cross-fitted MLL-BCT: what its last stage may see, and the work that its settings share."""

from collections import Counter

import numpy as np
import pytest
from scipy import sparse
from scipy.spatial.distance import cdist
from sklearn.metrics import roc_auc_score

from mlcore import MLLBCT, CrossFittedMLLBCT
from mlcore.evaluation.metrics import all_metrics
from mlcore.methods.boosting import cross_fitted, kernel_ridge
from mlcore.methods.boosting.br_xgboost import BRXGBoost
from mlcore.methods.boosting.cross_fitted import FoldTrees, stratified_folds
from mlcore.methods.boosting.kernel_ridge import KernelRidge
from mlcore.methods.boosting.layout import BinnedRows
from mlcore.methods.boosting.row_groups import RowGrouper
from mlcore.methods.boosting.staged import remembered_grouper
from tests.methods.small_data import learnable
from tests.real_data import halves, mulan_pair


@pytest.fixture(params=["dense", "mostly zeros"])
def rows(request):
    X, Y, X_test, _ = learnable(n_rows=120, n_labels=3)
    if request.param == "mostly zeros":
        X, X_test = (sparse.csr_matrix(part * (part > 1)) for part in (X, X_test))
    return X, Y, X_test


def model(**options):
    return CrossFittedMLLBCT(**{"n_trees": 15, "random_state": 0, "n_jobs": 1, **options})


def test_a_rows_margin_does_not_depend_on_its_own_label(rows, monkeypatch):
    X, Y, _ = rows
    X, y, folds = X.astype("f"), Y[:, 0], np.arange(len(Y)) % 3
    monkeypatch.setattr(cross_fitted, "stratified_folds", lambda *_: folds)
    # Shuffling keeps the label's frequency, from which every booster starts.
    shuffled = y.copy()
    shuffled[folds == 0] = np.random.RandomState(0).permutation(y[folds == 0])
    before, after = (
        FoldTrees.grow(BinnedRows(X).matrix(), labels, 0.5, 15, 3, seed=0).out_of_fold(X)
        for labels in (y, shuffled)
    )
    np.testing.assert_array_equal(after[folds == 0], before[folds == 0])
    assert (after != before)[folds != 0].all()


def solved_by_hand(X, Y, X_new, gamma, penalty):
    """Kernel ridge regression with a free intercept, from its linear system."""
    kernel, ones = np.exp(-gamma * cdist(X, X, "sqeuclidean")), np.ones((len(X), 1))
    system = np.block([[kernel + penalty * np.eye(len(X)), ones], [ones.T, 0]])
    solution = np.linalg.solve(system, np.vstack([Y, np.zeros(Y.shape[1])]))
    return np.exp(-gamma * cdist(X_new, X, "sqeuclidean")) @ solution[:-1] + solution[-1]


@pytest.mark.parametrize("layout", [np.array, sparse.csr_matrix])
@pytest.mark.parametrize("n_labels", [1, 3])
def test_a_rows_ridge_score_is_that_of_a_fit_without_the_row(layout, n_labels):
    X, Y, X_test, _ = learnable(n_rows=40, n_labels=n_labels)
    ridge, left_out = KernelRidge.fit(layout(X), Y, seed=0)
    assert 1 / ridge.gamma == pytest.approx(cdist(X, X, "sqeuclidean").mean())

    def by_hand(penalty):
        others = ~np.eye(len(X), dtype=bool)
        return np.vstack([solved_by_hand(X[o], Y[o], X[~o], ridge.gamma, penalty) for o in others])

    best = min(kernel_ridge.PENALTIES, key=lambda penalty: ((by_hand(penalty) - Y) ** 2).mean())
    np.testing.assert_allclose(left_out, by_hand(best), atol=1e-6)
    expected = solved_by_hand(X, Y, X_test, ridge.gamma, best)
    np.testing.assert_allclose(ridge.scores(layout(X_test)), expected, atol=1e-6)


def test_few_landmarks_give_nearly_the_exact_ridge(monkeypatch):
    X, Y, X_test, _ = learnable(n_rows=200, n_features=4)
    exact = KernelRidge.fit(X, Y, seed=0)[0].scores(X_test)
    monkeypatch.setattr(kernel_ridge, "MOST_LANDMARKS", 60)
    ridge, _ = KernelRidge.fit(X, Y, seed=0)
    assert len(ridge.landmarks) == 60
    assert np.abs(ridge.scores(X_test) - exact).mean() < 0.02


def test_stage_3_cannot_tell_random_labels_from_its_input_but_the_papers_can(monkeypatch):
    random = np.random.RandomState(0)
    X, Y = random.normal(size=(400, 20)), (random.random_sample((400, 4)) < 0.4).astype(int)
    seen = []
    monkeypatch.setattr(cross_fitted, "BinnedRows", lambda X: seen.append(X) or BinnedRows(X))
    model(n_trees=60).fit(X, Y)
    assert roc_auc_score(Y, seen[0][:, :4]) == pytest.approx(0.5, abs=0.06)

    papers = MLLBCT(n_trees=60, random_state=0).fit(X, Y)
    original = papers.stage_rows(X).original
    sums = [m.trees.values(m.trees.leaves(original)).sum(axis=1) for m in papers.label_models_]
    assert roc_auc_score(Y, np.column_stack(sums)) > 0.9


@pytest.mark.parametrize(("n_rows", "positives", "n_folds"), [(50, 2, 5), (53, 17, 4), (4, 2, 10)])
def test_folds_share_out_the_rows_and_the_positives(n_rows, positives, n_folds):
    random = np.random.RandomState(0)
    y = random.permutation(n_rows) < positives
    folds = stratified_folds(y, n_folds, random.random_sample(n_rows))
    for part in (folds, folds[y], folds[~y]):
        assert np.ptp(np.bincount(part, minlength=n_folds)) <= 1


def test_shared_work_is_done_once_and_changes_no_number(rows, monkeypatch):
    X, Y, X_test = rows
    settings = [
        {"n_trees": 5},
        {"n_folds": 2, "n_trees": 4},
        {"feature_ratio": 0.6, "n_trees": 8},
        {"n_trees": 15},
        {"use_ridge": False},
    ]
    separate = [model(**setting).fit(X, Y).predict_proba(X_test) for setting in settings]
    remembered_grouper.cache_clear()
    fits = Counter()

    def count(owner, name, key):
        original = getattr(owner, name)
        monkeypatch.setattr(owner, name, lambda *args: fits.update([key(args)]) or original(*args))

    count(FoldTrees, "grow", lambda args: args[2:5])
    count(KernelRidge, "fit", lambda _: "ridge")
    count(RowGrouper, "fit", lambda _: "cf-tree")
    models = [model(n_jobs=2, **setting) for setting in settings]
    shared = dict(CrossFittedMLLBCT.score_variants(models, X, Y, X_test))
    assert fits == {(0.3, 15, 5): 3, (0.3, 4, 2): 3, (0.6, 8, 5): 3, "ridge": 1, "cf-tree": 1}
    for position, scores in enumerate(separate):
        np.testing.assert_array_equal(shared[position], scores)
    assert len({scores.tobytes() for scores in separate}) == len(settings)


@pytest.mark.parametrize("n_jobs", [None, 3, -1])
def test_any_number_of_threads_gives_the_same_numbers(rows, n_jobs):
    X, Y, X_test = rows
    scores = model(n_jobs=n_jobs).fit(X, Y).predict_proba(X_test)
    np.testing.assert_array_equal(scores, model().fit(X, Y).predict_proba(X_test))


def test_constant_labels_keep_their_value_and_a_lone_positive_gets_no_trees(rows):
    X, Y, X_test = rows
    row = np.arange(len(Y))
    fitted = model().fit(X, np.column_stack([Y, row < 0, row >= 0, row < 1, row < 2]))
    assert [trees is None for trees in fitted.fold_trees_[3:]] == [True, True, True, False]
    assert "3 of 7 labels" in fitted.notes_[-1]
    scores = fitted.predict_proba(X_test)
    assert (scores[:, 3] == 0).all() and (scores[:, 4] == 1).all()
    assert (scores[:, 5:] > 0).all() and scores[:, 5:].mean() < 0.05


def test_it_ranks_a_label_too_rare_for_the_papers_trees():
    X, Y, X_test, _ = learnable(n_rows=200, n_features=5)
    cut = np.sort(X[:, 4])[-2]
    Y = np.column_stack([Y, X[:, 4] >= cut])
    ours = model(n_trees=50).fit(X, Y).predict_proba(X_test)[:, -1]
    papers = MLLBCT(n_trees=50, random_state=0).fit(X, Y).predict_proba(X_test)[:, -1]
    assert roc_auc_score(X_test[:, 4] >= cut, ours) > 0.9
    assert np.ptp(papers) == 0


def test_it_beats_the_papers_form_and_plain_xgboost_on_emotions():
    X, Y, X_test, Y_test = halves(mulan_pair("emotions"))

    def measured(estimator):
        scores = estimator(random_state=0).fit(X, Y).predict_proba(X_test)
        metrics = all_metrics(Y_test, (scores > 0.5).astype(int), scores)
        return np.array([metrics["average_precision"], metrics["micro_f1"]])

    assert (measured(CrossFittedMLLBCT) > [measured(MLLBCT), measured(BRXGBoost)]).all()
