"""Excel workbooks (xlsx)."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import chain, islice
from typing import Any

from mlcore.data import limits
from mlcore.data.errors import DatasetError, listing, quoted
from mlcore.data.formats.grid import read_grid
from mlcore.data.formats.header import Row
from mlcore.data.formats.source import Source
from mlcore.data.formats.table import Hints, Table

# Shorter or narrower than this, a sheet is a cover page or a note.
_SAMPLE_ROWS = 60
_FEWEST_ROWS = 3


def read_workbook(source: Source, hints: Hints) -> Table:
    """The first visible sheet that holds a table. A formula gives its last saved value."""
    # openpyxl parses through defusedxml when that is installed.
    from openpyxl import load_workbook

    for member in source.members():
        if member.filename.startswith("xl/worksheets/sheet"):
            _survey(replace(source.member(member), name=source.name))
        else:
            limits.WORKBOOK_PART.check(member.file_size / limits.MEGABYTE, source.name)
    with source.open() as stream:
        try:
            book = load_workbook(stream, read_only=True, data_only=True)
            sheets = [sheet for sheet in book.worksheets if sheet.sheet_state == "visible"]
            sheet = next(chain(filter(lambda s: _holds_table(source, s), sheets), sheets))
            table = read_grid(source.name, _rows(source, sheet), ".", hints, ragged=True)
        except DatasetError:
            raise
        # openpyxl passes on whatever a damaged part makes its parsers raise.
        except Exception as error:
            raise DatasetError(
                f"{source.name} cannot be read as an xlsx workbook. Save it again, or as CSV."
            ) from error
    if others := [name for name in book.sheetnames if name != sheet.title]:
        table.notes.insert(
            0, f"The sheet {quoted(sheet.title)} of {source.name} was read, not {listing(others)}."
        )
    return table


def _survey(sheet: Source) -> None:
    """Refuse a huge sheet by counting its tags, as parsing that far would take minutes."""
    n_cells = 0
    with sheet.open() as stream:
        while block := stream.read(limits.MEGABYTE):
            n_cells += block.count(b"<c ") + block.count(b"<c>")
            limits.CELLS.check(n_cells, sheet.name)


def _holds_table(source: Source, sheet: Any) -> bool:
    sample = islice(_rows(source, sheet), _SAMPLE_ROWS)
    return sum(sum(map(bool, cells)) > 1 for _, cells in sample) >= _FEWEST_ROWS


def _rows(source: Source, sheet: Any) -> Iterator[Row]:
    # The size that a sheet declares may be wrong, and rows would be cut or padded to it.
    sheet.reset_dimensions()
    n_cells = 0
    for line, values in enumerate(sheet.iter_rows(values_only=True), 1):
        n_cells += len(values)
        limits.LINES.check(line, source.name)
        limits.CELLS.check(n_cells, source.name)
        yield line, ["" if value is None else str(value) for value in values]
