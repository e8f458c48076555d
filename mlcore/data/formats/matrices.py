"""Files of matrices, from MATLAB, NumPy and SciPy: which holds what, and which way round."""

import io
import math
import re
import zlib
from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd

from mlcore.arrays import dense
from mlcore.data import limits
from mlcore.data.errors import DatasetError
from mlcore.data.formats.sheet import Hints, Origin, Sheet, from_frame, named_block, numbered_names
from mlcore.data.formats.source import Source, reading_as
from mlcore.wording import counted, listing, quoted

Arrays = dict[str, Any]

_TRAIN, _TEST = "training|train|trn|tr", "testing|test|tst|te|ts"
_FEATURES = "x|data|features?|feats?|fea|inputs?|instances?"
_LABELS = "y|targets?|labels?|gnd|class(?:es)?|tags"
_NAMES = {"feature": "(feature|attribute)_?names?", "label": "(label|class|target)_?names?"}


def read_matlab(source: Source, hints: Hints) -> Iterator[Sheet]:
    from scipy.io import loadmat, whosmat

    file = source.name
    source.check_size(limits.UNPACKED)
    with reading_as("a MATLAB file", file):
        content = source.head(-1)
        _check_unpacked(file, content)
        declared = whosmat(io.BytesIO(content))
        limits.CELLS.check(sum(math.prod(s) for _, s, kind in declared if kind != "sparse"), file)
        wanted = [
            name
            for name, _, kind in declared
            if kind not in ("cell", "struct", "object", "function", "opaque", "unknown")
            or (kind == "cell" and any(re.fullmatch(p, name, re.I) for p in _NAMES.values()))
        ]
        arrays = loadmat(io.BytesIO(content), variable_names=wanted)
        yield _sheet(file, {name: _checked(file, arrays[name]) for name in wanted}, hints)


def read_numpy(source: Source, hints: Hints) -> Iterator[Sheet]:
    """An npy or npz file, also one of ``scipy.sparse.save_npz``."""
    from scipy.sparse import load_npz

    advice = (
        "Save it again, with arrays of numbers or of str, or with scipy.sparse.save_npz. Python "
        "objects are not read, as that could run code."
    )
    source.check_size(limits.UNPACKED)
    with reading_as("a NumPy file", source.name, advice):
        content = io.BytesIO(source.head(-1))
        load = load_npz if {"format.npy", "shape.npy"} <= source.members.keys() else np.load
        loaded = load(content)
        named = loaded if isinstance(loaded, np.lib.npyio.NpzFile) else {"matrix": loaded}
        arrays = {name: _checked(source.name, array) for name, array in named.items()}
        first, *others = arrays.values()
        if first.dtype.names and not others:
            yield from_frame(pd.DataFrame(first), source.name)
        else:
            yield _sheet(source.name, arrays, hints)


def _check_unpacked(file: str, content: bytes) -> None:
    """Each variable of a MATLAB file may be compressed, and SciPy unpacks without a bound."""
    order: Any = "little" if content[126:128] == b"IM" else "big"
    at, size, compressed = 128, 0, 15
    while at + 8 <= len(content):
        kind, length = (int.from_bytes(content[n : n + 4], order) for n in (at, at + 4))
        variable, unpacker = content[at + 8 : at + 8 + length], zlib.decompressobj()
        for start in range(0, len(variable), 2**15) if kind == compressed else ():
            size += len(unpacker.decompress(variable[start : start + 2**15]))
            limits.UNPACKED.check(size / limits.MEGABYTE, file)
        at += 8 + length


def _checked(file: str, array: Any) -> Any:
    """The array, if within the limits. SciPy checks a sparse one's positions only if asked."""
    limits.CELLS.check(array.size, file)
    if not isinstance(array, np.ndarray):
        limits.ROWS.check(max(array.shape), file)
    if hasattr(array, "check_format"):
        array.check_format(full_check=True)
    return array


def _sheet(file: str, arrays: Arrays, hints: Hints) -> Sheet:
    if len(arrays) == 1:
        arrays = {name: own[:, None] if own.ndim == 1 else own for name, own in arrays.items()}
    matrices = {
        name: own
        for name, own in arrays.items()
        if own.ndim == 2 and own.dtype.kind in "biuf" and 0 not in own.shape
    }
    if len(matrices) == 1 and (len(arrays) == 1 or hints.inputs):
        noun = "feature" if _written_names(arrays, "feature") else "column"
        return _table(file, arrays, next(iter(matrices.values())), noun)
    train, test, whole = (_part(matrices, part, hints) for part in (_TRAIN, _TEST, ""))
    # As a test file or as new rows, a file with both parts gives the second.
    first = (test or whole or train) if hints.inputs else (train or whole or test)
    used = first or _unnamed_part(file, arrays, matrices, hints)
    sheet = _labelled(file, arrays, *used)
    if first is train and train and test:
        sheet.test = _labelled(f"the test part of {file}", arrays, *test)
        used = used + test
    unused = [name for name in matrices if name not in used]
    if unused:
        sheet.notes.append(f"These variables of {file} were not needed: {listing(unused)}.")
    return sheet


