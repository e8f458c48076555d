"""Along a label's trees: the loss as they are added, and one row's leaf values."""

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from mlcore.arrays import Floats
from mlcore.plots import style
from mlcore.ui.boosted_features.study import HELD_OUT, TRAINING


def loss_figure(losses: pd.DataFrame, added: int) -> go.Figure:
    """From ``LabelStudy.losses``, with a line at ``added`` trees."""
    looks = {TRAINING: {"color": style.GREEN}, HELD_OUT: {"color": style.ORANGE, "dash": "dash"}}
    curves = [
        {
            "name": part.capitalize(),
            "mode": "lines",
            "x": losses.index.to_numpy(),
            "y": losses[part].to_numpy(),
            "line": line | {"width": 3},
            "hovertemplate": "%{y:.3f}",
        }
        for part, line in looks.items()
    ]
    lowest = {
        "name": "Lowest held-out",
        "mode": "markers",
        "x": [losses[HELD_OUT].idxmin()],
        "y": [losses[HELD_OUT].min()],
        "marker": {"symbol": "star", "size": 15, "color": style.ORANGE},
        "cliponaxis": False,
        "hoverinfo": "skip",
    }
    now = {"type": "line", "x0": added, "x1": added, "yref": "paper", "y0": 0, "y1": 1}
    last = losses.index[-1]
    return style.figure(
        [*curves, lowest],
        height=400,
        hovermode="x",
        xaxis={"title": "Trees added", "range": [-0.02 * last, 1.02 * last], "zeroline": False},
        yaxis={"title": "Log loss ↓", "rangemode": "tozero"},
        shapes=[now | {"line": {"color": style.GREY, "width": 2, "dash": "dot"}}],
    )


def leaf_values_figure(values: Floats, margins: Floats) -> go.Figure:
    """A row's T ``values`` as bars, over its T + 1 running ``margins``."""
    trees = np.arange(len(margins))
    bars = {
        "type": "bar",
        "name": "Leaf value",
        "x": trees[1:],
        "y": values,
        "marker": {"color": np.where(values > 0, style.BLUE, style.VERMILION)},
        "hovertemplate": "Tree %{x} gives %{y:+.3f}<extra></extra>",
    }
    running = {
        "name": "Margin",
        "mode": "lines",
        "yaxis": "y2",
        "x": trees,
        "y": margins,
        "line": {"color": style.GREEN, "width": 3},
        "hovertemplate": "%{y:+.2f} after %{x} trees<extra></extra>",
    }
    zero = {"rangemode": "tozero", "zerolinecolor": style.GREY}
    return style.figure(
        [bars, running],
        height=390,
        showlegend=False,
        margin={"l": 10, "r": 10, "t": 10, "b": 10},
        xaxis={"title": "Tree", "anchor": "y2", "range": [-0.5, len(values) + 1]},
        yaxis=zero | {"title": "Leaf value", "domain": [0.47, 1]},
        yaxis2=zero | {"title": "Margin so far", "domain": [0, 0.39]},
    )
