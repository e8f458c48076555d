"""How often a data set's labels occur, alone and together: the views, tables and charts."""

import numpy as np
import pandas as pd
import plotly.graph_objects as go
import streamlit as st

from mlcore.data.dataset import Dataset
from mlcore.data.statistics import cooccurrence, imbalance_ratios, labelset_counts
from mlcore.plots import style
from mlcore.ui.shell import widgets
from mlcore.ui.shell.elements import chart, table
from mlcore.ui.shell.glossary import explain

MOST_NAMED_BARS = 30
_MOST_LABELSET_BARS = 150
_MOST_PRINTED_CELLS = 15
_NO_TOP = {"l": 10, "r": 10, "t": 10, "b": 10}
_NAMED_LABELSETS = 200
_MATRIX_SIZES = (12, 30, 60, 150, 400)


def label_frequencies(data: Dataset) -> pd.DataFrame:
    """``label``, ``rows``, ``share`` and ``IRLbl``, commonest first, indexed by label number."""
    rows = data.Y.sum(axis=0)
    columns = {"rows": rows, "share": rows / data.n_rows, "IRLbl": imbalance_ratios(data.Y)}
    frame = pd.DataFrame({"label": data.label_names, **columns})
    return frame.sort_values("rows", ascending=False, kind="stable")


