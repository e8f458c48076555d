"""Tests of several methods over several data sets, after Demšar (JMLR 7, 2006).

Every frame that comes in is data sets x methods, with one number for a data set however many
splits it had: splits share their rows, so they are not independent.
"""

import math
from dataclasses import dataclass
from functools import lru_cache
from itertools import combinations

import numpy as np
import pandas as pd
from scipy import stats

from mlcore.evaluation.ranking import TIE_DECIMALS

ALPHA = 0.05
# With fewer data sets the distributions behind the tests of ranks do not hold.
MIN_DATASETS = 5
# With fewer differences, even a clean sweep has a Wilcoxon p above ALPHA.
MIN_DIFFERENCES = 6


@dataclass(frozen=True)
class Friedman:
    """``chi_square`` is divided by ``tie_factor``. ``f`` and ``p`` are Iman and Davenport's."""

    chi_square: float
    tie_factor: float
    chi_square_p: float
    f: float
    p: float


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
    # F is infinite when all data sets agree, yet chance alone makes them agree this often.
    least_p = math.exp((1 - n) * math.lgamma(k + 1))
    return Friedman(
        chi_square,
        tie_factor=total / (n * k * (k**2 - 1) / 12),
        chi_square_p=float(stats.chi2.sf(chi_square, k - 1)),
        f=f,
        p=max(float(stats.f.sf(f, k - 1, (k - 1) * (n - 1))), least_p),
    )


def critical_difference(ranks: pd.DataFrame) -> float:
    """The least gap in average rank that Nemenyi's test calls significant."""
    q = stats.studentized_range.isf(ALPHA, ranks.shape[1], np.inf)
    return float(q / math.sqrt(2) * _standard_error(ranks))


def nemenyi(ranks: pd.DataFrame) -> pd.DataFrame:
    """Methods x methods: the p of each gap in average rank."""
    average = ranks.mean().to_numpy()
    q = math.sqrt(2) * np.abs(average[:, None] - average) / _standard_error(ranks)
    p = stats.studentized_range.sf(q, ranks.shape[1], np.inf)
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
    z = gap / _standard_error(ranks)
    tests = pd.DataFrame({"gap": gap, "z": z, "p": 2 * stats.norm.sf(z.abs())})
    tests = tests.sort_values("p", kind="stable")
    adjusted = tests["p"] * np.arange(len(tests), 0, -1)
    return tests.assign(adjusted_p=adjusted.cummax().clip(upper=1.0))


def wilcoxon_pairs(gains: pd.DataFrame) -> pd.DataFrame:
    """A signed-rank test for each pair, on the data sets where both have a value.

    ``point`` is 1 if ``first`` is significantly better, -1 if ``second`` is, and otherwise 0.
    """
    rows = []
    for first, second in combinations(gains.columns, 2):
        differences = (gains[first] - gains[second]).dropna().round(TIE_DECIMALS).to_numpy()
        wins, losses = int((differences > 0).sum()), int((differences < 0).sum())
        statistic, p = math.nan, 1.0
        if wins + losses and len(differences) > 1:
            statistic, p = _signed_rank(tuple(differences))
        lead = np.sign(differences) @ stats.rankdata(np.abs(differences))
        point = int(np.sign(lead)) if p < ALPHA and wins + losses >= MIN_DIFFERENCES else 0
        ties = len(differences) - wins - losses
        rows.append((first, second, wins, ties, losses, statistic, p, point))
    columns = ["first", "second", "wins", "ties", "losses", "statistic", "p", "point"]
    return pd.DataFrame(rows, columns=columns)


def wilcoxon_scores(pairs: pd.DataFrame, methods: list[str]) -> pd.Series:
    """The score of MLL-BCT's paper: a method's significant wins less its significant losses."""
    won, lost = (pairs.groupby(side)["point"].sum() for side in ("first", "second"))
    return (won.reindex(methods, fill_value=0) - lost.reindex(methods, fill_value=0)).astype(int)


@lru_cache(maxsize=4096)
def _signed_rank(differences: tuple[float, ...]) -> tuple[float, float]:
    """Kept, because with ties SciPy goes through every choice of signs, and pages rerun."""
    test = stats.wilcoxon(differences, zero_method="zsplit")
    return float(test.statistic), float(test.pvalue)


def _standard_error(ranks: pd.DataFrame) -> float:
    n, k = ranks.shape
    return math.sqrt(k * (k + 1) / (6 * n))
