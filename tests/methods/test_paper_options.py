"""The papers' further steps, and the control for LC-RAKEL's premise."""

import numpy as np
import pytest
from scipy.spatial.distance import pdist

from mlcore import MLLBCT, LCRakel
from mlcore.methods.boosting.birch import birch
from mlcore.methods.boosting.cf_tree import CFTree, count, diameter, of_rows
from mlcore.methods.boosting.row_groups import RowGrouper
from mlcore.methods.labelsets.frequency_control import explain_clusters
from mlcore.methods.registry import METHODS
from tests.methods.small_data import learnable

X, Y, *_ = learnable(n_labels=8)
CLOUD = np.random.RandomState(0).standard_t(3, size=(300, 3))


def test_the_diameter_is_the_root_mean_square_of_all_distances():
    assert diameter(of_rows(X).sum(axis=0)) == pytest.approx(np.sqrt((pdist(X) ** 2).mean()))
    two = of_rows(np.array([[0.0], [1.0]]))
    assert len(CFTree(0.7, 2).extend(two).entries()) == 1
    assert len(CFTree(0.7, 2, "diameter").extend(two).entries()) == 2
    assert diameter(CFTree(1.5, 2, "diameter").extend(of_rows(CLOUD)).entries()).max() <= 1.5


def test_strays_are_set_aside_and_no_longer_take_a_cluster():
    blobs = np.random.RandomState(0).normal([[0], [10]] * 50, 0.1)
    points = np.vstack([blobs, [[200.0]]])
    options = {"threshold": 0.02, "branching_factor": 2, "max_entries": 8, "n_clusters": 2}
    assert len(set(birch(points, **options).cluster_of(blobs))) == 1
    found = birch(points, **options, set_aside_outliers=True)
    np.testing.assert_array_equal(found.outliers, of_rows(points[-1:]))
    first, second, stray = found.cluster_of(points)[[0, 1, -1]]
    assert first != second == stray


@pytest.mark.parametrize("absorption", ["radius", "diameter"])
@pytest.mark.parametrize("branching", [2, 8])
def test_every_row_is_in_the_tree_or_an_outlier(branching, absorption):
    options = {"threshold": 0.2, "branching_factor": branching, "max_entries": 16}
    options |= {"absorption": absorption}
    earlier = RowGrouper(**options).fit(CLOUD, keep_grown=True)
    found = RowGrouper(**options, set_aside_outliers=True).fit(CLOUD, earlier=earlier).birch_
    entries = found.tree.entries()
    whole = np.vstack([entries, found.outliers]).sum(axis=0)
    np.testing.assert_allclose(whole, of_rows(CLOUD).sum(axis=0))
    assert len(entries) <= 16 and len(found.outliers)
    assert count(entries).min() > 1
    assert count(earlier.birch_.grown.entries()).sum() == len(CLOUD)


def test_a_stray_goes_back_if_a_condensed_entry_can_take_it():
    points = np.array([[0.0]] * 20 + [[2.0]] * 20 + [[50.0]] * 20 + [[1.0]])
    options = {"threshold": 0, "branching_factor": 8, "n_clusters": 2, "set_aside_outliers": True}
    assert len(birch(points, **options, max_entries=3).outliers) == 1
    found = birch(points, **options, max_entries=2)
    assert count(found.tree.entries()).tolist() == [41, 20] and not len(found.outliers)


@pytest.mark.parametrize("name", [name for name in METHODS if METHODS[name].paper])
def test_the_papers_setting_is_on_the_sliders(name):
    for key, value in METHODS[name].paper.items():
        parameter = METHODS[name].parameter(key)
        assert value in parameter.values_for(6) and value != parameter.default


def test_the_papers_setting_reaches_the_tree():
    model = MLLBCT(n_trees=2, **METHODS["mll-bct"].paper).fit(X, Y[:, :1])
    found = model.row_grouper_.birch_
    assert model.row_grouper_.set_aside_outliers
    assert max(len(node.cfs) for node in found.tree.nodes) == 2
    assert found.tree.absorption == "diameter"


def test_lc_rakel_stops_after_its_passes():
    passes = [len(LCRakel(n_passes=n, random_state=0).draw(Y).passes) for n in (1, 100)]
    assert passes[0] == 1 < passes[1]


def made_labels(shares, related, seed=0):
    """Four runs of six labels, each with its own frequency and, if related, a common cause."""
    random = np.random.RandomState(seed)
    common = random.rand(600, 4).repeat(6, axis=1)
    draws = np.where(random.rand(600, 24) < 0.7 * related, common, random.rand(600, 24))
    return (draws < np.repeat(shares, 6)).astype(int)


RUNS = np.arange(24).reshape(4, 6).tolist()


@pytest.mark.parametrize(
    "shares, related, verdict",
    [
        ([0.3] * 4, True, "co-occurrence"),
        ([0.05, 0.2, 0.4, 0.7], False, "frequency"),
        ([0.1, 0.1, 0.5, 0.5], True, "both"),
        ([0.3] * 4, False, "neither"),
    ],
)
def test_the_explanation_is_what_the_labels_were_made_with(shares, related, verdict):
    assert explain_clusters(made_labels(shares, related), RUNS).verdict == verdict


@pytest.mark.parametrize("n_labels", [6, 24])
def test_clusters_that_k_means_finds_in_noise_are_not_explained(n_labels):
    for seed in range(10):
        noise = made_labels([0.3] * 4, False, seed)[:, :n_labels]
        clusters = LCRakel(random_state=seed).draw(noise).clusters
        assert explain_clusters(noise, clusters).verdict == "neither"


def test_the_control_keeps_sizes_and_frequencies_and_loses_co_occurrence():
    labels = made_labels([0.1, 0.1, 0.5, 0.5], True)
    real, control = (
        LCRakel(labelset_size=4, clustering=kind, random_state=0).draw(labels)
        for kind in ("k-means", "frequency-matched")
    )
    for ours, matched in zip(real.clusters, control.clusters, strict=True):
        assert len(ours) == len(matched)
        assert labels[:, ours].mean() == pytest.approx(labels[:, matched].mean(), abs=0.1)
        assert all(len({*matched} & {*labelset}) == 1 for labelset in control.labelsets)
    before, after = (explain_clusters(labels, draw.clusters) for draw in (real, control))
    assert after.correlation < before.correlation - before.chance
