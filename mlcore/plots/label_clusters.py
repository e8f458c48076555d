"""The map of the labels, their distances, and the sizes of their clusters."""

from collections.abc import Sequence
from itertools import pairwise
from typing import Any

import numpy as np
import plotly.graph_objects as go

from mlcore.arrays import Floats
from mlcore.data.dataset import Dataset
from mlcore.data.errors import counted
from mlcore.methods.labelsets.balanced_kmeans import Groups, Step
from mlcore.methods.labelsets.lc_rakel import LCRakel
from mlcore.models.trained import TrainedModel
from mlcore.plots import style
from mlcore.plots.fitted import fitted_method
from mlcore.plots.label_map import LabelMap, map_labels
from mlcore.plots.labelset_tables import cluster_of_label

_NAME_LENGTH = 20
_MOST_NAMES = 40
# Where a name's middle lies, in halves of its own width and height.
_SIDES = {
    "top center": (0, 2),
    "bottom center": (0, -2),
    "middle right": (1.3, 0),
    "middle left": (-1.3, 0),
}


def plot_label_clusters(model: LCRakel | TrainedModel, data: Dataset) -> go.Figure:
    """Draw a fitted LC-RAKEL's label clusters on a map of the labels.

    Labels that are on in the same rows lie close together. At most the 400 commonest are drawn.

    Parameters
    ----------
    model : LCRakel or TrainedModel
        A fitted ``LCRakel``, or what ``train_model`` gives for it. The clusters are its own.
    data : Dataset
        Gives the labels their names and places. It has the columns that the model was fitted on,
        and any rows.

    Returns
    -------
    plotly.graph_objects.Figure

    Examples
    --------
    >>> import mlcore
    >>> data = mlcore.load_dataset("photos")
    >>> model = mlcore.LCRakel(n_models=4, random_state=0).fit(data.X, data.Y)
    >>> figure = mlcore.plot_label_clusters(model, data)
    >>> figure.layout.title.text
    '3 label clusters'
    """
    method, _ = fitted_method(model, data, (LCRakel,), "plot_label_clusters")
    clusters = method.label_clusters_
    title = counted(len(clusters), "label cluster")
    drawn = cluster_map(map_labels(data.Y), data.label_names, clusters, height=480, title=title)
    return go.Figure(drawn).update_layout(template="plotly_white")


def cluster_map(
    layout: LabelMap,
    names: Sequence[str],
    clusters: Groups,
    *,
    centres: Groups | None = None,
    step: Step | None = None,
    height: int = 400,
    title: str = "",
) -> style.Sketch:
    """Labels by cluster, with any that have none yet in outline, and ``step`` as a line."""
    points = layout.positions
    homes = cluster_of_label(clusters, len(names))
    size = 14 if len(names) <= 30 else 9 if len(names) <= 120 else 6
    homed = ["Not placed" if home < 0 else f"Cluster {home + 1}" for home in homes]
    traces = [
        _scatter(
            points,
            name="Labels",
            marker={"size": size} | _looks(homes.tolist()),
            hovertext=list(map(style.plain, names)),
            customdata=homed,
            hovertemplate="%{hovertext}<extra>%{customdata}</extra>",
        )
    ]
    traces += _centres(points, centres, step) if centres else _legend(len(clusters))
    traces.append(_names(layout, names, step, height - 90))
    low, high = np.nanmin(points, axis=0), np.nanmax(points, axis=0)
    pad = max((high - low).max(), 1) * np.array([0.22, 0.09])
    x_range, y_range = np.column_stack([low - pad, high + pad]).tolist()
    return style.sketch(
        traces,
        height,
        showlegend=not centres,
        title={"text": title, "font": {"size": 16}, "y": 0.98, "yanchor": "top"},
        xaxis={"visible": False, "range": x_range},
        yaxis={"visible": False, "range": y_range, "scaleanchor": "x"},
        margin={"l": 10, "r": 10, "t": 10 + 26 * bool(title) + 28 * (not centres), "b": 10},
    )


def _looks(clusters: Sequence[int]) -> dict[str, list[str]]:
    """A grey ring stands for -1, no cluster."""
    return {
        "color": [style.GREY if each < 0 else style.colour(each) for each in clusters],
        "symbol": ["circle-open" if each < 0 else style.symbol(each) for each in clusters],
    }


def _legend(n_clusters: int) -> list[dict[str, Any]]:
    word = "Cluster " if n_clusters <= 4 else ""
    return [
        {"type": "scatter", "mode": "markers", "x": [None], "y": [None], "name": f"{word}{n + 1}"}
        | {"marker": {"size": 13, "color": style.colour(n), "symbol": style.symbol(n)}}
        for n in range(n_clusters)
    ]


def _scatter(points: Floats, **more: Any) -> dict[str, Any]:
    x, y = points.T
    return {"type": "scatter", "mode": "markers", "x": x, "y": y, "showlegend": False, **more}


