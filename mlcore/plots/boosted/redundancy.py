"""How alike a label's new columns are, and how few directions would hold them."""

import numpy as np
import plotly.graph_objects as go

from mlcore.arrays import Integers
from mlcore.plots import style
from mlcore.teaching.boosted.redundancy import ENOUGH, Redundancy


def correlation_figure(found: Redundancy, kept: Integers) -> go.Figure:
    """If stage 3 sees only some of the columns, marks along the top point to the ``kept``."""
    size = found.trees.max() + 1
    grid = np.full((size, size), np.nan, dtype=np.float32)
    grid[np.ix_(found.trees, found.trees)] = found.correlations
    numbers = np.arange(size) + 1
    cells = {
        "type": "heatmap",
        "x": numbers,
        "y": numbers,
        "z": grid,
        "zmin": -1,
        "zmax": 1,
        "colorscale": style.DIVERGING,
        "colorbar": {"thickness": 12, "tickvals": [-1, 0, 1]},
        "hoverongaps": False,
        "hovertemplate": "Trees %{x} and %{y}: %{z:.2f}<extra></extra>",
    }
    marks = {
        "name": "Kept for stage 3",
        "mode": "markers",
        "x": kept + 1,
        "y": np.full(len(kept), 0.5 - 0.025 * size),
        "marker": {"symbol": "triangle-down", "size": 9, "color": style.GREEN},
        "cliponaxis": False,
        "showlegend": True,
        "hovertemplate": "Tree %{x} is kept<extra></extra>",
    }
    bare = {"title": "Tree", "showgrid": False, "zeroline": False}
    reduced = len(kept) < len(found.trees)
    return style.figure(
        [cells, marks] if reduced else [cells],
        height=400,
        xaxis=bare | {"range": [0.5, size + 0.5]},
        yaxis=bare | {"range": [size + 0.5, 0.5 - 0.05 * size * reduced]},
    )


def variance_figure(found: Redundancy) -> go.Figure:
    count, needed = len(found.held), found.n_needed
    return style.figure(
        [
            {
                "name": "These columns",
                "mode": "lines",
                "x": np.arange(count + 1),
                "y": np.r_[0, found.held],
                "line": {"color": style.GREEN, "width": 3},
                "hovertemplate": "%{x} directions hold %{y:.0%}<extra></extra>",
            },
            {
                "name": "Unrelated columns",
                "mode": "lines",
                "x": [0, count],
                "y": [0, 1],
                "line": {"color": style.GREY, "dash": "dash"},
                "hoverinfo": "skip",
            },
            {
                "name": "Enough",
                "mode": "markers+text",
                "x": [needed],
                "y": [found.held[needed - 1]],
                "text": [f" {needed} reach {ENOUGH:.0%}"],
                "textposition": "bottom right" if needed < 0.7 * count else "top left",
                "marker": {"size": 12, "color": style.GREEN},
                "showlegend": False,
                "hoverinfo": "skip",
            },
        ],
        height=400,
        xaxis={"title": "Main directions (PCA)", "range": [0, count]},
        yaxis={"title": "Variance held", "tickformat": ".0%", "range": [0, 1.03]},
    )
