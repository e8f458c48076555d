"""One boosted tree, root on the left. Each node has a line of its own, so long names fit."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from mlcore.plots import style


def tree_figure(nodes: pd.DataFrame, path: Sequence[int]) -> go.Figure:
    """From ``node_table``, with a heavy line along ``path``."""
    line_of = pd.Series(nodes.index, nodes["node"])
    children, leaves = nodes[nodes["parent"] >= 0], nodes[nodes["value"].notna()]
    questions = nodes.drop(leaves.index)

    def branches(name: str, ends: pd.DataFrame, **line: Any) -> dict[str, Any]:
        x, y, gap = ends["depth"], ends.index, np.full(len(ends), np.nan)
        return {
            "name": name,
            "mode": "lines",
            "x": np.column_stack([x - 1, x - 1, x, gap]).ravel(),
            "y": np.column_stack([line_of[ends["parent"]], y, y, gap]).ravel(),
            "line": line,
            "hoverinfo": "skip",
        }

    def marks(name: str, some: pd.DataFrame, texts: list[str], **marker: Any) -> dict[str, Any]:
        facts = zip(some["feature"], some["positives"], some["rows"], strict=True)
        on_path = some["node"].isin(path)
        return {
            "name": name,
            "mode": "markers+text",
            "x": some["depth"].to_numpy(),
            "y": some.index.to_numpy(),
            "text": [
                f" <b>{t}</b>" if on else f" {t}" for t, on in zip(texts, on_path, strict=True)
            ],
            "textposition": "middle right",
            "textfont": {"size": 14},
            "cliponaxis": False,
            "marker": {"opacity": 1, **marker},
            "hovertext": [
                f"{style.plain(feature) or 'Leaf'}<br>{n:,} training rows, {k:,} with the label"
                for feature, k, n in facts
            ],
            "hoverinfo": "text",
        }

    # The deeper a question, the less room is left of a narrow window.
    asked = [
        f"{style.plain(feature, max(10, 44 - 7 * depth - len(test)))} {style.plain(test)}?"
        for feature, test, depth in questions[["feature", "condition", "depth"]].to_numpy()
    ]
    found = [
        f"{value:+.3f}  ({k:,} of {n:,})"
        for value, k, n in zip(leaves["value"], leaves["positives"], leaves["rows"], strict=True)
    ]
    rises = leaves["value"] > 0
    return style.figure(
        [
            branches("branches", children, color=style.GREY, width=1.2),
            branches("path", children[children["node"].isin(path)], color=style.ORANGE, width=5),
            {
                "name": "answers",
                "mode": "text",
                "x": children["depth"].to_numpy() - 0.5,
                "y": children.index.to_numpy() + np.where(children["answer"] == "yes", -0.45, 0.45),
                "text": children["answer"].tolist(),
                "textfont": {"size": 13},
                "hoverinfo": "skip",
            },
            marks("questions", questions, asked, size=12, color=style.GREY),
            marks(
                "leaves",
                leaves,
                found,
                size=15,
                symbol=np.where(rises, "triangle-up", "triangle-down"),
                color=np.where(rises, style.BLUE, style.VERMILION),
            ),
        ],
        height=50 + 26 * max(len(nodes), 9),
        showlegend=False,
        hovermode="closest",
        # The texts need the same room however narrow the window is.
        margin={"l": 0, "r": 200, "t": 0, "b": 0},
        xaxis={"visible": False, "range": [-0.15, 3.15]},
        yaxis={"visible": False, "range": [max(len(nodes), 9), -1]},
    )
