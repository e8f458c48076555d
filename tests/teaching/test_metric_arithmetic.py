import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from mlcore.evaluation.metrics import ranking_metrics, set_metrics
from mlcore.lessons.metric_arithmetic import ranking_fractions, set_fractions, written


def tables(shape, most=1):
    return arrays(int, shape, elements=st.integers(0, most))


def worked_out(fractions):
    return {name: eval(written(terms)) for name, terms in fractions.items()}


@settings(derandomize=True, deadline=None)
@given(tables((3, 4)))
def test_the_written_sums_give_the_set_metrics(predicted):
    truth = np.array([[1, 1, 0, 0], [1, 0, 1, 0], [1, 0, 0, 1]])
    expected = set_metrics(truth, predicted)
    assert worked_out(set_fractions(truth, predicted)) == pytest.approx(expected)


@settings(derandomize=True, deadline=None)
@given(tables(5).filter(np.ptp), tables(5, most=3))
def test_the_written_sums_give_the_ranking_metrics_also_with_ties(truth, scores):
    expected = ranking_metrics(truth[None], scores[None])
    assert worked_out(ranking_fractions(truth, scores)) == pytest.approx(expected)