def _part(matrices: Arrays, part: str, hints: Hints) -> list[str]:
    """The names of the features and any labels: X and Y, train_data and train_target, Xtr..."""

    def named(words: str) -> list[str]:
        form = f"({part})_?({words})|({words})_?({part})" if part else words
        return [name for name in matrices if re.fullmatch(form, name, re.IGNORECASE)]

    asked = [name for name in matrices if name in hints.names and not part]
    features, labels = named(_FEATURES), asked or named(_LABELS)
    needs_labels = not hints.inputs and part != _TEST
    return features + labels if len(features) == 1 and needs_labels <= len(labels) <= 1 else []


def _unnamed_part(file: str, arrays: Arrays, matrices: Arrays, hints: Hints) -> list[str]:
    """Of two matrices, the labels are the one that was asked for or the one of yes and no."""
    values = {n: own if isinstance(own, np.ndarray) else own.data for n, own in matrices.items()}
    asked = [name for name in matrices if name in hints.names]
    labels = asked or [name for name in matrices if np.isin(values[name], (-1, 0, 1)).all()]
    if len(labels) != 1 or len(matrices) != 2:
        shapes = (f"{name}: {' × '.join(map(str, own.shape))}" for name, own in arrays.items())
        raise DatasetError(
            f"It is unclear which matrices of {file} are the features and the labels: it has "
            f"{listing(shapes) or 'none'}. Save two plain matrices as X and Y, or four as X_train, "
            "Y_train, X_test and Y_test. Y has a 0/1 column for each label."
        )
    return [*(matrices.keys() - labels), *labels]


def _labelled(file: str, arrays: Arrays, features: str, labels: str = "") -> Sheet:
    if not labels:
        return _table(file, arrays, arrays[features], "feature")
    X, Y = arrays[features], arrays[labels]
    ways = [(x, y) for x in (X, X.T) for y in (Y, Y.T) if x.shape[0] == y.shape[0]]
    if not ways:
        raise DatasetError(
            f"In {file}, {quoted(features)} is {X.shape[0]:,} × {X.shape[1]:,} and "
            f"{quoted(labels)} is {Y.shape[0]:,} × {Y.shape[1]:,}. They need the same number of "
            "rows."
        )
    x, y = ways[0]
    limits.LABELS.check(y.shape[1], file)
    limits.LABEL_CELLS.check(y.shape[0] * y.shape[1], file)
    sheet, names = _table(file, arrays, x, "feature"), _names(arrays, "label", y.shape[1])
    if not set(names).isdisjoint(sheet.names):
        raise DatasetError(f"{file} gives two columns the same name. Rename one.")
    sheet.order, sheet.label_columns, sheet.relation = sheet.names + names, tuple(names), labels
    sheet.frame = sheet.frame.join(pd.DataFrame(dense(y), columns=names))
    turned = [name for name, own in ((features, x), (labels, y)) if own is not arrays[name]]
    sheet.notes.append(
        f"In {file}, {quoted(features)} holds {counted(x.shape[0], 'row')} of "
        f"{counted(x.shape[1], 'feature')}, and {quoted(labels)} their "
        f"{counted(y.shape[1], 'label')}."
        + (f" Rows are stored as columns in {listing(turned)}." if turned else "")
        + (" The sizes would also fit another way round: check them." if len(ways) > 1 else "")
    )
    return sheet


def _written_names(arrays: Arrays, noun: str) -> list[str]:
    for name, own in arrays.items():
        if re.fullmatch(_NAMES.get(noun, ""), name, re.IGNORECASE) and own.dtype.kind in "OU":
            return ["".join(map(str, np.ravel(text))).strip() for text in own.ravel()]
    return []


def _names(arrays: Arrays, noun: str, count: int) -> list[str]:
    """Those that the file has for its features or labels, or else numbered ones."""
    names = _written_names(arrays, noun)
    return names if len(set(names)) == len(names) == count else numbered_names(count, noun)


def _table(file: str, arrays: Arrays, X: Any, noun: str) -> Sheet:
    """One matrix as a sheet, which is sparse if ``X`` is."""
    limits.FEATURES.check(X.shape[1], file)
    names, rows = _names(arrays, noun, X.shape[1]), np.arange(X.shape[0])
    frame, origins = pd.DataFrame(index=range(len(rows))), [Origin(file, rows + 1, "row")]
    sheet = Sheet(frame, origins, gap="?", is_unnamed=names[0] == f"{noun} 1")
    if isinstance(X, np.ndarray):
        sheet.frame = pd.DataFrame(X, columns=names, dtype=float)
    else:
        # By way of COO, values that are given twice are added up.
        sheet.block, sheet.order = named_block(X.tocoo().tocsr().astype(float), names), names
    return sheet
