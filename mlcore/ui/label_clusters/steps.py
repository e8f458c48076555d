"""Balanced k-means, move by move, beside plain k-means."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import streamlit as st

from mlcore.methods.labelsets.balanced_kmeans import Groups, Pass, Step
from mlcore.plots.label_clusters import cluster_map
from mlcore.plots.labelset_tables import cluster_table
from mlcore.ui.label_clusters.clusters import show_labels
from mlcore.ui.label_clusters.current import current_draws
from mlcore.ui.shell import address, elements, state
from mlcore.ui.shell.glossary import explain
from mlcore.ui.shell.stepper import stepper


@dataclass(frozen=True)
class Moment:
    """The state after a move.

    Attributes
    ----------
    round : the pass, counted from 0.
    clusters : the labels that each cluster holds just now.
    step : what happened, or None where the centres were just set or the run is over.
    """

    round: int
    clusters: Groups
    step: Step | None = None
    finished: bool = False


class Replay:
    """Each pass is one move that sets the centres, then its steps. A last move ends the run."""

    def __init__(self, passes: list[Pass], cap: int) -> None:
        self.passes, self.cap = passes, cap
        self.starts = [0]
        for one in passes:
            self.starts.append(self.starts[-1] + 1 + len(one.steps))
        self.last = self.starts[-1]

    def at(self, move: int) -> Moment:
        if move == self.last:
            return Moment(len(self.passes) - 1, self.passes[-1].clusters, finished=True)
        number = sum(start <= move for start in self.starts) - 1
        steps = self.passes[number].steps[: move - self.starts[number]]
        homes = {step.label: None if step.kind == "evict" else step.cluster for step in steps}
        clusters: Groups = [[] for _ in self.passes[number].centres]
        for label, home in sorted(homes.items()):
            if home is not None:
                clusters[home].append(label)
        return Moment(number, clusters, steps[-1] if steps else None)

    def next_eviction(self, move: int) -> int | None:
        evictions = (
            start + offset
            for start, one in zip(self.starts, self.passes, strict=False)
            for offset, step in enumerate(one.steps, 1)
            if step.kind == "evict"
        )
        return next((eviction for eviction in evictions if eviction > move), None)

    def next_pass(self, move: int) -> int | None:
        return next((start for start in self.starts if start > move), None)

    def narrate(self, moment: Moment, names: Sequence[str]) -> str:
        """What just happened, in Markdown. ``names`` must be Markdown already."""
        one, n_passes = self.passes[moment.round], len(self.passes)
        if moment.finished and one.clusters == one.centres:
            return f"**Done.** Pass {n_passes} changed nothing, so these clusters are final."
        if moment.finished:
            return f"**Stopped.** Labels still swap places after {n_passes} passes, the limit."
        if moment.step:
            return f"**Pass {moment.round + 1}: " + self._narrate_step(moment, moment.step, names)
        if moment.round == 0:
            starts = ", ".join(names[label] for [label] in one.centres)
            return (
                f"**Start.** The centres begin at labels picked at random: {starts}. "
                f"No cluster may hold more than {self.cap}."
            )
        return (
            f"**Pass {moment.round + 1}: the centres move.** Each goes to the mean of the labels "
            "that it held. Then the clusters are emptied, and every label is placed again."
        )

    def _narrate_step(self, moment: Moment, step: Step, names: Sequence[str]) -> str:
        name, distances = names[step.label], self.passes[moment.round].distances[step.label]
        number = step.cluster + 1
        distance = f"distance {distances[step.cluster]:.2f}"
        if step.kind == "evict":
            return (
                f"eviction.** Cluster {number} is over the cap of {self.cap}, so its "
                f"farthest member, {name} ({distance}), must leave. It cannot return this pass."
            )
        if step.kind == "refill":
            return (
                f"refill.** Cluster {number} is empty, so it takes {name}, the label "
                "farthest from its centre among the clusters that can spare one."
            )
        choice = "nearest" if step.cluster == distances.argmin() else "nearest open"
        size = len(moment.clusters[step.cluster])
        room = "one over the cap" if size > self.cap else f"of at most {self.cap}"
        return (
            f"placement.** {name} goes to its {choice} centre, that of cluster {number} "
            f"({distance}), which now holds {size}, {room}."
        )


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
