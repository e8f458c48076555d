"""Tables as files: the user's own with columns added or labels changed, and those that we make.

Text stays text when a spreadsheet opens any of them.
"""

import codecs
import csv
import io
import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack
from copy import copy
from dataclasses import dataclass, replace
from itertools import chain, groupby
from numbers import Real
from typing import IO, Any
from zipfile import ZIP_DEFLATED, ZipFile

import pandas as pd
import pyarrow as pa
from pandas.api.types import infer_dtype

from mlcore.data import limits
from mlcore.data.columns.cells import as_text
from mlcore.data.dataset import Dataset
from mlcore.data.formats.delimited import csv_rows
from mlcore.data.formats.formulas import guard
from mlcore.data.formats.sheet import Origin, Page, unique_names
from mlcore.data.labels.edits import Changes, changed_cells

# A workbook cannot hold these, or gives them back changed.
_NOT_IN_A_CELL = re.compile(r"[\x00-\x08\x0b-\x1f\ufffe\uffff]")
# A sheet keeps 15 digits, and no zero in front. In 1,250 or 1.250, the mark may part thousands.
_PLAIN_NUMBER = re.compile(
    r"(?!.{17}|-?[1-9]\d{0,2}[.,]\d{3}$)-?(?:0|[1-9]\d{0,14})(?:[.,](\d+))?", re.ASCII
)


@dataclass(frozen=True)
class _Piece:
    """Some rows of a set's table as they are to be written. Its index has their positions."""

    data: Dataset
    origins: Sequence[Origin]
    frame: pd.DataFrame
    changes: Changes

    @classmethod
    def of(cls, data: Dataset, added: pd.DataFrame | None, changes: Changes) -> "_Piece":
        limits.CELLS.check(data.n_rows * len(data.roles), data.name)
        own = data.table.reset_index(drop=True)
        for name, cells in pd.DataFrame.from_dict(changes, "index").reindex(own.index).items():
            own[name] = cells.fillna(as_text(own[name])) if name in own else cells
        both = own if added is None else pd.concat([own, added.reset_index(drop=True)], axis=1)
        names, _ = unique_names(map(str, both.columns))
        return cls(data, data.origins, both.set_axis(names, axis=1), changes)

    @property
    def pages(self) -> list[Page]:
        """Where each run of rows stands, if all come from one file that is as it was."""
        pages = [origin.page for origin in self.origins if origin.page]
        is_whole = len(pages) == len(self.origins) and len(_files(self.origins)) == 1
        return pages if is_whole and pages[0].source.stamp == pages[0].stamp else []

    @property
    def additions(self) -> pd.DataFrame:
        """The columns that the file lacks, such as labels from a second file."""
        in_file = {name for page in self.pages for name in page.places}
        return self.frame[[name for name in self.frame.columns if name not in in_file]]

    def edits(self, values: Callable[[pd.Series], list[Any]]) -> Iterator[tuple[Any, ...]]:
        """For each row: its page and line, its changed cells by place, and its added values."""
        runs = zip(self.pages, self.origins, strict=True)
        lines = [(page, line) for page, origin in runs for line in origin.lines.tolist()]
        columns = [values(cells) for _, cells in self.additions.items()]
        for (page, line), position, *added in zip(lines, self.frame.index, *columns, strict=True):
            changed, places = self.changes.get(position, {}), page.places
            yield page, line, {places[n]: changed[n] for n in changed if n in places}, added


def own_suffix(data: Dataset) -> str:
    """The kind of file that gives the user's table back most like it came."""
    page = data.origins[0].page if data.origins else None
    if len(_files(data.origins)) > 1:
        return ".zip"
    return ".xlsx" if page and page.name else ".tsv" if page and page.separator == "\t" else ".csv"


def own_table(
    data: Dataset,
    suffix: str,
    *,
    added: pd.DataFrame | None = None,
    labels: Mapping[int, Any] | None = None,
    sheets: Mapping[str, pd.DataFrame] | None = None,
) -> bytes:
    """Every row of the set's table, with the same cells in the same order.

    Parameters
    ----------
    suffix : ".xlsx", ".parquet", ".tsv", or ".zip" for each file of a pair. Any other gives CSV.
        In its own kind, a CSV file keeps its dialect, and a workbook its other sheets and formats.
    added : columns to put after the table's own, with a row for each of ``data.table``.
    labels : by a row's position in ``data.table``, the 0/1 vector that its label cells are to say.
    sheets : further sheets for a workbook, by name.
    """
    whole, content = _Piece.of(data, added, changed_cells(data, labels or {})), io.BytesIO()
    if suffix.lower() != ".zip":
        _write(content, suffix, iter([whole]), sheets or {})
        return content.getvalue()
    with ZipFile(content, "w", ZIP_DEFLATED) as archive:
        rest = whole.frame
        for part, origins in zip(("train", "test"), _files(data.origins), strict=False):
            n_rows = sum(len(origin.lines) for origin in origins)
            piece, rest = _Piece(data, origins, rest[:n_rows], whole.changes), rest[n_rows:]
            ending, file = own_suffix(replace(data, origins=origins)), io.BytesIO()
            _write(file, ending, iter([piece]), sheets or {})
            archive.writestr(f"table-{part}{ending}", file.getvalue())
    return content.getvalue()


