"""The table that shows each column with its role."""

import numpy as np
import pandas as pd

from mlcore.data.columns.cells import MISSING, cell_texts
from mlcore.data.dataset import Dataset

_EXAMPLE_ROWS = 30
_PLAIN = {"number": "Its cells are numbers.", "category": "Its cells are a few values that repeat."}


def role_table(data: Dataset, most: int = 500) -> pd.DataFrame:
    """A row for each of the first ``most`` columns that are not labels.

    It has the ``column``, its ``role``, the ``reason`` for it, and up to three ``examples``.
    """
    first = data.take(np.arange(min(data.n_rows, _EXAMPLE_ROWS)))
    rows = []
    for column in [c for c in data.columns or data.features if c.role != "label"][:most]:
        texts = dict.fromkeys(cell_texts(first.cells(column.name)))
        examples = [t if len(t) <= 60 else f"{t[:59]}…" for t in texts if t not in MISSING]
        reason = column.reason or _PLAIN.get(column.role, "")
        rows.append((column.name, column.role, reason, " · ".join(examples[:3])))
    return pd.DataFrame(rows, columns=["column", "role", "reason", "examples"])
