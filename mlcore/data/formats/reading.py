"""Telling a file's format from its content, and reading it."""

import codecs
import csv

from mlcore.data import limits
from mlcore.data.errors import DatasetError
from mlcore.data.formats.arff import read_arff
from mlcore.data.formats.delimited import read_delimited
from mlcore.data.formats.source import Source
from mlcore.data.formats.table import Table
from mlcore.data.formats.workbook import read_workbook

_OTHER_FORMATS = {
    b"\xd0\xcf\x11\xe0": "an old or password-protected Excel file. Save it as a plain xlsx or CSV",
    b"Rar!": "a RAR archive. Unpack it first",
    b"7z\xbc\xaf": "a 7z archive. Unpack it first",
    b"PAR1": "a Parquet file. Save it as CSV",
    b"MATLAB": "a MATLAB file. Save it as CSV",
    b"%PDF": "a PDF. Use the table that it was made from",
}


def read_table(source: Source) -> Table:
    start = source.head(262)
    if start[257:] == b"ustar" and b"\0" in start:
        raise DatasetError(f"{source.name} is a tar archive. Unpack it first, or pack it as a zip.")
    for magic, advice in _OTHER_FORMATS.items():
        if start.startswith(magic):
            raise DatasetError(f"{source.name} is {advice}.")
    table = read_workbook(source) if source.is_zip() else _read_text(source)
    if table.n_rows == 0:
        raise DatasetError(f"{source.name} has a header but no rows. Add the data.")
    return table


def _read_text(source: Source) -> Table:
    # The csv module, which liac-arff uses too, has one limit for the whole process.
    csv.field_size_limit(max(csv.field_size_limit(), limits.LINE_LENGTH.most))
    lines = (line for text in source.lines() if (line := text.strip().lower()))
    first = next((line for line in lines if line[0] not in "%#"), "")
    if not first:
        raise DatasetError(f"{source.name} is empty. Choose a file with a header and rows.")
    if first.startswith(("<?xml", "<!doctype", "<html", "<labels", '{"', '[{"')):
        raise DatasetError(f"{source.name} holds XML, HTML or JSON. Use ARFF, CSV, TSV or xlsx.")
    if first.startswith(("@relation", "@attribute")) or ".arff" in source.name.lower():
        table = read_arff(source)
    else:
        table = read_delimited(source)
    encoding = codecs.lookup(source.text_encoding).name
    if source.encoding is None and encoding != "utf-8":
        table.notes.insert(
            0, f"{source.name} was read as {encoding} text. If names look wrong, name its encoding."
        )
    return table
