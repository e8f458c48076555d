"""The charts of results: each metric's means, and a sweep's curves."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import product
from typing import Any

import pandas as pd
import plotly.graph_objects as go

from mlcore.evaluation.metrics import METRICS
from mlcore.evaluation.ranking import Standings
from mlcore.experiments.cautions import edge_caution, spread_caution
from mlcore.experiments.results import Part, Results
from mlcore.experiments.sweeps import best_position, summarise
from mlcore.methods.registry import METHODS, Parameter
from mlcore.plots import style
from mlcore.plots.comparison import comparison_figure, comparison_points
from mlcore.plots.sensitivity import sensitivity_figure
from mlcore.reports.exhibits import Chart


def metric_chart(standings: Standings) -> Chart:
    points = comparison_points(standings)
    side = "right" if standings.metric.higher_is_better else "left"
    return Chart(
        slug=standings.metric.name,
        title=standings.metric.heading,
        note=f"Each point is a mean, with one standard deviation over the splits to either side; "
        f"further {side} is better, and a star is the best.",
        figure=comparison_figure(points, list(standings.mean.columns), standings.metric),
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
        figure=figure,
        data=summary.rename(columns={"series": "dataset"}),
    )


def sweep_figure(results: Results, metrics: Sequence[str]) -> go.Figure:
    """All sweeps of one parameter together: a curve for each sweep and data set."""
    parts, datasets = list(results.parts.values()), list(results.datasets["dataset"])
    curves = []
    for part, dataset in product(parts, datasets):
        parameter, summary = _curves(results, part, dataset)
        names = [part.title.rpartition(" by ")[0]] * (len(parts) > 1)
        names += [dataset] * (len(datasets) > 1 or not names)
        curves.append(summary.assign(series=" on ".join(names)))
    return _figure(pd.concat(curves), parameter, metrics, parts[0])


def _figure(
    summary: pd.DataFrame, parameter: Parameter, metrics: Sequence[str], part: Part
) -> go.Figure:
    figure = go.Figure(sensitivity_figure(summary, parameter, metrics, default=parameter.default))
    if not part.swept[0].entry.method:
        figure.layout.shapes = ()
    return figure


def sweep_cautions(results: Results, part: Part, dataset: str) -> list[str]:
    """Reasons to doubt the best values of a sweep."""
    if not part.swept[0].entry.method:
        return []
    parameter, summary = _curves(results, part, dataset)
    cautions = []
    for name, curve in summary.groupby("metric", sort=False):
        metric, means = METRICS[name], curve["mean"].to_numpy()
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
    return parameter, summarise(rows, ["series", parameter.name])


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
