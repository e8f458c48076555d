"""The significance tests as tables and a diagram, each with its verdict."""

from collections.abc import Sequence
from dataclasses import asdict

import pandas as pd

from mlcore.evaluation import significance
from mlcore.evaluation.context import Context
from mlcore.evaluation.ranking import Standings
from mlcore.evaluation.significance import ALPHA, MIN_DATASETS, MIN_DIFFERENCES
from mlcore.plots.critical_difference import critical_difference_figure
from mlcore.reports import verdicts
from mlcore.reports.exhibits import MISSING, Chart, ReportTable, best_cells, number, p_value


def friedman_table(per_metric: Sequence[Standings]) -> ReportTable:
    """Like all the functions here, it takes only standings that can be tested."""
    rows, data = [], []
    for standings in per_metric:
        n, k = standings.complete_ranks.shape
        test = significance.friedman(standings.complete_ranks)
        figures = [number(test.chi_square, 2), number(test.f, 2), p_value(test.p)]
        rows.append([standings.metric.title, str(n), *figures, verdicts.conclusion(test, n)])
        data.append({"metric": standings.metric.name, "datasets": n, "methods": k, **asdict(test)})
    return ReportTable(
        slug="friedman",
        title="Friedman tests",
        note=f"Do the average ranks differ at all? p under {ALPHA} means yes, given {MIN_DATASETS} "
        "data sets or more. It is a permutation test's, of χ² corrected for ties or, equally, of "
        "Iman and Davenport's F.",
        context=per_metric[0].context,
        header=["Metric", "Data sets", "χ²", "F", "p", "Conclusion"],
        rows=rows,
        data=pd.DataFrame(data),
    )


def metric_verdict(standings: Standings) -> str:
    ranks = standings.complete_ranks
    verdict = verdicts.friedman_verdict(significance.friedman(ranks), len(ranks))
    return " ".join([verdict, *verdicts.gaps(standings)])


def difference_chart(standings: Standings) -> Chart:
    average = standings.average_ranks.sort_values(kind="stable")
    difference = significance.critical_difference(standings.complete_ranks)
    # The diagram may not part methods that the sentences say cannot be parted.
    caveat = _caveat(standings)
    groups = [list(average.index)] if caveat else significance.tied_groups(average, difference)
    member_of = [
        " ".join(str(n) for n, group in enumerate(groups, 1) if name in group)
        for name in average.index
    ]
    data = {"method": average.index, "average_rank": average.to_numpy(), "bars": member_of}
    return Chart(
        slug=f"critical_difference_{standings.metric.name}",
        title=f"Critical-difference diagram: {standings.metric.title}",
        note="Better methods stand to the left, and a thick bar joins those that cannot be told "
        "apart; CD is the least gap that Nemenyi's test accepts.",
        context=_context(standings).with_caveat(caveat),
        drawing=critical_difference_figure(average, difference, groups),
        data=pd.DataFrame(data).assign(critical_difference=difference),
    )


def nemenyi_table(standings: Standings) -> ReportTable:
    ranks = standings.complete_ranks
    p = significance.nemenyi(ranks)
    difference = significance.critical_difference(ranks)
    caveat = _caveat(standings)
    below = zip(*(p.to_numpy() < ALPHA).nonzero(), strict=True)
    return ReportTable(
        slug=f"nemenyi_{standings.metric.name}",
        title=f"Nemenyi p-values: {standings.metric.title}",
        note=caveat or verdicts.nemenyi_verdict(standings.average_ranks, difference),
        context=_context(standings),
        header=["Method", *p.columns],
        rows=[
            [name, *(MISSING if other == name else p_value(p.at[name, other]) for other in p)]
            for name in p.index
        ],
        data=p.reset_index(names="method", allow_duplicates=True),
        bold=set() if caveat else {(int(row), int(column) + 1) for row, column in below},
    )


def holm_table(standings: Standings, control: str | None = None) -> ReportTable:
    """Against ``control``, or else the first method."""
    ranks = standings.complete_ranks
    control = control if control in ranks.columns else ranks.columns[0]
    tests = significance.holm(ranks, str(control))
    caveat = _caveat(standings)
    return ReportTable(
        slug=f"holm_{standings.metric.name}",
        title=f"Holm tests against {control}: {standings.metric.title}",
        note=caveat or verdicts.holm_verdict(tests, str(control)),
        context=_context(standings),
        header=["Method", "Ranks behind", "z", "p", "Adjusted p"],
        rows=[
            [name, number(gap, 2), number(z, 2), p_value(p), p_value(adjusted)]
            for name, gap, z, p, adjusted in tests.itertuples()
        ],
        data=tests.reset_index(names="method").assign(control=control),
        bold={(row, 4) for row, p in enumerate(tests["adjusted_p"]) if p < ALPHA and not caveat},
    )


def pairs_table(standings: Standings) -> ReportTable:
    pairs = significance.wilcoxon_pairs(standings.gains)
    rows = [
        [first, second, f"{wins} / {ties} / {losses}", number(statistic, 1), p_value(p)]
        for first, second, wins, ties, losses, statistic, p, _ in pairs.itertuples(index=False)
    ]
    return ReportTable(
        slug=f"wilcoxon_{standings.metric.name}",
        title=f"Wilcoxon signed-rank tests: {standings.metric.title}",
        note=f"A significantly better method is bold. {verdicts.pairs_verdict(pairs)}",
        context=standings.context,
        header=["First", "Second", "Wins / ties / losses", "T", "p"],
        rows=rows,
        data=pairs,
        bold={(row, int(point < 0)) for row, point in enumerate(pairs["point"]) if point},
        names=2,
    )


def scores_table(per_metric: Sequence[Standings]) -> ReportTable | str:
    """Or, where it could hold nothing but zeros, a sentence that says why."""
    if max(len(standings.gains.dropna(how="all")) for standings in per_metric) < MIN_DIFFERENCES:
        return (
            f"There are no Wilcoxon scores: with under {MIN_DIFFERENCES} data sets, not even a "
            f"method that wins on all of them reaches p < {ALPHA}."
        )
    methods = list(per_metric[0].gains.columns)
    scores = pd.DataFrame(
        [
            significance.wilcoxon_scores(significance.wilcoxon_pairs(standings.gains), methods)
            for standings in per_metric
        ],
        index=[standings.metric.title for standings in per_metric],
    )
    scores.loc["Total"] = scores.sum()
    return ReportTable(
        slug="wilcoxon_scores",
        title="Wilcoxon scores",
        note=verdicts.ordering_verdict(scores.loc["Total"]),
        context=per_metric[0].context,
        header=["Metric", *methods],
        rows=[[str(name), *map(str, row)] for name, row in scores.iterrows()],
        data=scores.reset_index(names="metric", allow_duplicates=True),
        bold=best_cells(-scores.where(scores > 0)),
        summary=True,
    )


def _context(standings: Standings) -> Context:
    return standings.context.with_caveat(" ".join(verdicts.gaps(standings)))


def _caveat(standings: Standings) -> str | None:
    ranks = standings.complete_ranks
    return verdicts.post_hoc_caveat(significance.friedman(ranks), len(ranks))
