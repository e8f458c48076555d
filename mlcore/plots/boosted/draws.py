"""Trees across and features down: what each tree drew, and what it used."""

import numpy as np
import plotly.graph_objects as go

from mlcore.plots import style
from mlcore.teaching.boosted.draws import Draws

MOST_FEATURES = 20


def draws_figure(draws: Draws) -> go.Figure:
    """The most used features. A mark's ``x`` is its tree's number."""
    names = draws.names[:MOST_FEATURES]
    drawn, used = draws.drawn[:, : len(names)], draws.used[:, : len(names)]
    shown = np.array([style.plain(name) for name in names])
    n_trees = len(drawn)

    def marks(name: str, verb: str, cells: np.ndarray, **marker: object) -> dict:
        trees, features = np.nonzero(cells)
        return {
            "name": name,
            "mode": "markers",
            "x": trees + 1,
            "y": features,
            "text": shown[features],
            "marker": marker,
            "hovertemplate": f"Tree %{{x}} {verb} %{{text}}<extra></extra>",
        }

    width = float(np.clip(360 / n_trees, 1.5, 10))
    bar = {"symbol": "line-ns", "size": 9, "line": {"color": style.BLUE, "width": width}}
    dot = {"size": float(np.clip(width, 3, 7)), "color": style.faint(style.GREY, 0.75)}
    rows = style.name_axis(names, 24) | {"range": [len(names) - 0.4, -0.6]}
    counts = [f"{u} of {d}" for u, d in zip(used.sum(axis=0), drawn.sum(axis=0), strict=True)]
    return style.figure(
        [
            marks("Drawn and used", "used", used, color=style.BLUE, **bar),
            marks("Drawn, not used", "drew but did not use", drawn & ~used, **dot),
            # An axis is drawn only if a trace is on it.
            {"y": [], "yaxis": "y2", "showlegend": False},
        ],
        height=100 + 19 * max(len(names), 5),
        hovermode="closest",
        xaxis={"title": "Tree", "range": [0, n_trees + 1], "showgrid": False, "zeroline": False},
        yaxis=rows | {"showgrid": True},
        yaxis2=rows | {"ticktext": counts, "overlaying": "y", "side": "right"},
    )
