"""Reading a TOML table so that each mistake is reported by its key."""

from collections.abc import Collection, Iterator
from contextlib import contextmanager
from difflib import get_close_matches
from typing import Any

_KINDS = {
    str: "text in quotes",
    int: "a whole number",
    float: "a number",
    bool: "true or false",
    list: "a list in [ ]",
    dict: "a table in { }",
}


class Mistake(ValueError):
    """Something wrong in an experiment file. The message begins with the key."""

    def __init__(self, key: str, problem: object) -> None:
        super().__init__(f"{key}: {problem}")


@contextmanager
def blaming(key: str) -> Iterator[None]:
    """A ``ValueError`` within this block becomes a mistake in ``key``."""
    try:
        yield
    except Mistake:
        raise
    except ValueError as error:
        raise Mistake(key, error) from error


def of_kind(key: str, value: Any, *kinds: type) -> Any:
    """``value``, if it is of one of the kinds. A whole number will do for a float."""
    if type(value) in kinds:
        return value
    if type(value) is int and float in kinds:
        return float(value)
    shown = str(value).lower() if isinstance(value, bool) else repr(value)
    raise Mistake(key, f"it is {shown[:80]}; write {' or '.join(_KINDS[kind] for kind in kinds)}.")


def one_of(key: str, value: Any, choices: Collection[str], noun: str) -> str:
    """``value``, if it is among the choices."""
    if of_kind(key, value, str) in choices:
        return value
    close = get_close_matches(value.lower(), choices, n=1)
    hint = f" Did you mean {close[0]}?" if close else ""
    offer = f"Choose from {', '.join(choices)}." if choices else "It takes none."
    raise Mistake(key, f"there is no {noun} {value[:80]!r}.{hint} {offer}")


class Keys:
    """One table of the file, which may hold only the ``known`` keys."""

    def __init__(self, table: dict[str, Any], known: Collection[str], place: str = "") -> None:
        self.table, self.place = table, place
        for name in table:
            one_of(self.key(name), name, known, "key")

    def key(self, name: str) -> str:
        return f"{self.place}.{name}" if self.place else name

    def get(self, name: str, *kinds: type, default: Any = None) -> Any:
        return of_kind(self.key(name), self.table[name], *kinds) if name in self.table else default

    def count(self, name: str, least: int) -> int | None:
        value = self.get(name, int)
        if value is not None and value < least:
            raise Mistake(self.key(name), f"it is {value}; choose {least} or more.")
        return value

    def items(self, name: str, *kinds: type) -> list[tuple[str, Any]]:
        """A list's items, each with its key such as ``methods[2]``, counted from 1."""
        if not self.get(name, list):
            raise Mistake(self.key(name), "it is missing or empty; list at least one, in [ ].")
        keyed = [(f"{self.key(name)}[{n}]", item) for n, item in enumerate(self.table[name], 1)]
        return [(key, of_kind(key, item, *kinds)) for key, item in keyed]

    def refuse(self, names: Collection[str], why: str) -> None:
        for name in names:
            if name in self.table:
                raise Mistake(self.key(name), why)
