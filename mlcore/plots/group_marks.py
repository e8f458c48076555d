"""The colours and markers of ``style`` for many points at once."""

from mlcore.arrays import Integers
from mlcore.plots import style


def group_colours(groups: Integers) -> dict[str, list[str]]:
    """For a marker or its outline: ``style.colour`` of each point's group."""
    return {"color": list(map(style.colour, groups.tolist()))}


def group_marks(groups: Integers) -> dict[str, list[str]]:
    """``group_colours``, and ``style.symbol`` of each point's group."""
    return group_colours(groups) | {"symbol": list(map(style.symbol, groups.tolist()))}
