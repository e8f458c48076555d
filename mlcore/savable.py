"""The only classes that a model file can bring to life, by their names in the file."""

from collections.abc import Callable
from typing import TypeVar

Class = TypeVar("Class", bound=type)

# Filled as the classes are imported.
SAVABLE: dict[str, type] = {}


def saved_as(name: str) -> Callable[[Class], Class]:
    """Let model files hold this class, though not its subclasses, under ``name``.

    The name is part of the format and never changes, wherever the class moves. A new name needs
    no new format version. The class must be plain state: loading sets its attributes and calls
    nothing else. Their names are part of the format too, so a class that renames one must go on
    reading the old name. The samples in tests/formats fail until it does.
    """

    def declare(kind: Class) -> Class:
        # A module that is reloaded declares its classes again.
        if repr(SAVABLE.get(name, kind)) != repr(kind):
            raise ValueError(f"{SAVABLE[name]} is already saved as {name!r}; choose another name.")
        SAVABLE[name] = kind
        return kind

    return declare
