"""The labelsets of LC-RAKEL beside RAkEL's, and the votes that each label gets."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
import plotly.graph_objects as go
import streamlit as st

from mlcore.arrays import Integers
from mlcore.methods.labelsets.balanced_kmeans import Groups
from mlcore.methods.labelsets.draws import Draw
from mlcore.plots import style
from mlcore.plots.labelset_tables import cluster_of_label, labelset_table, rows_in_common
from mlcore.ui.label_clusters.clusters import show_labels
from mlcore.ui.label_clusters.current import current_draws
from mlcore.ui.shell import elements, state

MOST_MODELS = 30
MOST_NAMED_LABELS = 30
_METHOD_LOOKS = {"LC-RAKEL": (style.SKY, ""), "RAkEL": (style.GREY, "/")}


def show_labelsets() -> None:
    drawn, names = current_draws(), state.current_data().label_names
    draws = {"LC-RAKEL": drawn.clustered, "RAkEL": drawn.random}
    readings = (
        "Each column is one model's labelset, with exactly one label from every cluster.",
        "Drawn blindly, a labelset can take several labels from one cluster and miss another.",
    )
    for column, (method, draw), reading in zip(st.columns(2), draws.items(), readings, strict=True):
        with column:
            show_draw(method, draw, drawn.clusters, reading)
    if len(drawn.clusters) > 1:
        ours, theirs = (rows_in_common(draw.labelsets, drawn.Y) for draw in draws.values())
        st.markdown(
            f"Two labels of one labelset are on together in **{ours:.2f}** training rows on "
            f"average under LC-RAKEL, and in **{theirs:.2f}** under RAkEL."
        )
    show_votes(draws)
    labelsets = labelset_table({method: draw.labelsets for method, draw in draws.items()}, names)
    show_labels(labelsets, "labelsets", "Every model's labelset under both methods", height=250)


def show_draw(method: str, draw: Draw, clusters: Groups | None, reading: str) -> None:
    names, count = state.current_data().label_names, len(draw.labelsets)
    shown = f"first {MOST_MODELS} of {count:,}" if count > MOST_MODELS else count
    elements.chart(
        labelset_columns(draw.labelsets, names, clusters, f"{method}'s models ({shown})"),
        reading,
        key=f"{method.lower()}-labelsets",
        data=lambda: labelset_table({method: draw.labelsets}, names),
    )
    elements.notes(draw.notes)


def show_votes(draws: dict[str, Draw]) -> None:
    names = state.current_data().label_names
    votes = pd.DataFrame({"label": names} | {method: draw.votes for method, draw in draws.items()})
    reading = (
        "A label gets one vote from each model that holds it"
        if len(names) <= MOST_NAMED_LABELS
        else "Each bar counts the labels that get that many votes"
    )
    reading += "; a label with no vote is never predicted."
    elements.chart(vote_bars(votes), reading, key="votes", data=votes)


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
