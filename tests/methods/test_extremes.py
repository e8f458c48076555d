"""Values and sizes at the far end of what a table holds."""

import tracemalloc

import numpy as np
import pytest
from scipy import sparse

from mlcore.methods.base import label_scores
from mlcore.methods.learners.svm_models import ClassWeights
from mlcore.methods.registry import METHODS
from tests.methods.small_data import learnable
from tests.models.walks import quick


@pytest.mark.parametrize("layout", [np.asarray, sparse.csr_matrix])
@pytest.mark.parametrize("name", METHODS)
def test_a_column_near_1e_300_gives_finite_scores_whatever_new_rows_hold(name, layout):
    X, Y, new, _ = learnable(40, 4, 3)
    X[:, 0] *= 1e-300
    new[:, 0] *= np.resize([1e-300, 1, 1e12], len(new))
    model = METHODS[name].build(quick(METHODS[name]), n_jobs=1).fit(layout(X), Y)
    assert np.isfinite(label_scores(model, layout(new))).all()


def test_label_powerset_never_holds_the_margins_of_all_rows_for_all_classes():
    points = np.random.default_rng(0).normal(size=(4000, 3))
    points /= np.linalg.norm(points, axis=1, keepdims=True)
    tracemalloc.start()
    try:
        classes = ClassWeights(points.T, np.zeros(len(points))).predict(points)
        _, peak = tracemalloc.get_traced_memory()
    finally:
        tracemalloc.stop()
    assert classes.tolist() == list(range(len(points)))
    assert peak < 8 * len(points) ** 2 / 3
