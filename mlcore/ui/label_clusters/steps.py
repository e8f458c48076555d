"""Balanced k-means, move by move, beside plain k-means."""

from typing import Any

import streamlit as st

from mlcore.plots.label_clusters import cluster_map
from mlcore.teaching.glossary import explain
from mlcore.teaching.kmeans_replay import Replay
from mlcore.teaching.labelset_tables import cluster_table
from mlcore.ui import address, elements, state
from mlcore.ui.label_clusters.clusters import show_labels
from mlcore.ui.label_clusters.current import current_draws
from mlcore.ui.stepper import stepper


def show_steps() -> None:
    drawn, names = current_draws(), state.current_data().label_names
    replay = Replay(drawn.clustered.passes, drawn.cap)
    move = stepper("Move", "move", 0, replay.last, 0, explain("K-means move"))
    moment = replay.at(move)
    words, jumps = st.columns([5, 2], vertical_alignment="center")
    with words.container(key="narration"):
        st.markdown(replay.narrate(moment, [f"*{elements.literal(n.strip())}*" for n in names]))
    with jumps.container(horizontal=True, horizontal_alignment="right"):
        _jump("Next eviction", replay.next_eviction(move), explain("Eviction"))
        _jump("Next pass", replay.next_pass(move), explain("K-means pass"))

    centres, plain = replay.passes[moment.round].centres, drawn.plain_clusters
    sides: tuple[Any, ...] = (
        (
            "balanced",
            f"Balanced, cap {drawn.cap}",
            moment.clusters,
            {"centres": centres, "step": moment.step},
            "Numbered outlines are centres, and small rings are labels yet to be placed; "
            "true distances decide, which a flat map only suggests.",
        ),
        (
            "plain",
            "Plain k-means, at its end",
            plain,
            {"centres": plain},
            "Where k-means ends from the same start with no cap, so that a cluster may grow to "
            "any size.",
        ),
    )
    for column, (key, title, clusters, marks, reading) in zip(st.columns(2), sides, strict=True):
        members = cluster_table(clusters, names)
        title += ": sizes " + " + ".join(map(str, members["Size"]))
        with column:
            figure = cluster_map(drawn.layout, names, clusters, height=340, title=title, **marks)
            elements.chart(figure, reading, key=f"{key}-kmeans", data=members)
            show_labels(members, f"{key}-kmeans", f"The labels of each cluster. {title}")


def _jump(label: str, move: int | None, help: str) -> None:
    st.button(
        label, on_click=address.write, args=({"move": move},), disabled=move is None, help=help
    )
