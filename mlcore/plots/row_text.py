"""Rows as their owner knows them: by their ids and their own words."""

import textwrap

import pandas as pd

from mlcore.arrays import Columns
from mlcore.data.dataset import Dataset


def row_words(data: Dataset, row: int) -> list[str]:
    """A sentence that quotes the row, if it has text."""
    text = " / ".join(texts[row] for texts in data.texts.values() if texts[row])
    lines = textwrap.wrap(" ".join(text.split()), 240, max_lines=1, placeholder="…")
    return [f"Row {data.positions[row]} reads: “{line}”" for line in lines]


def row_table(data: Dataset, columns: Columns) -> pd.DataFrame:
    """Every row's place in the file and its ids, and then ``columns``."""
    taken = {"row", *columns}
    ids = {
        f"{name} in the file" if name in taken else name: list(values)
        for name, values in data.identifiers.items()
    }
    return pd.DataFrame({"row": data.positions, **ids, **columns})