def frequency_chart(frame: pd.DataFrame) -> go.Figure:
    counts, places = frame["rows"].to_numpy(), np.arange(len(frame))
    texts = [
        f"{n:,} · IRLbl {ratio:.1f}" if n else "no row"
        for n, ratio in zip(counts, frame["IRLbl"], strict=True)
    ]
    names = frame["label"].tolist()
    # Two labels of one colour would look related.
    has_own = len(frame) <= len(style.PALETTE)
    colours = [style.colour(j) for j in frame.index] if has_own else style.BLUE
    bars = {
        "type": "bar",
        "hovertext": [f"{style.plain(n)}: {text}" for n, text in zip(names, texts, strict=True)],
        "hoverinfo": "text",
        "marker": {"color": colours, "line": {"width": 0}},
    }
    axis = style.name_axis(names, most=MOST_NAMED_BARS)
    if len(frame) > MOST_NAMED_BARS:
        return style.figure(
            [bars | {"x": places, "y": counts}],
            height=440,
            xaxis=axis | {"tickangle": -50},
            yaxis={"title": "Rows with the label"},
            bargap=0.1 if len(frame) < 100 else 0,
            margin=_NO_TOP,
        )
    printed = {"text": texts, "textposition": "outside", "cliponaxis": False}
    return style.figure(
        [bars | printed | {"x": counts, "y": places, "orientation": "h"}],
        height=max(240, 70 + 24 * len(frame)),
        xaxis={"title": "Rows with the label", "rangemode": "tozero"},
        yaxis=axis | {"autorange": "reversed"},
        margin=_NO_TOP | {"r": 110},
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
        "marker": {"color": style.BLUE},
        "hovertemplate": "%{y:,} rows have %{x} labels<extra></extra>",
    }
    line = {"type": "line", "x0": mean, "x1": mean, "yref": "paper", "y0": 0, "y1": 1}
    name = {"x": mean, "yref": "paper", "y": 1, "yanchor": "bottom", "showarrow": False}
    return style.figure(
        [bars],
        height=340,
        xaxis={"title": "Labels in a row", "dtick": max(1, len(frame) // 12)},
        yaxis={"title": "Rows"},
        shapes=[line | {"line": {"color": style.VERMILION, "dash": "dash", "width": 3}}],
        annotations=[name | {"text": f"cardinality {mean:.2f}"}],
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
        "hovertemplate": "No. %{x}: %{y:,} rows<br>%{hovertext}<extra></extra>",
        "marker": {"color": style.BLUE},
    }
    kind = {"type": "scatter", "mode": "lines+markers"} if is_long else {"type": "bar"}
    scale = {"type": "log", "dtick": 1} if is_long else {}
    note = " (log scale)" if is_long else ""
    return style.figure(
        [trace | kind | ({"fill": "tozeroy"} if is_long else {})],
        height=340,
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


def cooccurrence_chart(pairs: pd.DataFrame) -> go.Figure:
    names = pairs["label"].unique().tolist()
    shares = pairs["share"].to_numpy(copy=True).reshape(len(names), len(names))
    np.fill_diagonal(shares, np.nan)
    shown = [style.plain(name) for name in names]
    cells = {
        "type": "heatmap",
        "x": shown,
        "y": shown,
        "z": shares.astype(np.float32),
        "zmin": 0,
        "colorscale": style.SEQUENTIAL,
        "colorbar": {"tickformat": ".0%", "thickness": 14},
        "hoverongaps": False,
        "hovertemplate": "%{z:.0%} of the rows with %{y}<br>also have %{x}<extra></extra>",
    }
    if len(names) <= _MOST_PRINTED_CELLS:
        cells["text"] = [["" if np.isnan(s) else f"{s:.0%}" for s in row] for row in shares]
        cells["texttemplate"] = "%{text}"
    axis = style.name_axis(names, limit=26, most=MOST_NAMED_BARS)
    axis |= {"type": "category", "tickvals": [shown[at] for at in axis["tickvals"]]}
    return style.figure(
        [cells],
        height=max(420, 190 + 19 * min(len(names), MOST_NAMED_BARS)),
        xaxis=axis | {"title": "…the share that also have", "tickangle": -40},
        yaxis=axis | {"title": "Of the rows with…", "autorange": "reversed"},
        margin=_NO_TOP,
    )


def label_views(data: Dataset) -> None:
    views = {
        "frequencies": ("Label frequencies", _frequencies),
        "per-row": ("Labels per row", _per_row),
        "labelsets": ("Labelsets", _labelsets),
        "co-occurrence": ("Co-occurrence", _cooccurrence),
    }
    titles = {name: title for name, (title, _) in views.items()}
    views[widgets.segments("View", "view", titles, label_visibility="collapsed")][1](data)


def _frequencies(data: Dataset) -> None:
    frame = label_frequencies(data)
    reading = "A short bar is a rare label, and IRLbl says how many times rarer than the commonest."
    if len(frame) > MOST_NAMED_BARS:
        reading = "Each bar is a label, commonest first; point at one for its name and IRLbl."
    chart(frequency_chart(frame), reading, key="label-frequencies", data=frame)


def _per_row(data: Dataset) -> None:
    frame = labels_per_row(data)
    reading = "Each bar counts the rows with that many labels; multi-class data has just one."
    chart(labels_per_row_chart(frame), reading, key="labels-per-row", data=frame)


def _labelsets(data: Dataset) -> None:
    frame = labelset_frequencies(data, _NAMED_LABELSETS)
    left, right = st.columns([3, 2])
    with left:
        chart(
            long_tail_chart(frame),
            f"The low tail is the rare combinations of labels: {(frame['rows'] == 1).sum():,} "
            f"of the {len(frame):,} occur in only one row.",
            key="labelsets",
            data=lambda: labelset_frequencies(data),
        )
    with right:
        commonest = frame.head(_NAMED_LABELSETS)[["rows", "labelset"]].rename(columns=str.title)
        table(commonest, key="labelsets", alt="The commonest labelsets", height=350)


def _cooccurrence(data: Dataset) -> None:
    sizes = sorted({min(size, data.n_labels) for size in _MATRIX_SIZES})
    most = sizes[0]
    if len(sizes) > 1:
        most = widgets.stops(
            "Labels shown", "shown", sizes, sizes[1], help=explain("Labels shown"), width=320
        )
    pairs = label_pairs(data, most)
    reading = "Read along a label's row: the yellower a cell, the more often the two go together."
    chart(cooccurrence_chart(pairs), reading, key="co-occurrence", data=pairs)
