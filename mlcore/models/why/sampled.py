"""Contributions for any model, as Shapley values estimated from random orders.

A made-up ordinary row becomes the real one piece by piece, and each piece is credited with the
step that the score then takes. A few rounds find the pieces that matter, and many measure those.
"""

from collections.abc import Callable, Iterator

import numpy as np
from scipy import sparse
from sklearn.utils import gen_batches

from mlcore.arrays import Floats, Integers, Matrix
from mlcore.models.why.exact import Pushes
from mlcore.models.why.pieces import Pieces
from mlcore.parallel import stop_if_cancelled

_ORDINARY_ROWS = 24
_LEADERS = 16
_CELLS_AT_ONCE = 4_000_000


def sampled_pushes(
    score: Callable[[Matrix], Floats], row: Pieces, means: Floats, made_up: Floats, budget: int
) -> Pushes:
    """``score`` gets about ``budget`` rows. The same arguments give the same answer."""
    random = np.random.RandomState(0)
    game = _Game(score, row, _ordinary_rows(row, means, made_up, random))
    differing = np.flatnonzero(game.differs.any(axis=0))
    steps = 1 + game.differs.sum(axis=1).mean()
    n_rounds = int(np.clip(budget / 4 / steps, 1, 2 * _ORDINARY_ROWS)) * 2
    first = game.credits(differing, n_rounds, random)
    leaders = np.argsort(-np.abs(first).sum(axis=0), kind="stable")[:_LEADERS]
    pushes = first.mean(axis=0)
    if len(differing) > _LEADERS:
        # Measured afresh, as the first rounds flatter those that they chose.
        n_rounds = 2 * max(budget // (8 * _LEADERS), 1)
        pushes[leaders] = game.credits(leaders, n_rounds, random).mean(axis=0)[leaders]
    return Pushes(game.base(), pushes)


class _Game:
    """Scores of rows that take some pieces from the real row, and the rest from an ordinary one."""

    def __init__(self, score: Callable[[Matrix], Floats], row: Pieces, ordinary: Floats) -> None:
        self.score, self.row, self.ordinary, self.values = score, row, ordinary, row.values
        columns = [row.by_feature(own != self.values) > 0 for own in ordinary]
        self.differs = np.hstack([columns, np.ones((len(ordinary), len(row.words)), bool)])

    def base(self) -> float:
        nothing = np.zeros_like(self.differs)
        return float(self.score(self._rows(nothing, np.arange(len(nothing)))).mean())

    def credits(self, pieces: Integers, n_rounds: int, random: np.random.RandomState) -> Floats:
        """Rounds x all pieces: the step that each of ``pieces`` made."""
        orders = np.array(list(self._orders(n_rounds, random)))
        starts = np.arange(n_rounds) // 2 % len(self.ordinary)
        rounds, at = self.differs[starts][:, pieces].nonzero()
        places = orders[rounds, pieces[at]]
        # One piece's row after its step is often the next one's before, and is scored once.
        wanted = np.c_[np.tile(rounds, 2), np.r_[places, places + 1]]
        states, inverse = np.unique(wanted, axis=0, return_inverse=True)
        credits, scores = np.zeros(orders.shape), np.zeros(len(states))
        width = orders.shape[1] + len(self.values) + self.row.text.nnz
        for batch in gen_batches(len(states), 1 + _CELLS_AT_ONCE // width) if len(at) else ():
            stop_if_cancelled()
            own, n_taken = states[batch].T
            scores[batch] = self.score(self._rows(orders[own] < n_taken[:, None], starts[own]))
        before, after = scores[inverse.ravel()].reshape(2, -1)
        credits[rounds, pieces[at]] = after - before
        return credits

    def _orders(self, n_rounds: int, random: np.random.RandomState) -> Iterator[Integers]:
        """Each piece's place among those that differ. An order's reverse cancels much noise."""
        for pair in range(n_rounds // 2):
            differs = self.differs[pair % len(self.ordinary)]
            places = np.zeros(len(differs), dtype=np.int32)
            places[differs] = random.permutation(differs.sum())
            yield from (places, differs.sum() - 1 - places)

    def _rows(self, taken: np.ndarray, starts: Integers) -> Matrix:
        row = self.row
        given = np.where(taken[:, row.owners], self.values, self.ordinary[starts])
        text = sparse.csr_matrix(taken[:, len(row.features) :], dtype=float) @ row.text
        if not sparse.issparse(row.X):
            return np.hstack([given, text.toarray()])
        X = sparse.hstack([sparse.csr_matrix(given), text], format="csr")
        X.sort_indices()
        return X


def _ordinary_rows(
    row: Pieces, means: Floats, made_up: Floats, random: np.random.RandomState
) -> Floats:
    """Numbers from a model's check rows. Categories and flags are drawn, as no row has half."""
    rows = made_up[np.arange(_ORDINARY_ROWS) % len(made_up), : len(means)]
    rows = np.where(np.isnan(rows), means, rows)
    # Evenly spread, so that each value is drawn as often as it occurs.
    order = random.rand(_ORDINARY_ROWS, len(row.features)).argsort(axis=0)
    lots = ((order + random.rand(len(row.features))) / _ORDINARY_ROWS)[:, row.owners]
    is_category = np.array([bool(f.categories) and not f.separator for f in row.features], bool)[
        row.owners
    ]
    is_plain = np.array([not feature.width for feature in row.features], bool)[row.owners]
    at_an_end = np.isclose(rows, 0) | np.isclose(rows, 1)
    is_flag = is_plain & np.isin(row.values, (0, 1)) & at_an_end.any(axis=0)
    is_flag &= ((rows >= 0) & (rows <= 1 + 1e-9)).all(axis=0)
    shares = np.where(is_category | is_flag, means, 0)
    before = np.cumsum(shares) - shares
    before -= before[np.searchsorted(row.owners, row.owners)]
    return np.where(is_category | is_flag, (lots >= before) & (lots < before + shares), rows)
