"""One cell that holds several tags: parted by a mark, or as a list, an object or a 0/1 vector."""

import ast
import json
import re
import warnings
from collections import Counter
from collections.abc import Iterable, Sequence
from contextlib import suppress
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from mlcore.data.columns.cells import all_bytes, cell_text, truth

SEPARATORS = ",;|\n"
# The separator that stands for <a><b>.
ANGLES = "><"
# And the one for a comma before anything but a small letter: "Heat, Noise, day or night" has two.
BEFORE_CAPITALS = ", A"
DESCRIPTIONS = {ANGLES: "each between < and >", BEFORE_CAPITALS: "split at commas before capitals"}
# As Python, JSON, NumPy and R print a list or a set.
LIST = re.compile(r"c?\((.*)\)|\[(.*)\]|\{(.*)\}|set\(\)|character\(0\)", re.DOTALL)
# Such as frost-1 or pests: 0.
NAME_AND_VALUE = re.compile(r"(.*\S)\s*[-:=]\s*(\d)", re.DOTALL)

_IN_ANGLES = r"(?:<[^<>]+>\s*)+"
_IN_BRACKETS = r"\([^()]*\)|\[[^\[\]]*\]"
_PLAIN_WORDS = r"""[^'"\\,()\[\]]*"""
_PLAIN_ITEM = rf"""(?:'{_PLAIN_WORDS}'|"{_PLAIN_WORDS}"|[0-9]+)"""
_PLAIN_LIST = rf"\[{_PLAIN_ITEM}(?:, ?{_PLAIN_ITEM})*\]"
_NUMPY_SCALAR = re.compile(r"""np\.\w+\(('[^']*+'|"[^"]*+"|[\d.e+-]++)\)""")
_LIST_ITEM = re.compile(r"""'((?:[^'\\]|\\.)*+)'|"((?:[^"\\]|\\.)*+)"|([^,\s][^,]*+)""")
_NESTED = re.compile(r"""\[\s*[\[{"]|\{\s*(?:'[^']*+'|"[^"]*+"|\d++)\s*:""")
_LONGEST_NESTED = 1_000_000
_NAME_KEYS = ("label", "name", "tag", "value", "text", "id")
_VECTOR_MARKS = re.compile(r"""np\.\w+\(|np\.|array\(|^c\(|[][(),;|'"]""")


def separator_pattern(separator: str) -> str:
    """The separator as a regular expression. Several marks, such as ",;", stand for any of them."""
    if len(set(separator)) > 1 and set(separator) <= set(SEPARATORS):
        return f"[{separator}]"
    return ", (?![a-z])" if separator == BEFORE_CAPITALS else re.escape(separator)


def split_tags(cell: str, separator: str, *, literally: bool = False) -> list[str]:
    """The tags in a cell. A separator inside brackets parts nothing, unless ``literally``."""
    parts: Iterable[str]
    value, written = nested(cell), LIST.fullmatch(cell)
    if value is not None:
        parts = _tags_in(value, literally)
    elif separator == ANGLES and re.fullmatch(_IN_ANGLES, cell):
        parts = re.findall("<([^<>]+)>", cell)
    elif written:
        inside = _NUMPY_SCALAR.sub(r"\1", "".join(written.groups("")))
        if re.fullmatch(r"[\d\s]*", inside):
            return inside.split()
        items = _LIST_ITEM.findall(inside)
        parts = [re.sub(r"\\(.)", r"\1", "".join(item)) for item in items]
    elif literally:
        parts = cell.split(separator)
    else:
        mark = separator_pattern(separator)
        parts = re.findall(rf"(?s)((?:{_IN_BRACKETS}|(?!{mark}).)*+)(?:{mark}|$)", cell)
    # Half of a surrogate pair, as JSON can hold, is no character.
    return [part.strip().encode(errors="replace").decode() for part in parts if part.strip()]


def all_tags(cells: pd.Series, separator: str, *, literally: bool = False) -> pd.Series:
    """Every tag of every cell, as a category under its cell's index.

    Arrow splits the plain cells and the plain lists, and ``split_tags`` the others.
    """
    is_plain = np.full(len(cells), separator_pattern(separator) == re.escape(separator))
    content = all_bytes(pa.array(cells))
    if any(mark in content for mark in b"[{(<"):
        is_plain &= ~cells.str.contains(r"[\[{(<]").to_numpy()
    rest = cells[~is_plain]
    is_list = rest.str.fullmatch(_PLAIN_LIST)
    others = rest[~is_list]
    parsed = {cell: split_tags(cell, separator, literally=literally) for cell in others.unique()}
    pieces = pd.concat(
        [
            _split(cells[is_plain], separator),
            _split(rest[is_list], ",").str.strip("[]'\" "),
            others.map(parsed).explode().dropna().astype("str"),
        ]
    )
    codes, found = pd.factorize(pieces.array)
    tags = pd.Series(found).str.strip().replace("", None).astype("category")
    return pd.Series(tags.array.take(codes), pieces.index).dropna()


def _split(cells: pd.Series, separator: str) -> pd.Series:
    lists = pc.split_pattern(pa.array(cells), separator)
    rows = np.asarray(pc.list_parent_indices(lists))
    return pd.Series(pc.list_flatten(lists), cells.index[rows], "str")


