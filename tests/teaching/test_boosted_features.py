"""The walk-through of MLL-BCT's stages 2 and 3 must end where the model does."""

import re
from dataclasses import replace
from functools import cache

import numpy as np
import pytest
from scipy import sparse
from scipy.special import expit
from sklearn.decomposition import PCA
from sklearn.metrics import log_loss
from sklearn.preprocessing import scale

from mlcore.arrays import dense
from mlcore.data.dataset import Dataset
from mlcore.engine.fitting import fit_trial
from mlcore.engine.units import Trial
from mlcore.evaluation.splits import Split
from mlcore.methods.registry import METHODS
from mlcore.ui.boosted_features.draws import feature_draws
from mlcore.ui.boosted_features.final_stage import (
    column_gains,
    final_columns,
    kind_shares,
    row_score,
    widened_rows,
)
from mlcore.ui.boosted_features.leak import cross_fitted_margins, margin_histogram
from mlcore.ui.boosted_features.redundancy import redundancy
from mlcore.ui.boosted_features.spaces import new_space, original_space
from mlcore.ui.boosted_features.study import HELD_OUT, TRAINING, LabelStudy, for_one_label
from mlcore.ui.boosted_features.tree import asked_value, leaf_sum, node_table, row_path

N_ROWS, N_TREES = 300, 20
SPLIT = Split(np.flatnonzero(np.arange(N_ROWS) % 3), np.arange(0, N_ROWS, 3))
LAYOUTS = ("dense", "missing", "words", "signed sparse")
SIGNAL, NOISE = 1, 2


@cache
def generated(layout):
    """Feature 0 is constant. The labels are: never there, learnable, and pure noise."""
    random = np.random.RandomState(0)
    X = random.normal(size=(N_ROWS, 13))
    if layout in ("words", "signed sparse"):
        X = (random.rand(*X.shape) < 0.15) * (1.0 if layout == "words" else X)
    gaps = random.rand(*X.shape) < (0.2 if layout == "missing" else 0.02)
    signal = X[:, 1] - X[:, 2] + X[:, 3] + 0.2 * random.normal(size=N_ROWS) > 0.3
    if layout in ("missing", "signed sparse"):
        X[gaps] = np.nan
        signal |= gaps[:, 4]
    X[:, 0] = 0
    Y = np.column_stack([np.zeros(N_ROWS), signal, random.rand(N_ROWS) < 0.4]).astype(int)
    X = sparse.csr_matrix(X) if layout in ("words", "signed sparse") else X
    return Dataset(layout, X, Y, [f"x{i}" for i in range(13)], ["never", "signal", "noise"])


def trial_of(data, method="mll-bct", **setting):
    return Trial(data, METHODS[method], {"n_trees": N_TREES, **setting}, SPLIT, seed=3)


def study_of(data, label=SIGNAL, **setting):
    """As the page makes it: from a fit of that label alone."""
    fit = fit_trial(for_one_label(trial_of(data, **setting), label))
    return LabelStudy(fit.trial.data, SPLIT, fit.model)


@pytest.fixture(scope="module", params=LAYOUTS)
def study(request):
    found = study_of(generated(request.param))
    assert found.model.layout_.sparse_ == sparse.issparse(found.data.X)
    return found


def holds(condition, value):
    """Read a question as a student would."""
    if np.isnan(value):
        return "missing" in condition
    value = float(str(np.float32(value)))
    python = re.sub(r"([<=≠]) ", r"value \1 ", condition).replace("=", "==").replace("≠", "!=")
    words = {"is missing": "False", "is known": "True"}
    return eval(words.get(python, python), {"value": value, "missing": False})


def test_answering_the_drawn_questions_ends_on_the_models_leaf_value(study):
    X, booster = dense(study.data.X), study.stages.trees.booster
    rows = study.model.layout_.transform(study.data.X)
    total = study.margins[:, 0].copy()
    for tree in range(N_TREES):
        nodes = node_table(study, tree).to_dict("records")
        after = {(node["parent"], node["answer"]): node for node in nodes}
        for row in range(N_ROWS):
            node, path = after[-1, ""], [0]
            while node["feature"]:
                value = X[row, study.data.feature_names.index(node["feature"])]
                node = after[node["node"], "yes" if holds(node["condition"], value) else "no"]
                path.append(node["node"])
            assert path == row_path(study, tree, row)
            total[row] += node["value"]
        own = booster.inplace_predict(rows, iteration_range=(0, tree + 1), predict_type="margin")
        np.testing.assert_allclose(total, own, atol=1e-5)
        np.testing.assert_allclose(study.residuals(tree + 1), study.y - expit(own), atol=1e-5)


