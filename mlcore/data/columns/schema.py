"""How a file's columns became features and labels, so that new rows can follow suit."""

from dataclasses import asdict, dataclass
from typing import Any

from mlcore.data.formats.table import truth


@dataclass(frozen=True)
class Feature:
    """An input column: a number, or else one of ``categories``.

    Two categories become one 0/1 column that marks the second. Any other count is one-hot.
    With a ``width``, each cell is a list of that many numbers.
    """

    name: str
    categories: tuple[str, ...] = ()
    width: int = 0

    @property
    def encoded_names(self) -> list[str]:
        if self.width:
            return [f"{self.name}[{at}]" for at in range(self.width)]
        if not self.categories or [truth(text) for text in self.categories] == [0, 1]:
            return [self.name]
        marked = self.categories[1:] if len(self.categories) == 2 else self.categories
        return [f"{self.name}={category}" for category in marked]


@dataclass(frozen=True)
class Notation:
    """How the training file was written, where new rows cannot show it for themselves.

    Attributes
    ----------
    unnamed_columns : how many columns a file without a header had, and otherwise 0.
    separator : what parted those columns.
    units : pairs of a column and the unit that stood after its numbers.
    label_values : pairs of a label cell's text and its meaning: yes, no or unknown.
    tag_form : how a cell of tags is read: "tags"; "vector", with a place for each label; or
        "scores", a dict with a value for each.
    tag_codes : what stands for each label in the file, if that is not its name.
    shares : label values between 0 and 1 are shares of raters.
    row_key : the column under which a row is repeated for each of its tags.
    """

    unnamed_columns: int = 0
    separator: str = ""
    units: tuple[tuple[str, str], ...] = ()
    label_values: tuple[tuple[str, str], ...] = ()
    tag_form: str = "tags"
    tag_codes: tuple[str, ...] = ()
    shares: bool = False
    row_key: str | None = None


@dataclass(frozen=True)
class Schema:
    """The input encoding, taken from the training file alone.

    ``labels`` are column names, or the tags of ``tags_column`` if there is one.
    ``hierarchy`` has pairs of a label and its parent. A label may have several parents.
    ``identifiers`` are kept beside X as they were written. Of these, ``texts`` are learned from.
    ``given`` has pairs of a column and the role that the user gave it, and ``day_first`` says
    how the time column writes 03/04/2024.
    """

    features: tuple[Feature, ...]
    labels: tuple[str, ...]
    identifiers: tuple[str, ...] = ()
    tags_column: str | None = None
    tag_separator: str = ","
    sparse: bool = False
    # Plain defaults, so that a schema which was pickled without them finds them on the class.
    notation: Notation = Notation()
    hierarchy: tuple[tuple[str, str], ...] = ()
    texts: tuple[str, ...] = ()
    given: tuple[tuple[str, str], ...] = ()
    day_first: bool | None = None

    @property
    def group(self) -> str | None:
        return next((name for name, role in self.given if role == "group"), None)

    @property
    def time(self) -> str | None:
        return next((name for name, role in self.given if role == "time"), None)

    @property
    def feature_names(self) -> list[str]:
        return [name for feature in self.features for name in feature.encoded_names]

    @property
    def label_columns(self) -> list[str]:
        return list(self.labels) if self.tags_column is None else [self.tags_column]

    def to_dict(self) -> dict[str, Any]:
        """Plain values for JSON. The file that holds them carries the format's version."""
        stored = asdict(self)
        if self.notation == Notation():
            del stored["notation"]
        for later in ("hierarchy", "texts", "given", "day_first"):
            if stored[later] in ((), None):
                del stored[later]
        for feature in stored["features"]:
            if not feature["width"]:
                del feature["width"]
        return stored

    @classmethod
    def from_dict(cls, stored: dict[str, Any]) -> "Schema":
        return cls(
            tuple(
                Feature(item["name"], tuple(item["categories"]), item.get("width", 0))
                for item in stored["features"]
            ),
            tuple(stored["labels"]),
            tuple(stored["identifiers"]),
            stored["tags_column"],
            stored["tag_separator"],
            stored["sparse"],
            Notation(**{key: _tuples(own) for key, own in stored.get("notation", {}).items()}),
            _tuples(stored.get("hierarchy", ())),
            texts=tuple(stored.get("texts", ())),
            given=_tuples(stored.get("given", ())),
            day_first=stored.get("day_first"),
        )


def _tuples(stored: Any) -> Any:
    return tuple(map(_tuples, stored)) if isinstance(stored, list) else stored
