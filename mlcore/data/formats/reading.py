"""Telling a file's format from its content, and reading it."""

import codecs
import csv
import re
from itertools import islice

from mlcore.data import limits
from mlcore.data.errors import DatasetError
from mlcore.data.formats.arff import read_arff
from mlcore.data.formats.delimited import fit, names_the_input, read_delimited
from mlcore.data.formats.labelled_lines import is_fasttext, is_libsvm, read_fasttext, read_libsvm
from mlcore.data.formats.matrices import read_matlab, read_numpy
from mlcore.data.formats.source import Source
from mlcore.data.formats.table import Hints, Table, loosely
from mlcore.data.formats.workbook import read_workbook

_OTHER_FORMATS = {
    b"\xd0\xcf\x11\xe0": "an old or password-protected Excel file. Save it as a plain xlsx or CSV",
    b"Rar!": "a RAR archive. Unpack it first",
    b"7z\xbc\xaf": "a 7z archive. Unpack it first",
    b"\x89HDF": "an HDF5 file. Save its matrices as npz, or its table as Parquet",
    b"ARROW1": "an Arrow file. Save it as Parquet",
    **dict.fromkeys(
        (b"\x80\x02", b"\x80\x03", b"\x80\x04", b"\x80\x05"),
        "a pickle, which is not read, as that could run code. Save it as Parquet, CSV or npz",
    ),
    b"%PDF": "a PDF. Use the table that it was made from",
}
_JSON = re.compile(r"""\s*(\{\s*"[^\n]*"\s*:|\[\s*(\{\s*["}]|\[\s*"))""")
_JSON_NAME = re.compile(r"\.(nd)?jsonl?(\.(gz|bz2|xz))?$", re.IGNORECASE)
_PLAIN_NAME = re.compile(r"\.txt(\.(gz|bz2|xz))?$", re.IGNORECASE)
_SAMPLE_LINES = 60
_NO_HINTS = Hints()


def read_table(source: Source, hints: Hints = _NO_HINTS) -> Table:
    start = source.head(262)
    if start[257:] == b"ustar" and b"\0" in start:
        raise DatasetError(f"{source.name} is a tar archive. Unpack it first, or pack it as a zip.")
    for magic, advice in _OTHER_FORMATS.items():
        if start.startswith(magic):
            raise DatasetError(f"{source.name} is {advice}.")
    if start.startswith(b"PAR1") and (b"\0" in start or not start.isascii()):
        from mlcore.data.formats.records import read_parquet

        table = read_parquet(source, hints)
    elif start.startswith(b"MATLAB") and start[126:128] in (b"IM", b"MI"):
        table = read_matlab(source, hints)
    elif start.startswith(b"\x93NUMPY") or source.is_numpy_zip():
        table = read_numpy(source, hints)
    elif source.is_zip():
        table = read_workbook(source, hints)
    else:
        table = _read_text(source, hints)
        encoding = codecs.lookup(source.text_encoding).name
        if source.encoding is None and encoding != "utf-8":
            table.notes.insert(
                0,
                f"{source.name} was read as {encoding} text. If names look wrong, name its "
                "encoding.",
            )
    if table.n_rows == 0:
        raise DatasetError(f"{source.name} has a header but no rows. Add the data.")
    return table


def first_lines(source: Source) -> list[str]:
    """The first that are not empty."""
    sample: list[str] = []
    for line in islice(filter(str.strip, source.lines()), _SAMPLE_LINES):
        sample.append(line)
        if sum(map(len, sample)) > limits.LINE_LENGTH.most:
            break
    return sample


def _read_text(source: Source, hints: Hints) -> Table:
    start = source.text(1000)
    is_named = _JSON_NAME.search(source.name) and start.lstrip().startswith(("[", "{", "//", "```"))
    if is_named or _JSON.match(start):
        from mlcore.data.formats.records import read_json

        return read_json(source, hints)
    # The csv module, which liac-arff uses too, has one limit for the whole process.
    csv.field_size_limit(max(csv.field_size_limit(), limits.LINE_LENGTH.most))
    lines = (line for text in source.lines() if (line := text.strip().lower()))
    first = next((line for line in lines if line[0] not in "%#"), "")
    if not first:
        raise DatasetError(f"{source.name} is empty. Choose a file with a header and rows.")
    if first.startswith(("<?xml", "<!doctype", "<html", "<labels")):
        raise DatasetError(f"{source.name} holds XML or HTML. Save its table as CSV or xlsx.")
    if first.startswith(("@relation", "@attribute")) or ".arff" in source.name.lower():
        return read_arff(source)
    sample = first_lines(source)
    if _are_texts(source.name, sample, hints):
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
    is_plain = hints.only_text and bool(_PLAIN_NAME.search(file))
    if len(hints.inputs) != 1 or not (hints.separator or is_plain):
        return False
    if names_the_input(sample[0], hints):
        return False
    cells = (cell.strip().strip('"') for cell in re.split("[,;|\t]", sample[0]))
    if loosely(hints.inputs[0]) in map(loosely, cells):
        return False
    # In prose, a space follows a comma.
    marks = hints.separator or [mark for mark in "\t;|," if f"{mark} " not in sample[0]]
    return hints.separator == "\n" or all(fit(sample, mark)[0] <= 0.5 for mark in marks)
