"""Clus's hierarchical attribute: a tree of paths such as 01/02, or a graph of parent/child."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from graphlib import CycleError, TopologicalSorter

import numpy as np

from mlcore.data import limits
from mlcore.data.errors import DatasetError, listing, quoted
from mlcore.data.formats.table import Table, list_text

_ROOT = "root"


def declare_classes(table: Table, name: str, declared: Sequence[str]) -> None:
    """Make a string column of classes joined by @ the table's labels, with their ancestors."""
    column = table.column(name)
    own = [[tag for tag in cell.split("@") if tag] for cell in column.categories]
    limits.LABELS.check(len({item.rpartition("/")[2] for item in declared}), table.file)
    parents = _parents(table.file, declared, {tag for tags in own for tag in tags})
    lineage: dict[str, set[str]] = {}
    for label in parents_first(table.file, parents):
        lineage[label] = {label}.union(*(lineage[parent] for parent in parents[label]))
    limits.CELLS.check(table.n_rows * len(parents), table.file)
    cells = []
    for code, tags in enumerate(own):
        tags = [tag for tag in tags if tag in lineage or tag not in (_ROOT, "none")]
        if absent := [tag for tag in tags if tag not in lineage]:
            complaint = f"has {listing(absent)}, which the hierarchy lacks. Add it there."
            raise table.fault(name, np.equal(table.numbers(name), code), complaint)
        cells.append(list_text(sorted(set().union(*(lineage[tag] for tag in tags)))))
    table.columns[table.positions[name]] = replace(column, categories=tuple(cells))
    table.label_columns, table.tags = (name,), tuple(parents)
    table.hierarchy = tuple((label, parent) for label in parents for parent in parents[label])
    table.notes.append(
        f"{quoted(name)} in {table.file} is a hierarchy, so a row also has every ancestor of its "
        "classes."
    )


def parents_first(file: str, parents: dict[str, list[str]]) -> Iterable[str]:
    try:
        return list(TopologicalSorter(parents).static_order())
    except CycleError as error:
        raise DatasetError(
            f"The hierarchy in {file} runs in a circle: {listing(error.args[1])}. Take out a link."
        ) from None


def _parents(file: str, declared: Sequence[str], used: set[str]) -> dict[str, list[str]]:
    """Each class with its parents, in the order of the declaration."""
    limits.LABELS.check(max(item.count("/") for item in declared), file)
    paths = [item.split("/") for item in declared]
    are_links = all(len(path) == 2 for path in paths) and not any("/" in tag for tag in used)
    is_graph = are_links and any(parent == _ROOT or child in used for parent, child in paths)
    parents: dict[str, list[str]] = {}
    for path in paths:
        line = path if is_graph else ["/".join(path[: n + 1]) for n in range(len(path))]
        line = line[1:] if is_graph and line[0] == _ROOT else line
        for parent, label in zip([None, *line], line, strict=False):
            known = parents.setdefault(label, [])
            if parent is not None and parent not in known:
                known.append(parent)
        limits.LABELS.check(len(parents), file)
    return parents
