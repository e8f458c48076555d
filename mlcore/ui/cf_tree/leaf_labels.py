"""The labels in the CF-Tree's leaves, and how they compare with chance."""

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from mlcore.plots import style
from mlcore.plots.row_tree import RowTree

MOST_LABELS = 12


def label_mix_figure(mix: pd.DataFrame) -> go.Figure:
    """From ``RowTree.label_mix``, whose index is the label's number."""
    top = mix.head(MOST_LABELS)
    names = top["label"].tolist()
    shared = {
        "y": np.arange(len(top)),
        "hovertext": [style.plain(name) for name in names],
        "hovertemplate": "%{hovertext}: %{x:.0%}",
    }
    bars = {
        "type": "bar",
        "name": "in this leaf",
        "orientation": "h",
        "x": top["in leaf"].to_numpy(),
        "marker": {"color": [style.colour(label) for label in top.index]},
    }
    overall = {
        "type": "scatter",
        "name": "in all rows",
        "mode": "markers",
        "x": top["overall"].to_numpy(),
        "cliponaxis": False,
        "marker": {"symbol": "diamond", "size": 10, "color": "white", "line": {"width": 2}},
    }
    return style.figure(
        [bars | shared, overall | shared],
        height=100 + 21 * len(top),
        xaxis={"tickformat": ".0%", "rangemode": "tozero"},
        yaxis=style.name_axis(names, limit=18) | {"autorange": "reversed"},
    )


def agreement_figure(table: pd.DataFrame) -> go.Figure:
    """From ``agreement_table``."""
    y = np.arange(len(table))
    chance = table["chance"].to_numpy()
    found = {
        "type": "bar",
        "name": "found",
        "x": table["shared"].to_numpy(),
        "marker": {"color": style.BLUE},
    }
    dealt = {
        "type": "bar",
        "name": "by chance",
        "x": chance,
        "marker": {"color": style.GREY, "pattern": {"shape": "/"}},
        "error_x": {
            "color": style.VERMILION,
            "array": table["high"].to_numpy() - chance,
            "arrayminus": chance - table["low"].to_numpy(),
        },
    }
    names = [f"Same {grouping}, {part}" for grouping, part in table[["grouping", "part"]].values]
    shared = {"y": y, "orientation": "h", "hovertemplate": "%{x:.2f}"}
    return style.figure(
        [found | shared, dealt | shared],
        height=300,
        xaxis={"title": "Labels that two rows share"},
        yaxis=style.name_axis(names) | {"autorange": "reversed"},
    )


def leaf_label_shares(study: RowTree, n_labels: int = 20) -> pd.DataFrame:
    """Commonest labels x leaves: the share of the leaf's rows that have the label."""
    Y = study.data.Y
    commonest = np.argsort(-Y.sum(axis=0), kind="stable")[:n_labels]
    shares = pd.DataFrame(Y[:, commonest]).groupby(study.leaves + 1).mean().T
    shares.insert(0, "label", [study.data.label_names[label] for label in commonest])
    return shares


def leaf_label_heatmap(shares: pd.DataFrame) -> go.Figure:
    names, leaves = shares["label"].tolist(), [str(leaf) for leaf in shares.columns[1:]]
    cells = {
        "type": "heatmap",
        "z": shares.iloc[:, 1:].to_numpy(),
        "zmin": 0,
        "colorscale": style.SEQUENTIAL,
        "colorbar": {"tickformat": ".0%", "thickness": 12},
        "hovertext": [[f"{style.plain(name)} in leaf {n}" for n in leaves] for name in names],
        "hovertemplate": "%{hovertext}: %{z:.0%}<extra></extra>",
    }
    return style.figure(
        [cells],
        height=max(300, 70 + 20 * len(names)),
        margin={"l": 10, "r": 10, "t": 10, "b": 10},
        xaxis=style.name_axis(leaves, most=16) | {"title": "Leaf", "tickangle": 0},
        yaxis=style.name_axis(names, limit=20) | {"autorange": "reversed"},
    )
