import numpy as np
import pytest

from mlcore.lessons.tuning import best_of_many

RANDOM = np.random.RandomState(0)
TRUTH = RANDOM.randint(2, size=(2000, 4))
GUESSES = list(RANDOM.randint(2, size=(40, 2000, 4)))


def test_the_best_of_pure_guesses_shines_only_on_the_rows_that_chose_it():
    curve = best_of_many(TRUTH, GUESSES, n_choosing=20, seed=0)
    assert curve["same rows"].is_monotonic_increasing
    assert curve["same rows"].iloc[0] == pytest.approx(0.5, abs=0.02)
    assert curve["same rows"].iloc[-1] > 0.6
    assert curve["new rows"].to_numpy() == pytest.approx(0.5, abs=0.01)


def test_a_setting_that_is_really_better_stays_better_on_fresh_rows():
    curve = best_of_many(TRUTH, [*GUESSES, TRUTH], n_choosing=20, seed=0)
    assert curve.loc[41].tolist() == [1, 1]
