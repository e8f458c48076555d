"""The pictures of stages 2 and 3, on data that leaves the trees little to do."""

import numpy as np
import pytest
from scipy import sparse

from mlcore.data.dataset import Dataset
from mlcore.ui.boosted_features import draws, redundancy, reliance, residuals, tree
from mlcore.ui.boosted_features import part_figures as parts
from mlcore.ui.boosted_features.draws import feature_draws
from mlcore.ui.boosted_features.final_stage import (
    column_gains,
    kind_shares,
    row_score,
    widened_rows,
)
from mlcore.ui.boosted_features.leak import leak_answer, margin_histogram
from mlcore.ui.boosted_features.redundancy import redundancy as measure_redundancy
from mlcore.ui.boosted_features.row import leaf_values_figure
from mlcore.ui.boosted_features.spaces import new_space, original_space, spaces_answer
from mlcore.ui.boosted_features.study import opening_label
from mlcore.ui.boosted_features.tree import node_table, row_path
from tests.teaching.test_boosted_features import N_ROWS, N_TREES, SPLIT, study_of

X = np.random.RandomState(0).normal(size=(N_ROWS, 4))
y = X[:, 0] > 0
AWKWARD = {
    "constant features": (0 * X, y),
    "one feature": (X[:, :1], y),
    "one yes-or-no feature": (y[:, None] * 1.0, y),
    "a feature that is always missing": (np.column_stack([X[:, 0], np.nan * X[:, 1]]), y),
    "huge values": (X * 1e100, y),
    "no held-out positive": (X, y & np.isin(np.arange(N_ROWS), SPLIT.train)),
    "three training positives": (X, np.isin(np.arange(N_ROWS), SPLIT.train[:3])),
}


def named(X, y, name="<b>x</b>"):
    return study_of(Dataset("set", X, y[:, None].astype(int), [name] * X.shape[1], ["y"]), 0)


def figures(study):
    gains, margins, found = column_gains(study), study.margins[:, -1], measure_redundancy(study)
    yield draws.draws_figure(feature_draws(study))
    yield residuals.loss_figure(study.losses, 3)
    yield leaf_values_figure(study.columns[0], study.margins[0])
    yield parts.space_figure({"old": original_space(study), "new": new_space(study)})
    yield parts.histogram_figure({"ours": (margin_histogram(study, margins), study.auc(margins))})
    yield reliance.kinds_figure(kind_shares(gains))
    yield reliance.top_columns_figure(gains)
    if found:
        yield redundancy.variance_figure(found)
        yield redundancy.correlation_figure(found, study.stages.kept[:1])


@pytest.mark.filterwarnings("error::RuntimeWarning")
@pytest.mark.parametrize("case", AWKWARD)
def test_every_picture_has_finite_marks_and_names_as_typed(case):
    study = named(*AWKWARD[case])
    for figure in figures(study):
        for trace in figure.data:
            if trace.name is not None:
                assert np.isfinite(np.array([trace.x, trace.y], dtype=float)).all()
        assert "<b>x" not in str(figure.to_dict())
        assert not any("nan" in note.text for note in figure.layout.annotations)
    assert "<b>x" not in tree.tree_picture(node_table(study, 0), row_path(study, 0, 0))
    assert "nan" not in " ".join([*spaces_answer(study), *leak_answer(study)])
    assert 0 < row_score(study, 0).score < 1
    assert widened_rows(study, 4, 3).columns.is_unique


def test_trees_without_a_split_are_one_leaf_each():
    study = named(*AWKWARD["constant features"])
    assert node_table(study, N_TREES - 1)[["node", "rows"]].values.tolist() == [[0, 200]]
    assert measure_redundancy(study) is None
    assert not feature_draws(study).used.any()


def test_the_shaded_way_ends_on_the_rows_leaf_value():
    study = named(X, X.sum(axis=1) > 0)
    for row in range(5):
        path = row_path(study, 2, row)
        shaded = tree.tree_picture(node_table(study, 2), path).split('<div class="on">')[1:]
        assert len(shaded) == len(path)
        assert f"{study.columns[row, 2]:+.3f}" in shaded[-1].partition("</p>")[0]


def test_the_headlines_say_gain_tie_and_loss():
    wide = np.random.RandomState(1).normal(size=(N_ROWS, 12))
    ring, slope = named(wide[:, :1], abs(wide[:, 0]) > 0.7), named(wide, wide.sum(axis=1) > 0)
    plain = named(*AWKWARD["one yes-or-no feature"])
    assert spaces_answer(ring)[0].startswith("Yes")
    assert "tie" in spaces_answer(plain)[0]
    assert spaces_answer(slope)[0].startswith("No:")
    assert spaces_answer(named(*AWKWARD["no held-out positive"]))[0].startswith("Too few")
    assert leak_answer(named(wide, y))[0].startswith("They leak")
    assert "within the noise" in leak_answer(plain)[0]
    noisy_training = np.where(np.isin(np.arange(N_ROWS), SPLIT.train[::3]), ~y, y)
    assert "held-out rows do better" in leak_answer(named(y[:, None] * 1.0, noisy_training))[0]


def test_the_page_opens_on_the_hardest_label_that_has_enough_rows():
    noise = np.random.RandomState(2).normal(size=N_ROWS)
    easy, hard, rare = y, X[:, 1] + 2 * noise > 0.5, noise > 1.5
    with_gaps = np.where(np.eye(N_ROWS, 4), np.nan, X)

    def opens_on(features, *labels):
        Y = np.column_stack(labels).astype(int)
        return opening_label(Dataset("set", features, Y, list("abcd"), list("xyz")[: len(labels)]))

    for features in (with_gaps, sparse.csr_matrix(with_gaps)):
        assert opens_on(features, easy, rare, hard) == 2
        assert opens_on(features, rare, easy) == 1
