"""Each fast solver against a library or the formulas written out."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse
from sklearn.cluster import KMeans
from sklearn.datasets import make_multilabel_classification
from sklearn.linear_model import Lasso, LogisticRegression
from sklearn.preprocessing import minmax_scale, normalize
from sklearn.svm import SVC

from mlcore import LLSF, LLSFDL
from mlcore.methods.label_specific import linear_problem
from mlcore.methods.label_specific.prototypes import k_means
from mlcore.methods.label_specific.reel import solve_lassos
from mlcore.methods.learners.interior_point import solve_svm
from mlcore.methods.learners.platt import fit_sigmoid


@given(
    seed=st.integers(0, 999),
    n_rows=st.sampled_from([2, 5, 40, 600]),
    width=st.integers(1, 12),
    share=st.sampled_from([0.0, 0.02, 0.5, 0.97]),
    cost=st.sampled_from([0.02, 1.0, 16.0]),
    repeated=st.booleans(),
)
def test_the_svm_reaches_libsvms_optimum(seed, n_rows, width, share, cost, repeated):
    random = np.random.RandomState(seed)
    y = (random.rand(n_rows) < share).astype(int)
    y[:2] = 0, 1
    X = 10 + random.randn(n_rows, width) + np.outer(y, random.randn(width))
    if repeated:
        X = X.round()[:, [0] * width]

    def objective(weights, intercept):
        hinge = np.maximum(0, 1 - (2 * y - 1) * (X @ weights + intercept))
        return weights @ weights / 2 + cost * hinge.sum()

    peer = SVC(kernel="linear", C=cost).fit(X - 10, y)
    best = objective(peer.coef_[0], peer.intercept_[0] - 10 * peer.coef_.sum())
    found = solve_svm(X, y, cost)
    assert objective(found[:-1], found[-1]) <= best * 1.002


@pytest.mark.parametrize("positives", [1, 3, 40])
def test_the_sigmoid_is_logistic_regression_on_platts_targets(positives):
    y = (np.arange(100) < positives).astype(int)
    margins = np.random.RandomState(0).randn(100) + 2 * y
    targets = np.where(y, (positives + 1) / (positives + 2), 1 / (102 - positives))
    peer = LogisticRegression(C=np.inf, tol=1e-10).fit(
        np.tile(margins, 2)[:, None], np.repeat([1, 0], 100), np.append(targets, 1 - targets)
    )
    assert fit_sigmoid(margins, y) == pytest.approx((peer.coef_[0, 0], *peer.intercept_), abs=1e-3)


@pytest.mark.parametrize("scale", [-1.0, 1e-4], ids=["backwards", "flat"])
def test_margins_that_say_nothing_give_the_labels_frequency(scale):
    y = (np.arange(200) < 50).astype(int)
    slope, offset = fit_sigmoid(scale * y, y)
    assert slope == 0
    assert 1 / (1 + np.exp(-offset)) == pytest.approx(0.25, abs=0.005)


@pytest.mark.parametrize("layout", [np.asarray, sparse.csr_matrix])
def test_k_means_ends_where_scikit_learns_does_from_the_same_start(layout):
    X = np.random.RandomState(0).rand(300, 6)
    start = X[np.random.RandomState(1).choice(300, 9, replace=False)]
    expected = KMeans(9, init=start, tol=0).fit(X).cluster_centers_
    np.testing.assert_allclose(k_means(layout(X), 9, np.random.RandomState(1)), expected)


def test_an_empty_cluster_restarts_from_the_farthest_row():
    X = np.array([[0.0]] * 50 + [[1.0], [5.0]])
    assert sorted(k_means(X, 3, np.random.RandomState(0)).ravel()) == pytest.approx([0, 1, 5])


def test_the_shared_lasso_matches_separate_ones_on_their_allowed_columns():
    random = np.random.RandomState(0)
    Z, Y = 0.3 * random.randn(80, 20) + 1, random.rand(80, 3).round()
    allowed = random.rand(20, 3) < 0.7
    found = solve_lassos(Z.T @ Z, Z.T @ Y, allowed, penalty=1.0)
    peer = Lasso(alpha=1 / (2 * 80), fit_intercept=False, max_iter=100_000, tol=1e-10)
    assert not found[~allowed].any()
    for target, columns in enumerate(allowed.T):
        expected = peer.fit(Z[:, columns], Y[:, target]).coef_
        np.testing.assert_allclose(found[columns, target], expected, atol=0.005)


def written_out(X, Y, alpha, beta, rho, gamma=None):
    """W and U by the authors' updates, with nothing shared or rearranged. LLSF's U stays 0."""
    X = np.column_stack([normalize(minmax_scale(X)), np.ones(len(X))])
    G, H, K = X.T @ X, X.T @ Y, Y.T @ Y
    R = 1 - normalize(Y.T) @ normalize(Y.T).T
    g, r, h, k = (np.linalg.norm(matrix, 2) ** 2 for matrix in (G, alpha * R, H, K))
    L = np.sqrt(3 * (g + r + h) + 2 * k if gamma else 2 * (g + r))
    W = old_W = np.linalg.solve(G + rho * np.eye(len(G)), H)
    U = old_U = np.linalg.solve(K + rho * np.eye(len(K)), K) if gamma else 0 * K
    t, old_t, previous = 1, 1, 0

    def shrink(A, amount):
        return np.sign(A) * np.maximum(abs(A) - amount, 0)

    for _ in range(100):
        V, Q = W + (old_t - 1) / t * (W - old_W), U + (old_t - 1) / t * (U - old_U)
        old_W, W = W, shrink(V - (G @ V + H @ U - H + alpha * V @ R) / L, beta / L)
        if gamma:
            old_U, U = U, shrink(Q - (K @ Q + H.T @ W - K) / L, gamma / L)
        old_t, t = t, (1 + np.sqrt(1 + 4 * t**2)) / 2
        J = ((X @ W + Y @ U - Y) ** 2).sum() + alpha * np.trace(R @ W.T @ W)
        J += beta * np.count_nonzero(W) + (gamma or 0) * np.count_nonzero(U)
        if J <= 0 or abs(J - previous) <= (1e-3 * previous if gamma else 1e-4):
            break
        previous = J
    return W, U


@pytest.mark.parametrize("alpha", [0.125, 1024])
@pytest.mark.parametrize(("n_rows", "width", "words"), [(120, 15, 30), (60, 900, 12)])
def test_llsf_and_llsf_dl_follow_the_authors_updates(alpha, n_rows, width, words):
    X, Y = make_multilabel_classification(n_rows, width, length=words, random_state=0)
    X = X[:, X.any(axis=0)]
    options = {"correlation_penalty": alpha, "sparsity": 0.05, "ridge": 0.1}
    W, _ = written_out(X, Y, alpha, 0.05, 0.1)
    np.testing.assert_allclose(LLSF(**options).fit(X, Y).weights_, W, atol=1e-7)
    W, U = written_out(X, Y, alpha, 0.05, 0.1, gamma=2.0)
    model = LLSFDL(**options, label_sparsity=2.0).fit(X, Y)
    np.testing.assert_allclose(model.weights_, W, atol=1e-7)
    np.testing.assert_allclose(model.label_weights_, U, atol=1e-7)


def test_the_iterative_ridge_start_for_huge_sets_gives_nearly_the_same_scores(monkeypatch):
    X, Y = make_multilabel_classification(200, 400, length=10, sparse=True, random_state=0)
    exact = LLSF().fit(X, Y).decision_function(X)
    monkeypatch.setattr(linear_problem, "_LARGEST_EXACT_START", 10)
    np.testing.assert_allclose(LLSF().fit(X, Y).decision_function(X), exact, atol=0.01)
