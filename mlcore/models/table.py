"""The table of predictions that the page, the command and the Python interface all give."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from mlcore.arrays import Floats, Integers, Labels
from mlcore.data.dataset import Identifiers


def prediction_table(
    scores: Floats,
    predicted: Labels,
    names: Sequence[str],
    identifiers: Identifiers,
    truth: Sequence[str] | None,
    rows: Integers | None = None,
) -> pd.DataFrame:
    """``row``, the identifiers, the lists of labels, each ``predicted:`` and each ``score:``.

    The prefixes keep a label's name from meeting another column's. An identifier called ``row``
    takes the place of the row number, and one named like any other column gets a mark.
    """
    numbers = np.arange(len(scores)) if rows is None else rows
    lists = {"predicted labels": label_lists(predicted, names), "true labels": truth}
    answers = [
        pd.DataFrame({title: texts for title, texts in lists.items() if texts is not None}),
        pd.DataFrame(predicted, columns=[f"predicted:{name}" for name in names]),
        pd.DataFrame(scores, columns=[f"score:{name}" for name in names]),
    ]
    ours = {name for part in answers for name in part}
    carried = {
        f"{name} (input)" if name in ours else name: values for name, values in identifiers.items()
    }
    return pd.concat([pd.DataFrame({"row": numbers} | carried), *answers], axis=1)


def label_lists(Y: Labels, names: Sequence[str]) -> list[str]:
    """Each row's label names as one text."""
    return ["; ".join(names[label] for label in np.flatnonzero(row).tolist()) for row in Y]
