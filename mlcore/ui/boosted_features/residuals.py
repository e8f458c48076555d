"""The residuals and the loss shrinking as trees are added."""

import numpy as np
import pandas as pd
import plotly.graph_objects as go
import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from mlcore.data.errors import counted
from mlcore.plots import style
from mlcore.ui.boosted_features.part_figures import residual_figure
from mlcore.ui.boosted_features.study import HELD_OUT, TRAINING, LabelStudy
from mlcore.ui.shell import page
from mlcore.ui.shell.elements import chart, notes
from mlcore.ui.shell.glossary import explain
from mlcore.ui.shell.stepper import stepper


def residuals_view(study: LabelStudy, beside: DeltaGenerator) -> str:
    _show_residuals(study)
    losses = study.losses[HELD_OUT]
    page.answer(
        f"On held-out rows the loss is lowest after {losses.idxmin()} of {study.n_trees} trees.",
        f"It goes from {losses.iloc[0]:.3f} with no tree to {losses.min():.3f} there, and is "
        f"{losses.iloc[-1]:.3f} with all. Each tree is fitted to what the earlier ones left.",
    )
    return "Press Play, and watch the training rows' marks close in on 0."


def _show_residuals(study: LabelStudy) -> None:
    last = study.n_trees
    added = stepper("Trees added", "added", 0, last, min(5, last), explain("Trees added"))
    residuals, rows = study.residuals(added), study.drawn_rows
    rows = rows.assign(residual=residuals[rows["row"].to_numpy()])
    sizes = {part: float(np.abs(residuals[some]).mean()) for part, some in study.parts.items()}
    left, right = st.columns(2, gap="medium")
    with left:
        chart(
            residual_figure(rows, sizes),
            f"Each mark is a row's truth minus its probability after {counted(added, 'tree')}. "
            "The next tree is fitted to the training rows' marks, and pulls them towards 0.",
            key="residuals",
            data=rows,
        )
    with right:
        chart(
            loss_figure(study.losses, added),
            "Each tree helps the training rows. Once the dashed line stops falling, more trees "
            "only learn those rows by heart.",
            key="losses",
            data=study.losses.reset_index(),
        )
    note_thinning(study)


def note_thinning(study: LabelStudy) -> None:
    if len(study.drawn_rows) < study.data.n_rows:
        notes(
            [
                f"{len(study.drawn_rows):,} of {study.data.n_rows:,} rows are drawn, so that the "
                "rarer class stays in view. The figures count all rows."
            ]
        )


def loss_figure(losses: pd.DataFrame, added: int) -> go.Figure:
    """From ``LabelStudy.losses``, with a line at ``added`` trees."""
    looks = {TRAINING: {"color": style.GREY}, HELD_OUT: {"color": style.BLUE, "dash": "dash"}}
    curves = [
        {
            "name": part.capitalize(),
            "mode": "lines",
            "x": losses.index.to_numpy(),
            "y": losses[part].to_numpy(),
            "line": line | {"width": 3},
            "hovertemplate": "%{y:.3f}",
        }
        for part, line in looks.items()
    ]
    lowest = {
        "name": "Lowest held-out",
        "mode": "markers",
        "x": [losses[HELD_OUT].idxmin()],
        "y": [losses[HELD_OUT].min()],
        "marker": {"symbol": "star", "size": 15, "color": style.BLUE},
        "cliponaxis": False,
        "showlegend": False,
        "hoverinfo": "skip",
    }
    now = {"type": "line", "x0": added, "x1": added, "yref": "paper", "y0": 0, "y1": 1}
    last = losses.index[-1]
    return style.figure(
        [*curves, lowest],
        height=340,
        hovermode="x",
        xaxis={"title": "Trees added", "range": [-0.02 * last, 1.02 * last], "zeroline": False},
        yaxis={"title": "Log loss ↓", "rangemode": "tozero"},
        shapes=[now | {"line": {"color": style.GREY, "width": 2, "dash": "dot"}}],
    )
