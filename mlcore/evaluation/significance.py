"""Tests of several methods over several data sets, after Demšar (JMLR 7, 2006).

Every frame that comes in is data sets x methods, with one number for a data set however many
splits it had: splits share their rows, so they are not independent. Each p is a
permutation test's, which holds its level with few data sets and with ties.
"""

import math
from dataclasses import dataclass
from itertools import combinations

import numpy as np
import pandas as pd
from scipy import stats

from mlcore.evaluation.permutation import chance, signed_rank_p
from mlcore.evaluation.ranking import TIE_DECIMALS

ALPHA = 0.05
# Fewer data sets say too little about others for a verdict, whatever the p.
MIN_DATASETS = 5
# With fewer differences, even a clean sweep has a Wilcoxon p above ALPHA.
MIN_DIFFERENCES = 6
# With more, the normal curve is close enough for Wilcoxon's p, and far quicker.
_MOST_COUNTED = 50


@dataclass(frozen=True)
class Friedman:
    """``chi_square`` is divided by ``tie_factor``. ``f`` is Iman and Davenport's.

    ``p`` is from every possible deal of the ranks if ``exact``, and otherwise from random deals.
    """

    chi_square: float
    tie_factor: float
    chi_square_p: float
    f: float
    p: float
    exact: bool = True


def friedman(ranks: pd.DataFrame) -> Friedman:
    """Needs two data sets and two methods. SciPy's own refuses two methods, and all ties."""
    n, k = ranks.shape
    centred = ranks.to_numpy() - (k + 1) / 2
    total = float((centred**2).sum())
    if not total:
        return Friedman(0.0, 0.0, 1.0, 0.0, 1.0)
    chi_square = (k - 1) * float((centred.sum(axis=0) ** 2).sum()) / total
    disagreement = n * (k - 1) - chi_square
    f = (n - 1) * chi_square / disagreement if disagreement > 1e-9 else math.inf
    by_chance = chance(ranks.to_numpy())
    return Friedman(
        chi_square,
        tie_factor=total / (n * k * (k**2 - 1) / 12),
        chi_square_p=float(stats.chi2.sf(chi_square, k - 1)),
        f=f,
        p=float(by_chance.friedman_p(ranks.to_numpy().sum(axis=0))),
        exact=by_chance.is_exact,
    )


def critical_difference(ranks: pd.DataFrame) -> float:
    """The least gap in average rank that Nemenyi's test calls significant."""
    # A hair less, so that rounding cannot hide a gap of just this size.
    return chance(ranks.to_numpy()).least_gap(ALPHA) / len(ranks) - 1e-9


def nemenyi(ranks: pd.DataFrame) -> pd.DataFrame:
    """Methods x methods: the p of each gap in average rank."""
    sums = ranks.to_numpy().sum(axis=0)
    p = chance(ranks.to_numpy()).widest_gap_p(sums[:, None] - sums)
    return pd.DataFrame(p, ranks.columns, ranks.columns)


def tied_groups(average_ranks: pd.Series, difference: float) -> list[list[str]]:
    """The largest runs of methods, best first, that lie within ``difference`` of each other."""
    ordered = average_ranks.sort_values(kind="stable")
    groups: list[list[str]] = []
    for start, rank in enumerate(ordered):
        run = ordered.iloc[start:]
        group = list(run.index[run - rank < difference])
        if len(group) > 1 and not (groups and group[-1] == groups[-1][-1]):
            groups.append(group)
    return groups


def holm(ranks: pd.DataFrame, control: str) -> pd.DataFrame:
    """Each other method against ``control``, clearest first. A positive ``gap`` is a worse rank."""
    average = ranks.mean()
    gap = average.drop(control) - average[control]
    p = chance(ranks.to_numpy()).one_gap_p(gap.to_numpy() * len(ranks))
    tests = pd.DataFrame({"gap": gap, "p": p})
    return tests.assign(adjusted_p=holm_adjusted(p)).sort_values("p", kind="stable")


def holm_adjusted(p: np.ndarray) -> np.ndarray:
    """Corrected for the number of tests, which lie along the last axis."""
    order = p.argsort(kind="stable")
    scaled = np.take_along_axis(p, order, -1) * np.arange(p.shape[-1], 0, -1)
    stepped = np.maximum.accumulate(scaled, axis=-1).clip(max=1)
    return np.take_along_axis(stepped, order.argsort(), -1)


def wilcoxon_pairs(gains: pd.DataFrame) -> pd.DataFrame:
    """A signed-rank test for each pair, on the data sets where both have a value.

    ``point`` is 1 if ``first`` is significantly better, -1 if ``second`` is, and otherwise 0.
    """
    firsts, seconds = np.triu_indices(gains.shape[1], 1)
    gaps = (gains.to_numpy().T[firsts] - gains.to_numpy().T[seconds]).round(TIE_DECIMALS)
    # A missing value ranks last, and so moves no other rank.
    all_ranks = stats.rankdata(np.nan_to_num(np.abs(gaps), nan=np.inf), axis=1)
    rows = []
    for pair, (first, second) in enumerate(combinations(gains.columns, 2)):
        is_known = ~np.isnan(gaps[pair])
        differences, ranks = gaps[pair, is_known], all_ranks[pair, is_known]
        wins, losses = int((differences > 0).sum()), int((differences < 0).sum())
        lead = np.sign(differences) @ ranks
        statistic, p = math.nan, 1.0
        if wins + losses and len(differences) > 1:
            # Demšar splits the ranks of ties evenly between the two sides.
            statistic = (ranks.sum() - abs(lead)) / 2
            if wins + losses <= _MOST_COUNTED:
                p = float(signed_rank_p(ranks[differences != 0], lead))
            else:
                p = float(stats.wilcoxon(differences, zero_method="pratt").pvalue)
        point = int(np.sign(lead)) if p < ALPHA and wins + losses >= MIN_DIFFERENCES else 0
        ties = len(differences) - wins - losses
        rows.append((first, second, wins, ties, losses, statistic, p, point))
    columns = ["first", "second", "wins", "ties", "losses", "statistic", "p", "point"]
    return pd.DataFrame(rows, columns=columns)


def wilcoxon_scores(pairs: pd.DataFrame, methods: list[str]) -> pd.Series:
    """The score of MLL-BCT's paper: a method's significant wins less its significant losses."""
    won, lost = (pairs.groupby(side)["point"].sum() for side in ("first", "second"))
    return (won.reindex(methods, fill_value=0) - lost.reindex(methods, fill_value=0)).astype(int)
