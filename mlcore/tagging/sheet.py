"""A partly tagged table, and the tags that people have given it."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from mlcore.arrays import Integers
from mlcore.data.columns.encoding import read_numbers
from mlcore.data.dataset import Dataset
from mlcore.tagging.sample import added_at_random, random_start, sorting_label, telling_column

_MOST_COLUMNS = 50


def has_unknown(tags: NDArray[Any]) -> NDArray[np.bool_]:
    """For each row of rows x labels, whether one of its tags is unknown."""
    return np.asarray(np.isnan(tags).any(axis=1))


class Edits(NamedTuple):
    """What a person has added to the file. A row is a position in its table.

    ``answers`` has the tags of rows that were not fully tagged. ``corrections`` are the pairs of a
    row and a label whose given tag is turned round.
    """

    answers: Mapping[int, Sequence[str]] = {}
    corrections: Sequence[tuple[int, str]] = ()


class Sheet:
    """``given`` has the file's tags for every row of its table, and NaN where one is unknown."""

    def __init__(self, data: Dataset) -> None:
        self.data, self.label_names = data, data.label_names
        self.given: NDArray[Any] = np.zeros((len(data.table), data.n_labels))
        self.given[data.untagged_positions] = np.nan
        self.given[data.positions] = data.Y
        # The other lines only add a tag to an earlier row.
        self.is_row = np.zeros(len(self.given), dtype=bool)
        self.is_row[data.positions] = self.is_row[data.untagged_positions] = True
        self.is_open = has_unknown(self.given)

    @cached_property
    def rows(self) -> Dataset:
        """Every row of the table, as a model reads it."""
        data, n_rows = self.data, len(self.given)
        rows = replace(data, Y=self.given, positions=np.arange(n_rows), n_train=None)
        if not data.columns:
            return rows
        return replace(rows, untagged_positions=np.arange(0)).with_columns(data.columns)

    def tags(self, edits: Edits) -> NDArray[Any]:
        """``given`` with the edits. An answer fills only what is unknown."""
        tags = self.given.copy()
        for row, names in edits.answers.items():
            tags[row] = np.where(np.isnan(tags[row]), np.isin(self.label_names, names), tags[row])
        for row, name in edits.corrections:
            label = self.label_names.index(name)
            tags[row, label] = 1 - tags[row, label]
        return tags

    def to_learn_from(self, edits: Edits) -> Dataset:
        """The rows with a known tag."""
        tags = self.tags(edits)
        has_known = ~np.isnan(tags).all(axis=1)
        known = replace(self.rows, Y=tags).take(np.flatnonzero(self.is_row & has_known))
        return known if np.isnan(known.Y).any() else replace(known, Y=known.Y.astype(np.int8))

    @cached_property
    def telling_column(self) -> str | None:
        """The column or label that shows that the file's tagged rows are no random sample."""
        rows = self.rows.take(np.flatnonzero(self.is_row))
        texts = {name: pd.Series(cells, dtype=object) for name, cells in rows.texts.items()}
        others = {by.name: rows.cells(by.name) for by in rows.columns if by.role == "group"}
        if "time" in rows.blocks:
            others[str(rows.column_with("time"))] = pd.Series(rows.blocks["time"].codes)
        for column in rows.features[:_MOST_COLUMNS]:
            if not column.width:
                cells = rows.cells(column.name)
                is_number = column.role == "number"
                others[column.name] = pd.Series(read_numbers(cells, column)) if is_number else cells
        is_tagged = ~self.is_open[self.is_row]
        tags = pd.DataFrame(rows.Y[is_tagged], columns=self.label_names)
        return telling_column(is_tagged, texts, others) or sorting_label(is_tagged, tags)

    def random_sample(self, edits: Edits) -> Integers:
        """The rows that were asked for at random, and the file's own if they pass as random."""
        asked = random_start(~has_unknown(self.tags(edits)))
        in_file = self.is_row & ~self.is_open
        if not self.telling_column:
            return np.union1d(asked[self.is_open[asked]], np.flatnonzero(in_file))
        return asked[(self.is_open | added_at_random(in_file))[asked]]
