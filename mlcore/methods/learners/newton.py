"""Squared-hinge SVMs on many dense rows, by the finite Newton method (Keerthi and DeCoste, 2005).

It minimises what ``LinearSVC`` does, about ten times sooner on such data: all targets start from
one Hessian, which each step mends only for the rows that crossed the margin.
"""

import numpy as np

from mlcore.arrays import Floats, Integers

_MAX_STEPS = 100
_SHORTEST_STEP = 1e-8


class NewtonSolver:
    """Minimises |w|² / 2 + C Σ max(0, 1 - y w·x)², where x ends with a 1 for the intercept."""

    def __init__(self, X: Floats, cost: float = 1.0) -> None:
        self._cost = cost
        self._rows = np.column_stack([X, np.ones(len(X))])
        self._hessian = np.eye(self._rows.shape[1]) + 2 * cost * (self._rows.T @ self._rows)

    def fit(self, positive: Integers) -> tuple[Floats, float]:
        """Weights and intercept."""
        rows, signs, cost = self._rows, 2.0 * positive - 1, self._cost
        hessian, target = self._hessian.copy(), 2 * cost * (signs @ rows)
        weights, slack = np.zeros(rows.shape[1]), np.ones(len(rows))
        inside = np.ones(len(rows), dtype=bool)
        for _ in range(_MAX_STEPS):
            direction = np.linalg.solve(hessian, target) - weights
            gain = signs * (rows @ direction)
            step = _step_length(weights, direction, slack, gain, cost)
            weights += step * direction
            slack -= step * gain
            crossed = (slack > 0) != inside
            if step < _SHORTEST_STEP or (step == 1 and not crossed.any()):
                break
            for change, which in ((-2 * cost, crossed & inside), (2 * cost, crossed & ~inside)):
                moved = rows[which]
                hessian += change * (moved.T @ moved)
                target += change * (signs[which] @ moved)
            inside ^= crossed
        return weights[:-1], float(weights[-1])


def _step_length(
    weights: Floats, direction: Floats, slack: Floats, gain: Floats, cost: float
) -> float:
    """The whole Newton step, halved until the objective falls."""

    def objective(step: float) -> float:
        moved, loss = weights + step * direction, np.maximum(slack - step * gain, 0)
        return float(moved @ moved / 2 + cost * (loss @ loss))

    before, step = objective(0), 1.0
    while step >= _SHORTEST_STEP and objective(step) >= before:
        step /= 2
    return step
