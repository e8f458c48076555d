"""Numbers as people and spreadsheets write them."""

import re

_SPACES = "\u00a0\u202f\u2009 '’"
_PLAIN = str.maketrans("−–－．０１２３４５６７８９", "---.0123456789")
_CURRENCY = re.compile(r"^([+-]?)[$€£¥]\s*|\s*[$€£¥]$")
_FORMS = {
    decimal: re.compile(
        rf"[+-]?(?:(?:[1-9]\d{{0,2}}(?:[{group}{_SPACES}]\d{{3}})+|\d+)(?:[{decimal}]\d*)?"
        rf"|[{decimal}]\d+)(?:[eE][+-]?\d+)?",
        re.ASCII,
    )
    for decimal, group in (".,", ",.")
}


def parse_number(text: str, decimal_mark: str) -> float | None:
    """The value of 1,234.5, 12 %, $3 or (4), say, or None if it is no number with this mark."""
    text, scale = text.translate(_PLAIN), 1
    if text.startswith("(") and text.endswith(")"):
        text, scale = text[1:-1], -1
    if text.endswith("%"):
        text, scale = text[:-1].rstrip(), scale * 100
    text = _CURRENCY.sub(r"\1", text)
    if not _FORMS[decimal_mark].fullmatch(text):
        return None
    return float(re.sub(rf"[^\deE+{decimal_mark}-]", "", text).replace(",", ".")) / scale


def looks_numeric(text: str) -> bool:
    return any(parse_number(text, mark) is not None for mark in _FORMS)


def proven_mark(text: str) -> str | None:
    """The decimal mark that this number must have: a comma for 1,5, but neither for 1,500."""
    fitting = [mark for mark in _FORMS if parse_number(text, mark) is not None]
    return fitting[0] if len(fitting) == 1 else None
