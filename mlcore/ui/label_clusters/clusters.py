"""The finished clusters: on a map, against the cap, and as a table of distances."""

from functools import partial
from typing import Any

import pandas as pd
import streamlit as st

from mlcore.data.errors import counted
from mlcore.plots.label_clusters import cluster_map, cluster_sizes, distance_heatmap
from mlcore.plots.label_map import MAX_MAPPED_LABELS
from mlcore.plots.labelset_tables import cluster_of_label, cluster_table
from mlcore.plots.shelves import shelves_picture
from mlcore.ui.label_clusters.current import Drawn, current_draws
from mlcore.ui.shell import elements, state


def show_shelves(
    drawn: Drawn,
    *,
    key: str = "shelves",
    balanced: bool = True,
    mark_displaced: bool = False,
    model: int | None = None,
    reading: str | None = None,
) -> None:
    """The clusters, or plain k-means' if not ``balanced``. ``model``, from 0, gets a thread."""
    clusters = drawn.clusters if balanced else drawn.plain_clusters
    moves = drawn.displaced if mark_displaced else {}
    marked = {j: f"from {a + 1}" if balanced else f"to {b + 1}" for j, (a, b) in moves.items()}
    chosen = [] if model is None else drawn.clustered.labelsets[model]
    if reading is None:
        reading = (
            "A shelf is a cluster. Arcs join labels that occur together: solid on one shelf, "
            "dashed across two. A label's bar is how common it is."
        )
    elements.drawing(
        partial(shelves_picture, drawn.facts, clusters, marked=marked, chosen=chosen),
        reading,
        key=key,
        alt=f"The labels on {counted(len(clusters), 'shelf', 'shelves')}",
        data=partial(cluster_table, clusters, drawn.facts.names),
    )


def show_clusters() -> None:
    drawn, names = current_draws(), state.current_data().label_names
    clusters, layout = drawn.clusters, drawn.layout
    members = cluster_table(clusters, names)

    def places() -> pd.DataFrame:
        homes, (x, y) = cluster_of_label(clusters, len(names)) + 1, layout.positions.T
        rows = drawn.Y.sum(axis=0)
        return pd.DataFrame({"label": names, "cluster": homes, "rows": rows, "x": x, "y": y})

    height = 380 if len(names) <= 15 else 480
    wide, narrow = st.columns([5, 2], gap="medium")
    with wide:
        elements.chart(
            cluster_map(layout, names, clusters, height=height),
            "Labels that are on in the same rows lie close together, as far as a flat map allows; "
            "rare labels crowd in the middle, being all mostly off. Drag to zoom in.",
            key="label-map",
            data=places,
        )
    with narrow:
        elements.chart(
            cluster_sizes(clusters, drawn.cap, height=height),
            f"No bar may pass the cap: {len(names)} labels over k = {len(clusters)}, rounded up.",
            key="cluster-sizes",
            data=members,
        )
    show_labels(members, "clusters", "The labels of each cluster")
    _say_what_is_drawn(len(drawn.Y), len(names))


def show_distances() -> None:
    drawn, names = current_draws(), state.current_data().label_names
    layout = drawn.layout

    def pairs() -> pd.DataFrame:
        mapped = [names[label] for label in layout.labels]
        index = pd.MultiIndex.from_product([mapped, mapped], names=["label", "other label"])
        return pd.DataFrame({"distance": layout.distances.ravel()}, index).reset_index()

    elements.chart(
        distance_heatmap(layout, names, drawn.clusters),
        "A dark cell is two labels that differ on few rows, so a tight cluster is a dark block; "
        "the distance is the square root of the number of those rows.",
        key="label-distances",
        data=pairs,
    )
    _say_what_is_drawn(len(drawn.Y), len(names))


def show_labels(table: pd.DataFrame, key: str, alt: str, **more: Any) -> None:
    """A table of numbers and lists of labels, with all spare width going to the lists."""
    numbers = [name for name, dtype in table.dtypes.items() if dtype.kind in "iuf"]
    narrow = {name: st.column_config.Column(pinned=True) for name in numbers}
    elements.table(table, key=key, alt=alt, column_config=narrow, **more)


def _say_what_is_drawn(n_rows: int, n_labels: int) -> None:
    note = f"The clusters come from the {n_rows:,} training rows of the first split."
    if n_labels > MAX_MAPPED_LABELS:
        note += f" Only the {MAX_MAPPED_LABELS} commonest labels are drawn."
    elements.notes([note])
