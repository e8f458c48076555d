"""The rows from which a model for use learns, and the folds that judge it."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from mlcore.arrays import Integers
from mlcore.data.dataset import Dataset
from mlcore.evaluation.splits import Protocol, Split, blocks_of

N_FOLDS = 5
FEWEST_ROWS = 10
# Once this many rows are scored, a further fold is not worth its fit.
ENOUGH_ROWS = 4000
# Stratifying is slow with more labels, and uneven if a group has a larger share of the rows.
_MOST_STRATIFIED_LABELS, _LARGEST_GROUP = 200, 0.02


def final_split(data: Dataset, split_by: str | None = None) -> Split:
    """Nothing is held out, but a given test file stays unseen."""
    return Split(np.arange(data.n_train or data.n_rows), np.arange(0), blocks_of(data, split_by))


def judging_folds(data: Dataset, whole: Split, seed: int) -> list[Split]:
    """Five folds of the training rows, or as many of them as it takes to score enough rows."""
    sizes = whole.blocks.take(whole.train).sizes if whole.blocks else np.ones(len(whole.train))
    if len(sizes) < 2:
        whole = replace(whole, blocks=None)
    is_small = len(whole.train) <= ENOUGH_ROWS and data.n_labels <= _MOST_STRATIFIED_LABELS
    if is_small and whole.by != "time" and sizes.max() <= _LARGEST_GROUP * len(whole.train):
        # A fold with more than its share of a rare label is scored by a fit that saw less of it.
        # Pooled, such folds would make any model look worse than it is.
        even = Protocol("folds", N_FOLDS, stratified=True, split_by=whole.by)
        training = data.take(whole.train) if data.n_train else data
        return [replace(fold, blocks=whole.blocks) for fold in even.splits(training, seed)]
    folds = whole.inner_folds(N_FOLDS, seed)
    scored = np.cumsum([len(fold.test) for fold in folds])
    return folds[: 1 + np.searchsorted(scored, ENOUGH_ROWS)]


def scored_rows(folds: Sequence[Split]) -> Integers:
    return np.concatenate([fold.test for fold in folds])
