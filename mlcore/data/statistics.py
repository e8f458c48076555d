"""What a data set's labels are like. The imbalance measures follow Charte et al. (2015, 2019)."""

import numpy as np

from mlcore.arrays import Floats, Integers, Labels


def summarise(Y: Labels, n_features: int) -> dict[str, float]:
    """The figures that ``Dataset.describe`` explains.

    An unknown label counts as neither yes nor no: a label's share is among its known cells.
    """
    weights = len(Y) / np.maximum((Y >= 0).sum(axis=0), 1)
    cardinality = float((Y == 1).sum(axis=0) @ weights / len(Y))
    _, counts = labelset_counts(Y)
    ratios = imbalance_ratios(Y)[(Y == 1).any(axis=0)]
    return {
        "rows": len(Y),
        "features": n_features,
        "labels": Y.shape[1],
        "cardinality": cardinality,
        "density": cardinality / Y.shape[1],
        "labelsets": len(counts),
        "single_labelsets": int((counts == 1).sum()),
        "rows_without_label": int((Y == 0).all(axis=1).sum()),
        "mean_ir": float(ratios.mean()) if len(ratios) else np.nan,
        "max_ir": float(ratios.max()) if len(ratios) else np.nan,
        "scumble": scumble(Y),
    }


def imbalance_ratios(Y: Labels) -> Floats:
    """IRLbl: the commonest label's count over each label's. NaN for a label that no row has."""
    counts = (Y == 1).sum(axis=0)
    return np.divide(counts.max(), counts, out=np.full(len(counts), np.nan), where=counts > 0)


def scumble(Y: Labels) -> float:
    """The mean over rows of 1 - geometric / arithmetic mean of their labels' IRLbl."""
    ratios = np.nan_to_num(imbalance_ratios(Y), nan=1.0)
    several = Y[(Y == 1).sum(axis=1) > 1] == 1
    sizes = several.sum(axis=1)
    geometric = np.exp(several @ np.log(ratios) / sizes)
    return float(np.maximum(1 - geometric / (several @ ratios / sizes), 0).sum() / len(Y))


def labelset_counts(Y: Labels) -> tuple[Labels, Integers]:
    """The distinct rows of ``Y``, commonest first, and how often each occurs.

    A row with an unknown label is left out, as nobody knows its labelset.
    """
    Y = Y[(Y >= 0).all(axis=1)]
    packed = np.ascontiguousarray(np.packbits(Y.astype(bool), axis=1))
    keys = packed.view(f"V{packed.shape[1]}").ravel()
    _, first, counts = np.unique(keys, return_index=True, return_counts=True)
    order = np.lexsort((first, -counts))
    return Y[first[order]], counts[order]