def likely_separator(cells: Sequence[str], *, literally: bool = False) -> str:
    """What parts the tags in these different cells. ``literally``, the commonest mark does."""
    if cells and all(re.fullmatch(_IN_ANGLES, cell) for cell in cells):
        return ANGLES
    outside = cells if literally else [re.sub(_IN_BRACKETS, "_", cell) for cell in cells]
    counts = Counter(mark for mark in SEPARATORS for cell in outside if mark in cell)
    marks = [mark for mark, _ in counts.most_common()]
    if marks:
        is_clear = literally or (len(marks) == 1 and marks != [","])
        return marks[0] if is_clear else _best_mark(outside, marks)
    # doccano joins with #, which also ends C# and starts a hashtag.
    parts = [part for cell in cells for part in set(cell.split("#"))]
    if any(re.search(r"\S#\S", cell) for cell in cells) and len(set(parts)) < len(parts):
        return "#"
    spaced = [" "] if literally else [" / ", " + ", " "]
    return next((mark for mark in spaced if _parts_recur(outside, mark)), ",")


def _best_mark(cells: Sequence[str], marks: list[str]) -> str:
    """Of the marks that the cells use, the one that leaves the shortest list of different tags."""

    def tags(separator: str) -> set[str]:
        pattern = re.compile(separator_pattern(separator))
        return {tag.strip() for cell in cells for tag in pattern.split(cell)} - {""}

    best = min(marks, key=lambda mark: sum(map(len, tags(mark))))
    # People who type tags do not keep to one mark.
    if len(tags("".join(marks))) < len(tags(best)):
        return "".join(marks)
    # A form joins its options with commas, even if they hold some. Their parts then never part.
    has_capitals = best == "," and not any(cell[0].islower() for cell in cells)
    has_capitals = has_capitals and any(re.search(", [A-Z]", cell) for cell in cells)
    pieces = [piece for tag in tags(BEFORE_CAPITALS) for piece in tag.split(", ")]
    are_whole = len(tags(BEFORE_CAPITALS)) < len(pieces) == len(tags(","))
    return BEFORE_CAPITALS if has_capitals and are_whole else best


def _parts_recur(cells: Sequence[str], mark: str) -> bool:
    """Whether a mark that may also stand inside a name, as a space does, parts the tags.

    It does if a part stands both alone and beside another, or else if a few parts meet in many
    ways, and in different places.
    """
    several = [cell.split(mark) for cell in cells if mark in cell]
    placed = {(at, part) for parts in several for at, part in enumerate(filter(None, parts))}
    parts = {part for _, part in placed}
    return not parts.isdisjoint(cells) or len(parts) < min(len(several), len(placed))


def vector_words(cell: str) -> list[str]:
    """The values of a cell such as [0, 1, 1], 0 1 1 or 011, as they are written."""
    if re.fullmatch("[01]{2,}", cell):
        return list(cell)
    return [word.rstrip("_") for word in _VECTOR_MARKS.sub(" ", cell).split()]


def nested(cell: str) -> Any:
    """The dict, or the list of dicts or lists, that JSON or Python wrote. Else None."""
    if not _NESTED.match(cell) or len(cell) > _LONGEST_NESTED:
        return None
    for parse in (json.loads, ast.literal_eval):
        errors = (ValueError, SyntaxError, TypeError, RecursionError, MemoryError)
        with suppress(*errors), warnings.catch_warnings(action="ignore"):
            value = parse(re.sub(r"np\.(True|False)_", r"\1", _NUMPY_SCALAR.sub(r"\1", cell)))
            return value if isinstance(value, dict | list) else None
    return None


def named_values(cell: str, separator: str) -> dict[str, Any]:
    """The names in a cell such as {"a": 1, "b": 0} or a-1;b-0, with their values.

    A name without a value is a yes.
    """
    value = nested(cell)
    if isinstance(value, dict):
        return {cell_text(str(name)): own for name, own in value.items()}
    tags = split_tags(cell, separator)
    matches = zip(tags, map(NAME_AND_VALUE.fullmatch, tags), strict=True)
    return dict((match[1], int(match[2])) if match else (tag, 1) for tag, match in matches)


def score(value: Any) -> float | None:
    """A label's value from 0 to 1, or None if this is no such thing."""
    if isinstance(value, str):
        return truth(value)
    return value if isinstance(value, int | float) and 0 <= value <= 1 else None


def ticked(result: dict[Any, Any]) -> list[str] | None:
    """The tags in one of Label Studio's results, or None if the object is not one."""
    keys = [key for key in result if re.fullmatch(r"choices|taxonomy|.*labels", str(key))]
    lists = [result[key] for key in keys if isinstance(result[key], list)]
    return [_name(item) for items in lists for item in items] if lists else None


def _tags_in(value: Any, literally: bool) -> Iterable[str]:
    if isinstance(value, list):
        for item in value:
            inner = ticked(item) if isinstance(item, dict) and not literally else None
            yield from [_name(item)] if inner is None else inner
    elif all(isinstance(items, list) for items in value.values()):
        yield from (_name(item) for items in value.values() for item in items)
    else:
        yield from (str(tag) for tag, own in value.items() if own is not None)


def _name(item: Any) -> str:
    """Of an object such as {"name": "a"}, a span [0, 5, "a"] or a path ["a", "b"]."""
    if isinstance(item, dict):
        return str(next((item[key] for key in _NAME_KEYS if key in item), item))
    if isinstance(item, list | tuple):
        return "/".join([part for part in item if isinstance(part, str)] or map(str, item))
    return str(item)
