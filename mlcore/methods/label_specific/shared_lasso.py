"""Many lasso problems on one Gram matrix, solved together by ADMM."""

import numpy as np
from scipy import linalg

from mlcore.arrays import Floats
from mlcore.parallel import stop_if_cancelled

MAX_PASSES = 300
TOLERANCE = 2e-3
RELAXATION = 1.8


def solve_lassos(gram: Floats, moments: Floats, allowed: np.ndarray, penalty: float) -> Floats:
    """Columns x targets: each minimises ||y - Z b||² + penalty · |b|₁ over its allowed columns.

    ``gram`` is ZᵀZ, and is overwritten; ``moments`` is ZᵀY. Coordinate descent crawls on columns
    as collinear as LIFT's. Here one inverse undoes that for all targets, and a pass is a single
    matrix product, for which float32 is enough.
    """
    stiffness = 2 * penalty
    gram[np.diag_indices_from(gram)] += stiffness
    inverse = linalg.inv(gram.T, overwrite_a=True, check_finite=False)
    ridge = (inverse @ moments).astype(np.float32)
    pull = np.multiply(inverse, stiffness, dtype=np.float32)
    limit = penalty / 2 / stiffness
    weights, duals = np.zeros_like(ridge), np.zeros_like(ridge)
    moving = np.arange(moments.shape[1])
    for _ in range(MAX_PASSES):
        stop_if_cancelled()
        old, dual = weights[:, moving], duals[:, moving]
        smooth = ridge[:, moving] + pull @ (old - dual)
        mixed = RELAXATION * smooth + (1 - RELAXATION) * old + dual
        new = (mixed - mixed.clip(-limit, limit)) * allowed[:, moving]
        weights[:, moving], duals[:, moving] = new, mixed - new
        moving = moving[np.maximum(abs(new - old), abs(new - smooth)).max(axis=0) > TOLERANCE]
        if not len(moving):
            break
    return weights
