"""How many rows have each label, from the model's probabilities and its errors on a sample.

This is prediction-powered inference with a tuned weight (Angelopoulos, Duchi and Zrnic, 2023).
Its normal interval is too short for rare labels, so the interval here is Jeffreys', for the larger
sample that would be as exact without the model.
"""

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.stats import beta

from mlcore.arrays import Floats, Integers
from mlcore.data.columns.cells import cell_texts
from mlcore.tagging.sheet import Sheet
from mlcore.wording import listing, quoted

# Errors added to each label's own, so that a few lucky hits do not pass for a perfect model.
_DOUBTED_ERRORS = 2.0


def count_table(
    sheet: Sheet, hand: Floats, scores: Floats, sample: Integers, by: str | None = None
) -> pd.DataFrame:
    """``label``, ``count``, ``low`` and ``high``, for each value of the column ``by`` if given.

    ``hand`` has the known tags, and ``scores`` a model's probabilities, which the random ``sample``
    judges. If every tag is known, the counts are exact and the sample may be empty.
    """

    def counted(is_counted: NDArray[np.bool_]) -> pd.DataFrame:
        # Rows picked by doubt are estimated with the untagged ones, as if they had no tags.
        is_estimated = is_counted & sheet.is_open
        is_estimated[sample] = False
        own = sample[is_counted[sample]]
        found = hand[is_counted & ~is_estimated].sum(axis=0) + np.zeros((3, 1))
        if is_estimated.any():
            worth = model_worth(hand[sample], scores[sample])
            found += estimate(hand[own], scores[own], scores[is_estimated], worth)
        fewest = np.nansum(hand[is_counted], axis=0)
        count, low, high = found.clip(fewest, fewest + np.isnan(hand[is_counted]).sum(axis=0))
        table = pd.DataFrame({"count": count.round(), "low": np.floor(low), "high": high.round()})
        return table.astype(int).set_axis(sheet.label_names).reset_index(names="label")

    if by is None:
        return counted(sheet.is_row)
    table = sheet.data.table
    if by not in table:
        raise ValueError(f"There is no column {quoted(by)}; choose from {listing(table)}.")
    values = cell_texts(table[by])
    parts = {
        value: counted(sheet.is_row & (values == value))
        for value in sorted(set(values[sheet.is_row]))
    }
    name = f"{by} (input)" if by in ("label", "count", "low", "high") else by
    return pd.concat(parts, names=[name]).reset_index(0).reset_index(drop=True)


def model_worth(truth: Floats, held_out: Floats) -> tuple[Floats, Floats]:
    """For each label: the weight of its probabilities, and the share of variance left over."""
    truth, held_out = truth - truth.mean(axis=0), held_out - held_out.mean(axis=0)
    # Drawn towards 1, which is right for calibrated probabilities.
    weight = ((truth * held_out).sum(axis=0) + 1) / ((held_out**2).sum(axis=0) + 1)
    weight = weight.clip(0, 1)
    left = ((truth - weight * held_out) ** 2).sum(axis=0) + _DOUBTED_ERRORS
    return weight, left / ((truth**2).sum(axis=0) + _DOUBTED_ERRORS)


def estimate(
    truth: Floats, held_out: Floats, others: Floats, worth: tuple[Floats, Floats]
) -> Floats:
    """Rows of count, low and high, with a column for each label, among the rows of ``others``.

    ``truth`` and ``held_out`` are of a random sample from the same rows, which is not counted.
    """
    n_sample, n_others = len(truth), len(others)
    if not n_sample:
        return np.array([others.sum(axis=0), *np.outer([0, n_others], np.ones(others.shape[1]))])
    weight, variance_left = worth
    shift = weight * (others.mean(axis=0) - held_out.mean(axis=0))
    share = (truth.mean(axis=0) + shift).clip(0, 1)
    # The other rows' own tags vary too.
    size = 1 / (1 / n_sample + 1 / n_others) / variance_left
    yes, no = share * size + 0.5, (1 - share) * size + 0.5
    low = np.where(share > 0, beta.ppf(0.025, yes, no), 0)
    high = np.where(share < 1, beta.ppf(0.975, yes, no), 1)
    return n_others * np.array([share, low, high])
