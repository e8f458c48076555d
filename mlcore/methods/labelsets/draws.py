"""How RAkEL and LC-RAKEL draw their labelsets. It needs no learner, so a page can show it at once.

With the same seed, a larger number of models keeps the earlier labelsets.
"""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, replace
from math import comb, prod

import numpy as np
from numpy.random import RandomState

from mlcore.arrays import Floats, Integers, Labels
from mlcore.checks import check_choice, check_number
from mlcore.methods.labelsets.balanced_kmeans import (
    MAX_PASSES,
    Groups,
    Pass,
    balanced_kmeans,
    cluster_cap,
    co_occurrence,
)
from mlcore.methods.labelsets.frequency_control import frequency_matched
from mlcore.methods.unknown import known_rows
from mlcore.wording import counted

PAPER_LABELSET_SIZE = 3
CLUSTERINGS = ("k-means", "frequency-matched")
NO_COMPLETE_LABELSET = (
    "A labelset is learned from the rows in which all its labels are known, and there are none. "
    "Choose a smaller k, or a method that uses every known label, such as BR."
)


@dataclass(frozen=True)
class Draw:
    """All that is settled before any model is fitted.

    Attributes
    ----------
    votes : for each label, how many labelsets hold it.
    passes : the balanced k-means that made the label clusters; empty for RAkEL.
    clusters : those that the labelsets were drawn from: the last pass's, or their random control.
    """

    labelsets: Groups
    votes: Integers
    notes: list[str]
    passes: list[Pass] = field(default_factory=list)
    clusters: Groups = field(default_factory=list)


def draw_at_random(Y: Labels, size: int, n_models: int | None, random: RandomState) -> Draw:
    """RAkEL: any ``size`` labels."""
    n_labels = Y.shape[1]
    size, notes = _checked_size(size, n_labels)

    def draw_one() -> list[int]:
        return random.permutation(n_labels)[:size].tolist()

    return _distinct(draw_one, comb(n_labels, size), n_models, Y, notes)


def draw_from_clusters(
    Y: Labels,
    size: int,
    n_models: int | None,
    random: RandomState,
    weights: Floats | None = None,
    *,
    n_passes: int = MAX_PASSES,
    clustering: str = "k-means",
) -> Draw:
    """LC-RAKEL: one label from each of ``size`` balanced clusters."""
    check_number("n_passes", n_passes, 1, 10_000, whole=True)
    check_choice("clustering", clustering, CLUSTERINGS)
    n_labels = Y.shape[1]
    size, notes = _checked_size(size, n_labels)
    starts = random.permutation(n_labels)[:size].tolist()
    together = co_occurrence(Y, weights)
    passes = balanced_kmeans(together, starts, cluster_cap(n_labels, size), n_passes)
    clusters = passes[-1].clusters
    if clustering == "frequency-matched":
        clusters = frequency_matched(clusters, together.diagonal(), random)

    def draw_one() -> list[int]:
        return [cluster[random.randint(len(cluster))] for cluster in clusters]

    draw = _distinct(draw_one, prod(map(len, clusters)), n_models, Y, notes)
    return replace(draw, passes=passes, clusters=clusters)


def _checked_size(size: int, n_labels: int) -> tuple[int, list[str]]:
    # The default must work on any data; any other impossible size is a mistake.
    if size == PAPER_LABELSET_SIZE and n_labels < size:
        return n_labels, [f"k was cut from {size} to {n_labels}, the number of labels."]
    has = f"this data set has {counted(n_labels, 'label')}"
    check_number("labelset_size", size, 1, n_labels, whole=True, reason=has)
    return size, []


def _distinct(
    draw_one: Callable[[], Iterable[int]],
    n_possible: int,
    n_models: int | None,
    Y: Labels,
    notes: list[str],
) -> Draw:
    n_labels = Y.shape[1]
    wanted = 2 * n_labels if n_models is None else n_models
    check_number("n_models", wanted, 1, whole=True)
    if n_possible < wanted:
        notes.append(f"m was cut from {wanted} to {n_possible}: no more labelsets exist.")
    drawn: dict[tuple[int, ...], None] = {}
    # Redrawing repeats takes about m log m draws even when every labelset is wanted.
    while len(drawn) < min(wanted, n_possible):
        drawn[tuple(sorted(draw_one()))] = None
    labelsets = [list(labelset) for labelset in drawn if len(known_rows(Y[:, labelset]))]
    if not labelsets:
        raise ValueError(NO_COMPLETE_LABELSET)
    if len(labelsets) < len(drawn):
        notes.append(
            f"m was cut from {len(drawn)} to {len(labelsets)}: the other labelsets have no "
            "training row in which all their labels are known."
        )
    votes = np.bincount(np.ravel(labelsets), minlength=n_labels)
    n_unheard = int((votes == 0).sum())
    if n_unheard == 1:
        notes.append("1 label is in no labelset, so it scores 0. Raise m or k.")
    elif n_unheard:
        notes.append(f"{n_unheard} labels are in no labelset, so they score 0. Raise m or k.")
    return Draw(labelsets, votes, notes)
