import numpy as np
import pytest
from scipy.stats import ttest_rel

from mlcore.evaluation.differences import BETTER, CANNOT_TELL, TOO_CLOSE, WORSE, difference

FIRST, SECOND = [0.81, 0.84, 0.80, 0.86, 0.82], [0.78, 0.80, 0.79, 0.81, 0.80]


def test_the_interval_is_the_paired_t_tests_widened_by_the_correction():
    plain = ttest_rel(FIRST, SECOND).confidence_interval()
    found = difference(FIRST, SECOND, 400, 100)
    assert found.mean == pytest.approx(0.03)
    assert found.high - found.low == pytest.approx((plain.high - plain.low) * (1 + 5 / 4) ** 0.5)


def test_the_word_follows_the_direction_the_pairs_and_the_number_of_splits():
    assert difference(FIRST, SECOND, 400, 100).word == BETTER
    assert difference(SECOND, FIRST, 400, 100).word == WORSE
    assert difference(FIRST, SECOND, 400, 100, higher_is_better=False).word == WORSE
    assert difference(FIRST, SECOND, 400, 100, pairs=3).word == TOO_CLOSE
    assert difference(FIRST, FIRST, 400, 100).word == TOO_CLOSE
    assert difference([0.9], [0.1], 400, 100).word == CANNOT_TELL
    assert difference([0.9, np.nan], [0.1, 0.2], 400, 100).word == CANNOT_TELL


@pytest.mark.parametrize(("count", "n_test"), [(5, 20), (10, 10), (15, 50)])
def test_two_equally_good_learners_seldom_differ(count, n_test):
    """Each is a nearest-mean rule on one of two features that are equally telling."""
    random, runs, called = np.random.default_rng(0), 1000, 0
    y = np.arange(100) % 2 == 1
    for _ in range(runs):
        X = random.normal(size=(100, 2)) + y[:, None]
        if count * n_test == 100:
            test = random.permutation(100) % count == np.arange(count)[:, None]
        else:
            test = random.random((count, 100)).argsort(axis=1) < n_test
        means = [(~test & side) @ X / (~test & side).sum(axis=1)[:, None] for side in (y, ~y)]
        right = ((sum(means) / 2)[:, None] < X) == y[:, None]
        scores = (right * test[..., None]).sum(axis=1) / n_test
        called += difference(*scores.T, 100 - n_test, n_test).word != TOO_CLOSE
    assert called / runs <= 0.05 + 2 * (0.05 * 0.95 / runs) ** 0.5
