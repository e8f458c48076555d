"""Pictures for the lesson on tuning and doubt."""

import pandas as pd
import plotly.graph_objects as go

from mlcore.plots import style


def seeds_figure(curves: pd.DataFrame) -> go.Figure:
    """From ``seed_curves``."""
    k = curves.index.to_numpy()
    traces = [
        {
            "name": "one seed",
            "mode": "lines",
            "x": k,
            "y": curves[seed].to_numpy(),
            "line": {"color": style.GREY, "width": 1},
            "hovertemplate": f"{seed}: %{{y:.3f}}<extra></extra>",
            "legendgroup": "seeds",
            "showlegend": position == 0,
        }
        for position, seed in enumerate(curves)
    ]
    best = {
        "name": "its best k",
        "mode": "markers",
        "x": curves.idxmax().to_numpy(),
        "y": curves.max().to_numpy(),
        "marker": {"symbol": "star", "size": 13, "color": style.ORANGE},
        "hoverinfo": "skip",
    }
    mean = {
        "name": "mean",
        "mode": "lines+markers",
        "x": k,
        "y": curves.mean(axis="columns").to_numpy(),
        "line": {"color": style.BLUE, "width": 4},
        "hovertemplate": "%{y:.3f}",
    }
    return style.figure(
        [{"type": "scatter", **trace} for trace in (*traces, best, mean)],
        height=340,
        xaxis={"title": "Labelset size (k)", "dtick": 1},
        yaxis={"title": "Micro-F1 ↑"},
    )


def flattery_figure(curve: pd.DataFrame) -> go.Figure:
    """From ``best_of_many``."""
    looks = {
        "fresh": ("on fresh rows", {"color": style.BLUE}, "none"),
        "choosing": (
            "on the rows that chose it",
            {"color": style.WRONG, "dash": "dash"},
            "tonexty",
        ),
    }
    traces = [
        {
            "type": "scatter",
            "name": name,
            "mode": "lines",
            "x": curve["tried"].to_numpy(),
            "y": curve[column].to_numpy(),
            "line": line | {"width": 3},
            "fill": fill,
            "fillcolor": style.faint(style.WRONG),
            "hovertemplate": "%{y:.3f} after %{x}",
        }
        for column, (name, line, fill) in looks.items()
    ]
    return style.figure(
        traces,
        height=340,
        xaxis={"title": "Settings tried"},
        yaxis={"title": "The winner's micro-F1 ↑"},
    )
