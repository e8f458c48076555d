import numpy as np

from mlcore.plots.sweep import steady_limits


def test_an_axis_holds_every_score_and_is_at_least_half_filled_whatever_came_before():
    rng, limits = np.random.default_rng(0), None
    for _ in range(300):
        scores = rng.normal(0.5, rng.choice([0.001, 0.02, 0.3]), 5)
        bottom, top = limits = steady_limits(scores, limits)
        assert bottom < min(scores) < max(scores) < top
        assert top - bottom <= 2 * max(np.ptp(scores), 0.02)


def test_a_small_change_leaves_the_axis_still():
    limits = steady_limits([0.5, 0.7], None)
    assert steady_limits([0.49, 0.68, np.nan], limits) == limits
