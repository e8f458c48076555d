"""What reading a data set can raise, or warn of."""

from collections.abc import Mapping
from typing import Any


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


class Caution(str):
    """A note that asks for a decision, or changes what a number means. A page shows it unasked."""


class Question(DatasetError):
    """The file can be read in two ways. The message names the argument that settles it.

    ``choices`` maps a few words for each way to the ``load_dataset`` arguments that it stands for.
    They are added to those already given.
    """

    def __init__(self, message: str, choices: Mapping[str, Mapping[str, Any]] = {}) -> None:
        super().__init__(message)
        self.choices = {words: dict(arguments) for words, arguments in choices.items()}
