"""The significance tests: as one tidy table for Python, and as tables for a page or a paper."""

from collections.abc import Sequence
from dataclasses import asdict
from itertools import combinations

import pandas as pd

from mlcore.evaluation import significance
from mlcore.evaluation.differences import BETTER, CANNOT_TELL, LEVEL, TOO_CLOSE, UNFINISHED, WORSE
from mlcore.evaluation.metrics import KNOWN_METRICS
from mlcore.evaluation.ranking import Context, Standings
from mlcore.evaluation.significance import ALPHA, MIN_DATASETS, MIN_DIFFERENCES
from mlcore.experiments.dependence import RIVALS, YES, Question
from mlcore.reports import verdicts
from mlcore.reports.exhibits import MISSING, ReportTable, number, p_value

PAIR_COLUMNS = ["dataset", "metric", "first", "second", "difference", "low", "high", "verdict"]
TEST_COLUMNS = ["metric", "test", "dataset", "first", "second", "difference", "low", "high"]
TEST_COLUMNS += ["statistic", "p", "verdict"]
T_TEST, BOOTSTRAP = "corrected resampled t-test", "paired bootstrap"
# A longer table shows only the pairs with the first method. Its CSV file has all.
MOST_PAIRS = 200
_PAIRS_NOTE = (
    "A negative gap in average rank favours the first. A p is bold where that test shows a "
    "difference. Wilcoxon's is not corrected for the number of pairs."
)


def pair_differences(standings: Standings) -> pd.DataFrame:
    """Each pair of finished methods on each data set, with the interval that its marks rest on."""
    methods, rows = standings.mean.columns, []
    for dataset, placed in standings.placings.items():
        test = BOOTSTRAP if standings.planned[dataset] == 1 else T_TEST
        finished = [at for at, standing in enumerate(placed.standings) if standing != UNFINISHED]
        for first, second in combinations(finished, 2):
            found = placed.difference(first, second)
            names = dataset, standings.metric.name, methods[first], methods[second]
            rows.append((*names, found.mean, found.low, found.high, found.word, test))
    return pd.DataFrame(rows, columns=[*PAIR_COLUMNS, "test"])


def all_tests(standings: Standings) -> pd.DataFrame:
    """The tests over the data sets, if there are several, and then the intervals on each."""
    frames = [pair_differences(standings)]
    if standings.can_test_ranks:
        ranks = standings.complete_ranks
        test = significance.friedman(ranks)
        friedman = {"test": "Friedman", "statistic": test.chi_square, "p": test.p}
        overall = pd.DataFrame([friedman | {"verdict": verdicts.conclusion(test, len(ranks))}])
        pairs = [rank_tests(standings)] if len(ranks) >= MIN_DATASETS else []
        frames = [overall, *pairs, *frames]
    tests = pd.concat(frames, ignore_index=True).assign(metric=standings.metric.name)
    return tests.reindex(columns=TEST_COLUMNS)


def rank_tests(standings: Standings, control: str | None = None) -> pd.DataFrame:
    """A row for each pair and test over the data sets. Holm's is against ``control``, or the first.

    ``difference`` is of the average ranks, so the first is better where it is negative.
    """
    ranks, average = standings.complete_ranks, standings.average_ranks
    control = control if control in ranks.columns else ranks.columns[0]
    nemenyi, holm = significance.nemenyi(ranks), significance.holm(ranks, str(control))
    may_part, rows = not verdicts.why_no_pairs(standings), []
    for first, second in combinations(ranks.columns, 2):
        gap = average[first] - average[second]
        found = {"Nemenyi": nemenyi.at[first, second]}
        if control in (first, second):
            found["Holm"] = holm.at[second if first == control else first, "adjusted_p"]
        for test, p in found.items():
            lead = -gap if may_part and p < ALPHA else 0
            rows.append((test, first, second, gap, None, p, _word(lead)))
    for pair in significance.wilcoxon_pairs(standings.gains).to_dict("records"):
        first, second = pair["first"], pair["second"]
        figures = None, pair["statistic"], pair["p"], _word(pair["point"])
        rows.append(("Wilcoxon", first, second, *figures))
    columns = ["test", "first", "second", "difference", "statistic", "p", "verdict"]
    return pd.DataFrame(rows, columns=columns).astype({"difference": float, "statistic": float})


def _word(lead: float) -> str:
    if lead == 0:
        return TOO_CLOSE
    return BETTER if lead > 0 else WORSE


