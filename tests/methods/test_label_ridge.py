import numpy as np
from scipy import sparse
from sklearn.linear_model import RidgeCV
from sklearn.metrics import roc_auc_score
from sklearn.preprocessing import MinMaxScaler

from mlcore.methods.baselines.label_ridge import PENALTIES, LabelRidge
from tests.methods.small_data import learnable

X, Y, X_TEST, Y_TEST = learnable()


def test_it_agrees_with_scikit_learns_ridge_dense_or_sparse():
    scaler = MinMaxScaler().fit(X)
    theirs = RidgeCV(PENALTIES).fit(scaler.transform(X), Y)
    expected = theirs.predict(scaler.transform(X_TEST)) - 0.5
    for layout in (np.asarray, sparse.csr_matrix):
        ours = LabelRidge().fit(layout(X), Y)
        assert ours.penalty_ == theirs.alpha_
        np.testing.assert_allclose(ours.decision_function(layout(X_TEST)), expected, atol=1e-9)


def test_a_hint_is_trusted_as_far_as_it_helps_and_finds_a_label_that_no_row_had():
    random = np.random.RandomState(0)
    seen = Y * [0, 1, 1, 1]

    def hinted(rows, labels):
        return np.hstack([rows, labels + random.normal(0, 0.3, labels.shape)])

    helped = LabelRidge(hinted=True).fit(hinted(X, seen), seen)
    misled = LabelRidge(hinted=True).fit(hinted(X, random.permutation(seen)), seen)
    assert misled.hint_weight_ < 0.1 < 0.3 < helped.hint_weight_
    assert roc_auc_score(Y_TEST[:, 0], helped.decision_function(hinted(X_TEST, Y_TEST))[:, 0]) > 0.9
