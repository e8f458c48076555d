import re
from itertools import permutations

import numpy as np
import pytest
from scipy import sparse
from sklearn.decomposition import PCA

from mlcore import MLLBCT
from mlcore.data.dataset import Dataset
from mlcore.data.sources.library import load_named
from mlcore.engine.fitting import fit_trial
from mlcore.engine.units import Trial
from mlcore.evaluation.splits import Protocol
from mlcore.methods.registry import METHODS
from mlcore.plots.cf_tree import entries_picture
from mlcore.plots.leaf_labels import agreement
from mlcore.plots.row_tree import RowTree
from mlcore.ui.cf_tree.growth import replay
from mlcore.ui.cf_tree.phases import phase_map

PHOTOS = load_named("photos")
WIDE = Dataset(
    "wide",
    sparse.random(120, 900, density=0.05, format="csr", random_state=0),
    PHOTOS.Y[:120, :2],
    [f"word {i}" for i in range(900)],
    ["a", "b"],
)


def study_of(data, seed=0, **setting):
    return RowTree(data, Protocol("repeats", 1).splits(data, seed)[0], setting, seed)


@pytest.mark.parametrize("data", [PHOTOS, WIDE], ids=["dense", "wide and sparse"])
@pytest.mark.parametrize("feature", ["cluster", "leaf"])
@pytest.mark.parametrize(
    "setting",
    [{}, {"cf_threshold": 0.7, "branching_factor": 2, "max_entries": 24, "n_clusters": 5}],
)
def test_the_drawn_tree_is_the_one_that_mll_bct_gets(data, feature, setting):
    study = study_of(data, seed=3, **setting)
    train = study.split.train
    model = MLLBCT(n_trees=2, cluster_feature=feature, random_state=3, **setting)
    theirs = model.fit(data.X[train], data.Y[train, :2]).row_grouper_
    assert np.array_equal(theirs.birch_.tree.entries(), study.birch.tree.entries())
    assert (theirs.groups_ + 1 == study.assignments()[feature].to_numpy()[train]).all()


def test_on_text_the_drawn_tree_is_the_pipelines():
    study = study_of(load_named("tickets").sample(120))
    fit = fit_trial(Trial(study.data, METHODS["mll-bct"], {"n_trees": 1}, study.split, 0))
    assert np.array_equal(fit.model.row_grouper_.birch_.tree.entries(), study.birch.tree.entries())


def test_held_out_rows_are_assigned_but_do_not_shape_the_tree():
    study = study_of(PHOTOS)
    X = PHOTOS.X.copy()
    X[study.split.test] *= 5
    other = study_of(Dataset("moved", X, PHOTOS.Y, PHOTOS.feature_names, PHOTOS.label_names))
    assert np.array_equal(other.birch.tree.entries(), study.birch.tree.entries())
    table = study.assignments()
    assert table["row"].tolist() == list(range(400))
    assert (table["part"] == "held out").to_numpy().nonzero()[0].tolist() == list(study.split.test)


def test_the_walk_through_ends_on_the_models_phase_one_tree():
    study = study_of(PHOTOS)
    tree, _ = replay(study, len(study.split.train))
    assert np.array_equal(tree.entries(), study.birch.grown.entries())


@pytest.mark.parametrize("branching_factor", [2, 8])
def test_the_marked_entry_is_the_one_that_took_the_row(branching_factor):
    study = study_of(PHOTOS, branching_factor=branching_factor)
    for n_rows in range(1, 30):
        tree, [*_, insertion] = replay(study, n_rows)
        picture = entries_picture(tree, 720, newest=insertion.place)
        [marked] = re.findall(r'fill="var\(--paper\)"[^>]*data-entry="(\d+)"', picture)
        assert int(marked) == (insertion.nearest[0] + 1 if insertion.absorbed else 1)


def test_the_map_is_the_training_rows_pca():
    study = study_of(PHOTOS)
    expected = PCA(2).fit(study.points[study.split.train]).transform(study.points)
    places = np.array(re.findall(r"translate\((\d+),(\d+)\)", phase_map(study, 4, 720)), float)
    for drawn, axis in zip(places.T, expected.T, strict=True):
        assert abs(np.corrcoef(drawn, axis)[0, 1]) > 0.9999


def test_shared_labels_equal_a_count_over_all_pairs():
    Y, groups = PHOTOS.Y[:40], np.r_[np.arange(39) % 3, 7]
    by_row = [
        np.mean([Y[i] @ Y[j] for j in range(39) if j != i and groups[j] == groups[i]])
        for i in range(39)
    ]
    found = agreement(Y, groups, seed=0)
    assert found.shared == pytest.approx(np.mean(by_row))
    any_two = np.mean([Y[i] @ Y[j] for i, j in permutations(range(40), 2)])
    assert found.chance == pytest.approx(any_two, rel=0.03)


def test_only_groups_that_follow_the_labels_beat_chance():
    assert agreement(PHOTOS.Y, PHOTOS.Y[:, 0], seed=0).p_value == 1 / 200
    assert agreement(PHOTOS.Y, np.zeros(400, int), seed=0).p_value == 1
    assert agreement(PHOTOS.Y, np.arange(400), seed=0) is None
    deals = [np.random.RandomState(100 + seed).randint(8, size=400) for seed in range(20)]
    assert sum(agreement(PHOTOS.Y, deal, seed=0).p_value <= 0.05 for deal in deals) <= 3


def findings(study):
    birch = study.birch
    arrays = [birch.grown.entries(), birch.tree.entries(), birch.centres, study.points]
    return [each.tolist() for each in [*arrays, study.leaves, study.clusters]], study.grouper.notes_


@pytest.mark.parametrize("data", [PHOTOS, WIDE], ids=["dense", "wide and sparse"])
@pytest.mark.parametrize(
    ("change", "shared"),
    [
        ({"n_clusters": 30}, {"grown"}),
        ({"max_entries": 16}, {"grown"}),
        ({"cf_threshold": 0.6}, set()),
        ({"branching_factor": 5}, set()),
    ],
)
def test_an_earlier_tree_lends_the_phases_it_shares_and_changes_nothing(data, change, shared):
    earlier = study_of(data, max_entries=24)
    before, setting = findings(earlier), {"max_entries": 24} | change
    study = RowTree(data, earlier.split, setting, 0, earlier)
    assert findings(study) == findings(study_of(data, **setting))
    assert findings(earlier) == before
    trees = ("grown", "tree")
    assert {t for t in trees if getattr(study.birch, t) is getattr(earlier.birch, t)} == shared


def test_a_tree_of_other_rows_or_another_seed_lends_nothing():
    earlier, other_split = study_of(WIDE), study_of(WIDE, seed=1).split
    reversed_rows = WIDE.take(np.arange(WIDE.n_rows)[::-1], "reversed")
    for data, split, seed in [
        (reversed_rows, earlier.split, 0),
        (WIDE, other_split, 0),
        (WIDE, earlier.split, 1),
    ]:
        alone = RowTree(data, split, {}, seed)
        assert findings(RowTree(data, split, {}, seed, earlier)) == findings(alone)
