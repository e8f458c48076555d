"""The charts of results: each metric's means, and a sweep's curves."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import product

import pandas as pd
import plotly.graph_objects as go

from mlcore.evaluation.metrics import KNOWN_METRICS
from mlcore.evaluation.ranking import Standings
from mlcore.evaluation.ties import BEST, UNFINISHED, UNTESTED, on_splits
from mlcore.experiments.cautions import edge_caution, noise_caution
from mlcore.experiments.results import Part, Results
from mlcore.methods.registry import METHODS, Parameter
from mlcore.plots import style
from mlcore.plots.comparison import comparison_figure, comparison_points
from mlcore.plots.sensitivity import READING, sensitivity_figure
from mlcore.reports.exhibits import Chart

_HOLLOW = "A hollow point is unfinished."


def metric_chart(standings: Standings) -> Chart:
    points = comparison_points(standings)
    side = "right" if standings.metric.higher_is_better else "left"
    return Chart(
        slug=standings.metric.name,
        title=standings.metric.heading,
        note=f"Each point is a mean, with one standard deviation over the splits to either side; "
        f"further {side} is better. Large points are within noise of the best, and a star beats "
        "all the rest.",
        context=standings.context.with_caveat(None if points["finished"].all() else _HOLLOW),
        drawing=comparison_figure(points, list(standings.mean.columns), standings.metric),
        data=points,
    )


def sensitivity_chart(results: Results, part: Part, dataset: str) -> Chart:
    """A sweep on one data set, with a panel for each metric."""
    parameter, summary = _curves(results, part, dataset)
    return Chart(
        slug=f"sensitivity_{list(results.datasets['dataset']).index(dataset) + 1}",
        title=f"{part.title}, on {dataset}",
        note=READING,
        context=results.context.with_caveat(None if summary["finished"].all() else _HOLLOW),
        drawing=go.Figure(sensitivity_figure(summary, parameter, results.experiment.metrics)),
        data=summary.rename(columns={"series": "dataset"}),
    )


def sweep_chart(results: Results, metrics: Sequence[str]) -> Chart:
    """All sweeps of one parameter together: a curve for each sweep and data set."""
    parts, datasets = list(results.parts.values()), list(results.datasets["dataset"])
    curves = []
    for part, dataset in product(parts, datasets):
        if dataset not in set(results.values_of(part)["dataset"]):
            continue
        parameter, summary = _curves(results, part, dataset)
        names = [part.title.rpartition(" by ")[0]] * (len(parts) > 1)
        names += [dataset] * (len(datasets) > 1 or not names)
        curves.append(summary.assign(series=" on ".join(names)))
    summary = pd.concat(curves)
    return Chart(
        slug="sweep",
        title=results.experiment.title,
        note=READING,
        context=results.context.with_caveat(None if summary["finished"].all() else _HOLLOW),
        drawing=go.Figure(sensitivity_figure(summary, parameter, metrics)),
        data=summary,
    )


def sweep_cautions(results: Results, part: Part, dataset: str) -> list[str]:
    """Reasons to doubt the best values of a sweep."""
    if not part.swept[0].entry.method:
        return []
    parameter, summary = _curves(results, part, dataset)
    rows = results.values_of(part).query("dataset == @dataset")
    values = rows.set_index(["metric", "method", "split"])["value"].unstack()
    cautions = []
    for name, curve in summary[summary["standing"] != UNFINISHED].groupby("metric", sort=False):
        metric, tried = KNOWN_METRICS[str(name)], curve[parameter.name].tolist()
        best = curve.iloc[int(curve["rank"].to_numpy().argmin())]
        if best["standing"] in (BEST, UNTESTED):
            edge = edge_caution(parameter, best[parameter.name], tried, _n_labels(results, dataset))
            cautions += [f"{metric.title}: {sentence}" for sentence in edge]
        for default in curve.loc[curve[parameter.name] == curve["default"], "method"]:
            first, second = values.loc[[(name, best["method"]), (name, default)]].to_numpy()
            gain = on_splits(first, second, metric, results.experiment.protocol)
            cautions += noise_caution(metric, gain)
    return cautions


def _curves(results: Results, part: Part, dataset: str) -> tuple[Parameter, pd.DataFrame]:
    """The swept parameter, and what ``sensitivity_figure`` draws."""
    name, method = str(part.swept[0].swept), part.swept[0].entry.method
    outside = Parameter("setting", name, "", None, (), symbol=style.plain(name))
    parameter = METHODS[method].parameter(name) if method else outside
    values = {part.titles[column.name]: column.settings[name] for column in part.swept}
    if all(type(value) in (int, float) for value in values.values()):
        values = dict(sorted(values.items(), key=lambda item: item[1]))
    else:
        values = {title: style.plain(value) for title, value in values.items()}
    alone = replace(results, values=results.values[results.values["dataset"] == dataset])
    curves = [
        comparison_points(standings).assign(metric=metric)
        for metric, standings in alone.standings(part).items()
    ]
    summary = pd.concat(curves, ignore_index=True).rename(columns={"dataset": "series"})
    summary = summary.sort_values("method", kind="stable", key=lambda c: c.map([*values].index))
    default = parameter.default_for(_n_labels(results, dataset))
    return parameter, summary.assign(
        **{parameter.name: summary["method"].map(values), "default": default}
    )


def _n_labels(results: Results, dataset: str) -> int:
    return int(results.datasets.set_index("dataset").at[dataset, "labels"])
