"""The clustering feature (CF) of a group of rows: its count N, linear sum LS and square sum SS.

A CF is the vector ``[N, SS, *LS]``, so the CF of two groups together is the sum of their vectors.
The formulas take one CF, or a matrix with a CF in each row.
"""

import math

import numpy as np

from mlcore.arrays import Floats

# SS / N and |LS / N|² cancel for identical rows. What is left, relative to them, is rounding.
_ROUNDING = 1e-11


def of_rows(points: Floats) -> Floats:
    """Each row as a group of one."""
    return np.column_stack([np.ones(len(points)), squared_length(points), points])


def count(cf: Floats) -> Floats:
    return cf[..., 0]


def square_sum(cf: Floats) -> Floats:
    return cf[..., 1]


def linear_sum(cf: Floats) -> Floats:
    return cf[..., 2:]


def centroid(cf: Floats) -> Floats:
    """LS / N."""
    return cf[..., 2:] / cf[..., :1]


def radius(cf: Floats) -> Floats:
    """sqrt(SS / N - |LS / N|²): the root mean square distance of the rows from their centroid."""
    mean_square = square_sum(cf) / count(cf)
    spread = mean_square - squared_length(centroid(cf))
    return np.sqrt(abs(spread) * (spread > _ROUNDING * mean_square))


def is_within(cf: Floats, threshold: float) -> bool:
    """``radius(cf) <= threshold`` for one CF, in Python's floats, which are quicker one by one."""
    n, squares = cf[:2].tolist()
    spread = squares / n - float(squared_length(cf[2:] / n))
    return spread <= _ROUNDING * (squares / n) or math.sqrt(spread) <= threshold


def squared_length(vectors: Floats) -> Floats:
    # einsum never calls BLAS, so the result does not depend on the number of threads.
    return np.einsum("...i,...i->...", vectors, vectors)
