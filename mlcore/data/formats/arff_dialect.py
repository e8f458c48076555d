"""Weka's ARFF, rewritten line for line in the narrower form that liac-arff reads rightly.

The rewritten form has no comments, weights or ranges, and one comma between values. Anything
awkward inside a name or value becomes a ``\\uXXXX`` escape, so that liac-arff's patterns never
meet a space, a comma or a quote there.
"""

import re
from collections.abc import Iterable, Iterator

from mlcore.data.errors import quoted

# Weka takes commas and control characters as white space.
_BLANKS = "".join(map(chr, range(33))) + ",\N{NO-BREAK SPACE}"
_TOKEN = re.compile(
    r"""%.*|[{}]|'(?:[^'\\]++|\\.)*+'|"(?:[^"\\]++|\\.)*+"|['"]|[^\x00- ,{}%]+""", re.DOTALL
)
_PLAIN_CHARACTERS = bytes(set(range(33, 127)) - set(b"{}%'\"\\"))
_PLAIN_SPARSE_ROW = re.compile(r"\{[0-9]{1,9} [\w.+-]++(?:,[0-9]{1,9} [\w.+-]++)*+\}")
_WEKA_ESCAPE = re.compile(r"\\([0-3][0-7]{2}|[0-7]{1,2}|u[0-9a-fA-F]{4}|.)", re.DOTALL)
_CONTROLS = dict(zip("abfnrtv", "\a\b\f\n\r\t\v", strict=True))
_AWKWARD = re.compile(r"""[\s,{}%'"\\]""")
_TYPES = {
    **dict.fromkeys(["numeric", "real", "integer"], "NUMERIC"),
    **dict.fromkeys(["string", "date", "key"], "STRING"),
}


class DialectError(ValueError):
    """The line that was read last is not ARFF."""


class Rewriter:
    """Iterates over the rewritten lines, and remembers what liac-arff is not told."""

    def __init__(self, lines: Iterable[str], *, sparse: bool) -> None:
        self.lines = lines
        self.sparse = sparse
        self.line_number = 0
        self.row = ""
        self.names: set[str] = set()
        self.dates: set[str] = set()
        self.hierarchies: dict[str, list[str]] = {}
        self.weighted_rows = 0
        self.weighted_columns: list[str] = []

    def __iter__(self) -> Iterator[str]:
        in_data = False
        is_plain = _PLAIN_SPARSE_ROW.fullmatch if self.sparse else _is_plain_and_dense
        for line in self.lines:
            self.line_number += 1
            line = trim(line)
            if in_data and is_plain(line):
                self.row = line
                yield line
            elif tokens := _tokens(line):
                self.row = self._row(tokens) if in_data else self._declaration(tokens)
                in_data = in_data or self.row == "@DATA"
                yield self.row

    def _declaration(self, tokens: list[str]) -> str:
        keyword, *words = tokens
        match keyword.lower(), words:
            case "@relation", _:
                return f"@RELATION {protect(' '.join(map(_unquote, words)))}"
            case "@attribute", [name, kind, *rest]:
                name = _unquote(name)
                if name in self.names:
                    raise DialectError(f"{quoted(name)} is declared twice. Rename one of the two.")
                self.names.add(name)
                if rest[-3::2] == ["{", "}"] and (kind != "{" or "}" in rest[:-3]):
                    self.weighted_columns.append(name)
                    rest = rest[:-3]
                return f"@ATTRIBUTE {protect(name)} {self._type(name, kind, rest)}"
            case "@attribute", _:
                raise DialectError("an attribute needs a name and a type.")
            case "@data", []:
                return "@DATA"
        raise DialectError(
            f"expected @relation, @attribute, or @data on a line of its own, not {quoted(keyword)}."
        )

    def _type(self, name: str, kind: str, rest: list[str]) -> str:
        if kind == "{":
            if len(rest) < 2 or rest[-1] != "}" or {"{", "}"} & set(rest[:-1]):
                raise DialectError(f"list the values of {quoted(name)} on one line, as {{a,b,c}}.")
            values = dict.fromkeys(protect(_unquote(value)) for value in rest[:-1])
            if len(values) < len(rest) - 1:
                raise DialectError(
                    f"{quoted(name)} lists a value twice. Put values with spaces in quotes."
                )
            return "{" + ",".join(values) + "}"
        kind = _unquote(kind).lower()
        if kind == "relational":
            raise DialectError(
                f"{quoted(name)} is a relational attribute, as in multi-instance data, which is "
                "not supported. Flatten it to one row an example."
            )
        if kind == "hierarchical":
            self.hierarchies[name] = [_unquote(item) for item in rest if item not in ("{", "}")]
            if not self.hierarchies[name]:
                raise DialectError(f"list the classes of {quoted(name)} after it, as a,a/b,c.")
            return "STRING"
        if kind == "date":
            self.dates.add(name)
        if (known := _TYPES.get(re.split(r"[\[(]", kind)[0])) is None:
            raise DialectError(
                f"{quoted(name)} has the unknown type {quoted(kind)}. Use numeric, string, date "
                "or {a,b,c}, and put a name with spaces in quotes."
            )
        return known

    def _row(self, tokens: list[str]) -> str:
        if len(tokens) > 3 and tokens[-3] == "{" and tokens[-1] == "}":
            self.weighted_rows += 1
            tokens = tokens[:-3]
        is_sparse = tokens[0] == "{" and tokens[-1] == "}"
        tokens = tokens[1:-1] if is_sparse else tokens
        if "{" in tokens or "}" in tokens:
            raise DialectError("the braces do not match. A sparse row looks like {0 1, 7 2.5}.")
        if is_sparse:
            positions, tokens = tokens[::2], tokens[1::2]
            if len(positions) != len(tokens) or not all(map(_is_position, positions)):
                raise DialectError(
                    "a sparse row holds pairs of a position and a value: {0 1, 7 2}."
                )
        elif not self.sparse:
            return ",".join(map(_value, tokens))
        elif len(tokens) == len(self.names):
            positions = [str(position) for position in range(len(tokens))]
        else:
            raise DialectError(wrong_length(len(tokens), len(self.names)))
        pairs = (f"{at} {_value(token)}" for at, token in zip(positions, tokens, strict=True))
        return "{" + ",".join(pairs) + "}"


