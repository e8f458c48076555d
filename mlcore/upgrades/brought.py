"""Files that a visitor brought."""

from contextlib import suppress
from pathlib import Path


def adopt(shared: Path, own: Path) -> None:
    """New rows once lay in the visitor's own folder, for whichever data set was open.

    They move to the first set that asks for its own, and can then be deleted with it.
    """
    with suppress(OSError):
        if shared.exists() and not own.exists():
            own.parent.mkdir(exist_ok=True)
            shared.rename(own)
