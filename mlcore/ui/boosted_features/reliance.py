"""How much the final classifier leans on the original, cluster and new columns."""

from typing import Any

import numpy as np
import pandas as pd
import plotly.graph_objects as go
import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from mlcore.plots import style
from mlcore.ui.boosted_features.final_stage import (
    CLUSTER,
    KINDS,
    NEW,
    ORIGINAL,
    column_gains,
    kind_shares,
)
from mlcore.ui.boosted_features.study import LabelStudy
from mlcore.ui.shell import page
from mlcore.ui.shell.elements import chart

_MOST_COLUMNS = 12
_LOOKS = {ORIGINAL: (style.GREY, "/"), CLUSTER: (style.GREY, "x"), NEW: (style.BLUE, "")}


def kinds_figure(kinds: pd.DataFrame) -> go.Figure:
    """From ``kind_shares``: a bar for a kind's gain, and a diamond for its number of columns."""
    lines = np.arange(len(kinds))
    gain = _bars("Share of the gain", kinds["gain"], lines, kinds.index) | {"showlegend": False}
    fair = {
        "name": "Its share of the columns",
        "mode": "markers",
        "x": kinds["columns"].to_numpy(),
        "y": lines,
        "marker": {
            "symbol": "diamond",
            "size": 14,
            "color": "white",
            "line": {"color": "black", "width": 2},
        },
        "cliponaxis": False,
        "hovertemplate": "%{x:.0%} of the columns<extra></extra>",
    }
    ticks = [
        f"{kind.capitalize()} ({count:,})<br><b>{share:.1%}</b>"
        for kind, count, share in zip(kinds.index, kinds["count"], kinds["gain"], strict=True)
    ]
    return style.figure(
        [gain, fair],
        height=280,
        showlegend=True,
        bargap=0.45,
        xaxis={"title": "Share of the gain", "tickformat": ".0%", "range": [0, 1.02]},
        yaxis=style.name_axis(KINDS) | {"ticktext": ticks, "range": [len(kinds) - 0.5, -0.5]},
    )


def top_columns_figure(gains: pd.DataFrame) -> go.Figure:
    """From ``column_gains``."""
    top = gains.head(_MOST_COLUMNS).reset_index(drop=True)
    return style.figure(
        [
            _bars(kind.capitalize(), some["gain"], some.index.to_numpy(), some["kind"])
            for kind, some in top.groupby("kind")
        ],
        height=360,
        showlegend=True,
        barmode="overlay",
        xaxis={"title": "Share of the gain", "tickformat": ".0%", "nticks": 6},
        yaxis=style.name_axis(top["column"].tolist(), 24) | {"range": [len(top) - 0.5, -0.5]},
    )


def _bars(name: str, shares: pd.Series, lines: np.ndarray, kinds: Any) -> dict[str, Any]:
    colours, patterns = zip(*(_LOOKS[kind] for kind in kinds), strict=True)
    return {
        "type": "bar",
        "name": name,
        "orientation": "h",
        "x": shares.to_numpy(),
        "y": lines,
        "marker": {"color": colours, "pattern": {"shape": patterns, "fillmode": "overlay"}},
        "hovertemplate": "%{x:.1%} of the gain<extra></extra>",
    }


def reliance_view(study: LabelStudy, beside: DeltaGenerator) -> str:
    kinds = kind_shares(column_gains(study))
    page.answer(
        f"The new features bring {kinds.loc[NEW, 'gain']:.1%} of the final classifier's gain.",
        f"They are {kinds.loc[NEW, 'columns']:.0%} of the columns that it sees. Gain is the drop "
        "in its training loss.",
    )
    _show_reliance(study)
    return "Lower T, and see whether the old features come back into use."


def _show_reliance(study: LabelStudy) -> None:
    gains = column_gains(study)
    if not gains["gain"].any():
        st.info("The final classifier found no split for this label, so it leans on no column.")
        return
    kinds = kind_shares(gains)
    chart(
        kinds_figure(kinds),
        "A bar that passes its diamond is a kind of column that counts for more than its number, "
        "given in brackets.",
        key="reliance-by-kind",
        data=kinds.reset_index(),
    )
    chart(
        top_columns_figure(gains),
        "The single columns with most gain. Gain is measured on training rows, so it shows trust, "
        "whether or not that is deserved.",
        key="reliance-by-column",
        data=gains,
    )