def trim(line: str) -> str:
    """A line without the white space, in Weka's wide sense, at its ends."""
    return line.strip(_BLANKS)


def wrong_length(found: int, expected: int) -> str:
    return (
        f"expected {expected:,} values, one for each attribute, but found {found:,}. Write ? for a "
        "missing value, and put values with spaces or commas in quotes."
    )


def restore(name: str) -> str:
    """A name as the user wrote it. liac-arff undoes the escapes in values, but not in names."""
    return re.sub(r"\\u([0-9a-f]{4})", lambda match: chr(int(match[1], 16)), name)


def _is_plain_and_dense(line: str) -> bool:
    return bool(line) and not line.encode().translate(None, _PLAIN_CHARACTERS) and ",," not in line


def _tokens(line: str) -> list[str]:
    tokens = _TOKEN.findall(line)
    if tokens and tokens[-1].startswith("%"):
        tokens.pop()
    if "'" in tokens or '"' in tokens:
        raise DialectError("a quote is never closed. Close it, or escape it with a backslash.")
    return tokens


def _is_position(token: str) -> bool:
    return token.isascii() and token.isdigit() and len(token) < 10


def _value(token: str) -> str:
    if token[0] in "'\"" or _AWKWARD.search(token):
        return protect(_unquote(token))
    return token


def _unquote(token: str) -> str:
    """A backslash escapes only inside quotes."""
    return _WEKA_ESCAPE.sub(_unescape, token[1:-1]) if token[0] in "'\"" else token


def _unescape(match: re.Match[str]) -> str:
    code = match[1]
    if len(code) == 5:
        point = int(code[1:], 16)
        return match[0] if 0xD800 <= point < 0xE000 else chr(point)
    return chr(int(code, 8)) if code[0] in "01234567" else _CONTROLS.get(code, code)


def protect(text: str) -> str:
    return "'" + _AWKWARD.sub(lambda match: f"\\u{ord(match[0]):04x}", text) + "'"
