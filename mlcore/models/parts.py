"""Fitted state as JSON, with its arrays and XGBoost models as members of a zip.

pickle and skops record where a class lives and how a library lays out its memory, and both change.
This keeps only what has a published, lasting form: JSON, NumPy's .npy and XGBoost's model format.
"""

import io
import math
from functools import cached_property
from importlib import import_module
from typing import Any
from zipfile import ZipFile, ZipInfo

import numpy as np
import xgboost
from scipy import sparse
from sklearn.base import BaseEstimator

from mlcore.methods.registry import find_methods
from mlcore.savable import SAVABLE


class UnknownPart(Exception):
    """The file names a type that is not on the list."""


def trusted_types() -> dict[str, type]:
    """Every class that is declared with ``saved_as``, by its name in a file."""
    import_module("mlcore.features.encoder")
    find_methods()
    return SAVABLE


def name_in_file(kind: type) -> str:
    for name, trusted in trusted_types().items():
        if trusted is kind:
            return name
    address = f"{kind.__module__}:{kind.__qualname__}"
    raise ValueError(
        f"A model with {address} in it cannot be saved safely: that would take a pickle, which "
        "can run code when it is opened. Choose a built-in method, or pickle the model yourself."
    )


class PartWriter:
    def __init__(self, archive: ZipFile) -> None:
        self.archive = archive
        # Models share arrays, such as the training rows. Holding each keeps its id its own.
        self.written: dict[int, tuple[str, object]] = {}

    def pack(self, value: Any) -> Any:
        """Plain values and lists stay as they are. All else becomes an object with a ``type``."""
        if isinstance(value, np.generic):
            value = value.item()
        if isinstance(value, float) and not math.isfinite(value):
            return {"type": "float", "value": repr(value)}
        if value is None or isinstance(value, bool | int | float | str):
            return value
        if isinstance(value, list):
            return [self.pack(item) for item in value]
        if type(value) is tuple:
            return {"type": "tuple", "items": self.pack(list(value))}
        if isinstance(value, np.ndarray):
            return {"type": "array", "member": self._member(value, "npy")}
        if isinstance(value, xgboost.Booster):
            return {"type": "xgboost", "member": self._member(value, "ubj")}
        if sparse.issparse(value) and value.format in ("csr", "csc"):
            arrays = self.pack([value.data, value.indices, value.indptr])
            return {"type": value.format, "shape": self.pack(list(value.shape)), "arrays": arrays}
        name = name_in_file(type(value))
        state = value._asdict() if hasattr(value, "_asdict") else vars(value)
        # What a cached property holds is worked out again after loading.
        cached = [key for key in state if isinstance(getattr(type(value), key, 0), cached_property)]
        state = {key: item for key, item in state.items() if key not in cached}
        return {"type": name, "state": {key: self.pack(item) for key, item in state.items()}}

    def write(self, name: str, content: bytes) -> None:
        """With no date, so that the same model gives the same bytes."""
        self.archive.writestr(ZipInfo(name), content, self.archive.compression, compresslevel=1)

    def _member(self, value: Any, suffix: str) -> str:
        if id(value) not in self.written:
            name = f"parts/{len(self.written)}.{suffix}"
            self.written[id(value)] = name, value
            if suffix == "ubj":
                self.write(name, bytes(value.save_raw("ubj")))
            else:
                content = io.BytesIO()
                np.save(content, value, allow_pickle=False)
                self.write(name, content.getvalue())
        return self.written[id(value)][0]


class PartReader:
    def __init__(self, archive: ZipFile) -> None:
        self.archive = archive
        self.arrays: dict[str, np.ndarray] = {}

    def unpack(self, part: Any) -> Any:
        if isinstance(part, list):
            return [self.unpack(item) for item in part]
        if not isinstance(part, dict):
            return part
        match part["type"]:
            case "float":
                return float(part["value"])
            case "tuple":
                return tuple(self.unpack(part["items"]))
            case "array":
                return self._array(part["member"])
            case "xgboost":
                content = bytearray(self.archive.read(part["member"]))
                return xgboost.Booster({"nthread": 1}, model_file=content)
            case "csr" | "csc":
                layout = sparse.csr_matrix if part["type"] == "csr" else sparse.csc_matrix
                matrix = layout(tuple(self.unpack(part["arrays"])), tuple(part["shape"]))
                matrix.check_format()
                return matrix
            case name if name in trusted_types():
                state = {key: self.unpack(item) for key, item in part["state"].items()}
                return _revive(SAVABLE[name], state)
        raise UnknownPart(str(part["type"]))

    def _array(self, member: str) -> np.ndarray:
        if member not in self.arrays:
            with self.archive.open(member) as stream:
                self.arrays[member] = np.lib.format.read_array(stream, allow_pickle=False)
        return self.arrays[member]


def _revive(kind: Any, state: dict[str, Any]) -> Any:
    if issubclass(kind, tuple):
        return kind(**state)
    # An option added since the file was saved starts at its default.
    value = kind() if issubclass(kind, BaseEstimator) else object.__new__(kind)
    vars(value).update(state)
    return value
