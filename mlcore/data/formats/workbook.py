"""Excel workbooks (xlsx). A formula gives its last saved value."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from itertools import islice
from typing import Any

from mlcore.data import limits
from mlcore.data.columns.cells import match_names
from mlcore.data.errors import DatasetError, Question
from mlcore.data.formats.blocks import Part
from mlcore.data.formats.grid import Grid
from mlcore.data.formats.header import Row, find_header
from mlcore.data.formats.sheet import Hints, Page, Sheet
from mlcore.data.formats.source import Source, reading_as
from mlcore.wording import listing, quoted

_CELLS_AT_ONCE = 500_000


def read_workbook(source: Source, hints: Hints) -> Iterator[Sheet]:
    """The rows of the sheets that hold the table."""
    with _opened(source) as book:
        titles = _chosen(source.name, book, hints)
        others = [title for title in book.sheetnames if title not in titles]
        said = f"From {source.name}, {listing(titles)} {'was' if len(titles) == 1 else 'were'} read"
        for title in titles:
            file = f"{source.name}, sheet {quoted(title)}" if book.sheetnames[1:] else source.name
            header = find_header(file, _rows(file, book[title]), hints)
            if book.sheetnames[1:]:
                header.notes.insert(0, f"{said}, not {listing(others)}." if others else f"{said}.")
            grid = Grid(file, header, Page(source, source.stamp, title))
            rows = islice(_rows(file, book[title]), header.start - 1, None)
            for sheet in grid.sheets(_parts(grid, rows), hints.in_chunks):
                sheet.reading["sheet"] = titles if titles[1:] else title
                # Each sheet has its header on a line of its own.
                if titles[1:] and header.line:
                    del sheet.reading["header"]
                yield sheet


def _parts(grid: Grid, rows: Iterator[Row]) -> Iterator[Part]:
    while some := list(islice(rows, _CELLS_AT_ONCE // len(grid.header.names))):
        yield grid.part_of_rows(some)


def sheet_names(source: Source) -> list[str]:
    with _opened(source) as book:
        return book.sheetnames


@contextmanager
def _opened(source: Source) -> Iterator[Any]:
    # openpyxl parses through defusedxml when that is installed.
    from openpyxl import load_workbook

    for path, part in source.members.items():
        if not path.startswith("xl/worksheets/sheet"):
            part.check_size(limits.WORKBOOK_PART)
            continue
        # A huge sheet is refused by counting its tags, as parsing that far would take minutes.
        with part.open() as stream:
            blocks = iter(lambda: stream.read(limits.MEGABYTE), b"")
            n_cells = sum(block.count(b"<c ") + block.count(b"<c>") for block in blocks)
        limits.WORKBOOK_CELLS.check(n_cells, source.name)
    with source.open() as stream, reading_as("an xlsx workbook", source.name):
        yield load_workbook(stream, read_only=True, data_only=True)


def _chosen(file: str, book: Any, hints: Hints) -> list[str]:
    """The sheets that were named, or the nth that holds a table, or else the likely ones."""
    given = hints.sheet
    if isinstance(given, int | None):
        visible = [sheet for sheet in book.worksheets if sheet.sheet_state == "visible"]
        tables = [sheet for sheet in visible if _holds_table(file, sheet)] or visible[:1]
        likely = _likely(file, visible, tables, hints) if not given and visible[1:] else []
        titles = likely or [sheet.title for sheet in tables[(given or 1) - 1 :][:1]]
    else:
        wanted = [given] if isinstance(given, str) else list(given)
        found = match_names([sheet.title for sheet in book.worksheets], wanted)
        titles = [found[title] for title in wanted] if len(found) == len(wanted) else []
    if not titles:
        raise DatasetError(
            f"{file} has no table in the sheet {given or 1!r:.80}. Its sheets are "
            f"{listing(book.sheetnames)}."
        )
    return titles


def _likely(file: str, sheets: list[Any], tables: list[Any], hints: Hints) -> list[str]:
    """The sheet with the most of the wanted columns, and those that go on with its table."""
    layouts, firsts, ranks = {}, {}, {}
    for sheet in sheets:
        with suppress(DatasetError):
            header = find_header(file, _rows(file, sheet), hints)
            layouts[sheet.title] = sorted(filter(None, header.cells))
            firsts[sheet.title] = str(next(islice(_rows(file, sheet), header.start - 1, None)))
            wanted = match_names([*header.names, *header.groups], hints.names)
            ranks[sheet.title] = (len(wanted), sheet in tables)
    best = [layouts[title] for title in ranks if ranks[title] == max(ranks.values())]
    # However few its rows, a sheet with the same columns belongs to the table.
    titles = [title for title in layouts if layouts[title] in best]
    are_alike = all(layout == best[0] for layout in best)
    if are_alike and len({firsts[title] for title in titles}) == len(titles):
        return titles
    choices: dict[str, Any] = {f"The sheet {quoted(title)}": {"sheet": title} for title in titles}
    raise Question(
        f"{file} has several tables: {listing(titles)}. Say which to read, with "
        f"sheet={titles[0]!r} or --sheet.",
        choices | ({"All of them": {"sheet": titles}} if are_alike else {}),
    )


def _holds_table(file: str, worksheet: Any) -> bool:
    """With fewer than three rows of several cells among its first, a sheet is a cover or a note."""
    return sum(sum(map(bool, cells)) > 1 for _, cells in islice(_rows(file, worksheet), 60)) >= 3


def _rows(file: str, worksheet: Any) -> Iterator[Row]:
    # The size that a sheet declares may be wrong, and rows would be cut or padded to it.
    worksheet.reset_dimensions()
    n_cells = 0
    for line, values in enumerate(worksheet.iter_rows(values_only=True), 1):
        n_cells += len(values)
        limits.LINES.check(line, file)
        limits.WORKBOOK_CELLS.check(n_cells, file)
        yield line, ["" if value is None else str(value) for value in values]
