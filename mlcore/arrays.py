"""The array types that the whole package speaks of."""

from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

# Rows x columns of floats, NumPy or SciPy CSR. SciPy ships no types, so a union would be Any too.
Matrix: TypeAlias = Any
Floats: TypeAlias = NDArray[np.floating[Any]]
Integers: TypeAlias = NDArray[np.integer[Any]]
# Rows x labels, 0/1.
Labels: TypeAlias = NDArray[np.integer[Any]]
# A table by its columns' names, where making a DataFrame would slow a slider down.
Columns: TypeAlias = dict[str, NDArray[Any]]


def dense(X: Matrix) -> Floats:
    """``X`` as a NumPy array, without a copy if it is one."""
    return X.toarray() if hasattr(X, "toarray") else np.asarray(X)
