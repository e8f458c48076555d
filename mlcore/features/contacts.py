"""Phone numbers and e-mail addresses, which a model for use must not hold."""

import re

from mlcore.data.columns.cells import loosely

_EMAIL = r"(?<![\w.+'-])[\w.+'-]+ ?@ ?[\w-]+(?:\.[\w-]+)+"
# Seven digits or more, however they are grouped.
_PHONE = r"\+?\(?\d(?:[ ()./‐-―-]{0,3}\d){6,}"
_CONTACT = re.compile(f"{_EMAIL}|{_PHONE}")
# A category such as 20000-29999 or 2024-04-03 has as many digits.
_RANGE_OR_DATE = re.compile(r"\D*\d+0[01] ?[-–] ?\d+(00|99)\D*|(19|20)\d\d[-/–](\d\d-\d\d|20\d\d)")


def without_contacts(text: str) -> str:
    """The text as ``loosely`` gives it, with a space in place of each contact detail."""
    return _CONTACT.sub(" ", loosely(text))


def is_contact(category: str) -> bool:
    return bool(_CONTACT.search(loosely(category))) and not _RANGE_OR_DATE.fullmatch(category)
