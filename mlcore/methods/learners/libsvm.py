"""The one use of scikit-learn's private libsvm binding.

``SVC.fit`` spends longer checking its input than libsvm takes to solve a small labelset.
pyproject.toml bounds scikit-learn's version, and a test holds this call to ``SVC``'s result.
"""

from typing import NamedTuple

import numpy as np
from sklearn.svm import _libsvm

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


def solve(gram: Floats, classes: Integers, weights: Floats | None = None) -> Solution:
    """What ``SVC(kernel="precomputed")`` finds, for two or more classes and any row weights."""
    _libsvm.set_verbosity_wrap(0)
    support, _, n_support, coefficients, intercepts, *_ = _libsvm.fit(
        gram,
        classes.astype(np.float64),
        sample_weight=np.empty(0) if weights is None else weights,
        kernel="precomputed",
        C=1.0,
        tol=1e-3,
    )
    if weights is not None:
        # libsvm numbers the rows after dropping those of weight 0.
        support = weights.nonzero()[0][support]
    return Solution(support, n_support, coefficients, intercepts)
