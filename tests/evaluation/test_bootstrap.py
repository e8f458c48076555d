from itertools import combinations

import numpy as np
import pytest

from mlcore.evaluation.bootstrap import Bootstrap, weighted
from mlcore.evaluation.differences import BETTER, CANNOT_TELL, TOO_CLOSE, WORSE
from mlcore.evaluation.metrics import KNOWN_METRICS, metric_value


def answers(truth, noise):
    scores = (truth + noise).round(1)
    return (scores > 0.5).astype(np.int8), scores


@pytest.mark.parametrize("name", KNOWN_METRICS)
def test_a_count_stands_for_so_many_copies_of_a_row(name):
    random = np.random.default_rng(0)
    truth = (random.random((30, 6)) < np.linspace(0, 0.5, 6)).astype(np.int8)
    parts, counts = (truth, *answers(truth, random.normal(size=truth.shape))), random.poisson(1, 30)
    copies = [part.repeat(counts, axis=0) for part in parts]
    assert weighted(name, *parts)(counts[None] * 1.0)[0] == pytest.approx(
        metric_value(name, *copies)
    )


def share_called(name, rows_in_a_group, by_group, runs=200):
    """Of runs in which any of three equally good methods is said to differ from another."""
    random, called = np.random.default_rng(0), 0
    groups = np.arange(30).repeat(rows_in_a_group) if rows_in_a_group > 1 else np.arange(90)
    for _ in range(runs):
        shape = (groups.max() + 1, 4)
        truth = (random.random(shape) < 0.3).astype(np.int8)[groups]
        methods = [answers(truth, random.normal(0, 0.5, shape)[groups]) for _ in range(3)]
        found = Bootstrap(name, truth, methods, groups if by_group else None)
        called += any(
            found.difference(*pair, 3).word != TOO_CLOSE for pair in combinations(range(3), 2)
        )
    return called / runs


@pytest.mark.parametrize(("name", "rows_in_a_group"), [("macro_f1", 1), ("hamming_loss", 3)])
def test_the_level_holds_for_all_pairs_together(name, rows_in_a_group):
    assert (
        0.01 <= share_called(name, rows_in_a_group, True) <= 0.05 + 2 * (0.05 * 0.95 / 200) ** 0.5
    )


def test_it_would_not_hold_if_groups_were_ignored():
    assert share_called("hamming_loss", 3, False, runs=50) > 0.2


def test_a_real_gap_is_called_unless_the_rows_are_too_few():
    random = np.random.default_rng(0)
    truth = (random.random((100, 4)) < 0.3).astype(np.int8)
    methods = [answers(truth, random.normal(0, spread, truth.shape)) for spread in (0.3, 0.8)]
    assert Bootstrap("macro_auc", truth, methods).difference(0, 1).word == BETTER
    assert Bootstrap("hamming_loss", truth, methods).difference(1, 0).word == WORSE
    assert (
        Bootstrap("micro_f1", truth, methods, np.arange(100) % 5).difference(0, 1).word
        == CANNOT_TELL
    )


@pytest.mark.parametrize("name", ["micro_f1", "hamming_loss"])
def test_one_methods_interval_holds_the_true_value_19_times_in_20(name):
    random = np.random.default_rng(0)

    def drawn(n_rows):
        truth = (random.random((n_rows, 4)) < 0.3).astype(np.int8)
        return truth, answers(truth, random.normal(0, 0.5, truth.shape))

    truth, said = drawn(100_000)
    true, held = metric_value(name, truth, *said), 0
    for truth, said in map(drawn, [80] * 300):
        low, high = Bootstrap(name, truth, [said]).interval(0)
        held += low <= true <= high
    assert held / 300 == pytest.approx(0.95, abs=0.03)
