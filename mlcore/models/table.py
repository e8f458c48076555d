"""The columns that a model adds to a table, alike on the page, in the command and in Python."""

from collections.abc import Sequence
from itertools import compress

import numpy as np
import pandas as pd

from mlcore.arrays import Floats, Integers, Labels
from mlcore.data.dataset import Dataset, Identifiers


def answer_columns(
    scores: Floats,
    predicted: Labels,
    names: Sequence[str],
    rows: Integers | None,
    truth: Sequence[str] | None = None,
) -> pd.DataFrame:
    """``row``, the lists of labels, each label's ``predicted:`` and each label's ``score:``.

    The prefixes keep a label's name from meeting another column's.
    """
    first = {"row": rows, "predicted labels": label_lists(predicted, names), "true labels": truth}
    parts = [
        pd.DataFrame({title: cells for title, cells in first.items() if cells is not None}),
        pd.DataFrame(predicted, columns=[f"predicted:{name}" for name in names]),
        pd.DataFrame(scores, columns=[f"score:{name}" for name in names]),
    ]
    return pd.concat(parts, axis=1)


def beside(own: pd.DataFrame, answers: pd.DataFrame) -> pd.DataFrame:
    """Both, row by row. One of the user's columns that is named like ours gets a mark."""
    marked = {name: f"{name} (input)" for name in own.columns if name in answers.columns}
    own = own.rename(columns=marked) if marked else own
    return pd.concat([own.reset_index(drop=True), answers], axis=1)


def prediction_table(
    scores: Floats,
    predicted: Labels,
    names: Sequence[str],
    identifiers: Identifiers,
    truth: Sequence[str] | None,
    rows: Integers,
) -> pd.DataFrame:
    """For some rows of a data set. An identifier called ``row`` takes the row number's place."""
    own = pd.DataFrame({"row": rows} | identifiers)
    return beside(own, answer_columns(scores, predicted, names, None, truth))


def label_lists(Y: Labels, names: Sequence[str]) -> list[str]:
    """Each row's label names as one text."""
    return ["; ".join(compress(names, row)) for row in (Y == 1).tolist()]


def true_lists(rows: Dataset) -> list[str]:
    """Each row's true labels, or ``?`` if any is unknown."""
    lists = np.array(label_lists(rows.Y, rows.label_names), dtype=object)
    lists[np.isnan(rows.Y).any(axis=1)] = "?"
    return lists.tolist()


def has_labels(rows: Dataset) -> bool:
    return not np.isnan(rows.Y).all()
