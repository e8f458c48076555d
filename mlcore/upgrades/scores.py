"""The measured scores of a method that a visitor ran elsewhere."""

from typing import Any

VERSION = 2


def upgraded_scores(stored: Any) -> dict[str, Any]:
    if isinstance(stored, list):
        # Version 1 was a bare list, and was always measured with Mulan's conventions.
        splits = [one | {"protocol": one["protocol"] | {"convention": "mulan"}} for one in stored]
        return {"version": VERSION, "splits": splits}
    return stored
