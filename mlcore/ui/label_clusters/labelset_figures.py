"""The labelsets that were drawn, and the votes that they give each label."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from mlcore.arrays import Integers
from mlcore.methods.labelsets.balanced_kmeans import Groups
from mlcore.plots import style
from mlcore.plots.labelset_tables import cluster_of_label

MOST_MODELS = 30
MOST_NAMED_LABELS = 30
_METHOD_LOOKS = {"LC-RAKEL": (style.SKY, ""), "RAkEL": (style.GREY, "/")}


def cluster_bands(homes: Integers) -> list[dict[str, Any]]:
    """A tinted band behind each cluster, for a y axis whose rows have these sorted clusters."""
    clusters, starts, sizes = np.unique(homes, return_index=True, return_counts=True)
    across = {"type": "rect", "xref": "paper", "x0": 0, "x1": 1, "layer": "below"}
    return [
        across
        | {"y0": start - 0.45, "y1": start + size - 0.55, "line": {"width": 0}}
        | {"fillcolor": style.faint(style.colour(cluster), 0.12)}
        for cluster, start, size in zip(clusters, starts, sizes, strict=True)
    ]


def labelset_columns(
    labelsets: Groups, names: Sequence[str], clusters: Groups | None, title: str
) -> go.Figure:
    """Each of the first models is a column of marks. Labels go in the order of any clusters."""
    homes = cluster_of_label(clusters or [], len(names))
    order = np.argsort(homes, kind="stable")
    rows, members = order.argsort(), np.array(labelsets[:MOST_MODELS])
    models = np.indices(members.shape)[0] + 1
    ends = [[rows[s].min(), rows[s].max(), np.nan] for s in members]
    stems = {"mode": "lines", "x": models[:, 0].repeat(3), "y": np.ravel(ends), "hoverinfo": "skip"}
    traces = [stems | {"line": {"color": style.faint(style.GREY, 0.5), "width": 1}}]
    traces[0]["showlegend"] = False
    for cluster in np.unique(homes):
        held = homes[members] == cluster
        look = {"color": style.colour(cluster), "symbol": style.symbol(cluster)}
        traces.append(
            {
                "mode": "markers",
                "name": f"Cluster {cluster + 1}" if clusters else "Label",
                "showlegend": bool(clusters),
                "x": models[held],
                "y": rows[members[held]],
                "text": [style.plain(names[label]) for label in members[held]],
                "marker": {"size": 10, **(look if clusters else {"color": style.GREY})},
                "hovertemplate": "Model %{x} holds %{text}<extra></extra>",
            }
        )
    axis = style.name_axis([names[label] for label in order], 20, most=21)
    return style.figure(
        traces,
        height=int(np.clip(130 + 20 * len(names), 300, 520)),
        xaxis={"title": title, "zeroline": False, "showgrid": False, "tickformat": "d"}
        | {"dtick": 1 if len(members) <= 12 else 5},
        yaxis=axis | {"range": [len(names) - 0.4, -0.6], "tickfont": {"size": 13}},
        shapes=cluster_bands(homes[order]) if clusters else [],
    )


def vote_bars(votes: pd.DataFrame) -> go.Figure:
    """``votes`` has ``label`` and a column for each method. Many labels are counted, not named."""
    named = len(votes) <= MOST_NAMED_LABELS
    traces = []
    for method in votes.columns.drop("label"):
        heights = votes[method].to_numpy() if named else np.bincount(votes[method])
        colour, pattern = _METHOD_LOOKS[method]
        traces.append(
            {
                "type": "bar",
                "name": method,
                "y": heights,
                "text": heights,
                "textposition": "outside",
                "cliponaxis": False,
                "marker": {"color": colour, "pattern": {"shape": pattern}},
            }
        )
    # Slanted the other way, the last name would overflow and be dropped.
    names = style.name_axis(votes["label"].tolist(), 20) | {"tickangle": -40}
    return style.figure(
        traces,
        height=370,
        showlegend=len(traces) > 1,
        xaxis=names if named else {"title": "Votes"},
        yaxis={"title": "Votes" if named else "Labels"},
    )
