"""The promise, the counts and the check of the sample, on simulated tags whose truth is known."""

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit
from scipy.stats import binomtest

from mlcore.tagging.counts import estimate, model_worth
from mlcore.tagging.promise import cutoff_for, trade
from mlcore.tagging.sample import (
    added_at_random,
    random_order,
    random_start,
    sorting_label,
    telling_column,
)
from sample_data.make_feedback import feedback

# From common to one row in 300.
RARITY = np.array([1.5, 3, 4, 5, 6.5, 8.5])


def simulated(seed, flattery=0.0):
    """Truth and probabilities of 300 sampled rows, and then of 2,700 others."""
    random = np.random.default_rng(seed)
    odds = 2.5 * random.normal(size=(3000, len(RARITY))) - RARITY
    truth, said = random.random(odds.shape) < expit(odds), expit(odds + flattery)
    return truth[:300].astype(float), said[:300], truth[300:], said[300:]


@pytest.mark.parametrize("flattery", [0, 2])
def test_a_promise_holds_even_if_the_probabilities_flatter(flattery):
    kept = []
    for seed in range(100):
        truth, held_out, hidden, suggested = simulated(seed, flattery)
        is_sure = suggested >= cutoff_for(trade(truth, held_out, suggested), 0.7)
        if is_sure.any():
            kept.append(hidden[is_sure].mean() >= 0.7)
    assert len(kept) > 70
    assert np.mean(kept) >= 0.9


def test_a_higher_precision_leaves_fewer_tags_and_noise_promises_nothing():
    truth, held_out, _, suggested = simulated(0)
    table = trade(truth, held_out, suggested)
    assert table["precision"].is_monotonic_decreasing and table["sure"].is_monotonic_increasing
    assert table["sure"].tolist() == [(suggested >= cutoff).sum() for cutoff in table["cutoff"]]
    assert cutoff_for(trade(truth, held_out[::-1], suggested), 0.7) == np.inf
    assert trade(truth, held_out, suggested[:0]).empty


def test_hits_on_rare_labels_promise_less_than_as_many_on_a_common_one():
    truth, held_out = np.tile([1.0, 1.0, 0.0], (60, 1)).T, np.full((3, 60), 0.7)
    suggested = np.full((27, 60), 0.7)
    rare = trade(truth, held_out, suggested)
    common = trade(truth.reshape(-1, 1), held_out.reshape(-1, 1), suggested)
    assert rare["precision"].max() + 0.04 < common["precision"].max() < 2 / 3


@pytest.mark.parametrize("flattery", [0, 2])
def test_intervals_hold_rare_counts_too_and_beat_the_sample_alone(flattery):
    held, widths, plain = [], [], []
    for seed in range(300):
        truth, held_out, hidden, suggested = simulated(seed, flattery)
        _, low, high = estimate(truth, held_out, suggested, model_worth(truth, held_out))
        held.append((np.floor(low) <= hidden.sum(axis=0)) & (hidden.sum(axis=0) <= high.round()))
        if seed < 20:
            widths += list(high - low)
            alone = [binomtest(int(k), 300).proportion_ci(method="wilson") for k in truth.sum(0)]
            plain += [3000 * (ends.high - ends.low) for ends in alone]
    assert np.mean(held) >= 0.93
    assert np.mean(held, axis=0)[-2:].mean() >= 0.93
    assert np.mean(widths) < 0.85 * np.mean(plain)


def test_a_group_without_sampled_rows_may_have_any_count():
    truth, held_out, _, suggested = simulated(0)
    _, low, high = estimate(truth[:0], held_out[:0], suggested[:40], model_worth(truth, held_out))
    assert set(low) == {0} and set(high) == {40}


def told_by(table):
    is_tagged = np.arange(len(table)) < 150
    return telling_column(is_tagged, {"comment": table["comment"]}, {"hotel": table["hotel"]})


def test_the_top_of_a_sheet_is_refused_only_if_the_sheet_is_sorted():
    table = feedback(900, np.random.RandomState(0))
    assert {told_by(table.sample(frac=1, random_state=seed)) for seed in range(5)} == {None}
    assert told_by(table.sort_values("hotel")) == "hotel"
    assert told_by(table.sort_values("themes")) == "comment"
    assert told_by(table.sort_values("comment", key=lambda cells: cells.str.len())) == "comment"


def test_the_tags_betray_a_sheet_that_is_sorted_by_one_unless_they_are_spread_over_it():
    random, rows = np.random.default_rng(0), np.arange(3000)
    tags = pd.DataFrame({"sorted": rows < 40, "other": random.random(3000) < 0.2})
    assert sorting_label(rows < 300, tags[:300]) == "sorted"
    assert sorting_label(rows < 300, tags.sample(300, random_state=0)) is None
    tags["sorted"], is_spread = rows < 1000, random.random(3000) < 0.1
    assert sorting_label(is_spread, tags[is_spread]) is None


def test_a_skipped_row_ends_the_random_batch_and_the_order_never_changes():
    order, is_tagged = random_order(100), np.zeros(100, dtype=bool)
    is_tagged[np.delete(order[:30], 20)] = True
    assert random_start(is_tagged).tolist() == order[:20].tolist()
    assert order[:5].tolist() == [28, 92, 17, 90, 80]


def test_a_random_batch_in_the_file_counts_only_if_it_can_be_told_from_the_earlier_rows():
    order, rows = random_order(1000), np.arange(1000)
    for earlier, n_found in ((rows < 200, 25), (rows % 5 == 0, 0)):
        asked = order[~earlier[order]][:25]
        found = added_at_random(earlier | np.isin(rows, asked))
        assert found.sum() == found[asked].sum() == n_found
