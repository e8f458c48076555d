"""The linear SVM for many rows and few columns, solved in the primal.

It has libsvm's optimum. libsvm needs thousands of steps on LIFT's nearly collinear distances;
an interior-point method needs a dozen or two, each a small linear system.
"""

import numpy as np
from scipy.linalg.lapack import dgetrf, dgetrs

from mlcore.arrays import Floats, Labels
from mlcore.parallel import stop_if_cancelled

MAX_STEPS = 100
RELATIVE_GAP = 1e-4
# libsvm's own tolerance on a margin.
MARGIN_TOLERANCE = 1e-3


def solve_svm(X: Floats, y: Labels, cost: float, guess: Floats | None = None) -> Floats:
    """The weights, with the intercept last. ``guess`` holds rough margins, and only saves time.

    A rare label has few support vectors. So the rows that look hardest are solved first, and any
    other row that turns out to lie inside the margin joins them.
    """
    mean = X.mean(axis=0)
    centred = X - mean
    signs = 2.0 * y - 1
    if guess is None:
        guess = centred @ np.linalg.solve(centred.T @ centred + np.eye(len(mean)), signs @ centred)
    rare = signs == (1 if signs.sum() < 0 else -1)
    batch = 3 * rare.sum() + 100
    working = rare.copy()
    hardness = np.where(rare, -np.inf, -signs * guess)
    while True:
        working[np.argsort(-hardness, kind="stable")[:batch]] = True
        rows = np.column_stack([centred[working], np.ones(working.sum())]) * signs[working, None]
        weights = _mehrotra(np.ascontiguousarray(rows.T), cost)
        hardness = np.where(working, -np.inf, 1 - signs * (centred @ weights[:-1] + weights[-1]))
        if hardness.max() <= MARGIN_TOLERANCE:
            weights[-1] -= mean @ weights[:-1]
            return weights


def _mehrotra(signed: Floats, cost: float) -> Floats:
    """Predictor-corrector steps. ``signed`` has a column (x, 1) times ±1 for each row."""
    width, n_rows = signed.shape
    penalty = np.diag(np.append(np.ones(width - 1), 0.0))
    weights = np.zeros(width)
    # First the distance beyond the margin, then the hinge loss, each with its multiplier.
    slacks = np.full((2, n_rows), 2.0)
    duals = np.full((2, n_rows), cost / 2)
    opposite = np.array([[1.0], [-1.0]])
    for _ in range(MAX_STEPS):
        stop_if_cancelled()
        gap = np.vdot(slacks, duals)
        if gap <= RELATIVE_GAP * (weights[:-1] @ weights[:-1] / 2 + cost * slacks[1].sum()):
            break
        imbalance = signed @ duals[0] - penalty @ weights
        shortfall = 1 + slacks[0] - slacks[1] - weights @ signed
        ratios = slacks / duals
        row_weights = 1 / (ratios[0] + ratios[1])
        scaled = signed * np.sqrt(row_weights)
        factors, pivots, _ = dgetrf(scaled @ scaled.T + penalty)
        aim = -slacks
        for predicting in (True, False):
            pull = row_weights * (shortfall + aim[0] - aim[1])
            d_weights, _ = dgetrs(factors, pivots, imbalance + signed @ pull)
            d_duals = opposite * (pull - row_weights * (d_weights @ signed))
            d_slacks = aim - ratios * d_duals
            length = 1 / max(1.0, -(d_slacks / slacks).min(), -(d_duals / duals).min())
            if predicting:
                second_order = d_slacks * d_duals
                gap_share = 1 - length + length**2 * second_order.sum() / gap
                aim = (gap_share**3 * gap / (2 * n_rows) - second_order) / duals - slacks
        length *= 0.99
        weights += length * d_weights
        slacks += length * d_slacks
        duals += length * d_duals
    return weights
