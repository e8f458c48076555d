"""Ways to divide a data set into training and test rows."""

import hashlib
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal
from weakref import WeakKeyDictionary

import numpy as np

from mlcore.arrays import Integers
from mlcore.data.dataset import Dataset
from mlcore.data.errors import counted, quoted
from mlcore.folds import Blocks, Fold

MAX_SEED = 2**32 - 1
SPLIT_BY = ("group", "time", "row")
# Each set's latest stratified draw. One can take seconds, and a page asks at every slider move.
_stratified: WeakKeyDictionary[Dataset, tuple[object, dict[int, list[Fold]]]] = WeakKeyDictionary()


@dataclass(frozen=True, eq=False)
class Split:
    """Row indices, each in rising order. By time, the rows after the test rows are in neither.

    ``blocks`` covers all the rows of the data set, and every fold within the split obeys it.
    """

    train: Integers
    test: Integers
    blocks: Blocks | None = None

    @property
    def by(self) -> str:
        return self.blocks.by if self.blocks else "row"

    def __iter__(self) -> Iterator[Integers]:
        return iter((self.train, self.test))

    @cached_property
    def key(self) -> str:
        rows = np.r_[self.train, -1, self.test].astype("<i8")
        return hashlib.sha256(
            rows.tobytes() + (self.by.encode() if self.blocks else b"")
        ).hexdigest()[:32]

    def inner_folds(self, count: int, seed: int) -> list["Split"]:
        """Cross-validation within the training rows, for tuning and thresholds."""
        if self.blocks:
            if not (parts := self.blocks.take(self.train).folds(count, seed)):
                raise ValueError(
                    f"The training rows share one {self.by}, which is too few to tune on; use "
                    "more rows, or split by row."
                )
            return [
                Split(self.train[train], self.train[test], self.blocks) for train, test in parts
            ]
        if len(self.train) < 2:
            raise ValueError("One training row is too few to tune on; use more rows.")
        order = np.random.RandomState(seed).permutation(len(self.train))
        folds = np.array_split(order, min(count, len(order)))
        return [Split(np.delete(self.train, fold), self.train[np.sort(fold)]) for fold in folds]


def blocks_of(data: Dataset, split_by: str | None) -> Blocks | None:
    """None when splitting by row. Without ``split_by``, by the data's group or else its time."""
    _check_split_by(split_by)
    offered = data.blocks
    if split_by is None:
        return next(iter(offered.values()), None)
    if split_by != "row" and split_by not in offered:
        raise ValueError(
            f"{data.name} has no {split_by} column to split by. Name one when loading it, with "
            f"columns={{'NAME': '{split_by}'}} or --column NAME={split_by}."
        )
    return offered.get(split_by)


def _check_split_by(split_by: str | None) -> None:
    if split_by is not None and split_by not in SPLIT_BY:
        raise ValueError(f"split_by is {split_by!r}; choose from {', '.join(SPLIT_BY)}.")


