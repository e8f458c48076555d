"""Methods side by side on one metric, with a panel for each data set."""

from collections.abc import Sequence
from typing import Any

import pandas as pd
import plotly.graph_objects as go

from mlcore.evaluation.metrics import Metric
from mlcore.evaluation.ranking import Standings
from mlcore.evaluation.ties import BEST, LEADING, UNFINISHED
from mlcore.plots import style

LINE_HEIGHT, PANEL_GAP = 24, 66


def comparison_points(standings: Standings) -> pd.DataFrame:
    frames = {"mean": standings.mean, "sd": standings.deviation, "rank": standings.ranks}
    frames |= {"splits": standings.splits, "finished": standings.finished}
    frames |= {"standing": standings.places}
    points = pd.DataFrame({name: frame.stack() for name, frame in frames.items()})
    points = points.dropna(subset="mean").reset_index(names=["dataset", "method"])
    return points.assign(planned_splits=points["dataset"].map(standings.planned))


def comparison_figure(points: pd.DataFrame, methods: Sequence[str], metric: Metric) -> go.Figure:
    """Each panel has its own scale, as data sets differ far more than methods do."""
    panels = list(points.groupby("dataset", sort=False))
    across = 2 if len(panels) == 4 else max(1, min(3, len(panels)))
    down = max(1, -(-len(panels) // across))
    panel_height = LINE_HEIGHT * len(methods) + 12
    height = down * (panel_height + PANEL_GAP) - PANEL_GAP
    traces: list[dict[str, Any]] = []
    layout: dict[str, Any] = {"annotations": []}
    for panel, (dataset, rows) in enumerate(panels):
        number = str(panel + 1) if panel else ""
        x, y = f"x{number}", f"y{number}"
        traces.append(
            _points(rows, methods) | {"name": style.plain(dataset), "xaxis": x, "yaxis": y}
        )
        row, column = divmod(panel, across)
        top = 1 - row * (panel_height + PANEL_GAP) / height
        layout[f"xaxis{number}"] = {
            "domain": [(column + 0.04) / across, (column + 0.94) / across],
            "anchor": y,
            "title": {"text": metric.heading * (panel + across >= len(panels)), "standoff": 4},
            "nticks": 5,
            "tickangle": 0,
            "showgrid": True,
            "zeroline": False,
        }
        layout[f"yaxis{number}"] = style.name_axis(methods, 34) | {
            "domain": [max(0.0, top - panel_height / height), top],
            "anchor": x,
            "range": [len(methods) - 0.4, -0.6],
            "showticklabels": column == 0,
            "showgrid": True,
        }
        layout["annotations"].append(
            {"text": style.plain(dataset, 32), "showarrow": False, "font": {"size": 15}}
            | {"xref": f"{x} domain", "x": 0.5, "yref": f"{y} domain", "y": 1, "yanchor": "bottom"}
        )
    margin = {"l": 10, "r": 10, "t": 28, "b": 52}
    return style.figure(traces, height + 80, showlegend=False, margin=margin, **layout)


def _points(rows: pd.DataFrame, methods: Sequence[str]) -> dict[str, Any]:
    positions = [methods.index(method) for method in rows["method"]]
    spread = rows["sd"].fillna(0).tolist()
    return {
        "type": "scatter",
        "mode": "markers",
        "x": rows["mean"].tolist(),
        "y": positions,
        "error_x": {"array": spread, "color": style.GREY, "thickness": 1.5, "width": 3},
        "marker": standing_marks(rows["standing"].tolist(), style.BLUE),
        "hovertext": [style.plain(method) for method in rows["method"]],
        "customdata": spread,
        "hovertemplate": "%{hovertext}: %{x:.4f} ± %{customdata:.4f}<extra></extra>",
    }


def standing_marks(standings: Sequence[str], colour: str) -> dict[str, Any]:
    """Large and coloured within noise of the best, a star if alone there, hollow if unfinished."""
    symbols = {BEST: "star", UNFINISHED: "circle-open"}
    return {
        "color": [colour if each in LEADING else style.GREY for each in standings],
        "symbol": [symbols.get(each, "circle") for each in standings],
        "size": [17 if each == BEST else 12 if each in LEADING else 8 for each in standings],
        "opacity": 1,
        "line": {"width": [2 * (each == UNFINISHED) for each in standings]},
    }
