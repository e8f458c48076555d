"""Balanced k-means move by move, with each move in words."""

from collections.abc import Sequence
from dataclasses import dataclass

from mlcore.methods.labelsets.balanced_kmeans import Groups, Pass, Step
from mlcore.wording import counted, listing, quoted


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

    def tell(self, moment: Moment, names: Sequence[str]) -> tuple[str, str]:
        """What just happened, and why."""
        one, n_passes = self.passes[moment.round], len(self.passes)
        if moment.finished and one.clusters == one.centres:
            return "Done.", f"Pass {n_passes} changed nothing, so these shelves are final."
        if moment.finished:
            return "Stopped.", f"The limit is {counted(n_passes, 'pass', 'passes')}."
        if moment.step:
            return self._tell_step(moment, moment.step, quoted(names[moment.step.label]))
        if moment.round == 0:
            starts = listing((names[label] for [label] in one.centres), 3)
            return (
                f"At the start, each shelf has {counted(self.cap, 'empty seat')}.",
                f"Each shelf gets a random label as its centre: {starts}.",
            )
        return (
            f"Pass {moment.round + 1} begins, with new centres.",
            "A shelf's new centre is the average of its labels. Now every label is placed again.",
        )

    def _tell_step(self, moment: Moment, step: Step, name: str) -> tuple[str, str]:
        shelf = f"shelf {step.cluster + 1}"
        if step.kind == "evict":
            return (
                f"{name} is evicted from {shelf}.",
                "The shelf is too full, and this label is the least like its centre.",
            )
        if step.kind == "refill":
            return (
                f"{name} moves to {shelf}, which was empty.",
                "It was the label that fitted its own shelf worst.",
            )
        why = "That shelf's centre is the most like it."
        if step.cluster != self.passes[moment.round].distances[step.label].argmin():
            why = "Of the shelves that have not evicted it, this one is the most like it."
        if len(moment.clusters[step.cluster]) > self.cap:
            why += " Now the shelf has one label too many."
        return f"{name} goes to {shelf}.", why
