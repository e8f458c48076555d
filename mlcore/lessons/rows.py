"""Which rows of a data set serve as examples."""

from dataclasses import replace

import numpy as np

from mlcore.arrays import Labels
from mlcore.data.caching import per_dataset
from mlcore.data.dataset import Dataset

N_EXAMPLES = 6
# A row with many more labels than this would leave a picture no room for a false alarm.
_BEST_SIZE = 6


def varied_rows(truth: Labels) -> list[int]:
    """Rows with many labels, and unlike each other. The model has no say in the choice."""
    has = truth == 1
    sizes = has.sum(axis=1)
    richness = np.minimum(sizes, 2 * _BEST_SIZE - sizes).clip(0) + np.where(sizes > 0, 0.5, 0)
    unlikeness = np.ones(len(has))
    chosen: list[int] = []
    for _ in range(min(N_EXAMPLES, len(has))):
        worth = richness * unlikeness**2
        worth[chosen] = -1
        chosen.append(int(worth.argmax()))
        either = (has | has[chosen[-1]]).sum(axis=1)
        differing = (has != has[chosen[-1]]).sum(axis=1)
        unlikeness = np.minimum(unlikeness, differing / np.maximum(either, 1))
    return chosen


def names_of(data: Dataset, row: int) -> list[str]:
    return [data.label_names[label] for label in np.flatnonzero(data.Y[row] == 1)]


@per_dataset
def fully_known(data: Dataset) -> Dataset:
    """A large block of rows and labels with no unknown cell, since a lesson counts every cell.

    Labels are given up, the least known first, for as long as that gains more cells than it loses.
    """
    known = ~np.isnan(data.Y)
    if known.all():
        return data
    order = np.argsort(-known.sum(axis=0), kind="stable")
    complete = np.logical_and.accumulate(known[:, order], axis=1)
    n_cells = complete.sum(axis=0) * np.arange(1, data.n_labels + 1)
    last = int(n_cells[1:].argmax()) + 1 if data.n_labels > 1 else 0
    if complete[:, last].sum() < 2:
        raise ValueError(
            f"The lessons need rows in which two labels are both known, and {data.name} has too "
            "few. Tag more rows, or choose another data set."
        )
    labels = np.sort(order[: last + 1])
    part = data.take(complete[:, last], f"{data.name} (the part with no unknown label)")
    names = [data.label_names[label] for label in labels]
    return replace(part, Y=part.Y[:, labels].astype(np.int64), label_names=names)
