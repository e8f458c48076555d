import numpy as np
import pandas as pd

from mlcore.plots.sensitivity import steady_limits


def summary(means, deviations=np.nan):
    return pd.DataFrame({"metric": "micro_f1", "mean": means, "sd": deviations})


def test_an_axis_holds_every_band_and_is_at_least_half_filled_whatever_came_before():
    rng, limits = np.random.default_rng(0), {}
    for _ in range(300):
        scale = rng.choice([0.01, 0.02, 0.3])
        means, spread = rng.normal(0.5, scale, 5), rng.uniform(0.001, scale, 5)
        limits = steady_limits(summary(means, spread), ["micro_f1"], limits)
        (bottom, top), low, high = limits["micro_f1"], min(means - spread), max(means + spread)
        assert bottom < low < high < top
        assert top - bottom <= 2 * (high - low)


def test_a_small_change_leaves_the_axis_still():
    limits = steady_limits(summary([0.5, 0.7]), ["micro_f1"], {})
    assert steady_limits(summary([0.49, 0.68]), ["micro_f1"], limits) == limits


def test_a_level_curve_gets_an_axis_and_a_missing_one_does_not():
    limits = steady_limits(summary([1.0, 1.0, np.nan]), ["micro_f1", "one_error"], {})
    [(bottom, top)] = limits.values()
    assert bottom < 1 < top
