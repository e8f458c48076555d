"""Pictures of the toy photos, for the lesson on what multi-label data is."""

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from mlcore.data.dataset import Dataset
from mlcore.data.statistics import cooccurrence, labelset_counts
from mlcore.plots import style

_HEIGHT = 330
_MARGIN = {"l": 10, "r": 10, "t": 10, "b": 10}


def conditional_shares(data: Dataset) -> pd.DataFrame:
    """Labels x labels: of the rows with the line's label, the share with the column's."""
    together = cooccurrence(data.Y)
    shares = together / together.diagonal()[:, None]
    return pd.DataFrame(shares, pd.Index(data.label_names, name="given"), data.label_names)


def conditional_figure(shares: pd.DataFrame) -> go.Figure:
    cells = {
        "type": "heatmap",
        "z": np.where(np.eye(len(shares)), np.nan, shares),
        "zmin": 0,
        "zmax": 1,
        "colorscale": [[0, "white"], [1, style.SKY]],
        "showscale": False,
        "text": np.where(np.eye(len(shares)), "", shares.map("{:.0%}".format)),
        "texttemplate": "%{text}",
        "textfont": {"size": 16, "color": "black"},
        "hoverinfo": "skip",
        "xgap": 2,
        "ygap": 2,
    }
    axis = style.name_axis(shares.columns.tolist())
    return style.figure(
        [cells],
        _HEIGHT,
        margin=_MARGIN,
        xaxis=axis | {"title": "… this share also has"},
        yaxis=axis | {"title": "Of the photos with …", "autorange": "reversed"},
    )


def count_figure(counts: pd.DataFrame, n_rows: int) -> go.Figure:
    """From a table of ``label`` and ``rows``."""
    bars = {
        "type": "bar",
        "y": counts["rows"].to_numpy(),
        "marker": {"color": [style.colour(label) for label in range(len(counts))]},
        "texttemplate": "%{y}",
        "textposition": "outside",
        "hoverinfo": "skip",
    }
    return style.figure(
        [bars],
        _HEIGHT,
        margin=_MARGIN,
        xaxis=style.name_axis(counts["label"].tolist()),
        yaxis={"title": "Photos with the label", "range": [0, 0.58 * n_rows]},
    )


def clue_table(data: Dataset) -> pd.DataFrame:
    """The first two features, and which of the first two labels each row has."""
    first, second = data.label_names[:2]
    kinds = ["neither", f"{first} only", f"{second} only", "both"]
    table = pd.DataFrame(data.X[:, :2], columns=data.feature_names[:2])
    return table.assign(labels=pd.Categorical.from_codes(data.Y[:, :2] @ [1, 2], kinds))


def clue_figure(table: pd.DataFrame) -> go.Figure:
    x, y = table.columns[:2]
    looks = [(style.GREY, "x-thin-open"), *((style.colour(i), style.symbol(i)) for i in range(2))]
    looks.append((style.PINK, "star"))
    groups = table.groupby("labels", observed=False)
    traces = [
        {
            "type": "scatter",
            "mode": "markers",
            "name": kind,
            "x": rows[x].to_numpy(),
            "y": rows[y].to_numpy(),
            "marker": {"color": colour, "symbol": symbol, "size": 8},
            "hoverinfo": "name",
        }
        for (kind, rows), (colour, symbol) in zip(groups, looks, strict=True)
    ]
    axis = {"range": [-3.3, 3.3], "showgrid": False, "zeroline": True, "zerolinecolor": style.GREY}
    return style.figure(traces, _HEIGHT, xaxis=axis | {"title": x}, yaxis=axis | {"title": y})


def seen_labelsets(data: Dataset) -> pd.DataFrame:
    """``labelset`` and ``rows``, commonest first."""
    labelsets, counts = labelset_counts(data.Y)
    names = np.array(data.label_names)
    return pd.DataFrame(
        {"labelset": [" + ".join(names[on == 1]) or "no label" for on in labelsets], "rows": counts}
    )


def long_tail_figure(seen: pd.DataFrame, n_possible: int) -> go.Figure:
    bars = {
        "type": "bar",
        "x": np.arange(1, len(seen) + 1),
        "y": seen["rows"].to_numpy(),
        "hovertext": seen["labelset"].tolist(),
        "hovertemplate": "%{hovertext}: %{y} photos<extra></extra>",
        "marker": {"color": style.BLUE, "line": {"width": 0}},
    }
    unseen = {
        "type": "rect",
        "x0": len(seen) + 0.5,
        "x1": n_possible + 0.5,
        "y0": 0,
        "y1": 1,
        "yref": "paper",
        "fillcolor": style.faint(style.GREY),
        "line": {"width": 0},
        "label": {"text": f"{n_possible - len(seen)} never seen"},
    }
    return style.figure(
        [bars],
        _HEIGHT,
        margin=_MARGIN,
        bargap=0.1,
        shapes=[unseen] if len(seen) < n_possible else [],
        xaxis={"title": "Possible labelsets, commonest first", "range": [0.5, n_possible + 0.5]},
        yaxis={"title": "Photos"},
    )
