"""The labelsets of LC-RAKEL beside RAkEL's, and the votes that each label gets."""

import pandas as pd
import streamlit as st

from mlcore.methods.labelsets.balanced_kmeans import Groups
from mlcore.methods.labelsets.draws import Draw
from mlcore.plots.labelset_tables import labelset_table, rows_in_common
from mlcore.ui.label_clusters.clusters import show_labels
from mlcore.ui.label_clusters.current import current_draws
from mlcore.ui.label_clusters.labelset_figures import (
    MOST_MODELS,
    MOST_NAMED_LABELS,
    labelset_columns,
    vote_bars,
)
from mlcore.ui.shell import elements, state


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
