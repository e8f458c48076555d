"""Every method that the app and the command line offer. Importing this loads no learner."""

from mlcore.methods.registry import boosted, label_specific, labelsets
from mlcore.methods.registry.declaration import Method, Parameter, Setting, Span, Value

__all__ = ["METHODS", "Method", "Parameter", "Setting", "Span", "Value", "get_method"]

METHODS: dict[str, Method] = {
    method.name: method
    for family in (labelsets, boosted, label_specific)
    for method in family.METHODS
}


def get_method(name: str) -> Method:
    """The method of that name, in any letter case."""
    try:
        return METHODS[name.strip().lower().replace("_", "-")]
    except KeyError:
        raise ValueError(
            f"There is no method {name!r}; choose from {', '.join(METHODS)}."
        ) from None
