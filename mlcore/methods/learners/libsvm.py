"""libsvm, through scikit-learn's private binding where that works, and else through ``SVC``.

``SVC.fit`` spends longer checking its input than libsvm takes to solve a small labelset.
"""

from functools import cache
from importlib import import_module
from typing import NamedTuple

import numpy as np
from sklearn.svm import SVC

from mlcore.arrays import Floats, Integers
from mlcore.savable import saved_as


@saved_as("svm-solution")
class Solution(NamedTuple):
    """One-vs-one SVMs in libsvm's layout. A positive margin is a vote for a pair's first class.

    Attributes
    ----------
    support : the training rows that are support vectors, class by class.
    n_support : how many each class has.
    coefficients : (classes - 1) x support vectors; a row for each class but the vector's own.
    intercepts : one for each pair of classes, in the order (0, 1), (0, 2), ..., (1, 2), ...
    """

    support: Integers
    n_support: Integers
    coefficients: Floats
    intercepts: Floats


def solve(
    gram: Floats, classes: Integers, weights: Floats | None = None, cost: float = 1.0
) -> Solution:
    """What ``SVC(kernel="precomputed")`` finds, for two or more classes and any row weights."""
    return (_by_binding if binding_works() else _by_svc)(gram, classes, weights, cost)


@cache
def binding_works() -> bool:
    """Whether the binding is there, and solves a small problem as ``SVC`` does."""
    rows = np.arange(12.0).reshape(6, 2) % 5
    problem = rows @ rows.T, np.arange(6) % 3, np.arange(6.0), 0.5
    try:
        return all(map(np.array_equal, _by_binding(*problem), _by_svc(*problem)))
    # A private function may change in any way.
    except Exception:
        return False


def _by_svc(gram: Floats, classes: Integers, weights: Floats | None, cost: float) -> Solution:
    rows = np.arange(len(gram)) if weights is None else weights.nonzero()[0]
    if weights is not None:
        gram, classes, weights = gram[np.ix_(rows, rows)], classes[rows], weights[rows]
    svc = SVC(C=cost, kernel="precomputed", random_state=0).fit(gram, classes, weights)
    # For two classes, scikit-learn turns libsvm's signs round.
    sign = -1 if len(svc.classes_) == 2 else 1
    return Solution(
        rows[svc.support_], svc.n_support_, sign * svc.dual_coef_, sign * svc.intercept_
    )


def _by_binding(gram: Floats, classes: Integers, weights: Floats | None, cost: float) -> Solution:
    _libsvm = import_module("sklearn.svm._libsvm")
    _libsvm.set_verbosity_wrap(0)
    support, _, n_support, coefficients, intercepts, *_ = _libsvm.fit(
        gram,
        classes.astype(np.float64),
        sample_weight=np.empty(0) if weights is None else weights,
        kernel="precomputed",
        C=cost,
        tol=1e-3,
    )
    if weights is not None:
        # libsvm numbers the rows after dropping those of weight 0.
        support = weights.nonzero()[0][support]
    return Solution(support, n_support, coefficients, intercepts)
