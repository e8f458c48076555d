"""Lists of labels: Mulan's XML, and a name on each line."""

import codecs
import re
from contextlib import suppress
from dataclasses import replace
from typing import Any

from defusedxml import DefusedXmlException, ElementTree

from mlcore.data import limits
from mlcore.data.errors import DatasetError
from mlcore.data.formats.clus import parents_first
from mlcore.data.formats.source import Source


def read_label_list(source: Source) -> tuple[list[str], list[tuple[str, str]]]:
    """The name of every label, and pairs of a nested label and its parent."""
    limits.LABEL_LIST.check(source.megabytes(), source.name)
    # Given bytes, Python's XML parser refuses multi-byte encodings such as Shift_JIS.
    text = "".join(replace(source, encoding=_declared_encoding(source)).lines())
    try:
        root = ElementTree.fromstring(text.lstrip())
    except DefusedXmlException:
        raise DatasetError(
            f"{source.name} declares XML entities, which are not allowed. Write the names out."
        ) from None
    except ElementTree.ParseError as error:
        line = error.position[0] + text[: len(text) - len(text.lstrip())].count("\n")
        cause = str(error).rpartition(":")[0]
        raise DatasetError(
            f"{source.name}, line {line}: this is not valid XML ({cause}). In a name, write & as "
            "&amp; and < as &lt;."
        ) from None
    elements = list(filter(_is_label, root.iter()))
    names = [element.get("name") for element in elements]
    if not names or None in names:
        raise DatasetError(
            f'{source.name} is not a Mulan label list. Each label needs <label name="..."/>.'
        )
    parents: dict[str, list[str]] = {name: [] for name in names}
    for element in elements:
        for child in filter(_is_label, element):
            parents[child.get("name")].append(element.get("name"))
    parents_first(source.name, parents)
    return list(parents), [(name, up) for name in parents for up in dict.fromkeys(parents[name])]


def read_label_names(source: Source) -> list[str]:
    """A text file's lines. A number in front of each, as in “0 anger”, is left out."""
    limits.LABEL_LIST.check(source.megabytes(), source.name)
    names = [name for line in source.lines() if (name := line.strip())]
    parts = [re.split(r"[\s,;:]+", name, maxsplit=1) for name in names]
    for first in (0, 1):
        if all(part[0] == str(n) and len(part) == 2 for n, part in enumerate(parts, first)):
            return [name for _, name in parts]
    return names


def _is_label(element: Any) -> bool:
    return bool(element.tag.rpartition("}")[2].lower() == "label")


def _declared_encoding(source: Source) -> str | None:
    """A declared UTF or ASCII is not believed: an editor that saves in another leaves it there."""
    if declared := re.match(rb"\s*<\?xml[^>]*encoding\s*=\s*.([\w.:-]+)", source.head(200)):
        with suppress(LookupError):
            name = codecs.lookup(declared[1].decode()).name
            return None if name.startswith(("utf", "ascii")) else name
    return None
