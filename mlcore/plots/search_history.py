"""A search's attempts, in the order in which they were tried."""

from collections.abc import Sequence

import pandas as pd
import plotly.graph_objects as go

from mlcore.evaluation.metrics import Metric
from mlcore.experiments.search import Candidate
from mlcore.plots import style


def attempts_table(attempts: Sequence[Candidate], names: Sequence[str]) -> pd.DataFrame:
    rows = [
        [number, *(attempt.setting[name] for name in names), attempt.score, attempt.spread]
        for number, attempt in enumerate(attempts, 1)
    ]
    return pd.DataFrame(rows, columns=["attempt", *names, "tuning score", "spread"])


def search_figure(
    attempts: pd.DataFrame, metric: Metric, budget: int, tested: float | None
) -> go.Figure:
    """Each attempt, the best so far, and at the end the chosen setting's held-out score."""
    number, score = attempts["attempt"].tolist(), attempts["tuning score"]
    settings = attempts.iloc[:, 1:-2].to_dict("records")
    best_so_far = (score.cummax() if metric.higher_is_better else score.cummin()).ffill()
    traces = [
        {
            "name": "Tuning score",
            "mode": "markers",
            "x": number,
            "y": score.tolist(),
            "text": [", ".join(f"{k} = {v}" for k, v in setting.items()) for setting in settings],
            "marker": {"color": style.GREY, "size": 10},
            "hovertemplate": "%{text}: %{y:.4f}<extra></extra>",
        },
        {
            "name": "Best so far",
            "mode": "lines",
            "x": number,
            "y": best_so_far.tolist(),
            "line": {"color": style.GREY, "shape": "hv"},
            "hoverinfo": "skip",
        },
    ]
    if tested is not None:
        marker = {"color": style.BLUE, "symbol": "diamond", "size": 16}
        end = {"x": [len(number) + 1], "y": [tested], "hovertemplate": "%{y:.4f}"}
        traces.append({"name": "Held-out score", "mode": "markers", "marker": marker, **end})
    return style.figure(
        traces,
        height=300,
        xaxis={"title": "Attempt", "range": [0, budget + 2], "zeroline": False},
        yaxis={"title": metric.heading, "zeroline": False},
    )
