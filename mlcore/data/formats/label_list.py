"""Mulan's XML list of labels."""

import codecs
import re
from contextlib import suppress
from dataclasses import replace

from defusedxml import DefusedXmlException, ElementTree

from mlcore.data import limits
from mlcore.data.errors import DatasetError
from mlcore.data.formats.source import Source


def read_label_list(source: Source) -> list[str]:
    """The name of every label, nested or not."""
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
    names = [e.get("name") for e in root.iter() if e.tag.rpartition("}")[2].lower() == "label"]
    if not names or None in names:
        raise DatasetError(
            f'{source.name} is not a Mulan label list. Each label needs <label name="..."/>.'
        )
    return list(dict.fromkeys(names))


def _declared_encoding(source: Source) -> str | None:
    """A declared UTF or ASCII is not believed: an editor that saves in another leaves it there."""
    if declared := re.match(rb"\s*<\?xml[^>]*encoding\s*=\s*.([\w.:-]+)", source.head(200)):
        with suppress(LookupError):
            name = codecs.lookup(declared[1].decode()).name
            return None if name.startswith(("utf", "ascii")) else name
    return None