def write_chunks(
    stream: IO[bytes], suffix: str, chunks: Iterable[tuple[Dataset, pd.DataFrame]]
) -> None:
    """As ``own_table``, for the chunks of ``row_chunks``, each with the columns to add to it.

    Only a workbook is held in memory whole.
    """
    _write(stream, suffix, (_Piece.of(chunk, added, {}) for chunk, added in chunks), {})


def table_bytes(frame: pd.DataFrame, suffix: str) -> bytes:
    """The columns as ``.parquet`` or ``.xlsx``, which keep text exactly, or else as guarded CSV."""
    content = io.BytesIO()
    _write_frames(content, suffix.lower().lstrip("."), [frame], {}, ())
    return content.getvalue()


def spreadsheet_csv(frame: pd.DataFrame) -> bytes:
    """The columns, without the index. Text that a spreadsheet would run gets an apostrophe."""
    return table_bytes(frame, "csv")


def _files(origins: Sequence[Origin]) -> list[tuple[Origin, ...]]:
    runs = groupby(origins, lambda origin: id(origin.page.source) if origin.page else origin.file)
    return [tuple(run) for _, run in runs]


def _write(
    stream: IO[bytes], suffix: str, pieces: Iterator[_Piece], sheets: Mapping[str, pd.DataFrame]
) -> None:
    first, kind = next(pieces), suffix.lower().lstrip(".")
    page, pieces = next(iter(first.pages), None), chain([first], pieces)
    if page and page.name and kind == "xlsx":
        _copy_workbook(stream, page, pieces, sheets)
    elif page and page.separator and kind not in ("xlsx", "parquet"):
        _copy_csv(stream, first, "\t" if kind == "tsv" else page.separator, pieces)
    else:
        numbers = [name for name, role in first.data.roles.items() if role in ("number", "label")]
        # Parquet gets a text file's columns as text, as numbers may turn to words further on.
        is_text = kind == "parquet" and first.origins and first.origins[0].unit == "line"
        texts = [name for name in first.frame if is_text and name in first.data.written]
        frames = (
            p.frame.assign(**{name: as_text(p.frame[name]) for name in texts}) for p in pieces
        )
        _write_frames(stream, kind, frames, sheets, numbers)


def _write_frames(
    stream: IO[bytes],
    kind: str,
    frames: Iterable[pd.DataFrame],
    sheets: Mapping[str, pd.DataFrame],
    numbers: Sequence[str],
) -> None:
    """In a workbook, the columns of ``numbers`` become numbers where their text is a plain one."""
    if kind == "xlsx":
        from openpyxl import Workbook

        _save(Workbook(write_only=True), stream, {"Table": pd.concat(frames), **sheets}, numbers)
    elif kind == "parquet":
        _write_parquet(stream, frames)
    else:
        for at, frame in enumerate(frames):
            safe = frame.copy(deep=False)
            for place, (_, cells) in enumerate(frame.items()):
                if cells.dtype.kind == "O":
                    safe.isetitem(place, cells.astype(object).map(guard))
            header = False if at else [guard(str(name)) for name in frame.columns]
            separator = "\t" if kind == "tsv" else ","
            text = safe.to_csv(sep=separator, index=False, header=header, lineterminator="\r\n")
            # Excel takes a file without a byte order mark for the local code page.
            stream.write(text.encode("utf-8" if at or text.isascii() else "utf-8-sig", "replace"))


def _write_parquet(stream: IO[bytes], frames: Iterable[pd.DataFrame]) -> None:
    """A Parquet column has one type, so a mixed one is written as text."""
    from pyarrow.parquet import ParquetWriter

    with ExitStack() as stack:
        writer = None
        for frame in frames:
            plain = pd.DataFrame({str(name): _of_one_type(cells) for name, cells in frame.items()})
            table = pa.Table.from_pandas(plain, writer and writer.schema, preserve_index=False)
            writer = writer or stack.enter_context(ParquetWriter(stream, table.schema))
            writer.write_table(table)


def _of_one_type(cells: pd.Series) -> pd.Series:
    if infer_dtype(cells) in ("mixed", "mixed-integer", "empty"):
        return as_text(cells).mask(cells.isna())
    return cells.sparse.to_dense() if hasattr(cells, "sparse") else cells


