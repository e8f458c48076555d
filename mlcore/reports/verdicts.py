"""What each significance test says, in plain words."""

from collections.abc import Iterable, Sequence
from itertools import groupby

import numpy as np
import pandas as pd

from mlcore.data.errors import counted
from mlcore.evaluation.ranking import Standings
from mlcore.evaluation.significance import (
    ALPHA,
    MIN_DATASETS,
    MIN_DIFFERENCES,
    Friedman,
    critical_difference,
    friedman,
)
from mlcore.evaluation.ties import BEHIND, BEST, LEADING, UNFINISHED
from mlcore.plots.scoreboard import Line
from mlcore.reports.exhibits import p_value

_UNPROVEN = "That does not show that they are equal."


def gaps(standings: Standings) -> list[str]:
    """What the tests of ranks had to leave out."""
    complete, everything = standings.complete_ranks, standings.ranks
    methods = [name for name in everything.columns if name not in complete.columns]
    datasets = [name for name in everything.index if name not in complete.index]
    reasons = {"having no complete result": methods, "as a method lacks results there": datasets}
    return [f"Left out, {why}: {_joined(names)}." for why, names in reasons.items() if names]


def why_untested(standings: Standings) -> str | None:
    n_datasets, n_methods = standings.complete_ranks.shape
    if n_methods < 2:
        return "A test needs two methods with finished results."
    if n_datasets < 2:
        return (
            f"There {'is one data set' if n_datasets else 'is no data set'} with results of every "
            f"method: too few to conclude anything. The tests need {MIN_DATASETS} or more. Splits "
            "cannot stand in for data sets, because they share their rows."
        )
    return None


def conclusion(test: Friedman, n_datasets: int) -> str:
    if n_datasets < MIN_DATASETS:
        return "Too few data sets"
    return "They differ" if test.p < ALPHA else "No difference shown"


def friedman_verdict(test: Friedman, n_datasets: int) -> str:
    p = f"Friedman p {'= ' * (test.p >= 0.001)}{p_value(test.p)}"
    if n_datasets < MIN_DATASETS:
        return (
            f"{n_datasets} data sets are too few to conclude anything, whatever the p-values say. "
            f"The tests need {MIN_DATASETS} or more."
        )
    over = f"Over {n_datasets} data sets the average ranks differ"
    if test.p < ALPHA:
        return f"{over} by more than chance would explain ({p})."
    return f"{over} no more than chance could explain ({p}). {_UNPROVEN}"


def post_hoc_caveat(test: Friedman, n_datasets: int) -> str | None:
    if n_datasets < MIN_DATASETS:
        return "There are too few data sets to call any pair different."
    if test.p >= ALPHA:
        return "Friedman's test found no difference, so no pair should be called different."
    return None


def nemenyi_verdict(average_ranks: pd.Series, difference: float) -> str:
    ordered = average_ranks.sort_values(kind="stable")
    beaten = {name: ordered.index[ordered - rank >= difference] for name, rank in ordered.items()}
    findings = [
        f"{name} is better than {_joined(others)}."
        for name, others in beaten.items()
        if len(others)
    ]
    rule = f"Average ranks must be {difference:.2f} apart to differ significantly."
    return " ".join([rule, *(findings or ["No two are."])])


def holm_verdict(tests: pd.DataFrame, control: str) -> str:
    clear = tests[tests["adjusted_p"] < ALPHA]
    groups = {
        "is significantly better than": clear.index[clear["gap"] > 0],
        "is significantly worse than": clear.index[clear["gap"] < 0],
        "cannot be told apart from": tests.index.difference(clear.index, sort=False),
    }
    return " ".join(f"{control} {how} {_joined(who)}." for how, who in groups.items() if len(who))


def pairs_verdict(pairs: pd.DataFrame) -> str:
    if (pairs["wins"] + pairs["losses"]).max() < MIN_DIFFERENCES:
        return (
            f"No pair can be significant: the test needs {MIN_DIFFERENCES} data sets that differ."
        )
    return (
        f"Significant at {ALPHA}: {pairs['point'].abs().sum()} of {counted(len(pairs), 'pair')}. "
        "As in MLL-BCT's paper, p is not corrected for the number of pairs."
    )


