import numpy as np
import pytest
from scipy import sparse

from mlcore import MLkNN
from mlcore.methods.baselines.ml_knn import one_hot_columns


def test_a_row_is_not_its_own_neighbour_but_its_twin_is():
    X, Y = np.array([[0.0], [0], [1], [1]]), np.array([[1], [0], [1], [0]])
    # Each row's one neighbour has the other answer: (1 + 2) / 4 against (1 + 0) / 4.
    np.testing.assert_allclose(MLkNN(n_neighbors=1).fit(X, Y).posterior_, [[0.75], [0.25]])


def test_of_equally_near_rows_the_earlier_counts():
    X, Y = np.array([[0.0], [0], [1], [1]]), np.array([[1], [1], [0], [0]])
    for order, expected in ((slice(None), 1), (slice(None, None, -1), 0)):
        assert MLkNN(n_neighbors=1).fit(X[order], Y[order]).predict([[0.5]]) == expected


def test_k_is_cut_to_the_other_rows():
    model = MLkNN().fit(np.eye(4), np.eye(4))
    assert model.posterior_.shape == (4, 4) and "cut from 10 to 3" in model.notes_[0]


@pytest.mark.parametrize("layout", [np.array, sparse.csr_matrix])
def test_only_whole_one_hot_runs_are_found(layout):
    nominal = np.eye(3)[[0, 1, 2, 0]]
    overlapping = np.array([[1, 1, 0], [0, 0, 1], [0, 1, 0], [0, 0, 0]])
    number = np.full((4, 1), 0.5)
    X = np.hstack([nominal, nominal, number, overlapping])
    assert one_hot_columns(layout(X)).tolist() == [True] * 6 + [False] * 4
