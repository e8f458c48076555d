import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.metrics import precision_recall_curve

from mlcore.evaluation.metrics import f1
from mlcore.evaluation.thresholds import Thresholds, learn_thresholds


def scored(seed, decimals):
    random = np.random.default_rng(seed)
    truth = (random.random((80, 3)) < [0.5, 0.3, 0.4]).astype(int)
    return truth, (truth + random.normal(size=truth.shape)).round(decimals)


@given(st.integers(0, 10**6), st.booleans())
def test_cardinality_predicts_as_many_labels_as_are_true(seed, strict):
    truth, scores = scored(seed, 12)
    learned = learn_thresholds("cardinality", truth, scores, Thresholds(np.zeros(3), strict))
    assert learned.apply(scores).sum() == truth.sum()
    assert len(set(learned.cutoffs)) == 1


@given(st.integers(0, 10**6), st.sampled_from([0, 12]), st.booleans())
def test_each_label_gets_the_best_f1_on_its_curve_ties_or_not(seed, decimals, strict):
    truth, scores = scored(seed, decimals)
    said = learn_thresholds("per-label", truth, scores, Thresholds(np.zeros(3), strict)).apply(
        scores
    )
    reached = f1((said & truth).sum(axis=0), truth.sum(axis=0), said.sum(axis=0))
    for label in range(3):
        precision, recall, _ = precision_recall_curve(truth[:, label], scores[:, label])
        best = (2 * precision * recall / np.maximum(precision + recall, 1e-12)).max()
        assert reached[label] == pytest.approx(best)


def test_a_rare_label_keeps_the_fixed_cutoff():
    truth, scores = scored(0, 12)
    truth[4:, 0] = 0
    cutoffs = learn_thresholds("per-label", truth, scores, Thresholds(np.full(3, 9.0))).cutoffs
    assert (cutoffs == 9).tolist() == [True, False, False]


def test_a_tie_is_yes_unless_strict():
    assert Thresholds(np.array([0.5])).apply(np.array([[0.5]])) == 1
    assert Thresholds(np.array([0.5]), strict=True).apply(np.array([[0.5]])) == 0


def test_unknown_cells_count_for_nothing():
    truth, scores = scored(0, 12)
    hidden, fixed = np.vstack([truth, np.full((40, 3), np.nan)]), Thresholds(np.zeros(3))
    for rule in ("cardinality", "per-label"):
        learned = learn_thresholds(rule, hidden, np.vstack([scores, scores[:40] + 1]), fixed)
        expected = learn_thresholds(rule, truth, scores, fixed)
        np.testing.assert_array_equal(learned.cutoffs, expected.cutoffs)
