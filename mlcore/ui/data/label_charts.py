"""How often a data set's labels occur, alone and together: the tables, headlines and charts."""

from functools import cache

import numpy as np
import pandas as pd
import plotly.graph_objects as go
from scipy.special import kl_div

from mlcore.data.dataset import Dataset
from mlcore.data.errors import counted, quoted
from mlcore.data.statistics import cooccurrence, imbalance_ratios, labelset_counts
from mlcore.plots import style

MOST_NAMED_BARS = 20
_MOST_LABELSET_BARS = 150
_MOST_PRINTED_CELLS = 12
_NO_TOP = {"l": 10, "r": 10, "t": 10, "b": 10}


def label_frequencies(data: Dataset) -> pd.DataFrame:
    """``label``, ``rows``, ``share`` and ``IRLbl``, commonest first, indexed by label number."""
    rows = data.Y.sum(axis=0)
    columns = {"rows": rows, "share": rows / data.n_rows, "IRLbl": imbalance_ratios(data.Y)}
    frame = pd.DataFrame({"label": data.label_names, **columns})
    return frame.sort_values("rows", ascending=False, kind="stable")


def frequency_headline(frame: pd.DataFrame) -> str:
    (first, most), (last, least) = frame[["label", "rows"]].iloc[[0, -1]].to_numpy()
    if most <= 1.5 * least or not most:
        span = f"{least:,} to " * (least < most) + counted(most, "row")
        return f"The labels are about equally common: each is on {span}."
    ends = f"{quoted(first)} is on {counted(most, 'row')}, {quoted(last)} on {least:,}"
    return f"The labels are uneven: {ends}."


def frequency_chart(frame: pd.DataFrame) -> go.Figure:
    """The commonest and the rarest label are blue."""
    counts, places, names = frame["rows"].to_numpy(), np.arange(len(frame)), frame["label"].tolist()
    bars = {
        "type": "bar",
        "hovertext": [f"{style.plain(name)}: {n:,}" for name, n in zip(names, counts, strict=True)],
        "hoverinfo": "text",
        "marker": {
            "color": [style.BLUE, *[style.GREY] * (len(frame) - 2), style.BLUE],
            "line": {"width": 0},
        },
    }
    if len(frame) > MOST_NAMED_BARS:
        ends = [
            {"x": at + 1, "y": counts[at], "text": style.plain(names[at], 28), "xanchor": side}
            | {"ax": shift, "ay": rise, "arrowcolor": style.BLUE}
            for at, side, shift, rise in ((0, "left", 30, 0), (len(frame) - 1, "right", -10, -60))
        ]
        return style.figure(
            [bars | {"x": places + 1, "y": counts}],
            xaxis={"title": "Labels, commonest first"},
            yaxis={"title": "Rows with the label"},
            annotations=ends,
            bargap=0.1 if len(frame) < 100 else 0,
            margin=_NO_TOP,
        )
    printed = {"texttemplate": "%{x:,}", "textposition": "outside", "cliponaxis": False}
    return style.figure(
        [bars | printed | {"x": counts, "y": places, "orientation": "h", "constraintext": "none"}],
        height=min(120 + 23 * len(frame), 450),
        xaxis={"title": "Rows with the label", "rangemode": "tozero"},
        yaxis=style.name_axis(names) | {"autorange": "reversed"},
        margin=_NO_TOP | {"r": 40},
    )


def labels_per_row(data: Dataset) -> pd.DataFrame:
    """How many ``rows`` have each number of ``labels``."""
    rows = np.bincount(data.Y.sum(axis=1))
    return pd.DataFrame({"labels": np.arange(len(rows)), "rows": rows})


