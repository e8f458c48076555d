"""How a file's columns became features and labels, so that new rows can follow suit."""

from dataclasses import asdict, dataclass
from typing import Any

from mlcore.data.formats.table import truth


@dataclass(frozen=True)
class Feature:
    """An input column: a number, or else one of ``categories``.

    Two categories become one 0/1 column that marks the second. Any other count is one-hot.
    """

    name: str
    categories: tuple[str, ...] = ()

    @property
    def encoded_names(self) -> list[str]:
        if not self.categories or [truth(text) for text in self.categories] == [0, 1]:
            return [self.name]
        marked = self.categories[1:] if len(self.categories) == 2 else self.categories
        return [f"{self.name}={category}" for category in marked]


@dataclass(frozen=True)
class Schema:
    """The input encoding, taken from the training file alone.

    ``labels`` are column names, or the tags of ``tags_column`` if there is one.
    """

    features: tuple[Feature, ...]
    labels: tuple[str, ...]
    identifiers: tuple[str, ...] = ()
    tags_column: str | None = None
    tag_separator: str = ","
    sparse: bool = False

    @property
    def feature_names(self) -> list[str]:
        return [name for feature in self.features for name in feature.encoded_names]

    @property
    def label_columns(self) -> list[str]:
        return list(self.labels) if self.tags_column is None else [self.tags_column]

    def to_dict(self) -> dict[str, Any]:
        """Plain values for JSON. The file that holds them carries the format's version."""
        return asdict(self)

    @classmethod
    def from_dict(cls, stored: dict[str, Any]) -> "Schema":
        return cls(
            tuple(Feature(item["name"], tuple(item["categories"])) for item in stored["features"]),
            tuple(stored["labels"]),
            tuple(stored["identifiers"]),
            stored["tags_column"],
            stored["tag_separator"],
            stored["sparse"],
        )
