"""Names, lists and counts as they stand in a sentence."""

from collections.abc import Iterable, Mapping


def quoted(text: str) -> str:
    """A name or value for a message, cut short if it is very long."""
    return f"“{text if len(text) <= 80 else text[:77] + '...'}”"


def listing(names: Iterable[str], most: int = 8) -> str:
    """The first few names, and how many more there are."""
    names = list(names)
    shown = ", ".join(quoted(name) for name in names[:most])
    return shown if len(names) <= most else f"{shown} and {len(names) - most:,} more"


def joined(names: Iterable[str], most: int | None = None) -> str:
    """For instance "A, B and C", or with ``most`` of 3, "A, B and 4 more"."""
    names = list(names)
    if most and len(names) > most:
        names = [*names[: most - 1], f"{len(names) - most + 1:,} more"]
    return f"{', '.join(names[:-1])} and {names[-1]}" if len(names) > 1 else "".join(names)


def counted(number: int, noun: str, plural: str = "") -> str:
    """For instance "1 row" or "1,200 rows"."""
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"


def applying(remarks: Mapping[str, object]) -> list[str]:
    """Of some sentences, each with its condition, those whose condition holds."""
    return [remark for remark, condition in remarks.items() if condition]


def link_text(value: object) -> str:
    """A control's value as it stands in a link."""
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, list | tuple):
        return ",".join(map(link_text, value))
    return f"{value:.10g}" if isinstance(value, float) else str(value)
