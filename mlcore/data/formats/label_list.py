"""Labels that are declared: in Mulan's XML, in a list of names, or as Clus's hierarchy."""

import codecs
import re
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import replace
from graphlib import CycleError, TopologicalSorter

from defusedxml import ElementTree

from mlcore.data import limits
from mlcore.data.columns.cells import list_text
from mlcore.data.errors import DatasetError
from mlcore.data.formats.sheet import Sheet
from mlcore.data.formats.source import Source, reading_as
from mlcore.wording import listing, quoted


def read_label_list(source: Source) -> tuple[list[str], list[tuple[str, str]]]:
    """The name of every label, and pairs of a nested label and its parent."""
    source.check_size(limits.LABEL_LIST)
    # Given bytes, Python's XML parser refuses multi-byte encodings such as Shift_JIS.
    text = replace(source, encoding=_declared_encoding(source)).start(-1)
    advice = "Write the names out, without XML entities, and with & as &amp; and < as &lt;."
    with reading_as("XML", source.name, advice):
        # Blank lines may stand before the declaration, and they count in a message.
        root = ElementTree.fromstring(re.sub(r"^(\s*)<\?xml[^>]*>", r"\1", text))
    labels = {
        element: element.get("name")
        for element in root.iter()
        if element.tag.rpartition("}")[2].lower() == "label"
    }
    if not labels or None in labels.values():
        raise DatasetError(
            f'{source.name} is not a Mulan label list. Each label needs <label name="..."/>.'
        )
    parents: dict[str, list[str]] = {name: [] for name in labels.values()}
    for element, name in labels.items():
        for child in filter(labels.__contains__, element):
            parents[labels[child]].append(name)
    _parents_first(source.name, parents)
    return list(parents), [(name, up) for name in parents for up in dict.fromkeys(parents[name])]


def read_label_names(source: Source) -> list[str]:
    """A text file's lines. A number in front of each, as in “0 anger”, is left out."""
    source.check_size(limits.LABEL_LIST)
    names = [line.strip() for _, line in source.lines() if line.strip()]
    parts = [re.split(r"[\s,;:]+", name, maxsplit=1) for name in names]
    for first in (0, 1):
        if all(part[0] == str(n) and len(part) == 2 for n, part in enumerate(parts, first)):
            return [name for _, name in parts]
    return names


def _declared_encoding(source: Source) -> str | None:
    """A declared UTF or ASCII is not believed: an editor that saves in another leaves it there."""
    declared = re.match(rb"\s*<\?xml[^>]*encoding\s*=\s*.([\w.:-]+)", source.head(200))
    with suppress(LookupError):
        name = codecs.lookup(declared[1].decode() if declared else "utf-8").name
        return None if name.startswith(("utf", "ascii")) else name
    return None


def declare_classes(sheet: Sheet, name: str, declared: Sequence[str]) -> None:
    """Make a column of classes joined by @ the sheet's labels, with their ancestors."""
    cells = sheet.frame[name]
    classes = {cell: list(filter(None, cell.split("@"))) for cell in cells.dropna().unique()}
    parents = _parents(sheet.file, declared, {tag for tags in classes.values() for tag in tags})
    lineage: dict[str, set[str]] = {"root": set(), "none": set()}
    for label in _parents_first(sheet.file, parents):
        lineage[label] = {label}.union(*(lineage[parent] for parent in parents[label]))
    limits.LABEL_CELLS.check(sheet.n_rows * len(parents), sheet.file)
    for cell, tags in classes.items():
        if not lineage.keys() >= set(tags):
            absent = listing(tag for tag in tags if tag not in lineage)
            raise sheet.fault(name, cells == cell, f"has {absent}, which the hierarchy lacks.")
        classes[cell] = sorted(set().union(*(lineage[tag] for tag in tags)))
    sheet.frame[name] = cells.map({cell: list_text(tags) for cell, tags in classes.items()})
    sheet.label_columns, sheet.tags = (name,), tuple(parents)
    sheet.hierarchy = tuple((label, parent) for label in parents for parent in parents[label])
    sheet.notes.append(
        f"{quoted(name)} in {sheet.file} is a hierarchy, so a row also has every ancestor of its "
        "classes."
    )


def _parents_first(file: str, parents: dict[str, list[str]]) -> Iterable[str]:
    try:
        return list(TopologicalSorter(parents).static_order())
    except CycleError as error:
        raise DatasetError(
            f"The hierarchy in {file} runs in a circle: {listing(error.args[1])}. Take out a link."
        ) from None


def _parents(file: str, declared: Sequence[str], used: set[str]) -> dict[str, list[str]]:
    """Each class with its parents, from a tree of paths such as 01/02, or links parent/child."""
    limits.LABELS.check(max(item.count("/") for item in declared), file)
    paths = [item.split("/") for item in declared]
    are_links = all(len(path) == 2 for path in paths) and not any("/" in tag for tag in used)
    is_graph = are_links and any(parent == "root" or child in used for parent, child in paths)
    parents: dict[str, list[str]] = {}
    for path in paths:
        line = path if is_graph else ["/".join(path[: n + 1]) for n in range(len(path))]
        line = line[1:] if is_graph and line[0] == "root" else line
        for parent, label in zip([None, *line], line, strict=False):
            known = parents.setdefault(label, [])
            if parent is not None and parent not in known:
                known.append(parent)
        limits.LABELS.check(len(parents), file)
    return parents
