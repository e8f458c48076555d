"""Labels that are unknown, which are NaN in ``Y``. Unknown is never taken for no."""

from typing import Any

import numpy as np

from mlcore.arrays import Floats, Integers, Labels


def whole_if_known(Y: Any) -> Labels:
    """``Y`` as integers, unless it has unknown cells."""
    return Y if np.isnan(Y).any() else Y.astype(np.int64, copy=False)


def known_rows(Y: Labels) -> Integers:
    """The rows without an unknown cell, of one label's column or of a matrix of labels."""
    return np.flatnonzero(~np.isnan(Y).reshape(len(Y), -1).any(axis=1))


def complete_rows(Y: Labels) -> tuple[Integers, str]:
    """The rows for a method that needs all of a row's labels, and a sentence that says so."""
    rows = known_rows(Y)
    if not len(rows):
        raise ValueError(
            "This method learns only from rows whose labels are all known, and no training row is "
            "complete. Choose a method that uses every known label, such as BR or MLL-BCT."
        )
    return rows, (
        "This method learns only from rows whose labels are all known: "
        f"{len(rows):,} of the {len(Y):,} training rows. BR and MLL-BCT use every known label."
    )


def frequencies(Y: Labels, weights: Floats | None = None) -> Floats:
    """Each label's share of the rows in which it is known; 0 if it is known in none."""
    is_present, is_known = Y == 1, ~np.isnan(Y)
    if weights is None:
        present, known = is_present.sum(axis=0), is_known.sum(axis=0)
    else:
        present, known = (is_present.T * weights).sum(axis=-1), (is_known.T * weights).sum(axis=-1)
    return present / np.where(known > 0, known, 1)


def fewest_of_a_kind(Y: Labels) -> Any:
    """For each label, the rows known to have it or those known to lack it, whichever are fewer."""
    return np.minimum((Y == 1).sum(axis=0), (Y == 0).sum(axis=0))
