"""Ways to divide a data set into training and test rows."""

import hashlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, reduce
from typing import Literal
from weakref import WeakKeyDictionary

import numpy as np

from mlcore.arrays import Integers
from mlcore.checks import check_choice
from mlcore.data.dataset import Dataset
from mlcore.evaluation.copies import copy_codes, times_without_copies, without_copies
from mlcore.evaluation.metrics import DEFAULT, MULAN
from mlcore.folds import Blocks, Fold
from mlcore.wording import counted, quoted

MAX_SEED = 2**32 - 1
FOLDS, TEST_SHARE = 5, 0.5
# What each way keeps on one side of every split, in a caption's words.
SPLIT_BY = {
    "group": " by group",
    "time": " by time",
    "copies": " with copied rows kept together",
    "row": " by row",
    "column": " by any group or time column",
    "time-column": " by time, copies included",
}
# These ways make no search for copies.
_WITH_COPIES = ("row", "column", "time-column")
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

    def groups_of(self, rows: Integers) -> Integers | None:
        """For these rows of the data set, a code that they share if they are not independent."""
        return self.blocks.codes[rows] if self.blocks and self.by != "time" else None

    def __iter__(self) -> Iterator[Integers]:
        return iter((self.train, self.test))

    @cached_property
    def key(self) -> str:
        key = hashlib.sha256(np.r_[self.train, -1, self.test].astype("<i8").tobytes())
        if self.blocks:
            # They make the inner folds.
            key.update(f"{self.by} {self.blocks.hold_copies}".encode())
            key.update(self.blocks.codes.astype("<i8").tobytes())
        return key.hexdigest()[:32]

    def inner_folds(self, count: int, seed: int) -> list["Split"]:
        """Cross-validation within the training rows, for tuning and thresholds."""
        if self.blocks:
            parts = self.blocks.take(self.train).folds(count, seed)
            if not parts:
                raise ValueError(
                    f"The training rows share one {_noun(self.blocks)}, which is too few to tune "
                    "on; use more rows, or split by row."
                )
            return [
                Split(self.train[train], self.train[test], self.blocks) for train, test in parts
            ]
        if len(self.train) < 2:
            raise ValueError("One training row is too few to tune on; use more rows.")
        order = np.random.RandomState(seed).permutation(len(self.train))
        folds = np.array_split(order, min(count, len(order)))
        return [Split(np.delete(self.train, fold), self.train[np.sort(fold)]) for fold in folds]


def split_ways(data: Dataset) -> list[str]:
    """What the set can be split by, the default first."""
    ways = list(data.blocks)
    if "group" not in ways and copy_codes(data) is not None:
        ways.append("copies")
        # Such as several exports of one table, each with its date.
        if "time" in ways and len(times_without_copies(data).sizes) < 2:
            ways.remove("time")
    return [*ways, "row"]


def blocks_of(data: Dataset, split_by: str | None) -> Blocks | None:
    """Which rows stay together; None if any may be parted. By group, copies stay together too."""
    by = split_by or split_ways(data)[0]
    check_choice("split_by", by, list(SPLIT_BY))
    role = by.removesuffix("-column")
    if role in ("group", "time") and role not in data.blocks:
        raise ValueError(
            f"{data.name} has no {role} column to split by. Name one when loading it, with "
            f"columns={{'NAME': '{role}'}} or --column NAME={role}."
        )
    if by in _WITH_COPIES:
        as_given = (
            next(iter(data.blocks.values()), None) if by == "column" else data.blocks.get(role)
        )
        return as_given and replace(as_given, hold_copies=False)
    if by == "time":
        return times_without_copies(data)
    codes, groups = copy_codes(data), data.blocks.get("group")
    return groups if codes is None else Blocks("group" if groups else "copies", codes)


def given_test_rows(data: Dataset, split_by: str | None) -> Integers:
    """The rows of the test file that are scored."""
    if data.n_train is None:
        raise ValueError(f"{data.name} has no test file; choose folds or repeated splits.")
    train, test = np.split(np.arange(data.n_rows), [data.n_train])
    return test if split_by in _WITH_COPIES else without_copies(data, test, train)


def _noun(blocks: Blocks) -> str:
    return "row" if blocks.by == "copies" else blocks.by


def make_protocol(
    *,
    folds: int | None = None,
    repeats: int | None = None,
    test_share: float | None = None,
    given_test: bool = False,
    stratified: bool = False,
    split_by: str | None = None,
    convention: str = DEFAULT,
) -> "Protocol":
    """What a page, a command, a call or a file asks for. Once the data are loaded, settle it.

    A set is scored on its test file, unless other splits are asked for.
    """
    if test_share is not None and (repeats is None or folds is not None):
        why = "it needs repeats" if folds is None else "it cannot go with folds"
        raise ValueError(f"test_share: {why}. It is the share that each random split holds out.")
    if given_test and (repeats is not None or stratified):
        other = "stratified" if stratified else "repeats"
        raise ValueError(f"given_test: it cannot go with {other}; keep one of them.")
    usual = Protocol(stratified=stratified, split_by=split_by, convention=convention)
    if folds is not None:
        rounds = 1 if repeats is None else repeats
        return replace(usual, count=folds, rounds=rounds, keeps_tests=given_test)
    if repeats is not None:
        share = TEST_SHARE if test_share is None else test_share
        return replace(usual, kind="repeats", count=repeats, test_share=share)
    if given_test:
        return replace(usual, kind="given")
    return replace(usual, keeps_tests=not stratified)


