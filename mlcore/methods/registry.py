"""Every method that the app and the command line offer. Importing this loads no learner.

A method is a module under ``mlcore/methods`` that sets ``METHOD = Method(...)``.
"""

from collections.abc import Iterator, Mapping
from functools import cache
from importlib import import_module
from pkgutil import walk_packages

from mlcore import methods
from mlcore.methods.declaration import DECISION_PARAMETERS, Method, Parameter, Setting, Span, Value

__all__ = [
    "DECISION_PARAMETERS",
    "METHODS",
    "Method",
    "Parameter",
    "Setting",
    "Span",
    "Value",
    "get_method",
]


@cache
def find_methods() -> dict[str, Method]:
    """Import every module of ``mlcore.methods``, and gather their declarations."""
    names = [module.name for module in walk_packages(methods.__path__, "mlcore.methods.")]
    declared = [module.METHOD for module in map(import_module, names) if hasattr(module, "METHOD")]
    found: dict[str, Method] = {}
    for method in sorted(declared, key=lambda method: (method.order, method.name)):
        if found.setdefault(method.name, method) is not method:
            raise ValueError(f"Two methods are named {method.name!r}; rename one.")
    return found


class _Methods(Mapping[str, Method]):
    """The methods by name, found on first use."""

    def __getitem__(self, name: str) -> Method:
        return find_methods()[name]

    def __iter__(self) -> Iterator[str]:
        return iter(find_methods())

    def __len__(self) -> int:
        return len(find_methods())


METHODS: Mapping[str, Method] = _Methods()


def get_method(name: str) -> Method:
    """The method of that name, in any letter case."""
    if method := METHODS.get(name.strip().lower().replace("_", "-")):
        return method
    raise ValueError(f"There is no method {name!r}; choose from {', '.join(METHODS)}.")
