"""The rows of a table of text, in their own words."""

import textwrap

import numpy as np

from mlcore.data.dataset import Dataset


def text_columns(data: Dataset) -> dict[str, np.ndarray]:
    roles = data.roles
    return {name: cells for name, cells in data.columns.values.items() if roles.get(name) == "text"}


def row_words(data: Dataset, row: int) -> list[str]:
    """A sentence that quotes the row, if it has text."""
    cells = [cells[row] for cells in text_columns(data).values()]
    text = " ".join(" / ".join(cell for cell in cells if isinstance(cell, str)).split())
    return (
        [f"Row {row} reads: “{textwrap.wrap(text, 240, max_lines=1, placeholder='…')[0]}”"]
        if text
        else []
    )
