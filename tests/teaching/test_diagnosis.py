import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn import metrics
from sklearn.calibration import calibration_curve

from mlcore.evaluation.thresholds import Thresholds
from mlcore.ui.predict import diagnosis

NAMES = ["a", "b", "c"]


@given(seed=st.integers(0, 999), n_rows=st.integers(1, 30))
def test_counts_and_ratios_are_scikit_learns(seed, n_rows):
    truth, predicted = (np.random.RandomState(seed).rand(2, n_rows, 3) < 0.3).astype(np.int8)
    report = diagnosis.label_report(truth, predicted, NAMES)
    counts = metrics.multilabel_confusion_matrix(truth, predicted).reshape(3, 4)
    np.testing.assert_array_equal(report[["right noes", "false alarms", "misses", "hits"]], counts)
    ratios = metrics.precision_recall_fscore_support(truth, predicted, zero_division=np.nan)
    np.testing.assert_allclose(report[["precision", "recall", "F1", "true rows"]].T, ratios)


@given(seed=st.integers(0, 999), n_rows=st.integers(2, 400), digits=st.sampled_from([0, 1, 8]))
def test_curves_and_their_areas_are_scikit_learns_also_with_tied_scores(seed, n_rows, digits):
    random = np.random.RandomState(seed)
    truth = np.r_[0, 1, random.rand(n_rows - 2) < 0.6].astype(np.int8)
    scores = (random.randn(n_rows) + truth).round(digits)
    curve = diagnosis.threshold_curve(truth, scores)
    expected = metrics.roc_curve(truth, scores, drop_intermediate=False)
    np.testing.assert_allclose(
        curve[["false alarm rate", "recall", "threshold"]].T, np.array(expected)[:, 1:]
    )
    assert diagnosis.curve_areas(curve) == pytest.approx(
        (metrics.average_precision_score(truth, scores), metrics.roc_auc_score(truth, scores))
    )


def test_calibration_bins_are_scikit_learns_for_scores_that_span_0_to_1():
    random = np.random.RandomState(0)
    scores = np.r_[0, 1, random.rand(200)]
    truth = (random.rand(202) < scores).astype(np.int8)
    bins = diagnosis.calibration_bins(truth, scores)
    expected = calibration_curve(truth, scores, n_bins=10)
    np.testing.assert_allclose(bins[["share true", "mean score"]].T, expected)
    assert bins["rows"].sum() == 202


def test_equal_scores_make_one_bin():
    bins = diagnosis.calibration_bins(np.array([0, 1, 1, 1]), np.full(4, 0.2))
    assert bins.to_numpy().tolist() == [[0.2, 0.75, 4]]


def test_a_mix_up_is_a_miss_and_a_false_alarm_in_one_row():
    truth = np.array([[1, 0, 0], [1, 0, 0], [1, 0, 0], [0, 0, 1], [1, 0, 0]], dtype=np.int8)
    said = np.array([[0, 0, 1], [0, 0, 1], [0, 0, 0], [1, 0, 0], [1, 1, 0]], dtype=np.int8)
    pairs = diagnosis.mix_ups(truth, said, NAMES)
    assert pairs.to_numpy().tolist() == [["a", "c", 2, 2 / 3], ["c", "a", 1, 1]]
    whole, cut = (diagnosis.mix_up_matrix(pairs, NAMES, most) for most in (12, 2))
    assert whole.to_numpy().tolist() == [[0, 0, 2], [0, 0, 0], [1, 0, 0]]
    assert cut.to_dict("index") == {"a": {"a": 0, "c": 2}, "c": {"a": 1, "c": 0}}


def test_the_worst_rows_have_most_errors_and_then_the_surest_ones():
    truth = np.array([[1, 0], [1, 0], [1, 0], [1, 0]], dtype=np.int8)
    scores = np.array([[0.4, 0.1], [0.9, 0.1], [0.6, 0.99], [0.3, 0.55]])
    worst = diagnosis.worst_rows(truth, scores, Thresholds(np.full(2, 0.5)))
    assert worst.to_numpy().tolist() == [[3, 2, 0], [2, 1, 1], [0, 1, 0]]


def test_a_headline_singles_out_only_what_stands_alone():
    truth = np.array([[1, 0, 0], [1, 0, 0], [0, 1, 0]])

    def said(*rows):
        errors = diagnosis.errors_headline(diagnosis.label_report(truth, np.array(rows), NAMES))
        return errors, diagnosis.mix_ups_headline(diagnosis.mix_ups(truth, np.array(rows), NAMES))

    assert said(*truth) == (
        "The model makes no error on these rows.",
        "No label is taken for another.",
    )
    errors, mixed = said([0, 1, 0], [0, 0, 1], [0, 1, 0])
    assert errors == "It finds 1 of 3 true labels and gives 2 false alarms; “a” has most errors."
    assert mixed == "No label is taken for another more than once."
    errors, mixed = said([0, 1, 0], [0, 1, 0], [0, 1, 0])
    assert errors == "It finds 1 of 3 true labels and gives 2 false alarms."
    assert mixed == "“a” is taken for “b” in 2 rows, the commonest mix-up."
