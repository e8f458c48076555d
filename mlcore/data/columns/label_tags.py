"""One column that holds all of a row's labels: as tags, a list, a dict or a 0/1 vector."""

import ast
import json
import re
import warnings
from collections.abc import Iterable, Sequence
from contextlib import suppress
from typing import Any

import numpy as np

from mlcore.arrays import Labels
from mlcore.data import limits
from mlcore.data.columns.label_values import Known, meaning_of
from mlcore.data.columns.schema import Schema
from mlcore.data.errors import DatasetError, counted, listing, quoted
from mlcore.data.formats.table import MISSING, Table, look_alikes, truth

_MANY_UNTAGGED = 0.1
_SEPARATORS = ",;|\n"
# The separator that stands for <a><b>.
_ANGLES = "><"
_IN_ANGLES = re.compile(r"(?:<[^<>]++>\s*+)++")
# As Python, JSON, NumPy and R print a list or a set.
_LIST = re.compile(r"c?\((.*)\)|\[(.*)\]|\{(.*)\}|set\(\)|character\(0\)", re.DOTALL)
_NUMPY_SCALAR = re.compile(r"""np\.\w+\(('[^']*+'|"[^"]*+"|[\d.e+-]++)\)""")
_LIST_ITEM = re.compile(r"""'((?:[^'\\]|\\.)*+)'|"((?:[^"\\]|\\.)*+)"|([^,\s][^,]*+)""")
_NESTED = re.compile(r"""\[\s*[\[{]|\{\s*(?:'[^']*+'|"[^"]*+"|\d++)\s*:""")
_LONGEST_NESTED = 1_000_000
_NAME_KEYS = ("label", "name", "tag", "value", "text", "id")
_VECTOR_MARKS = re.compile(r"""np\.\w+\(|np\.|array\(|^c\(|[][(),;|'"]""")


def find_tags(
    table: Table, name: str, given: str | None, meanings: dict[str, str], notes: list[str]
) -> tuple[list[str], str, str]:
    """The tags of a column, the separator between them (unless ``given``), and their form."""
    cells = [cell for cell in table.coded(name)[1] if cell and meaning_of(cell, meanings) is None]
    if table.tags and (name,) == table.label_columns:
        return list(table.tags), ",", "tags"
    if not cells:
        raise DatasetError(f"{quoted(name)} is empty in {table.file}. Choose other label columns.")
    if all(truth(cell) is not None for cell in cells):
        raise DatasetError(
            f"{quoted(name)} is a single label, not a column of tags. Choose two or more label "
            "columns."
        )
    said = f"The labels are the tags in the column {quoted(name)}"
    if width := _vector_width(table, name, cells, meanings, notes):
        return [str(place) for place in range(width)], ",", "vector"
    objects = [own for cell in cells if isinstance(own := _nested(cell), dict)]
    plain = [cell for cell in cells if not _LIST.fullmatch(cell)]
    # Beside {"choices": [...]}, a bare cell is one choice.
    separator = given or ("\n" if objects else _likely_separator(plain))
    if _are_scores(objects):
        tags = {str(tag).strip() for own in objects for tag in own}
        limits.LABELS.check(len(tags), table.file)
        notes.append(f"{said}, each with a value. True or above one half is yes; all else is no.")
        return sorted(tags), separator, "scores"
    tags, is_multiple = set(), False
    for cell in cells:
        found = split_tags(cell, separator)
        tags.update(found)
        is_multiple |= len(found) > 1
        limits.LABELS.check(len(tags), table.file)
    if any(not isinstance(value, list) for own in objects for value in own.values()):
        notes.append(f"{said}: the keys of each cell, whatever their values.")
    elif plain and not objects:
        how = "each between < and >" if separator == _ANGLES else f"split at {quoted(separator)}"
        notes.append(f"{said}, {how}.")
    else:
        notes.append(f"{said}, written as lists.")
    is_guessed = plain and not objects and not given
    if mixed := sorted(tag for tag in tags if is_guessed and any(m in tag for m in _SEPARATORS)):
        notes.append(f"These tags hold another separator, but were kept whole: {listing(mixed)}.")
    if alike := look_alikes(tags):
        notes.append(f"These tags are spelled almost alike, but stay apart: {listing(alike)}.")
    if not is_multiple:
        notes.append(one_tag_note(name))
    return sorted(tags), separator, "tags"


def one_tag_note(name: str) -> str:
    return (
        f"No row has more than one tag. If some should, part the tags in {quoted(name)} with "
        "commas, semicolons or |, or name their separator."
    )


