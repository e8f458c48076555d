"""The charts of results: each metric's means, and a sweep's curves."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import product
from typing import Any

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from mlcore.evaluation.metrics import KNOWN_METRICS
from mlcore.evaluation.ranking import Standings
from mlcore.experiments.cautions import edge_caution, spread_caution
from mlcore.experiments.results import Part, Results
from mlcore.experiments.sweeps import best_position, summarise
from mlcore.methods.registry import METHODS, Parameter
from mlcore.plots import style
from mlcore.plots.comparison import comparison_figure, comparison_points
from mlcore.plots.sensitivity import sensitivity_figure
from mlcore.reports.exhibits import Chart

_HOLLOW = "A hollow point is unfinished."


def metric_chart(standings: Standings) -> Chart:
    points = comparison_points(standings)
    side = "right" if standings.metric.higher_is_better else "left"
    return Chart(
        slug=standings.metric.name,
        title=standings.metric.heading,
        note=f"Each point is a mean, with one standard deviation over the splits to either side; "
        f"further {side} is better, and a star is the best.",
        context=standings.context.with_caveat(None if points["finished"].all() else _HOLLOW),
        drawing=comparison_figure(points, list(standings.mean.columns), standings.metric),
        data=points,
    )


def sensitivity_chart(results: Results, part: Part, dataset: str) -> Chart:
    """A sweep on one data set, with a panel for each metric."""
    parameter, summary = _curves(results, part, dataset)
    figure = _figure(summary, parameter, results.experiment.metrics, part)
    has_default = bool(part.swept[0].entry.method)
    return Chart(
        slug=f"sensitivity_{list(results.datasets['dataset']).index(dataset) + 1}",
        title=f"{part.title}, on {dataset}",
        note="Each panel is a metric's mean, with one standard deviation over the splits; the star "
        f"is the best value{', and the dotted line the default' * has_default}.",
        context=results.context.with_caveat(None if summary["finished"].all() else _HOLLOW),
        drawing=figure,
        data=summary.rename(columns={"series": "dataset"}),
    )


def sweep_chart(results: Results, metrics: Sequence[str]) -> Chart:
    """All sweeps of one parameter together: a curve for each sweep and data set."""
    parts, datasets = list(results.parts.values()), list(results.datasets["dataset"])
    curves = []
    for part, dataset in product(parts, datasets):
        parameter, summary = _curves(results, part, dataset)
        names = [part.title.rpartition(" by ")[0]] * (len(parts) > 1)
        names += [dataset] * (len(datasets) > 1 or not names)
        curves.append(summary.assign(series=" on ".join(names)))
    summary = pd.concat(curves)
    return Chart(
        slug="sweep",
        title=results.experiment.title,
        note="Each panel is a metric's mean, with one standard deviation over the splits.",
        context=results.context.with_caveat(None if summary["finished"].all() else _HOLLOW),
        drawing=_figure(summary, parameter, metrics, parts[0]),
        data=summary,
    )


def _figure(
    summary: pd.DataFrame, parameter: Parameter, metrics: Sequence[str], part: Part
) -> go.Figure:
    figure = go.Figure(sensitivity_figure(summary, parameter, metrics, default=parameter.default))
    if not part.swept[0].entry.method:
        figure.layout.shapes = ()
    by_curve = dict(list(summary.groupby(["metric", "series"])))
    curves = [
        by_curve[key] for key in product(metrics, summary["series"].unique()) if key in by_curve
    ]
    lines = [trace for trace in figure.data if "markers" in trace.mode]
    for line, curve in zip(lines, curves, strict=True):
        if not curve["finished"].all():
            line.marker = _unfinished_marks(curve, parameter)
    return figure


def _unfinished_marks(curve: pd.DataFrame, parameter: Parameter) -> dict[str, Any]:
    """Unfinished points are hollow, and the star is for the best of the others, if any."""
    finished, means = curve["finished"].to_numpy(), curve["mean"].where(curve["finished"])
    is_default = (curve[parameter.name] == parameter.default).to_numpy()
    best = best_position(means.to_numpy(), curve["metric"].iloc[0], is_default)
    is_best = finished & (np.arange(len(curve)) == best)
    return {
        "symbol": np.where(is_best, "star", np.where(finished, "circle", "circle-open")).tolist(),
        "size": np.where(is_best, 17, 8).tolist(),
        "line": {"width": np.where(finished, 0, 2).tolist()},
    }


def sweep_cautions(results: Results, part: Part, dataset: str) -> list[str]:
    """Reasons to doubt the best values of a sweep."""
    if not part.swept[0].entry.method:
        return []
    parameter, summary = _curves(results, part, dataset)
    cautions = []
    for name, curve in summary[summary["finished"]].groupby("metric", sort=False):
        metric, means = KNOWN_METRICS[name], curve["mean"].to_numpy()
        tried = curve[parameter.name].tolist()
        is_default = (curve[parameter.name] == parameter.default).to_numpy()
        best = best_position(means, name, is_default)
        at_edge = edge_caution(parameter, tried[best], tried, _n_labels(results, dataset))
        cautions += [f"{metric.title}: {sentence}" for sentence in at_edge]
        for default in means[is_default]:
            cautions += spread_caution(metric, means[best], default, curve["sd"].iloc[best])
    return cautions


def _curves(results: Results, part: Part, dataset: str) -> tuple[Parameter, pd.DataFrame]:
    parameter = _swept_parameter(part, _n_labels(results, dataset))
    values = {column.name: column.settings[str(column.swept)] for column in part.swept}
    if isinstance(parameter.default, str):
        values = {column: style.plain(value) for column, value in values.items()}
    elif not isinstance(parameter.default, bool):
        values = dict(sorted(values.items(), key=lambda item: item[1]))
    rows = results.values[results.values["dataset"] == dataset].set_index("method")
    rows = rows.loc[[column for column in values if column in rows.index]]
    rows = rows.assign(**{"series": dataset, parameter.name: rows.index.map(values)})
    summary, planned = summarise(rows, ["series", parameter.name]), results.planned[dataset]
    done = {value: results.finished.at[dataset, column] for column, value in values.items()}
    finished = (summary[parameter.name].map(done) >= planned).astype(bool)
    return parameter, summary.assign(planned_splits=planned, finished=finished)


def _n_labels(results: Results, dataset: str) -> int:
    return int(results.datasets.set_index("dataset").at[dataset, "labels"])


def _swept_parameter(part: Part, n_labels: int) -> Parameter:
    """With its default as a plain value. An outside estimator's is made up from the sweep."""
    name, method = str(part.swept[0].swept), part.swept[0].entry.method
    if method:
        parameter = METHODS[method].parameter(name)
        return replace(parameter, default=parameter.default_for(n_labels))
    numeric = all(type(column.settings[name]) in (int, float) for column in part.swept)
    default: Any = float("nan") if numeric else ""
    return Parameter("setting", name, "", default, (), symbol=style.plain(name))
