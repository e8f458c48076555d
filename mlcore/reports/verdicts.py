"""What the results say, in plain words."""

from collections.abc import Sequence

import numpy as np

from mlcore.evaluation.differences import BEHIND, BEST, BETTER, CANNOT_TELL, TIED, UNFINISHED, WORSE
from mlcore.evaluation.ranking import Standings
from mlcore.evaluation.significance import (
    ALPHA,
    MIN_DATASETS,
    Friedman,
    critical_difference,
    friedman,
)
from mlcore.wording import counted, joined

_MOST_NAMED = 3


def gaps(standings: Standings) -> list[str]:
    """What the tests of ranks had to leave out."""
    complete, everything = standings.complete_ranks, standings.ranks
    methods = [name for name in everything.columns if name not in complete.columns]
    datasets = [name for name in everything.index if name not in complete.index]
    reasons = {"having no complete result": methods, "as a method lacks results there": datasets}
    return [f"Left out, {why}: {joined(names)}." for why, names in reasons.items() if names]


def why_no_pairs(standings: Standings) -> str | None:
    """Why no two average ranks may be called different, whatever their gap."""
    if len(standings.complete_ranks) < MIN_DATASETS:
        return f"Under {MIN_DATASETS} data sets are too few to call any two ranks different."
    if friedman(standings.complete_ranks).p >= ALPHA:
        return "Friedman's test finds no difference, so no two ranks are called different."
    return None


def conclusion(test: Friedman, n_datasets: int) -> str:
    if n_datasets < MIN_DATASETS:
        return "Too few data sets"
    return "They differ" if test.p < ALPHA else "No difference shown"


def ranks_verdict(standings: Standings) -> tuple[str, str]:
    """The headline of a metric's tests over enough data sets, and a line of detail."""
    ranks, title = standings.complete_ranks, standings.metric.title
    if why_no_pairs(standings):
        return (
            f"On {title}, no method is shown to be better on data in general.",
            f"The ranks on these {len(ranks)} data sets could be chance.",
        )
    average = standings.average_ranks.sort_values(kind="stable")
    close = average.index[1:][average.iloc[1:] - average.iloc[0] < critical_difference(ranks)]
    detail = "It is clearly ahead of all the others."
    if len(close):
        detail = f"It is not clearly ahead of {joined(close, _MOST_NAMED)}."
    return f"On {title} the methods differ, and {average.index[0]} ranks first.", detail


def intervals_verdict(title: str, words: Sequence[str]) -> str:
    """From each pair's word on the metric of that title."""
    if all(word == CANNOT_TELL for word in words):
        return "One split cannot tell these methods apart."
    clear = sum(word in (BETTER, WORSE) for word in words)
    verb = "differs" if clear == 1 else "differ"
    return f"On {title}, {clear or 'none'} of {counted(len(words), 'pair')} clearly {verb}."


def board_verdict(per_metric: Sequence[Standings]) -> tuple[str, str]:
    """A scoreboard's headline, and a line of detail. It counts each metric on each data set."""
    placings = [
        each for own in per_metric for each in own.placings.values() if each.top is not None
    ]
    if not placings:
        return "No answer yet.", "A method is ranked once all its splits have finished."
    standings = np.array([each.standings for each in placings])
    names, is_finished = per_metric[0].mean.columns.to_numpy(), standings != UNFINISHED
    if is_finished.any(axis=0).sum() == 1:
        only = names[is_finished.any(axis=0)][0]
        return f"Only {only} has results, so there is nothing to compare.", ""
    left_out = "" if is_finished.all() else " Unfinished results are left out."

    def times(count: int) -> str:
        if len(placings) == 1:
            return f"on {placings[0].metric.title}"
        if not per_metric[0].is_of_several:
            return f"on {count} of {len(placings)} metrics"
        noun = "data sets" if len(per_metric) == 1 else "pairs of a metric and a data set"
        return f"on {count} of {len(placings)} {noun}"

    is_top = np.array([each.means == each.means[each.top] for each in placings]) & is_finished
    tops, defeats = is_top.sum(axis=0), (standings == BEHIND).sum(axis=0)
    leader = int(tops.argmax())
    headline = f"{names[leader]} scores best {times(tops[leader])}"
    if not defeats.any() and TIED in standings:
        detail = f"{headline}, but that could be luck. More splits can tell more.{left_out}"
        return "Too close to call: none is clearly better than another.", detail
    if not defeats.any():
        return f"{headline}.", f"One split cannot tell a lead from luck.{left_out}"
    wins = int((standings[:, leader] == BEST).sum())
    if wins == tops[leader]:
        headline = f"{names[leader]} is clearly the best {times(wins)}."
    elif wins:
        headline += f", and clearly on {wins}."
    else:
        headline += ", but not clearly."
    losers = joined(names[defeats == defeats.max()], _MOST_NAMED)
    return headline, f"Clearly beaten {times(defeats.max())}: {losers}.{left_out}"
