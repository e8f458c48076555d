"""Telling a file's format from its content, and reading it."""

import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import islice

import pyarrow as pa

from mlcore.data import limits
from mlcore.data.columns.cells import loosely
from mlcore.data.errors import Caution, DatasetError
from mlcore.data.formats.arff import read_arff
from mlcore.data.formats.bundle import is_numpy_zip
from mlcore.data.formats.delimited import fit, read_delimited
from mlcore.data.formats.labelled_lines import is_fasttext, is_libsvm, read_fasttext, read_libsvm
from mlcore.data.formats.matrices import read_matlab, read_numpy
from mlcore.data.formats.records import read_json, read_parquet
from mlcore.data.formats.sheet import Hints, Sheet, named_block, no_rows, stacked, unique_names
from mlcore.data.formats.source import Source
from mlcore.data.formats.workbook import read_workbook

# The binary formats, by their first bytes.
_READERS = {
    rb"PAR1.*[\0\x80-\xff]": read_parquet,
    rb"MATLAB(?! 7\.3).{120}(IM|MI)": read_matlab,
    rb"\x93NUMPY": read_numpy,
    rb"PK(\x03\x04|\x05\x06)": read_workbook,
}
_REFUSED = {
    rb"\xd0\xcf\x11\xe0": "an old or password-protected Excel file. Save it as a plain xlsx or CSV",
    rb"Rar!|7z\xbc\xaf": "a RAR or 7z archive. Unpack it first",
    rb"(?=.*\0).{257}ustar": "a tar archive. Unpack it first, or pack it as a zip",
    rb"MATLAB 7\.3": "in MATLAB's format 7.3. Save it again with save('name.mat', '-v7')",
    rb"\x89HDF": "an HDF5 file. Save its matrices as npz, or its table as Parquet",
    rb"ARROW1": "an Arrow file. Save it as Parquet",
    rb"\x80[\2-\5]": "a pickle, which is not read, as that could run code. Save it as Parquet",
    rb"%PDF": "a PDF. Use the table that it was made from",
    rb"(?i)(\xef\xbb\xbf)?\s*<(\?xml|!doctype|html|labels)": "XML or HTML. Save its table as CSV",
}
_JSON = re.compile(r"""\s*(\{\s*"[^\n]*"\s*:|\[\s*(\{\s*["}]|\[\s*"))""")
_ARFF = re.compile(r"(?i)(\s|[%#].*+)*+@(relation|attribute)")
_CHUNK_ROWS = 5000
_ENOUGH_TO_TELL = 1_000_000


def read_sheet(source: Source, hints: Hints = Hints()) -> Sheet:  # noqa: B008
    """All the rows of a file."""
    source.check_size(limits.UNPACKED)
    parts, n_rows, n_values = [], 0, 0
    for part in _parts(source, hints):
        parts.append(part)
        n_rows += part.n_rows
        n_values += part.frame.size + (part.block.matrix.nnz if part.block else 0)
        # Going by the lines so far, a table that is far too large is refused before it is read.
        is_text = n_values > _ENOUGH_TO_TELL and "encoding" in part.reading
        scale = max(1, 0.9 * source.sizes.n_filled / part.origins[0].lines[-1]) if is_text else 1
        limits.ROWS.check(n_rows * scale, source.name)
        limits.CELLS.check(n_values * scale, source.name)
    sheet = stacked(parts)
    # Arrow would keep the parts' memory, which is as much again as the table's.
    parts.clear()
    pa.default_memory_pool().release_unused()
    return _without_empty_columns(sheet)


def read_chunks(source: Source, hints: Hints) -> Iterator[Sheet]:
    """The rows of a file of any length, in chunks that all have the columns of the first."""
    names: list[str] = []
    for part in map(_without_empty_columns, _parts(source, replace(hints, in_chunks=True))):
        names = names or list(part.frame.columns)
        frame, (origin,) = part.frame.reindex(columns=names), part.origins
        for start in range(0, part.n_rows, _CHUNK_ROWS):
            rows = slice(start, start + _CHUNK_ROWS)
            yield replace(
                part,
                frame=frame.iloc[rows].reset_index(drop=True),
                block=part.block and named_block(part.block.matrix[rows], part.block.places),
                origins=[replace(origin, lines=origin.lines[rows])],
                notes=list(part.notes),
            )


