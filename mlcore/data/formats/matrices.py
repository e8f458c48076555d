"""Files of matrices, from MATLAB, NumPy and SciPy: which holds what, and which way round."""

import io
import math
import re
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np

from mlcore.data import limits
from mlcore.data.errors import DatasetError, counted, listing, quoted
from mlcore.data.formats.source import Source
from mlcore.data.formats.table import Column, Hints, Table, numbered_names

Arrays = dict[str, Any]

_TRAIN, _TEST = "training|train|trn|tr", "testing|test|tst|te|ts"
_FEATURES = "x|data|features?|feats?|fea|inputs?|instances?"
_LABELS = "y|targets?|labels?|gnd|class(?:es)?|tags"
_NAMES = {"feature": "(feature|attribute)_?names?", "label": "(label|class|target)_?names?"}
_COMPRESSED = 15


def read_matlab(source: Source, hints: Hints) -> Table:
    from scipy.io import loadmat, whosmat

    file = source.name
    with source.open() as stream:
        content = stream.read()
    if content.startswith(b"MATLAB 7.3"):
        raise DatasetError(
            f"{file} is in MATLAB's format 7.3, which is not read. Save it again with "
            "save('name.mat', '-v7')."
        )
    with _reading(file, "a MATLAB file"):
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
        arrays = {name: _checked(file, arrays[name]) for name in wanted}
    return _table(file, arrays, hints)


def read_numpy(source: Source, hints: Hints) -> Table:
    """An npy or npz file, also one of ``scipy.sparse.save_npz``."""
    file = source.name
    members = [source.member(m) for m in source.members()] if source.is_zip() else [source]
    limits.FILES.check(len(members), file)
    arrays: Arrays = {}
    with _reading(file, "a NumPy file"):
        for member in members:
            # A sparse matrix keeps a position beside each value.
            room = 2 * limits.CELLS.most - sum(array.size for array in arrays.values())
            arrays[member.name.removesuffix(".npy")] = _array(file, member, room)
        if {"format", "shape", "data"} <= arrays.keys():
            arrays = {"matrix": _checked(file, _sparse(arrays))}
    (first, *others) = arrays.values()
    if not others and first.dtype.names and first.ndim == 1:
        import pandas as pd

        from mlcore.data.formats.frame import read_frame

        with _reading(file, "a table of records"):
            return read_frame(pd.DataFrame(first), file)
    return _table(file, arrays, hints)


@contextmanager
def _reading(file: str, kind: str) -> Iterator[None]:
    try:
        yield
    except DatasetError:
        raise
    # SciPy and NumPy pass on whatever damage makes their parsers raise.
    except Exception as error:
        raise DatasetError(
            f"{file} cannot be read as {kind} ({str(error)[:100]}). It may be damaged or cut "
            "short: save or download it again."
        ) from error


def _check_unpacked(file: str, content: bytes) -> None:
    """Each variable of a MATLAB file may be compressed, and SciPy unpacks without a bound."""
    order: Any = "little" if content[126:128] == b"IM" else "big"
    at, size = 128, 0
    while at + 8 <= len(content):
        kind, length = (int.from_bytes(content[n : n + 4], order) for n in (at, at + 4))
        at, end = at + 8, at + 8 + length
        unpacker = zlib.decompressobj()
        for start in range(at, min(end, len(content)), 2**15) if kind == _COMPRESSED else ():
            size += len(unpacker.decompress(content[start : min(start + 2**15, end)]))
            limits.UNPACKED.check(size / limits.MEGABYTE, file)
        at = end


def _array(file: str, source: Source, room: int) -> np.ndarray:
    """Its declared size is checked first, as NumPy sets that much memory aside."""
    npy = np.lib.format
    with source.open() as stream:
        is_first = npy.read_magic(stream) == (1, 0)
        shape, _, dtype = (npy.read_array_header_1_0 if is_first else npy.read_array_header_2_0)(
            stream
        )
    if dtype.hasobject:
        raise DatasetError(
            f"{file} holds Python objects, which are not read, as that could run code. Save "
            "arrays of numbers or of str, and a sparse matrix with scipy.sparse.save_npz."
        )
    limits.CELLS.check(max(math.prod(shape), limits.CELLS.most + math.prod(shape) - room), file)
    limits.UNPACKED.check(math.prod(shape) * dtype.itemsize / limits.MEGABYTE, file)
    with source.open() as stream:
        # Given a real file, NumPy would read past any decompression.
        return npy.read_array(io.BytesIO(stream.read()), allow_pickle=False)


def _sparse(parts: Arrays) -> Any:
    from scipy import sparse

    form, shape = parts["format"].astype(str).item(), tuple(parts["shape"])
    if form == "coo":
        places = parts["coords"] if "coords" in parts else (parts["row"], parts["col"])
        return sparse.coo_matrix((parts["data"], tuple(places)), shape)
    make = {"csr": sparse.csr_matrix, "csc": sparse.csc_matrix}[form]
    return make((parts["data"], parts["indices"], parts["indptr"]), shape)


def _checked(file: str, array: Any) -> Any:
    """SciPy trusts a sparse matrix's positions unless it is asked to check them."""
    if not isinstance(array, np.ndarray):
        limits.ROWS.check(max(array.shape), file)
        limits.CELLS.check(array.nnz, file)
        if hasattr(array, "check_format"):
            array.check_format(full_check=True)
    return array


