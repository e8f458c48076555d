"""The tables of results: one for each metric, the average ranks, and the data sets."""

from collections.abc import Sequence
from dataclasses import replace

import pandas as pd

from mlcore.evaluation.differences import LEADING, UNFINISHED, UNTESTED
from mlcore.evaluation.ranking import Standings
from mlcore.experiments.results import Results
from mlcore.plots.comparison import comparison_points
from mlcore.reports.exhibits import MISSING, ReportTable, number
from mlcore.wording import counted

# Heading and decimals of each column of datasets.csv.
_STATISTICS = {
    "rows": ("Rows", 0),
    "features": ("Features", 0),
    "labels": ("Labels", 0),
    "cardinality": ("Cardinality", 3),
    "density": ("Density", 3),
    "labelsets": ("Labelsets", 0),
    "mean_ir": ("MeanIR", 2),
}


def metric_table(standings: Standings) -> ReportTable:
    """Data sets down, methods across, and below several sets the average rank."""
    mean = standings.mean
    rows = [[name, *cells] for name, cells in zip(mean.index, _cells(standings), strict=True)]
    if standings.is_of_several:
        average = standings.average_ranks.reindex(mean.columns)
        rows.append(["Average rank", *(number(rank, 2) for rank in average)])
    return ReportTable(
        slug=standings.metric.name,
        title=standings.metric.heading,
        note=_note([standings]),
        header=["Data set", *mean.columns],
        rows=rows,
        data=comparison_points(standings),
        context=standings.context,
        bold=_leading(standings.places),
        summary=standings.is_of_several,
    )


def paper_table(standings: Standings) -> ReportTable:
    """``metric_table``, with the methods down if that makes it narrower."""
    table = metric_table(standings)
    better = "higher" if standings.metric.higher_is_better else "lower"
    table = replace(table, title=f"{standings.metric.title} ({better} is better)")
    return table.turned("Method") if len(table.rows) < len(table.header) - 1 else table


def overview_table(per_metric: Sequence[Standings]) -> ReportTable:
    """Metrics down and methods across: the average ranks, or one data set's own values."""
    return _rank_table(per_metric) if per_metric[0].is_of_several else _values_table(per_metric)


def _values_table(per_metric: Sequence[Standings]) -> ReportTable:
    first = per_metric[0]
    return ReportTable(
        slug="all_metrics",
        title=f"All metrics on {first.mean.index[0]}",
        note=_note(per_metric),
        context=first.context,
        header=["Metric", *first.mean.columns],
        rows=[[standings.metric.heading, *_cells(standings)[0]] for standings in per_metric],
        data=pd.concat(map(comparison_points, per_metric)),
        bold=_leading(pd.concat(standings.places for standings in per_metric)),
    )


def _rank_table(per_metric: Sequence[Standings]) -> ReportTable:
    methods = per_metric[0].mean.columns
    ranks = pd.DataFrame(
        [standings.average_ranks.reindex(methods) for standings in per_metric],
        index=[standings.metric.title for standings in per_metric],
    )
    counts = pd.DataFrame(
        [(len(standings.complete_ranks), len(standings.planned)) for standings in per_metric],
        columns=["ranked datasets", "planned datasets"],
    )
    ranks.loc["Mean"] = ranks.mean().round(12)
    return ReportTable(
        slug="average_ranks",
        title="Average ranks",
        note="The rank on each metric, averaged over the data sets. 1 is the best. Only the "
        "significance tests can say which of them differ.",
        header=["Metric", *methods],
        rows=[[str(name), *(number(rank, 2) for rank in row)] for name, row in ranks.iterrows()],
        data=pd.concat([ranks.reset_index(names="metric", allow_duplicates=True), counts], axis=1),
        context=per_metric[0].context,
        summary=True,
    )


def dataset_table(results: Results) -> ReportTable:
    datasets = results.datasets
    rows = [
        [row["dataset"], *(number(row[key], places) for key, (_, places) in _STATISTICS.items())]
        for row in datasets.to_dict("records")
    ]
    return ReportTable(
        slug="datasets",
        title="Data sets",
        note="Features are counted after encoding. Cardinality is the mean number of labels in a "
        "row, and MeanIR the mean imbalance ratio of the labels.",
        header=["Data set", *(heading for heading, _ in _STATISTICS.values())],
        rows=rows,
        data=datasets,
        context=results.context,
    )


def _cells(standings: Standings) -> list[list[str]]:
    """For each data set and method: ``0.123 ± 0.012 (1)``."""
    decimals = 4 if ((standings.mean > 0) & (standings.mean < 0.05)).any(axis=None) else 3

    def cell(mean: float, deviation: float, rank: float) -> str:
        if pd.isna(mean):
            return MISSING
        spread = "" if pd.isna(deviation) else f" ± {number(deviation, decimals)}"
        return f"{number(mean, decimals)}{spread} ({'†' if pd.isna(rank) else f'{rank:g}'})"

    frames = (standings.mean, standings.deviation, standings.ranks)
    return [list(map(cell, *rows)) for rows in zip(*(f.to_numpy() for f in frames), strict=True)]


def _leading(places: pd.DataFrame) -> set[tuple[int, int]]:
    rows, columns = places.isin(LEADING).to_numpy().nonzero()
    return {(int(row), int(column) + 1) for row, column in zip(rows, columns, strict=True)}


def _note(per_metric: Sequence[Standings]) -> str:
    """A line or two. It explains only the marks that the table has."""
    first = per_metric[0]
    places = {place for standings in per_metric for place in standings.places.to_numpy().flat}
    counts = sorted({int(count) for count in first.splits.to_numpy().flat if count})
    if first.planned.max() == 1:
        sentences = [f"Score (rank) on {first.protocol.describe()}."]
    elif counts == [first.protocol.n_splits]:
        sentences = [f"Mean ± standard deviation (rank) over {first.protocol.describe()}."]
    else:
        span = f"{counts[0]} to {counts[-1]}" if len(counts) > 1 else counts[0]
        sentences = [f"Mean ± standard deviation (rank) over {span} splits."]
    if places.intersection(LEADING):
        sentences.append("Bold: no other method is clearly better.")
    elif UNTESTED in places and first.mean.shape[1] > 1:
        sentences.append("One split cannot tell a lead from luck.")
    if UNFINISHED in places:
        sentences.append("† or – lacks splits, and is not ranked.")
    if first.is_of_several and len(first.complete_ranks) < len(first.planned):
        complete = counted(len(first.complete_ranks), "data set")
        sentences.append(f"Average ranks are over the {complete} with no gap.")
    return " ".join(sentences)
