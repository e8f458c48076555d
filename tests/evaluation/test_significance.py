import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from scipy import stats

from mlcore.evaluation import significance
from mlcore.evaluation.metrics import METRICS
from mlcore.evaluation.ranking import Context, standings
from mlcore.evaluation.splits import Protocol

# Demšar, "Statistical comparisons of classifiers over multiple data sets", JMLR 7 (2006), table 6:
# the AUC of four forms of C4.5. On voting, his ranks part two values that both print as 0.975.
DEMSAR = pd.DataFrame(
    [
        [0.763, 0.768, 0.771, 0.798],
        [0.599, 0.591, 0.590, 0.569],
        [0.954, 0.971, 0.968, 0.967],
        [0.628, 0.661, 0.654, 0.657],
        [0.882, 0.888, 0.886, 0.898],
        [0.936, 0.931, 0.916, 0.931],
        [0.661, 0.668, 0.609, 0.685],
        [0.583, 0.583, 0.563, 0.625],
        [0.775, 0.838, 0.866, 0.875],
        [1.000, 1.000, 1.000, 1.000],
        [0.940, 0.962, 0.965, 0.962],
        [0.619, 0.666, 0.614, 0.669],
        [0.972, 0.981, 0.9751, 0.975],
        [0.957, 0.978, 0.946, 0.970],
    ],
    columns=["C4.5", "+m", "+cf", "+m+cf"],
)
RANKS = DEMSAR.rank(axis=1, ascending=False)

tied_scores = arrays(
    float,
    st.tuples(st.integers(3, 12), st.integers(3, 6)),
    elements=st.integers(0, 4),
    fill=st.nothing(),
).map(pd.DataFrame)


def standings_of(cells, metric="micro_f1"):
    """From {(data set, method): the splits' values}."""
    rows = [(*key, value) for key, values in cells.items() for value in values]
    values = pd.DataFrame(rows, columns=["dataset", "method", "value"])
    planned = pd.Series(max(map(len, cells.values())), values["dataset"].unique())
    return standings(
        values, METRICS[metric], planned, list(values["method"].unique()), Context(""), Protocol()
    )


def test_friedman_gives_demsars_figures():
    assert RANKS.mean().tolist() == pytest.approx([3.143, 2.000, 2.893, 1.964], abs=5e-4)
    test = significance.friedman(RANKS)
    # He does not correct for ties.
    uncorrected = test.chi_square * test.tie_factor
    assert uncorrected == pytest.approx(9.28, abs=0.005)
    assert 13 * uncorrected / (14 * 3 - uncorrected) == pytest.approx(3.69, abs=0.005)
    assert test.f == pytest.approx(13 * test.chi_square / (14 * 3 - test.chi_square))
    # With 14 data sets, his large-sample figures are close to the permutation tests'.
    assert test.p == pytest.approx(stats.f.sf(test.f, 3, 39), abs=0.003)


def test_post_hoc_tests_give_demsars_figures():
    assert significance.critical_difference(RANKS) == pytest.approx(1.25, abs=0.05)
    assert (significance.nemenyi(RANKS) > 0.05).all(axis=None)
    holm = significance.holm(RANKS, "C4.5")
    standard_error = (4 * 5 / (6 * 14)) ** 0.5
    assert list(holm.index) == ["+m+cf", "+m", "+cf"]
    assert (-holm["gap"] / standard_error).tolist() == pytest.approx(
        [2.416, 2.342, 0.512], abs=1e-3
    )
    assert holm["p"].tolist() == pytest.approx([0.016, 0.019, 0.607], rel=0.3)
    assert (holm["adjusted_p"] < 0.05).tolist() == [True, True, False]


def test_wilcoxon_gives_demsars_statistic():
    pair = significance.wilcoxon_pairs(DEMSAR[["C4.5", "+m"]]).iloc[0]
    assert (pair["statistic"], pair["point"]) == (12, -1)
    assert (pair["wins"], pair["ties"], pair["losses"]) == (2, 2, 10)


@settings(max_examples=25)
@given(tied_scores)
def test_friedman_agrees_with_scipy_under_ties(scores):
    test = significance.friedman(scores.rank(axis=1))
    if (scores.nunique(axis=1) == 1).all():
        assert test.p == 1
    else:
        expected = stats.friedmanchisquare(*scores.to_numpy().T)
        assert (test.chi_square, test.chi_square_p) == pytest.approx(tuple(expected))


def test_with_many_data_sets_nemenyi_agrees_with_scikit_posthocs():
    scores = pd.DataFrame(np.random.default_rng(0).normal([0, 0.1, 0.3, 0.4], 1, (200, 4)))
    expected = pytest.importorskip("scikit_posthocs").posthoc_nemenyi_friedman(scores)
    np.testing.assert_allclose(significance.nemenyi(scores.rank(axis=1)), expected, atol=0.025)


def test_full_agreement_is_no_rarer_than_chance_makes_it():
    ranks = pd.DataFrame([[1.0, 2.0]] * 5)
    assert significance.friedman(ranks).p == pytest.approx(2 / 2**5)


@given(st.lists(st.floats(1, 8), min_size=2, max_size=8), st.floats(0.1, 4))
def test_a_bar_joins_exactly_the_pairs_within_the_critical_difference(ranks, difference):
    groups = [set(group) for group in significance.tied_groups(pd.Series(ranks), difference)]
    for a in range(len(ranks)):
        for b in range(a):
            joined = any({a, b} <= group for group in groups)
            assert joined == (abs(ranks[a] - ranks[b]) < difference)
    assert not any(one < other for one in groups for other in groups)


@pytest.mark.parametrize(("n_datasets", "expected"), [(1, 0), (5, 0), (6, 2), (20, 2)])
def test_wilcoxon_scores_need_six_data_sets_and_pass_over_ties_and_gaps(n_datasets, expected):
    base = np.linspace(0.5, 0.6, n_datasets)
    gains = pd.DataFrame({"best": base * 1.1, "a": base, "twin": base, "absent": np.nan})
    scores = significance.wilcoxon_scores(significance.wilcoxon_pairs(gains), list(gains))
    assert scores.tolist() == [expected, -expected // 2, -expected // 2, 0]


def test_splits_are_averaged_before_ranking_and_losses_rank_upwards():
    cells = {("x", "a"): [0.1, 0.1, 0.7], ("x", "b"): [0.2, 0.2, 0.2]}
    assert standings_of(cells).ranks.to_numpy().tolist() == [[1, 2]]
    losses = standings_of(cells, "hamming_loss")
    assert losses.ranks.to_numpy().tolist() == [[2, 1]]
    assert losses.deviation.at["x", "a"] == pytest.approx(np.std([0.1, 0.1, 0.7], ddof=1))


def test_rounding_noise_is_a_tie():
    found = standings_of({("x", "a"): [0.1 + 0.2], ("x", "b"): [0.3], ("x", "c"): [0.2]})
    assert found.ranks.loc["x"].tolist() == [1.5, 1.5, 3]


def test_a_cell_that_lacks_splits_is_not_ranked_and_takes_its_data_set_out_of_the_average():
    cells = {("x", "a"): [0.9], ("x", "b"): [0.5, 0.5], ("y", "a"): [0.1, 0.1]}
    found = standings_of(cells | {("y", "b"): [0.2, 0.2], ("y", "failed"): [np.nan]})
    assert np.isnan(found.ranks.at["x", "a"])
    assert found.average_ranks.to_dict() == {"a": 2, "b": 1}