def _table(file: str, arrays: Arrays, hints: Hints) -> Table:
    if len(arrays) == 1:
        arrays = {name: own[:, None] if own.ndim == 1 else own for name, own in arrays.items()}
    matrices = {
        name: own
        for name, own in arrays.items()
        if own.ndim == 2 and own.dtype.kind in "biuf" and 0 not in own.shape
    }
    if len(matrices) == 1 and not (hints.inputs and _names(arrays, "feature")):
        if len(arrays) > 1 and not hints.inputs:
            raise _unclear(file, arrays)
        (matrix,) = matrices.values()
        return _as_table(file, [matrix], numbered_names(_sized(file, matrix).shape[1]))
    train, test, whole = (_part(matrices, part, hints) for part in (_TRAIN, _TEST, ""))
    notes = []
    if not (train or test or whole):
        labels = [n for n, own in matrices.items() if n in hints.names] or [
            n for n, own in matrices.items() if _is_binary(own)
        ]
        others = [name for name in matrices if name not in labels]
        if len(labels) != 1 or len(others) != 1:
            raise _unclear(file, arrays)
        whole = others[0], labels[0]
    # As a test file or as new rows, a file with both parts gives the second.
    first = (test or whole or train) if hints.inputs else (train or whole or test)
    assert first is not None
    table = _labelled(file, arrays, *first)
    used = set(first)
    if first is train and test:
        table.test = _labelled(f"the test part of {file}", arrays, *test)
        used |= set(test)
    if unused := [name for name in matrices if name not in used]:
        notes.append(f"These variables of {file} were not needed: {listing(unused)}.")
    table.notes += notes
    return table


def _part(matrices: Arrays, part: str, hints: Hints) -> tuple[str, str | None] | None:
    """The names of the features and the labels: X and Y, train_data and train_target, Xtr..."""

    def named(words: str) -> list[str]:
        form = f"({part})_?({words})|({words})_?({part})" if part else words
        return [name for name in matrices if re.fullmatch(form, name, re.IGNORECASE)]

    asked = [name for name in matrices if name in hints.names and not part]
    features, labels = named(_FEATURES), asked or named(_LABELS)
    if len(features) != 1 or len(labels) > 1 or not (labels or hints.inputs or part == _TEST):
        return None
    return features[0], labels[0] if labels else None


def _unclear(file: str, arrays: Arrays) -> DatasetError:
    shapes = (f"{name}: {' × '.join(map(str, own.shape))}" for name, own in arrays.items())
    return DatasetError(
        f"It is unclear which matrices of {file} are the features and the labels: it has "
        f"{listing(shapes) or 'none'}. Save two plain matrices as X and Y, or four as X_train, "
        "Y_train, X_test and Y_test. Y has a 0/1 column for each label."
    )


def _is_binary(matrix: Any) -> bool:
    return bool(
        np.isin(matrix if isinstance(matrix, np.ndarray) else matrix.data, (-1, 0, 1)).all()
    )


def _labelled(file: str, arrays: Arrays, features: str, labels: str | None) -> Table:
    X = arrays[features]
    if labels is None:
        return _as_table(file, [X], _column_names(arrays, "feature", _sized(file, X).shape[1]))
    Y = arrays[labels]
    ways = [(x, y) for x in (X, X.T) for y in (Y, Y.T) if x.shape[0] == y.shape[0]]
    if not ways:
        raise DatasetError(
            f"In {file}, {quoted(features)} is {X.shape[0]:,} × {X.shape[1]:,} and "
            f"{quoted(labels)} is {Y.shape[0]:,} × {Y.shape[1]:,}. They need the same number of "
            "rows."
        )
    x, y = ways[0]
    limits.LABELS.check(y.shape[1], file)
    label_names = _column_names(arrays, "label", y.shape[1])
    names = _column_names(arrays, "feature", _sized(file, x).shape[1]) + label_names
    if len(set(names)) < len(names):
        raise DatasetError(f"{file} gives two columns the same name. Rename one.")
    table = _as_table(file, [x, y], names)
    table.label_columns, table.label_variable = tuple(label_names), labels
    turned = [name for name, own in ((features, x), (labels, y)) if own is not arrays[name]]
    table.notes.append(
        f"In {file}, {quoted(features)} holds {counted(x.shape[0], 'row')} of "
        f"{counted(x.shape[1], 'feature')}, and {quoted(labels)} their "
        f"{counted(y.shape[1], 'label')}."
        + (f" Rows are stored as columns in {listing(turned)}." if turned else "")
        + " The sizes would also fit another way round: check them." * (len(ways) > 1)
    )
    return table


def _sized(file: str, matrix: Any) -> Any:
    limits.ROWS.check(matrix.shape[0], file)
    limits.FEATURES.check(matrix.shape[1], file)
    return matrix


def _names(arrays: Arrays, noun: str) -> list[str]:
    for name, own in arrays.items():
        if re.fullmatch(_NAMES[noun], name, re.IGNORECASE) and own.dtype.kind in "OU":
            return ["".join(map(str, np.ravel(text))).strip() for text in own.ravel()]
    return []


def _column_names(arrays: Arrays, noun: str, count: int) -> list[str]:
    names = _names(arrays, noun)
    return names if len(set(names)) == len(names) == count else numbered_names(count, noun)


def _as_table(file: str, parts: list[Any], names: list[str]) -> Table:
    """Sparse if the first part is."""
    from scipy import sparse

    n_rows = parts[0].shape[0]
    if sparse.issparse(parts[0]):
        blocks = [sparse.csc_matrix(part.astype(float)) for part in parts]
        values = sparse.hstack(blocks, format="csc")
        values.sum_duplicates()
    else:
        limits.CELLS.check(n_rows * len(names), file)
        values = np.hstack([p.toarray() if sparse.issparse(p) else p for p in parts], dtype=float)
    columns = [Column(name, "number") for name in names]
    table = Table(file, columns, values, np.arange(1, n_rows + 1), unit="row")
    table.is_unnamed = names[0] in ("column 1", "feature 1")
    return table
