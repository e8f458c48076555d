"""ARFF files as Weka reads them, dense or sparse, and Clus's.

A row is rewritten, if need be, in one plain form, ``1,'a',?`` or ``{0 1,7 'a'}``: without
comments, and with anything awkward inside a value as a ``\\uXXXX`` escape. Arrow cuts it at commas.
"""

import re
from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from mlcore.data import limits
from mlcore.data.columns.cells import all_bytes
from mlcore.data.columns.encoding import Block
from mlcore.data.errors import Caution, DatasetError
from mlcore.data.formats.blocks import (
    Part,
    as_numbers,
    block_size,
    frame_of,
    frames,
    part_of,
    read_ahead,
    split_columns,
)
from mlcore.data.formats.label_list import declare_classes
from mlcore.data.formats.sheet import Hints, Origin, Sheet, named_block, stacked
from mlcore.data.formats.source import Lines, Source
from mlcore.wording import counted, listing, quoted

# Weka takes commas and control characters as white space.
_BLANKS = "".join(map(chr, range(33))) + ",\N{NO-BREAK SPACE}"
_TOKEN = re.compile(r"""(?s)%.*|[{}]|'(?:[^'\\]++|\\.)*+'|"(?:[^"\\]++|\\.)*+"|['"]|[^\0- ,{}%]+""")
_PLAIN_CHARACTERS = bytes(set(range(33, 127)) - set(b"{}%'\"\\"))
_SPARSE_ROW = re.compile(r"\{(?:[0-9]{1,9} [^\0- ,{}%'\"]++(?:,(?!\})|(?=\})))*+\}")
_ESCAPE = re.compile(r"(?s)\\([0-3][0-7]{2}|[0-7]{1,2}|u(?![dD][89a-fA-F])[0-9a-fA-F]{4}|.)")
_CONTROLS = dict(zip("abfnrtv", "\a\b\f\n\r\t\v", strict=True))
_KINDS = {
    **dict.fromkeys(["numeric", "real", "integer"], "number"),
    **dict.fromkeys(["string", "key", "hierarchical"], "string"),
    "date": "date",
}
_BINARY = ("0", "1")
_TYPES = {"number": pa.float64(), _BINARY: pa.bool_()}


def read_arff(source: Source, hints: Hints) -> Iterator[Sheet]:
    """The first row decides whether the table is sparse."""
    arff = _Arff(source)
    blocks = source.blocks(block_size(len(arff.kinds), hints.in_chunks), arff.start)
    first_row = next((row for _, row in arff.rows(source.lines(arff.start))), "")
    if first_row.startswith("{"):
        sheets = arff.sparse_sheets(blocks)
    else:
        sheets = map(arff.sheet, frames(arff.dense_parts(blocks), in_chunks=hints.in_chunks))
    # Whether a hierarchy is a tree or a graph shows only in all its rows.
    for sheet in [stacked(list(sheets))] if arff.classes and first_row else sheets:
        for name, classes in arff.classes.items():
            declare_classes(sheet, name, classes)
        yield sheet