def labels_per_row_chart(frame: pd.DataFrame) -> go.Figure:
    mean = np.average(frame["labels"], weights=frame["rows"])
    bars = {
        "type": "bar",
        "x": frame["labels"].to_numpy(),
        "y": frame["rows"].to_numpy(),
        "marker": {"color": style.GREY},
        "hovertemplate": "Labels: %{x}, rows: %{y:,}<extra></extra>",
    }
    line = {"type": "line", "x0": mean, "x1": mean, "yref": "paper", "y0": 0, "y1": 1}
    name = {"x": mean, "yref": "paper", "y": 1, "yanchor": "bottom", "showarrow": False}
    return style.figure(
        [bars],
        height=380,
        xaxis={"title": "Labels in a row", "dtick": max(1, len(frame) // 12)},
        yaxis={"title": "Rows"},
        shapes=[line | {"line": {"color": style.BLUE, "dash": "dash", "width": 3}}],
        annotations=[name | {"text": f"mean {mean:.2f}"}],
    )


def labelset_frequencies(data: Dataset, most: int | None = None) -> pd.DataFrame:
    """``rank``, ``rows`` and ``labelset``, commonest first. Only the first ``most`` get a name."""
    labelsets, rows = labelset_counts(data.Y)
    names = [
        " + ".join(data.label_names[j] for j in np.flatnonzero(labelset)) or "(no label)"
        for labelset in labelsets[:most]
    ]
    names += [""] * (len(rows) - len(names))
    return pd.DataFrame({"rank": np.arange(1, len(rows) + 1), "rows": rows, "labelset": names})


def long_tail_chart(frame: pd.DataFrame) -> go.Figure:
    is_long = len(frame) > _MOST_LABELSET_BARS
    if is_long:
        # A run of equal counts is drawn from its two ends.
        frame = frame[(frame["rows"].diff() != 0) | (frame["rows"].diff(-1) != 0)]
    trace = {
        "x": frame["rank"].to_numpy(),
        "y": frame["rows"].to_numpy(),
        "hovertext": [style.plain(name, 90) for name in frame["labelset"]],
        "hovertemplate": "%{hovertext}: %{y:,}<extra></extra>",
        "marker": {"color": style.GREY},
    }
    kind = {"type": "scatter", "mode": "lines+markers"} if is_long else {"type": "bar"}
    scale = {"type": "log", "dtick": 1} if is_long else {}
    note = " (log scale)" if is_long else ""
    return style.figure(
        [trace | kind | ({"fill": "tozeroy"} if is_long else {})],
        height=380,
        xaxis={"title": f"Labelsets, commonest first{note}", **scale},
        yaxis={"title": "Rows", "rangemode": "tozero"},
        margin=_NO_TOP,
    )


def label_pairs(data: Dataset, most: int) -> pd.DataFrame:
    """For each ``label`` of the commonest and each ``other``: ``both`` rows and their ``share``."""
    commonest = label_frequencies(data).head(most)
    both = cooccurrence(data.Y[:, commonest.index])
    own = both.diagonal()[:, None]
    names = commonest["label"].to_numpy()
    return pd.DataFrame(
        {
            "label": np.repeat(names, len(names)),
            "other": np.tile(names, len(names)),
            "both": both.ravel(),
            "share": np.divide(both, own, out=np.full(both.shape, np.nan), where=own > 0).ravel(),
        }
    )


def pairs_headline(pairs: pd.DataFrame, n_rows: int) -> str:
    """The pair that is farthest above chance, if Fisher's test, corrected for all pairs, agrees."""
    from scipy.stats import hypergeom

    names = pairs["label"].unique()
    both = pairs["both"].to_numpy().reshape(len(names), len(names))
    own = both.diagonal()
    chance = np.outer(own, own) / n_rows
    excess = np.triu(np.where(both > chance, kl_div(both, chance), 0), 1)
    a, b = np.unravel_index(excess.argmax(), excess.shape)
    n_pairs = len(names) * (len(names) - 1) / 2
    if not excess.any() or hypergeom.sf(both[a, b] - 1, n_rows, own[a], own[b]) * n_pairs > 0.05:
        return "No two of these labels come together clearly more often than by chance."
    expected = f"{chance[a, b]:,.0f}" if chance[a, b] >= 1 else "under 1"
    return (
        f"{quoted(names[a])} and {quoted(names[b])} share {counted(both[a, b], 'row')}, where "
        f"chance would give {expected}."
    )


def cooccurrence_chart(pairs: pd.DataFrame) -> go.Figure:
    names = pairs["label"].unique().tolist()
    shares = pairs["share"].to_numpy(copy=True).reshape(len(names), len(names))
    np.fill_diagonal(shares, np.nan)
    shares[shares == 0] = np.nan
    shown = [style.plain(name) for name in names]
    cells = {
        "type": "heatmap",
        "x": shown,
        "y": shown,
        "z": shares.astype(np.float32),
        "zmin": 0,
        "xgap": 1,
        "ygap": 1,
        "showscale": len(names) > _MOST_PRINTED_CELLS,
        "colorscale": [[0, style.faint(style.BLUE, 0.04)], [1, style.faint(style.BLUE, 0.65)]],
        "colorbar": {"tickformat": ".0%", "thickness": 14},
        "hoverongaps": False,
        "hovertemplate": "%{z:.0%} of the rows with %{y}<br>also have %{x}<extra></extra>",
    }
    if len(names) <= _MOST_PRINTED_CELLS:
        cells["text"] = [["" if np.isnan(s) else f"{100 * s:.0f}" for s in row] for row in shares]
        cells["texttemplate"] = "%{text}"
    axis = style.name_axis(names, limit=22, most=30)
    axis |= {"type": "category", "tickvals": [shown[at] for at in axis["tickvals"]]}
    return style.figure(
        [cells],
        height=max(420, 180 + 20 * min(len(names), 30)),
        xaxis=axis
        | {
            "title": "…the % that also have",
            "autotickangles": [0, -40, -90],
            "ticklabeloverflow": "allow",
        },
        yaxis=axis | {"title": "Of the rows with…", "autorange": "reversed"},
        margin=_NO_TOP,
        meta="translucent",
    )


def label_tree(data: Dataset) -> pd.DataFrame:
    """Each ``label`` with its first ``parent``, its ``level`` from 1, and its ``rows``."""
    parents = dict(reversed(data.hierarchy))

    @cache
    def level(name: str) -> int:
        return 1 + level(parents[name]) if name in parents else 1

    names = data.label_names
    found = {"parent": [parents.get(name, "") for name in names], "level": list(map(level, names))}
    return pd.DataFrame({"label": names, **found, "rows": data.Y.sum(axis=0)})


def tree_chart(tree: pd.DataFrame, branch: int) -> go.Figure:
    """Three levels, down from label number ``branch`` or, for -1, from the top."""
    places = {name: str(at) for at, name in enumerate(tree["label"])}
    shades = np.sqrt(tree["rows"] / max(tree["rows"].max(), 1))
    boxes = {
        "type": "icicle",
        "ids": ["-1", *places.values()],
        "parents": ["", *(places.get(parent, "-1") for parent in tree["parent"])],
        "labels": ["All labels", *map(style.plain, tree["label"])],
        "hovertext": ["", *(counted(rows, "row") for rows in tree["rows"])],
        "hoverinfo": "label+text",
        "marker": {
            "colors": [style.faint(style.BLUE, round(0.12 + 0.5 * s, 2)) for s in [0, *shades]]
        },
        "leaf": {"opacity": 1},
        "level": str(branch),
        "maxdepth": 4,
        "tiling": {"orientation": "v"},
        "pathbar": {"visible": False},
    }
    whole = {"minsize": style.TEXT_SIZE - 2, "mode": "hide"}
    return style.figure([boxes], height=400, margin=_NO_TOP, uniformtext=whole, meta="translucent")
