"""The first rows of a data set as a grid of the labels that they have."""

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from mlcore.data.dataset import Dataset
from mlcore.plots import style


def label_marks(data: Dataset, n_rows: int = 40, n_labels: int = 12) -> pd.DataFrame:
    """``row``, ``label`` and its ``index``, for each of the commonest labels that a row has."""
    commonest = np.sort(np.argsort(-data.Y.sum(axis=0), kind="stable")[:n_labels])
    rows, positions = np.nonzero(data.Y[:n_rows, commonest])
    indices = commonest[positions]
    names = [data.label_names[index] for index in indices]
    return pd.DataFrame({"row": rows, "label": names, "index": indices})


def label_matrix(marks: pd.DataFrame) -> go.Figure:
    indices, first, positions = np.unique(marks["index"], return_index=True, return_inverse=True)
    dots = {
        "type": "scatter",
        "mode": "markers",
        "x": marks["row"].to_numpy(),
        "y": positions,
        "text": [style.plain(name) for name in marks["label"]],
        "marker": {
            "color": [style.colour(j) for j in marks["index"]],
            "size": 13,
            "symbol": "square",
        },
        "hovertemplate": "Row %{x} has %{text}<extra></extra>",
    }
    names = style.name_axis(marks["label"].iloc[first].tolist())
    return style.figure(
        [dots],
        height=90 + 19 * len(indices),
        xaxis={"title": "Row", "zeroline": False, "showgrid": False},
        yaxis=names | {"autorange": "reversed", "showgrid": True},
        margin={"l": 10, "r": 10, "t": 10, "b": 10},
    )
