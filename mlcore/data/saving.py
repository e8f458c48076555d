"""A data set as files that read back the same."""

import io
import re
import zipfile
from collections.abc import Iterator
from xml.sax.saxutils import quoteattr

import numpy as np

from mlcore.arrays import dense
from mlcore.data import limits
from mlcore.data.columns.inference import not_a_feature
from mlcore.data.dataset import Dataset, Identifiers
from mlcore.data.formats.bundle import set_name
from mlcore.data.formats.cell_types import typed_table
from mlcore.data.formats.table import number_text
from mlcore.data.roles import roles_in_use
from mlcore.data.spreadsheet import spreadsheet_csv

_ESCAPES = str.maketrans({"\\": "\\\\", "'": "\\'", "\n": "\\n", "\r": "\\r", "\t": "\\t"})


def mulan_arff(data: Dataset) -> bytes:
    """ARFF with the labels last. ``mulan_xml`` lists them."""
    return _arff(data, data.name, labels_first=False)


def mulan_xml(data: Dataset) -> bytes:
    lines = [
        '<?xml version="1.0" encoding="utf-8"?>',
        '<labels xmlns="http://mulan.sourceforge.net/labels">',
        *_label_elements(data),
        "</labels>\n",
    ]
    return "\n".join(lines).encode()


def _label_elements(data: Dataset) -> Iterator[str]:
    """Each label inside its parent. Under a second parent, it stands without its children."""
    children: dict[str, list[str]] = {}
    for child, parent in data.hierarchy:
        children.setdefault(parent, []).append(child)
    nested = {child for child, _ in data.hierarchy}
    # None closes a parent.
    waiting: list[str | None] = [name for name in reversed(data.label_names) if name not in nested]
    while waiting:
        if (name := waiting.pop()) is None:
            yield "</label>"
        elif own := children.pop(name, None):
            yield f"<label name={quoteattr(name)}>"
            waiting += [None, *reversed(own)]
        else:
            yield f"<label name={quoteattr(name)}></label>"


def mulan_zip(data: Dataset) -> bytes:
    """The ARFF file, or a pair's training and test files, with the XML list.

    Text, groups and times are string attributes. With ``columns=saved_roles(data)`` it loads to the
    same fingerprint.
    """
    name = re.sub(r"[\W_]+", "-", set_name(data.name)).strip("-") or "data"
    parts = {name: data}
    if data.n_train:
        train, test = np.split(np.arange(data.n_rows), [data.n_train])
        parts = {f"{name}-train": data.take(train), f"{name}-test": data.take(test)}
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED) as archive:
        for part_name, part in parts.items():
            archive.writestr(f"{part_name}.arff", mulan_arff(part))
        archive.writestr(f"{name}.xml", mulan_xml(data))
    return packed.getvalue()


def saved_roles(data: Dataset) -> dict[str, str]:
    """The roles that a saved file cannot hold."""
    return {_string_name(data, name): role for name, role in roles_in_use(data).items()}


def _string_name(data: Dataset, name: str) -> str:
    """Lengthened where a tag has the same."""
    while name in data.label_names:
        name += "_"
    return name


def _strings(data: Dataset) -> Identifiers:
    """The columns beside X. A time whose day and month could be swapped is written year first."""
    in_use = roles_in_use(data)
    strings = {
        n: v for n, v in data.identifiers.items() if n in in_use or n not in data.label_names
    }
    schema, times = data.schema, data.columns.times
    if schema and schema.time and schema.day_first is not None and times is not None:
        written = np.datetime_as_string((times * 1e6).astype("datetime64[us]"), "auto")
        strings[schema.time] = np.where(np.isnan(times), "", written).astype(object)
    return {_string_name(data, name): values for name, values in strings.items()}


def meka_arff(data: Dataset) -> bytes:
    """ARFF with the labels first, and their number in the relation's name."""
    name = data.name.replace(":", " ").replace("-C", "-c")
    return _arff(data, f"{name}: -C {data.n_labels}", labels_first=True)


def table_csv(data: Dataset) -> bytes:
    """CSV with the labels last, as 0/1 columns."""
    import pandas as pd

    limits.CELLS.check(data.n_rows * (data.n_features + data.n_labels), f"{data.name} as CSV")
    parts = [
        pd.DataFrame(_keys(data)),
        pd.DataFrame(dense(data.X), columns=column_names(data)),
        pd.DataFrame(data.Y, columns=data.label_names),
    ]
    return spreadsheet_csv(pd.concat(parts, axis=1))


def _keys(data: Dataset) -> Identifiers:
    """The identifiers that a CSV reader would not take for features, and those in use."""
    texts = {
        name: values for name, values in data.identifiers.items() if name not in data.label_names
    }
    cells = {name: values.astype(np.dtypes.StringDType()) for name, values in texts.items()}
    table = typed_table(data.name, cells, np.arange(data.n_rows), ".")
    kept = {c.name for c in table.columns if not_a_feature(table, c)} | set(roles_in_use(data))
    return {name: values for name, values in texts.items() if name in kept}


def column_names(data: Dataset) -> list[str]:
    """The features' names, lengthened where a tag or another column has the same."""
    taken = {*data.label_names, *data.identifiers}
    names = []
    for name in data.feature_names:
        while name in taken:
            name += "_"
        taken.add(name)
        names.append(name)
    return names


def _arff(data: Dataset, relation: str, *, labels_first: bool) -> bytes:
    identifiers = _strings(data)
    labels = [f"{_quote(name)} {{0,1}}" for name in data.label_names]
    inputs = [f"{_quote(name)} string" for name in identifiers]
    inputs += [f"{_quote(name)} numeric" for name in column_names(data)]
    declared = labels + inputs if labels_first else inputs + labels
    lines = [f"@relation {_quote(relation)}", "", *(f"@attribute {line}" for line in declared)]
    lines += ["", "@data"]
    first_label, first_input = (0, len(labels)) if labels_first else (len(inputs), 0)
    for row, features in enumerate(_feature_cells(data, first_input + len(identifiers))):
        named = enumerate((_quote(values[row]) for values in identifiers.values()), first_input)
        cells = {**dict(named), **features}
        cells.update(dict.fromkeys((np.flatnonzero(data.Y[row]) + first_label).tolist(), "1"))
        if isinstance(data.X, np.ndarray):
            lines.append(",".join(cells.get(at, "0") for at in range(len(declared))))
        else:
            lines.append("{" + ",".join(f"{at} {cells[at]}" for at in sorted(cells)) + "}")
    return "\n".join([*lines, ""]).encode()


def _feature_cells(data: Dataset, start: int) -> Iterator[dict[int, str]]:
    X = data.X
    for row in range(data.n_rows):
        if isinstance(X, np.ndarray):
            positions, values = np.arange(data.n_features), X[row]
        else:
            stored = slice(*X.indptr[row : row + 2])
            positions, values = X.indices[stored], X.data[stored]
        texts = ["?" if value != value else number_text(value) for value in values.tolist()]
        yield dict(zip((positions + start).tolist(), texts, strict=True))


def _quote(text: str) -> str:
    return text if re.fullmatch(r"[\w.+-]+", text) else f"'{text.translate(_ESCAPES)}'"
