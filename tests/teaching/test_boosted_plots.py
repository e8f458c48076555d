"""The pictures of stage 2, on data that leaves the trees little to do."""

import re

import numpy as np
import pytest
from scipy import sparse

from mlcore.data.dataset import Dataset
from mlcore.plots.boosted_tree import columns_picture, node_table, row_path, tree_picture
from mlcore.plots.label_study import HELD_OUT, TRAINING, opening_label
from mlcore.plots.strips import strips_picture
from mlcore.ui.boosted_features.separation import leak_answer, old_scores, space_answer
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


@pytest.mark.filterwarnings("error::RuntimeWarning")
@pytest.mark.parametrize("case", AWKWARD)
def test_every_picture_has_finite_marks_and_names_as_typed(case):
    study = named(*AWKWARD[case])
    panels = {"old": (old_scores(study), HELD_OUT), "new": (study.margins[:, -1], TRAINING)}
    shown = [
        tree_picture(node_table(study, 0), row_path(study, 0, 0)),
        columns_picture(study, N_TREES - 1, N_ROWS - 1),
        strips_picture(study, panels, 358),
        space_answer(study),
        leak(study),
    ]
    assert not re.search(r"<b>x|\b(nan|inf)\b", " ".join(shown))


def leak(study):
    return leak_answer(study, study.margins[:, -1])


def test_trees_without_a_split_are_one_leaf_each():
    study = named(*AWKWARD["constant features"])
    assert node_table(study, N_TREES - 1)[["node", "question"]].values.tolist() == [[0, ""]]


def test_the_blue_way_ends_on_the_value_in_the_rows_new_column():
    study = named(X, X.sum(axis=1) > 0)
    for row in range(5):
        path, value = row_path(study, 2, row), f"{study.columns[row, 2]:+z.2f}"
        blue = tree_picture(node_table(study, 2), path).split('<div class="node on">')[1:]
        assert len(blue) == len(path)
        assert blue[-1].partition("</p>")[0].endswith(value)
        line = columns_picture(study, 2, row).partition('<tr class="on">')[2]
        assert line.partition("</td></tr>")[0].endswith(value)


def test_the_headlines_say_gain_tie_and_loss():
    wide = np.random.RandomState(1).normal(size=(N_ROWS, 12))
    ring, slope = named(wide[:, :1], abs(wide[:, 0]) > 0.7), named(wide, wide.sum(axis=1) > 0)
    plain = named(*AWKWARD["one yes-or-no feature"])
    assert space_answer(ring).startswith("Yes")
    assert "equally well" in space_answer(plain)
    assert space_answer(slope).startswith("No: the old features separate")
    assert "too few" in space_answer(named(*AWKWARD["no held-out positive"]))
    assert leak(named(wide, y)).startswith("Yes")
    assert leak(plain).startswith("Not clearly")
    noisy_training = np.where(np.isin(np.arange(N_ROWS), SPLIT.train[::3]), ~y, y)
    assert "better on the held-out rows" in leak(named(y[:, None] * 1.0, noisy_training))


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
