"""Which tagged rows are a random sample, as the promise and the counts need."""

from collections.abc import Iterator, Mapping

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy import ndimage, sparse
from sklearn.feature_extraction.text import TfidfVectorizer

from mlcore.arrays import Integers, Matrix
from mlcore.features.text import WORD

# Rows that were answered in this order stay a random sample, so it must never change.
_ORDER_SEED = 20_260_923
_N_SHUFFLES = 999
# About this share of truly random samples is refused.
_FALSE_ALARMS = 0.003
_MOST_COMPARED = 3000
_N_BANDS = 4
_SHORTEST_RUN, _MOST_STRAYS = 5, 0.02


def random_order(n_rows: int) -> Integers:
    """The order in which rows are asked for at random. Any start of it is a random sample."""
    return np.random.RandomState(_ORDER_SEED).permutation(n_rows)


def random_start(is_tagged: NDArray[np.bool_]) -> Integers:
    """The rows of ``random_order`` before the first that has no tags yet."""
    order = random_order(len(is_tagged))
    return order[np.logical_and.accumulate(is_tagged[order])]


def added_at_random(is_tagged: NDArray[np.bool_]) -> NDArray[np.bool_]:
    """In a file that was tagged from the top, the rows that were then asked for at random.

    They lie at the start of ``random_order``, and outside the runs of tagged rows. If more than a
    few other tagged rows lie outside the runs too, the two kinds cannot be told apart.
    """
    is_alone = is_tagged & ~ndimage.binary_opening(is_tagged, np.ones(_SHORTEST_RUN))
    is_asked = np.isin(np.arange(len(is_tagged)), random_start(is_tagged))
    if (is_alone & ~is_asked).sum() > _MOST_STRAYS * (~is_tagged).sum():
        return np.zeros_like(is_tagged)
    return is_alone & is_asked


def telling_column(
    is_tagged: NDArray[np.bool_], texts: Mapping[str, pd.Series], others: Mapping[str, pd.Series]
) -> str | None:
    """The column by which the tagged rows can be told from the others, if there is one.

    A permutation test: in each column, how far the tagged rows' mean lies from the others',
    against random samples of their size. Taking the largest over the columns allows for how
    many there are.
    """
    if is_tagged.all() or not is_tagged.any():
        return None
    random = np.random.default_rng(0)
    sides = [np.flatnonzero(is_tagged), np.flatnonzero(~is_tagged)]
    rows = np.concatenate([random.permutation(side)[:_MOST_COMPARED] for side in sides])
    contrast = (is_tagged[rows] - is_tagged[rows].mean()).astype(np.float32)
    shuffles = [random.permutation(contrast) for _ in range(_N_SHUFFLES)]
    contrasts = np.column_stack([contrast, *shuffles])

    names, gaps = [], []
    for name, block in _blocks(rows, texts, others):
        # The cube root makes a sum of squares nearly normal, so that columns can be compared.
        gap = np.cbrt(((block.T @ contrasts) ** 2).sum(axis=0))
        if gap.std() > 1e-3:
            names.append(name)
            gaps.append((gap - gap.mean()) / gap.std())
    if not gaps:
        return None
    largest = np.max(gaps, axis=0)
    if (largest >= largest[0]).mean() > _FALSE_ALARMS:
        return None
    return names[np.argmax(gaps, axis=0)[0]]


def sorting_label(is_tagged: NDArray[np.bool_], tags: pd.DataFrame) -> str | None:
    """A label that gathers at one end of the tagged rows, if those lie together in the sheet.

    The sheet is then sorted by that label, which its texts may be too vague to show.
    """
    if not telling_column(is_tagged, {}, {"position": pd.Series(range(len(is_tagged)))}):
        return None
    is_early = np.arange(len(tags)) < len(tags) / 2
    return telling_column(is_early, {}, {name: tags[name] for name in tags})


def _blocks(
    rows: Integers, texts: Mapping[str, pd.Series], others: Mapping[str, pd.Series]
) -> Iterator[tuple[str, Matrix]]:
    """Each column as a matrix: a text's words and its length, and any other's bands or values."""
    for name, column in texts.items():
        cells = column.iloc[rows]
        yield name, _indicators(cells.str.len())
        if cells.str.contains(WORD).any():
            words = TfidfVectorizer(token_pattern=WORD, max_features=3000, dtype=np.float32)
            yield name, words.fit_transform(cells)
    for name, column in others.items():
        yield name, _indicators(column.iloc[rows])


def _indicators(cells: pd.Series) -> Matrix:
    if pd.api.types.is_numeric_dtype(cells) and cells.nunique() > _N_BANDS:
        cells = np.ceil(cells.rank(pct=True) * _N_BANDS)
    codes, _ = pd.factorize(cells, use_na_sentinel=False)
    # Each value counts by its own spread, as in a chi-squared test.
    weights = 1 / np.sqrt(np.bincount(codes)[codes], dtype=np.float32)
    return sparse.csr_matrix((weights, (np.arange(len(codes)), codes)))