def _copy_csv(stream: IO[bytes], first: _Piece, separator: str, pieces: Iterator[_Piece]) -> None:
    """The file's own lines, also those that are no rows, in UTF-8."""
    page, names = first.pages[0], [guard(name) for name in first.additions.columns]
    width, has_commas = max(page.places.values()) + 1, _has_decimal_commas(first.data, page)

    def texts(cells: pd.Series) -> list[str]:
        written = cells.astype("str").fillna("")
        if cells.dtype.kind == "f" and has_commas:
            written = written.str.replace(".", ",")
        return list(map(guard, written)) if cells.dtype.kind == "O" else written.tolist()

    is_marked = page.source.text_encoding != "utf-8" or not "".join(names).isascii()
    ending = "\r\n" if b"\r" in page.source.head(limits.MEGABYTE).partition(b"\n")[0] else "\n"
    out = codecs.getwriter("utf-8-sig" if is_marked else "utf-8")(stream, "replace")
    writer, header = csv.writer(out, delimiter=separator, lineterminator=ending), None
    edits = chain.from_iterable(piece.edits(texts) for piece in pieces)
    _, wanted, changed, added = next(edits)
    for line, cells in csv_rows(page, page.source.lines()):
        cells = [cell if cell[:1] == "'" else guard(cell) for cell in cells]
        if line == wanted:
            cells = [guard(changed[at]) if at in changed else own for at, own in enumerate(cells)]
            cells = [*cells[:width], *added] if added else cells
            _, wanted, changed, added = next(edits, (page, 0, {}, ()))
        elif names and (line == page.header or cells == header):
            # R leaves out the name of its row names.
            header, cells = cells, [*[""] * (width - len(cells)), *cells[:width], *names]
        elif len(cells) == width:
            cells += [""] * len(names)
        writer.writerow(cells)


def _has_decimal_commas(data: Dataset, page: Page) -> bool:
    columns = [column for column in data.columns if column.role == "number"]
    numbers = "".join("".join(as_text(data.cells(c.name).iloc[:50])) for c in columns[:50])
    has_commas = "," in numbers and any(column.decimal == "," for column in columns)
    return has_commas or (page.separator == ";" and "." not in numbers)


def _copy_workbook(
    stream: IO[bytes], page: Page, pieces: Iterator[_Piece], sheets: Mapping[str, pd.DataFrame]
) -> None:
    from openpyxl import load_workbook

    book = load_workbook(io.BytesIO(page.source.head(-1)), rich_text=True)
    for piece in pieces:
        for own in (own for own in piece.pages if own.header):
            beside = book[own.name].cell(own.header, max(own.places.values()) + 1)
            for step, name in enumerate(piece.additions.columns, 1):
                cell = _fill(beside.offset(column=step), name)
                for style in ("font", "fill", "border"):
                    setattr(cell, style, copy(getattr(beside, style)))
        for own, line, changed, added in piece.edits(_values):
            for place, text in changed.items():
                value = {"True": True, "False": False, "": None}.get(text, text)
                _fill(book[own.name].cell(line, place + 1), value, is_number=True)
            for column, value in enumerate(added, max(own.places.values()) + 2):
                _fill(book[own.name].cell(line, column), value)
    _save(book, stream, sheets, ())


def _save(
    book: Any, stream: IO[bytes], sheets: Mapping[str, pd.DataFrame], numbers: Sequence[str]
) -> None:
    """With further sheets. All are checked first, as one that is half written cannot be closed."""
    from openpyxl.cell import WriteOnlyCell

    if any(len(frame) >= 2**20 or frame.shape[1] > 2**14 for frame in sheets.values()):
        raise ValueError("The table is too large for an xlsx sheet. Save it as Parquet or CSV.")
    checked = {
        title: [[_sheet_value(str(name)), *_values(cells)] for name, cells in frame.items()]
        for title, frame in sheets.items()
    }
    for title, columns in checked.items():
        sheet, are_numbers = book.create_sheet(title), sheets[title].columns.isin(numbers)
        for at, row in enumerate(zip(*columns, strict=True)):
            pairs = zip(row, are_numbers & (at > 0), strict=True)
            sheet.append([_fill(WriteOnlyCell(sheet), own, is_number=may) for own, may in pairs])
    book.save(stream)


def _values(cells: pd.Series) -> list[Any]:
    return [_sheet_value(value) for value in cells.astype(object).where(cells.notna(), None)]


def _sheet_value(value: Any) -> Any:
    """A sheet keeps 15 digits, so a longer whole number is written as text."""
    largest = float("inf") if isinstance(value, float) else 1e15
    if value is None or (isinstance(value, Real) and abs(float(value)) < largest):
        return value
    text = str(value)
    if len(text) > 32_767 or _NOT_IN_A_CELL.search(text):
        raise ValueError(
            f"An xlsx cell cannot hold {text[:40]!r}, as it is too long or has a control "
            "character. Save the table as Parquet or CSV."
        )
    return text or None


def _fill(cell: Any, value: Any, *, is_number: bool = False) -> Any:
    """With ``is_number``, the text of a plain number becomes one, shown with as many decimals."""
    plain = _PLAIN_NUMBER.fullmatch(value) if is_number and isinstance(value, str) else None
    if plain:
        value = float(value.replace(",", ".")) if plain[1] else int(value)
    if plain and plain[1] and plain[1].endswith("0"):
        cell.number_format = "0." + "0" * len(plain[1])
    cell.value = value
    if isinstance(value, str):
        cell.data_type = "s"  # Never a formula or an error.
    return cell
