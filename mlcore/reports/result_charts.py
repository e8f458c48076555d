"""The charts of results: a metric's means, a sweep's curves, and the methods' average ranks."""

from collections.abc import Sequence
from functools import partial

import numpy as np
import pandas as pd

from mlcore.engine.recipe import Recipe
from mlcore.evaluation import significance
from mlcore.evaluation.differences import Placing
from mlcore.evaluation.ranking import Standings
from mlcore.experiments.results import Part, Results
from mlcore.methods.registry import METHODS, Parameter
from mlcore.plots.comparison import comparison_drawing, comparison_points
from mlcore.plots.critical_difference import critical_difference_drawing
from mlcore.plots.markup import Markup, stacked
from mlcore.plots.sweep import Curve, steady_limits, sweep_drawing
from mlcore.reports import verdicts
from mlcore.reports.exhibits import Chart

_MARKS = "Mean ± standard deviation. Blue: nothing is clearly better. A star is clearly the best."


def metric_chart(standings: Standings) -> Chart:
    points = comparison_points(standings)
    draw = partial(comparison_drawing, points=points, axis_title=standings.metric.heading)
    metric = standings.metric
    return Chart(metric.name, metric.heading, _reading(points), draw, points, standings.context)


def sweep_chart(results: Results, part: Part, per_metric: Sequence[Standings]) -> Chart:
    """For each metric and data set, a panel for each of the part's sweeps."""
    points = pd.concat(map(comparison_points, per_metric), ignore_index=True)
    n_labels = results.datasets.set_index("dataset")["labels"].astype(int)
    for name in dict.fromkeys(str(recipe.swept) for recipe in part.swept):
        values = {part.titles[recipe.column]: recipe.settings.get(name) for recipe in part.swept}
        points[name] = points["method"].map(values)

    def draw(width: int) -> Markup:
        drawings = []
        for standings in per_metric:
            for dataset, placed in standings.placings.items():
                if np.isnan(placed.means).all():
                    continue
                deviations = standings.deviation.loc[dataset].fillna(0).to_numpy()
                reach = [*(placed.means - deviations), *(placed.means + deviations)]
                curves = _curves(part, placed, n_labels[dataset])
                drawing = sweep_drawing(width, curves, steady_limits(reach), deviations=deviations)
                drawings.append((f"{standings.metric.heading} on {dataset}", drawing))
        return stacked(drawings)

    slug = f"{part.slug}_{per_metric[0].metric.name}"
    return Chart(slug, part.title, _reading(points), draw, points, results.context)


def difference_chart(standings: Standings) -> Chart:
    """It takes only standings whose ranks can be tested."""
    average = standings.average_ranks.sort_values(kind="stable")
    difference = significance.critical_difference(standings.complete_ranks)
    # The diagram may not part methods that the sentences say cannot be parted.
    caveat = verdicts.why_no_pairs(standings)
    groups = [list(average.index)] if caveat else significance.tied_groups(average, difference)
    bars = [
        " ".join(str(number) for number, group in enumerate(groups, 1) if name in group)
        for name in average.index
    ]
    data = pd.DataFrame({"method": average.index, "average_rank": average.to_numpy(), "bars": bars})
    reading = f"Average ranks by {standings.metric.title}; 1 is the best."
    rule = caveat or "A bar joins methods that Nemenyi's test cannot tell apart."
    return Chart(
        slug=f"critical_difference_{standings.metric.name}",
        title=f"Critical-difference diagram: {standings.metric.title}",
        note=" ".join([reading, rule, *verdicts.gaps(standings)]),
        draw=partial(
            critical_difference_drawing, average_ranks=average, difference=difference, groups=groups
        ),
        data=data.assign(critical_difference=difference),
        context=standings.context,
    )


def _reading(points: pd.DataFrame) -> str:
    return _MARKS if points["finished"].all() else f"{_MARKS} A hollow point is unfinished."


def _curves(part: Part, placed: Placing, n_labels: int) -> list[Curve]:
    """One for each method and swept parameter, with numbers in rising order."""
    sweeps: dict[tuple[str, str], list[Recipe]] = {}
    for recipe in part.swept:
        held = recipe.without(recipe.swept)
        sweeps.setdefault((held.title, str(recipe.swept)), []).append(recipe)
    curves = []
    for (title, name), columns in sweeps.items():
        method = columns[0].method
        if method:
            parameter = METHODS[method].parameter(name)
        else:
            parameter = Parameter(name, name, "", None, ())
        if all(type(recipe.settings[name]) in (int, float) for recipe in columns):
            columns.sort(key=lambda recipe: recipe.settings[name])
        values = [recipe.settings[name] for recipe in columns]
        positions = [list(part.titles).index(recipe.column) for recipe in columns]
        default = parameter.default_for(n_labels)
        curves.append(Curve(parameter, values, placed, positions, None, default, title))
    return curves
