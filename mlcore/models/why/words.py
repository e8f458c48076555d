"""From a text's terms, which include pairs of words and runs of letters, back to its words."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence

from scipy import sparse

from mlcore.arrays import Matrix
from mlcore.data.columns.cells import loosely
from mlcore.features.text import WORD, Kind
from mlcore.features.vectors import SentenceVectors

# To a reader, "don't" is one word. Marks such as "!" count where a term touches no word.
_READ = re.compile(rf"(?P<word>(?:{WORD})(?:['’](?:{WORD}))*)|(?:(?!{WORD})\S)+")
# The sentence model reads no further than this.
_MOST_LEFT_OUT = 128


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


def words_of(cells: Mapping[str, str]) -> list[tuple[str, str]]:
    """The column and the word, for each word in a row's texts."""
    matches = ((column, _READ.finditer(loosely(text))) for column, text in cells.items())
    return [(column, match[0]) for column, found in matches for match in found]


def vector_shares(
    vectors: SentenceVectors, cells: Mapping[str, str], words: Sequence[tuple[str, str]]
) -> Matrix:
    """Words x the columns of a row's sentence vector: what each word's absence would take away.

    What no single word accounts for is spread evenly, so that the shares add up to the vector.
    """
    texts = {column: [text] * (1 + len(words)) for column, text in cells.items()}
    for at, (column, word) in enumerate(words[:_MOST_LEFT_OUT], 1):
        pattern = rf"(?<!\w){re.escape(word)}(?!\w)"
        texts[column][at] = re.sub(pattern, "", loosely(cells[column]))
    encoded = vectors.transform(texts)
    losses = encoded[0] - encoded[1:]
    return sparse.csr_matrix(losses + (encoded[0] - losses.sum(axis=0)) / max(len(words), 1))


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
