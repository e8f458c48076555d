"""Why the best of many settings flatters: choose on some rows, then check on others."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from mlcore.arrays import Labels
from mlcore.evaluation.metrics import f1

N_DRAWS = 200


def best_of_many(
    truth: Labels, predictions: Sequence[Labels], n_choosing: int, seed: int
) -> pd.DataFrame:
    """Micro-F1 of the winner among the first 1, 2, 3... settings tried, averaged over many draws.

    Each draw tries the settings in a new order and takes ``n_choosing`` new rows to choose the
    winner on. The other rows check it. Columns: ``tried``, ``choosing`` and ``fresh``.
    """
    n_true = truth.sum(axis=1)
    hits = np.array([(truth & said).sum(axis=1) for said in predictions])
    n_said = np.array([said.sum(axis=1) for said in predictions])
    random = np.random.RandomState(seed)
    tried = np.arange(len(predictions))
    totals = np.zeros((2, len(tried)))
    for _ in range(N_DRAWS):
        order = random.permutation(tried)
        choosing, fresh = (
            f1(hits[:, rows].sum(axis=1), n_true[rows].sum(), n_said[:, rows].sum(axis=1))[order]
            for rows in np.split(random.permutation(len(truth)), [n_choosing])
        )
        is_record = choosing > np.r_[-1, np.maximum.accumulate(choosing)[:-1]]
        winner = np.maximum.accumulate(tried * is_record)
        totals += choosing[winner], fresh[winner]
    choosing, fresh = totals / N_DRAWS
    return pd.DataFrame({"tried": tried + 1, "choosing": choosing, "fresh": fresh})
