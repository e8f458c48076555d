"""MLL-BCT's stages, and the work that its settings share."""

from collections import Counter

import numpy as np
import pytest
import xgboost
from scipy import sparse
from scipy.special import logit
from sklearn.datasets import make_multilabel_classification

from mlcore import MLLBCT
from mlcore.evaluation.metrics import ranking_metrics
from mlcore.features.scaling import FeatureScaler
from mlcore.methods.boosting.br_xgboost import BRXGBoost
from mlcore.methods.boosting.label_model import least_redundant
from mlcore.methods.boosting.layout import MAX_BINS, BinnedRows
from mlcore.methods.boosting.leaf_trees import LeafTrees, tree_tables
from mlcore.methods.boosting.row_groups import RowGrouper
from mlcore.methods.boosting.staged import remembered_grouper
from tests.methods.small_data import learnable
from tests.real_data import halves, mulan_pair


@pytest.fixture(params=["dense", "mostly zeros"])
def rows(request):
    X, Y = make_multilabel_classification(200, 30, n_classes=3, random_state=0)
    if request.param == "mostly zeros":
        X = X * (X > 3)
    return X[:140], Y[:140], X[140:]


def model(**options):
    return MLLBCT(**{"n_trees": 15, "random_state": 0, "n_jobs": 1, **options})


def test_leaf_values_and_the_base_margin_add_up_to_the_boosters_margin(rows):
    X, Y, X_test = rows
    fitted = model().fit(X, Y)
    trees, new = fitted.label_models_[0].trees, fitted.stage_rows(X_test).original
    values = trees.values(trees.leaves(new))
    assert values.shape == (len(X_test), 15)
    margins = trees.booster.predict(new, output_margin=True)
    np.testing.assert_allclose(values.sum(axis=1) + logit(Y[:, 0].mean()), margins, atol=1e-5)


@pytest.mark.parametrize(("ratio", "n_drawn"), [(0.01, 1), (0.3, 3), (0.7, 7), (1.0, 10)])
def test_each_tree_starts_with_the_best_of_the_features_that_it_drew(ratio, n_drawn):
    random = np.random.RandomState(0)
    y = np.arange(4000) % 2
    # Feature j disagrees with the label in more rows than feature j - 1 does.
    X = (y[:, None] ^ (random.random_sample((4000, 1)) < np.linspace(0.05, 0.41, 10))).astype("f")
    trees = LeafTrees.grow(BinnedRows(X).matrix(), y, ratio, 6, seed=1)
    drawn = trees.drawn()
    assert (drawn.sum(axis=1) == n_drawn).all()
    assert ratio == 1 or len(np.unique(drawn, axis=0)) > 1
    for allowed, tree in zip(drawn, tree_tables(trees.booster), strict=True):
        used = np.array(tree["split_indices"])[np.array(tree["left_children"]) >= 0]
        assert used[0] == allowed.argmax()
        assert allowed[used].all()


def test_the_leaf_values_add_up_to_xgboosts_margins(rows):
    X, Y, _ = rows
    trees = LeafTrees.grow(BinnedRows(X.astype("f")).matrix(), Y[:, 0], 0.3, 12, seed=1)
    matrix, share = xgboost.DMatrix(X), Y[:, 0].mean()
    ours = np.log(share / (1 - share)) + trees.values(trees.leaves(matrix)).sum(axis=1)
    np.testing.assert_allclose(ours, trees.booster.predict(matrix, output_margin=True), atol=1e-5)


def test_our_bins_give_xgboosts_own_trees_when_every_value_has_a_bin():
    random = np.random.RandomState(0)
    X = random.randint(-5, MAX_BINS - 5, (300, 6)).astype("f")
    y = (X[:, 0] * X[:, 1] + random.normal(0, 20, 300) > 10).astype(int)
    X[random.random_sample(X.shape) < 0.1] = np.nan
    X[:, 5] = np.nan
    ours = LeafTrees.grow(BinnedRows(X).matrix(), y, 1.0, 10, seed=0).booster.inplace_predict(X)
    plain = xgboost.XGBClassifier(n_estimators=10, max_depth=3, learning_rate=0.1, n_jobs=1)
    np.testing.assert_allclose(ours, plain.fit(X, y).predict_proba(X)[:, 1], atol=1e-5)


def test_a_label_fitted_alone_gets_the_numbers_of_the_whole_model(rows):
    X, Y, X_test = rows
    whole = model(n_jobs=2).fit(X, Y).predict_proba(X_test)
    np.testing.assert_array_equal(model().fit(X, Y[:, [2]]).predict_proba(X_test), whole[:, [2]])


def test_the_trees_do_not_depend_on_how_the_rows_were_stored(rows):
    X, Y, X_test = rows
    expected = model(clustering="none").fit(X, Y).predict_proba(X_test)
    from_sparse = model(clustering="none").fit(sparse.csr_matrix(X), Y)
    assert from_sparse.layout_.sparse_ == (np.mean(X != 0) < 0.2)
    np.testing.assert_array_equal(from_sparse.predict_proba(X_test), expected)
    np.testing.assert_array_equal(from_sparse.predict_proba(sparse.csr_matrix(X_test)), expected)


def test_the_group_reaches_stage_3_as_a_category(rows):
    X, Y, _ = rows
    fitted = model(n_clusters=5).fit(X, Y)
    alone = RowGrouper(n_clusters=5, random_state=0).fit(FeatureScaler().fit_transform(X))
    added = sparse.csr_matrix(fitted.stage_rows(X).grouped)[:, len(fitted.layout_.columns_) :]
    np.testing.assert_array_equal(added.toarray(), np.eye(5)[alone.groups_])


