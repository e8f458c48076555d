"""A data set's columns by role: the table that shows them, and the choices that improve on them."""

from dataclasses import replace
from typing import TYPE_CHECKING, Any

import numpy as np

from mlcore.arrays import Integers
from mlcore.data.columns.typed import decoded, group_codes, group_names
from mlcore.data.dataset import Dataset
from mlcore.data.errors import listing, quoted

if TYPE_CHECKING:
    import pandas as pd

_EXAMPLE_ROWS = 30
_REASONS = {
    "number": "Its cells are numbers.",
    "category": "Its cells are a few values that repeat.",
    "id": "It tells the rows apart, and can teach nothing.",
    "text": "Its cells are free text, and nothing else is left to learn from.",
    "ignore": "As chosen.",
}
_UNUSED = {"text": "Its cells are too varied to be categories.", "time": "Its cells are dates."}


def better_roles(data: Dataset) -> dict[str, str]:
    """What to add to ``columns=`` so that the set's text, groups and times are used."""
    return {name: guess.role for name, guess in data.columns.guesses.items()}


def roles_in_use(data: Dataset) -> dict[str, str]:
    """The text, group and time columns, as ``columns=`` would name them."""
    if (schema := data.schema) is None:
        return {}
    blocks = {name: role for role in ("group", "time") if (name := getattr(schema, role))}
    return dict.fromkeys(data.texts, "text") | blocks


def role_table(data: Dataset, most: int = 500) -> "pd.DataFrame":
    """A row for each of the first ``most`` columns that are not labels.

    ``role`` is the one in effect, so text and dates that are not used have "ignore". ``suggested``
    is the same or a better one, ``reason`` says why, and ``examples`` has up to three values.
    """
    import pandas as pd

    given, in_use = dict(data.schema.given if data.schema else ()), roles_in_use(data)
    first = data.take(np.arange(min(data.n_rows, _EXAMPLE_ROWS)))
    shown = [(name, role) for name, role in data.roles.items() if role != "label"][:most]
    values = _values(first, {name for name, _ in shown})
    rows = []
    for name, kind in shown:
        role = "ignore" if kind in _UNUSED and name not in in_use else kind
        reason = "As chosen." if name in given else (_REASONS if role == kind else _UNUSED)[kind]
        suggested, reason = data.columns.guesses.get(name, (role, reason))
        texts = (
            f"{v:g}" if isinstance(v, float) else str(v) for v in values[name] if not _is_gap(v)
        )
        examples = [text if len(text) <= 60 else f"{text[:59]}…" for text in dict.fromkeys(texts)]
        rows.append((name, role, suggested, reason, " · ".join(examples[:3])))
    return pd.DataFrame(rows, columns=["column", "role", "suggested", "reason", "examples"])


def column_codes(data: Dataset, name: str) -> Integers:
    """A number for each row, shared by those that have the same value in this column."""
    return group_codes(_as_groups(data, name))


def grouped_by(data: Dataset, name: str) -> Dataset:
    """The same features and labels, with this column's values as the groups."""
    return replace(data, columns=replace(data.columns, groups=_as_groups(data, name)))


def _as_groups(data: Dataset, name: str) -> Any:
    if name not in (values := _values(data, {name})):
        known = [own for own, role in data.roles.items() if role != "label"]
        raise ValueError(f"{data.name} has no column {quoted(name)}; choose from {listing(known)}.")
    return group_names("" if _is_gap(value) else str(value) for value in values[name])


def _values(data: Dataset, names: set[str]) -> dict[str, Any]:
    kept = data.identifiers | data.columns.values
    found = {name: kept[name] for name in names & kept.keys()}
    return found | dict(decoded(data.X, data.features, names - found.keys()))


def _is_gap(value: Any) -> bool:
    return str(value) in ("", "nan", "None", "NaT", "<NA>")