def test_a_row_is_quoted_with_its_own_value(study):
    root = node_table(study, 0).set_index("node").loc[0]
    values = dense(study.data.X)[:, study.data.feature_names.index(root["feature"])]
    quoted = [asked_value(study, 0, 0, row).replace("missing", "nan") for row in range(60)]
    np.testing.assert_allclose(np.array(quoted, dtype=float), values[:60], rtol=1e-6)


def test_the_residuals_of_a_leafs_rows_give_its_value(study):
    for tree in range(N_TREES):
        nodes = node_table(study, tree)
        root = nodes.set_index("node").loc[0]
        assert (root["rows"], root["positives"]) == (200, study.y[SPLIT.train].sum())
        for leaf in nodes.dropna().itertuples():
            found = leaf_sum(study, tree, leaf.node)
            assert found.value == pytest.approx(leaf.value, abs=1e-5)
            assert found.n_rows == leaf.rows > 0


def test_the_losses_are_scikit_learns_and_fall_on_training_rows(study):
    for part, rows in study.parts.items():
        expected = log_loss(study.y[rows], study.probabilities(7)[rows])
        assert study.losses[part][7] == pytest.approx(expected)
    assert study.losses[TRAINING].diff().max() < 1e-9


def test_a_tree_uses_only_what_it_drew(study):
    draws = feature_draws(study)
    assert "x0" not in draws.names
    assert set(draws.drawn.sum(axis=1)) == {draws.per_tree} == {round(0.3 * 12)}
    assert not (draws.used & ~draws.drawn).any()
    table = draws.table()
    for tree, listed in table[table["used"]].groupby("tree"):
        assert set(listed["feature"]) == set(node_table(study, tree - 1)["feature"]) - {""}
    assert (np.diff(draws.used.sum(axis=0)) <= 0).all()


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize(
    "setting", [{}, {"kept_share": 0.25, "cluster_feature": "leaf"}, {"clustering": "none"}]
)
def test_one_label_alone_ends_on_the_whole_models_score(layout, setting):
    data = generated(layout)
    whole, alone = fit_trial(trial_of(data, **setting)), study_of(data, **setting)
    np.testing.assert_array_equal(alone.columns, LabelStudy(data, SPLIT, whole.model, 1).columns)
    assert len(final_columns(alone)) == alone.stages.final.num_features()
    for position in (0, 41, 99):
        found = row_score(alone, SPLIT.test[position])
        assert found.score == whole.scores[position, SIGNAL]
        assert expit(found.margin) == pytest.approx(found.score, abs=1e-5)


def test_stage_3s_columns_are_named_for_what_they_hold():
    study = study_of(generated("dense"), kept_share=0.5)
    fed = study.stages.final_input(study.model.stage_rows(study.data.X))
    groups = study.model.row_grouper_.groups_
    for values, (name, kind) in zip(fed.T, final_columns(study).values, strict=True):
        number = int(re.search(r"\d+", name)[0])
        if kind == "original":
            np.testing.assert_allclose(values, study.data.X[:, number], rtol=1e-6)
        elif kind == "cluster":
            np.testing.assert_array_equal(values[SPLIT.train], groups == number - 1)
        else:
            assert np.ptp(values - study.columns[:, number - 1]) < 1e-6
    assert kind_shares(column_gains(study))["count"].tolist() == [12, 8, 10]


def test_gains_add_up_the_final_classifiers_splits(study):
    splits = study.stages.final.trees_to_dataframe().query("Feature != 'Leaf'")
    kinds = final_columns(study)["kind"].to_numpy()[splits["Feature"].str[1:].astype(int)]
    expected = splits["Gain"].groupby(kinds).sum() / splits["Gain"].sum()
    found = kind_shares(column_gains(study))
    np.testing.assert_allclose(found.loc[expected.index, "gain"], expected, atol=1e-5)
    assert found[["gain", "columns"]].sum().tolist() == pytest.approx([1, 1])


