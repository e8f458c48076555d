"""What each significance test says, in plain words."""

from collections.abc import Iterable
from itertools import groupby

import pandas as pd

from mlcore.data.errors import counted
from mlcore.evaluation.ranking import Standings
from mlcore.evaluation.significance import ALPHA, MIN_DATASETS, MIN_DIFFERENCES, Friedman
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