def read_tags(table: Table, name: str, schema: Schema, notes: list[str]) -> tuple[Labels, Known]:
    """The labels, and the rows that have them. ? is unknown.

    An empty cell has none, unless no cell has any: then nobody has tagged these rows yet.
    """
    notation, meanings = schema.notation, dict(schema.notation.label_values)
    limits.CELLS.check(table.n_rows * len(schema.labels), table.file)
    positions = {
        tag: at for tags in (schema.labels, notation.tag_codes) for at, tag in enumerate(tags)
    }
    codes, cells = table.coded_like(name, positions.keys() | meanings.keys())
    labelsets = np.zeros((len(cells) + 1, len(schema.labels)), dtype=np.int8)
    is_known = np.arange(len(cells) + 1) < len(cells)
    unseen: set[str] = set()
    for code in np.unique(codes[codes >= 0]):
        cell = cells[code]
        if (meaning := meaning_of(cell, meanings)) in ("no", "unknown") or cell == "?":
            is_known[code] = meaning == "no"
        elif notation.tag_form == "vector" and cell:
            vector = _vector(cell, meanings)
            if vector is None or len(vector) != len(schema.labels):
                complaint = f"is not a list of {len(schema.labels):,} times 0 or 1. Correct it."
                raise table.fault(name, codes == code, complaint)
            labelsets[code], is_known[code] = vector > 0.5, not np.isnan(vector).any()
        else:
            found = set(split_tags(cell, schema.tag_separator, notation.tag_form))
            labelsets[code, [positions[tag] for tag in found if tag in positions]] = 1
            unseen |= found - positions.keys()
    if unseen:
        notes.append(
            f"Tags in {table.file} that no training row has were left out: "
            f"{listing(sorted(unseen))}."
        )
    Y = labelsets[codes].astype(np.int64)
    empty = (table.texts(name) == "") & ((codes >= 0) | (table.cells is not None))
    known = is_known[codes] & ~empty
    if not known.any():
        notes.append(f"{quoted(name)} is blank in {table.file}, so its labels are unknown.")
        return Y, known
    # A vector spells out that a row has no label.
    if meanings.get("", "unknown" if notation.tag_form == "vector" else "no") == "unknown":
        return Y, known
    if "" not in meanings and empty.sum() > max(1, _MANY_UNTAGGED * table.n_rows):
        notes.append(
            f"{quoted(name)} is blank in {counted(empty.sum(), 'row')} of {table.file} "
            f"({empty.mean():.0%}), read as having no label. Write ? where a row is only not "
            "tagged yet."
        )
    return Y, known | empty


def split_tags(cell: str, separator: str, form: str = "tags") -> list[str]:
    parts: Iterable[str]
    if (nested := _nested(cell)) is not None:
        parts = _tags_in(nested, form)
    elif separator == _ANGLES and _IN_ANGLES.fullmatch(cell):
        parts = re.findall("<([^<>]+)>", cell)
    elif written := _LIST.fullmatch(cell):
        inside = _NUMPY_SCALAR.sub(r"\1", "".join(written.groups("")))
        if re.fullmatch(r"[\d\s]*", inside):
            return inside.split()
        items = _LIST_ITEM.findall(inside)
        parts = [re.sub(r"\\(u[0-9a-fA-F]{4}|.)", _unescape, "".join(item)) for item in items]
    else:
        parts = cell.split(separator)
    return [tag for part in parts if (tag := part.strip())]


def _likely_separator(cells: list[str]) -> str:
    if cells and all(map(_IN_ANGLES.fullmatch, cells)):
        return _ANGLES
    used = {mark: sum(mark in cell for cell in cells) for mark in _SEPARATORS}
    separator = max(used, key=used.__getitem__)
    if used[separator]:
        return separator
    # doccano joins with #, which also ends C# and starts a hashtag.
    if any(re.search(r"\S#\S", cell) for cell in cells) and _recur(cells, "#"):
        return "#"
    return " " if _are_spaced(cells) else separator


def _recur(cells: list[str], mark: str) -> bool:
    """Whether most parts stand in several cells."""
    parts = [part for cell in cells for part in set(cell.split(mark))]
    return len(set(parts)) < len(parts)


def _are_spaced(cells: list[str]) -> bool:
    """Whether spaces part the tags: a word stands both alone and beside another, or else a few
    words meet in many ways, and in different places."""
    alone = {cell for cell in cells if " " not in cell}
    several = [cell.split() for cell in cells if " " in cell]
    placed = {(at, word) for words in several for at, word in enumerate(words)}
    words = {word for _, word in placed}
    return not alone.isdisjoint(words) or len(words) < min(len(several), len(placed))


