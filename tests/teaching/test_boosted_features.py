"""The walk-through of MLL-BCT's stage 2 must end where the model does."""

import re
from functools import cache

import numpy as np
import pytest
from scipy import sparse
from sklearn.metrics import roc_auc_score

from mlcore.arrays import dense
from mlcore.data.dataset import Dataset
from mlcore.engine.fitting import fit_trial
from mlcore.engine.units import Trial
from mlcore.evaluation.splits import Split
from mlcore.methods.registry import METHODS
from mlcore.plots.boosted_tree import node_table, row_path
from mlcore.plots.label_study import (
    HELD_OUT,
    TRAINING,
    LabelStudy,
    cross_fitted_margins,
    for_one_label,
)
from mlcore.ui.boosted_features.separation import old_scores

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
    return LabelStudy(fit_trial(for_one_label(trial_of(data, **setting), label)))


@pytest.fixture(scope="module", params=LAYOUTS)
def study(request):
    found = study_of(generated(request.param))
    assert found.model.layout_.sparse_ == sparse.issparse(found.data.X)
    return found


def holds(condition, value):
    """Read a question as a student would."""
    if np.isnan(value):
        return "missing" in condition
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


@pytest.mark.parametrize("layout", LAYOUTS)
def test_one_label_alone_has_the_whole_models_columns(layout):
    data = generated(layout)
    whole = fit_trial(trial_of(data)).model
    np.testing.assert_array_equal(study_of(data).columns, whole.label_features(data.X, SIGNAL))


def test_the_old_features_line_is_made_without_the_held_out_rows(study):
    data = generated(study.data.name)
    X, Y = dense(data.X).copy(), data.Y.copy()
    X[SPLIT.test], Y[SPLIT.test] = 3 * X[SPLIT.test], 1 - Y[SPLIT.test]
    X = sparse.csr_matrix(X) if sparse.issparse(data.X) else X
    changed = Dataset("changed", X, Y, data.feature_names, data.label_names)
    before, after = old_scores(study), old_scores(study_of(changed))
    np.testing.assert_allclose(before[SPLIT.train], after[SPLIT.train], atol=1e-6)
    assert study.auc(before)[TRAINING] > 0.7


def test_the_auc_is_scikit_learns_over_the_rows_whose_label_is_known():
    data = generated("words")
    Y = np.where(np.arange(N_ROWS)[:, None] % 4 == 0, np.nan, data.Y)
    study = study_of(Dataset("gaps", data.X, Y, data.feature_names, data.label_names))
    margins, known = study.margins[:, 2], SPLIT.test[SPLIT.test % 4 > 0]
    expected = roc_auc_score(Y[known, SIGNAL], margins[known])
    assert study.auc(margins)[HELD_OUT] == pytest.approx(expected)


@pytest.mark.parametrize("layout", ["missing", "words"])
def test_the_cross_fitted_column_of_one_label_alone_is_the_whole_models(layout):
    data, method = generated(layout), "mll-bct-cross-fitted"
    whole = fit_trial(trial_of(data, method)).model
    alone = fit_trial(for_one_label(trial_of(data, method, use_ridge=False), SIGNAL))
    margins, rows = cross_fitted_margins(alone), whole.layout_.transform(data.X)
    trees = whole.fold_trees_[SIGNAL]
    out_of_fold = trees.out_of_fold(rows[SPLIT.train], whole.log_odds_[SIGNAL])
    np.testing.assert_array_equal(margins[SPLIT.train], out_of_fold)
    np.testing.assert_array_equal(margins[SPLIT.test], trees.margins(rows[SPLIT.test]))


def test_on_pure_noise_the_papers_columns_leak_and_the_cross_fitted_one_does_not():
    data = generated("dense")
    study = study_of(data, NOISE, n_trees=100)
    fit = fit_trial(for_one_label(trial_of(data, "mll-bct-cross-fitted"), NOISE))
    paper, ours = (
        study.auc(study.margins[:, -1]),
        study.auc(cross_fitted_margins(fit)),
    )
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


def test_a_question_has_no_more_digits_than_it_needs():
    nodes = node_table(study_of(generated("dense")), 0)
    limits = [float(condition[2:]) for condition in nodes["condition"] if condition]
    assert limits and all(limit == float(f"{limit:.5g}") for limit in limits)
