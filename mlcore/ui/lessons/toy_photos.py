"""Pictures of the toy photos, for the lesson on what multi-label data is."""

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from mlcore.checks import check_number
from mlcore.data.dataset import Dataset
from mlcore.data.statistics import cooccurrence, labelset_counts
from mlcore.plots import style

# Each label, and the one feature that is a clue to it.
CLUES = {
    "sea": "blue",
    "beach": "sand colour",
    "sun": "brightness",
    "palm": "green",
    "boat": "straight edges",
    "swimmer": "skin tone",
    "gull": "white specks",
    "kite": "bright patches",
}


def toy_photos(
    *,
    correlation: float = 0.0,
    imbalance: float = 1.0,
    noise: float = 0.0,
    n_rows: int = 300,
    n_labels: int = 6,
    seed: int = 0,
) -> Dataset:
    """A label is on where its hidden strength is among the highest.

    One seed gives the same random draws at every setting, so a slider changes only its own effect.

    Parameters
    ----------
    correlation : the share of every strength that comes from one common cause. No feature records
        that cause, so the labels depend on each other even when the features are known.
    imbalance : the first label is on in half of the rows, and the last this many times less often.
    noise : the share of each feature's variance that is unrelated to its label.
    """
    check_number("correlation", correlation, 0, 1)
    check_number("imbalance", imbalance, 1)
    check_number("noise", noise, 0, 1)
    check_number("n_rows", n_rows, 2, whole=True)
    check_number("n_labels", n_labels, 2, len(CLUES), whole=True)
    random = np.random.RandomState(seed)
    common = random.standard_normal((n_rows, 1))
    own, blur = random.standard_normal((2, n_rows, len(CLUES)))[..., :n_labels]
    strength = np.sqrt(correlation) * common + np.sqrt(1 - correlation) * own
    n_positive = np.maximum(np.round(n_rows * np.geomspace(0.5, 0.5 / imbalance, n_labels)), 1)
    rank = np.argsort(np.argsort(-strength, axis=0), axis=0)
    return Dataset(
        name="toy photos (generated)",
        X=np.sqrt(1 - noise) * own + np.sqrt(noise) * blur,
        Y=(rank < n_positive).astype(np.int64),
        feature_names=list(CLUES.values())[:n_labels],
        label_names=list(CLUES)[:n_labels],
    )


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