class _Arff:
    """A file whose header has been read.

    Attributes
    ----------
    kinds : for each attribute, "number", "string", "date", or its nominal values.
    classes : for a hierarchical attribute, its classes as they are declared.
    start : the line after the header.
    weighted : the lines that end in a weight.
    """

    def __init__(self, source: Source) -> None:
        self.file, self.relation = source.name, ""
        self.kinds: dict[str, Any] = {}
        self.classes: dict[str, list[str]] = {}
        self.weighted: list[int] = []
        for line, text in source.lines():
            keyword, *words = self._tokens(line, text, fewest=3) or [""]
            match keyword.lower(), words:
                case "@relation", _:
                    self.relation = " ".join(map(_unquote, words))
                case "@attribute", [name, kind, *rest]:
                    self._declare(line, _unquote(name), _unquote(kind).lower(), rest)
                case "@data", [] if self.kinds:
                    self.start = line + 1
                    return
                case _ if keyword:
                    raise self._fault(
                        line,
                        "expected @relation, each @attribute with a name and a type, then @data "
                        f"on a line of its own, not {quoted(text.strip())}.",
                    )
        raise DatasetError(f"{self.file} has no @data line. Put one before the first row.")

    def rows(self, lines: Iterable[tuple[int, str]]) -> Iterator[tuple[int, str]]:
        """Each row's line, and the row in the plain form."""
        for line, text in lines:
            row = text.strip(_BLANKS)
            is_plain = not row.encode().translate(None, _PLAIN_CHARACTERS) and ",," not in row
            if not (is_plain or _SPARSE_ROW.fullmatch(row)):
                row = self._plain_row(line, self._tokens(line, row, fewest=1))
            if row[:1] not in "{" and row.count(",") + 1 != len(self.kinds):
                raise self._fault(
                    line,
                    f"expected {counted(len(self.kinds), 'value')}, one for each attribute, but "
                    f"found {row.count(',') + 1:,}. Write ? for a missing value, and put values "
                    "with spaces or commas in quotes.",
                )
            if row:
                yield line, row

    def sheet(self, frame: pd.DataFrame, block: Block | None = None) -> Sheet:
        """The ``frame`` has the lines as its index."""
        sheet = Sheet(frame.reset_index(drop=True), [Origin(self.file, frame.index.to_numpy())])
        sheet.block, sheet.order = block, list(self.kinds) if block else []
        sheet.declared = {name: kind for name, kind in self.kinds.items() if kind != "number"}
        sheet.relation, sheet.gap = self.relation, "?"
        if self.weighted:
            said = f"The weights in {self.file}, from line {self.weighted[0]} on, were ignored"
            sheet.notes.append(Caution(f"{said}: every row and column counts once."))
        return sheet

    def sparse_sheets(self, blocks: Iterable[Lines]) -> Iterator[Sheet]:
        for rows in filter(None, (dict(self.rows(own.numbered())) for own in blocks)):
            part, block = self._sparse(rows, has_block=True)
            yield self.sheet(frame_of(part), block)

    def dense_parts(self, blocks: Iterable[Lines]) -> Iterator[Part]:
        for block, part in read_ahead(self._plain_part, blocks):
            if part is not None:
                yield part
                continue
            rows = dict(self.rows(block.numbered()))
            if any(row[0] == "{" for row in rows.values()):
                yield self._sparse(rows, has_block=False)[0]
            elif rows:
                yield self._dense(self._split("\n".join(rows.values()).encode() + b"\n"), [*rows])

    def _plain_part(self, block: Lines) -> Part | None:
        """None unless each line is a dense row that is in the plain form already."""
        columns = [] if b'"' in block.content else self._split(block.content)
        texts = [cells for cells in columns if cells.type == pa.string()]
        has_odd_marks = any(all_bytes(cells).translate(None, _PLAIN_CHARACTERS) for cells in texts)
        if not columns or has_odd_marks or any(cells.index("").as_py() >= 0 for cells in texts):
            return None
        return self._dense(columns, block.numbers)

    def _split(self, rows: bytes) -> list[Any]:
        types = [_TYPES.get(kind, pa.string()) for kind in self.kinds.values()]
        return split_columns(rows, ",", types, ["?"])

    def _dense(self, columns: list[Any], lines: Any) -> Part:
        named = zip(self.kinds, columns, strict=True)
        return part_of(lines, {name: self._column(name, cells, lines) for name, cells in named})

    def _sparse(self, rows: dict[int, str], has_block: bool) -> tuple[Part, Block | None]:
        """With ``has_block``, the numbers and {0,1} attributes are kept in a sparse block."""
        from scipy.sparse import csr_matrix

        names, lines = np.array(list(self.kinds), object), np.array(list(rows))
        pairs = pc.split_pattern(pa.array(map(_as_pairs, rows.values()), pa.string()), ",")
        owners = pc.list_parent_indices(pairs).to_numpy()
        halves = pc.split_pattern(pairs.flatten(), " ")
        places = pc.list_element(halves, 0).cast("int64").to_numpy()
        texts = pc.list_element(halves, 1)
        is_wrong = pd.Index(owners * 10**9 + places).duplicated() | (places >= len(names))
        if is_wrong.any():
            raise self._fault(
                lines[owners[is_wrong][0]],
                f"the position {places[is_wrong][0]} is given twice, or there is none such. Give "
                f"each at most once, from 0 to {len(names) - 1}.",
            )
        is_binary = np.array([kind == _BINARY for kind in self.kinds.values()])
        in_block = has_block & (is_binary | [kind == "number" for kind in self.kinds.values()])
        limits.CELLS.check(len(rows) * (~in_block).sum(), self.file)
        columns = {}
        for at in np.flatnonzero(~in_block):
            # What a row leaves out is 0, the first of the declared values, or no text.
            kind = self.kinds[names[at]]
            omitted = kind[0] if isinstance(kind, tuple) else {"number": "0"}.get(kind, "")
            cells = np.full(len(rows), _protect(omitted), object)
            cells[owners[places == at]] = texts.filter(places == at).to_pylist()
            columns[names[at]] = self._column(names[at], pa.array(cells, pa.string()), lines)
        stored = in_block[places]
        owners, places, texts = owners[stored], places[stored], texts.filter(stored)
        values, is_wrong = _numbers(texts, is_binary[places])
        if is_wrong.any():
            at = is_wrong.argmax()
            raise self._bad_value(lines[owners[at]], names[places[at]], texts[at])
        matrix = csr_matrix((values, (owners, places)), (len(rows), len(names)), float)
        block = named_block(matrix[:, in_block], names[in_block]) if has_block else None
        return part_of(lines, columns), block

    def _column(self, name: str, texts: Any, lines: Any) -> Any:
        """An attribute's values as numbers, categories or text."""
        kind = self.kinds[name]
        if texts.type != pa.string():
            return texts
        if kind in _TYPES:
            column, is_wrong = _numbers(texts, kind == _BINARY)
        else:
            codes, values = _distinct(texts)
            if kind in ("string", "date"):
                return pa.array(values, pa.string()).take(codes)
            places = {None: -1} | {value: at for at, value in enumerate(kind)}
            codes = np.array([places.get(value, -2) for value in values])[codes]
            column, is_wrong = pd.Categorical.from_codes(np.maximum(codes, -1), kind), codes == -2
        if is_wrong.any():
            raise self._bad_value(lines[is_wrong.argmax()], name, texts[is_wrong.argmax()])
        return pa.array(column)

    def _declare(self, line: int, name: str, kind: str, rest: list[str]) -> None:
        limits.FEATURES.check(len(self.kinds) - limits.LABELS.most, self.file)
        if name in self.kinds:
            raise self._fault(line, f"{quoted(name)} is declared twice. Rename one of the two.")
        values = [_unquote(token) for token in rest if token not in ("{", "}")]
        if kind == "{" and rest[-1:] == ["}"] and 0 < len(set(values)) == len(rest) - 1:
            self.kinds[name] = tuple(values)
            return
        self.kinds[name] = _KINDS.get(re.split(r"[\[(]", kind)[0])
        if kind == "hierarchical" and values and not self.classes:
            self.classes[name] = values
        elif kind == "hierarchical" or not self.kinds[name]:
            raise self._fault(
                line,
                f"{quoted(name)} cannot have the type {quoted(' '.join([kind, *rest]))}. Use "
                "numeric, string, date, or {a,b,c} with each value once. Put names and values with "
                "spaces in quotes. Flatten multi-instance data to a row for each example.",
            )

    def _tokens(self, line: int, text: str, fewest: int) -> list[str]:
        """Without any comment, and without any weight that follows the ``fewest`` tokens."""
        tokens = [token for token in _TOKEN.findall(text.strip(_BLANKS)) if token[0] != "%"]
        if "'" in tokens or '"' in tokens:
            raise self._fault(line, "a quote is never closed. Close it, or escape it with \\.")
        if tokens[fewest:][-3::2] == ["{", "}"]:
            self.weighted.append(line)
            return tokens[:-3]
        return tokens

    def _plain_row(self, line: int, tokens: list[str]) -> str:
        is_sparse = tokens[:1] + tokens[-1:] == ["{", "}"]
        tokens = tokens[1:-1] if is_sparse else tokens
        values = [_protect(_unquote(t)) if "'" in t or '"' in t else t for t in tokens]
        is_paired = len(tokens) % 2 == 0 and all(re.fullmatch("[0-9]{1,9}", t) for t in tokens[::2])
        if "{" in tokens or "}" in tokens or (is_sparse and not is_paired):
            raise self._fault(
                line, "a sparse row holds pairs of a position and a value, in braces: {0 1, 7 2.5}."
            )
        pairs = map(" ".join, zip(values[::2], values[1::2], strict=False))
        return "{" + ",".join(pairs) + "}" if is_sparse else ",".join(values)

    def _bad_value(self, line: int, name: str, text: Any) -> DatasetError:
        subject = f"{quoted(_unquote(text.as_py()))} in the column {quoted(name)}"
        kind = self.kinds[name]
        wanted = "a number" if kind == "number" else f"among its declared values: {listing(kind)}"
        return self._fault(line, f"{subject} is not {wanted}. Write ? for a missing value.")

    def _fault(self, line: int, complaint: str) -> DatasetError:
        return DatasetError(f"{self.file}, line {line}: {complaint}")


