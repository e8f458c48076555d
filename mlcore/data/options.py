"""What a user can say about how a file is read. Every way into the lab passes this along."""

from collections.abc import Callable, Collection, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, fields
from pathlib import Path
from typing import Any

from mlcore.data.errors import DatasetError
from mlcore.data.formats.bundle import DATA_FILE
from mlcore.data.formats.source import Source

LabelChoice = Path | Source | int | str | Sequence[str] | None

ROLES = ("number", "category", "text", "id", "group", "time", "ignore")
# How an exported ARFF file begins, before the roles as a JSON object.
ROLES_COMMENT = "% roles: "
MEANINGS = ("yes", "no", "unknown")
# What ``skip_rules`` can turn off. docs/reference/data-formats.md says what each rule does.
RULES = ("blanks", "header", "partial", "repeats", "tags", "test-tags")


@dataclass(frozen=True)
class ReadingOptions:
    """The keywords of ``load_dataset``, which describes them. What is not given is guessed."""

    labels: LabelChoice = None
    ignore: list[str] = field(default_factory=list)
    encoding: str | list[str] | None = None
    columns: dict[str, str] = field(default_factory=dict)
    tag_separator: str | None = None
    label_values: dict[str, str] = field(default_factory=dict)
    header: bool | int | None = None
    label_names: Path | list[str] | None = None
    test_labels: Path | None = None
    simple_columns: bool | None = None
    sheet: str | int | list[str] | None = None
    skip_rules: list[str] = field(default_factory=list)

    def __post_init__(self) -> None:
        for name, value in self.given().items():
            is_right, wanted = _WANTED[name]
            if not is_right(value):
                raise DatasetError(f"{name} cannot be {value!r:.80}. Give {wanted}.")

    @property
    def label_columns(self) -> list[str]:
        """The names in ``labels``, if it has any."""
        names = [self.labels] if isinstance(self.labels, str) else self.labels
        return list(names) if isinstance(names, Sequence) else []

    def given(self) -> dict[str, Any]:
        """The options that are not left to the file, by name."""
        values = {option.name: getattr(self, option.name) for option in fields(ReadingOptions)}
        return {name: value for name, value in values.items() if not _is_left_out(value)}


def names_a_file(labels: object) -> bool:
    """Whether this choice of labels is the name of an XML list or of a second table."""
    if not isinstance(labels, str):
        return False
    return labels.lower().endswith(".xml") or bool(DATA_FILE.fullmatch(Path(labels).name))


def _is_left_out(value: object) -> bool:
    return value is None or (isinstance(value, list | dict) and not value)


def _are_texts(given: Any) -> bool:
    return isinstance(given, list | tuple) and all(isinstance(item, str) for item in given)


def _are_among(given: Any, choices: Collection[str]) -> bool:
    return _are_texts(given) and set(given) <= set(choices)


def _are_encodings(given: Any) -> bool:
    with suppress(LookupError, ValueError, TypeError):
        return all("a".encode(name) for name in (given if _are_texts(given) else [given]))
    return False


# For each option, the test of a value and what to give instead.
_WANTED: dict[str, tuple[Callable[[Any], bool], str]] = {
    "labels": (
        lambda v: type(v) is int or isinstance(v, str | Path | Source) or _are_texts(v),
        "a list of column names, the name of one column of tags, n or -n for the first or last n "
        "columns, or the path of an XML list or of a second file. Labels in an array or a "
        "DataFrame must first be joined to the table as columns",
    ),
    "ignore": (_are_texts, "a list of column names"),
    "encoding": (_are_encodings, "a text encoding, such as utf-8, cp1250, cp1251 or shift_jis"),
    "columns": (
        lambda v: isinstance(v, Mapping) and _are_among(list(v.values()), ROLES),
        f"a dict from column names to {', '.join(ROLES)}",
    ),
    "tag_separator": (lambda v: isinstance(v, str) and v != "", 'what parts tags, such as ";"'),
    "label_values": (
        lambda v: isinstance(v, Mapping) and _are_among(list(v.values()), MEANINGS),
        f"a dict from cells to {', '.join(MEANINGS)}",
    ),
    "header": (
        lambda v: v is False or (isinstance(v, int) and v > 0),
        "the header's line, counted from 1, or false if there is none",
    ),
    "label_names": (lambda v: isinstance(v, Path) or _are_texts(v), "a list of names, or a path"),
    "test_labels": (lambda v: isinstance(v, Path), "a path"),
    "simple_columns": (lambda v: isinstance(v, bool), "true or false"),
    "sheet": (
        lambda v: isinstance(v, str) or _are_texts(v) or (type(v) is int and v > 0),
        "a sheet's name, a list of names, or a number from 1",
    ),
    "skip_rules": (lambda v: _are_among(v, RULES), f"a list of some of {', '.join(RULES)}"),
}
