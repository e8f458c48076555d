"""The finished clusters: as shelves, and as a table of distances."""

from functools import partial
from typing import Any

import numpy as np
import pandas as pd
import streamlit as st

from mlcore.data.errors import counted
from mlcore.plots import style
from mlcore.plots.labelset_tables import cluster_of_label, cluster_table, listed
from mlcore.plots.shelves import MOST_NAMED, shelves_picture
from mlcore.ui.label_clusters.current import Drawn, current_draws, show_settings, size_control
from mlcore.ui.shell import address, elements, page, widgets
from mlcore.ui.shell.glossary import explain

_MOST_COMPARED = 200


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
        if marked:
            reading += " Orange labels change shelf because of the cap."
        if len(drawn.facts.names) > MOST_NAMED:
            reading += " Each shelf names its commonest labels, and counts the rest."
    elements.drawing(
        partial(shelves_picture, drawn.facts, clusters, marked=marked, chosen=chosen),
        reading,
        key=key,
        alt=f"The labels on {counted(len(clusters), 'shelf', 'shelves')}",
        data=partial(cluster_table, clusters, drawn.facts.names),
    )


def clusters_view() -> None:
    drawn = current_draws()
    names, labelsets = drawn.facts.names, drawn.clustered.labelsets
    figure, controls = page.figure_and_controls()
    with controls:
        size_control()
        balanced = drawn.is_control or widgets.toggle(
            "Balance", "balance", True, help=explain("Cluster cap")
        )
        number = widgets.read_number("model", 0, 1, len(labelsets)) if balanced else 0
        following = {"model": (number + 1) % (len(labelsets) + 1) or None, "balance": None}
        st.button("Draw a model", on_click=address.write, args=(following,), width="stretch")
        show_settings()
        page.try_this(
            "Go back to k-means, and compare the solid arcs."
            if drawn.is_control
            else "Switch Balance off and on, and watch who has to move."
        )
    # Who moved means something only to one who has seen plain k-means.
    seen = st.session_state["_seen-plain"] = st.session_state.get("_seen-plain") or not balanced
    with figure:
        model, marks = number - 1 if number else None, seen and not (number or drawn.is_control)
        show_shelves(drawn, balanced=balanced, mark_displaced=marks, model=model)
    if number:
        page.answer(
            f"Model {number} of {len(labelsets)} learns {_briefly(labelsets[number - 1], drawn)}.",
            "It takes one label from each shelf at random, and learns them as one: its labelset.",
        )
    elif drawn.is_control:
        page.answer(
            "The control: labels of like frequency swapped shelves at random.", drawn.answer[1]
        )
    else:
        page.answer(*(drawn.answer if balanced else plain_answer(drawn)))
    if fold := page.details():
        with fold:
            clusters = drawn.clusters if balanced else drawn.plain_clusters
            show_labels(cluster_table(clusters, names), "clusters", "The labels of each cluster")
            st.caption(f"From the {len(drawn.Y):,} training rows of the first split.")


def plain_answer(drawn: Drawn) -> tuple[str, str]:
    largest, moved = max(map(len, drawn.plain_clusters)), len(drawn.displaced)
    seats = f"Balancing gives a shelf {counted(drawn.cap, 'seat')}"
    if largest <= drawn.cap:
        headline = "Here plain k-means already fits the shelves."
    else:
        headline = (
            f"Plain k-means piles {largest} of the {len(drawn.facts.names)} labels on one shelf."
        )
    return headline, f"{seats}, and moves {counted(moved, 'label') if moved else 'no label'}."


def _briefly(labels: list[int], drawn: Drawn) -> str:
    text = listed(labels, drawn.facts.names)
    return text if len(text) <= 66 else f"the {counted(len(labels), 'label')} on the thread"


def distances_view() -> None:
    drawn = current_draws()
    facts = drawn.facts
    homes = cluster_of_label(drawn.clusters, len(facts.names))
    commonest = np.argsort(-facts.rows, kind="stable")[:_MOST_COMPARED]
    order = commonest[np.argsort(homes[commonest], kind="stable")]
    rows, names = facts.rows[order], [facts.names[label] for label in order]
    distances = np.sqrt(rows[:, None] + rows - 2 * facts.together[np.ix_(order, order)])
    np.fill_diagonal(distances, np.nan)

    def pairs() -> pd.DataFrame:
        index = pd.MultiIndex.from_product([names, names], names=["label", "other label"])
        return pd.DataFrame({"distance": distances.ravel()}, index).dropna().reset_index()

    figure, controls = page.figure_and_controls()
    with controls:
        size_control()
        page.try_this("Find two rare labels. They are close, though they may share no row.")
    reading = "The stronger the blue, the closer the two labels. Each frame is a cluster."
    if len(order) < len(homes):
        reading += f" These are the {len(order)} commonest labels."
    with figure:
        heatmap = _heatmap(distances, names, homes[order])
        elements.chart(heatmap, reading, key="label-distances", data=pairs)
    if len(order) == 1:
        page.answer("A single label has no distances.")
        return
    a, b = divmod(int(np.nanargmin(distances)), len(order))
    page.answer(
        f"The closest labels are {names[a]} and {names[b]}.",
        f"They differ on {counted(round(distances[a, b] ** 2), 'training row')}. The distance that "
        "k-means uses is the square root of that number.",
    )


def _heatmap(distances: Any, names: list[str], homes: Any) -> style.Sketch:
    # Categories give every cell its two names on hover; the number keeps equal names apart.
    cells = [f"{style.plain(name)} ({place + 1})" for place, name in enumerate(names)]
    heat = {
        "type": "heatmap",
        "z": distances.astype(np.float32),
        "x": cells,
        "y": cells,
        "colorscale": style.SHADES,
        "reversescale": True,
        "colorbar": {"thickness": 12},
        "hoverongaps": False,
        "hovertemplate": "%{y}<br>%{x}<br>distance %{z:.2f}<extra></extra>",
    }
    _, starts, sizes = np.unique(homes, return_index=True, return_counts=True)
    frames = [
        {"type": "rect", "x0": a, "x1": b, "y0": a, "y1": b, "line": {"color": style.GREY}}
        for a, b in zip(starts - 0.5, starts + sizes - 0.5, strict=True)
    ]
    axis = style.name_axis(names, 22, most=20) | {"type": "category"}
    return style.sketch(
        [heat],
        height=400 if len(names) <= 12 else 560,
        margin={"l": 10, "r": 10, "t": 10, "b": 10},
        xaxis=axis | {"tickangle": -90},
        yaxis=axis | {"autorange": "reversed"},
        shapes=frames,
    )


def show_labels(table: pd.DataFrame, key: str, alt: str, **more: Any) -> None:
    """A table of numbers and lists of labels, with all spare width going to the lists."""
    numbers = [name for name, dtype in table.dtypes.items() if dtype.kind in "iuf"]
    narrow = {name: st.column_config.Column(pinned=True) for name in numbers}
    elements.table(table, key=key, alt=alt, column_config=narrow, **more)
