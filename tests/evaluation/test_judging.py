import numpy as np
import pytest
from scipy.special import logit
from sklearn.metrics import f1_score

from mlcore.evaluation.calibration import calibration_error, learn_calibration
from mlcore.evaluation.judging import judge, outer_answers
from mlcore.evaluation.metrics import METRICS
from mlcore.evaluation.thresholds import Thresholds

NEVER = Thresholds(np.full(4, 99.0))


def drawn(n_rows, seed=0):
    """True probabilities of four labels, from common to rare, and labels that follow them."""
    random = np.random.default_rng(seed)
    chances = random.uniform(0.001, 0.999, (n_rows, 4)) ** [1, 2, 4, 8]
    return chances, (random.random(chances.shape) < chances).astype(int)


@pytest.mark.parametrize(
    "distort",
    [lambda p: p**3 / 2, lambda p: logit(p) / 5 - 1, lambda p: (p * 10).round() / 10],
    ids=["shy", "margins", "votes"],
)
@pytest.mark.parametrize("n_rows", [1000, 20_000])
def test_distorted_scores_become_probabilities_again_in_the_same_order(distort, n_rows):
    (chances, truth), (fresh, fresh_truth) = drawn(n_rows), drawn(20_000, seed=1)
    found = learn_calibration(truth, distort(chances)).apply(distort(fresh))
    assert calibration_error(fresh_truth, found) < 0.04
    assert (np.diff(np.take_along_axis(found, fresh.argsort(axis=0), 0), axis=0) >= 0).all()


def test_the_calibration_error_is_the_gap_among_scores_above_a_tenth():
    scores, truth = np.array([[0.05, 0.25, 0.25, 0.85, 0.5]]), np.array([[1, 1, 0, 1, np.nan]])
    assert calibration_error(truth, scores) == pytest.approx((0.5 + 0.15) / 3)


@pytest.mark.parametrize("truth", [0, 1, np.nan, np.eye(20, 4)])
def test_scores_or_labels_that_say_nothing_still_give_probabilities(truth):
    truth = np.broadcast_to(truth, (20, 4)).astype(float)
    found = judge(METRICS["micro_f1"], truth, np.full((20, 4), 0.3), NEVER).probabilities
    assert ((found > 0) & (found < 1)).all()


def test_the_cutoff_for_a_metric_is_where_theory_puts_it():
    """Of true probabilities: half the best F1 (Lipton et al., 2014), and 0.5 for Hamming loss."""
    chances, truth = drawn(6000)
    for name, average in (("micro_f1", "micro"), ("macro_f1", None)):
        judged = judge(METRICS[name], truth, chances, NEVER)
        halves = f1_score(truth, judged.predicted, average=average) / 2 + np.zeros(4)
        assert judged.thresholds.cutoffs == pytest.approx(halves, abs=0.04)
    cutoffs = judge(METRICS["hamming_loss"], truth, chances, NEVER).thresholds.cutoffs
    assert cutoffs[0] == pytest.approx(0.5, abs=0.051)


def test_the_one_label_that_every_row_gets_is_no_orphan():
    chances, truth = drawn(500)
    truth[:, 0] = truth[:, 1:].any(axis=1) | ~truth[:, 1:].all(axis=1)
    judged = judge(METRICS["micro_f1"], truth, chances, NEVER, links=((1, 0),))
    assert judged.thresholds.at_least_one_of == (0, 2, 3)
    assert Thresholds(np.ones(3), False, (1, 2)).apply(np.array([[0.5, 0.2, 0.3]])).tolist() == [
        [0, 0, 1]
    ]


def test_the_best_of_many_random_guesses_is_not_flattered():
    random, metric = np.random.default_rng(0), METRICS["macro_f1"]
    truth = (random.random((100, 4)) < 0.1).astype(int)
    flattered, honest = [], []
    for _ in range(5):
        guesses = [judge(metric, truth, random.random(truth.shape), NEVER) for _ in range(10)]
        predicted, _ = outer_answers(metric, truth, np.arange(100) % 5, guesses)
        flattered.append(max(guess.value for guess in guesses))
        honest.append(f1_score(truth, predicted, average="macro"))
    # No guess can beat saying yes to every row, but by luck.
    assert np.mean(honest) < f1_score(truth, truth * 0 + 1, average="macro") < np.mean(flattered)
