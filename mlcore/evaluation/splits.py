"""Ways to divide a data set into training and test rows."""

import hashlib
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Literal
from weakref import WeakKeyDictionary

import numpy as np

from mlcore.arrays import Integers
from mlcore.data.dataset import Dataset

MAX_SEED = 2**32 - 1
# Each set's latest stratified draw. One can take seconds, and a page asks at every slider move.
_stratified: WeakKeyDictionary[Dataset, tuple[object, list[Integers]]] = WeakKeyDictionary()


@dataclass(frozen=True, eq=False)
class Split:
    """Row indices, each in rising order."""

    train: Integers
    test: Integers

    def __iter__(self) -> Iterator[Integers]:
        return iter((self.train, self.test))

    @cached_property
    def key(self) -> str:
        rows = np.r_[self.train, -1, self.test].astype("<i8")
        return hashlib.sha256(rows.tobytes()).hexdigest()[:32]

    def inner_folds(self, count: int, seed: int) -> list["Split"]:
        """Cross-validation within the training rows, for tuning and thresholds."""
        if len(self.train) < 2:
            raise ValueError("One training row is too few to tune on; use more rows.")
        order = np.random.RandomState(seed).permutation(len(self.train))
        folds = np.array_split(order, min(count, len(order)))
        return [Split(np.delete(self.train, fold), self.train[np.sort(fold)]) for fold in folds]


@dataclass(frozen=True)
class Protocol:
    """``count`` folds, ``count`` random splits with a ``test_share``, or the given test file."""

    kind: Literal["folds", "repeats", "given"] = "folds"
    count: int = 5
    test_share: float = 0.5
    stratified: bool = False

    def __post_init__(self) -> None:
        if self.kind == "folds" and self.count < 2:
            raise ValueError(f"folds is {self.count}; choose 2 or more.")
        if self.kind == "repeats" and self.count < 1:
            raise ValueError(f"repeats is {self.count}; choose 1 or more.")
        if not 0 < self.test_share < 1:
            raise ValueError(f"test_share is {self.test_share}; choose a number between 0 and 1.")

    @property
    def n_splits(self) -> int:
        return 1 if self.kind == "given" else self.count

    def describe(self) -> str:
        if self.kind == "given":
            return "the given test file"
        if self.kind == "folds":
            return f"{self.count}-fold {'stratified ' * self.stratified}cross-validation"
        shares = f"{100 - 100 * self.test_share:.0f}/{100 * self.test_share:.0f}"
        drawn = "stratified" if self.stratified else "random"
        return f"{self.count} {drawn} {shares} split{'s' * (self.count > 1)}"

    def splits(self, data: Dataset, seed: int) -> list[Split]:
        """The same for every method. More repeats keep the earlier ones, and so their results."""
        if not 0 <= seed <= MAX_SEED:
            raise ValueError(f"seed is {seed}; choose a whole number from 0 to {MAX_SEED}.")
        rows = np.arange(data.n_rows)
        return [Split(np.delete(rows, test), np.sort(test)) for test in self._tests(data, seed)]

    def _tests(self, data: Dataset, seed: int) -> list[Integers]:
        n_rows = data.n_rows
        if self.kind == "given":
            if data.n_train is None:
                raise ValueError(f"{data.name} has no test file; choose folds or repeated splits.")
            return [np.arange(data.n_train, n_rows)]
        if n_rows < 2:
            raise ValueError(f"{data.name} has one row, which cannot be split; add more rows.")
        if self.kind == "folds" and self.count > n_rows:
            raise ValueError(
                f"folds is {self.count}, but {data.name} has {n_rows} rows; choose 2 to {n_rows}."
            )
        n_test = min(max(round(self.test_share * n_rows), 1), n_rows - 1)
        if self.stratified:
            drawn_for, tests = _stratified.get(data, (None, []))
            if drawn_for != (self, seed):
                tests = self._stratified_tests(data, n_test, seed)
                _stratified[data] = (self, seed), tests
            return tests
        # RandomState's stream is frozen, so a seed gives the same splits under any later NumPy.
        random = np.random.RandomState(seed)
        if self.kind == "folds":
            return np.array_split(random.permutation(n_rows), self.count)
        return [random.permutation(n_rows)[:n_test] for _ in range(self.count)]

    def _stratified_tests(self, data: Dataset, n_test: int, seed: int) -> list[Integers]:
        from iterstrat import ml_stratifiers

        if self.kind == "folds":
            splitter = ml_stratifiers.MultilabelStratifiedKFold(
                self.count, shuffle=True, random_state=seed
            )
        else:
            splitter = ml_stratifiers.MultilabelStratifiedShuffleSplit(
                self.count, test_size=n_test, random_state=seed
            )
        # The library refuses a single label; a label that no row has changes nothing.
        Y = np.column_stack([data.Y, np.zeros(data.n_rows, dtype=int)])
        tests = [test for _, test in splitter.split(Y, Y)]
        if any(len(test) in (0, data.n_rows) for test in tests):
            raise ValueError(f"{data.name} has too few rows to stratify; choose plain splits.")
        return tests
