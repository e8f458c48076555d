"""How a file and its labels were written, so that further rows can be read in the same way."""

from dataclasses import asdict, dataclass
from typing import Any


@dataclass(frozen=True)
class Schema:
    """Taken from the training file.

    Attributes
    ----------
    labels : the labels' names.
    label_columns : the columns that hold them.
    form : with a column for each label, "columns" of yes and no, "shares" of raters, or "ticks",
        where any text is yes. Otherwise cells of "tags"; of "scores", with a value for each name;
        or of a "vector", with a place for each label.
    codes : what stands for each label in the file, if that is not its name.
    tag_separator, label_values, skip_rules : as for ``load_dataset``.
    is_spread : a row's labels came from several lines.
    unnamed_columns : how many columns a file without a header had, and otherwise 0.
    separator : what parted those columns.
    """

    labels: tuple[str, ...]
    label_columns: tuple[str, ...]
    form: str = "columns"
    codes: tuple[str, ...] = ()
    tag_separator: str = ","
    label_values: tuple[tuple[str, str], ...] = ()
    skip_rules: tuple[str, ...] = ()
    is_spread: bool = False
    unnamed_columns: int = 0
    separator: str = ""

    @property
    def has_tags(self) -> bool:
        """Whether a cell names labels, rather than saying yes or no to one."""
        return self.form in ("tags", "scores", "vector")

    def to_dict(self) -> dict[str, Any]:
        """Plain values for JSON. The file that holds them carries the format's version."""
        return asdict(self)

    @classmethod
    def from_dict(cls, stored: dict[str, Any]) -> "Schema":
        return cls(**{key: _tuples(value) for key, value in stored.items()})


def _tuples(stored: Any) -> Any:
    return tuple(map(_tuples, stored)) if isinstance(stored, list) else stored
