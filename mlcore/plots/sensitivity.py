"""How metrics move with one parameter: a plot for each metric."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from mlcore.evaluation.metrics import KNOWN_METRICS
from mlcore.evaluation.ties import LEADING
from mlcore.methods.registry import Parameter, Value
from mlcore.plots import style
from mlcore.plots.comparison import standing_marks

PANEL_HEIGHT = 185
READING = (
    "Each point is a mean, with one standard deviation. The band is within noise of a curve's "
    "best, a star beats all the rest, and a dotted line is a default."
)


def sensitivity_figure(
    summary: pd.DataFrame, parameter: Parameter, metrics: Sequence[str], current: Value = None
) -> style.Sketch:
    """``summary`` has a row for each ``series``, ``metric`` and value of the parameter.

    Its other columns are ``mean``, ``sd``, ``standing``, and the series' own ``default`` or None.
    """
    across = min(3, len(metrics)) if len(metrics) != 4 else 2
    down = -(-len(metrics) // across)
    height = max(PANEL_HEIGHT * down, 300)
    columns = {name: summary[name].to_numpy() for name in summary}
    is_number = not any(isinstance(value, str | bool) for value in summary[parameter.name])
    placed = (lambda value: value) if is_number else str
    names = list(dict.fromkeys(columns["series"]))
    traces: list[dict[str, Any]] = []
    layout: dict[str, Any] = {"annotations": [], "shapes": []}
    for panel, metric in enumerate(metrics):
        number = str(panel + 1) if panel else ""
        x, y = f"x{number}", f"y{number}"
        lines: dict[Any, str] = {}
        for position, name in enumerate(names):
            chosen = (columns["metric"] == metric) & (columns["series"] == name)
            if not chosen.any():
                continue
            xs = list(map(placed, columns[parameter.name][chosen].tolist()))
            curve = {key: column[chosen] for key, column in columns.items()}
            band, line = _curve(xs, curve, position, is_number)
            line |= {"name": style.plain(name, 48), "showlegend": panel == 0}
            where = {"xaxis": x, "yaxis": y, "legendgroup": str(position)}
            traces += [band | where, line | where]
            if not pd.isna(default := curve["default"].tolist()[0]):
                lines.setdefault(placed(default), style.colour(position))
        upright = {"type": "line", "xref": x, "yref": f"{y} domain", "y0": 0, "y1": 1}
        layout["shapes"] += [
            upright | {"x0": at, "x1": at, "line": {"color": colour, "dash": "dot", "width": 1.5}}
            for at, colour in lines.items()
        ]
        if current is not None:
            label = {"text": "you", "textposition": "start", "textangle": 0, "xanchor": "left"}
            you = {"x0": placed(current), "x1": placed(current), "line": {"color": style.GREY}}
            layout["shapes"].append(
                upright | you | {"y1": 0.1, "label": label | {"yanchor": "bottom"}}
            )
        row, column = divmod(panel, across)
        gap = 62 / height
        top = 1 - row * (1 + gap) / down
        layout[f"xaxis{number}"] = {
            "domain": [(column + 0.2 * (across > 1)) / across, (column + 1) / across],
            "anchor": y,
            "type": "linear" if is_number else "category",
            "title": {
                "text": parameter.short if panel + across >= len(metrics) else "",
                "standoff": 14,
            },
            "zeroline": False,
        }
        if is_number and spans_orders(columns[parameter.name].tolist()):
            layout[f"xaxis{number}"]["type"] = "log"
        elif columns[parameter.name].dtype.kind == "i" and np.ptp(columns[parameter.name]) <= 5:
            layout[f"xaxis{number}"]["dtick"] = 1
        layout[f"yaxis{number}"] = {
            "domain": [max(0.0, top - (1 + gap) / down + gap), top],
            "anchor": x,
            "nticks": 5,
            "zeroline": False,
        }
        layout["annotations"].append(
            {"text": KNOWN_METRICS[metric].heading, "showarrow": False}
            | {"xref": f"{x} domain", "x": 0.5, "yref": f"{y} domain", "y": 1, "yanchor": "bottom"}
        )
    several = len(names) > 1
    return style.sketch(
        traces,
        height + 70 + 30 * several,
        showlegend=several,
        legend={"orientation": "h", "x": 0, "y": 1 + 28 / height, "yanchor": "bottom"},
        margin={"l": 0, "r": 10, "t": 30 + 30 * several, "b": 52},
        **layout,
    )


def spans_orders(values: Sequence[float]) -> bool:
    """Whether they need a logarithmic axis."""
    return min(values) > 0 and max(values) >= 50 * min(values)


def _curve(
    x: list[Any], curve: dict[str, np.ndarray], position: int, is_number: bool
) -> tuple[dict[str, Any], dict[str, Any]]:
    """The band, and the line with its markers."""
    colour, spread = style.colour(position), np.nan_to_num(curve["sd"]).tolist()
    tied = curve["mean"][np.isin(curve["standing"], LEADING)].tolist() or curve["mean"][:1].tolist()
    band = {
        "type": "scatter",
        "mode": "none",
        "x": [x[0], x[-1], x[-1], x[0]],
        "y": [min(tied), min(tied), max(tied), max(tied)],
        "fill": "toself",
        "fillcolor": style.faint(colour, 0.15),
        "hoverinfo": "skip",
        "showlegend": False,
    }
    return band, {
        "type": "scatter",
        "mode": "lines+markers" if is_number else "markers",
        "x": x,
        "y": curve["mean"].tolist(),
        "customdata": spread,
        "line": {"color": colour, "dash": style.dash(position)},
        "error_y": {"array": spread, "color": style.GREY, "thickness": 1, "width": 0},
        "marker": standing_marks(curve["standing"].tolist(), colour),
        "hovertemplate": "%{x}: %{y:.4f} ± %{customdata:.4f}",
    }
