import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from sklearn import metrics

from mlcore.ui.predict import errors

NAMES = ["a", "b", "c"]


@given(seed=st.integers(0, 999), n_rows=st.integers(1, 30))
def test_counts_and_ratios_are_scikit_learns(seed, n_rows):
    truth, predicted = (np.random.RandomState(seed).rand(2, n_rows, 3) < 0.3).astype(np.int8)
    report = errors.label_report(truth, predicted, NAMES)
    counts = metrics.multilabel_confusion_matrix(truth, predicted).reshape(3, 4)
    np.testing.assert_array_equal(report[["false alarms", "misses", "hits"]], counts[:, 1:])
    ratios = metrics.precision_recall_fscore_support(truth, predicted, zero_division=np.nan)
    np.testing.assert_allclose(report[["precision", "recall", "F1", "true rows"]].T, ratios)


def test_a_headline_singles_out_only_what_stands_alone():
    truth = np.array([[1, 0, 0], [1, 0, 0], [0, 1, 0]])

    def said(*rows):
        return errors.errors_headline(errors.label_report(truth, np.array(rows), NAMES))

    assert said(*truth) == "The model makes no error on these rows."
    found = "It finds 1 of 3 true labels and gives 2 false alarms"
    assert said([0, 1, 0], [0, 0, 1], [0, 1, 0]) == f"{found}; “a” has most errors."
    assert said([0, 1, 0], [0, 1, 0], [0, 1, 0]) == f"{found}."


def test_an_unknown_cell_is_no_error():
    report = errors.label_report(np.array([[np.nan, np.nan, 1]]), np.array([[1, 0, 1]]), NAMES)
    assert report[["hits", "false alarms", "misses"]].sum().tolist() == [1, 0, 0]
