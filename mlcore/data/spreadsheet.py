"""CSV in which text stays text when a spreadsheet opens it."""

import re
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    import pandas as pd

# What a spreadsheet would run as a formula, and numbers that it would rewrite, such as 593.70.
_AT_RISK = re.compile(r"'*(?:\s*[=+@-]|[\t\r]|(?:\d*\.\d*0|0\d+\.\d+|\d+\.|[\d.]+[eE][+-]?\d+)$)")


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
