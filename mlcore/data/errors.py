"""What reading a data set can raise, and how its messages quote the user's text."""

from collections.abc import Iterable


class DatasetError(ValueError):
    """The input cannot be used. It is a ``ValueError``.

    Parameters
    ----------
    message : str
        The cause, with the line or row where there is one, and the way out.

    Examples
    --------
    >>> from mlcore import DatasetError, load_dataset
    >>> try:
    ...     load_dataset("photos", ignore="colour")
    ... except DatasetError as error:
    ...     print(str(error).partition(" Its")[0])
    The columns to ignore include “colour”, but photos.arff has no such column.
    """


def quoted(text: str) -> str:
    """A name or value for a message, cut short if it is very long."""
    return f"“{text if len(text) <= 80 else text[:77] + '...'}”"


def listing(names: Iterable[str], most: int = 8) -> str:
    """The first few names, and how many more there are."""
    names = list(names)
    shown = ", ".join(quoted(name) for name in names[:most])
    return shown if len(names) <= most else f"{shown} and {len(names) - most:,} more"


def counted(number: int, noun: str, plural: str = "") -> str:
    """For instance "1 row" or "1,200 rows"."""
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"