def _as_pairs(row: str) -> str | None:
    """Any plain row as the pairs of a sparse one, or None if it has none."""
    if row[0] == "{":
        return row[1:-1] or None
    return ",".join(f"{at} {value}" for at, value in enumerate(row.split(",")))


def _numbers(texts: Any, is_binary: Any) -> tuple[Any, Any]:
    """The values, and which are no numbers, or neither 0 nor 1 where they must be."""
    try:
        values, is_wrong = np.asarray(as_numbers(texts, ["?"])), np.zeros(len(texts), bool)
    except pa.ArrowInvalid:
        codes, found = _distinct(texts)
        words = pd.Series(found, dtype=object).iloc[codes]
        values = pd.to_numeric(words, errors="coerce").to_numpy(float)
        is_wrong = np.isnan(values) & words.notna().to_numpy()
    if np.any(is_binary):
        is_wrong |= is_binary & (values != 0) & (values != 1) & ~np.isnan(values)
    return values, is_wrong


def _distinct(texts: Any) -> tuple[Any, list[str | None]]:
    """Each token's place among the different values, and those as the user meant them."""
    encoded = texts.dictionary_encode()
    values = [None if text == "?" else _unquote(text) for text in encoded.dictionary.to_pylist()]
    return encoded.indices.to_numpy(), values


def _unquote(token: str) -> str:
    """A backslash escapes only inside quotes."""
    return _ESCAPE.sub(_unescape, token[1:-1]) if token[0] in "'\"" else token


def _unescape(match: re.Match[str]) -> str:
    code = match[1]
    if code[0] in "01234567":
        return chr(int(code, 8))
    return chr(int(code[1:], 16)) if code[1:] else _CONTROLS.get(code, code)


def _protect(value: str) -> str:
    """A value as a token of a plain row."""
    escaped = re.sub(r"""[\0- ,{}%'"\\]""", lambda match: f"\\u{ord(match[0]):04x}", value)
    return value if re.fullmatch(r"[\w.+-]+", value) else f"'{escaped}'"
