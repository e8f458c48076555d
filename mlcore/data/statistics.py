"""What a data set's labels are like. The imbalance measures follow Charte et al. (2015, 2019)."""

from dataclasses import dataclass
from typing import Protocol

import numpy as np

from mlcore.arrays import Floats, Integers, Labels


class Labelled(Protocol):
    """What the summary needs of a data set."""

    @property
    def Y(self) -> Labels: ...

    @property
    def n_features(self) -> int: ...


@dataclass(frozen=True)
class Summary:
    """
    Attributes
    ----------
    cardinality : mean number of labels in a row.
    density : cardinality over the number of labels.
    labelsets : how many distinct combinations of labels there are; the empty one counts.
    single_labelsets : how many of them only one row has.
    mean_ir, max_ir : mean and largest IRLbl, over the labels that some row has.
    scumble : from 0 to 1, how much rare labels come in the same rows as common ones.
    """

    rows: int
    features: int
    labels: int
    cardinality: float
    density: float
    labelsets: int
    single_labelsets: int
    rows_without_label: int
    mean_ir: float
    max_ir: float
    scumble: float


def summarise(data: Labelled) -> Summary:
    per_row = data.Y.sum(axis=1)
    _, counts = labelset_counts(data.Y)
    ratios = imbalance_ratios(data.Y)
    ratios = ratios[~np.isnan(ratios)]
    return Summary(
        rows=len(per_row),
        features=data.n_features,
        labels=data.Y.shape[1],
        cardinality=float(per_row.mean()),
        density=float(per_row.mean() / data.Y.shape[1]),
        labelsets=len(counts),
        single_labelsets=int((counts == 1).sum()),
        rows_without_label=int((per_row == 0).sum()),
        mean_ir=float(ratios.mean()) if len(ratios) else np.nan,
        max_ir=float(ratios.max()) if len(ratios) else np.nan,
        scumble=scumble(data.Y),
    )


def imbalance_ratios(Y: Labels) -> Floats:
    """IRLbl: the commonest label's count over each label's. NaN for a label that no row has."""
    counts = Y.sum(axis=0)
    return np.divide(counts.max(), counts, out=np.full(len(counts), np.nan), where=counts > 0)


def scumble(Y: Labels) -> float:
    """The mean over rows of 1 - geometric / arithmetic mean of their labels' IRLbl."""
    ratios = np.nan_to_num(imbalance_ratios(Y), nan=1.0)
    several = Y[Y.sum(axis=1) > 1]
    sizes = several.sum(axis=1)
    geometric = np.exp(several @ np.log(ratios) / sizes)
    return float(np.maximum(1 - geometric / (several @ ratios / sizes), 0).sum() / len(Y))


def labelset_counts(Y: Labels) -> tuple[Labels, Integers]:
    """The distinct rows of ``Y``, commonest first, and how often each occurs."""
    packed = np.ascontiguousarray(np.packbits(Y.astype(bool), axis=1))
    keys = packed.view(f"V{packed.shape[1]}").ravel()
    _, first, counts = np.unique(keys, return_index=True, return_counts=True)
    order = np.lexsort((first, -counts))
    return Y[first[order]], counts[order]


def cooccurrence(Y: Labels) -> Integers:
    """Labels x labels: how many rows have both. The diagonal has each label's own count."""
    marks = Y.astype(np.float32)
    return (marks.T @ marks).astype(np.int64)