@dataclass(frozen=True)
class Protocol:
    """``count`` folds, ``count`` random splits with a ``test_share``, or the given test file.

    Attributes
    ----------
    split_by : as for ``blocks_of``. With a test file, it rules the inner folds and the copies.
    rounds : how many times the folds are dealt.
    convention : how the metrics count a row or label with nothing to find.
    keeps_tests : the folds are only for sets that have no test file.
    """

    kind: Literal["folds", "repeats", "given"] = "folds"
    count: int = FOLDS
    test_share: float = TEST_SHARE
    stratified: bool = False
    split_by: str | None = None
    rounds: int = 1
    convention: str = DEFAULT
    keeps_tests: bool = False

    def __post_init__(self) -> None:
        if self.kind == "folds" and self.count < 2:
            raise ValueError(f"folds: it is {self.count}; choose 2 or more.")
        if not 0 < self.test_share < 1:
            raise ValueError(f"test_share: it is {self.test_share}; choose between 0 and 1.")

    @property
    def n_splits(self) -> int:
        return 1 if self.kind == "given" else self.count * self.rounds

    @property
    def is_by_time(self) -> bool:
        return self.split_by in ("time", "time-column")

    def describe(self) -> str:
        measured = ", with Mulan's conventions" if self.convention == MULAN else ""
        if self.kind == "given":
            return f"the given test file{measured}"
        drawn = "stratified " if self.stratified else ""
        if self.kind == "folds":
            rounds = f"{self.rounds} × " if self.rounds > 1 else ""
            splits = f"{rounds}{self.count}-fold {drawn}cross-validation"
        else:
            if not self.stratified and not self.is_by_time:
                drawn = "random "
            shares = f"{100 - 100 * self.test_share:.0f}/{100 * self.test_share:.0f}"
            splits = counted(self.count, f"{drawn}{shares} split")
        given = "a set's given test file, or else " if self.keeps_tests else ""
        return f"{given}{splits}{SPLIT_BY.get(self.split_by or '', '')}{measured}"

    def notes(self, data: Dataset) -> list[str]:
        """How the data's groups, times or copies shape the splits."""
        blocks = blocks_of(data, self.split_by)
        if blocks is None:
            return []
        splits = "Inner folds" if self.uses_test_file(data) else "Splits"
        column = data.column_with(blocks.by) or blocks.by
        how = {
            "group": f"are by group: rows with the same {quoted(column)} stay together",
            "time": f"are by time: each trains on rows with an earlier {quoted(column)} than it "
            "tests",
            "copies": f"keep copies together: {data.n_rows - len(blocks.sizes):,} of the "
            f"{data.n_rows:,} rows repeat another's text or measurements",
        }[blocks.by]
        others = " or ".join(f'"{by}"' for by in (*data.blocks, "row") if by != blocks.by)
        if blocks.by == "time":
            n_copies = data.blocks["time"].sizes.sum() - blocks.sizes.sum()
            if n_copies:
                how += f", and they leave out {counted(n_copies, 'later copy', 'later copies')}"
        return [f"{splits} {how}. To change that, set split_by (--split-by) to {others}."]

    def uses_test_file(self, data: Dataset) -> bool:
        return self.kind == "given" or (self.keeps_tests and bool(data.n_train))

    def settled(self, datasets: Sequence[Dataset]) -> "Protocol":
        """With what was left to the data spelled out, so that captions and files can say it."""
        protocol = self
        if self.keeps_tests:
            unpaired = [data for data in datasets if not data.n_train]
            protocol = replace(self, keeps_tests=0 < len(unpaired) < len(datasets))
            if not unpaired:
                protocol = replace(protocol, kind="given", count=FOLDS)
            protocol = reduce(Protocol.suited_to, unpaired, protocol)
        ways = {split_ways(data)[0] for data in datasets} if protocol.split_by is None else set()
        if len(ways) == 1 and ways != {"row"}:
            return replace(protocol, split_by=ways.pop())
        return protocol

    def suited_to(self, data: Dataset) -> "Protocol":
        """The nearest protocol that the data's rows, groups or times allow."""
        if self.uses_test_file(data):
            return self
        blocks = blocks_of(data, self.split_by)
        if blocks is None or len(blocks.sizes) < 2:
            count = min(self.count, max(data.n_rows, 2)) if self.kind == "folds" else self.count
            return replace(self, count=count, split_by="row" if blocks else self.split_by)
        suited = replace(self, stratified=False, rounds=1) if blocks.by == "time" else self
        if self.kind == "folds" and blocks.most_folds > 1:
            return replace(suited, count=min(self.count, blocks.most_folds))
        if blocks.by == "time":
            return replace(suited, kind="repeats", count=1)
        return suited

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
        if self.uses_test_file(data):
            return [(np.arange(data.n_train or 0), given_test_rows(data, self.split_by))]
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
        has = f"{name} has {counted(len(blocks.sizes), f'distinct {_noun(blocks)}')}"
        by_row = 'or set split_by (--split-by) to "row"'
        if len(blocks.sizes) < 2:
            raise ValueError(f"{has}, too few to split by; choose another column, {by_row}.")
        most = blocks.most_folds
        if self.kind == "folds" and self.count > most:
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
        rows, labels = (data.Y == 1).nonzero()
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