def _vector_width(
    table: Table, name: str, cells: list[str], meanings: dict[str, str], notes: list[str]
) -> int:
    """The length of the cells if they are vectors, with a place for each label, and else 0."""
    vectors, written = [], [cell for cell in cells if cell not in ("[]", *MISSING)]
    for cell in written:
        if (vector := _vector(cell, meanings)) is None:
            return 0
        vectors.append(vector)
    widths = [len(vector) for vector in vectors]
    width = max(set(widths), key=widths.count, default=0)
    if len(set(widths)) > 1 and max(widths) > 2 and table.column(name).kind != "number":
        odd = written[next(at for at, own in enumerate(widths) if own != width)]
        complaint = f"is not a vector of {width:,} places like the others. Correct it."
        raise table.fault(name, table.texts(name) == odd, complaint)
    # As tags, a column of only [0, 1] and [] would make sense.
    if len(set(widths)) > 1 or width < 2 or (width == 2 and "[]" in cells):
        return 0
    limits.LABELS.check(width, table.file)
    has_shares = any((np.nan_to_num(vector) % 1).any() for vector in vectors)
    has_both = any((v == -1).any() for v in vectors) and any((v == 0).any() for v in vectors)
    if has_both:
        raise DatasetError(
            f"The vectors in {quoted(name)} of {table.file} hold 1, 0 and -1. Say what -1 means, "
            "with a label value such as -1=unknown."
        )
    notes.append(
        f"Each cell of {quoted(name)} is a vector with a place for each of {width:,} labels, "
        f"counted from 0.{' A value above one half is yes.' * has_shares}"
    )
    return width


def _vector(cell: str, meanings: dict[str, str]) -> np.ndarray | None:
    """The values, if the cell holds only ones from 0 to 1, or -1. NaN is unknown."""
    words: Sequence[str] = _VECTOR_MARKS.sub(" ", cell).split()
    if re.fullmatch("[01]{2,}", cell):
        words = cell
    values = []
    for word in words:
        said = meaning_of(word, meanings) if meanings else None
        try:
            value = float({"yes": "1", "no": "0", "unknown": "nan"}[said] if said else word)
        except ValueError:
            if word.lower().rstrip("_") not in ("true", "false"):
                return None
            value = word[0] in "tT"
        if value > 1 or (value < 0 and value != -1):
            return None
        values.append(value)
    return np.array(values, dtype=float) if values and not np.isnan(values).all() else None


def _nested(cell: str) -> Any:
    """The dict, or the list of dicts or lists, that JSON or Python wrote. Else None."""
    if not _NESTED.match(cell) or len(cell) > _LONGEST_NESTED:
        return None
    for parse in (json.loads, ast.literal_eval):
        errors = (ValueError, SyntaxError, TypeError, RecursionError, MemoryError)
        with suppress(*errors), warnings.catch_warnings(action="ignore"):
            value = parse(re.sub(r"np\.(True|False)_", r"\1", _NUMPY_SCALAR.sub(r"\1", cell)))
            return value if isinstance(value, dict | list) else None
    return None


def _are_scores(objects: list[dict[Any, Any]]) -> bool:
    """Whether dicts also name the labels that a row lacks, as spaCy's do."""
    values = [value for own in objects for value in own.values()]
    if not values or not all(_score(value) is not None for value in values):
        return False
    return any(not _score(value) for value in values) or (
        len(objects) > 1 and len({frozenset(own) for own in objects}) == 1
    )


def _score(value: Any) -> float | None:
    if value is None or isinstance(value, str):
        return 0 if value is None else truth(value)
    return value if isinstance(value, int | float) and 0 <= value <= 1 else None


def _tags_in(nested: Any, form: str) -> list[str]:
    if isinstance(nested, list):
        return [_name(item) for item in nested]
    if form == "scores":
        return [str(tag) for tag, value in nested.items() if (_score(value) or 0) > 0.5]
    if all(isinstance(value, list) for value in nested.values()):
        return [_name(item) for items in nested.values() for item in items]
    return [str(tag) for tag, value in nested.items() if value is not None]


def _name(item: Any) -> str:
    """Of an object such as {"name": "a"}, a span [0, 5, "a"] or a path ["a", "b"]."""
    if isinstance(item, dict):
        return str(next((item[key] for key in _NAME_KEYS if key in item), item))
    if isinstance(item, list | tuple):
        return "/".join([part for part in item if isinstance(part, str)] or map(str, item))
    return str(item)


def _unescape(match: re.Match[str]) -> str:
    if len(match[1]) == 1:
        return match[1]
    point = int(match[1][1:], 16)
    return match[0] if 0xD800 <= point < 0xE000 else chr(point)
