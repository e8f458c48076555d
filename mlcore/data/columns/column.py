"""A column's role, and how its cells are read."""

from dataclasses import dataclass, field
from typing import Literal

from mlcore.data.columns.cells import truth
from mlcore.savable import saved_as

Role = Literal["number", "category", "text", "id", "group", "time", "ignore", "label"]
CHOSEN = "As chosen."


@saved_as("column")
@dataclass(frozen=True)
class Column:
    """One column of a table. Numbers and categories are in ``X``; text follows them in a fit.

    Attributes
    ----------
    reason : why it has this role, as a sentence. A plain number or category needs none.
    categories : two become one 0/1 column that marks the second; any other count is one-hot.
    separator : if set, a cell may hold several categories, and each has a 0/1 column.
    fixed : the categories are the same whatever the training rows, as when a file declares
        them. For text: a method that needs few words gets the commonest, whatever the labels.
    width : each cell is a list of this many numbers.
    decimal, unit : the decimal mark, where the cells do not show it, and what follows a number.
    has_strays : a word among its numbers is a missing value, and no error.
    day_first : how a time column writes 03/04/2024.
    """

    name: str
    role: Role
    reason: str = field(default="", compare=False)
    categories: tuple[str, ...] = ()
    separator: str = ""
    fixed: bool = False
    width: int = 0
    decimal: str = "."
    unit: str = ""
    has_strays: bool = False
    day_first: bool | None = None

    @property
    def is_feature(self) -> bool:
        """Whether ``X`` holds it."""
        return self.role in ("number", "category")

    @property
    def is_input(self) -> bool:
        """Whether a model learns from it, so that new rows must have it."""
        return self.is_feature or self.role == "text"

    @property
    def is_learned(self) -> bool:
        """Whether each fit takes its categories from its own training rows."""
        return self.role == "category" and not self.fixed

    @property
    def is_binary(self) -> bool:
        return len(self.categories) == 2 and not self.separator

    @property
    def is_plain(self) -> bool:
        """Whether its one encoded column is the number that it holds, with yes as 1."""
        if self.role == "number":
            return not self.width
        return self.is_binary and [truth(text) for text in self.categories] == [0, 1]

    @property
    def encoded_names(self) -> list[str]:
        if self.width:
            return [f"{self.name}[{at}]" for at in range(self.width)]
        if self.is_plain:
            return [self.name]
        marked = self.categories[1:] if self.is_binary else self.categories
        return [f"{self.name}={category}" for category in marked]
