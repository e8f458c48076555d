"""Text that a spreadsheet would run as a formula, and the apostrophe that stops it."""

import re
from typing import Any

# After its apostrophe, a cell reads back without it: a formula, or a number that is not to change.
GUARDED = re.compile(
    r"^'('*(?:\s*[=+@-]|[\t\r]|(?:\d*\.\d*0|0\d+\.\d+|\d+\.|[\d.]+[eE][+-]?\d+)$))"
)
_FORMULA = re.compile(r"\s*[=@]|[\t\r]|\s*[+-](?![$€£¥]?[\d.,]*(?:[eE][+-]?\d+)? ?[%$€£¥]?$)")


def guard(cell: Any) -> Any:
    """The cell as CSV should hold it. A number, such as -5 or +4412, stays as it is."""
    is_at_risk = isinstance(cell, str) and (_FORMULA.match(cell) or GUARDED.match(cell))
    return f"'{cell}" if is_at_risk else cell


def unguard(text: str) -> str:
    """The cell as it was before it was guarded."""
    return text[1:] if GUARDED.match(text) else text
