"""The rows of a table of text, in their own words."""

import textwrap

from mlcore.data.dataset import Dataset


def row_words(data: Dataset, row: int, letters: int = 240) -> list[str]:
    """A sentence that quotes the row, if it has text."""
    text = " / ".join(texts[row] for texts in data.texts.values() if texts[row])
    lines = textwrap.wrap(" ".join(text.split()), letters, max_lines=1, placeholder="…")
    return [f"Row {row} reads: “{line}”" for line in lines]