def ordering_verdict(totals: pd.Series) -> str:
    rule = f"A method gains 1 for each rival that it beats at {ALPHA}, and loses 1 for each defeat."
    if not totals.any():
        return f"{rule} The totals give no order."
    ordered = totals.sort_values(ascending=False, kind="stable")
    levels = [" and ".join(names) for _, names in groupby(ordered.index, ordered.get)]
    return f"{rule} Best first, the totals give: {' ≻ '.join(levels)}."


def _joined(names: Iterable[str]) -> str:
    *others, last = names
    return f"{', '.join(others)} and {last}" if others else last


def ranks_verdict(standings: Standings) -> tuple[str, str]:
    """The headline of a metric's tests over data sets, and a line of detail."""
    ranks, title = standings.complete_ranks, standings.metric.title
    if len(ranks) < MIN_DATASETS:
        return f"{len(ranks)} data sets are too few to tell.", f"The tests need {MIN_DATASETS}."
    if friedman(ranks).p >= ALPHA:
        return f"On {title}, no method is shown to be better.", "The ranks could be chance."
    average = standings.average_ranks.sort_values(kind="stable")
    close = average.index[1:][average.iloc[1:] - average.iloc[0] < critical_difference(ranks)]
    detail = f"It cannot be told from {_some(close.to_numpy())}." if len(close) else "It beats all."
    return f"On {title} the methods differ, and {average.index[0]} ranks first.", detail


def board_verdict(methods: Sequence[str], lines: Sequence[Line]) -> tuple[str, str]:
    """A scoreboard's headline, and a line of detail. It counts metrics, on each data set."""
    placed = [each for line in lines for each in line.placings if each.top is not None]
    placed = [each for each in placed if each.band] or placed
    if not placed:
        return "No answer yet.", "A method is ranked once all its splits are in."
    standings = np.array([each.standings for each in placed])
    ranked = (standings != UNFINISHED).any(axis=0)
    names, standings = np.array(methods)[ranked], standings[:, ranked]
    gaps = " What is unfinished is left out." * bool((~ranked).any() or UNFINISHED in standings)
    if len(names) == 1:
        return f"Only {names[0]} has results, so there is nothing to compare.", gaps.strip()
    several = len(lines[0].placings) > 1
    is_both = several and len(lines) > 1
    noun = "contest" if is_both else "data set" if several else "metric"
    gaps = " A contest is one metric on one data set." * is_both + gaps
    whole = f" of {counted(len(placed), noun)}"

    def times(count: int) -> str:
        if len(lines) == 1 and not several:
            return f"on {lines[0].metric.title}"
        return f"{'in' if is_both else 'on'} {count}{whole}"

    leads = np.isin(standings, LEADING).sum(axis=0)
    if not leads.any():
        leads = np.array([each.means[ranked] == each.means[each.top] for each in placed]).sum(
            axis=0
        )
        first = _some(names[leads == leads.max()])
        why = "One split cannot tell a lead from noise; cross-validation can."
        return f"Highest placed {times(leads.max())}: {first}.", why + gaps
    if BEHIND not in standings:
        return "Too close to call: no method is ahead by more than the noise.", gaps.strip()
    is_first, last = leads == leads.max(), (standings == BEHIND).sum(axis=0)
    detail = f"{_some(names[last == last.max()])}: clearly behind {times(last.max())}.{gaps}"
    if is_first.sum() > 1:
        return f"{_some(names[is_first])} are each best or tied {times(leads.max())}.", detail
    wins = (standings[:, is_first] == BEST).sum()
    claim = "is best" if wins == leads.max() else "is best or tied for best"
    return f"{names[is_first][0]} {claim} {times(leads.max())}.", detail


def _some(names: np.ndarray) -> str:
    *first, last = names.tolist() if len(names) <= 3 else [*names[:2], f"{len(names) - 2} more"]
    return f"{', '.join(first)} and {last}" if first else last
