"""An estimator that was given in Python as a module, so that a run folder can replay it."""

import inspect
import sys
from typing import Any

import numpy as np

from mlcore.experiments.own_modules import Modules, imports, modules_behind


def given_modules(path: str, estimator: Any) -> Modules:
    """A module that has ``estimator`` at this import path, and the own code that it imports.

    It raises ``ValueError`` if a part of the estimator has no source.
    """
    module, name = path.split(":")
    modules: set[str] = set()
    expression = _expression(estimator, modules)
    head = "".join(f"import {needed}\n" for needed in sorted(modules))
    source = f"{head}\n{name} = {expression}\n".encode()
    return modules_behind(imports(source)) | {f"{module}.py": source}


def _expression(value: Any, modules: set[str]) -> str:
    if isinstance(value, np.generic):
        value = value.item()
    if isinstance(value, float) and not np.isfinite(value):
        return f"float('{value}')"
    if value is None or type(value) in (bool, int, float, str, slice):
        return repr(value)
    if isinstance(value, np.ndarray):
        return f"{_reference(np.array, modules)}({_expression(value.tolist(), modules)})"
    if type(value) in (list, tuple):
        items = "".join(f"{_expression(item, modules)}, " for item in value)
        return f"[{items}]" if type(value) is list else f"({items})"
    if type(value) is dict:
        return f"dict({_expression(list(value.items()), modules)})"
    if isinstance(value, type) or not hasattr(value, "get_params"):
        return _reference(value, modules)
    declared = inspect.signature(type(value)).parameters
    arguments = [
        f"{name}={_expression(given, modules)}"
        for name, given in value.get_params(deep=False).items()
        if name not in declared or repr(given) != repr(declared[name].default)
    ]
    return f"{_reference(type(value), modules)}({', '.join(arguments)})"


def _reference(value: Any, modules: set[str]) -> str:
    """By its shortest path, which is the public one."""
    name, parts = getattr(value, "__name__", ""), str(getattr(value, "__module__", "")).split(".")
    for depth in range(1, len(parts) + 1):
        module = ".".join(parts[:depth])
        if module != "__main__" and getattr(sys.modules.get(module), name, None) is value:
            modules.add(module)
            return f"{module}.{name}"
    raise ValueError(f"{name or type(value).__name__} cannot be imported from a module")
