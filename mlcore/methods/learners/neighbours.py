"""Nearest rows, with ties settled the same way on any number of threads."""

import numpy as np
from sklearn.utils import gen_batches
from sklearn.utils.extmath import row_norms

from mlcore.arrays import Integers, Matrix
from mlcore.methods.learners.svm_models import inner_products
from mlcore.parallel import one_blas_thread, parallel_map

_DISTANCES_AT_ONCE = 2_000_000


def nearest_rows(known: Matrix, X: Matrix | None, k: int, n_jobs: int | None) -> Integers:
    """Rows of ``X`` x k indices into ``known``, nearest first, and of equals the earlier.

    None asks for each known row's *other* rows.
    """
    queries = known if X is None else X
    lengths = row_norms(known, squared=True)

    def search(rows: slice) -> Integers:
        # A query's own length shifts all its distances alike. Rounding lets equal ones tie.
        distances = (lengths - 2 * inner_products(queries[rows], known)).round(10)
        if X is None:
            np.fill_diagonal(distances[:, rows], np.inf)
        limit = np.partition(distances, k - 1, axis=1)[:, [k - 1]]
        row, near = np.nonzero(distances <= limit)
        near = near[np.lexsort((distances[row, near], row))]
        return near[np.searchsorted(row, np.arange(len(distances)))[:, None] + np.arange(k)]

    batches = gen_batches(queries.shape[0], max(1, _DISTANCES_AT_ONCE // len(lengths)))
    with one_blas_thread:
        return np.vstack(parallel_map(search, batches, n_jobs))
