"""How metrics move with one parameter: a plot for each metric."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from mlcore.evaluation.metrics import KNOWN_METRICS
from mlcore.experiments.sweeps import best_position
from mlcore.methods.registry import Parameter, Value
from mlcore.plots import style

PANEL_HEIGHT = 185
# The ends of each metric's axis.
Limits = Mapping[str, tuple[float, float]]


def sensitivity_figure(
    summary: pd.DataFrame,
    parameter: Parameter,
    metrics: Sequence[str],
    *,
    default: Value,
    across: int = 3,
    limits: Limits | None = None,
    current: Value | None = None,
) -> style.Sketch:
    """Means with a band of one deviation, a star on each curve's best, and the default as a line.

    ``summary`` is from ``sweeps.summarise(results, ["series", parameter.name])``; each ``series``
    is one curve. ``limits`` are from ``steady_limits``. The first curve has a ring at ``current``.
    """
    across = min(across, len(metrics)) if len(metrics) != 4 else 2
    down = -(-len(metrics) // across)
    height = max(PANEL_HEIGHT * down, 300)
    is_number = not isinstance(default, str | bool)
    columns = {name: summary[name].to_numpy() for name in summary}
    names = list(dict.fromkeys(columns["series"]))
    traces: list[dict[str, Any]] = []
    layout: dict[str, Any] = {"annotations": [], "shapes": []}
    for panel, metric in enumerate(metrics):
        number = str(panel + 1) if panel else ""
        x, y = f"x{number}", f"y{number}"
        for position, name in enumerate(names):
            chosen = (columns["metric"] == metric) & (columns["series"] == name)
            values, means, sds = (columns[key][chosen] for key in (parameter.name, "mean", "sd"))
            if chosen.any():
                curve = _curve(values, means, sds, metric, position, default)
                curve[-1] |= {"name": style.plain(name, 48), "showlegend": panel == 0}
                if position == 0 and (here := values == current).any():
                    curve.append(_ring(current if is_number else str(current), means[here][0]))
                traces += [
                    trace | {"xaxis": x, "yaxis": y, "legendgroup": str(position)}
                    for trace in curve
                ]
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
            "tickfont": {"size": 13},
            "zeroline": False,
        }
        if is_number and _spans_orders(columns[parameter.name]):
            layout[f"xaxis{number}"]["type"] = "log"
        elif type(default) is int and np.ptp(columns[parameter.name]) <= 5:
            layout[f"xaxis{number}"]["dtick"] = 1
        layout[f"yaxis{number}"] = {
            "domain": [max(0.0, top - (1 + gap) / down + gap), top],
            "anchor": x,
            "nticks": 5,
            "tickfont": {"size": 13},
            "zeroline": False,
        }
        if limits and metric in limits:
            layout[f"yaxis{number}"]["range"] = list(limits[metric])
            layout[f"xaxis{number}"]["range"] = _x_range(columns[parameter.name], default)
        layout["annotations"].append(
            {"text": KNOWN_METRICS[metric].heading, "showarrow": False, "font": {"size": 14}}
            | {"xref": f"{x} domain", "x": 0.5, "yref": f"{y} domain", "y": 1, "yanchor": "bottom"}
        )
        at = default if is_number else str(default)
        layout["shapes"].append(
            {"type": "line", "line": {"color": style.GREY, "dash": "dot", "width": 1.5}}
            | {"xref": x, "x0": at, "x1": at, "yref": f"{y} domain", "y0": 0, "y1": 1}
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


def steady_limits(summary: pd.DataFrame, metrics: Sequence[str], before: Limits) -> Limits:
    """Axes that hold every band. They stay as ``before``, or grow, while the bands fill half.

    The eye can then follow a curve as a slider moves it.
    """
    names, means = summary["metric"].to_numpy(), summary["mean"].to_numpy()
    spread, limits = np.nan_to_num(summary["sd"].to_numpy()), {}
    for metric in metrics:
        drawn = (names == metric) & np.isfinite(means)
        if not drawn.any():
            continue
        low, high = float((means - spread)[drawn].min()), float((means + spread)[drawn].max())
        width = max(high - low, 0.001)
        fresh = low - 0.15 * width, high + 0.15 * width
        bottom, top = before.get(metric, fresh)
        # The star needs some room.
        bottom = bottom if bottom <= low - 0.03 * width else fresh[0]
        top = top if top >= high + 0.03 * width else fresh[1]
        limits[metric] = (bottom, top) if top - bottom <= 2 * width else fresh
    return limits


def _ring(x: Value | None, y: float) -> dict[str, Any]:
    marker = {"symbol": "circle-open", "size": 19, "color": style.WRONG, "line": {"width": 3}}
    ring = {"type": "scatter", "name": "slider", "mode": "markers", "x": [x], "y": [float(y)]}
    return ring | {"marker": marker, "hoverinfo": "skip", "showlegend": False}


def _x_range(values: np.ndarray, default: Value) -> list[float]:
    """Plotly's own range would shift whenever the star moves to or from an end."""
    if isinstance(default, str | bool):
        return [-0.5, len({*values, default}) - 0.5]
    shown = np.array([*values, default], dtype=float)
    if _spans_orders(values):
        shown = np.log10(shown[shown > 0])
    low, high = float(shown.min()), float(shown.max())
    margin = 0.09 * (high - low) or 0.5
    return [low - margin, high + margin]


def _spans_orders(values: np.ndarray) -> bool:
    return bool(len(values)) and values.min() > 0 and values.max() >= 100 * values.min()


def _curve(
    values: np.ndarray,
    means: np.ndarray,
    deviations: np.ndarray,
    metric: str,
    position: int,
    default: Value,
) -> list[dict[str, Any]]:
    """The band, and then the line with its markers."""
    colour, spread = style.colour(position), np.nan_to_num(deviations)
    is_number = not isinstance(default, str | bool)
    x = values.tolist() if is_number else [str(value) for value in values]
    is_best = np.arange(len(x)) == best_position(means, metric, values == default)
    line: dict[str, Any] = {
        "type": "scatter",
        "mode": "lines+markers" if is_number else "markers",
        "x": x,
        "y": means.tolist(),
        "customdata": spread.tolist(),
        "line": {"color": colour, "dash": style.dash(position)},
        "marker": {
            "symbol": np.where(is_best, "star", style.symbol(position)).tolist(),
            "size": np.where(is_best, 17, 8).tolist(),
            "opacity": 1,
            "line": {"width": 0},
        },
        "hovertemplate": "%{x}: %{y:.4f} ± %{customdata:.4f}",
    }
    if not is_number:
        return [line | {"error_y": {"array": spread.tolist(), "color": colour}}]
    band = {
        "type": "scatter",
        "mode": "none",
        "x": x + x[::-1],
        "y": [*(means + spread).tolist(), *(means - spread)[::-1].tolist()],
        "fill": "toself",
        "fillcolor": style.faint(colour, 0.15),
        "hoverinfo": "skip",
        "showlegend": False,
    }
    return [band, line]
