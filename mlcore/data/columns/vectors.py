"""A column whose cells are lists of numbers of one length, such as embeddings."""

import numpy as np

from mlcore.arrays import Floats
from mlcore.data.formats.table import Column, Table

_MARKS = str.maketrans("[](){},;'\"", " " * 10)


def vector_width(column: Column) -> int:
    """The lists' length, going by some of them; 0 if the column does not hold such."""
    texts = [text for text in column.categories[:50] if text != "[]"]
    if not texts or not all(text[:1] in "[({" for text in texts):
        return 0
    widths = {len(_numbers(text)) for text in texts}
    return widths.pop() if len(widths) == 1 else 0


def read_vectors(table: Table, name: str, width: int) -> Floats:
    """Rows x ``width``. An empty cell is a row of missing values."""
    codes, texts = table.coded(name)
    vectors = np.full((len(texts) + 1, width), np.nan)
    for code, text in enumerate(texts):
        if len(numbers := _numbers(text)) == width:
            vectors[code] = numbers
        elif text != "[]":
            complaint = f"is not a list of {width:,} numbers like the others. Correct it."
            raise table.fault(name, codes == code, complaint)
    return vectors[codes]


def _numbers(text: str) -> list[float]:
    try:
        return list(map(float, text.translate(_MARKS).split()))
    except ValueError:
        return []
