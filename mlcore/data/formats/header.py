"""Finding the header among the first rows of a plain table."""

from collections import Counter

from mlcore.data.errors import DatasetError, counted, listing
from mlcore.data.formats.numerals import looks_numeric
from mlcore.data.formats.table import truth
from mlcore.data.spreadsheet import unguard

# A row's line in the file, and its cells.
Row = tuple[int, list[str]]


def extent(cells: list[str]) -> int:
    """How many cells there are up to the last that is not empty."""
    return next((at for at in range(len(cells), 0, -1) if cells[at - 1].strip()), 0)


def find_header(file: str, rows: list[Row], notes: list[str]) -> tuple[list[str], int]:
    """The names, empty where a column has none, and how many of ``rows`` come before the data."""
    width = Counter(extent(cells) for _, cells in rows).most_common(1)[0][0]
    most_filled = sorted(_n_filled(cells) for _, cells in rows)[len(rows) // 2]
    wide = (
        at
        for at, (_, cells) in enumerate(rows)
        if extent(cells) >= width and _n_filled(cells) > most_filled / 2 and cells[0][:1] != "#"
    )
    at = next(wide, 0)
    # A title may be as wide as the table, but then it has gaps where the next row has names.
    while at + 1 < len(rows) and _is_title(rows[at][1], rows[at + 1][1]):
        at += 1
    if at and _has_values(rows[at][1]) and _is_short_header(rows[at - 1][1], width):
        at -= 1
    line, cells = rows[at]
    names = [unguard(cell.strip()) for cell in cells[: extent(cells)]]
    if at:
        notes.append(f"Skipped {counted(at, 'line')} of text above line {line} of {file}.")
    # pandas numbers the columns that have no name.
    is_numbered = len(names) > 3 and names[1:] == [
        str(n + bool(names[0])) for n in range(len(names) - 1)
    ]
    if not is_numbered and all(_is_value(cell) for cell in cells if cell.strip()):
        notes.append(f"{file} has no header, so its columns are named by their number.")
        return [f"column {number}" for number in range(1, len(cells) + 1)], at
    if len(names) == width - 1 and all(extent(c) == width for _, c in rows[at + 1 :]):
        # R leaves out the name of its row names. Anything else would shift every name.
        first = [cells[0] for _, cells in rows[at + 1 :]]
        if len(cells) == len(names) and first == [str(n + 1) for n in range(len(first))]:
            names.insert(0, "")
        elif first:
            raise DatasetError(
                f"{file}, line {line}: the header has one name fewer than the rows have cells. "
                "Add the missing name; for R's row names, put “id” first."
            )
    if len(rows) > at + 1 and _is_like_data(cells, rows[at + 1][1]):
        notes.append(f"Line {line} of {file} was taken as the header, though it looks like data.")
    if twice := [name for name, count in Counter(names).items() if name and count > 1]:
        raise DatasetError(
            f"{file}, line {line}: the header has {listing(twice)} more than once. Give each "
            "column a name of its own, all in one row."
        )
    return names, at + 1


def _n_filled(cells: list[str]) -> int:
    return sum(bool(cell.strip()) for cell in cells)


def _is_value(cell: str) -> bool:
    return looks_numeric(cell.strip()) or (len(cell.strip()) > 1 and truth(cell) is not None)


def _has_values(cells: list[str]) -> bool:
    return any(map(_is_value, cells))


def _is_title(cells: list[str], below: list[str]) -> bool:
    gaps = _n_filled(below[1:]) > _n_filled(cells[1:])
    return gaps and not _has_values(below)


def _is_short_header(cells: list[str], width: int) -> bool:
    """A header with a name too few or a leading #, which the search for a wide row passes over."""
    return _n_filled(cells) >= max(2, width - 1) and not all(map(_is_value, cells))


def _is_like_data(cells: list[str], below: list[str]) -> bool:
    return _has_values(cells) and list(map(_is_value, cells)) == list(map(_is_value, below))
