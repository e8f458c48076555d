"""LIFT's feature space: distances to the k-means centres of positive and negative rows."""

import math

import numpy as np
from scipy import sparse
from sklearn.utils.extmath import row_norms

from mlcore.arrays import Floats, Integers, Matrix, dense
from mlcore.parallel import stop_if_cancelled

MAX_PASSES = 100


def find_prototypes(
    X: Matrix, sides: tuple[Integers, Integers], count: int, random: np.random.RandomState
) -> Matrix:
    """``count`` centres of each side's rows, stacked. They are sparse if ``X`` is."""
    centres = np.vstack([k_means(X[rows], count, random) for rows in sides])
    return sparse.csr_matrix(centres) if sparse.issparse(X) else centres


def centre_count(ratio: float, rows: int) -> int:
    """The share rounded up. In floating point 0.07 x 100 is a little over 7."""
    return max(1, math.ceil(round(ratio * rows, 9)))


def stack(blocks: list[Matrix]) -> Matrix:
    """Blocks of centres, one under the other."""
    return sparse.vstack(blocks, format="csr") if sparse.issparse(blocks[0]) else np.vstack(blocks)


def distances(X: Matrix, centres: Matrix) -> Floats:
    """Rows x centres Euclidean distances."""
    centres = dense(centres)
    squared = X @ (-2 * centres.T)
    squared += row_norms(centres, squared=True)
    squared += row_norms(X, squared=True)[:, None]
    return np.sqrt(np.maximum(squared, 0, out=squared), out=squared)


def k_means(X: Matrix, count: int, random: np.random.RandomState) -> Floats:
    """Lloyd's batch updates from one random sample of rows, until no row moves.

    scikit-learn's ``KMeans`` changes the whole process's BLAS limit and warns of repeated rows,
    and neither can be undone safely while labels are fitted in threads.
    """
    n_rows = X.shape[0]
    norms = row_norms(X, squared=True)
    # Features x centres is the layout in which the products below need no copy.
    centres = np.ascontiguousarray(dense(X[random.choice(n_rows, count, replace=False)]).T)
    sums = np.zeros_like(centres)
    clusters = np.full(n_rows, -1)
    numbers = np.arange(count)
    for _ in range(MAX_PASSES):
        stop_if_cancelled()
        closeness = X @ centres
        closeness -= np.einsum("ij,ij->j", centres, centres) / 2
        nearest = closeness.argmax(axis=1)
        moved = np.flatnonzero(nearest != clusters)
        if not len(moved):
            break
        # Few rows move after the first passes, so only they are added and taken away.
        joined, left = nearest[moved, None] == numbers, clusters[moved, None] == numbers
        sums += X[moved].T @ (joined.astype(float) - left)
        clusters = nearest
        sizes = np.bincount(clusters, minlength=count)
        centres = sums / np.maximum(sizes, 1)
        empty = np.flatnonzero(sizes == 0)
        if len(empty):
            farthest = np.argsort(2 * closeness.max(axis=1) - norms, kind="stable")[: len(empty)]
            centres[:, empty] = dense(X[farthest]).T
    return centres.T
