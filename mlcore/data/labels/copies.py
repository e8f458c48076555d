"""Finding the columns that only say the labels again. A model must not learn from those."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import compress

import numpy as np
from scipy import sparse

from mlcore.arrays import Floats, Matrix, dense
from mlcore.data.columns.cells import cell_texts, loosely
from mlcore.data.columns.column import CHOSEN, Column
from mlcore.data.dataset import Dataset

_SAMPLE = 500
# In fewer rows, a column may agree with the labels by chance.
_FEWEST_ROWS = 10
# Prose that only lists the labels has no more other words than "This one is about ... and ...".
_MOST_OTHER_WORDS = 12
# A copy may have missed a few corrections to its label.
_AGREEMENT = 0.97


def label_copies(data: Dataset, is_curated: bool) -> list[str]:
    """Which columns restate the labels, going by a sample of the training rows.

    A 0/1 column that equals a label is a copy if it is named after it, or if nearly all the labels
    have such a column. In a benchmark set, which ``is_curated``, both must hold.
    """
    n_rows = data.n_train or data.n_rows
    inputs = [column for column in data.columns if column.is_input]
    # Nobody brings a table of nothing but texts and tags without meaning to learn from the texts.
    if n_rows < _FEWEST_ROWS or [column.role for column in inputs] == ["text"]:
        return []
    sample = data.take(np.arange(0, n_rows, 1 + n_rows // _SAMPLE))
    Y = (sample.Y == 1).astype(np.float32)
    label_words = [_words(name) for name in data.label_names]
    found = _equal_columns(sample, Y, label_words, is_curated)
    wordy = [c.name for c in inputs if c.role == "text" or (c.is_learned and not c.is_plain)]
    found |= {
        name for name in wordy if _lists_labels(cell_texts(sample.cells(name)), Y, label_words)
    }
    return [column.name for column in inputs if column.name in found and column.reason != CHOSEN]


def _words(text: str) -> set[str]:
    return set(re.findall(r"[^\W_]+", loosely(text[:2000])))


def _equal_columns(
    data: Dataset, Y: Floats, label_words: list[set[str]], is_curated: bool
) -> set[str]:
    owners = [column for column in data.features for _ in column.encoded_names]
    # Any rare feature may happen to stand where a rare label does.
    common = {label for label, count in enumerate(Y.sum(axis=0)) if 3 <= count < len(Y)}
    # One value of a category that goes with a label is what there is to learn.
    pairs = [
        (owners[place].name, label)
        for place, label in _agreeing(data.X, owners, Y)
        if label in common and (len(owners[place].categories) <= 2 or owners[place].separator)
    ]
    named = [(name, label) for name, label in pairs if label_words[label] <= _words(name)]
    nearly_all = max(2, 0.8 * len(common))
    if len({label for _, label in named}) >= nearly_all:
        # Then the rare labels have their copies too.
        flags = (column.name for column in data.features if len(column.categories) <= 2)
        return {name for name in flags if any(own <= _words(name) for own in label_words if own)}
    if is_curated:
        return set()
    is_whole = len(Y) >= 2 * _FEWEST_ROWS and len({label for _, label in pairs}) >= nearly_all
    return {name for name, _ in (pairs if is_whole else named)}


def _agreeing(X: Matrix, owners: list[Column], Y: Floats) -> Iterator[tuple[int, int]]:
    """Pairs of a column of ``X`` and a label that are ticked in nearly the same rows."""
    # Of two values such as Checked and Unchecked, either may be the one that X marks.
    swapped = [at for at, column in enumerate(owners) if column.is_binary and not column.is_plain]
    parts = [X == 1, dense(X[:, swapped]) == 0]
    ticks = sparse.hstack([sparse.csr_array(part, dtype=np.float32) for part in parts])
    both = (ticks.T @ sparse.csr_array(Y)).tocoo()
    n_ticks = ticks.sum(axis=0)[both.row]
    is_close = 2 * both.data >= _AGREEMENT * (n_ticks + Y.sum(axis=0)[both.col])
    is_close &= n_ticks < len(Y)
    places = np.array([*range(len(owners)), *swapped], dtype=int)[both.row[is_close]]
    return zip(places.tolist(), both.col[is_close].tolist(), strict=True)


def _lists_labels(texts: Sequence[str], Y: Floats, label_words: list[set[str]]) -> bool:
    """Whether nearly every cell names its row's labels, and says little else."""
    first = {word for text in texts[:20] for word in _words(text) if not word.isdigit()}
    if len(first.difference(*label_words)) > _MOST_OTHER_WORDS:
        return False
    cells = [
        (_words(text), set().union(*compress(label_words, row)))
        for text, row in zip(texts, Y, strict=True)
        if text and row.any()
    ]
    seen = Counter(word for words, _ in cells for word in words)
    right = Counter(word for words, true in cells for word in words & true)
    naming = {word for word in right if 0.95 * seen[word] <= right[word] < len(cells)}
    others = [word for word in seen.keys() - naming if not word.isdigit()]
    n_naming = sum(not naming.isdisjoint(words) for words, _ in cells)
    is_listing = len(naming) > 1 and n_naming >= max(_FEWEST_ROWS, 0.9 * len(cells))
    return is_listing and len(others) <= _MOST_OTHER_WORDS
