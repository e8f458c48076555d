"""Which suggested tags can be promised to have a precision."""

import numpy as np
import pandas as pd
from scipy.stats import beta

from mlcore.arrays import Floats, Integers, Labels
from mlcore.models.folds import N_FOLDS

# The promise is made with 90% confidence, but tested at 95%. The other 5% is a margin: the tags
# of one row are not independent, and the same rows also chose the model.
_RISK = 0.05
LOWEST_PRECISION = 0.1


def trade(truth: Labels, held_out: Floats, suggested: Floats) -> pd.DataFrame:
    """What can be promised of the ``suggested`` probabilities, from the surest tags downwards.

    ``truth`` and ``held_out`` are a random sample's tags, and its probabilities from models that
    did not learn from the row. A tag that is not suggested has a probability of 0 in both.

    Each row of the result has a ``cutoff``, the number of suggested
    tags that reach it (``sure``), and the ``precision`` that those have at least.

    The cutoffs are tested in a fixed order, and a promise ends at the first that fails, as in
    Learn then Test (Angelopoulos et al., 2021). So many tests cost no more risk than one.
    """
    order = np.argsort(-held_out, axis=None, kind="stable")[: np.count_nonzero(held_out)]
    # Stratified folds keep a label's other rows apart from the scored one. Of a label with k rows,
    # the fit then sees about k / (k - 1) times its share, and at most 5 / 4. Such hits count less.
    worth = 1 - 1 / np.maximum(truth.sum(axis=0), N_FOLDS)
    scores, hits = held_out.ravel()[order], (truth * worth).ravel()[order].cumsum()
    # A cutoff cannot part equal scores.
    ends = np.flatnonzero(scores > np.append(scores[1:], -1.0))
    ranked = np.sort(suggested, axis=None)
    n_new = len(ranked) - np.searchsorted(ranked, scores[ends])
    ends, n_new = ends[n_new > 0], n_new[n_new > 0]
    if not len(ends):
        return pd.DataFrame({"precision": [], "sure": [], "cutoff": []})

    # The order starts where the probabilities expect the best promise. Any sooner, and the first
    # test would have too few tags to pass.
    expected = scores.cumsum()[ends]
    start = _least_precision(expected, ends + 1, n_new).argmax()
    ends, n_new = ends[start:], n_new[start:]
    misses = (truth.ravel()[order] == 0).cumsum()
    bounds = _least_precision(hits[ends], hits[ends] + misses[ends], n_new)
    table = pd.DataFrame(
        {"precision": np.minimum.accumulate(bounds), "sure": n_new, "cutoff": scores[ends]}
    )
    table = table[table["precision"] >= LOWEST_PRECISION]
    return table.drop_duplicates("precision", keep="last").reset_index(drop=True)


def cutoff_for(table: pd.DataFrame, precision: float) -> float:
    """The lowest cutoff of a ``trade`` that promises ``precision``; infinite if none does."""
    return min(table.loc[table["precision"] >= precision, "cutoff"], default=np.inf)


def _least_precision(hits: Floats, tried: Floats | Integers, n_new: Integers) -> Floats:
    """Clopper and Pearson's lower bound, widened because the new tags have their own luck."""
    size = 1 / (1 / tried + 1 / n_new)
    right = size * hits / tried
    return beta.ppf(_RISK, right + 1e-9, size - right + 1)
