"""The label clusters as shelves: when they are finished, and move by move."""

from functools import partial
from typing import Any

import streamlit as st

from mlcore.methods.labelsets.balanced_kmeans import Groups
from mlcore.methods.registry import METHODS
from mlcore.plots.kmeans_replay import Replay
from mlcore.plots.label_draws import Drawn, cluster_of_label, draw_labelsets
from mlcore.plots.shelves import MOST_NAMED, shelves_picture
from mlcore.ui.shell import address, controls, elements, page, state, widgets
from mlcore.ui.shell.glossary import explain
from mlcore.ui.shell.stepper import stepper
from mlcore.wording import counted

LC_RAKEL = METHODS["lc-rakel"]


def current_draws() -> Drawn:
    data, setting = state.current_data(), state.current_setting(LC_RAKEL)
    with st.spinner("Clustering the labels…"):
        return draw_labelsets(data, state.current_protocol(), state.current_seed(), setting)


def shelves_control() -> None:
    words = "The number of label clusters. It is also the number of labels that each model learns."
    controls.parameter_control(LC_RAKEL, "labelset_size", title="Number of shelves", help=words)


def clusters_view() -> None:
    drawn = current_draws()
    with page.beside():
        shelves_control()
        balanced = drawn.is_control or widgets.toggle(
            "Balance", "balance", True, help=explain("Cluster cap")
        )
        page.try_this("Raise k to add a shelf. See which labels stay together.")
    reading = (
        "A line joins two labels that often occur together. It is dashed if they are on different "
        "shelves. The bar under a name shows how common the label is."
    )
    clusters, marked = drawn.clusters, {}
    if not balanced:
        clusters = drawn.plain_clusters
        marked = {label: f"to {after + 1}" for label, (_, after) in drawn.displaced.items()}
        reading += " Balance moves the orange labels to another shelf."
    _show_shelves(drawn, clusters, reading, "shelves", marked=marked)
    page.answer(*_answer(drawn, balanced))
    if fold := page.details():
        fold.caption(f"This uses the {len(drawn.Y):,} training rows. {drawn.answer[1]}")


def _answer(drawn: Drawn, balanced: bool) -> tuple[str, str]:
    if not balanced:
        largest, labels = max(map(len, drawn.plain_clusters)), len(drawn.facts.names)
        return (
            f"Without Balance, the fullest shelf holds {largest} of the {labels} labels.",
            f"With Balance, a shelf holds at most {drawn.cap}.",
        )
    detail = (
        f"k is the number of shelves. LC-RAKEL sorts {counted(len(drawn.facts.names), 'label')} "
        f"onto {counted(len(drawn.clusters), 'shelf', 'shelves')}, and each shelf is one cluster."
    )
    if drawn.is_control:
        return "These shelves are random: equally common labels have swapped places.", detail
    return drawn.answer[0], detail


def steps_view() -> None:
    drawn = current_draws()
    replay = Replay(drawn.clustered.passes, drawn.cap)
    move = stepper("Move", "move", 0, replay.last, 0, explain("K-means move"))
    moment = replay.at(move)
    marks: dict[str, Any] = {}
    if moment.step and moment.step.kind == "evict":
        marks = {"marked": {moment.step.label: "evicted"}}
    elif moment.step:
        marks = {"chosen": [moment.step.label]}
    reading = (
        "Two labels are alike if nearly the same rows have them. The bar under a name shows "
        "how common the label is."
    )
    if drawn.is_control:
        reading += " After the last move, equally common labels swap places at random."
    _show_shelves(drawn, moment.clusters, reading, "balanced-kmeans", arcs=False, **marks)
    page.answer(*replay.tell(moment, drawn.facts.names))
    with page.beside():
        shelves_control()
        eviction = replay.next_eviction(move)
        jump = partial(address.write, {"move": eviction})
        st.button("Next eviction", on_click=jump, disabled=not eviction, help=explain("Eviction"))
        page.try_this("Press Play. When a shelf gets too full, one label must leave it.")


def _show_shelves(drawn: Drawn, clusters: Groups, reading: str, key: str, **marks: Any) -> None:
    names = drawn.facts.names
    if len(names) > MOST_NAMED:
        reading += " Only the most common labels are named. Export lists all."
    elements.drawing(
        partial(shelves_picture, drawn.facts, clusters, **marks),
        reading,
        key=key,
        alt=f"The labels on {counted(len(clusters), 'shelf', 'shelves')}",
        data=lambda: {"label": names, "shelf": cluster_of_label(clusters, len(names)) + 1},
        title="Shelves",
    )
