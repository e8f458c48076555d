"""One row's ballot: every vote on the left, the tally against the threshold on the right."""

from typing import Any

import numpy as np
import plotly.graph_objects as go

from mlcore.arrays import Integers
from mlcore.plots import style
from mlcore.plots.labelsets import cluster_bands
from mlcore.teaching.ballot import Ballot

# By what was predicted and what is true.
_VERDICTS = {
    (1, 1): "<b>yes</b> ✓",
    (1, 0): "<b>yes</b> ✗ not true",
    (0, 1): "no ✗ missed",
    (0, 0): "no ✓",
}


def ballot_chart(ballot: Ballot, labels: Integers, homes: Integers, threshold: float) -> go.Figure:
    """``homes`` is every label's cluster, or -1 throughout where there are no clusters."""
    labels = labels[np.argsort(homes[labels], kind="stable")]
    models, tally = ballot.models_holding(labels), ballot.tally.iloc[labels]
    votes = ballot.votes[np.ix_(labels, models)]
    names = np.array([style.plain(name) for name in tally["label"]])
    size = float(np.clip(380 / max(len(models), 1), 7, 14))
    traces: list[dict[str, Any]] = []
    for vote, word, marker in (
        (1, "yes", {"symbol": "circle", "color": style.POSITIVE}),
        (0, "no", {"symbol": "circle-open", "color": style.NEGATIVE}),
    ):
        rows, columns = np.nonzero(votes == vote)
        traces.append(
            {
                "mode": "markers",
                "name": f"Votes {word}",
                "x": columns,
                "y": rows,
                "text": names[rows],
                "customdata": models[columns] + 1,
                "marker": marker | {"size": size},
                "hovertemplate": f"Model %{{customdata}} says {word} to %{{text}}<extra></extra>",
            }
        )
    rows = np.arange(len(labels))
    traces.append(
        {
            "type": "bar",
            "name": "Share of yes",
            "orientation": "h",
            "xaxis": "x2",
            "x": tally["share"].to_numpy(),
            "y": rows,
            "marker": {"color": np.where(tally["predicted"], style.POSITIVE, style.NEGATIVE)},
            "hovertemplate": "%{x:.2f}<extra></extra>",
            "showlegend": False,
        }
    )
    verdicts = [f"{r.yes}/{r.votes} → {_VERDICTS[r.predicted, r.true]}" for r in tally.itertuples()]
    traces.append({"y": rows[:0], "yaxis": "y2", "xaxis": "x2", "showlegend": False})
    line = {"type": "line", "xref": "x2", "x0": threshold, "x1": threshold, "yref": "paper"}
    line |= {"y0": 0, "y1": 1, "line": {"color": style.VERMILION, "dash": "dash", "width": 2}}
    above = {"xref": "x2", "x": threshold, "yref": "paper", "y": 1, "yanchor": "bottom"}
    clustered = homes.max() >= 0
    left = style.name_axis(tally["label"].tolist(), 22) | {"range": [len(labels) - 0.5, -0.5]}
    if clustered:
        left["ticktext"] = [
            f"{n} · {c + 1}" for n, c in zip(left["ticktext"], homes[labels], strict=True)
        ]
        left["title"] = "Label · cluster"
    return style.figure(
        traces,
        height=130 + 23 * max(len(labels), 6),
        xaxis=style.name_axis((models + 1).tolist(), most=6)
        | {"domain": [0, 0.74], "title": "Model", "tickangle": 0},
        xaxis2={"domain": [0.78, 1], "range": [0, 1.02], "title": "Share of yes", "dtick": 0.5},
        yaxis=left,
        yaxis2=left
        | {"ticktext": verdicts, "title": None, "overlaying": "y", "side": "right", "anchor": "x2"},
        shapes=[line, *(cluster_bands(homes[labels]) if clustered else [])],
        annotations=[above | {"text": f"t = {threshold:g}", "showarrow": False}],
    )