def first_lines(source: Source) -> list[str]:
    """The file's first lines that are not empty. Of very long ones, a few megabytes."""
    filled = (line for _, line in islice(source.lines(), 100_000) if line.strip())
    sample = list(islice(filled, 60))
    return sample[: 1 + 4 * limits.MEGABYTE // max(map(len, sample), default=1)]


def _parts(source: Source, hints: Hints) -> Iterator[Sheet]:
    """The rows of a file, a few megabytes at a time if its format allows that."""
    start = source.head(262)
    for magic, advice in _REFUSED.items():
        if re.match(magic, start, re.DOTALL):
            raise DatasetError(f"{source.name} is {advice}.")
    readers = (read for magic, read in _READERS.items() if re.match(magic, start, re.DOTALL))
    read = read_numpy if is_numpy_zip(source) else next(readers, _read_text)
    parts = (part for part in read(source, hints) if part.n_rows)
    first = next(parts, None)
    if first is None:
        raise no_rows(source.name)
    yield first
    yield from parts


def _read_text(source: Source, hints: Hints) -> Iterator[Sheet]:
    encoding = source.text_encoding.removesuffix("-sig")
    for part in _text_parts(source, hints):
        part.reading["encoding"] = encoding
        if encoding != "utf-8" and not isinstance(source.encoding, str):
            said = f"{source.name} was read as {encoding} text."
            part.notes.insert(0, Caution(f"{said} If names look wrong, name its encoding."))
        yield part


def _text_parts(source: Source, hints: Hints) -> Iterator[Sheet]:
    start, name = source.start(1000), re.sub(r"\.(gz|bz2|xz)$", "", source.name.lower())
    is_named = name.endswith((".json", ".jsonl", ".ndjson"))
    if _JSON.match(start) or (is_named and start.lstrip().startswith(("[", "{", "//", "```"))):
        return read_json(source, hints)
    if not hints.in_chunks:
        limits.LINES.check(source.sizes.n_lines, source.name)
    sample = first_lines(source)
    if not sample:
        raise no_rows(source.name)
    if ".arff" in name or _ARFF.match(source.start(limits.MEGABYTE // 4)):
        return read_arff(source, hints)
    if _are_texts(name, sample, hints):
        return read_fasttext(source, hints.inputs[0])
    if not hints.header and is_fasttext(sample):
        return read_fasttext(source)
    if not hints.header and is_libsvm(sample):
        return read_libsvm(source, hints)
    return read_delimited(source, sample, hints)


def _are_texts(file: str, sample: list[str], hints: Hints) -> bool:
    """Whether new rows are a text on each line, for a model of one column.

    If training had a header, so must any file but a .txt: else a misnamed column would pass.
    """
    is_plain = hints.only_text and file.endswith(".txt")
    if len(hints.inputs) != 1 or not (hints.separator or is_plain):
        return False
    cells = [sample[0], *re.split("[,;|\t]", sample[0])]
    is_header = loosely(hints.inputs[0]) in (loosely(cell.strip().strip('"')) for cell in cells)
    # In prose, a space follows a comma.
    marks = hints.separator or [mark for mark in "\t;|," if f"{mark} " not in sample[0]]
    is_table = hints.separator != "\n" and any(fit(sample, mark)[0] > 0.5 for mark in marks)
    return not (is_header or is_table)


def _without_empty_columns(sheet: Sheet) -> Sheet:
    """Without columns that have neither a name nor a value. A nameless first one is an index."""
    is_table = bool(sheet.origins[0].page)
    nameless = [name for name in sheet.names if is_table and re.fullmatch(r"\(column \d+\)", name)]
    empty = [name for name in nameless if (sheet.texts(name) == "").all()]
    sheet.frame = sheet.frame.drop(columns=empty)
    if set(sheet.names[:1]).isdisjoint(nameless):
        return sheet
    names, _ = unique_names(["(index)", *sheet.names[1:]])
    return sheet.renamed(dict(zip(sheet.names, names, strict=True)))
