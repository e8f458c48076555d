import pickle

import numpy as np
import pytest
from scipy import sparse
from sklearn.cluster import DBSCAN
from sklearn.datasets import make_blobs
from sklearn.metrics import adjusted_rand_score

from mlcore.methods.boosting import row_groups as density
from mlcore.methods.boosting.row_groups import REDUCED_WIDTH, RowGrouper

X, BLOBS = make_blobs(240, 5, centers=4, cluster_std=0.4, random_state=0)

every_kind = pytest.mark.parametrize(
    "kind",
    [
        {"method": "cf-tree"},
        {"feature": "leaf", "branching_factor": 2, "threshold": 0.05},
        {"method": "k-means"},
        {"method": "dbscan"},
        {"method": "none"},
    ],
    ids=["cluster", "leaf", "k-means", "dbscan", "none"],
)


@pytest.mark.parametrize("method", ["cf-tree", "k-means"])
def test_separate_blobs_are_found_in_rows_never_seen(method):
    grouper = RowGrouper(method=method, threshold=0.2, n_clusters=4, random_state=0).fit(X[::2])
    assert adjusted_rand_score(grouper.predict(X[1::2]), BLOBS[1::2]) == 1


@every_kind
def test_a_rows_group_depends_on_nothing_but_the_row(kind):
    grouper = RowGrouper(**kind, random_state=0).fit(X)
    assert 0 <= grouper.groups_.min() <= grouper.groups_.max() < grouper.n_groups_
    assert [grouper.predict(X[[i]])[0] for i in range(20)] == grouper.groups_[:20].tolist()


@every_kind
def test_it_survives_pickle(kind):
    grouper = RowGrouper(**kind, random_state=0).fit(X[::2])
    assert (pickle.loads(pickle.dumps(grouper)).predict(X) == grouper.predict(X)).all()


@every_kind
@pytest.mark.parametrize("shape", [(1, 1), (2, 3), (30, 2), (3, 400)])
@pytest.mark.parametrize("value", [0, 0.3])
@pytest.mark.filterwarnings("error")
def test_identical_rows_share_one_group(kind, shape, value):
    grouper = RowGrouper(**kind, random_state=0).fit(np.full(shape, float(value)))
    assert grouper.groups_.tolist() == [0] * shape[0]


@every_kind
@pytest.mark.parametrize("width", [40, 2000])
def test_sparse_and_dense_rows_get_the_same_groups(kind, width):
    rows = sparse.random(120, width, density=0.2, format="csr", random_state=0)
    fitted = [RowGrouper(**kind, random_state=0).fit(each) for each in (rows, rows.toarray())]
    assert (fitted[0].groups_ == fitted[1].groups_).all()


def test_wide_rows_are_reduced():
    rows = sparse.random(100, 5000, density=0.01, format="csr", random_state=0)
    assert RowGrouper(random_state=0).fit(rows).birch_.centres.shape[1] == REDUCED_WIDTH


def test_wide_rows_are_grouped_by_their_words_and_not_by_their_length():
    random = np.random.RandomState(0)
    topics = np.arange(200) % 2
    words = (random.rand(200, 400) < 0.3) & (np.arange(400) % 2 == topics[:, None])
    rows = sparse.csr_matrix(words * random.lognormal(sigma=2, size=(200, 1)))
    groups = RowGrouper(n_clusters=2, random_state=0).fit(rows).groups_
    assert adjusted_rand_score(groups, topics) > 0.8


def test_dbscan_keeps_its_clusters_and_puts_noise_and_far_rows_last():
    grouper = RowGrouper(method="dbscan").fit(X)
    theirs = DBSCAN(eps=grouper.regions_.radius, min_samples=5).fit(X)
    cores, noise = theirs.core_sample_indices_, grouper.n_groups_ - 1
    assert len(cores) == len(X) / 2
    assert adjusted_rand_score(grouper.groups_[cores], theirs.labels_[cores]) == 1
    assert ((grouper.groups_ == noise) == (theirs.labels_ == -1)).all()
    assert grouper.predict(X[:1] + 100).tolist() == [noise]


def test_dbscan_bounds_its_rows_and_its_clusters(monkeypatch):
    repeats = np.arange(100.0).repeat(6)[:, None]
    assert RowGrouper(method="dbscan").fit(repeats).n_groups_ == 64
    monkeypatch.setattr(density, "MAX_ROWS", 50)
    grouper = RowGrouper(method="dbscan", random_state=0).fit(X)
    assert len(grouper.regions_.cores) <= 50
    assert len(grouper.groups_) == len(X)


@pytest.mark.parametrize("method", ["cf-tree", "k-means"])
def test_fewer_clusters_than_asked_for_are_reported(method):
    grouper = RowGrouper(method=method, random_state=0).fit(np.eye(3).repeat(4, axis=0))
    assert grouper.n_groups_ == 3
    assert "made 3" in grouper.notes_[0]


@pytest.mark.parametrize(
    ("setting", "message"),
    [
        ({"method": "birch"}, "clustering is 'birch'; choose one of 'cf-tree'"),
        ({"feature": "entry"}, "'cluster', 'leaf'"),
        ({"threshold": -1}, "cf_threshold is -1; choose a number of at least 0"),
        ({"branching_factor": 1}, "from 2 to 1024"),
        ({"max_entries": 0}, "from 1 to 1024"),
        ({"n_clusters": 2.5}, "a whole number"),
    ],
)
def test_impossible_values_get_the_allowed_range(setting, message):
    with pytest.raises(ValueError, match=message):
        RowGrouper(**setting).fit(X)
