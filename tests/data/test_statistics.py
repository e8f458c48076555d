import numpy as np
import pytest

from mlcore.data.dataset import Dataset
from mlcore.data.statistics import imbalance_ratios, labelset_counts

Y = np.array([[1, 0, 0, 0], [1, 1, 0, 0], [1, 0, 1, 0], [1, 1, 0, 0], [0, 0, 0, 0]])


def summary_of(Y):
    return Dataset("d", np.zeros((len(Y), 1)), Y, ["x"], list("abcd")).describe()


def test_a_summary_worked_by_hand():
    summary = summary_of(Y)
    assert (summary.cardinality, summary.density) == (1.4, 0.35)
    assert (summary.labelsets, summary.single_labelsets, summary.rows_without_label) == (4, 3, 1)
    np.testing.assert_array_equal(imbalance_ratios(Y), [1, 2, 4, np.nan])
    assert (summary.mean_ir, summary.max_ir) == (pytest.approx(7 / 3), 4)
    assert summary.scumble == pytest.approx((2 * (1 - 2**0.5 / 1.5) + (1 - 2 / 2.5)) / 5)


def test_counts_of_labelsets():
    labelsets, counts = labelset_counts(Y)
    assert (labelsets[0].tolist(), counts.tolist()) == ([1, 1, 0, 0], [2, 1, 1, 1])


def test_rows_without_any_label_have_no_imbalance():
    summary = summary_of(np.zeros((3, 4), dtype=int))
    assert np.isnan(summary.mean_ir)
    assert (summary.scumble, summary.labelsets) == (0, 1)
