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
from mlcore.methods.registry import METHODS
from mlcore.plots import style
from mlcore.plots.row_tree import grow_row_tree
from mlcore.plots.sensitivity import sensitivity_figure
from mlcore.ui.cf_tree.row_map import map_table, phase_map, row_map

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
def test_the_cf_trees_maps(threshold):
    study = grow_row_tree(PHOTOS, Protocol().splits(PHOTOS, 0)[0], {"cf_threshold": threshold}, 0)
    rows = map_table(study)
    figures = [row_map(rows, "leaf", 0), *(phase_map(study, rows, phase) for phase in (1, 2, 3, 4))]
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
        default = parameter.default_for(10)
        summary = summary.assign(default=default, standing="tied for best")
        figure = sensitivity_figure(summary, parameter, metrics, current=default)
        assert not changed_by_checks(figure), parameter.name
