"""BR, CC and LP as the labels grow more correlated."""

import pandas as pd
import plotly.graph_objects as go

from mlcore.evaluation.metrics import Metric
from mlcore.plots import style


def dependence_curves(scores: pd.DataFrame, metric: Metric, correlation: float) -> go.Figure:
    lines = [
        {
            "mode": "lines+markers",
            "name": method,
            "x": rows["correlation"].to_numpy(),
            "y": rows[metric.name].to_numpy(),
            "line": {"color": style.colour(number), "dash": style.dash(number)},
            "marker": {"symbol": style.symbol(number), "size": 8},
        }
        for number, (method, rows) in enumerate(scores.groupby("method"))
    ]
    slider = {"type": "line", "x0": correlation, "x1": correlation, "y0": 0, "y1": 1}
    return style.figure(
        lines,
        height=340,
        xaxis={"title": "Label correlation"},
        yaxis={"title": metric.heading, "rangemode": "tozero", "hoverformat": ".3f"},
        shapes=[slider | {"yref": "paper", "line": {"color": style.GREY, "width": 2}}],
        hovermode="x unified",
    )