def intervals_table(standings: Standings) -> ReportTable:
    data = shown = pair_differences(standings)
    note = (
        f"The first's value less the second's ({' or '.join(data['test'].unique())}). A data "
        f"set's intervals hold together at {LEVEL:.0%}. Too close to call does not mean equal."
    )
    if (data["verdict"] == CANNOT_TELL).any():
        note += " One split cannot tell without each row's scores, or with under ten rows."
    if len(data) > MOST_PAIRS:
        shown = data[data["first"] == data["first"].iloc[0]].iloc[:MOST_PAIRS]
        note += f" The CSV file has all {len(data):,} pairs."
    names = {"dataset": "Data set"} if standings.is_of_several else {}
    names |= {"first": "First", "second": "Second"}
    header = [*names.values(), "Difference", "Interval", "The first is"]
    is_clear = shown["verdict"].isin([BETTER, WORSE])
    return ReportTable(
        slug=f"intervals_{standings.metric.name}",
        title=f"Differences in {standings.metric.heading}",
        note=note,
        header=header,
        rows=[
            [*(pair[name] for name in names), *_interval_cells(pair), pair["verdict"]]
            for pair in shown.to_dict("records")
        ],
        data=data,
        context=standings.context,
        bold={(row, len(header) - 1) for row, clear in enumerate(is_clear) if clear},
        names=len(names),
    )


def _interval_cells(row: dict) -> list[str]:
    """The difference and its interval, with a decimal more where an end would read as 0."""
    ends = [row["low"], row["high"]]
    decimals = 4 if any(0 < abs(end) < 0.0005 for end in ends) else 3
    mean, low, high = (number(value, decimals) for value in (row["difference"], *ends))
    return [mean, MISSING if low == MISSING else f"{low} to {high}"]


def pairs_table(standings: Standings, control: str | None = None) -> ReportTable:
    """``rank_tests``, with a column for each test."""
    data, tests = rank_tests(standings, control), ["Nemenyi", "Holm", "Wilcoxon"]
    by_pair: dict[tuple[str, str], dict[str, dict]] = {}
    for row in data.to_dict("records"):
        by_pair.setdefault((row["first"], row["second"]), {})[row["test"]] = row
    rows, bold = [], set()
    for at, (pair, found) in enumerate(by_pair.items()):
        gap = number(found["Nemenyi"]["difference"], 2) if "Nemenyi" in found else MISSING
        rows.append([*pair, gap, *(p_value(found[t]["p"]) if t in found else "" for t in tests)])
        bold |= {(at, 3 + tests.index(t)) for t in found if found[t]["verdict"] != TOO_CLOSE}
    caveat = verdicts.why_no_pairs(standings)
    return ReportTable(
        slug=f"pairs_{standings.metric.name}",
        title=f"Each pair over the data sets: {standings.metric.title}",
        note=f"{_PAIRS_NOTE} {caveat}" if caveat else _PAIRS_NOTE,
        header=["First", "Second", "Rank gap", *(f"{test} p" for test in tests)],
        rows=rows,
        data=data,
        context=standings.context,
        bold=bold,
        names=2,
    )


def overall_tables(per_metric: Sequence[Standings]) -> list[ReportTable]:
    """Friedman's test of every metric, and with enough data sets the Wilcoxon scores."""
    testable = [standings for standings in per_metric if standings.can_test_ranks]
    if not testable:
        return []
    n_datasets = max(len(standings.gains.dropna(how="all")) for standings in testable)
    if n_datasets < MIN_DIFFERENCES:
        return [_friedman_table(testable)]
    return [_friedman_table(testable), _scores_table(testable)]


def _friedman_table(per_metric: Sequence[Standings]) -> ReportTable:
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
        "data sets or more. F is Iman and Davenport's, and p is a permutation test's.",
        context=per_metric[0].context,
        header=["Metric", "Data sets", "χ²", "F", "p", "Conclusion"],
        rows=rows,
        data=pd.DataFrame(data),
    )


def _scores_table(per_metric: Sequence[Standings]) -> ReportTable:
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
        note=f"A method gains 1 for each rival that it beats at {ALPHA}, and loses 1 for each "
        "defeat.",
        context=per_metric[0].context,
        header=["Metric", *methods],
        rows=[[str(name), *map(str, row)] for name, row in scores.iterrows()],
        data=scores.reset_index(names="metric", allow_duplicates=True),
        summary=True,
    )


def dependence_table(question: Question, answers: pd.DataFrame) -> ReportTable:
    rows = [
        [KNOWN_METRICS[row["metric"]].heading, f"{row['answer'].capitalize()}: {row['reason']}"]
        + [number(row[name], 3) for name in ("br", *RIVALS)]
        + _interval_cells(row)[1:]
        for row in answers.to_dict("records")
    ]
    return ReportTable(
        slug="dependence",
        title="Does modelling label dependence help?",
        note="The interval is of the better of the two, less BR. A gain counts only if BR over "
        "random forests does not match it, as a chain can also make up for too simple a learner.",
        header=["Metric", "Answer", "BR", "Chain", "Labelsets", "Interval"],
        rows=rows,
        data=answers,
        context=Context(question.describe()),
        bold={(row, 1) for row, answer in enumerate(answers["answer"]) if answer == YES},
        names=2,
    )
