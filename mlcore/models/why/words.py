"""From a text's terms, which include pairs of words and runs of letters, back to its words."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping

from mlcore.data.formats.table import loosely
from mlcore.features.text import WORD, Kind

# To a reader, "don't" is one word. Marks such as "!" count where a term touches no word.
_READ = re.compile(rf"(?P<word>(?:{WORD})(?:['’](?:{WORD}))*)|(?:(?!{WORD})\S)+")


def word_shares(text: str, kind: Kind, terms: Mapping[str, int]) -> dict[str, dict[int, float]]:
    """Each word's share of each of the text's ``terms``, by column. A term's shares add up to 1."""
    text = loosely(text)
    owners: list[re.Match[str] | None] = [None] * len(text)
    for match in _READ.finditer(text):
        owners[match.start() : match.end()] = [match] * len(match[0])
    found = [(terms[term], span) for term, span in _places(text, kind) if term in terms]
    times = Counter(column for column, _ in found)
    shares: dict[str, dict[int, float]] = defaultdict(lambda: defaultdict(float))
    for column, span in found:
        touched = [match for match in dict.fromkeys(owners[span]) if match]
        touched = [match for match in touched if match["word"]] or touched
        for match in touched:
            shares[match[0]][column] += 1 / (times[column] * len(touched))
    return shares


def _places(text: str, kind: Kind) -> Iterator[tuple[str, slice]]:
    """Every term that a ``Vocabulary`` could find, with where it stands."""
    if kind == "words":
        last = None
        for word in re.finditer(WORD, text):
            yield word[0], slice(*word.span())
            if last:
                yield f"{last[0]} {word[0]}", slice(last.start(), word.end())
            last = word
        return
    for run in re.finditer(r"\S+", text):
        padded = f" {run[0]} "
        for length in range(2, 5):
            for at in range(len(padded) - length + 1):
                start = run.start() + at - 1
                yield padded[at : at + length], slice(max(start, 0), start + length)
