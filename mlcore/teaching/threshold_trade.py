"""What a threshold trades, and what saying no to everything scores."""

import numpy as np
import pandas as pd

from mlcore.arrays import Floats, Labels
from mlcore.evaluation.metrics import f1


def threshold_table(truth: Labels, scores: Floats, thresholds: Floats) -> pd.DataFrame:
    """Counts, precision, recall and micro-F1 if a score above the threshold means yes.

    Precision is NaN where nothing is predicted.
    """
    of_true = scores[truth == 1]
    hits = np.array([(of_true > threshold).sum() for threshold in thresholds])
    predicted = np.array([(scores > threshold).sum() for threshold in thresholds])
    table = pd.DataFrame(
        {"threshold": thresholds, "hits": hits, "predicted": predicted, "true": len(of_true)}
    )
    table["Precision"] = table["hits"] / table["predicted"]
    table["Recall"] = table["hits"] / table["true"]
    table["Micro-F1"] = f1(hits, table["true"].to_numpy(), predicted)
    return table


def errors_by_label(truth: Labels, predicted: Labels, names: list[str]) -> pd.DataFrame:
    """Each label's share of wrong answers by ``model`` and by predicting ``nothing``."""
    errors = pd.DataFrame(
        {"label": names, "nothing": truth.mean(axis=0), "model": (truth != predicted).mean(axis=0)}
    )
    return errors.sort_values("nothing", ascending=False, kind="stable")
