"""Balanced k-means, move by move."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

import streamlit as st

from mlcore.data.errors import counted
from mlcore.methods.labelsets.balanced_kmeans import Groups, Pass, Step
from mlcore.plots.labelset_tables import cluster_table
from mlcore.plots.shelves import shelves_picture
from mlcore.ui.label_clusters.current import Drawn, current_draws, show_settings, size_control
from mlcore.ui.shell import address, elements, page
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

    def tell(self, moment: Moment, names: Sequence[str]) -> tuple[str, str]:
        """What just happened, and why."""
        one, n_passes = self.passes[moment.round], len(self.passes)
        if moment.finished and one.clusters == one.centres:
            return "Done.", f"Pass {n_passes} changed nothing, so these shelves are final."
        if moment.finished:
            return "Stopped.", f"The limit is {counted(n_passes, 'pass', 'passes')}."
        if moment.step:
            what, why = self._tell_step(moment, moment.step, names)
            return f"Pass {moment.round + 1}: {what}", why
        if moment.round == 0:
            starts = ", ".join(names[label] for [label] in one.centres)
            return (
                f"Start. Every label waits, and each shelf has {counted(self.cap, 'seat')}.",
                f"A shelf's centre begins at a label picked at random: {starts}.",
            )
        return (
            f"Pass {moment.round + 1}: the centres move.",
            "Each goes to the mean of its shelf's labels. Then every label is placed again.",
        )

    def _tell_step(self, moment: Moment, step: Step, names: Sequence[str]) -> tuple[str, str]:
        name, distances = names[step.label], self.passes[moment.round].distances[step.label]
        shelf, distance = f"shelf {step.cluster + 1}", f"distance {distances[step.cluster]:.2f}"
        if step.kind == "evict":
            return (
                f"{name} is evicted from {shelf}.",
                f"It is the farthest from the centre ({distance}), and cannot return in this pass.",
            )
        if step.kind == "refill":
            return (
                f"{shelf} is empty, so it takes {name}.",
                "That label is the farthest from its centre, on the shelves that can spare one.",
            )
        choice = "nearest" if step.cluster == distances.argmin() else "nearest open"
        size = len(moment.clusters[step.cluster])
        room = "one over the cap" if size > self.cap else f"of at most {self.cap}"
        return (
            f"{name} goes to {shelf}.",
            f"That has the {choice} centre ({distance}), and now holds {size}, {room}.",
        )


def steps_view() -> None:
    figure, controls = page.figure_and_controls()
    with figure:
        drawn = current_draws()
        replay, move = _moves(drawn)
        page.answer(*replay.tell(replay.at(move), drawn.facts.names))
        _show_moment(drawn, replay.at(move))
        if drawn.is_control:
            elements.notes(["After the last move, the control swaps labels of like frequency."])
    with controls:
        size_control()
        _jumps(replay, move)
        show_settings()
        page.try_this("Go to the next eviction, then one move back: a shelf has one too many.")


def show_steps() -> None:
    """The same within a lesson, with its words above the picture."""
    drawn = current_draws()
    replay, move = _moves(drawn)
    what, why = map(elements.literal, replay.tell(replay.at(move), drawn.facts.names))
    with st.container(key="narration"):
        st.markdown(f"**{what}** {why}")
    _show_moment(drawn, replay.at(move))
    _jumps(replay, move)


def _moves(drawn: Drawn) -> tuple[Replay, int]:
    replay = Replay(drawn.clustered.passes, drawn.cap)
    return replay, stepper("Move", "move", 0, replay.last, 0, explain("K-means move"))


def _show_moment(drawn: Drawn, moment: Moment) -> None:
    step = moment.step
    marked = {step.label: "evicted"} if step and step.kind == "evict" else {}
    chosen = [step.label] if step and not marked else []
    elements.drawing(
        partial(
            shelves_picture, drawn.facts, moment.clusters, marked=marked, chosen=chosen, arcs=False
        ),
        "Labels wait below the shelves. Two labels are near if they differ on few rows.",
        key="balanced-kmeans",
        alt="The shelves after this move",
        data=partial(cluster_table, moment.clusters, drawn.facts.names),
        title="Shelves",
    )


def _jumps(replay: Replay, move: int) -> None:
    with st.container(horizontal=True, gap="xsmall"):
        _jump("Next eviction", replay.next_eviction(move), explain("Eviction"))
        _jump("Next pass", replay.next_pass(move), explain("K-means pass"))


def _jump(label: str, move: int | None, help: str) -> None:
    st.button(
        label, on_click=address.write, args=({"move": move},), disabled=move is None, help=help
    )
