import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from scipy.spatial.distance import cdist
from sklearn.cluster import KMeans

from mlcore.methods.labelsets.balanced_kmeans import (
    MAX_PASSES,
    Step,
    balanced_kmeans,
    cluster_cap,
    co_occurrence,
)


@st.composite
def runs(draw):
    n_rows, n_labels = draw(st.integers(1, 12)), draw(st.integers(1, 14))
    Y = draw(arrays(int, (n_rows, n_labels), elements=st.integers(0, 1)))
    starts = draw(st.lists(st.integers(0, n_labels - 1), min_size=1, unique=True))
    cap = cluster_cap(n_labels, len(starts))
    return Y, cap, balanced_kmeans(co_occurrence(Y), starts, cap)


@given(runs())
def test_every_pass_gives_each_label_one_cluster_and_no_cluster_is_empty_or_over_the_cap(run):
    Y, cap, passes = run
    for one in passes:
        assert sorted(np.concatenate(one.clusters)) == list(range(Y.shape[1]))
        assert all(1 <= len(cluster) <= cap for cluster in one.clusters)


@given(runs())
def test_distances_are_euclidean_to_the_means_of_the_last_passs_clusters(run):
    Y, _, passes = run
    for one in passes:
        centres = [Y[:, labels].mean(axis=1) for labels in one.centres]
        np.testing.assert_allclose(one.distances, cdist(Y.T, centres), atol=1e-12)
    assert [one.centres for one in passes[1:]] == [one.clusters for one in passes[:-1]]
    assert passes[-1].clusters == passes[-1].centres or len(passes) == MAX_PASSES


@given(runs())
def test_a_label_misses_a_nearer_cluster_only_if_that_is_full_of_nearer_labels(run):
    _, cap, passes = run
    for one in passes:
        if any(step.kind == "refill" for step in one.steps):
            continue
        for home, labels in enumerate(one.clusters):
            for label in labels:
                for nearer in np.flatnonzero(one.distances[label] < one.distances[label, home]):
                    rivals = one.distances[one.clusters[nearer], nearer]
                    assert len(rivals) == cap and rivals.max() <= one.distances[label, nearer]


def test_a_full_cluster_evicts_its_farthest_member_not_the_newcomer():
    # Labels 1 and 2 both want label 0's cluster; 1 comes first, but 2 is nearer.
    Y = np.array([[1, 1, 1, 1, 0, 0], [1, 1, 0, 0, 0, 0], [1, 1, 1, 0, 0, 0], [0, 0, 0, 0, 1, 1]]).T
    first = balanced_kmeans(co_occurrence(Y), [0, 3], cap=2)[0]
    assert first.steps[2:5] == [Step("place", 2, 0), Step("evict", 1, 0), Step("place", 1, 1)]
    assert first.clusters == [[0, 2], [1, 3]]


def test_identical_labels_leave_no_cluster_empty():
    last = balanced_kmeans(co_occurrence(np.ones((5, 4))), [0, 1, 2], cap=2)[-1]
    assert sorted(map(len, last.clusters)) == [1, 1, 2]
    assert last.steps[-1].kind == "refill"


@pytest.mark.parametrize("seed", range(5))
def test_without_a_cap_it_is_scikit_learns_k_means(seed):
    random = np.random.RandomState(seed)
    Y = (random.random_sample((4000, 30)) < random.random_sample(30)).astype(int)
    passes = balanced_kmeans(co_occurrence(Y), [0, 1, 2], cap=30)
    expected = KMeans(3, init=Y.T[:3], n_init=1, tol=0).fit_predict(Y.T)
    assert passes[-1].clusters == [np.flatnonzero(expected == c).tolist() for c in range(3)]
