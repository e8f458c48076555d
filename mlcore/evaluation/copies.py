"""Rows that are copies of one another, and so must not lie on both sides of a split.

Equal rows are copies only where chance cannot have made them: they share a sentence, or all of
some fine measurements. A table of a few categories repeats by nature, as its new rows will.
"""

from weakref import WeakKeyDictionary

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from mlcore.arrays import Integers, Matrix, dense
from mlcore.data.dataset import Dataset

# Shorter texts repeat by nature. The bytes are for scripts that put no spaces between words.
_FEWEST_WORDS, _FEWEST_BYTES = 5, 40
# A column with fewer values than this is a category or a rating, and no measurement.
_FEWEST_VALUES = 10
# Equal rows are copies if a row is less likely than this to have a twin by chance.
_CHANCE = 0.05
# What this share of the rows have in common is a form letter or a blank, and comes again.
_MOST_ALIKE = 0.2
_SAMPLE = 1000

_found: WeakKeyDictionary[Dataset, Integers | None] = WeakKeyDictionary()


def copy_codes(data: Dataset) -> Integers | None:
    """A number for each row, shared by copies and by the rows of a group; None without copies.

    None, too, if copies would join so many groups that the rows could hardly be split.
    """
    if data not in _found:
        _found[data] = _copy_codes(data)
    return _found[data]


def equal_rows(X: Matrix) -> Integers:
    """A number for each row, which rows with the same values share."""
    if sparse.issparse(X):
        ends = zip(X.indptr, X.indptr[1:], strict=False)
        rows = (X.indices[a:b].tobytes() + X.data[a:b].tobytes() for a, b in ends)
    else:
        rows = (row.tobytes() for row in X)
    return pd.factorize(np.fromiter(map(hash, rows), np.int64, X.shape[0]))[0]


def plain_texts(data: Dataset) -> pd.Series:
    """Each row's texts as one, whatever their case and spacing. Empty for a set without text."""
    texts = pd.Series("", range(data.n_rows), dtype="str")
    for column in data.texts.values():
        texts += " " + pd.Series(np.asarray(column), dtype="str").fillna("")
    return texts.str.lower().str.replace(r"\s+", " ", regex=True).str.strip()


def _copy_codes(data: Dataset) -> Integers | None:
    texts, alone = plain_texts(data), np.arange(data.n_rows)
    same_text = pd.factorize(texts)[0]
    is_long = np.fromiter(map(_is_sentence, texts), bool)
    same_row = pd.factorize(equal_rows(data.X) * data.n_rows + same_text)[0]
    groups = data.blocks["group"].codes if "group" in data.blocks else alone
    firsts = [_first_alike(same_text, is_long), _first_alike(groups, None)]
    if same_row.max() + 1 < data.n_rows:
        firsts.append(_first_alike(same_row, _is_finely_measured(data.X, same_row)))
    ends = np.tile(alone, len(firsts)), np.concatenate(firsts)
    links = sparse.csr_matrix((np.ones(len(ends[0])), ends), shape=(data.n_rows, data.n_rows))
    count, codes = connected_components(links, directed=False)
    most = max(_MOST_ALIKE * data.n_rows, 2 * np.bincount(groups).max())
    if count == len(np.unique(groups)) or np.bincount(codes).max() > most:
        return None
    return codes.astype(np.int64)


def _is_sentence(text: str) -> bool:
    return text.count(" ") + 1 >= _FEWEST_WORDS or len(text.encode()) >= _FEWEST_BYTES


def _first_alike(codes: Integers, is_telling: np.ndarray | None) -> Integers:
    """For each row, the first with its code. With a mask, the others and common rows stay alone."""
    _, firsts, places, sizes = np.unique(
        codes, return_index=True, return_inverse=True, return_counts=True
    )
    if is_telling is None:
        return firsts[places]
    is_copy = is_telling & (sizes[places] <= _MOST_ALIKE * len(codes))
    return np.where(is_copy, firsts[places], np.arange(len(codes)))


def _is_finely_measured(X: Matrix, same_row: Integers) -> np.ndarray:
    """A mask of the rows that chance would not repeat, going by a sample of the distinct rows."""
    distinct = np.unique(same_row, return_index=True)[1]
    sample = X[distinct[:: 1 + len(distinct) // _SAMPLE]]
    filled = np.asarray((sample != 0).sum(axis=0)).ravel()
    columns = np.argsort(-filled, kind="stable")[:_SAMPLE]
    twins, measured = float(len(distinct)), []
    for column, cells in zip(columns, dense(sample[:, columns]).T, strict=True):
        values, counts = np.unique(cells[~np.isnan(cells)], return_counts=True)
        if len(values) >= _FEWEST_VALUES:
            agreeing = (counts * (counts - 1)).sum() / counts.sum() ** 2
            twins *= max(agreeing, np.diff(values).min() / np.ptp(values))
            measured.append(column)
    # Rows that agree only in zeros and gaps were not measured at all.
    is_copy = (np.bincount(same_row)[same_row] > 1) & (twins < _CHANCE)
    is_copy[is_copy] = np.asarray((abs(X[is_copy][:, measured]) > 0).sum(axis=1)).ravel() > 0
    return is_copy
