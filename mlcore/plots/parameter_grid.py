"""One metric over the values of two parameters."""

from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd
from plotly.colors import get_colorscale

from mlcore.evaluation.metrics import Metric
from mlcore.methods.registry import Parameter, Setting, Value
from mlcore.plots import style


def grid_figure(
    cells: pd.DataFrame,
    axes: Mapping[Parameter, Sequence[Value]],
    metric: Metric,
    *,
    best: Setting | None,
    current: Setting,
) -> style.Sketch:
    """A heatmap of ``cells["mean"]``, with gaps where none is in yet. ``axes`` is x, then y.

    A click reports x and y as positions in the axes' values.
    """
    (across, xs), (up, ys) = axes.items()
    z = np.full((len(ys), len(xs)), np.nan)
    for x, y, mean in zip(cells[across.name], cells[up.name], cells["mean"], strict=True):
        z[ys.index(y), xs.index(x)] = mean
    text = [["" if np.isnan(mean) else f"{mean:.3f}" for mean in row] for row in z]
    if best:
        text[ys.index(best[up.name])][xs.index(best[across.name])] += " ★"
    heatmap = {
        "type": "heatmap",
        "z": np.where(np.isnan(z), None, z).tolist(),  # type: ignore[call-overload]
        "text": text,
        "texttemplate": "%{text}",
        "textfont": {"size": 14},
        "colorscale": get_colorscale(style.SEQUENTIAL),
        "reversescale": not metric.higher_is_better,
        "showscale": False,
        "xgap": 2,
        "ygap": 2,
        "hoverinfo": "skip",
    }
    # Unseen markers name each cell and take its click, also while the cell is empty.
    rows, columns = np.indices(z.shape).reshape(2, -1).tolist()
    targets = {
        "type": "scatter",
        "mode": "markers",
        "x": columns,
        "y": rows,
        "text": [
            f"{across.short} = {xs[c]}, {up.short} = {ys[r]}"
            for r, c in zip(rows, columns, strict=True)
        ],
        "marker": {"symbol": "square", "size": 40, "color": "rgba(0,0,0,0)"},
        "hovertemplate": "%{text}<extra></extra>",
    }
    frames = []
    if current[across.name] in xs and current[up.name] in ys:
        x, y = xs.index(current[across.name]), ys.index(current[up.name])
        corners = {"x0": x - 0.5, "x1": x + 0.5, "y0": y - 0.5, "y1": y + 0.5}
        frames = [{"type": "rect", "line": {"color": style.WRONG, "width": 4}, **corners}]
    return style.sketch(
        [heatmap, targets],
        shapes=frames,
        height=max(240, 100 + 38 * len(ys)),
        xaxis=_axis(across, xs),
        yaxis=_axis(up, ys),
        showlegend=False,
        hoverdistance=60,
        margin={"l": 10, "r": 10, "t": 30, "b": 10},
    )


def _axis(parameter: Parameter, values: Sequence[Value]) -> dict:
    texts = [f"{value:g}" if isinstance(value, float) else str(value) for value in values]
    limits = {"range": [-0.55, len(values) - 0.45], "fixedrange": True}
    return style.name_axis(texts) | limits | {"title": {"text": parameter.label}}
