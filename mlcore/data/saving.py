"""A data set as files that read back the same."""

import json
import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import compress
from typing import Any
from xml.etree import ElementTree

import numpy as np
import pandas as pd

from mlcore.arrays import Matrix, dense
from mlcore.data import limits
from mlcore.data.columns.cells import cell_texts, number_text
from mlcore.data.columns.column import CHOSEN, Column
from mlcore.data.columns.encoding import category_marks
from mlcore.data.columns.guessing import has_telling_name
from mlcore.data.columns.times import read_times
from mlcore.data.dataset import Dataset
from mlcore.data.formats.bundle import set_name
from mlcore.data.options import ROLES_COMMENT
from mlcore.data.writing import spreadsheet_csv
from mlcore.files import zipped

_ESCAPES = str.maketrans({"\\": "\\\\", "'": "\\'", "\n": "\\n", "\r": "\\r", "\t": "\\t"})


def mulan_arff(data: Dataset) -> bytes:
    """ARFF with the labels last. ``mulan_xml`` lists them."""
    return _arff(data, data.name, labels_first=False)


def mulan_xml(data: Dataset) -> bytes:
    """Each label inside its parent. Under a second parent, it stands without its children."""
    root = ElementTree.Element("labels", xmlns="http://mulan.sourceforge.net/labels")
    labels = {name: ElementTree.Element("label", name=name) for name in data.label_names}
    outermost = dict(labels)
    for child, parent in data.hierarchy:
        labels[parent].append(outermost.pop(child, ElementTree.Element("label", name=child)))
    root.extend(outermost.values())
    ElementTree.indent(root, "")
    text = ElementTree.tostring(root, "unicode", short_empty_elements=False)
    return f'<?xml version="1.0" encoding="utf-8"?>\n{text}\n'.encode()


def mulan_zip(data: Dataset) -> bytes:
    """The ARFF file, or a pair's training and test files, with the XML list.

    Text, groups and times are string attributes, and a comment gives their roles. It loads to the
    same fingerprint.
    """
    name = re.sub(r"[\W_]+", "-", set_name(data.name)).strip("-") or "data"
    parts = {name: data}
    if data.n_train:
        train, test = np.split(np.arange(data.n_rows), [data.n_train])
        parts = {f"{name}-train": data.take(train), f"{name}-test": data.take(test)}
    tables = {f"{part_name}.arff": mulan_arff(part) for part_name, part in parts.items()}
    return zipped(tables | {f"{name}.xml": mulan_xml(data)})


def saved_roles(data: Dataset) -> dict[str, str]:
    """The roles that a saved file cannot hold, or that would be guessed otherwise."""
    chosen = {column.name for column in data.features if column.reason == CHOSEN}
    return {
        name: column.role
        for name, column, _ in _attributes(data)
        if (column.role != "number" and not _is_declared(data, column))
        or name in chosen
        or has_telling_name(name)
    }


def _is_declared(data: Dataset, column: Column) -> bool:
    """Whether a nominal attribute reads back as this column of fixed categories, unasked."""
    is_fixed = column.role == "category" and column.fixed
    return is_fixed and not (data.reading.get("simple_columns") or has_telling_name(column.name))


def _attributes(data: Dataset, can_declare: bool = True) -> list[tuple[str, Column, int]]:
    """What to write beside the labels: each name, its column, and for a number its place in X.

    Categories that each fit learns for itself stay words. A name that is taken is lengthened.
    """
    found = [(c, -1) for c in data.columns if c.name in data.identifiers and not c.is_feature]
    start = 0
    for column in data.features:
        names = column.encoded_names
        is_declared = can_declare and _is_declared(data, column)
        if is_declared and column.is_plain:
            found.append((replace(column, categories=("0", "1")), start))
        elif is_declared or column.is_learned:
            found.append((column, -1))
        else:
            found += [(Column(name, "number"), at) for at, name in enumerate(names, start)]
        start += len(names)
    taken, attributes = set(data.label_names), []
    for column, place in found:
        name = column.name
        while name in taken:
            name += "_"
        taken.add(name)
        attributes.append((name, column, place))
    return attributes