def test_shared_work_is_done_once_and_changes_no_number(rows, monkeypatch):
    X, Y, X_test = rows
    settings = [
        {"n_trees": 5},
        {"feature_ratio": 0.6, "n_trees": 8},
        {"n_trees": 15},
        {"clustering": "none"},
        {"clustering": "k-means", "n_trees": 1},
        {"kept_share": 0.2},
    ]
    separate = [model(**setting).fit(X, Y).predict_proba(X_test) for setting in settings]
    remembered_grouper.cache_clear()
    fits = Counter()
    grow, group = LeafTrees.grow, RowGrouper.fit

    def counted_grow(matrix, y, ratio, n_trees, seed):
        fits[ratio, n_trees] += 1
        return grow(matrix, y, ratio, n_trees, seed)

    def counted_group(self, X):
        fits[self.method] += 1
        return group(self, X)

    monkeypatch.setattr(LeafTrees, "grow", counted_grow)
    monkeypatch.setattr(RowGrouper, "fit", counted_group)
    results = MLLBCT.score_variants([model(n_jobs=2, **s) for s in settings], X, Y, X_test)
    shared = dict([next(results)])
    assert fits == {(0.3, 15): 3, "cf-tree": 1}
    shared.update(results)
    assert fits == {(0.3, 15): 3, (0.6, 8): 3, "cf-tree": 1, "k-means": 1, "none": 1}
    for position, scores in enumerate(separate):
        np.testing.assert_array_equal(shared[position], scores)
    assert len({scores.tobytes() for scores in separate}) == len(settings)

    [(_, later)] = MLLBCT.score_variants([model(**settings[1])], X.copy(), Y, X_test)
    np.testing.assert_array_equal(later, separate[1])
    assert fits["cf-tree"] == 1
    list(MLLBCT.score_variants([model()], X[::-1], Y, X_test))
    list(MLLBCT.score_variants([model(n_clusters=3)], X, Y, X_test))
    assert fits["cf-tree"] == 3


def test_kept_share_narrows_the_final_classifier(rows):
    X, Y, _ = rows
    whole, reduced = (model(kept_share=s).fit(X, Y).label_models_[0] for s in (1.0, 0.2))
    assert (len(whole.kept), len(reduced.kept)) == (15, 3)
    assert whole.final.num_features() - reduced.final.num_features() == 12


def test_a_copy_or_a_sum_of_chosen_columns_is_never_chosen():
    a, b, c = np.random.RandomState(0).normal(size=(3, 200))
    columns = np.column_stack([5 * a, 4.9 * a, 2 * b, a + b, 0.1 * c])
    assert list(least_redundant(columns, 2)) == [0, 2]
    assert list(least_redundant(columns, 5)) == [0, 2, 4]


@pytest.mark.parametrize("estimator", [MLLBCT, BRXGBoost])
def test_a_label_too_rare_to_split_gets_its_frequency_as_from_xgboost(rows, estimator):
    X, _, X_test = rows
    Y = np.column_stack([np.arange(140) < 2, np.zeros(140), np.ones(140)]).astype(int)
    fitted = estimator(random_state=0).fit(X, Y)
    plain = xgboost.XGBClassifier(n_estimators=10, n_jobs=1).fit(X, Y[:, 0])
    np.testing.assert_allclose(plain.predict_proba(X_test)[:, 1], 2 / 140, atol=1e-6)
    np.testing.assert_allclose(fitted.predict_proba(X_test), np.tile([2 / 140, 0, 1], (60, 1)))
    assert "3 of 3 labels" in fitted.notes_[-1]


def test_values_past_single_precision_keep_their_order():
    y = np.arange(60) % 2
    X = np.where(y, 1e300, -1e300)[:, None]
    np.testing.assert_array_equal(BRXGBoost().fit(X, y[:, None]).predict(X).ravel(), y)


@pytest.mark.parametrize(("name", "plain"), [("emotions", 0.801), ("medical", 0.836)])
def test_average_precision_is_near_that_of_two_plain_xgboost_fits(name, plain):
    X, Y, X_test, Y_test = halves(mulan_pair(name))
    scores = MLLBCT(random_state=0).fit(X, Y).predict_proba(X_test)
    assert ranking_metrics(Y_test, scores)["average_precision"] == pytest.approx(plain, abs=0.02)


def test_apply_and_label_features_take_rows_as_predict_does():
    X, Y, X_test, _ = learnable()
    X, X_test, Y = 1000 * X + 50, 1000 * X_test + 50, np.column_stack([Y, 0 * Y[:, 0]])
    fitted = MLLBCT(n_trees=6, cluster_feature="leaf", random_state=0, n_jobs=1).fit(X, Y)
    np.testing.assert_array_equal(fitted.apply(X), fitted.row_grouper_.groups_ + 1)
    leaves = fitted.apply(X_test)
    assert len(set(leaves)) > 2
    np.testing.assert_array_equal(fitted.apply(sparse.csr_matrix(X_test)), leaves)

    features, rows = fitted.label_features(X_test, 1), fitted.stage_rows(X_test).original
    margins = fitted.label_models_[1].trees.booster.predict(rows, output_margin=True)
    assert features.shape == (len(X_test), 6)
    np.testing.assert_allclose(features.sum(axis=1) + logit(Y[:, 1].mean()), margins, atol=1e-5)
    np.testing.assert_array_equal(fitted.label_features(X_test, 4), np.zeros_like(features))
    with pytest.raises(ValueError, match="label is 5"):
        fitted.label_features(X_test, 5)
    with pytest.raises(ValueError, match="no leaves"):
        MLLBCT(n_trees=1, clustering="none").fit(X, Y[:, :1]).apply(X)
