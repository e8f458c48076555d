"""What a cell says, however it is spelled."""

import json
import unicodedata
from collections import Counter
from collections.abc import Collection, Iterable
from itertools import chain
from typing import Any

import numpy as np
import pandas as pd

from mlcore.arrays import Integers
from mlcore.data.errors import DatasetError
from mlcore.wording import quoted

# One column: a Series, or for a few rows that came as dicts an array of objects.
Cells = Any

MISSING = ["", "?", "NA", "N/A", "n/a", "#N/A", "NaN", "nan", "NULL", "null", "<NA>"]
# Thai, Lao, Burmese, Khmer, Japanese and Chinese put no spaces between words.
UNSPACED = "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff"
# A spreadsheet saves TRUE and FALSE in its own language.
_YES = "1 1.0 +1 true t yes y ja oui sí wahr vrai verdadero verdadeiro vero waar prawda истина"
_NO = "0 0.0 false f no n nein nee non falsch faux falso onwaar fałsz ложь"
_TRUTHS = dict.fromkeys(_YES.split(), 1) | dict.fromkeys(_NO.split(), 0)


class BadCell(DatasetError):
    """The first of the ``wrong`` cells, which its column's role cannot use.

    ``row`` is its index, which for a data set's cells is its position in the table.
    """

    def __init__(self, column: str, cells: Cells, wrong: Any, complaint: str) -> None:
        self.row, cell = next(pd.Series(cells)[np.ravel(wrong)].items())
        super().__init__(f"{quoted(cell_text(cell))} in the column {quoted(column)} {complaint}")


def truth(text: str) -> int | None:
    """1 for a way of saying yes, 0 for a way of saying no, otherwise None."""
    return _TRUTHS.get(text.strip().casefold())


def loosely(text: str) -> str:
    """The text whatever its letter case, its spacing and the way that its accents are stored."""
    return " ".join(same_category(text).split())


def same_category(text: str) -> str:
    """What spellings share that differ only in letter case, outer spaces or Unicode form."""
    return unicodedata.normalize("NFKC", text).casefold().strip()


def same_tag(text: str) -> str:
    """What spellings share that differ only in letter case, spacing or a last full stop."""
    return loosely(text).rstrip(".")


def look_alikes(texts: Collection[str]) -> list[str]:
    """Those texts that would be one tag with another."""
    counts = Counter(map(same_tag, texts))
    return [text for text in texts if counts[same_tag(text)] > 1]


def number_text(number: float) -> str:
    """The shortest text that reads back as the same number."""
    return repr(float(number)).removesuffix(".0")


def list_text(items: Iterable[str]) -> str:
    """A cell that holds a list, whatever is in its items."""
    escaped = (item.replace("\\", "\\\\").replace("'", "\\'") for item in items)
    return "[" + ", ".join(f"'{item}'" for item in escaped) + "]"


def cell_text(cell: Any) -> str:
    """Any cell as text without outer spaces. A missing one is empty."""
    if isinstance(cell, str):
        # Half of a surrogate pair, as JSON can hold, is no character.
        cell = cell if cell.isascii() else cell.encode(errors="replace").decode()
        return cell.replace("\N{NO-BREAK SPACE}", " ").strip()
    if isinstance(cell, set | frozenset):
        return cell_text(sorted(map(str, cell)))
    if isinstance(cell, dict | list | tuple | np.ndarray):
        return cell_text(_written_out(cell))
    if pd.isna(cell):
        return ""
    if isinstance(cell, pd.Timedelta):
        return number_text(cell.total_seconds())
    return number_text(cell) if isinstance(cell, float) else str(cell)


def _written_out(cell: Any) -> str:
    """An object, or a list that holds more than plain values, is written as JSON."""
    if isinstance(cell, dict) or any(isinstance(item, dict | list | np.ndarray) for item in cell):
        return json.dumps(cell, default=_plain, ensure_ascii=False, skipkeys=True)
    return list_text(map(str, cell))


def _plain(value: Any) -> Any:
    return value.tolist() if isinstance(value, np.ndarray | np.generic) else str(value)


def as_text(cells: pd.Series, gap: str = "") -> pd.Series:
    """A column as text without outer spaces. A missing value is ``gap``."""
    if isinstance(cells.dtype, pd.StringDtype):
        return cells.astype("str").fillna(gap).str.replace("\N{NO-BREAK SPACE}", " ").str.strip()
    codes, texts = distinct(cells, gap)
    return pd.Series(pd.array(texts, "str")[codes], cells.index)


def cell_texts(cells: Cells) -> Any:
    """Each cell's text, in an array of objects."""
    if isinstance(cells.dtype, pd.StringDtype):
        return as_text(cells).to_numpy(object, copy=True)
    return np.array([cell_text(cell) for cell in cells.tolist()], dtype=object)


def all_bytes(cells: Any) -> bytes:
    """The text of an Arrow column in one piece, which is quick to search. Numbers have none."""
    pieces = (chunk.buffers()[2:] for chunk in getattr(cells, "chunks", [cells]))
    return b"".join(filter(None, chain.from_iterable(pieces)))


def distinct(cells: Cells, gap: str = "") -> tuple[Integers, list[str]]:
    """Each cell's position among the column's different texts, and those texts.

    One of them is always ``gap``, which stands for a missing value.
    """
    marks = cells.to_numpy() if cells.dtype == np.int64 else np.arange(0)
    if marks.size and marks.min() == 0 and marks.max() == 1:
        return marks, ["0", "1", gap]
    codes, found = pd.factorize(cell_texts(cells) if cells.dtype == object else cells)
    places: dict[str, int] = {}
    texts = [*map(cell_text, found.tolist()), gap]
    merged = np.array([places.setdefault(text, len(places)) for text in texts])
    return merged[codes], list(places)


def match_names(own_names: Collection[str], wanted: Collection[str]) -> dict[str, str]:
    """Each wanted column: spelled the same, or else the only one that differs in case or spaces."""
    own = set(own_names)
    found = {name: name for name in wanted if name in own}
    absent = {loosely(str(name)): name for name in wanted if name not in own}
    others = {name: loosely(str(name)) for name in own - found.keys()} if absent else {}
    counts = Counter(others.values())
    alike = {
        absent[key]: name for name, key in others.items() if key in absent and counts[key] == 1
    }
    return found | alike
