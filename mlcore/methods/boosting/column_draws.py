"""Handing each tree's column draw to XGBoost, through its C interface.

``DMatrix.set_float_info`` makes the same call, but lets go of the interpreter lock for it. Winning
the lock back from another thread can take longer than growing a tree on small data.
"""

import ctypes
import json

import numpy as np
import xgboost
from xgboost.libpath import find_lib_path

# XGBoost samples columns by weight. This one against 0 leaves it no choice.
_CERTAIN = np.float32(1e20)
# The library that XGBoost has loaded. A PyDLL's calls keep the lock.
_LIBRARY = ctypes.PyDLL(find_lib_path()[0])


class ColumnDraws:
    """Trees x features: the columns of ``matrix`` that each tree may split on."""

    def __init__(self, matrix: xgboost.DMatrix, drawn: np.ndarray) -> None:
        self._matrix, self._all_weights = matrix, drawn * _CERTAIN
        self._weights = np.empty(matrix.num_col(), dtype=np.float32)
        self._interface = json.dumps(self._weights.__array_interface__).encode()

    def hand_over(self, tree: int) -> None:
        """Set the matrix's feature weights to this tree's draw. XGBoost copies them."""
        self._weights[:] = self._all_weights[tree]
        handle = self._matrix.handle
        if _LIBRARY.XGDMatrixSetInfoFromInterface(handle, b"feature_weights", self._interface):
            raise RuntimeError("XGBoost refused a tree's feature weights.")