def _centres(points: Floats, centres: Groups, step: Step | None) -> list[dict[str, Any]]:
    places = np.array(
        [np.ma.masked_invalid(points[c]).mean(axis=0).filled(np.nan) for c in centres]
    )
    numbers = range(len(centres))
    colours = [style.colour(number) for number in numbers]
    marker = {"symbol": [f"{style.symbol(n)}-open" for n in numbers], "color": colours}
    traces = [
        _scatter(
            places,
            name="Centres",
            mode="markers+text",
            text=[f"<b>{number + 1}</b>" for number in numbers],
            textposition="middle right",
            textfont={"color": colours, "size": 18},
            marker=marker | {"size": 24, "line": {"width": 2.5}},
            hovertemplate="Centre %{text}<extra></extra>",
        )
    ]
    if step:
        evicted = step.kind == "evict"
        colour = style.WRONG if evicted else colours[step.cluster]
        ends = np.array([points[step.label], places[step.cluster]])
        traces.append(
            _scatter(
                ends[::-1] if evicted else ends,
                name=step.kind,
                mode="lines+markers",
                line={"color": colour, "width": 3, "dash": "dot" if evicted else "solid"},
                marker={"symbol": "arrow", "angleref": "previous", "size": 16, "standoff": 8},
                hoverinfo="skip",
            )
        )
    return traces


def _names(
    layout: LabelMap, names: Sequence[str], step: Step | None, pixels: int
) -> dict[str, Any]:
    """The commonest labels' names, each on the first side where it covers no mark or other name.

    The label of ``step`` is named in any case.
    """
    points, first = layout.positions, [step.label] if step else []
    on_screen = points * pixels / max(np.nanmax(np.nanmax(points, 0) - np.nanmin(points, 0)), 1)
    taken = np.column_stack([on_screen, np.full_like(on_screen, 6)])
    sides = dict.fromkeys(first, "top center")
    for label in dict.fromkeys([*first, *layout.labels[:_MOST_NAMES]]):
        half = np.array([3.6 * min(len(names[label]), _NAME_LENGTH) + 2, 8])
        for side, offset in _SIDES.items():
            middle = on_screen[label] + half * offset
            if not (np.abs(taken[:, :2] - middle) < taken[:, 2:] + half).all(axis=1).any():
                taken = np.vstack([taken, [*middle, *half]])
                sides[label] = side
                break
    return _scatter(
        points[list(sides)],
        name="Names",
        mode="markers+text",
        marker={"size": 17, "opacity": 0},
        text=[style.plain(names[label], _NAME_LENGTH) for label in sides],
        textposition=list(sides.values()),
        textfont={"size": 13},
        cliponaxis=False,
        hoverinfo="skip",
    )


def cluster_sizes(clusters: Groups, cap: int, height: int = 400) -> style.Sketch:
    """A bar for each cluster against the cap."""
    numbers, sizes = list(range(1, len(clusters) + 1)), [len(labels) for labels in clusters]
    bars = {
        "type": "bar",
        "x": numbers,
        "y": sizes,
        "text": list(map(str, sizes)),
        "textposition": "inside",
        "textangle": 0,
        "marker": {"color": [style.colour(number - 1) for number in numbers]},
        "hovertemplate": "Cluster %{x} holds %{y}<extra></extra>",
    }
    top, ticks = cap + 0.5, numbers if len(numbers) <= 10 else [1, *numbers[4::5]]
    line = {"dash": "dash", "color": style.GREY, "width": 2}
    label = {"text": f"cap: {counted(cap, 'label')}", "textposition": "end", "yanchor": "bottom"}
    span = {"xref": "paper", "x0": 0, "x1": 1, "y0": cap, "y1": cap}
    # Plotly would draw the chart twice to find its margins.
    steady = {"automargin": False}
    return style.sketch(
        [bars],
        height,
        xaxis=steady | {"title": {"text": "Cluster"}, "tickvals": ticks, "tickangle": 0},
        yaxis={"visible": False, "range": [0, 1.15 * top]},
        shapes=[{"type": "line", "line": line, "label": label, **span}],
        margin={"l": 10, "r": 10, "t": 10, "b": 66},
    )


def distance_heatmap(layout: LabelMap, names: Sequence[str], clusters: Groups) -> go.Figure:
    """Labels in order of cluster, and within one from common to rare, with each cluster framed."""
    homes = cluster_of_label(clusters, len(names))[layout.labels]
    order = np.argsort(homes, kind="stable")
    ordered = [names[label] for label in layout.labels[order]]
    # Categories give every cell its two names on hover; the number keeps equal names apart.
    cells = [f"{style.plain(names[label])} (label {label})" for label in layout.labels[order]]
    distances = layout.distances[np.ix_(order, order)].astype(np.float32)
    np.fill_diagonal(distances, np.nan)
    heat = {
        "type": "heatmap",
        "z": distances,
        "x": cells,
        "y": cells,
        "colorscale": style.SEQUENTIAL,
        "colorbar": {"title": "Distance", "thickness": 14},
        "hoverongaps": False,
        "hovertemplate": "%{y}<br>%{x}<br>distance %{z:.2f}<extra></extra>",
    }
    edges = np.searchsorted(homes[order], range(len(clusters) + 1)) - 0.5
    blocks = list(enumerate(pairwise(edges)))
    frames = [
        {
            "type": "rect",
            "x0": a,
            "x1": b,
            "y0": a,
            "y1": b,
            "line": {"color": style.colour(c), "width": 4},
        }
        for c, (a, b) in blocks
    ]
    above = {"y": 1, "yref": "paper", "yanchor": "bottom", "showarrow": False}
    word = "Cluster " if len(clusters) <= 6 else ""
    titles = [{"x": (a + b) / 2, "text": f"{word}{c + 1}", **above} for c, (a, b) in blocks]
    axis = style.name_axis(ordered, 22, most=28) | {"type": "category", "tickfont": {"size": 13}}
    return style.figure(
        [heat],
        height=int(np.clip(200 + 22 * len(ordered), 420, 680)),
        xaxis=axis | {"tickangle": -45},
        yaxis=axis | {"autorange": "reversed"},
        shapes=frames,
        annotations=titles,
    )
