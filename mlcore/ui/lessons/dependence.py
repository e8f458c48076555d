"""BR, CC and LP as the labels grow more correlated."""

from collections.abc import Sequence

import pandas as pd
import plotly.graph_objects as go

from mlcore.evaluation.metrics import Metric, set_metrics
from mlcore.methods.registry import METHODS
from mlcore.plots import style
from mlcore.ui.lessons.toy_photos import toy_photos

N_LABELS, N_TRAIN, N_TEST = 4, 300, 1500
_NOISE = 0.1


def dependence_scores(correlations: Sequence[float], seed: int) -> pd.DataFrame:
    """``correlation``, ``method`` and the set metrics of BR, CC and LP on held-out rows."""
    rows = []
    for correlation in correlations:
        data = toy_photos(
            correlation=correlation,
            noise=_NOISE,
            n_rows=N_TRAIN + N_TEST,
            n_labels=N_LABELS,
            seed=seed,
        )
        for method in (METHODS["br"], METHODS["cc"], METHODS["lp"]):
            model = method.build(n_jobs=1).fit(data.X[:N_TRAIN], data.Y[:N_TRAIN])
            scores = set_metrics(data.Y[N_TRAIN:], model.predict(data.X[N_TRAIN:]))
            rows.append({"correlation": correlation, "method": method.title, **scores})
    return pd.DataFrame(rows)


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