def test_the_widened_rows_are_the_models(study):
    shown = widened_rows(study, n_rows=4, n_each=2)
    rows = shown.iloc[:, 0].to_numpy()
    assert set(rows) <= set(SPLIT.test)
    assert study.y[rows].tolist() == [1, 0, 1, 0]
    np.testing.assert_array_equal(shown["Stage 2"], study.columns[rows, :2])
    assert shown["Stage 3", "score"].tolist() == [row_score(study, row).score for row in rows]


def test_redundancy_agrees_with_pca(study):
    found = redundancy(study)
    columns = scale(study.columns[SPLIT.train][:, found.trees].astype(float))
    assert found.n_needed == PCA(0.9).fit(columns).n_components_
    first, second, correlation = found.closest_pair()
    pair = study.columns[SPLIT.train][:, [first, second]]
    assert correlation == pytest.approx(np.corrcoef(pair.T)[0, 1])
    assert abs(correlation) == pytest.approx(np.abs(np.triu(found.correlations, 1)).max())


@pytest.mark.parametrize("space", [original_space, new_space])
def test_a_map_is_made_without_the_held_out_rows(study, space):
    data = generated(study.data.name)
    X, Y = dense(data.X).copy(), data.Y.copy()
    X[SPLIT.test], Y[SPLIT.test] = 3 * X[SPLIT.test], 1 - Y[SPLIT.test]
    changed = replace(data, X=sparse.csr_matrix(X) if sparse.issparse(data.X) else X, Y=Y)
    before, after = (space(s).rows.query("part == 'training'") for s in (study, study_of(changed)))
    np.testing.assert_allclose(before[["across", "up"]], after[["across", "up"]], atol=1e-6)
    assert abs(before["across"].corr(before["up"])) < 1e-6
    assert space(study).auc[TRAINING] > 0.7


@pytest.mark.parametrize("layout", ["missing", "words"])
def test_the_cross_fitted_column_of_one_label_alone_is_the_whole_models(layout):
    data, method = generated(layout), "mll-bct-cross-fitted"
    whole = fit_trial(trial_of(data, method)).model
    alone = fit_trial(for_one_label(trial_of(data, method, use_ridge=False), SIGNAL)).model
    np.testing.assert_array_equal(
        cross_fitted_margins(alone, data.X, SPLIT),
        cross_fitted_margins(whole, data.X, SPLIT, SIGNAL),
    )


def test_on_pure_noise_the_papers_columns_leak_and_the_cross_fitted_one_does_not():
    data = generated("dense")
    study = study_of(data, NOISE, n_trees=100)
    model = fit_trial(for_one_label(trial_of(data, "mll-bct-cross-fitted"), NOISE)).model
    paper, ours = new_space(study).auc, study.auc(cross_fitted_margins(model, data.X, SPLIT))
    assert paper[TRAINING] > 0.95
    assert [paper[HELD_OUT], *ours.values()] == pytest.approx([0.5] * 3, abs=0.15)


def test_shuffling_keeps_each_parts_count_and_leaves_the_data_alone():
    data = generated("dense")
    before = data.Y.copy()
    first, again = (for_one_label(trial_of(data), SIGNAL, shuffled=True).data for _ in range(2))
    np.testing.assert_array_equal(first.Y, again.Y)
    np.testing.assert_array_equal(for_one_label(trial_of(data), SIGNAL).data.Y, before[:, [SIGNAL]])
    for rows in SPLIT:
        assert first.Y[rows].sum() == before[rows, SIGNAL].sum()
    assert abs(np.corrcoef(first.Y[:, 0], before[:, SIGNAL])[0, 1]) < 0.2


def test_the_histogram_counts_every_row_once(study):
    sums = margin_histogram(study, study.margins[:, -1]).groupby(["part", "truth"]).sum()
    for part, rows in study.parts.items():
        assert sums.loc[part, "rows"].tolist() == np.bincount(study.y[rows]).tolist()
    np.testing.assert_allclose(sums["share"], 1)


def test_thinning_a_large_set_keeps_every_rare_positive():
    y = (np.arange(5000) % 97 == 0).astype(int)[:, None]
    data = Dataset("large", np.zeros((5000, 1)), y, ["x"], ["rare"])
    drawn = LabelStudy(data, Split(np.arange(4000), np.arange(4000, 5000)), None).drawn_rows
    assert drawn["row"].is_unique
    assert drawn["truth"].value_counts().to_dict() == {0: 600, 1: y.sum()}
