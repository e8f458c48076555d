"""Mulan's XML list of labels."""

import re
from dataclasses import replace

from defusedxml import DefusedXmlException, ElementTree

from mlcore.data import limits
from mlcore.data.errors import DatasetError
from mlcore.data.formats.source import Source


def read_label_list(source: Source) -> list[str]:
    """The name of every label, nested or not."""
    limits.LABEL_LIST.check(source.megabytes(), source.name)
    # A declared UTF is not believed: an editor that changes the encoding leaves it standing.
    declared = re.match(rb"<\?xml[^>]*encoding=.((?:iso-8859|windows)-\d+)", source.head(200), re.I)
    text = "".join(replace(source, encoding=declared[1].decode() if declared else None).lines())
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