@dataclass(frozen=True)
class Protocol:
    """``count`` folds, ``count`` random splits with a ``test_share``, or the given test file.

    ``split_by`` is as for ``blocks_of``. With a given test file, it rules the inner folds alone.
    Folds are dealt anew in each of the ``rounds``.
    """

    kind: Literal["folds", "repeats", "given"] = "folds"
    count: int = 5
    test_share: float = 0.5
    stratified: bool = False
    split_by: str | None = None
    rounds: int = 1

    def __post_init__(self) -> None:
        _check_split_by(self.split_by)
        if self.kind == "folds" and self.count < 2:
            raise ValueError(f"folds is {self.count}; choose 2 or more.")
        if self.kind == "repeats" and self.count < 1:
            raise ValueError(f"repeats is {self.count}; choose 1 or more.")
        if self.rounds < 1:
            raise ValueError(f"repeats is {self.rounds}; choose 1 or more.")
        if not 0 < self.test_share < 1:
            raise ValueError(f"test_share is {self.test_share}; choose a number between 0 and 1.")

    @property
    def n_splits(self) -> int:
        return 1 if self.kind == "given" else self.count * self.rounds

    def describe(self) -> str:
        if self.kind == "given":
            return "the given test file"
        by = f" by {self.split_by}" if self.split_by else ""
        if self.kind == "folds":
            folds = f"{self.rounds} × " * (self.rounds > 1) + f"{self.count}-fold"
            return f"{folds} {'stratified ' * self.stratified}cross-validation{by}"
        shares = f"{100 - 100 * self.test_share:.0f}/{100 * self.test_share:.0f}"
        drawn = "stratified " if self.stratified else "random " * (self.split_by != "time")
        return f"{self.count} {drawn}{shares} split{'s' * (self.count > 1)}{by}"

    def notes(self, data: Dataset) -> list[str]:
        """How the data's group or time shapes the splits, if that was not asked for."""
        blocks = blocks_of(data, self.split_by)
        if self.split_by or blocks is None or data.schema is None:
            return []
        splits = "Inner folds" if self.kind == "given" else "Splits"
        name = quoted(getattr(data.schema, blocks.by) or blocks.by)
        others = " or ".join(f'"{by}"' for by in (*data.blocks, "row") if by != blocks.by)
        how = (
            f"are by group: rows with the same {name} stay together"
            if blocks.by == "group"
            else f"are by time: each trains on rows with an earlier {name} than it tests"
        )
        return [f"{splits} {how}. To change that, set split_by (--split-by) to {others}."]

    def suited_to(self, data: Dataset) -> "Protocol":
        """The nearest protocol that the data's groups or times allow."""
        blocks = blocks_of(data, self.split_by)
        if blocks is None or self.kind == "given":
            return self
        if blocks.most_folds < 1 + (blocks.by == "group"):
            return replace(self, split_by="row")
        suited = self if blocks.by == "group" else replace(self, stratified=False, rounds=1)
        if self.kind == "folds" and blocks.most_folds > 1:
            return replace(suited, count=min(self.count, blocks.most_folds))
        return replace(suited, kind="repeats", count=1) if blocks.by == "time" else suited

    def splits(self, data: Dataset, seed: int) -> list[Split]:
        """The same for every method. More repeats keep the earlier ones, and so their results."""
        if not 0 <= seed <= MAX_SEED:
            raise ValueError(f"seed is {seed}; choose a whole number from 0 to {MAX_SEED}.")
        blocks = blocks_of(data, self.split_by)
        later = np.random.RandomState(seed).randint(MAX_SEED, size=self.rounds - 1, dtype=np.int64)
        return [
            Split(train, test, blocks)
            for dealt in (seed, *later.tolist())
            for train, test in self._folds(data, blocks, dealt)
        ]

    def _folds(self, data: Dataset, blocks: Blocks | None, seed: int) -> list[Fold]:
        n_rows = data.n_rows
        if self.kind == "given":
            if data.n_train is None:
                raise ValueError(f"{data.name} has no test file; choose folds or repeated splits.")
            return [(np.arange(data.n_train), np.arange(data.n_train, n_rows))]
        if n_rows < 2:
            raise ValueError(f"{data.name} has one row, which cannot be split; add more rows.")
        if blocks:
            self._check_blocks(data.name, blocks)
        if self.kind == "folds" and self.count > n_rows:
            raise ValueError(
                f"folds is {self.count}, but {data.name} has {n_rows} rows; choose 2 to {n_rows}."
            )
        if self.stratified:
            drawn_for, folds = _stratified.get(data, (None, {}))
            if drawn_for != self or seed not in folds:
                kept = folds if drawn_for == self and len(folds) < self.rounds else {}
                folds = {**kept, seed: self._stratified_folds(data, blocks, seed)}
                _stratified[data] = self, folds
            return folds[seed]
        # RandomState's stream is frozen, so a seed gives the same splits under any later NumPy.
        random = np.random.RandomState(seed)
        if blocks and self.kind == "folds":
            return blocks.folds(self.count, seed)
        if blocks:
            return [blocks.share(self.test_share, random) for _ in range(self.count)]
        if self.kind == "folds":
            tests = np.array_split(random.permutation(n_rows), self.count)
        else:
            tests = [random.permutation(n_rows)[: self._n_test(n_rows)] for _ in range(self.count)]
        return [(np.delete(np.arange(n_rows), test), np.sort(test)) for test in tests]

    def _n_test(self, n: int) -> int:
        return min(max(round(self.test_share * n), 1), n - 1)

    def _check_blocks(self, name: str, blocks: Blocks) -> None:
        has = f"{name} has {counted(len(blocks.sizes), f'distinct {blocks.by}')}"
        by_row = 'or set split_by (--split-by) to "row"'
        if len(blocks.sizes) < 2:
            raise ValueError(f"{has}, too few to split by; choose another column, {by_row}.")
        if self.kind == "folds" and self.count > (most := blocks.most_folds):
            fewer = f"at most {most}" if most > 1 else "repeats = 1"
            raise ValueError(f"folds is {self.count}, but {has}; choose {fewer}, {by_row}.")
        if blocks.by == "time" and self.stratified:
            raise ValueError(
                f"{name} is split by time, which leaves no choice of rows to stratify; leave out "
                f"stratified, {by_row}."
            )
        if blocks.by == "time" and (self.count if self.kind == "repeats" else self.rounds) > 1:
            raise ValueError(
                f"{name} is split by time, so every repeat would be the same; choose repeats = 1 "
                f"or folds, {by_row}."
            )

    def _stratified_folds(self, data: Dataset, blocks: Blocks | None, seed: int) -> list[Fold]:
        """A group is dealt as one row, with every label that any of its rows has."""
        from iterstrat import ml_stratifiers

        blocks = blocks or Blocks("group", np.arange(data.n_rows))
        # The library refuses a single label; a label that no row has changes nothing.
        Y = np.zeros((len(blocks.sizes), data.n_labels + 1), dtype=int)
        rows, labels = data.Y.nonzero()
        Y[blocks.codes[rows], labels] = 1
        if self.kind == "folds":
            splitter = ml_stratifiers.MultilabelStratifiedKFold(
                self.count, shuffle=True, random_state=seed
            )
        else:
            splitter = ml_stratifiers.MultilabelStratifiedShuffleSplit(
                self.count, test_size=self._n_test(len(Y)), random_state=seed
            )
        tests = [test for _, test in splitter.split(Y, Y)]
        if any(len(test) in (0, len(Y)) for test in tests):
            raise ValueError(f"{data.name} has too few rows to stratify; choose plain splits.")
        return [blocks.holding_out(test) for test in tests]
