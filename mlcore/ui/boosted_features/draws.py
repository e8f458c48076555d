"""Which features each tree drew, and which it used."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
import plotly.graph_objects as go
from streamlit.delta_generator import DeltaGenerator

from mlcore.data.errors import counted
from mlcore.plots import style
from mlcore.ui.boosted_features.current import open_tree
from mlcore.ui.boosted_features.study import LabelStudy
from mlcore.ui.shell import page
from mlcore.ui.shell.elements import chart, notes


@dataclass(frozen=True, eq=False)
class Draws:
    """``drawn`` and ``used`` are trees x features; the features that most trees use come first."""

    names: list[str]
    drawn: np.ndarray
    used: np.ndarray

    @property
    def per_tree(self) -> int:
        return int(self.drawn[0].sum())

    def table(self) -> pd.DataFrame:
        """A row for each feature that a tree drew."""
        trees, features = np.nonzero(self.drawn)
        names = np.array(self.names, dtype=object)
        return pd.DataFrame(
            {"tree": trees + 1, "feature": names[features], "used": self.used[trees, features]}
        )


def feature_draws(study: LabelStudy) -> Draws:
    drawn = study.stages.trees.drawn()
    used = np.zeros_like(drawn)
    for asked, tree in zip(used, study.trees, strict=True):
        asked[np.array(tree["split_indices"])[np.array(tree["left_children"]) >= 0]] = True
    order = np.argsort(-used.sum(axis=0), kind="stable")
    return Draws([study.feature_names[f] for f in order], drawn[:, order], used[:, order])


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
        height=90 + 18 * max(len(names), 5),
        hovermode="closest",
        xaxis={"title": "Tree", "range": [0, n_trees + 1], "showgrid": False, "zeroline": False},
        yaxis=rows | {"showgrid": True},
        yaxis2=rows | {"ticktext": counts, "overlaying": "y", "side": "right"},
    )


def draws_view(study: LabelStudy, beside: DeltaGenerator) -> str:
    draws = feature_draws(study)
    page.answer(
        f"Each tree draws {draws.per_tree:,} of the {counted(len(draws.names), 'feature')} at "
        "random, so the trees differ.",
        f"It may ask only about those, and uses {draws.used.sum(axis=1).mean():.1f} on average.",
    )
    _show_draws(study, draws)
    return "Raise the ratio to 1. Every tree then leans on the same few features."


def _show_draws(study: LabelStudy, draws: Draws) -> None:
    width = len(draws.names)
    chart(
        draws_figure(draws),
        "Each column of marks is one tree; click it to open the tree. On the right: how many "
        "trees used the feature, of those that drew it.",
        key="feature-draws",
        data=draws.table,
        on_click=open_tree,
    )
    remarks = []
    if width > MOST_FEATURES:
        remarks.append(
            f"These are the {MOST_FEATURES} most used features; Export has all. "
            f"The trees use {draws.used.any(axis=0).sum():,} in all."
        )
    if dropped := study.data.n_features - width:
        remarks.append(
            f"Left out of every draw: {counted(dropped, 'feature')}, constant or nearly always 0 "
            "in the training rows."
        )
    notes(remarks)
