"""Rows that are copies of one another, and so must not lie on both sides of a split.

Equal rows are copies only where chance cannot have made them: they share a sentence, or all of
some fine measurements. A table of a few categories repeats by nature, as its new rows will.
"""

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from mlcore.arrays import Integers, Matrix, dense
from mlcore.data.caching import per_dataset
from mlcore.data.dataset import Dataset
from mlcore.folds import Blocks

# Shorter texts repeat by nature. The bytes are for scripts that put no spaces between words.
_FEWEST_WORDS, _FEWEST_BYTES = 5, 40
# A column with fewer values than this is a category or a rating, and no measurement.
_FEWEST_VALUES = 10
# Equal rows are copies if a row is less likely than this to have a twin by chance.
_CHANCE = 0.05
# What this share of the rows have in common is a form letter or a blank, and comes again.
_MOST_ALIKE = 0.2
# With a smaller share of copies among the test rows, a score hardly moves.
FEWEST_THAT_FLATTER = 0.01
_SAMPLE = 1000


@per_dataset
def copy_codes(data: Dataset) -> Integers | None:
    """A number for each row, shared by copies and by the rows of a group; None without copies.

    None, too, if copies would join so many groups that the rows could hardly be split.
    """
    alone = np.arange(data.n_rows)
    groups = data.blocks["group"].codes if "group" in data.blocks else alone
    ends = np.tile(alone, 2), np.r_[_originals(data), _first_alike(groups)]
    links = sparse.csr_matrix((np.ones(len(ends[0])), ends), shape=(data.n_rows, data.n_rows))
    count, codes = connected_components(links, directed=False)
    most = max(_MOST_ALIKE * data.n_rows, 2 * np.bincount(groups).max())
    if count == len(np.unique(groups)) or np.bincount(codes).max() > most:
        return None
    return codes.astype(np.int64)


@per_dataset
def times_without_copies(data: Dataset) -> Blocks:
    """The set's times. A later copy of a row has none, and so is left out of every split.

    To date it back would let a fit learn from the future. A text that returns with other features
    is a new row: so will the future's be.
    """
    times = data.blocks["time"].codes
    known = pd.Series(times).where(times >= 0)
    earliest = known.groupby([_originals(data), same_inputs(data)]).transform("min")
    return Blocks("time", np.where(times > earliest, -1, times)).take(np.arange(data.n_rows))


def without_copies(data: Dataset, test: Integers, train: Integers) -> Integers:
    """The ``test`` rows that copy no ``train`` row.

    They all stay if the copies are too few to flatter, so that a benchmark keeps its official test
    rows. They also stay if nothing else is left to score.
    """
    originals = _originals(data)
    is_copy = np.isin(originals[test], originals[train])
    return test[~is_copy] if FEWEST_THAT_FLATTER <= is_copy.mean() < 1 else test


@per_dataset
def same_inputs(data: Dataset) -> Integers:
    """A number for each row, which rows with the same features and texts share."""
    same_text = pd.factorize(_plain_texts(data))[0]
    return pd.factorize(equal_rows(data.X) * data.n_rows + same_text)[0]


def equal_rows(X: Matrix) -> Integers:
    """A number for each row, which rows with the same values share."""
    if sparse.issparse(X):
        ends = zip(X.indptr, X.indptr[1:], strict=False)
        rows = (X.indices[a:b].tobytes() + X.data[a:b].tobytes() for a, b in ends)
    else:
        rows = (row.tobytes() for row in X)
    return pd.factorize(np.fromiter(map(hash, rows), np.int64, X.shape[0]))[0]


def _plain_texts(data: Dataset) -> pd.Series:
    """Each row's texts as one, whatever their case and spacing. Empty for a set without text."""
    texts = pd.Series("", range(data.n_rows), dtype="str")
    for column in data.texts.values():
        texts += " " + pd.Series(np.asarray(column), dtype="str").fillna("")
    return texts.str.lower().str.replace(r"\s+", " ", regex=True).str.strip()


@per_dataset
def _originals(data: Dataset) -> Integers:
    """For each row, the first of its copies; or else the row itself."""
    texts, same_row = _plain_texts(data), same_inputs(data)
    by_text = _first_copy(pd.factorize(texts)[0], np.fromiter(map(_is_sentence, texts), bool))
    if same_row.max() + 1 == data.n_rows:
        return by_text
    return np.minimum(by_text, _first_copy(same_row, _is_finely_measured(data.X, same_row)))


def _is_sentence(text: str) -> bool:
    return text.count(" ") + 1 >= _FEWEST_WORDS or len(text.encode()) >= _FEWEST_BYTES


def _first_alike(codes: Integers) -> Integers:
    """For each row, the first with its code."""
    _, firsts, places = np.unique(codes, return_index=True, return_inverse=True)
    return firsts[places]


def _first_copy(codes: Integers, is_telling: np.ndarray) -> Integers:
    """``_first_alike``, but common rows and those outside the mask stay alone."""
    is_copy = is_telling & (np.bincount(codes)[codes] <= _MOST_ALIKE * len(codes))
    return np.where(is_copy, _first_alike(codes), np.arange(len(codes)))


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
