"""Making scores and predictions obey a hierarchy of labels."""

from collections.abc import Sequence
from functools import lru_cache
from graphlib import TopologicalSorter
from typing import Any

from numpy.typing import NDArray

from mlcore.arrays import Integers
from mlcore.data.dataset import Dataset

# (Child, parent) by the labels' positions. A label is a child only before it is a parent.
Links = Sequence[Sequence[int]]


def links_to_obey(data: Dataset, train: Integers, asked: bool | None = None) -> Links:
    """All links or none, as ``asked``. Unasked, those that no training row's labels break."""
    links = _links(data.hierarchy, tuple(data.label_names))
    if asked is not None:
        return links if asked else ()
    return tuple(
        (child, parent)
        for child, parent in links
        if not (data.Y[train, child] > data.Y[train, parent]).any()
    )


@lru_cache(maxsize=8)
def _links(pairs: tuple[tuple[str, str], ...], labels: tuple[str, ...]) -> Links:
    positions = {name: at for at, name in enumerate(labels)}
    parents: dict[int, list[int]] = {}
    for child, parent in pairs:
        parents.setdefault(positions[child], []).append(positions[parent])
    order = TopologicalSorter(parents).static_order()
    return tuple((child, parent) for child in order for parent in parents.get(child, ()))


def obeying(values: NDArray[Any], links: Links) -> NDArray[Any]:
    """Rows x labels scores or 0/1 answers, each lowered to the least of its ancestors'."""
    if not links:
        return values
    values = values.copy()
    for child, parent in links:
        values[:, child] = values[:, child].clip(max=values[:, parent])
    return values