def _texts(data: Dataset, column: Column) -> Any:
    """A column's cells. A time whose day and month could be swapped is written year first."""
    cells = data.cells(column.name)
    if column.day_first is not None:
        times = read_times(cells, column)
        written = np.datetime_as_string((times * 1e6).astype("datetime64[us]"), "auto")
        return np.where(np.isnan(times), "", written).astype(object)
    if column.role == "category" and not column.separator:
        codes, marks = category_marks(cells, column)
        spellings = (next(compress(column.categories, row), "") for row in marks == 1)
        return np.fromiter(spellings, object)[codes]
    return cell_texts(cells)


def meka_arff(data: Dataset) -> bytes:
    """ARFF with the labels first, and their number in the relation's name."""
    name = data.name.replace(":", " ").replace("-C", "-c")
    return _arff(data, f"{name}: -C {data.n_labels}", labels_first=True)


def table_csv(data: Dataset) -> bytes:
    """CSV with the labels last, as 0/1 columns."""
    limits.CELLS.check(data.n_rows * (data.n_features + data.n_labels), f"{data.name} as CSV")
    X = dense(data.X)
    inputs = {
        name: _texts(data, column) if place < 0 else X[:, place]
        for name, column, place in _attributes(data, can_declare=False)
    }
    labels = pd.DataFrame(data.Y, columns=data.label_names).astype("Int8")
    return spreadsheet_csv(pd.concat([pd.DataFrame(inputs), labels], axis=1))


def _arff(data: Dataset, relation: str, *, labels_first: bool) -> bytes:
    attributes = _attributes(data)
    labels = [f"{_quote(name)} {{0,1}}" for name in data.label_names]
    inputs = [f"{_quote(name)} {_arff_type(column)}" for name, column, _ in attributes]
    declared = labels + inputs if labels_first else inputs + labels
    lines = [f"@relation {_quote(relation)}", "", *(f"@attribute {line}" for line in declared)]
    roles = saved_roles(data)
    if roles:
        lines.insert(0, ROLES_COMMENT + json.dumps(roles))
    lines += ["", "@data"]
    first_label, first_input = (0, len(labels)) if labels_first else (len(inputs), 0)
    numbered = list(enumerate(attributes, first_input))
    texts = {at: _texts(data, column) for at, (_, column, place) in numbered if place < 0}
    homes = {place: at for at, (_, _, place) in numbered}
    for row in range(data.n_rows):
        cells = {at: _quote(own[row]) if own[row] else "?" for at, own in texts.items()}
        cells |= {homes[place]: text for place, text in _numbers(data.X, row) if place in homes}
        cells |= {first_label + place: text for place, text in _numbers(data.Y, row)}
        if isinstance(data.X, np.ndarray):
            lines.append(",".join(cells.get(at, "0") for at in range(len(declared))))
        else:
            lines.append("{" + ",".join(f"{at} {cells[at]}" for at in sorted(cells)) + "}")
    return "\n".join([*lines, ""]).encode()


def _arff_type(column: Column) -> str:
    if column.role == "category" and not column.separator:
        return "{" + ",".join(map(_quote, column.categories)) + "}"
    return "numeric" if column.role == "number" else "string"


def _numbers(matrix: Matrix, row: int) -> Iterator[tuple[int, str]]:
    """The place and the text of each value in a row, but for the zeros that it can leave out."""
    if isinstance(matrix, np.ndarray):
        places = np.flatnonzero((matrix[row] != 0) | np.signbit(matrix[row]))
        values = matrix[row, places]
    else:
        stored = slice(*matrix.indptr[row : row + 2])
        places, values = matrix.indices[stored], matrix.data[stored]
    texts = ["?" if value != value else number_text(value) for value in values.tolist()]
    return zip(places.tolist(), texts, strict=True)


def _quote(text: str) -> str:
    return text if re.fullmatch(r"[\w.+-]+", text) else f"'{text.translate(_ESCAPES)}'"
