"""Sketches skip Plotly's checks, and must be the same with them."""

import json

import numpy as np
import pandas as pd
import plotly.graph_objects as go
import pytest
from plotly.io.json import to_json_plotly

from mlcore.data.sources.library import load_named
from mlcore.evaluation.metrics import METRICS
from mlcore.evaluation.splits import Protocol
from mlcore.methods.labelsets.draws import draw_from_clusters
from mlcore.methods.registry import METHODS
from mlcore.plots import style
from mlcore.plots.cf_tree import tree_figure, tree_table
from mlcore.plots.label_clusters import cluster_map, cluster_sizes
from mlcore.plots.label_map import map_labels
from mlcore.plots.parameter_grid import grid_figure
from mlcore.plots.row_tree import grow_row_tree
from mlcore.plots.sensitivity import sensitivity_figure, steady_limits
from mlcore.ui.cf_tree.row_map import growth_map, map_table, phases_figure, row_map

PHOTOS = load_named("photos")


def changed_by_checks(sketch):
    as_sent = json.loads(to_json_plotly(sketch))
    checked = json.loads(go.Figure(as_sent).to_json())
    checked["layout"].pop("template", None)
    as_sent["layout"] = {name: part for name, part in as_sent["layout"].items() if part != []}
    return checked != as_sent


def test_a_shorthand_is_caught():
    assert changed_by_checks(style.sketch([], title="Short"))
    assert not changed_by_checks(style.sketch([], title={"text": "Long"}))


@pytest.mark.parametrize("threshold", [0.05, 0.6, 1.5])
def test_the_cf_tree_and_its_map(threshold):
    study = grow_row_tree(PHOTOS, Protocol().splits(PHOTOS, 0)[0], {"cf_threshold": threshold}, 0)
    tree = study.birch.tree
    path = [node for node, _ in tree.path(study.points[0])]
    figures = [
        tree_figure(tree_table(tree)),
        tree_figure(tree_table(tree), path=path, marked=path[-1:], marked_entry=0),
        row_map(map_table(study), "leaf", None),
        row_map(map_table(study), "cluster", 1),
        phases_figure(study, map_table(study)),
        growth_map(study, tree.entries(), study.birch.entry_clusters, row=0, joined=0),
    ]
    assert not any(map(changed_by_checks, figures))


@pytest.mark.parametrize("size", [1, 3, PHOTOS.n_labels])
def test_the_label_clusters(size):
    last = draw_from_clusters(PHOTOS.Y, size, 4, np.random.RandomState(0)).passes[-1]
    mapped = map_labels(PHOTOS.Y), PHOTOS.label_names, last.clusters
    steps = [last.steps[0], last.steps[0]._replace(kind="evict")]
    figures = [
        cluster_map(*mapped),
        *(cluster_map(*mapped, centres=last.centres, step=step, title="Pass") for step in steps),
        cluster_sizes(last.clusters, max(map(len, last.clusters))),
    ]
    assert not any(map(changed_by_checks, figures))


@pytest.mark.parametrize("method", ["lc-rakel", "mll-bct"])
@pytest.mark.parametrize("series", [["one"], ["one", "two"]])
def test_a_sweep_of_every_parameter(method, series):
    metrics = list(METRICS)[:3]
    for parameter in METHODS[method].parameters:
        cells = pd.MultiIndex.from_product(
            [series, parameter.sweep_for(10), metrics], names=["series", parameter.name, "metric"]
        )
        summary = cells.to_frame(index=False).assign(mean=np.linspace(0, 1, len(cells)), sd=0.1)
        limits = steady_limits(summary, metrics[:2], {})
        default = parameter.default_for(10)
        figure = sensitivity_figure(
            summary, parameter, metrics, default=default, limits=limits, current=default
        )
        assert not changed_by_checks(figure), parameter.name


@pytest.mark.parametrize("filled", [0, 1])
def test_a_heatmap(filled):
    axes = {parameter: parameter.sweep_for(10) for parameter in METHODS["mll-bct"].parameters[:2]}
    first = {parameter.name: values[0] for parameter, values in axes.items()}
    cells = pd.DataFrame([first | {"mean": 0.5}])[:filled]
    best = first if filled else None
    assert not changed_by_checks(
        grid_figure(cells, axes, METRICS["micro_f1"], best=best, current=first)
    )
