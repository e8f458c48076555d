"""The tables of results: one for each metric, the average ranks, and the data sets."""

from collections.abc import Sequence

import pandas as pd

from mlcore.data.errors import counted
from mlcore.evaluation.ranking import Standings
from mlcore.evaluation.ties import LEADING
from mlcore.experiments.results import Results
from mlcore.reports.exhibits import MISSING, ReportTable, number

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


_UNRANKED = "† lacks some splits, and is not ranked."
_TIES = "Bold is the best and whatever is within noise of it (corrected resampled t-test, 95%)."
_ONE_SPLIT = "One split cannot tell a lead from noise, so nothing is bold."


def metric_table(standings: Standings) -> ReportTable:
    """Data sets down, methods across, and below several sets the average rank."""
    mean, deviation, ranks = standings.mean, standings.deviation, standings.ranks
    average = standings.average_ranks.reindex(mean.columns)
    rows = [[name, *cells] for name, cells in zip(mean.index, _cells(standings), strict=True)]
    if several := len(rows) > 1:
        rows.append(["Average rank", *(number(rank, 2) for rank in average)])
        ranks = pd.concat([ranks, average.to_frame("Average rank").T])
    frames = {"mean": mean, "sd": deviation, "rank": ranks, "splits": standings.splits}
    frames["standing"] = standings.places
    data = {
        f"{method} {kind}": pd.Series(frame[method].to_numpy())
        for method in mean.columns
        for kind, frame in frames.items()
    }
    return ReportTable(
        slug=standings.metric.name,
        title=standings.metric.heading,
        note=_metric_note(standings),
        header=["Data set", *mean.columns],
        rows=rows,
        data=pd.DataFrame(
            {
                "dataset": pd.Series(ranks.index),
                **data,
                "planned splits": standings.planned.reset_index(drop=True),
            }
        ),
        context=standings.context,
        bold=_leading(standings.places),
        summary=several,
    )


def overview_table(per_metric: Sequence[Standings]) -> ReportTable:
    """Metrics down and methods across: the average ranks, or one data set's own values."""
    return _rank_table(per_metric) if len(per_metric[0].mean) > 1 else _values_table(per_metric)


def _values_table(per_metric: Sequence[Standings]) -> ReportTable:
    means = pd.concat(standings.mean for standings in per_metric)
    splits = pd.concat(standings.splits for standings in per_metric).add_suffix(" splits")
    places = pd.concat(standings.places for standings in per_metric)
    data = pd.concat([means, splits, places.add_suffix(" standing")], axis=1).assign(
        **{"planned splits": per_metric[0].planned.iloc[0]}
    )
    return ReportTable(
        slug="all_metrics",
        title=f"All metrics on {means.index[0]}",
        note="The arrow points in the better direction. The rank is in brackets. "
        + (_TIES if per_metric[0].planned.max() > 1 else _ONE_SPLIT)
        + f" {_UNRANKED}" * any(map(_has_unranked, per_metric)),
        context=per_metric[0].context,
        header=["Metric", *means.columns],
        rows=[[standings.metric.heading, *_cells(standings)[0]] for standings in per_metric],
        data=data.set_axis([s.metric.name for s in per_metric]).reset_index(
            names="metric", allow_duplicates=True
        ),
        bold=_leading(places),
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


def _has_unranked(standings: Standings) -> bool:
    return bool((standings.mean.notna() & standings.ranks.isna()).any(axis=None))


def _metric_note(standings: Standings) -> str:
    splits = standings.splits.max(axis=1)
    most = int(splits.max())
    better = "Higher" if standings.metric.higher_is_better else "Lower"
    shown = (
        f"Mean ± standard deviation over {most} splits" if most > 1 else "The value on one split"
    )
    sentences = [f"{shown}, with the rank in brackets. {better} is better."]
    sentences.append(_TIES if standings.planned.max() > 1 else _ONE_SPLIT)
    if fewer := [f"{name} ({count:.0f})" for name, count in splits.items() if 0 < count < most]:
        sentences.append(f"Fewer splits: {', '.join(fewer)}.")
    if _has_unranked(standings):
        sentences.append(_UNRANKED)
    if (complete := len(standings.complete_ranks)) < len(splits) and len(splits) > 1:
        sentences.append(f"Average ranks are over the {counted(complete, 'data set')} with no gap.")
    return " ".join(sentences)
