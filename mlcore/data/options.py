"""What a user can say about how a file is read. Every way into the lab passes this along."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, fields
from pathlib import Path
from typing import Any, TypeAlias

from mlcore.data.errors import DatasetError, quoted
from mlcore.data.formats.bundle import DATA_FILE
from mlcore.data.formats.source import Source

LabelChoice: TypeAlias = Path | Source | int | str | Sequence[str] | None

ROLES = ("number", "category", "text", "id", "group", "time", "ignore")
MEANINGS = ("yes", "no", "unknown")
# Stored formats that predate the other options know only these.
_FIRST = ("labels", "ignore", "encoding")


@dataclass(frozen=True)
class ReadingOptions:
    """The keywords of ``load_dataset``, which describes them. What is not given is guessed."""

    labels: LabelChoice = None
    ignore: list[str] = field(default_factory=list)
    encoding: str | None = None
    columns: dict[str, str] = field(default_factory=dict)
    tag_separator: str | None = None
    label_values: dict[str, str] = field(default_factory=dict)
    header: bool | int | None = None
    label_names: Path | list[str] | None = None
    test_labels: Path | None = None

    def __post_init__(self) -> None:
        _check_table("columns", self.columns, ROLES)
        _check_table("label_values", self.label_values, MEANINGS)
        if not isinstance(self.tag_separator, str | None) or self.tag_separator == "":
            raise DatasetError('tag_separator must be the text between two tags, such as ";".')
        header = self.header
        if not (header is None or header is False or (isinstance(header, int) and header > 0)):
            raise DatasetError(
                f"header cannot be {header!r:.80}. Give the header's line, counted from 1, or "
                "false if there is none."
            )

    def given(self) -> dict[str, Any]:
        """The options that are not left to the file, by name."""
        values = {option.name: getattr(self, option.name) for option in fields(ReadingOptions)}
        return {name: value for name, value in values.items() if value not in (None, [], {})}

    @property
    def needs_later_format(self) -> bool:
        """Whether storing them takes keys that the first stored formats lack."""
        is_apart = isinstance(self.labels, Path) and self.labels.suffix.lower() != ".xml"
        return is_apart or any(name not in _FIRST for name in self.given())


def names_a_file(labels: object) -> bool:
    """Whether this choice of labels is the name of an XML list or of a second table."""
    if not isinstance(labels, str):
        return False
    return labels.lower().endswith(".xml") or bool(DATA_FILE.fullmatch(Path(labels).name))


def _check_table(option: str, table: object, choices: Collection[str]) -> None:
    offer = ", ".join(choices)
    if not isinstance(table, Mapping):
        raise DatasetError(f"{option} must be a dict, whose values are among {offer}.")
    for key, value in table.items():
        if not isinstance(value, str) or value not in choices:
            raise DatasetError(
                f"In {option}, {quoted(str(key))} cannot be {quoted(str(value))}. "
                f"Choose from {offer}."
            )
