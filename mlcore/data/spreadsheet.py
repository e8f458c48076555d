"""Tables as files in which text stays text when a spreadsheet opens them."""

import io
import math
import re
from numbers import Real
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    import pandas as pd

# What a spreadsheet would run as a formula, and numbers that it would rewrite, such as 593.70.
_AT_RISK = re.compile(r"'*(?:\s*[=+@-]|[\t\r]|(?:\d*\.\d*0|0\d+\.\d+|\d+\.|[\d.]+[eE][+-]?\d+)$)")
_SHEET_ROWS, _SHEET_COLUMNS, _CELL_CHARACTERS = 2**20, 2**14, 32_767
# A workbook cannot hold these, or gives them back changed.
_NOT_IN_A_CELL = re.compile(r"[\x00-\x08\x0b-\x1f\ufffe\uffff]")


def table_bytes(frame: "pd.DataFrame", suffix: str) -> bytes:
    """The columns as ``.parquet`` or ``.xlsx``, which keep text exactly, or else as guarded CSV."""
    writers = {"parquet": _parquet, "xlsx": _xlsx}
    return writers.get(suffix.lower().lstrip("."), spreadsheet_csv)(frame)


def spreadsheet_csv(frame: "pd.DataFrame") -> bytes:
    """The columns, without the index. Text at risk gets a leading apostrophe; numbers never do."""
    safe = frame.copy(deep=False)
    for at, dtype in enumerate(frame.dtypes):
        if dtype.kind == "O":
            safe.isetitem(at, frame.iloc[:, at].astype(object).map(guard))
    header = [guard(str(name)) for name in frame.columns]
    text = safe.to_csv(index=False, header=header, lineterminator="\r\n")
    # Excel takes a file without a byte order mark for the local code page.
    return text.encode("utf-8" if text.isascii() else "utf-8-sig")


def unguard(text: str) -> str:
    """A cell as it was before ``spreadsheet_csv`` wrote it."""
    return text[1:] if text.startswith("'") and _AT_RISK.match(text) else text


def guard(cell: Any) -> Any:
    return f"'{cell}" if isinstance(cell, str) and _AT_RISK.match(cell) else cell


def _parquet(frame: "pd.DataFrame") -> bytes:
    """A Parquet column has one type, so a mixed one is written as text."""
    from pandas.api.types import infer_dtype

    plain = frame.rename(columns=str)
    plain.attrs = {}
    for at, (_, column) in enumerate(frame.items()):
        if hasattr(column, "sparse"):
            plain.isetitem(at, column.sparse.to_dense())
        elif infer_dtype(column) in ("mixed", "mixed-integer"):
            plain.isetitem(at, column.map(str, na_action="ignore"))
    return plain.to_parquet(index=False)


def _xlsx(frame: "pd.DataFrame") -> bytes:
    from openpyxl import Workbook
    from openpyxl.cell import WriteOnlyCell

    if len(frame) >= _SHEET_ROWS or frame.shape[1] > _SHEET_COLUMNS:
        raise ValueError("The table is too large for an xlsx sheet. Save it as Parquet or CSV.")
    rows = frame.astype(object).where(frame.notna(), None).itertuples(index=False, name=None)
    values = [[_sheet_value(value) for value in row] for row in [map(str, frame.columns), *rows]]
    book = Workbook(write_only=True)
    sheet = book.create_sheet("Table")
    for row in values:
        cells = [WriteOnlyCell(sheet, value) for value in row]
        for cell, value in zip(cells, row, strict=True):
            if isinstance(value, str):
                cell.data_type = "s"  # Never a formula or an error.
        sheet.append(cells)
    content = io.BytesIO()
    book.save(content)
    return content.getvalue()


def _sheet_value(value: Any) -> Any:
    """A sheet keeps 15 digits, so a longer whole number is written as text."""
    if value is None or (isinstance(value, Real) and abs(float(value)) < 1e15):
        return value
    if isinstance(value, float) and math.isfinite(value):
        return value
    text = str(value)
    if len(text) > _CELL_CHARACTERS or _NOT_IN_A_CELL.search(text):
        raise ValueError(
            f"An xlsx cell cannot hold {text[:40]!r}, as it is too long or has a control "
            "character. Save the table as Parquet or CSV."
        )
    return text
