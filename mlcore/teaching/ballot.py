"""One row's votes, read from a fitted RAkEL or LC-RAKEL."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from mlcore.arrays import Floats, Integers
from mlcore.data.dataset import Dataset
from mlcore.evaluation.thresholds import Thresholds
from mlcore.teaching.labelset_tables import listed

_MOST_LABELS = 20
_FEWEST_LABELS = 8


@dataclass(frozen=True)
class Ballot:
    """A row's way from votes to labels.

    Attributes
    ----------
    votes : labels x models: 1 for yes, 0 for no, NaN where the model does not hold the label.
    tally : a row for each label: ``label``, ``yes``, ``votes``, ``share``, ``predicted``, ``true``.
    """

    votes: Floats
    tally: pd.DataFrame

    def notable_labels(self) -> Integers:
        """All labels if they are few; else those that are true or got a yes, and a few more."""
        tally = self.tally
        if len(tally) <= _MOST_LABELS:
            return np.arange(len(tally))
        interest = (tally["share"] + 2 * tally["true"]).to_numpy()
        count = np.clip(np.count_nonzero(interest), _FEWEST_LABELS, _MOST_LABELS)
        return np.sort(np.argsort(-interest, kind="stable")[:count])

    def models_holding(self, labels: Integers) -> Integers:
        return np.flatnonzero(~np.isnan(self.votes[labels]).all(axis=0))

    def model_table(self, models: Integers) -> pd.DataFrame:
        names, columns = self.tally["label"].tolist(), self.votes.T[models]
        return pd.DataFrame(
            {
                "Model": models + 1,
                "Its labelset": [listed(np.flatnonzero(c >= 0).tolist(), names) for c in columns],
                "It says yes to": [listed(np.flatnonzero(c == 1).tolist(), names) for c in columns],
            }
        )


def row_ballot(model: Any, data: Dataset, row: int, thresholds: Thresholds) -> Ballot:
    votes = np.full((data.n_labels, len(model.labelsets_)), np.nan)
    cast = zip(model.labelsets_, model.ballots(data.X[row : row + 1]), strict=True)
    for number, (labelset, ballot) in enumerate(cast):
        votes[labelset, number] = ballot[0]
    yes, total = (votes == 1).sum(axis=1), (votes >= 0).sum(axis=1)
    shares = yes / np.maximum(total, 1)
    tally = {
        "label": data.label_names,
        "yes": yes,
        "votes": total,
        "share": shares,
        "predicted": thresholds.apply(shares[None])[0].astype(int),
        "true": data.Y[row],
    }
    return Ballot(votes, pd.DataFrame(tally))
