"""The slim forest against scikit-learn's own."""

import numpy as np
import pytest
from scipy import sparse
from sklearn.datasets import make_multilabel_classification
from sklearn.ensemble import ExtraTreesRegressor

from mlcore.features.scaling import FeatureScaler
from mlcore.methods.baselines.extra_trees import ExtraTrees


@pytest.mark.parametrize("store", [np.asarray, sparse.csr_matrix])
@pytest.mark.parametrize("leaf", [1, 4])
def test_scores_are_those_of_scikit_learns_forest(store, leaf):
    X, Y = make_multilabel_classification(150, 20, random_state=0)
    X, X_test, Y = store(X[:100]), store(X[100:]), Y[:100]
    scaler = FeatureScaler().fit(X)
    forest = ExtraTreesRegressor(10, max_features="sqrt", min_samples_leaf=leaf, random_state=3)
    expected = forest.fit(scaler.transform(X), Y).predict(scaler.transform(X_test))
    ours = ExtraTrees(n_trees=10, min_samples_leaf=leaf, random_state=3).fit(X, Y)
    np.testing.assert_allclose(ours.predict_proba(X_test), expected)
