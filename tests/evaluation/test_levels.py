"""With no true difference, a test may find one 5% of the time and no more."""

from itertools import permutations, product

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from mlcore.evaluation import significance
from mlcore.evaluation.permutation import chance, signed_rank_p
from mlcore.evaluation.significance import ALPHA

TABLES = 2000
ERROR = np.sqrt(ALPHA * (1 - ALPHA) / TABLES)


def false_positives(k, n, tied, random):
    """Tables of one draw of scores, each shuffled among the methods within every data set."""
    scores = random.integers(0, k + 1, (n, k)) if tied else random.random((n, k))
    ranks = stats.rankdata(scores, axis=1)
    sums = random.permuted(np.broadcast_to(ranks, (TABLES, n, k)), axis=2).sum(axis=1)
    by_chance = chance(ranks)
    holm = significance.holm_adjusted(by_chance.one_gap_p(sums[:, 1:] - sums[:, :1]))
    differences = scores[:, 0] - scores[:, 1]
    sizes = stats.rankdata(np.abs(differences))[differences != 0]
    leads = random.choice([-1, 1], (TABLES, len(sizes))) @ sizes
    found = {
        "friedman": by_chance.friedman_p(sums) < ALPHA,
        "nemenyi": by_chance.widest_gap_p(np.ptp(sums, axis=1)) < ALPHA,
        "diagram": np.ptp(sums / n, axis=1)
        >= significance.critical_difference(pd.DataFrame(ranks)),
        "holm": holm.min(axis=1) < ALPHA,
        "wilcoxon": signed_rank_p(sizes, leads) < ALPHA,
    }
    assert (found["diagram"] == found["nemenyi"]).all()
    return {"k": k, "n": n} | {test: hits.mean() for test, hits in found.items()}


@pytest.mark.parametrize("tied", [False, True])
def test_each_test_holds_its_level(tied):
    random = np.random.default_rng(0)
    sizes = product(range(2, 9), range(3, 13))
    rates = pd.DataFrame([false_positives(k, n, tied, random) for k, n in sizes])
    rates = rates.set_index(["k", "n"])
    # Of 350 rates, one may stray by three standard errors; hardly any by four.
    assert (rates.max() < ALPHA + 4 * ERROR).all(), rates.max()
    assert (rates.mean() < ALPHA).all()
    # Small tables have few possible p-values, so the tests are conservative there. Not so here.
    large = rates.query("k >= 5 and n >= 8").mean()
    assert large["friedman"] == pytest.approx(ALPHA, abs=ERROR)
    assert (large > ALPHA / 2).all(), large


def test_seven_wins_to_one_is_the_sign_tests_p_by_every_test_of_ranks():
    ranks = pd.DataFrame([[1.0, 2.0]] * 7 + [[2.0, 1.0]], columns=["A", "B"])
    expected = pytest.approx(stats.binomtest(7, 8).pvalue)
    assert round(significance.friedman(ranks).p, 3) == 0.070
    assert significance.nemenyi(ranks).at["A", "B"] == expected
    assert significance.holm(ranks, "A").at["B", "adjusted_p"] == expected
    assert significance.critical_difference(ranks) > 6 / 8


@pytest.mark.parametrize("counted", [True, False])
def test_p_values_are_those_of_going_through_every_deal(counted, monkeypatch):
    ranks = np.array([[1, 2, 3], [1.5, 1.5, 3], [1, 3, 2], [1, 2.5, 2.5], [1, 2, 3]])
    if not counted:
        monkeypatch.setattr("mlcore.evaluation.permutation._MOST_SUMS", 0)
        # Another table to the cache, and the same to the tests.
        ranks = np.vstack([ranks, [2, 2, 2]])
    every = np.array(list(product(*(set(permutations(row)) for row in ranks)))).sum(axis=1)
    sums, frame = ranks.sum(axis=0), pd.DataFrame(ranks, columns=[*"ABC"])
    gap, test = sums[2] - sums[0], significance.friedman(frame)
    found = [test.p, significance.nemenyi(frame).at["A", "C"], significance.holm(frame, "A").p["C"]]
    expected = [
        ((every**2).sum(axis=1) >= (sums**2).sum()).mean(),
        (np.ptp(every, axis=1) >= gap).mean(),
        (np.abs(every[:, 2] - every[:, 0]) >= gap).mean(),
    ]
    assert test.exact == counted
    assert found == pytest.approx(expected, abs=1e-12 if counted else 0.004)


def test_wilcoxon_agrees_with_scipys_permutation_test_under_ties():
    differences = np.array([2.0, 2, -1, 0, 3, 1, 4, -2])
    pair = significance.wilcoxon_pairs(pd.DataFrame({"A": differences, "B": 0.0})).iloc[0]
    expected = stats.wilcoxon(differences, zero_method="zsplit", method=stats.PermutationMethod())
    assert (pair["statistic"], pair["p"]) == pytest.approx((expected.statistic, expected.pvalue))
