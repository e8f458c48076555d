"""How much the new columns repeat each other, and what keeping fewer does."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
import plotly.graph_objects as go
import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from mlcore.arrays import Floats, Integers
from mlcore.data.errors import counted
from mlcore.parallel import one_blas_thread
from mlcore.plots import style
from mlcore.ui.boosted_features.study import LabelStudy
from mlcore.ui.cf_tree.current import MLL_BCT
from mlcore.ui.shell import controls, page
from mlcore.ui.shell.elements import chart, notes

ENOUGH = 0.9


@dataclass(frozen=True, eq=False)
class Redundancy:
    """Of the ``trees`` whose columns vary.

    Attributes
    ----------
    held : the share of the standardised columns' variance in their first 1, 2... main directions.
    """

    trees: Integers
    correlations: Floats
    held: Floats

    @property
    def n_needed(self) -> int:
        """The fewest directions that hold ``ENOUGH`` of the variance."""
        return int(np.searchsorted(self.held, ENOUGH - 1e-9)) + 1

    def closest_pair(self) -> tuple[int, int, float]:
        """The two trees whose columns are most alike, and their correlation."""
        firsts, seconds = np.triu_indices(len(self.trees), 1)
        best = np.abs(self.correlations[firsts, seconds]).argmax()
        a, b = firsts[best], seconds[best]
        return int(self.trees[a]), int(self.trees[b]), float(self.correlations[a, b])

    def correlation_table(self) -> pd.DataFrame:
        names = pd.Index([f"tree {tree + 1}" for tree in self.trees], name="column")
        return pd.DataFrame(self.correlations, names, names).reset_index()

    def held_table(self) -> pd.DataFrame:
        return pd.DataFrame({"directions": np.arange(len(self.held)) + 1, "variance": self.held})


def redundancy(study: LabelStudy) -> Redundancy | None:
    """None unless two columns vary."""
    columns = study.columns[study.split.train]
    trees = np.flatnonzero(np.ptp(columns, axis=0))
    if len(trees) < 2:
        return None
    with one_blas_thread:
        correlations = np.asarray(np.corrcoef(columns[:, trees].T))
        spreads = np.linalg.eigvalsh(correlations)[::-1].clip(0)
    return Redundancy(trees, correlations, spreads.cumsum() / spreads.sum())


def correlation_figure(found: Redundancy, kept: Integers) -> go.Figure:
    """If stage 3 sees only some of the columns, marks along the top point to the ``kept``."""
    size = found.trees.max() + 1
    grid = np.full((size, size), np.nan, dtype=np.float32)
    grid[np.ix_(found.trees, found.trees)] = found.correlations
    numbers = np.arange(size) + 1
    cells = {
        "type": "heatmap",
        "x": numbers,
        "y": numbers,
        "z": grid,
        "zmin": -1,
        "zmax": 1,
        "colorscale": style.DIVERGING,
        "colorbar": {"thickness": 12, "tickvals": [-1, 0, 1]},
        "hoverongaps": False,
        "hovertemplate": "Trees %{x} and %{y}: %{z:.2f}<extra></extra>",
    }
    marks = {
        "name": "Kept for stage 3",
        "mode": "markers",
        "x": kept + 1,
        "y": np.full(len(kept), 0.5 - 0.025 * size),
        "marker": {"symbol": "triangle-down", "size": 9, "color": style.BLUE},
        "cliponaxis": False,
        "showlegend": True,
        "hovertemplate": "Tree %{x} is kept<extra></extra>",
    }
    bare = {"title": "Tree", "showgrid": False, "zeroline": False}
    reduced = len(kept) < len(found.trees)
    return style.figure(
        [cells, marks] if reduced else [cells],
        height=360,
        xaxis=bare | {"range": [0.5, size + 0.5]},
        yaxis=bare | {"range": [size + 0.5, 0.5 - 0.05 * size * reduced]},
    )


def variance_figure(found: Redundancy) -> go.Figure:
    count, needed = len(found.held), found.n_needed
    return style.figure(
        [
            {
                "name": "These columns",
                "mode": "lines",
                "x": np.arange(count + 1),
                "y": np.r_[0, found.held],
                "line": {"color": style.BLUE, "width": 3},
                "hovertemplate": "%{x} directions hold %{y:.0%}<extra></extra>",
            },
            {
                "name": "Unrelated columns",
                "mode": "lines",
                "x": [0, count],
                "y": [0, 1],
                "line": {"color": style.GREY, "dash": "dash"},
                "hoverinfo": "skip",
            },
            {
                "name": "Enough",
                "mode": "markers+text",
                "x": [needed],
                "y": [found.held[needed - 1]],
                "text": [f" {needed} reach {ENOUGH:.0%}"],
                "textposition": "bottom right" if needed < 0.7 * count else "top left",
                "marker": {"size": 12, "color": style.BLUE},
                "showlegend": False,
                "hoverinfo": "skip",
            },
        ],
        height=360,
        xaxis={"title": "Main directions (PCA)", "range": [0, count]},
        yaxis={"title": "Variance held", "tickformat": ".0%", "range": [0, 1.03]},
    )


def redundancy_view(study: LabelStudy, beside: DeltaGenerator) -> str:
    found = redundancy(study)
    if found is None:
        page.answer("Fewer than two trees found a split, so no new feature repeats another.")
        return "Choose another label."
    first, second, correlation = found.closest_pair()
    page.answer(
        f"{counted(found.n_needed, 'direction')} can hold {ENOUGH:.0%} of the variance of these "
        f"{len(found.trees)} new features.",
        f"The most alike are those of trees {first + 1} and {second + 1}, with a correlation of "
        f"{correlation:.2f}. The final classifier is given {len(study.stages.kept)} of them.",
    )
    with beside:
        controls.parameter_control(MLL_BCT, "kept_share")
    left, right = st.columns(2, gap="medium")
    with left:
        chart(
            correlation_figure(found, study.stages.kept),
            "Each cell is the correlation of two new columns on the training rows. A strong "
            "colour off the diagonal is a pair that says the same.",
            key="column-correlations",
            data=found.correlation_table,
        )
    with right:
        chart(
            variance_figure(found),
            "The farther the curve bends above the dashed line, the more the columns repeat each "
            "other. Each is scaled to the same spread first.",
            key="column-variance",
            data=found.held_table,
        )
    if constant := study.n_trees - len(found.trees):
        notes([f"Left out: {counted(constant, 'tree')} with no split, and so a constant column."])
    return "Keep fewer columns, and see which ones stay."
