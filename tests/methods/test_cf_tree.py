import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.cluster.hierarchy import fcluster, linkage
from sklearn.cluster import Birch
from sklearn.metrics import adjusted_rand_score

from mlcore.methods.boosting.birch import birch, ward
from mlcore.methods.boosting.cf_tree import CFTree, centroid, count, is_within, of_rows, radius


@st.composite
def point_sets(draw):
    """Smooth or gridded rows; the grid brings ties and repeats."""
    random = np.random.RandomState(draw(st.integers(0, 1000)))
    points = random.rand(draw(st.integers(1, 80)), draw(st.integers(1, 6)))
    return (points * 2).round() / 2 if draw(st.booleans()) else points


def test_a_cf_gives_the_centroid_and_radius_of_its_rows():
    cf = of_rows(np.array([[2.0, 5], [3, 2], [4, 3]])).sum(axis=0)
    assert cf.tolist() == [3, 29 + 38, 9, 10]
    assert centroid(cf) == pytest.approx([3, 10 / 3])
    assert radius(cf) == pytest.approx(np.sqrt((2 + 14 / 3) / 3))


@settings(max_examples=80, deadline=None, derandomize=True)
@given(point_sets(), st.floats(0, 0.6), st.integers(2, 6))
def test_the_tree_keeps_its_invariants(points, threshold, branching):
    tree = CFTree(threshold, branching).extend(of_rows(points))
    assert tree.entries().sum(axis=0) == pytest.approx(of_rows(points).sum(axis=0))
    assert (radius(tree.entries()) <= threshold).all()

    level = [tree.root]
    while tree.nodes[level[0]].children:
        for node in (tree.nodes[number] for number in level):
            sums = [tree.nodes[child].cfs.sum(axis=0) for child in node.children]
            assert node.cfs == pytest.approx(np.array(sums))
        level = [child for number in level for child in tree.nodes[number].children]
    assert all(1 <= len(node.cfs) <= branching for node in tree.nodes)
    assert level == [n for n in tree.leaves() if not tree.nodes[n].children] == tree.leaves()
    assert [level[leaf] for leaf in tree.leaf_of(points)] == [tree.path(p)[-1][0] for p in points]


@settings(max_examples=80, deadline=None, derandomize=True)
@given(point_sets(), st.booleans())
def test_a_cf_is_within_its_own_radius_and_no_less(points, alike):
    cf = of_rows(points[[0] * len(points)] if alike else points).sum(axis=0)
    assert is_within(cf, radius(cf))
    assert radius(cf) == 0 or not is_within(cf, np.nextafter(radius(cf), 0))


@pytest.mark.parametrize("seed", range(4))
def test_phase_one_finds_the_entries_of_scikit_learns_birch(seed):
    points = np.random.RandomState(seed).rand(400, 3)
    ours = centroid(CFTree(0.1, 8).extend(of_rows(points)).entries())
    theirs = Birch(threshold=0.1, branching_factor=8, n_clusters=None).fit(points)
    assert len(ours) > 64
    assert np.sort(ours, axis=0) == pytest.approx(np.sort(theirs.subcluster_centers_, axis=0))


def test_insertions_tell_what_happened():
    tree = CFTree(threshold=0.5, branching_factor=2)
    first, near, far, farther = (
        tree.insert(cf) for cf in of_rows(np.array([[0], [1], [5.0], [7]]))
    )
    assert first.nearest is None
    assert near.absorbed and near.nearest.tolist() == [1, 0, 0]
    assert not far.absorbed and not far.splits
    assert farther.splits == [(0, 1)]
    assert [centroid(tree.nodes[n].cfs).ravel().tolist() for n in tree.leaves()] == [[0.5], [5, 7]]


@pytest.mark.parametrize("branching", [2, 3])
@pytest.mark.parametrize(
    "points", [np.arange(300.0)[:, None], 0.97 ** np.arange(300)[:, None], np.eye(300)]
)
def test_rows_in_an_unlucky_order_do_not_make_the_tree_tall(points, branching):
    tree = CFTree(0, branching).extend(of_rows(points))
    assert len(tree.entries()) == 300
    assert len(tree.path(points[0])) <= 2 * np.log2(300) + 2


def test_identical_rows_make_one_entry_despite_rounding():
    tree = CFTree(0, 2).extend(of_rows(np.tile([0.1, 0.7, 1 / 3], (500, 1))))
    assert count(tree.entries()).tolist() == [500]


@pytest.mark.parametrize("seed", range(4))
def test_ward_on_entries_equals_scipys_ward_on_their_rows(seed):
    random = np.random.RandomState(seed)
    centres, sizes = random.rand(30, 3), random.randint(1, 20, 30)
    ours = ward(of_rows(centres) * sizes[:, None], 5)
    theirs = fcluster(linkage(centres.repeat(sizes, axis=0), "ward"), 5, "maxclust")
    assert adjusted_rand_score(ours.repeat(sizes), theirs) == 1


@settings(max_examples=80, deadline=None, derandomize=True)
@given(point_sets(), st.floats(0, 1.2), st.integers(2, 6), st.integers(1, 20), st.integers(1, 9))
def test_the_four_phases_meet_their_limits(points, threshold, branching, max_entries, n_clusters):
    found = birch(
        points,
        threshold=threshold,
        branching_factor=branching,
        max_entries=max_entries,
        n_clusters=n_clusters,
    )
    entries = found.tree.entries()
    data_radius = np.sqrt(points.var(axis=0).sum())
    assert found.rounds[0][0] == pytest.approx(threshold * data_radius, abs=1e-6)
    assert all(n_entries > max_entries for _, n_entries in found.rounds[:-1])
    assert len(entries) <= max_entries
    assert count(entries).sum() == len(points)
    assert len(found.centres) == len(set(found.entry_clusters)) == min(n_clusters, len(entries))
    distances = np.linalg.norm(points[:, None] - found.centres, axis=2)
    chosen = distances[np.arange(len(points)), found.cluster_of(points)]
    assert chosen == pytest.approx(distances.min(axis=1))
